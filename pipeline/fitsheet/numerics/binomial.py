"""Newton's method on the binomial likelihood, in a basis where the design is orthonormal.

The exact core supplies that basis, so these small systems are well conditioned in plain floats.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import xlogy

from fitsheet.arrays import Floats, Mask
from fitsheet.numerics.wide import chunks

_STEPS = 200
_CONVERGED = 1e-18  # Of the squared step, in standard errors.
_STALE = 0.02  # The typical change in log odds past which a long fit re-forms its information.
_RAREST = math.exp(-600)  # Every row keeps some weight.
_LOPSIDED = 1e10  # A condition number.
_SWAMPING = 1e4  # A Pearson residual.
_WORTH_SAMPLING = 8  # Rows to each one in the sample.
_PLACED = 0.1  # The largest variance that the sample may leave in a row's log odds.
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

    def lopsided(self, condition: float = _LOPSIDED) -> bool:
        """Say whether the weights have left the basis too far from orthonormal for floats."""
        sizes = np.linalg.eigvalsh(self.information)
        return bool(sizes[-1] > condition * sizes[0])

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

    def working_response(self, state: Iterate, *, firth: bool = False) -> Floats:
        """Return values whose weighted least-squares fit is one Newton step on from `state`."""
        score = self.score(state, firth=firth)
        if (score * score < _SWAMPING**2 * state.weights).all():
            return state.link + score / state.weights
        # The quotient grows as e^|log odds| on the wrong side, and would leave the other rows no
        # digits. Its projection on the design has the same fit.
        return state.link + state.covariance @ (self.basis @ score) @ self.basis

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

    def first_guess(self) -> Floats:
        """Return the fit of a sample of long data, if that places every row's log odds well."""
        zero, every = np.zeros(len(self.basis)), len(self.events) // _ROWS
        if every < _WORTH_SAMPLING:
            return zero
        sample = (whole[..., ::every].copy() for whole in (self.basis, self.events, self.trials))
        if (found := Binomial(*sample).maximise(zero)) is None:
            return zero
        reach = np.einsum("ij,ij->j", self.basis, self.basis).max()
        return found.theta if reach < _PLACED * np.linalg.eigvalsh(found.information)[0] else zero

    def maximise(
        self,
        start: Floats,
        within: Floats | None = None,
        *,
        firth: bool = False,
        until_lopsided: bool = False,
    ) -> Iterate | None:
        """Climb from `start` along the columns of `within`. None if that does not converge."""
        within = np.eye(len(start)) if within is None else within
        state = formed = self.at(start)
        height = self._objective(state, firth)
        for _ in range(5 * _STEPS if firth else _STEPS):
            if until_lopsided and formed.lopsided():
                return formed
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
            formed = state if self.moved(state.theta, formed) else formed
        return None

    @property
    def long(self) -> bool:
        return len(self.events) >= _ROWS

    def moved(self, theta: Floats, since: Height) -> bool:
        """Say whether to form the information again. Theta moves as far as the log odds do."""
        change = theta - since.theta
        return not (self.long and math.sqrt(change @ change / len(self.events)) <= _STALE)

    def _objective(self, state: Iterate, firth: bool) -> float:
        penalty = np.linalg.slogdet(state.information)[1] / 2 if firth else 0
        return state.log_likelihood + float(penalty)
