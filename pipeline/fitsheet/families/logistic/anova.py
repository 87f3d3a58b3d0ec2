"""Likelihood-ratio tests."""

import math
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from scipy import linalg, special

from fitsheet.arrays import known
from fitsheet.families.logistic.climb import highest_on
from fitsheet.families.logistic.keys import LogisticKeys
from fitsheet.families.matrix.anova import ColumnSet, subset_columns, term_columns
from fitsheet.families.matrix.origin import depends_on_origin
from fitsheet.families.matrix.result import Anova
from fitsheet.results.model import TermTest

if TYPE_CHECKING:
    from fitsheet.families.logistic.fit import LogisticFit


def chi_square_test(name: str, label: str, deviance: float, df: int) -> TermTest:
    deviance = max(deviance, 0)
    p = known(special.chdtrc(df, deviance)) if df else None
    return TermTest(
        term=name, label=label, df=df, ss=known(deviance), statistic=known(deviance), p_value=p
    )


def logistic_anova(fit: "LogisticFit") -> Anova:
    """Likelihood-ratio tests. They do not apply to Firth's penalised estimates."""
    best, design = fit.state, fit.frame
    if best is None or design.model.spec.of(LogisticKeys).firth:
        return Anova()
    information = best.information

    @cache
    def extra(columns: ColumnSet) -> float:
        if not columns:
            return 0.0
        if fit.rebased and (rest := [j for j in fit.solution.kept if j not in columns]):
            return 2 * (best.log_likelihood - highest_on(design.matrix, rest, fit.likelihood))
        # The coefficients of these columns are zero along the rest of an orthonormal basis.
        within = linalg.qr(fit.axes[sorted(columns)].T)[0][:, len(columns) :]
        nearby = within @ np.linalg.solve(
            within.T @ information @ within, within.T @ information @ best.theta
        )
        state = fit.likelihood.maximise(nearby, within) or fit.likelihood.maximise(
            0 * nearby, within
        )
        return 2 * (best.log_likelihood - state.log_likelihood) if state else math.nan

    df_model, figures = len(fit.coefficients) - design.intercept, fit.statistics
    return Anova(
        overall=(
            chi_square_test("Regression", "Regression", figures["lr_chi2"] or 0, df_model),
            TermTest(term="Residual", label="Residual", df=fit.df, ss=figures["deviance"]),
            TermTest(
                term="Total", label="Total", df=fit.df + df_model, ss=figures["null_deviance"]
            ),
        ),
        type2=tuple(
            replace(
                chi_square_test(term.name, term.label, extra(own | above) - extra(above), len(own)),
                depends_on_origin=depends_on_origin(design, term),
            )
            for term, own, above in term_columns(fit)
        ),
        subsets=tuple(
            chi_square_test(name, label, extra(columns), len(columns))
            for name, label, columns in subset_columns(fit)
        ),
    )
