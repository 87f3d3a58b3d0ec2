"""Rows that share a setting: whether they are replicates, or only repeated readings.

Repeat injections of one preparation share its error, so their scatter is too small a yardstick.
Where the data show that, each setting's mean counts as one observation in the other checks.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fitsheet.arrays import Floats, Integers
from fitsheet.diagnostics.keys import ResidualKeys
from fitsheet.diagnostics.shape import TRIVIAL, FTest, squared_term
from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.notation import percent, significant
from fitsheet.results.design import Frame
from fitsheet.results.fit import Linearised
from fitsheet.results.model import Finding

_CODE = "lack_of_fit"
_SUSPECT = 0.05
_POOL = 0.25  # The usual level for deciding that two variances may be taken as one.
_OF_RESPONSE, _OF_EFFECT = 0.01, 0.1  # The most that errors of preparation are taken to reach.
_TRACE = 30  # Settings.


@dataclass(frozen=True, slots=True, kw_only=True)
class Replication:
    settings: Integers  # Of each row, numbered in order of first appearance.
    count: int
    test: FTest | None  # Lack of fit; None if the rows of each setting are identical.
    share: float  # The misfit of the settings' means, over the response.
    is_trace: bool
    repeats: bool


def replication(fit: Linearised) -> Replication | None:
    """Return None unless some setting has several rows, and there are more than coefficients."""
    settings = _settings(fit.frame) if fit.has_scatter else None
    if settings is None or (count := int(settings.max()) + 1) <= fit.frame.n - fit.df:
        return None
    roots, df_pure = np.sqrt(fit.weights), fit.frame.n - count
    means = np.bincount(settings, fit.scaled * roots) / np.bincount(settings, fit.weights)
    pure = float(((fit.scaled - means[settings] * roots) ** 2).sum())
    misfit, df = max(fit.df - pure, 0), fit.df - df_pure
    test = FTest.of(misfit, df, pure, df_pure) if pure > 1e-18 * fit.df else None
    fitted = fit.observations.fitted
    level, effect = (
        float(np.linalg.norm(values * roots / fit.s))
        for values in (fitted, fitted - fitted @ fit.weights / fit.weights.sum())
    )
    small = math.sqrt(misfit) <= min(_OF_RESPONSE * level, _OF_EFFECT * effect)
    consecutive = np.count_nonzero(np.diff(settings)) - (count - 1) <= df_pure / 2
    is_trace = bool(count >= _TRACE and consecutive and (small or not _drifts(means)))
    repeats = test is None
    if test and test.p < _SUSPECT:
        # A misfit that one bend explains is the model's, and the replicates may judge it.
        bend = squared_term(fit)
        rest = FTest.of(misfit - bend.ss, df - 1, pure, df_pure) if bend and df > 1 else test
        repeats = is_trace or (small and rest.p < _POOL)
    stated = fit.frame.model.spec.of(ResidualKeys).independent_replicates
    return Replication(
        settings=settings,
        count=count,
        test=test,
        share=math.sqrt(misfit) / (level or math.inf),
        is_trace=is_trace,
        repeats=repeats if stated is None else not stated,
    )


def lack_of_fit(fit: Linearised, found: Replication | None, shape: Finding) -> Finding:
    """Compare the fit with one mean for each setting. `shape` is the check of curvature."""
    if not fit.has_scatter:
        return not_assessed(_CODE, "There is no scatter to judge.")
    if found is None:
        return not_assessed(_CODE, "It needs replicates, at more settings than coefficients.")
    if (test := found.test) is None:
        return not_assessed(_CODE, "The replicates are identical, so they show no scatter.")
    if found.repeats and (found.is_trace or shape.status != "warn"):
        message = (
            "Rows at one setting are taken as repeated readings, not as replicates, so their "
            f"scatter is no yardstick ({test}). The means miss the fit by "
            f"{percent(100 * found.share, 2)} of the response."
        )
        judged = shape.status == "pass" and not found.is_trace
        if judged:
            message += " That is as errors of preparation would, with no clear bend."
        return Finding(_CODE, "pass" if judged else "not_assessed", message, test.f, test.p)
    if test.p < ALPHA and test.size > TRIVIAL:
        message = (
            f"The model misses the replicates’ means by {significant(test.size, 2)} times their "
            f"own scatter ({test}), whatever r² says. {fit.remedy(None)}"
        )
        if (
            shape.status != "warn"
            and fit.frame.model.spec.of(ResidualKeys).independent_replicates is None
        ):
            message += " For repeats of one preparation, set “independent_replicates: false”."
        return Finding(_CODE, "warn", message, test.f, test.p)
    seen = "is too small to matter" if test.p < ALPHA else "is not clearly beyond their scatter"
    return Finding(_CODE, "pass", f"The misfit to the replicates {seen} ({test}).", test.f, test.p)


def _drifts(means: Floats) -> bool:
    """Say whether neighbouring settings miss the fit alike, by three standard errors."""
    return bool(means[1:] @ means[:-1] > 3 * (means @ means) / math.sqrt(len(means)))


def _all_distinct(frame: Frame) -> bool:
    """Equal rows give equal sums, and sorting those is far quicker than numbering the rows."""
    sums = np.zeros(frame.n)
    with np.errstate(all="ignore"):
        for j, column in enumerate(frame.predictors.values()):
            sums += column.values * math.cos(j)
    sums.sort()
    return bool((sums[1:] > sums[:-1]).all())


def _settings(frame: Frame) -> Integers | None:
    if _all_distinct(frame):
        return None
    settings = np.zeros(frame.n, dtype=np.int64)
    for column in frame.predictors.values():
        codes, distinct = pd.factorize(column.values)
        settings = pd.factorize(settings * len(distinct) + codes)[0] if settings.any() else codes
        if settings[-1] == frame.n - 1:  # Then every row has its own.
            return None
    return settings
