"""statsmodels OLS repeats the linearised problem, with a Jacobian that owes nothing to ours.

It comes by complex steps, f'(θ) = Im f(θ + ih)/h, which need no rules of differentiation and lose
no digits. At a minimum, regressing the residuals on it must leave every parameter where it is.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS

from fitsheet.arrays import Floats
from fitsheet.diagnostics.confirmation import EPSILON, Repeated, confirm_fit, inconclusive
from fitsheet.families.nonlinear.fit import NonlinearFit
from fitsheet.families.nonlinear.unsolved import Unsolved
from fitsheet.formula.syntax import Call, Name, Node, Number, Operation, Sum
from fitsheet.numerics.program import FLOATS
from fitsheet.results.model import CrossCheck

_OLS = "statsmodels OLS"
_NOTE = "It was given the problem linearised at the estimates, with derivatives by complex steps."
_FINE = "The scatter is too fine for its precision, so the residual SD is confirmed only roughly."
_STEP, _RESOLVED = 1e-30, 1e-3


def _evaluate(node: Node, values: Mapping[str, Any]) -> Any:
    if isinstance(node, Name | Number):
        return values[node.column] if isinstance(node, Name) else np.float64(node.value)
    inner = [_evaluate(child, values) for child in node.children()]
    if isinstance(node, Sum):
        return sum(
            part if sign > 0 else -part for sign, part in zip(node.signs, inner, strict=True)
        )
    assert isinstance(node, Call | Operation)
    name = node.function if isinstance(node, Call) else node.operator
    if name == "abs":
        return inner[0] * np.sign(inner[0].real)
    result, real = FLOATS[name](*inner), FLOATS[name](*(part.real for part in inner))
    # Complex arithmetic has no limits at zero and infinity, where the real function is level.
    return np.where(np.isfinite(result) & np.isfinite(real), result, real)


def _linearised(fit: NonlinearFit) -> tuple[Floats, Floats]:
    problem, columns = fit.problem, []
    value = _evaluate(problem.model.expression, problem.values_at(fit.theta[None], problem.points))
    for j in np.flatnonzero(fit.free):
        step, theta = _STEP * (abs(fit.theta[j]) or 1), fit.theta.astype(complex)
        theta[j] += 1j * step
        moved = _evaluate(problem.model.expression, problem.values_at(theta[None], problem.points))
        columns.append(moved[0].imag / step)
    return (problem.y - value[0]) * problem.roots, np.array(columns) * problem.roots


@np.errstate(all="ignore")
def check_nonlinear(fit: NonlinearFit | Unsolved) -> CrossCheck:
    if isinstance(fit, Unsolved):
        return inconclusive(_OLS, "There are no estimates to confirm.")
    residuals, jacobian = _linearised(fit)
    norms = np.linalg.norm(jacobian, axis=1)
    if not (np.isfinite(norms) & (norms > 0)).all():
        return inconclusive(_OLS, "The curve has no derivative here by which to confirm the fit.")
    theirs = OLS(residuals, jacobian.T / norms).fit()
    spreads = np.sqrt(theirs.normalized_cov_params.diagonal()) / norms
    kappa, theta = float(theirs.condition_number), fit.theta[fit.free]
    # Of the length of the residual vector: rounding in the response, and in each parameter's part.
    doubt = EPSILON * (fit.problem.length + np.abs(theta) @ norms + kappa * math.sqrt(theirs.ssr))
    s = math.sqrt(theirs.ssr / fit.df) if fit.df else 0
    sizes = np.maximum(np.abs(theta), spreads * s)
    compared = [
        Repeated("parameters", theta, theta + theirs.params / norms, sizes, bound=spreads * doubt)
    ]
    notes = [_NOTE]
    errors = [c.std_error for c in fit.coefficients if not c.held]
    if fit.df and None not in errors:
        slack = doubt / math.sqrt(fit.df)
        resolved = fit.has_scatter and slack < _RESOLVED * s
        notes += [_FINE] * (fit.has_scatter and not resolved)
        compared.append(Repeated("residual SD", fit.s, s, s * resolved, bound=slack))
        expected, tolerance = spreads * fit.s, spreads * fit.s * EPSILON * kappa
        if fit.frame.model.absolute:
            expected, tolerance = spreads, spreads * EPSILON * kappa
        elif fit.robust:
            expected = theirs.HC3_se / norms
            tolerance = 2 * spreads * doubt / (1 - fit.observations.leverage.max()) ** 2
        counted = expected * fit.has_scatter
        compared.append(
            Repeated("standard errors", np.array(errors), expected, counted, bound=tolerance)
        )
    return confirm_fit(_OLS, compared, [], notes)
