"""A design in the form in which statsmodels' answers can be trusted, and those answers."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack
from statsmodels.regression.linear_model import OLS

from fitsheet.arrays import Floats
from fitsheet.diagnostics.confirmation import EPSILON, INCONCLUSIVE, Repeated, inconclusive
from fitsheet.families.matrix.fit import MatrixFit
from fitsheet.numerics.wide import as_float, chunks
from fitsheet.results.model import CrossCheck

_BLOCK_CELLS = 100_000  # About what stays in the cache.
_WHOLE_CELLS = 5_000_000  # Beyond this, statsmodels' copies would set the peak memory.
_PANEL = 32  # LAPACK is given room to reflect this many columns at a time.


def in_digits(fit: MatrixFit, field: str, unit: float = 1) -> Floats:
    """Return a field of the reported coefficients, in the units of the matrix's digits."""
    pairs = zip(fit.coefficients, fit.solution.kept, strict=True)
    scales = fit.frame.matrix.scales
    return np.array([getattr(c, field) / unit * as_float(scales[j]) for c, j in pairs])


def too_ill_conditioned(method: str) -> CrossCheck:
    return inconclusive(
        method,
        f"The design is too ill-conditioned for {method} to confirm the fit. "
        "Centring the predictors, as in center(x), usually cures this.",
    )


class Conditioned:
    """The kept columns, centred and then recombined to be orthonormal under the weights.

    That is the same model with other coefficients, and spares statsmodels the κ² ulps that its
    covariances would lose. Any recombination would give the same answers, so it decides nothing.
    """

    def __init__(self, fit: MatrixFit) -> None:
        design, weights = fit.frame, fit.weights
        self._matrix, self._kept = design.matrix.digits.high, fit.solution.kept
        self.roots, size = np.sqrt(weights), len(self._kept)
        self.blocks = list(chunks(design.n, max(_BLOCK_CELLS // size, 20 * size)))
        self.long = self._matrix.size > _WHOLE_CELLS
        self.shares = weights / weights.sum() * design.intercept
        self._means = (self._matrix @ self.shares)[self._kept] * (np.arange(size) > 0)
        self._uncentre = np.eye(size)
        self._uncentre[0] -= self._means
        parts = [_triangle((self._centred(rows) * self.roots[rows]).T) for rows in self.blocks]
        self._triangle = _triangle(np.concatenate(parts)) if parts[1:] else parts[0]
        self.norms = np.sqrt((self._triangle**2).sum(0) + self._means**2 * weights.sum())

    @cached_property
    def contrasts(self) -> Floats:
        """Each row gives one of the model's own coefficients from the recombined ones."""
        return self._recombine(self._uncentre.copy())

    @cached_property
    def spreads(self) -> Floats:
        """√((X'WX)⁻¹)_jj, for tolerances."""
        return np.asarray(np.linalg.norm(self.contrasts, axis=1))

    @cached_property
    def kappa(self) -> float:
        singular = not self._triangle.diagonal().all()
        return np.inf if singular else float(self.spreads @ self.norms)

    @property
    def hopeless(self) -> bool:
        return not EPSILON * self.kappa <= INCONCLUSIVE

    def columns(self, rows: slice = np.s_[:]) -> Floats:
        """Return these rows of the recombined design, before weighting."""
        return self._recombine(self._centred(rows).T)

    def weighted(self, rows: slice = np.s_[:]) -> Floats:
        block = self.columns(rows)
        block *= self.roots[rows, None]
        return block

    def original(self, recombined: Floats) -> Floats:
        return np.asarray(self._uncentre @ blas.dtrsv(self._triangle, recombined))

    def recombined(self, original: Floats) -> Floats:
        return np.asarray(self._triangle @ np.linalg.solve(self._uncentre, original))

    def standard_errors(self, result: Any, **options: float) -> Floats:
        """Return those of the model's own coefficients, from a statsmodels result."""
        variances = result.cov_params(r_matrix=self.contrasts, **options).diagonal()
        return np.asarray(np.sqrt(np.maximum(variances, 0)))

    def _centred(self, rows: slice) -> Floats:
        block = self._matrix[self._kept, rows]
        block -= self._means[:, None]
        return block

    def _recombine(self, rows: Floats) -> Floats:
        """Divide by the triangle, overwriting `rows`."""
        return np.asarray(blas.dtrsm(1.0, self._triangle, rows, side=1, overwrite_b=True))


class Reference:
    """statsmodels OLS on a conditioned design. Nothing here uses our own core's results.

    A long design is first reduced by QR, a block of rows at a time, to a short one with the same
    least-squares solution.
    """

    def __init__(self, fit: MatrixFit, design: Conditioned) -> None:
        self._design, size = design, len(fit.solution.kept)
        y = fit.frame.response.digits.high
        centred = y - y @ design.shares
        rest = centred @ design.shares  # What rounding the mean left.
        self.mean, self.response = y @ design.shares + rest, (centred - rest) * design.roots
        dropped = fit.frame.matrix.digits.high[list(fit.solution.dependencies)] * design.roots
        rows = np.concatenate(list(self._reduced(np.vstack([self.response, dropped]))))
        self._model = OLS(rows[:, size], rows[:, :size], hasconst=False)
        self._model.df_resid = max(fit.frame.n - size, 1)
        self.result = self._model.fit()
        self.dropped: list[Repeated] = []  # statsmodels must also find each of these explained.
        if len(dropped):
            left = OLS(rows[:, size + 1 :], rows[:, :size], hasconst=False).fit().resid
            lengths = np.linalg.norm(left.reshape(len(rows), -1), axis=0)
            bounds = EPSILON * (1 + design.kappa) * np.linalg.norm(dropped, axis=1)
            self.dropped = [
                Repeated(f"the dropped term {fit.frame.labels[j]}", 0, length, bound=bound)
                for j, length, bound in zip(fit.solution.dependencies, lengths, bounds, strict=True)
            ]

    @cached_property
    def leverage(self) -> Floats:
        if not self._design.long:
            return np.asarray(self.result.get_influence().hat_matrix_diag)
        # A row's leverage is the variance of its fitted value when that of a reading is 1.
        unit = self._model.fit(cov_type="fixed scale")
        blocks = map(self._design.weighted, self._design.blocks)
        return np.concatenate([unit.get_prediction(block).var_pred_mean for block in blocks])

    def robust_errors(self) -> tuple[Floats, Floats]:
        """Return HC3 standard errors, and the size of the terms that cancel in each."""
        design = self._design
        if design.long:  # statsmodels would need every row at once.
            total = np.zeros(len(design.contrasts))
            for rows in design.blocks:
                block = design.weighted(rows)
                residuals = self.response[rows] - self.result.predict(block)
                deleted = residuals / (1 - self.leverage[rows])
                total += ((design.contrasts @ block.T * deleted) ** 2).sum(1)
            return np.sqrt(total), np.sqrt(total)
        robust = self.result.get_robustcov_results("HC3")
        return design.standard_errors(robust), np.abs(design.contrasts) @ robust.bse

    def _reduced(self, targets: Floats) -> Iterator[Floats]:
        for rows in self._design.blocks:
            whole = np.concatenate([self._design.weighted(rows).T, targets[:, rows]]).T
            yield _triangle(whole) if self._design.long else whole


def _triangle(matrix: Floats) -> Floats:
    """Return R of the QR factors, overwriting the matrix."""
    reflected = lapack.dgeqrf(matrix, _PANEL * matrix.shape[1], overwrite_a=True)[0]
    return np.triu(np.asarray(reflected)[: matrix.shape[1]])
