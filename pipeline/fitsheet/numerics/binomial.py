"""Newton's method on the binomial likelihood, in a basis where the design is orthonormal.

The exact core supplies that basis, so these small systems are well conditioned in plain floats.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, xlogy

from fitsheet.arrays import Floats, Mask
from fitsheet.numerics.wide import chunks

_STEPS = 200
_CONVERGED = 1e-18  # Of the squared step, in standard errors.
_STALE = 0.02  # The typical change in log odds past which a long fit re-forms its information.
_RAREST = math.exp(-600)  # Every row keeps some weight.
_CLOSE = 0.1  # The share of its fall in likelihood by which a head start may miss.
_ROWS, _CELLS = 16_384, 100_000  # Worked on at a time, for one set of coefficients and for many.


@dataclass(frozen=True)
class Height:
    """The likelihood at one set of coefficients."""

    theta: Floats
    log_likelihood: float  # Without the binomial coefficients.
    gradient: Floats


@dataclass(frozen=True)
class Iterate(Height):
    """The same, with each row's part in it."""

    basis: Floats
    link: Floats
    weights: Floats
    surplus: Floats  # Observed minus expected events.
    losses: Floats  # Minus the log-likelihood.

    @cached_property
    def information(self) -> Floats:
        total = np.zeros((len(self.basis), len(self.basis)))
        for rows in chunks(len(self.link)):
            block = self.basis[:, rows]
            total += (block * self.weights[rows]) @ block.T
        return total

    @cached_property
    def covariance(self) -> Floats:
        return np.asarray(np.linalg.pinv(self.information, hermitian=True))

    @cached_property
    def leverage(self) -> Floats:
        whiten = np.linalg.inv(np.linalg.cholesky(self.information))
        blocks = (whiten @ self.basis[:, rows] for rows in chunks(len(self.link)))
        squares: Floats = np.concatenate([np.einsum("ij,ij->j", one, one) for one in blocks])
        return squares * self.weights


@dataclass(frozen=True)
class Binomial:
    basis: Floats  # Shape (coefficients, rows).
    events: Floats
    trials: Floats

    def at(self, theta: Floats) -> Iterate:
        link, weights, surplus, losses = np.empty((4, len(self.events)))
        gradient = np.zeros(len(theta))
        for rows in chunks(len(link), _ROWS):
            np.matmul(theta, self.basis[:, rows], out=link[rows])
            losses[rows], surplus[rows], rare = self._parts(link[rows], rows)
            weights[rows] = self.trials[rows] * np.maximum(rare, _RAREST) * (1 - rare)
            gradient += self.basis[:, rows] @ surplus[rows]
        return Iterate(
            theta, -float(losses.sum()), gradient, self.basis, link, weights, surplus, losses
        )

    def heights(self, thetas: Floats) -> list[Height]:
        """Many sets of coefficients share one pass over the basis."""
        gradients, sums = np.zeros_like(thetas), []
        for rows in chunks(len(self.events), max(_CELLS // len(thetas), 256)):
            losses, surplus, _ = self._parts(thetas @ self.basis[:, rows], rows)
            gradients += surplus @ self.basis[:, rows].T
            sums.append(losses.sum(axis=1))
        return list(map(Height, thetas, (-math.fsum(one) for one in np.array(sums).T), gradients))

    def _parts(self, link: Floats, rows: slice) -> tuple[Floats, Floats, Floats]:
        """Return the losses, the surplus, and the smaller of p and 1 - p with all its digits."""
        trials, size, sign = self.trials[rows], np.abs(link), np.copysign(1.0, link)
        against = sign * (trials / 2 - self.events[rows])
        against += trials / 2  # Trials with the rarer outcome.
        # From here on arrays are reused, which keeps them in the cache.
        tail = np.negative(size)
        np.exp(tail, out=tail)
        whole = tail + 1
        rare, losses = tail / whole, np.log(whole)
        whole -= 1
        tail -= whole
        losses += tail  # Now it is log1p(tail), in half the time.
        losses *= trials
        losses += np.multiply(size, against, out=size)
        surplus = np.multiply(rare, trials, out=whole)
        surplus -= against
        surplus *= sign
        return losses, surplus, rare

    @cached_property
    def mixed(self) -> Mask:
        """The rows that have both outcomes."""
        return (self.events > 0) & (self.events < self.trials)

    @cached_property
    def saturated(self) -> Floats:
        """Each row's log-likelihood when it is fitted exactly."""
        events, trials = self.events[self.mixed], self.trials[self.mixed]
        share, own = events / trials, np.zeros(len(self.events))
        own[self.mixed] = xlogy(events, share) + xlogy(trials - events, 1 - share)
        return own

    def score(self, state: Iterate, *, firth: bool = False) -> Floats:
        """Each row's part in the gradient, with Firth's adjustment on request."""
        if not firth:
            return state.surplus
        return state.surplus - state.leverage * np.tanh(state.link / 2) / 2

    def roc(self, state: Iterate) -> tuple[Floats, Floats]:
        """Return the false and true positive rates as the threshold falls, counting trials."""
        order = np.argsort(-state.link)
        # Rows that differ only by rounding are ties.
        ends = np.append(np.diff(state.link[order]) < -1e-11, True)
        false, true = (
            np.append(0, np.cumsum(counts[order])[ends])
            for counts in (self.trials - self.events, self.events)
        )
        return false / false[-1], true / true[-1]

    def binned(self, by: Floats, state: Iterate, bins: int) -> tuple[Floats, ...]:
        """Pool rows of similar `by`. Return its mean, trials, events, expected events, variance."""
        levels = np.unique(by[: 50 * bins])
        if len(levels) > bins or not np.isin(by, levels).all():
            levels = np.unique(np.quantile(by, np.arange(bins) / bins, method="inverted_cdf"))
        at = np.searchsorted(levels, by, side="right") - 1
        parts = (
            by * self.trials,
            self.trials,
            self.events,
            self.events - state.surplus,
            state.weights,
        )
        place, trials, *rest = (np.bincount(at, part).astype(np.float64) for part in parts)
        return place / trials, trials, *rest

    def maximise(
        self, start: Floats, within: Floats | None = None, *, firth: bool = False
    ) -> Iterate | None:
        """Climb from `start` along the columns of `within`. None if that does not converge."""
        within = np.eye(len(start)) if within is None else within
        state = formed = self.at(start)
        height = self._objective(state, firth)
        for _ in range(5 * _STEPS if firth else _STEPS):
            gradient = within.T @ (
                self.basis @ self.score(state, firth=True) if firth else state.gradient
            )
            step = np.linalg.pinv(within.T @ formed.information @ within, hermitian=True) @ gradient
            if step @ gradient < _CONVERGED:
                return state
            # Firth's penalty can double the curvature, where a full step would swing for ever.
            step = within @ step * (0.7 if firth else 1)
            for _ in range(60):
                trial = self.at(state.theta + step)
                if (reached := self._objective(trial, firth)) >= height - 1e-12 * abs(height):
                    break
                step /= 2
            state, height = trial, reached
            formed = state if self._moved(state.theta, formed) else formed
        return None

    def profile_limits(self, best: Iterate, axes: Floats, z: float) -> Floats:
        """Return each axis·theta where the profile likelihood has fallen by z²/2, on both sides."""
        starts = self._head_starts(best, axes, z)
        limits = [
            self._profile_limit(best, starts.get((j, side), best), axis, side * z)
            for j, axis in enumerate(axes)
            for side in (-1, 1)
        ]
        return np.reshape(limits, (-1, 2))

    def _head_starts(self, best: Iterate, axes: Floats, z: float) -> dict[tuple[int, int], Height]:
        """On long data, Wald's limits corrected for skewness are usually one step from the end."""
        if len(self.events) < _ROWS:
            return {}
        outward = axes @ best.covariance
        outward /= np.sqrt((outward * axes).sum(axis=1, keepdims=True))
        skew = np.zeros_like(outward)  # Third derivatives, taken twice along each direction.
        for rows in chunks(len(self.events)):
            block = self.basis[:, rows]
            change = best.weights[rows] * (1 - 2 * expit(best.link[rows]))
            skew += ((outward @ block) ** 2 * change) @ block.T
        bend = (
            outward * (skew * outward).sum(axis=1, keepdims=True) / 3 - skew @ best.covariance / 2
        )
        near = {
            (j, side): theta
            for side in (-1, 1)
            for j, theta in enumerate(best.theta + side * z * outward + z * z * bend)
            if not self._moved(theta, best)
        }
        heights = self.heights(np.array(list(near.values()))) if near else []
        return {
            key: height
            for key, height in zip(near, heights, strict=True)
            if abs(2 * (best.log_likelihood - height.log_likelihood) / z**2 - 1) < _CLOSE
        }

    def _profile_limit(self, best: Iterate, state: Height, axis: Floats, z: float) -> float:
        """Venzon and Moolgavkar's iteration: step to where the local quadratic has that limit."""
        drop = z * z / 2
        target, formed = best.log_likelihood - drop, best
        for _ in range(_STEPS):
            gradient = state.gradient if state is not best else 0 * axis
            uphill, outward = formed.covariance @ gradient, formed.covariance @ axis
            room = 2 * (state.log_likelihood - target) + float(gradient @ uphill)
            step = uphill + math.copysign(math.sqrt(max(room, 0) / (axis @ outward)), z) * outward
            # At the limit, the next step changes its value only by the square of this one.
            if step @ formed.information @ step < 1e-10:
                return float(axis @ (state.theta + step))
            floor = min(target - drop, state.log_likelihood)
            for _ in range(60):
                if (trial := self.at(state.theta + step)).log_likelihood >= floor:
                    break
                step /= 2
            state, formed = trial, trial if self._moved(trial.theta, formed) else formed
        return math.nan

    def _moved(self, theta: Floats, since: Height) -> bool:
        """The basis is orthonormal, so theta moves as far as the log odds do."""
        change, n = theta - since.theta, len(self.events)
        return n < _ROWS or not math.sqrt(change @ change / n) <= _STALE

    def _objective(self, state: Iterate, firth: bool) -> float:
        penalty = np.linalg.slogdet(state.information)[1] / 2 if firth else 0
        return state.log_likelihood + float(penalty)
