"""statsmodels OLS on a design, conditioned so that its answer can be trusted."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS, OLSResults

from fitsheet.numerics.wide import Floats, chunks
from fitsheet.results.fit import Fit

_BLOCK_CELLS = 100_000  # About what stays in the cache.
_WHOLE_CELLS = (
    5_000_000  # Beyond this, statsmodels' copies of the design would set the peak memory.
)
_REFINEMENTS = 2  # A pseudo-inverse leaves residuals wrong by κ ulps, and each step mends that.


class Reference:
    """The kept columns are centred, scaled by powers of two and multiplied by √w.

    A very long design is then reduced by QR, a block of rows at a time, to a short one with the
    same least-squares solution. Nothing here uses our own core's results.
    """

    def __init__(self, fit: Fit) -> None:
        design, weights = fit.design, fit.weights
        self._matrix, self._kept = design.matrix.digits.high, fit.solution.kept
        self._roots, size = np.sqrt(weights), len(self._kept)
        self._block_rows = max(_BLOCK_CELLS // size, 20 * size)
        shares = weights / weights.sum() * design.intercept
        self._means = (self._matrix @ shares)[self._kept] * (np.arange(size) > 0)
        self._factors = np.ones(size)
        squares = sum(np.einsum("ij,ij->i", block, block) for _, block in self.blocks())
        self._factors = np.ldexp(1.0, -np.frexp(np.sqrt(squares))[1])
        self.norms = np.sqrt(squares + self._means**2 * weights.sum())  # Uncentred.
        self.back = np.diag(self._factors)  # From conditioned coefficients to the original ones.
        self.back[0] -= self._means * self._factors

        y = design.response.digits.high
        centred = y - y @ shares
        rest = centred @ shares  # What rounding the mean left.
        self.mean, self.response = y @ shares + rest, (centred - rest) * self._roots
        dropped = self._matrix[list(fit.solution.dependencies)] * self._roots
        rows = np.concatenate(list(self._reduced(np.vstack([self.response, dropped]))))
        model = OLS(rows[:, size], rows[:, :size], hasconst=False)
        quietly(model.fit)
        model.df_resid = max(design.n - size, 1)
        solved = np.zeros((size, 1 + len(dropped)))
        for _ in range(1 + _REFINEMENTS):
            solved += model.pinv_wexog @ (rows[:, size:] - model.exog @ solved)
        self.result = OLSResults(model, solved[:, 0], model.normalized_cov_params)
        left = np.linalg.norm(rows[:, size:] - model.exog @ solved, axis=0)
        self.unexplained = list(zip(left[1:], np.linalg.norm(dropped, axis=1), strict=True))

        self._whitener = _triangle(model.pinv_wexog.T)
        self.spreads = np.linalg.norm(self._whitener @ self.back.T, axis=0)  # √((X'WX)^-1)_jj
        self.kappa = float(self.spreads @ self.norms)
        self.leverage = np.concatenate(
            [((self._whitener @ block) ** 2).sum(0) for _, block in self.blocks()]
        )
        # The trace is the rank that statsmodels really used, which its own `rank` can exceed.
        self.full_rank = np.einsum("ij,ji->", model.pinv_wexog, model.exog) > size - 0.5

    def columns(self, rows: slice = np.s_[:]) -> Floats:
        """Return the centred and scaled columns, before weighting."""
        block = self._matrix[self._kept, rows]
        block -= self._means[:, None]
        block *= self._factors[:, None]
        return block

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        for rows in chunks(len(self._roots), self._block_rows):
            yield rows, self.columns(rows) * self._roots[rows]

    def robust_errors(self) -> Floats:
        """Return HC3 standard errors."""
        total = np.zeros(len(self._kept))
        for rows, block in self.blocks():
            deleted = (self.response[rows] - self.result.params @ block) / (1 - self.leverage[rows])
            total += (
                ((self.back @ self._whitener.T) @ (self._whitener @ block) * deleted) ** 2
            ).sum(1)
        return np.sqrt(total)

    def _reduced(self, targets: Floats) -> Iterator[Floats]:
        for rows, block in self.blocks():
            whole = np.vstack([block, targets[:, rows]]).T
            yield _triangle(whole) if self._matrix.size > _WHOLE_CELLS else whole


def _triangle(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def quietly(fit: Any, **options: Any) -> Any:
    """Lost rank and the like are judged by the caller, so statsmodels need not print them."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        return fit(**options)
