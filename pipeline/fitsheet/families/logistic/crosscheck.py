"""statsmodels GLM repeats the fit."""

import numpy as np
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM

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
    events, trials, estimates = (
        fit.likelihood.events,
        fit.likelihood.trials,
        in_digits(fit, "estimate"),
    )
    added = linear.leverage if firth else 0
    shares = (events + added / 2) / (trials + added)
    model = GLM(shares, conditioned.columns(), family, var_weights=trials + added, hasconst=False)
    # Starting at our answer saves iterations and hides nothing: a wrong start is left at once.
    # Its IRLS warns of a model that fits every group exactly, and no thread can hush that alone.
    result = model.fit(
        start_params=conditioned.recombined(estimates),
        method="newton",
        optim_hessian="eim",
        cov_type="eim",
        warn_convergence=False,
    )
    b, c = conditioned.original(result.params), conditioned.spreads
    errors = conditioned.standard_errors(linear.result if firth else result, scale=1.0)
    relative, size = _ITERATION + EPSILON * conditioned.kappa, np.maximum(np.abs(b), c)
    deviance = family.deviance(events / trials, result.mu, var_weights=trials)
    compared = [
        Repeated("coefficients", estimates, b, size, bound=relative * size),
        Repeated("weights", fit.weights / trials, result.mu * (1 - result.mu), bound=relative),
        Repeated("standard errors", in_digits(fit, "std_error"), errors, c, bound=relative * c),
        Repeated("deviance", fit.statistics["deviance"], deviance, bound=relative * trials.sum()),
    ]
    return confirm_fit(_GLM, compared, linear.dropped, [_FIRTH] * firth)
