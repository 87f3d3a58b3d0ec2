"""Least squares, weighted or not, on the exact core."""

import math
from fractions import Fraction

import numpy as np
from scipy import special

from fitsheet.arrays import Floats, known
from fitsheet.errors import ModelError
from fitsheet.families.linear.fit import LinearFit
from fitsheet.families.linear.keys import LinearKeys
from fitsheet.families.matrix.inflation import inflation_factors
from fitsheet.families.matrix.origin import evaluated_at
from fitsheet.numerics.solve import Solution
from fitsheet.numerics.wide import as_float, root
from fitsheet.results.design import Design
from fitsheet.results.model import Coefficient, Observations, Statistics

_FULL_LEVERAGE = 1e-10  # 1 - h below this means that the fit passes through the point.


def fit_linear(design: Design) -> LinearFit:
    """Solve X'WX b = X'Wy, and derive every per-row measure in closed form."""
    spec, robust = design.model.spec, design.model.spec.of(LinearKeys).standard_errors == "hc3"
    solution = Solution(design.matrix, design.response, design.root_weights)
    if not solution.kept:
        raise ModelError("Every term is zero in every row, so there is nothing to fit.")
    df = design.n - len(solution.kept)
    unit = as_float(design.response.scale)
    variance = solution.residual_ss * design.response.scale**2 / df if df else None
    s = math.nan if variance is None else root(variance)

    residuals = solution.residuals() * unit
    basis = solution.coordinates(design.matrix.digits)
    root_weights = np.ones(design.n)
    if design.root_weights is not None:
        root_weights = design.root_weights.high
        basis *= root_weights
    scaled = residuals * root_weights / s if s > 0 else np.full(design.n, np.nan)
    leverage = np.einsum("ij,ij->j", basis, basis)
    freedom = np.where(1 - leverage > _FULL_LEVERAGE, 1 - leverage, np.nan)
    deleted = scaled / freedom  # What each residual would be with its row left out, over s.

    sandwich = None
    if robust and s > 0:
        weighted = basis * deleted
        sandwich = weighted @ weighted.T
    # Known uncertainties need no estimate of the variance, so t becomes z.
    absolute = design.model.absolute
    variance, df_errors = (Fraction(1), math.inf) if absolute else (variance, df)
    t = float(special.stdtrit(df_errors, (1 + spec.confidence) / 2))
    method = "least squares" if design.root_weights is None else "weighted least squares"
    method += " with known uncertainties" * absolute
    return LinearFit(
        frame=design,
        solution=solution,
        method=method + (" with HC3 standard errors" if robust else ""),
        df=df,
        s=s,
        unit_sd=1 if absolute else s,
        critical=t,
        coefficients=_coefficients(design, solution, variance, sandwich, df_errors, t),
        statistics=_statistics(design, solution, df, s, float(deleted @ deleted)),
        observations=_observations(design, residuals, scaled, leverage, freedom, df),
        weights=root_weights**2,
        scaled=scaled,
        basis=basis,
        sandwich=sandwich,
        solve=fit_linear,
    )


def _coefficients(
    design: Design,
    solution: Solution,
    variance: Fraction | None,
    sandwich: Floats | None,
    df: float,
    t: float,
) -> tuple[Coefficient, ...]:
    robust = np.ones(len(design.names))
    if sandwich is not None:
        axes = solution.inverse_factor.high[:, solution.kept]
        robust[solution.kept] = np.sqrt(((sandwich @ axes) * axes).sum(0) / (axes**2).sum(0))
    coefficients, places = [], evaluated_at(design)
    for j, value, spread, (vif, gvif) in zip(
        solution.kept,
        solution.coefficients,
        solution.variances,
        inflation_factors(design, solution),
        strict=True,
    ):
        scale = design.matrix.scales[j]
        estimate = as_float(value, design.response.scale, over=(scale,))
        error = math.nan if variance is None else root(variance * spread / scale**2) * robust[j]
        statistic = estimate / error if error > 0 else math.nan
        coefficients.append(
            Coefficient(
                term=design.names[j],
                label=design.labels[j],
                estimate=estimate,
                std_error=known(error),
                statistic=known(statistic),
                p_value=known(2 * special.stdtr(df, -abs(statistic))),
                ci_low=known(estimate - t * error),
                ci_high=known(estimate + t * error),
                vif=vif,
                gvif=gvif,
                at=places[j],
            )
        )
    return tuple(coefficients)


def _statistics(design: Design, solution: Solution, df: int, s: float, press: float) -> Statistics:
    """`press` comes in units of s². AIC and BIC count the variance as a parameter, as R does."""
    n, p, unit = design.n, len(solution.kept), design.response.scale
    s_r, s_t = solution.residual_ss, solution.total_ss(centred=design.intercept)
    explained = solution.explained_ss(centred=design.intercept)
    defined = bool(s_t and df)
    df_model = p - design.intercept
    f = as_float(explained, df, over=(s_r, df_model)) if s_r and df_model else math.nan
    log_likelihood = math.nan
    log_weights = 0 if design.root_weights is None else np.log(design.root_weights.high).sum()
    if s > 0:
        log_likelihood = log_weights - n * (math.log(s) + (math.log(2 * math.pi * df / n) + 1) / 2)
    chi2, counted = as_float(s_r, unit, unit), p + (not design.model.absolute)
    if design.model.absolute:
        log_likelihood = log_weights - (n * math.log(2 * math.pi) + chi2) / 2
    aic, spare = 2 * counted - 2 * log_likelihood, n - counted - 1
    r2 = as_float(explained, over=(s_t,)) if defined else math.nan
    falling = design.sole_predictor and df_model == 1 and solution.coefficients[-1] < 0
    centred_r2 = r2
    if not design.intercept:
        about_mean = solution.total_ss(centred=True)
        centred_r2 = as_float(1 - s_r / about_mean) if about_mean and df else math.nan
    values = {
        "s_yx": s,
        "r": math.sqrt(max(r2, 0)) * (-1 if falling else 1),
        "r2": r2,
        "r2_centred": centred_r2,
        "adj_r2": r2 - as_float(s_r, df_model, over=(s_t, df)) if defined else math.nan,
        "predicted_r2": 1 - press * as_float(s_r, over=(s_t,)) / df if defined else math.nan,
        "s_r": chi2,
        "s_t": as_float(s_t, unit, unit),
        "f": f,
        "f_p_value": special.fdtrc(df_model, df, f),
        "log_likelihood": log_likelihood,
        "aic": aic,
        "aicc": aic + 2 * counted * (counted + 1) / spare if spare > 0 else math.nan,
        "bic": counted * math.log(n) - 2 * log_likelihood,
        "press": press * s * s,
    }
    if design.model.absolute:
        values |= {"chi2": chi2, "chi2_p_value": special.chdtrc(df, chi2) if df else math.nan}
    return {name: known(value) for name, value in values.items()}


def _observations(
    design: Design, residuals: Floats, scaled: Floats, leverage: Floats, freedom: Floats, df: int
) -> Observations:
    standardised = scaled / np.sqrt(freedom)
    squared = standardised**2
    # Where the other rows fit perfectly, this row's t is infinite; rounding must not hide that.
    rest = np.maximum(df - squared, df * 1e-15)
    studentised = standardised * np.sqrt((df - 1) / rest) if df > 1 else scaled * np.nan
    odds = leverage / freedom
    more = {"dffits": studentised * np.sqrt(odds)}
    if design.root_weights is not None:
        more["weight"] = design.root_weights.high**2
    return Observations(
        line=design.lines,
        observed=design.outcome.values,
        fitted=design.outcome.values - residuals,
        residual=residuals,
        leverage=leverage,
        standardised=standardised,
        studentised=studentised,
        cooks_d=squared * odds / (design.n - df),
        more=more,
    )
