"""F tests. Sub-models come from the factor, with no further pass over the data."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

from scipy import special

from fitsheet.arrays import known
from fitsheet.families.matrix.anova import subset_columns, term_columns
from fitsheet.families.matrix.origin import depends_on_origin
from fitsheet.families.matrix.result import Anova
from fitsheet.numerics.wide import as_float
from fitsheet.results.model import TermTest

if TYPE_CHECKING:
    from fitsheet.families.linear.fit import LinearFit


def f_test(fit: "LinearFit", name: str, label: str, ss: Fraction, df: int) -> TermTest:
    """`ss` is in the units of the solution."""
    s_r, unit = fit.solution.residual_ss, fit.frame.response.scale
    f = as_float(ss, fit.df, over=(s_r, df)) if s_r and df else math.nan
    return TermTest(
        term=name,
        label=label,
        df=df,
        ss=known(as_float(ss, unit, unit)),
        statistic=known(f),
        p_value=known(special.fdtrc(df, fit.df, f)),
    )


def linear_anova(fit: "LinearFit") -> Anova:
    design, solution = fit.frame, fit.solution
    extra = cache(solution.extra_ss)
    explained = solution.explained_ss(centred=design.intercept)
    df_model = len(solution.kept) - design.intercept
    return Anova(
        overall=(
            f_test(fit, "Regression", "Regression", explained, df_model),
            TermTest(term="Residual", label="Residual, S_r", df=fit.df, ss=fit.statistics["s_r"]),
            TermTest(
                term="Total", label="Total, S_t", df=fit.df + df_model, ss=fit.statistics["s_t"]
            ),
        ),
        sequential=tuple(
            f_test(fit, term.name, term.label, solution.sequential_ss(own), len(own))
            for term, own, _ in term_columns(fit)
        ),
        type2=tuple(
            replace(
                f_test(fit, term.name, term.label, extra(own | above) - extra(above), len(own)),
                depends_on_origin=depends_on_origin(design, term),
            )
            for term, own, above in term_columns(fit)
        ),
        subsets=tuple(
            f_test(fit, name, label, extra(columns), len(columns))
            for name, label, columns in subset_columns(fit)
        ),
    )
