"""Logistic regression by iteratively reweighted least squares.

The exact core gives an orthonormal basis to iterate in, and then solves the last weighted step
on the original columns, which is where the estimates and standard errors come from.
"""

import math

import numpy as np
from scipy import special

from fitsheet.arrays import Floats, known
from fitsheet.design.matrix import build_design
from fitsheet.errors import ModelError
from fitsheet.families.logistic.climb import climb
from fitsheet.families.logistic.fit import LogisticFit
from fitsheet.families.logistic.keys import LogisticKeys
from fitsheet.families.logistic.outcome import as_events
from fitsheet.families.logistic.result import OddsCoefficient
from fitsheet.families.logistic.separation import find_separation
from fitsheet.families.matrix.inflation import inflation_factors
from fitsheet.families.matrix.origin import evaluated_at
from fitsheet.numerics import columns
from fitsheet.numerics.binomial import Binomial, Iterate
from fitsheet.numerics.binomial_limits import profile_limits
from fitsheet.numerics.solve import Solution
from fitsheet.numerics.wide import Wide, as_float, root
from fitsheet.results.design import Design, Frame
from fitsheet.results.model import Observations, Statistics

_NO_ESTIMATES = dict.fromkeys(("deviance", "null_deviance", "aic", "bic", "auc"))


def fit_logistic(frame: Frame) -> LogisticFit:
    design, trials, event = as_events(build_design(frame))
    spec, events = design.model.spec.of(LogisticKeys), design.outcome.values
    if not events.any() or (events == trials).all():
        raise ModelError("Every trial has the same outcome.", "A logistic fit needs both.")
    solution = Solution(design.matrix, design.response)
    if not solution.kept:
        raise ModelError("Every term is zero in every row, so there is nothing to fit.")
    likelihood = first = Binomial(solution.coordinates(design.matrix.digits), events, trials)
    axes = solution.inverse_factor.high.T
    separation = find_separation(design, likelihood.basis, events, trials)
    z = float(special.ndtri((1 + design.model.spec.confidence) / 2))

    state, observations, link_scale = None, None, 1.0
    coefficients: tuple[OddsCoefficient, ...] = ()
    statistics: Statistics = _NO_ESTIMATES
    if spec.firth or not separation:
        likelihood, state, axes = climb(design.matrix, solution, likelihood, firth=spec.firth)
        working = columns.from_floats(likelihood.working_response(state, firth=spec.firth))
        solution = Solution(design.matrix, working, Wide(np.sqrt(state.weights)))
        link_scale = as_float(working.scale)
        limits = np.full((len(solution.kept), 2), np.nan)
        if not spec.firth:
            limits = profile_limits(likelihood, state, axes[solution.kept], z)
        coefficients = _coefficients(design, solution, link_scale, limits, z)
        observations = _observations(design, likelihood, state)
        statistics = _statistics(design, likelihood, state, observations)
    return LogisticFit(
        frame=design,
        event=event,
        solution=solution,
        method="Firth’s penalised likelihood" if spec.firth else "maximum likelihood",
        df=design.n - len(solution.kept),
        critical=z,
        coefficients=coefficients,
        statistics=statistics,
        observations=observations,
        weights=state.weights if state else trials,
        separation=separation,
        likelihood=likelihood,
        state=state,
        axes=axes,
        rebased=likelihood is not first,
        link_scale=link_scale,
    )


def _coefficients(
    design: Design, solution: Solution, link_scale: float, limits: Floats, z: float
) -> tuple[OddsCoefficient, ...]:
    coefficients, places = [], evaluated_at(design)
    for j, value, variance, (vif, gvif), profile in zip(
        solution.kept,
        solution.coefficients,
        solution.variances,
        inflation_factors(design, solution),
        limits,
        strict=True,
    ):
        scale = design.matrix.scales[j]
        estimate, error = as_float(value / scale) * link_scale, root(variance / scale**2)
        low, high = estimate - z * error, estimate + z * error
        profiled = profile / as_float(scale)
        with np.errstate(over="ignore"):
            odds = np.exp([estimate, low, high, *profiled])
        coefficients.append(
            OddsCoefficient(
                term=design.names[j],
                label=design.labels[j],
                estimate=estimate,
                std_error=error,
                statistic=estimate / error,
                p_value=float(2 * special.ndtr(-abs(estimate / error))),
                ci_low=low,
                ci_high=high,
                vif=vif,
                gvif=gvif,
                at=places[j],
                odds_ratio=float(odds[0]),
                odds_ratio_low=known(odds[1]),
                odds_ratio_high=known(odds[2]),
                odds_ratio_profile_low=known(odds[3]),
                odds_ratio_profile_high=known(odds[4]),
                profile_low=known(profiled[0]),
                profile_high=known(profiled[1]),
            )
        )
    return tuple(coefficients)


def _observations(design: Design, likelihood: Binomial, state: Iterate) -> Observations:
    events, trials = likelihood.events, likelihood.trials
    deviance = np.sign(state.surplus) * np.sqrt(
        np.maximum(2 * (likelihood.saturated + state.losses), 0)
    )
    pearson = state.surplus / np.sqrt(state.weights)
    leverage = state.leverage
    freedom = np.where(1 - leverage > 1e-10, 1 - leverage, np.nan)
    standardised = pearson / np.sqrt(freedom)
    return Observations(
        line=design.lines,
        observed=events / trials,
        fitted=special.expit(state.link),
        residual=state.surplus / trials,
        leverage=leverage,
        standardised=standardised,
        # Williams's approximation to the deviance that deleting the row would save.
        studentised=np.sign(deviance) * np.sqrt(deviance**2 + leverage * standardised**2),
        cooks_d=standardised**2 * leverage / freedom / len(likelihood.basis),
        more={"deviance_residual": deviance, "pearson_residual": pearson, "trials": trials},
    )


def _statistics(
    design: Design, likelihood: Binomial, state: Iterate, observations: Observations
) -> Statistics:
    events, trials = likelihood.events, likelihood.trials
    n, p = design.n, len(likelihood.basis)
    share = events.sum() / trials.sum() if design.intercept else 0.5
    null = events.sum() * math.log(share) + (trials - events).sum() * math.log1p(-share)
    saturated = likelihood.saturated.sum()
    k, m = events[likelihood.mixed], trials[likelihood.mixed]
    orderings = -(np.log1p(m) + special.betaln(k + 1, m - k + 1)).sum()
    log_likelihood = state.log_likelihood + orderings
    aic = 2 * p - 2 * log_likelihood
    gain = (
        math.nan if design.model.spec.of(LogisticKeys).firth else 2 * (state.log_likelihood - null)
    )
    df_model = p - design.intercept
    values = {
        "deviance": max(2 * (saturated - state.log_likelihood), 0),
        "null_deviance": 2 * (saturated - null),
        "lr_chi2": gain,
        "lr_p_value": special.chdtrc(df_model, max(gain, 0)) if df_model else math.nan,
        "pearson_chi2": (observations.more["pearson_residual"] ** 2).sum(),
        "log_likelihood": log_likelihood,
        "aic": aic,
        "aicc": aic + 2 * p * (p + 1) / (n - p - 1) if n > p + 1 else math.nan,
        "bic": p * math.log(n) - 2 * log_likelihood,
        "mcfadden_r2": 1 - state.log_likelihood / null,
        "auc": np.trapezoid(*likelihood.roc(state)[::-1]),
    }
    return {name: known(value) for name, value in values.items()}
