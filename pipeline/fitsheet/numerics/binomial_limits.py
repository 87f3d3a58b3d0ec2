"""Profile limits of a binomial likelihood."""

import math

import numpy as np
from scipy.special import expit

from fitsheet.arrays import Floats
from fitsheet.numerics.binomial import Binomial, Height, Iterate
from fitsheet.numerics.wide import chunks

_STEPS = 200
_CLOSE = 0.1  # The share of its fall in likelihood by which a head start may miss.


def profile_limits(model: Binomial, best: Iterate, axes: Floats, z: float) -> Floats:
    """Return each axis·theta where the profile likelihood has fallen by z²/2, on both sides."""
    starts = _head_starts(model, best, axes, z)
    limits = [
        _profile_limit(model, best, starts.get((j, side), best), axis, side * z)
        for j, axis in enumerate(axes)
        for side in (-1, 1)
    ]
    return np.reshape(limits, (-1, 2))


def _head_starts(
    model: Binomial, best: Iterate, axes: Floats, z: float
) -> dict[tuple[int, int], Height]:
    """On long data, Wald's limits corrected for skewness are usually one step from the end."""
    if not model.long:
        return {}
    outward = axes @ best.covariance
    outward /= np.sqrt((outward * axes).sum(axis=1, keepdims=True))
    skew = np.zeros_like(outward)  # Third derivatives, taken twice along each direction.
    for rows in chunks(len(model.events)):
        block = model.basis[:, rows]
        change = best.weights[rows] * (1 - 2 * expit(best.link[rows]))
        skew += ((outward @ block) ** 2 * change) @ block.T
    bend = outward * (skew * outward).sum(axis=1, keepdims=True) / 3 - skew @ best.covariance / 2
    near = {
        (j, side): theta
        for side in (-1, 1)
        for j, theta in enumerate(best.theta + side * z * outward + z * z * bend)
        if not model.moved(theta, best)
    }
    heights = model.heights(np.array(list(near.values()))) if near else []
    return {
        key: height
        for key, height in zip(near, heights, strict=True)
        if abs(2 * (best.log_likelihood - height.log_likelihood) / z**2 - 1) < _CLOSE
    }


def _profile_limit(model: Binomial, best: Iterate, state: Height, axis: Floats, z: float) -> float:
    """Venzon and Moolgavkar's iteration: step to where the local quadratic has that limit."""
    drop = z * z / 2
    target, formed = best.log_likelihood - drop, best
    for _ in range(_STEPS):
        gradient = state.gradient if state is not best else 0 * axis
        uphill, outward = formed.covariance @ gradient, formed.covariance @ axis
        if not axis @ outward > 0:  # So far out, rounding has left no curvature along the axis.
            break
        room = 2 * (state.log_likelihood - target) + float(gradient @ uphill)
        step = uphill + math.copysign(math.sqrt(max(room, 0) / (axis @ outward)), z) * outward
        # At the limit, the next step changes its value only by the square of this one.
        if step @ formed.information @ step < 1e-10:
            return float(axis @ (state.theta + step))
        floor = min(target - drop, state.log_likelihood)
        for _ in range(60):
            if (trial := model.at(state.theta + step)).log_likelihood >= floor:
                break
            step /= 2
        state, formed = trial, trial if model.moved(trial.theta, formed) else formed
    return math.nan
