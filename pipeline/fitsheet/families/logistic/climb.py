"""Finding the maximum, also where a far row leaves the others little of the basis."""

import math
from dataclasses import replace

import numpy as np

from fitsheet.arrays import Floats
from fitsheet.diagnostics.confirmation import EPSILON
from fitsheet.errors import ModelError
from fitsheet.numerics.binomial import Binomial, Iterate
from fitsheet.numerics.columns import Matrix, as_they_are
from fitsheet.numerics.solve import Solution
from fitsheet.numerics.wide import Wide

_EVEN = 100  # A basis that had to be renewed must end with at most this condition number.
_BASES = 10  # Each takes up five decades of a predictor.
_FURTHEST = 1e10  # Past this size in the basis, rounding a row's log odds would show.
_ULP = 2.0**-52
_SETTLED = 1.8e-9  # The share by which one more step may change a variance.


def climb(
    matrix: Matrix, solution: Solution, likelihood: Binomial, *, firth: bool
) -> tuple[Binomial, Iterate, Floats]:
    """Return the likelihood in its last basis, its maximum, and that basis's axes."""
    kept, axes = solution.kept, solution.inverse_factor.high.T
    start = likelihood.first_guess()
    for renewed in range(_BASES):
        if (state := likelihood.maximise(start, firth=firth, until_lopsided=True)) is None:
            break
        if renewed and not state.lopsided(_EVEN):
            return likelihood, state if firth else _polished(likelihood, state), axes
        if not (renewed or state.lopsided()) and (
            firth or _is_settled(matrix, likelihood, state, axes)
        ):
            return likelihood, state, axes
        shares = state.weights / state.weights.mean()
        solution = Solution(matrix, as_they_are(likelihood.events), Wide(np.sqrt(shares)))
        likelihood = replace(likelihood, basis=solution.coordinates(matrix.digits))
        if solution.kept != kept or np.abs(likelihood.basis).max() > _FURTHEST:
            break
        axes, start = solution.inverse_factor.high.T, likelihood.basis @ (shares * state.link)
    raise ModelError(
        "The logistic fit did not converge.",
        "Check the rows with extreme predictors, or try a simpler model.",
    )


def highest_on(matrix: Matrix, columns: list[int], likelihood: Binomial) -> float:
    """Return the largest log-likelihood on some columns, in a basis of their own, or NaN."""
    part = Matrix(
        matrix.digits.part(columns),
        tuple(matrix.scales[j] for j in columns),
        tuple(matrix.sources[j] for j in columns),
    )
    solution = Solution(part, as_they_are(likelihood.events))
    likelihood = replace(likelihood, basis=solution.coordinates(part.digits))
    try:
        return climb(part, solution, likelihood, firth=False)[1].log_likelihood
    except ModelError:
        return math.nan


def _is_settled(matrix: Matrix, likelihood: Binomial, state: Iterate, axes: Floats) -> bool:
    """A step too small to move an estimate can still change the weight of a far row."""
    step = state.covariance @ state.gradient
    drift = state.leverage @ np.abs(step @ likelihood.basis)
    if drift < _SETTLED and not state.lopsided(_SETTLED / _ULP):
        return True
    both = state, likelihood.at(state.theta + step)
    before, after = ((axes @ one.covariance * axes).sum(axis=1) for one in both)
    # As in the cross-check, an ill-conditioned design is held to fewer digits.
    kappa = np.sqrt(before) @ np.sqrt(matrix.digits.high**2 @ state.weights)
    allowed = _SETTLED + EPSILON * kappa
    return bool((np.abs(after - before) <= allowed * before).all()) and not state.lopsided(
        allowed / _ULP
    )


def _polished(likelihood: Binomial, state: Iterate) -> Iterate:
    for _ in range(2):
        state = likelihood.at(state.theta + state.covariance @ state.gradient)
    return state
