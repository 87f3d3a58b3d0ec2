"""Whether the residuals are normal, and equally scattered."""

import inspect
import math

import numpy as np
from scipy import special, stats

from fitsheet.arrays import Floats
from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.notation import fixed, near_one, p_clause
from fitsheet.results.fit import Linearised
from fitsheet.results.model import Finding

_FEWEST_DF = 3
_SHAPIRO_MOST = 5000  # Royston's approximation holds up to here.
# SciPy's wrapper, for axes and missing values, takes twenty times as long as the test.
_SHAPIRO = inspect.unwrap(stats.shapiro)
_TRIVIAL_SKEW, _TRIVIAL_KURTOSIS = 0.5, 1.0
_TRIVIAL_SPREAD = 0.3  # The coefficient of variation of the modelled variance.


def yes_or_no(fit: Linearised) -> Finding | None:
    y = fit.frame.outcome.values
    if not fit.has_scatter or not ((y == 0) | (y == 1)).all():
        return None
    message = (
        f"{fit.frame.outcome.label} is only ever 0 or 1, which least squares does not suit. "
        "For yes/no outcomes, set “family: logistic”."
    )
    return Finding("response", "warn", message)


def normality(fit: Linearised) -> Finding:
    if not fit.has_scatter or fit.df < _FEWEST_DF:
        return not_assessed("normality", "There are too few residuals to show a shape.")
    n, centred = fit.frame.n, fit.scaled - fit.scaled.mean()
    squares = centred * centred
    variance = squares.mean()
    if variance < 1e-20:
        return not_assessed("normality", "The residuals are all the same.")
    skew = float(squares @ centred / n / variance**1.5)
    kurtosis = float(squares @ squares / n / variance**2 - 3)
    if n <= _SHAPIRO_MOST:
        statistic, p = map(float, _SHAPIRO(fit.scaled))
        figures = f"Shapiro–Wilk W = {near_one(statistic)}, {p_clause(p)}"
    else:
        statistic = n * (skew**2 / 6 + kurtosis**2 / 24)
        p = float(special.chdtrc(2, statistic))
        figures = f"Jarque–Bera χ² = {fixed(statistic)}, {p_clause(p)}"
    if p < ALPHA and (abs(skew) > _TRIVIAL_SKEW or abs(kurtosis) > _TRIVIAL_KURTOSIS):
        tails = "heavy-tailed" if kurtosis > 0 else "short-tailed, or in two groups"
        message = (
            f"The residuals are {'skewed' if abs(skew) > _TRIVIAL_SKEW else tails} ({figures}), so "
            "prediction limits are unreliable. Look for outliers, or transform the response."
        )
        return Finding("normality", "warn", message, statistic, p)
    seen = (
        "depart too little from normal to matter"
        if p < ALPHA
        else "are consistent with a normal distribution"
    )
    return Finding("normality", "pass", f"The residuals {seen} ({figures}).", statistic, p)


def constant_variance(fit: Linearised) -> Finding:
    """Koenker's form of Breusch and Pagan's test: n·R² of the squared residuals on the design."""
    frame, code = fit.frame, "constant_variance"
    if not fit.has_scatter or fit.df < _FEWEST_DF:
        return not_assessed(code, "There are too few residuals to compare their scatter.")
    squares = fit.scaled**2
    level = squares.mean()
    squares -= level
    explained, df = _explained(fit, squares)
    if not df or squares @ squares < 1e-18 * frame.n:
        return not_assessed(code, "There is nothing along which the scatter could change.")
    statistic = frame.n * explained / float(squares @ squares)
    p = float(special.chdtrc(df, statistic))
    figures = f"Breusch–Pagan χ² = {fixed(statistic)} on {df} df, {p_clause(p)}"
    spread = math.sqrt(max(1 - df / max(statistic, 1e-300), 0) * explained / frame.n) / level
    if p < ALPHA and spread > _TRIVIAL_SPREAD:
        advice = "Try weights such as 1/x², a transform, or “standard_errors: hc3”."
        if frame.root_weights is not None:
            advice = "The weights do not even it out; try others."
        elif fit.robust:
            advice = "The HC3 standard errors allow for this, but prediction limits do not."
        message = f"The scatter changes across the data ({figures}). {advice}"
        return Finding(code, "warn", message, statistic, p)
    seen = "changes too little to matter" if p < ALPHA else "shows no clear change across the data"
    return Finding(code, "pass", f"The scatter {seen} ({figures}).", statistic, p)


def _explained(fit: Linearised, centred: Floats) -> tuple[float, int]:
    """Regress on the unweighted design with an intercept. Return the sum of squares and its df."""
    basis = fit.basis[int(fit.frame.intercept) :]
    if fit.frame.root_weights is None and fit.frame.intercept:
        return float(((basis @ centred) ** 2).sum()), len(basis)
    basis = basis / np.sqrt(fit.weights)
    basis /= np.linalg.norm(basis, axis=1, keepdims=True)
    basis -= basis.mean(axis=1, keepdims=True)
    sizes, directions = np.linalg.eigh(basis @ basis.T)
    # What little is left of a Jacobian's nearly constant direction is mostly its rounding.
    real = sizes > (1e-12 if fit.exact else 1e-3)
    effects = directions.T[real] @ (basis @ centred)
    return float((effects**2 / sizes[real]).sum()), int(real.sum())


def scatter(fit: Linearised) -> Finding | None:
    """Say why a fit has no scatter. An ordinary fit needs no such finding."""
    label = fit.frame.outcome.label
    if fit.has_scatter:
        return None
    if not fit.df:
        message = (
            "There are as many coefficients as rows, so the fit passes through every point and its "
            "uncertainty is unknown. Add rows."
        )
    elif not np.ptp(fit.frame.outcome.values):
        message = (
            f"{label} is constant, so there is nothing to explain and r² is undefined. "
            "Check the column."
        )
    else:
        message = (
            "The fit is perfect: s_y/x and the standard errors are 0, so nothing can be tested. "
            f"Check that {label} was measured, not calculated."
        )
    return Finding("scatter", "warn", message)
