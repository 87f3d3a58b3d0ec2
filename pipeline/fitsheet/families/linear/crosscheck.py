"""statsmodels OLS repeats the fit."""

import math

import numpy as np

from fitsheet.diagnostics.confirmation import EPSILON, Repeated, confirm_fit
from fitsheet.families.linear.fit import LinearFit
from fitsheet.families.matrix.reference import (
    Conditioned,
    Reference,
    in_digits,
    too_ill_conditioned,
)
from fitsheet.numerics.wide import as_float
from fitsheet.results.model import CrossCheck

_OLS = "statsmodels OLS"
_REDUCED = "The design is long, so statsmodels was given its reduction by QR."
_OWN_HC3 = "The HC3 errors were summed by fitsheet from statsmodels’ fitted values and leverages."


@np.errstate(all="ignore")
def check_linear(fit: LinearFit) -> CrossCheck:
    design, conditioned = fit.frame, Conditioned(fit)
    if conditioned.hopeless:
        return too_ill_conditioned(_OLS)
    theirs = Reference(fit, conditioned)
    result, c, kappa = theirs.result, conditioned.spreads, conditioned.kappa
    b, unit = conditioned.original(result.params), as_float(design.response.scale)
    # Taking the mean from a response that is held exactly loses nothing, however large it is.
    exact = design.response.digits.low is None and fit.has_scatter
    y = theirs.response if exact else design.response.digits.high * conditioned.roots
    size = np.linalg.norm(y) + np.abs(b) @ conditioned.norms
    b[0] += theirs.mean
    s, residual = math.sqrt(result.scale), math.sqrt(result.ssr)
    doubt = EPSILON * (size + kappa * residual)  # Of the length of the residual vector.
    scatter = s * fit.has_scatter
    estimates = in_digits(fit, "estimate", unit)
    counted = np.maximum(np.abs(b) * (estimates != 0), c * scatter)
    compared = [
        Repeated("coefficients", estimates, b, counted, bound=c * doubt + EPSILON * np.abs(b)),
        Repeated("leverages", fit.observations.leverage, theirs.leverage, bound=EPSILON * kappa),
    ]
    notes = [_REDUCED] * conditioned.long
    if fit.df:
        tolerance = doubt / math.sqrt(fit.df)
        compared.append(Repeated("residual SD", fit.s / unit, s, scatter, bound=tolerance))
    if fit.df and None not in (coefficient.std_error for coefficient in fit.coefficients):
        if design.model.absolute:
            name, errors = "standard errors", c / unit
            tolerances = EPSILON * kappa * errors
        elif fit.sandwich is None:
            name, errors = "standard errors", conditioned.standard_errors(result)
            tolerances = c * (doubt / math.sqrt(fit.df) + EPSILON * kappa * s)
        else:
            name, (errors, terms) = "HC3 standard errors", theirs.robust_errors()
            lost = EPSILON * terms**2  # Of a variance, by cancellation.
            tolerances = 2 * c * doubt / (1 - theirs.leverage.max()) ** 2
            tolerances += np.fmin(np.sqrt(lost), lost / errors)
            notes += [_OWN_HC3] * conditioned.long
        ours = in_digits(fit, "std_error", unit)
        compared.append(Repeated(name, ours, errors, errors * fit.has_scatter, bound=tolerances))
    if fit.statistics["r2"] is not None and result.uncentered_tss > 0:
        tolerance = 4 * doubt / math.sqrt(result.uncentered_tss)
        compared.append(Repeated("r²", fit.statistics["r2"], result.rsquared, bound=tolerance))
    return confirm_fit(_OLS, compared, theirs.dropped, notes)
