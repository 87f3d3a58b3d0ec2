"""statsmodels GLM repeats the fit.

GLM holds probabilities a float's precision away from 0 and 1, so rows that are fitted as all but
certain need care. They make up the tail.
"""

import numpy as np
from scipy.special import xlogy
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

from fitsheet.arrays import Floats
from fitsheet.diagnostics.confirmation import EPSILON, Repeated, confirm_fit, inconclusive
from fitsheet.families.logistic.fit import LogisticFit
from fitsheet.families.logistic.keys import LogisticKeys
from fitsheet.families.matrix.reference import (
    Conditioned,
    Reference,
    in_digits,
    too_ill_conditioned,
)
from fitsheet.results.model import CrossCheck

_GLM = "statsmodels GLM"
_ITERATION = 1e-9  # What is left when statsmodels' own iteration stops.
_TAIL = 12  # Log odds past which 1 − p has lost five digits.
_CLIPPED = 2.0**-52  # The least weight that GLM gives a trial.
_MOST_CLIPPING = 1e-7  # With more, an error of a millionth might pass.
_OVERFLOW = 700  # Log odds near the end of exp.
_CERTAIN = (
    f"Part of the fit rests on rows fitted as all but certain, which {_GLM} cannot weigh. Check "
    "the rows with extreme predictors."
)
_LOGIT = "Its Logit gave the deviance of the rows fitted as all but certain."
_FIRTH = (
    "It has no Firth fit, so it fitted the data with Firth’s correction added, and its OLS gave "
    "the standard errors from this fit’s weights."
)


@np.errstate(all="ignore")
def check_logistic(fit: LogisticFit) -> CrossCheck:
    """Firth's estimate is the ordinary one once half of each leverage is added to each side."""
    if fit.state is None:
        return inconclusive(_GLM, "There are no estimates to compare.")
    conditioned, family, firth = (
        Conditioned(fit),
        Binomial(),
        fit.frame.model.spec.of(LogisticKeys).firth,
    )
    if conditioned.hopeless:
        return too_ill_conditioned(_GLM)
    linear = Reference(fit, conditioned)
    trials, estimates = fit.likelihood.trials, in_digits(fit, "estimate")
    columns, events = conditioned.columns(), fit.likelihood.events.copy()
    # Mirrored, a row is the same evidence, and its probability is near 0, where it has every digit.
    tail, high = np.flatnonzero(np.abs(fit.state.link) > _TAIL), fit.state.link > _TAIL
    columns[high], events[high] = -columns[high], trials[high] - events[high]
    # The most that a unit of weight on a row can move a result, in standard errors.
    lengths = 1 + np.linalg.norm(columns[tail], axis=1)
    reach = lengths ** (2 + firth)
    weights = fit.weights[tail]
    idle = (
        (events[tail] == 0) & (weights < _CLIPPED * trials[tail]) & (weights * reach < _ITERATION)
    )
    # Clipping would give these rows more weight than they have, so they are better left out.
    rows = np.delete(np.arange(len(trials)), tail[idle]) if idle.any() else np.s_[:]
    added = linear.leverage if firth else 0
    shares, totals = (events + added / 2) / (trials + added), trials + added
    model = GLM(shares[rows], columns[rows], family, var_weights=totals[rows], hasconst=False)
    # Starting at our answer saves iterations and hides nothing: a wrong start is left at once.
    # Its IRLS warns of a model that fits every group exactly, and no thread can hush that alone.
    result = model.fit(
        start_params=conditioned.recombined(estimates),
        method="newton",
        optim_hessian="eim",
        cov_type="eim",
        warn_convergence=False,
    )
    link = columns @ result.params
    mu = family.link.inverse(link)
    misweighed = np.where(idle, mu[tail], np.maximum(_CLIPPED - mu[tail], 0))
    # Rounding the coefficients moves such a row's log odds, and its weight by that share.
    misweighed += mu[tail] * _CLIPPED * lengths * np.linalg.norm(result.params) * (not firth)
    if (clipping := float(misweighed * trials[tail] @ reach)) > _MOST_CLIPPING:
        return inconclusive(_GLM, _CERTAIN)
    b, c = conditioned.original(result.params), conditioned.spreads
    errors = conditioned.standard_errors(linear.result if firth else result, scale=1.0)
    rounding, size = EPSILON * conditioned.kappa, np.maximum(np.abs(b), c)
    relative = _ITERATION + rounding + clipping
    deviances = trials * family.resid_dev(events / trials, mu) ** 2
    deviances[tail] = _tail_deviances(link[tail], events[tail], trials[tail])
    deviance = deviances.sum()
    # A steep fit has little deviance for its trials, and is held to a share of that.
    slack = _ITERATION * min(trials.sum(), 100 * (1 + deviance)) + rounding * trials.sum()
    compared = [
        Repeated("coefficients", estimates, b, size, bound=relative * size),
        Repeated("weights", fit.weights / trials, mu * (1 - mu), bound=relative),
        Repeated("standard errors", in_digits(fit, "std_error"), errors, c, bound=relative * c),
        Repeated("deviance", fit.statistics["deviance"], deviance, bound=slack),
    ]
    notes = [_FIRTH] * firth + [_LOGIT] * bool(len(tail))
    return confirm_fit(_GLM, compared, linear.dropped, notes)


def _tail_deviances(link: Floats, events: Floats, trials: Floats) -> Floats:
    """Logit does not clip. Past where it overflows, log p falls one for one with the log odds."""
    if not len(link):
        return link
    from statsmodels.discrete.discrete_model import Logit  # Few fits need it.

    held = np.maximum(link, -_OVERFLOW)
    logit = Logit(np.ones(len(link)), held[:, None], check_rank=False, hasconst=False)
    log_p, log_q = logit.loglikeobs([1.0]) + (link - held), logit.loglikeobs([-1.0])
    others = trials - events
    saturated = xlogy(events, events / trials) + xlogy(others, others / trials)
    return np.asarray(2 * (saturated - events * log_p - others * log_q))
