"""Every fit is repeated by statsmodels, on columns conditioned so that it can be trusted.

Tolerances are first-order error bounds, taken from statsmodels' output alone.
"""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, OLSResults

from fitsheet.notation import listing
from fitsheet.numerics.wide import Floats, as_float
from fitsheet.results.design import Design
from fitsheet.results.fit import Fit, LinearFit, LogisticFit
from fitsheet.results.model import CrossCheck

_EPSILON = 256 * 2.0**-52
_INCONCLUSIVE = 0.01
_REFINEMENTS = (
    2  # Multiplying by a pseudo-inverse leaves residuals wrong by κ ulps; each step mends that.
)
_ITERATION = 1e-9  # What is left when statsmodels' own iteration stops.


@dataclass(frozen=True, slots=True)
class _Compared:
    name: str
    ours: Any
    theirs: Any
    tolerance: Any
    size: Any = 0  # What digits are counted against; 0 leaves the quantity out of the count.


class _Conditioned:
    """The kept columns, centred and scaled by powers of two, with the way back."""

    def __init__(self, design: Design, kept: list[int], weights: Floats) -> None:
        self.design, self.kept = design, kept
        columns = design.matrix.digits.high[kept]
        self.norms = np.sqrt(np.einsum("ij,ij,j->i", columns, columns, weights))
        means = columns @ weights / weights.sum() * design.intercept
        means[0] = 0
        columns -= means[:, None]
        spread = np.sqrt(np.einsum("ij,ij,j->i", columns, columns, weights))
        factors = np.ldexp(1.0, -np.frexp(spread)[1])
        columns *= factors[:, None]
        self.columns = columns
        self.back = np.diag(factors)
        self.back[0] -= means * factors

    def spreads(self, inverse: Floats) -> Floats:
        """Return c_j = √((X'WX)^-1)_jj from the pseudo-inverse of the weighted columns."""
        rows = np.linalg.norm(inverse, axis=1) * np.diag(self.back)
        rows[0] = np.linalg.norm(self.back[0] @ inverse)
        return np.asarray(rows)

    def ours(self, fit: Fit, field: str, unit: float) -> Floats:
        """Return a field of the reported coefficients, in the units of the matrix's digits."""
        values = np.array([getattr(c, field) for c in fit.coefficients], dtype=np.float64)
        scales = [as_float(self.design.matrix.scales[j]) / unit for j in self.kept]
        return values * np.array(scales, dtype=np.float64)


def check_linear(fit: LinearFit) -> CrossCheck:
    design, weights = fit.design, fit.weights
    root_weights = np.sqrt(weights)
    x = _Conditioned(design, fit.solution.kept, weights)
    if design.root_weights is not None:
        x.columns *= root_weights
    y, unit = design.response.digits.high, as_float(design.response.scale)
    mean = y @ weights / weights.sum() * design.intercept
    centred = y - mean
    rest = centred @ weights / weights.sum() * design.intercept  # What rounding the mean left.
    model = OLS((centred - rest) * root_weights, x.columns.T, hasconst=False)
    params = np.asarray(_quietly(model.fit).params)
    for _ in range(_REFINEMENTS):
        params = params + model.pinv_wexog @ (model.endog - model.predict(params))
    result = OLSResults(model, params, model.normalized_cov_params)

    b = x.back @ params
    c = x.spreads(model.pinv_wexog)
    kappa = c @ x.norms
    # Taking the mean from a response that is held exactly loses nothing, however large it is.
    exact = design.response.digits.low is None and fit.has_scatter
    size = np.linalg.norm(model.endog if exact else y * root_weights) + np.abs(b) @ x.norms
    b[0] += mean + rest
    ssr, tss = float(result.ssr), float(result.uncentered_tss)
    s = math.sqrt(ssr / max(fit.df, 1))
    slack = _EPSILON * (size / math.sqrt(max(fit.df, 1)) + kappa * s)
    scatter = s * fit.has_scatter
    leverage = np.einsum("ij,ij->j", x.columns, model.pinv_wexog)
    compared = [
        _Compared(
            "coefficients",
            x.ours(fit, "estimate", unit),
            b,
            _EPSILON * (c * (size + kappa * math.sqrt(ssr)) + np.abs(b)),
            np.maximum(np.abs(b), c * s) if fit.has_scatter else np.abs(b) * _nonzero(fit),
        ),
        _Compared("leverages", fit.observations.leverage, leverage, _EPSILON * kappa),
        *_dropped_columns(fit, x, model.pinv_wexog, root_weights, kappa),
    ]
    if fit.df:
        # statsmodels' own errors for the centred columns, carried back to the original ones.
        errors = np.asarray(result.bse) * np.diag(x.back)
        errors[0] = c[0] * s
        tolerance = c * (slack + _EPSILON * kappa * s)
        compared += [
            _Compared("s_y/x", fit.s / unit, s, slack, scatter),
            _Compared("standard errors", _classical(fit, x, unit), errors, tolerance, c * scatter),
        ]
    if fit.sandwich is not None and np.isfinite(fit.sandwich).all():
        robust = np.linalg.norm(
            (x.back @ model.pinv_wexog) * (result.resid / (1 - leverage)), axis=1
        )
        tolerance = (
            c * (slack * math.sqrt(fit.df) + _EPSILON * kappa * s) / (1 - leverage.max()) ** 2
        )
        compared.append(_Compared("HC3 errors", x.ours(fit, "std_error", unit), robust, tolerance))
    if fit.statistics["r2"] is not None and tss > 0:
        tolerance = 4 * (slack * math.sqrt(fit.df) + _EPSILON * size) / math.sqrt(tss)
        compared.append(_Compared("r²", fit.statistics["r2"], result.rsquared, tolerance))
    return _judge(compared, "statsmodels OLS", _trusted(leverage, len(b), kappa))


def _classical(fit: LinearFit, x: _Conditioned, unit: float) -> Floats:
    if fit.sandwich is None:
        return x.ours(fit, "std_error", unit)
    return np.sqrt([as_float(value) for value in fit.solution.variances]) * fit.s / unit


def _nonzero(fit: LinearFit) -> Floats:
    return np.array([c.estimate != 0 for c in fit.coefficients], dtype=np.float64)


def check_logistic(fit: LogisticFit) -> CrossCheck:
    """Firth's estimate is the ordinary one for data with half of each leverage added to each side."""
    design, method = fit.design, "statsmodels GLM"
    if fit.state is None:
        detail = "There are no estimates to compare."
        return CrossCheck(status="inconclusive", digits=0, method=method, detail=detail)
    x = _Conditioned(design, fit.solution.kept, fit.weights)
    events, trials = fit.likelihood.events, fit.likelihood.trials
    ours = x.ours(fit, "estimate", 1)
    # Starting at our answer saves iterations and hides nothing: a wrong start is left at once.
    start = np.linalg.solve(x.back, ours)
    family = Binomial()
    root_weights = np.sqrt(trials * family.weights(family.fitted(start @ x.columns)))
    step = OLS(events, (x.columns * root_weights).T, hasconst=False)
    _quietly(step.fit)
    leverage = np.einsum("ji,ij->j", step.wexog, step.pinv_wexog)
    added = leverage * design.model.spec.firth
    shares = (events + added / 2) / (trials + added)
    model = GLM(shares, x.columns.T, family, var_weights=trials + added, hasconst=False)
    result = _quietly(model.fit, start_params=start, tol=1e-10, tol_criterion="params", rtol=1e-10)
    b, c = x.back @ result.params, x.spreads(step.pinv_wexog)
    kappa = c @ x.norms
    relative, size = _ITERATION + _EPSILON * kappa, np.maximum(np.abs(b), c)
    deviance = family.deviance(events / trials, result.mu, var_weights=trials)
    compared = [
        _Compared("coefficients", ours, b, relative * size, size),
        _Compared("standard errors", x.ours(fit, "std_error", 1), c, relative * c, c),
        _Compared("deviance", fit.statistics["deviance"], deviance, relative * trials.sum()),
        *_dropped_columns(fit, x, step.pinv_wexog, root_weights, kappa, step.wexog.T),
    ]
    return _judge(compared, method, _trusted(leverage, len(b), kappa))


def _dropped_columns(
    fit: Fit,
    x: _Conditioned,
    inverse: Floats,
    root_weights: Floats,
    kappa: float,
    weighted: Floats | None = None,
) -> list[_Compared]:
    """statsmodels must also find that the kept columns explain each dropped one."""
    compared = []
    for j in fit.solution.dependencies:
        column = fit.design.matrix.digits.high[j] * root_weights
        left = column - (inverse @ column) @ (x.columns if weighted is None else weighted)
        tolerance = _EPSILON * (1 + kappa) * np.linalg.norm(column)
        name = f"the dropped term {fit.design.labels[j]}"
        compared.append(_Compared(name, 0.0, np.linalg.norm(left), tolerance))
    return compared


def _quietly(fit: Any, **options: Any) -> Any:
    """Lost rank and the like are judged here, so statsmodels need not print them."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return fit(**options)


def _trusted(leverage: Floats, size: int, kappa: float) -> bool:
    """The leverages add up to the rank that statsmodels really used, which its `rank` can exceed."""
    return bool(leverage.sum() > size - 0.5 and _EPSILON * kappa <= _INCONCLUSIVE)


def _judge(compared: list[_Compared], method: str, trusted: bool) -> CrossCheck:
    if not trusted:
        detail = (
            f"The design is too ill-conditioned for {method} to confirm the fit. "
            "Centring the predictors, as in center(x), usually cures this."
        )
        return CrossCheck(status="inconclusive", digits=0, method=method, detail=detail)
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
