"""Every fit is repeated by statsmodels, and the two are compared.

Tolerances are first-order error bounds, taken from statsmodels' output alone.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from fitsheet.fitting.reference import Reference, quietly
from fitsheet.notation import listing
from fitsheet.numerics.wide import Floats, as_float
from fitsheet.results.fit import Fit, LinearFit, LogisticFit
from fitsheet.results.model import CrossCheck

_EPSILON = 256 * 2.0**-52
_INCONCLUSIVE = 0.01
_ITERATION = 1e-9  # What is left when statsmodels' own iteration stops.


@dataclass(frozen=True, slots=True)
class _Compared:
    name: str
    ours: Any
    theirs: Any
    tolerance: Any
    size: Any = 0  # What digits are counted against; 0 leaves the quantity out of the count.


def check_linear(fit: LinearFit) -> CrossCheck:
    design, theirs = fit.design, Reference(fit)
    result, c, kappa = theirs.result, theirs.spreads, theirs.kappa
    b, unit = theirs.back @ result.params, as_float(design.response.scale)
    # Taking the mean from a response that is held exactly loses nothing, however large it is.
    exact = design.response.digits.low is None and fit.has_scatter
    y = theirs.response if exact else design.response.digits.high * np.sqrt(fit.weights)
    size = np.linalg.norm(y) + np.abs(b) @ theirs.norms
    b[0] += theirs.mean
    s, residual = math.sqrt(result.scale), math.sqrt(result.ssr)
    doubt = _EPSILON * (size + kappa * residual)  # Of the length of the residual vector.
    scatter = s * fit.has_scatter
    estimates = _ours(fit, "estimate", unit)
    counted = np.maximum(np.abs(b) * (estimates != 0), c * scatter)
    compared = [
        _Compared("coefficients", estimates, b, c * doubt + _EPSILON * np.abs(b), counted),
        _Compared("leverages", fit.observations.leverage, theirs.leverage, _EPSILON * kappa),
    ]
    if fit.df:
        compared.append(_Compared("s_y/x", fit.s / unit, s, doubt / math.sqrt(fit.df), scatter))
        if fit.sandwich is None:
            errors, tolerance = c * s, c * (doubt / math.sqrt(fit.df) + _EPSILON * kappa * s)
        else:
            with np.errstate(all="ignore"):
                errors, tolerance = (
                    theirs.robust_errors(),
                    2 * c * doubt / (1 - theirs.leverage.max()) ** 2,
                )
        if None not in (coefficient.std_error for coefficient in fit.coefficients):
            compared.append(
                _Compared(
                    "standard errors",
                    _ours(fit, "std_error", unit),
                    errors,
                    tolerance,
                    errors * fit.has_scatter,
                )
            )
    if fit.statistics["r2"] is not None and result.uncentered_tss > 0:
        tolerance = 4 * doubt / math.sqrt(result.uncentered_tss)
        compared.append(_Compared("r²", fit.statistics["r2"], result.rsquared, tolerance))
    return _judge(fit, theirs, compared, "statsmodels OLS")


def check_logistic(fit: LogisticFit) -> CrossCheck:
    """Firth's estimate is the ordinary one once half of each leverage is added to each side."""
    method = "statsmodels GLM"
    if fit.state is None:
        detail = "There are no estimates to compare."
        return CrossCheck(status="inconclusive", digits=0, method=method, detail=detail)
    theirs, family = Reference(fit), Binomial()
    events, trials, estimates = fit.likelihood.events, fit.likelihood.trials, _ours(fit, "estimate")
    added = theirs.leverage * fit.design.model.spec.firth
    shares = (events + added / 2) / (trials + added)
    model = GLM(shares, theirs.columns().T, family, var_weights=trials + added, hasconst=False)
    # Starting at our answer saves iterations and hides nothing: a wrong start is left at once.
    start = np.linalg.solve(theirs.back, estimates)
    result = quietly(model.fit, start_params=start, tol=1e-10, tol_criterion="params", rtol=1e-10)
    b, c = theirs.back @ result.params, theirs.spreads
    relative, size = _ITERATION + _EPSILON * theirs.kappa, np.maximum(np.abs(b), c)
    deviance = family.deviance(events / trials, result.mu, var_weights=trials)
    compared = [
        _Compared("coefficients", estimates, b, relative * size, size),
        _Compared("weights", fit.weights / trials, result.mu * (1 - result.mu), relative),
        _Compared("standard errors", _ours(fit, "std_error"), c, relative * c, c),
        _Compared("deviance", fit.statistics["deviance"], deviance, relative * trials.sum()),
    ]
    return _judge(fit, theirs, compared, method)


def _ours(fit: Fit, field: str, unit: float = 1) -> Floats:
    """Return a field of the reported coefficients, in the units of the matrix's digits."""
    pairs = zip(fit.coefficients, fit.solution.kept, strict=True)
    scales = fit.design.matrix.scales
    return np.array([getattr(c, field) / unit * as_float(scales[j]) for c, j in pairs])


def _judge(fit: Fit, theirs: Reference, compared: list[_Compared], method: str) -> CrossCheck:
    if not (theirs.full_rank and _EPSILON * theirs.kappa <= _INCONCLUSIVE):
        detail = (
            f"The design is too ill-conditioned for {method} to confirm the fit. "
            "Centring the predictors, as in center(x), usually cures this."
        )
        return CrossCheck(status="inconclusive", digits=0, method=method, detail=detail)
    # statsmodels must also find that the kept columns explain each dropped one.
    for j, (left, whole) in zip(fit.solution.dependencies, theirs.unexplained, strict=True):
        name, tolerance = (
            f"the dropped term {fit.design.labels[j]}",
            _EPSILON * (1 + theirs.kappa) * whole,
        )
        compared.append(_Compared(name, 0.0, left, tolerance))
    differing, loosest = [], 1e-15
    for item in compared:
        gap = np.abs(item.ours - item.theirs)
        if not np.all(gap <= item.tolerance):
            differing.append(item.name)
        doubt, size = np.broadcast_arrays(np.maximum(np.nan_to_num(gap), item.tolerance), item.size)
        loosest = max(loosest, (doubt[size > 0] / size[size > 0]).max(initial=0))
    digits = max(0, math.floor(-math.log10(loosest)))
    if differing:
        detail = f"{method} gives different {listing(differing)}. Do not use these results."
        return CrossCheck(status="disagrees", digits=digits, method=method, detail=detail)
    detail = f"{method} repeats the fit and confirms it to {digits} digits."
    return CrossCheck(status="agrees", digits=digits, method=method, detail=detail)
