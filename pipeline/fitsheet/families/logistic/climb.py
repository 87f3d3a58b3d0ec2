"""Finding the maximum, also where a far row leaves the others little of the basis."""

from dataclasses import replace

import numpy as np

from fitsheet.arrays import Floats
from fitsheet.errors import ModelError
from fitsheet.numerics.binomial import Binomial, Iterate
from fitsheet.numerics.solve import Solution
from fitsheet.numerics.wide import Wide
from fitsheet.results.design import Design

_BASES = 6  # Each takes up five decades of a predictor.
_FURTHEST = 1e10  # Past this size in the basis, rounding a row's log odds would show in the tests.
_SETTLED = 1.8e-9  # The share by which one more step may change a variance.


def climb(
    design: Design, solution: Solution, likelihood: Binomial, *, firth: bool
) -> tuple[Binomial, Iterate, Floats]:
    """Return the likelihood in its last basis, its maximum, and that basis's axes."""
    kept, axes = solution.kept, solution.inverse_factor.high.T
    start = likelihood.first_guess()
    for _ in range(_BASES):
        if (state := likelihood.maximise(start, firth=firth, until_lopsided=True)) is None:
            break
        if not state.lopsided:
            return likelihood, state if firth else _settled(likelihood, state, axes[kept]), axes
        shares = state.weights / state.weights.mean()
        solution = Solution(design.matrix, design.response, Wide(np.sqrt(shares)))
        likelihood = replace(likelihood, basis=solution.coordinates(design.matrix.digits))
        if solution.kept != kept or np.abs(likelihood.basis).max() > _FURTHEST:
            break
        axes, start = solution.inverse_factor.high.T, likelihood.basis @ (shares * state.link)
    raise ModelError(
        "The logistic fit did not converge.",
        "Check the rows with extreme predictors, or try a simpler model.",
    )


def _settled(likelihood: Binomial, state: Iterate, axes: Floats) -> Iterate:
    """A step too small to move an estimate can still change the weight of a far row."""
    for _ in range(3):
        step = state.covariance @ state.gradient
        if state.leverage @ np.abs(step @ likelihood.basis) < _SETTLED:
            break
        following = likelihood.at(state.theta + step)
        before, after = ((axes @ one.covariance * axes).sum(axis=1) for one in (state, following))
        if np.abs(after / before - 1).max() < _SETTLED:
            break
        state = following
    return state
