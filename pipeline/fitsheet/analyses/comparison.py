"""One model against another: a test where they are nested, and criteria to rank them by."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from fitsheet.analyses.anova import chi_square_test, f_test
from fitsheet.notation import fixed, p_clause
from fitsheet.results.fit import Fit, LinearFit, LogisticFit
from fitsheet.results.model import Comparison, TermTest

F = TypeVar("F", bound=Fit)
_CRITERIA = ("aicc", "bic", "press")
_CLOSE = 2  # A smaller difference in AICc is no evidence.


def linear_gain(larger: LinearFit, smaller: LinearFit) -> TermTest:
    gain = max(
        smaller.solution.residual_ss - larger.solution.residual_ss, 0 * larger.solution.residual_ss
    )
    return f_test(larger, "F", "F", gain, smaller.df - larger.df)


def logistic_gain(larger: LogisticFit, smaller: LogisticFit) -> TermTest:
    gain = (smaller.statistics["deviance"] or 0) - (larger.statistics["deviance"] or 0)
    return chi_square_test("chi2", "χ²", gain, smaller.df - larger.df)


def compare(
    name: str, fit: F, other_name: str, other: F | None, gain: Callable[[F, F], TermTest]
) -> Comparison:
    if other is None or (reason := _incomparable(fit, other)):
        reason = "it could not be fitted" if other is None else reason
        return Comparison(other=other_name, message=f"Not ranked against {other_name}: {reason}.")
    fits = {name: fit, other_name: other}
    criteria = {
        key: {"coefficients": len(one.coefficients)}
        | {c: one.statistics[c] for c in _CRITERIA if c in one.statistics}
        for key, one in fits.items()
    }
    large, small = sorted(fits, key=lambda key: fits[key].df)
    test, message = None, "Neither model is the other with terms added, so there is no test."
    if fit.df != other.df and _contains(fits[large], fits[small]):
        test = gain(fits[large], fits[small])
        message = f"{large} leaves no scatter to test its extra terms against."
        if test.p_value is not None:
            better = test.p_value < 1 - fit.design.model.spec.confidence
            message = (
                f"{large} fits {'better' if better else 'no better'} than {small} ({test.label} = "
                f"{fixed(test.statistic)} on {test.df} extra df, {p_clause(test.p_value)})."
            )
    ours, theirs = fit.statistics.get("aicc"), other.statistics.get("aicc")
    if ours is not None and theirs is not None:
        favoured = (
            "neither" if abs(ours - theirs) < _CLOSE else name if ours < theirs else other_name
        )
        message += f" AICc favours {favoured}."
    return Comparison(other=other_name, message=message, test=test, criteria=criteria)


def _incomparable(fit: Fit, other: Fit) -> str:
    a, b = fit.design, other.design
    if type(fit) is not type(other):
        return "they are of different families"
    if not fit.coefficients or not other.coefficients or a.model.spec.firth or b.model.spec.firth:
        return "one of them has no ordinary estimates"
    if not np.array_equal(a.lines, b.lines):
        return "they use different rows"
    if not np.array_equal(a.outcome.values, b.outcome.values):
        return "they have different responses"
    ours, theirs = [
        d.trials if d.trials is not None else f.weights for d, f in ((a, fit), (b, other))
    ]
    return "" if np.allclose(ours, theirs, rtol=1e-12, atol=0) else "they have different weights"


def _contains(larger: Fit, smaller: Fit) -> bool:
    """Judge nesting by the columns themselves, so that x and center(x) count as one."""
    roots = np.sqrt(larger.weights)
    basis = larger.solution.coordinates(larger.design.matrix.digits) * roots
    inner = smaller.solution.coordinates(smaller.design.matrix.digits) * roots
    outside = inner - (inner @ basis.T) @ basis
    return bool((np.linalg.norm(outside, axis=1) <= 1e-9 * np.linalg.norm(inner, axis=1)).all())
