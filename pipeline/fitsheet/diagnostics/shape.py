"""Whether the model has the right shape. r² and band coverage say nothing about that."""

import math

import numpy as np
import pandas as pd
from scipy import special

from fitsheet.diagnostics import ALPHA, not_assessed
from fitsheet.notation import fixed, p_clause, significant
from fitsheet.numerics.wide import Integers
from fitsheet.results.design import Design
from fitsheet.results.fit import LinearFit
from fitsheet.results.model import Finding

_TRIVIAL = 0.2  # Systematic error, as a share of the random scatter.


def lack_of_fit(fit: LinearFit) -> Finding:
    """Compare the fit with one mean for each distinct setting of the predictors."""
    if not fit.has_scatter:
        return not_assessed("lack_of_fit", "There is no scatter to judge.")
    rows, groups = _replicates(fit.design)
    df_pure = len(rows) - (int(groups.max()) + 1 if len(rows) else 0)
    if not df_pure:
        return not_assessed("lack_of_fit", "It needs replicates, and no setting is repeated.")
    if df_pure == fit.df:
        return not_assessed(
            "lack_of_fit", "The model already has one coefficient for each setting."
        )
    roots = np.sqrt(fit.weights[rows])
    means = np.bincount(groups, fit.scaled[rows] * roots) / np.bincount(groups, roots**2)
    pure = float(((fit.scaled[rows] - means[groups] * roots) ** 2).sum())
    if pure < 1e-18 * fit.df:
        return not_assessed("lack_of_fit", "The replicates are identical, so they show no scatter.")
    f, p, size, figures = _f_test(fit.df - pure, fit.df - df_pure, pure, df_pure)
    if p < ALPHA and size > _TRIVIAL:
        message = (
            f"The model misses the replicates’ means by {significant(size, 2)} times their own "
            f"scatter ({figures}), whatever r² says. Add a term or a transform, or "
            "narrow the range."
        )
        return Finding("lack_of_fit", "warn", message, f, p)
    seen = "is too small to matter" if p < ALPHA else "is within their own scatter"
    return Finding("lack_of_fit", "pass", f"The misfit to the replicates {seen} ({figures}).", f, p)


def curvature(fit: LinearFit) -> Finding:
    """Mandel's test of x² for a straight line, and of the squared fit for other models."""
    design = fit.design
    if not fit.has_scatter or fit.df < 2:
        return not_assessed("curvature", "Too little scatter is left to test a further term.")
    if all(column.levels for column in design.predictors.values()):
        return not_assessed("curvature", "There is no numeric predictor.")
    straight = len(fit.coefficients) - design.intercept == 1
    along = (
        design.matrix.digits.high[fit.solution.kept[-1]] if straight else fit.observations.fitted
    )
    along = along - along.mean() * design.intercept
    term = (along / (np.abs(along).max() or 1)) ** 2 * np.sqrt(fit.weights)
    new = term - (fit.basis @ term) @ fit.basis
    if new @ new <= 1e-16 * (term @ term):
        return not_assessed("curvature", "There are too few levels to show a further bend.")
    slope = (new @ fit.scaled) / (new @ new)
    rest = max(float(((fit.scaled - slope * new) ** 2).sum()), 1e-30)
    f, p, size, figures = _f_test(float(slope**2 * (new @ new)), 1, rest, fit.df - 1)
    figures = f"Mandel’s {figures}" if straight else figures
    if p < ALPHA and size > _TRIVIAL:
        advice = f"Add the square of {design.labels[fit.solution.kept[-1]]}"
        advice = advice if straight else "Add a power or an interaction"
        message = f"The residuals follow a curve ({figures}). {advice}, or use a transform."
        return Finding("curvature", "warn", message, f, p)
    seen = "The bend is too small to matter" if p < ALPHA else "A squared term adds nothing"
    return Finding("curvature", "pass", f"{seen} ({figures}).", f, p)


def _f_test(
    extra: float, df_extra: int, rest: float, df_rest: int
) -> tuple[float, float, float, str]:
    """Return F, p, the systematic error over the random scatter, and the figures in words."""
    f = max(extra, 0) / df_extra / (rest / df_rest)
    p = float(special.fdtrc(df_extra, df_rest, f))
    size = math.sqrt(max(f - 1, 0) * df_extra / (df_extra + df_rest))
    return f, p, size, f"F = {fixed(f)} on {df_extra:,} and {df_rest:,} df, {p_clause(p)}"


def _replicates(design: Design) -> tuple[Integers, Integers]:
    """Return the rows that share their setting with another, and which setting each has."""
    rows, groups = np.arange(design.n), np.zeros(design.n, dtype=np.int64)
    for column in design.predictors.values():
        codes, distinct = pd.factorize(column.values[rows])
        groups = pd.factorize(groups * len(distinct) + codes)[0] if groups.any() else codes
        shared = np.bincount(groups)[groups] > 1
        rows, groups = rows[shared], groups[shared]
    return rows, pd.factorize(groups)[0]
