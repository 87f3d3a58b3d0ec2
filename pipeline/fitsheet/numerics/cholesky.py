"""Cholesky factorisation in fixed-point integers."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from operator import mul

import numpy as np

from fitsheet.arrays import Floats
from fitsheet.numerics import sliced
from fitsheet.numerics.sliced import Whole

BENIGN_BITS = 16  # No entry of R passes 2^this, in a design that is far from singular.
_BLOCK = 16  # Columns. So few are quickest one by one.


@dataclass(frozen=True, slots=True)
class Projection:
    """A column regressed on those in the factor."""

    effects: list[int]  # Their squares are the sequential sums of squares.
    coefficients: list[int]
    unexplained: int  # The residual sum of squares.


class InverseFactor:
    """R = L^-1, where L L' is the Gram matrix of the columns added so far.

    Every number is an integer that stands for itself over 2^bits.
    """

    def __init__(self, bits: int) -> None:
        self.bits, self.one = bits, 1 << bits
        self.rows: list[list[int]] = []
        self.columns: list[list[int]] = []  # The same entries, from the diagonal down.

    def dot(self, a: Sequence[int], b: Sequence[int]) -> int:
        return int(sum(map(mul, a, b))) >> self.bits

    def project(self, products: Sequence[int], square: int) -> Projection:
        """Regress a column, given its products with the factor's columns and with itself."""
        effects = [self.dot(row, products) for row in self.rows]
        coefficients = [self.dot(column, effects[j:]) for j, column in enumerate(self.columns)]
        return Projection(effects, coefficients, max(square - self.dot(effects, effects), 0))

    def add(self, projection: Projection) -> None:
        inverse = self.one**2 // isqrt(max(projection.unexplained, 1) << self.bits)
        row = [-(value * inverse) >> self.bits for value in projection.coefficients] + [inverse]
        self.append(row)

    def append(self, row: list[int]) -> None:
        self.rows.append(row)
        self.columns.append([])
        for column, value in zip(self.columns, row, strict=True):
            column.append(value)

    def projection(self, k: int) -> Projection:
        """Recover the regression of column k on those before it, less its effects."""
        *others, inverse = self.rows[k]
        coefficients = [-(value << self.bits) // inverse for value in others]
        return Projection([], coefficients, self.one**3 // inverse**2)

    def covariance(self, i: int, j: int) -> int:
        """Return an entry of the inverse Gram matrix, R'R."""
        i, j = sorted((i, j))
        return self.dot(self.columns[i][j - i :], self.columns[j])


def by_columns(matrix: Sequence[Sequence[int]], bits: int) -> InverseFactor:
    """Only the lower triangle is read."""
    factor = InverseFactor(bits)
    for j, row in enumerate(matrix):
        factor.add(factor.project(row, row[j]))
    return factor


def by_blocks(matrix: Whole) -> InverseFactor | None:
    """Factor a large matrix of `sliced.BITS` bits, or return None if it is near singular."""
    lower = np.tril_indices(len(matrix))
    values = sliced.from_whole(matrix[lower])
    slices = np.zeros((len(values), *matrix.shape))
    slices[:, *lower] = values
    if not _invert(slices):
        return None
    factor, entries = InverseFactor(sliced.BITS), sliced.to_whole(slices[:, *lower]).tolist()
    for k in range(len(matrix)):
        factor.append(entries[k * (k + 1) // 2 : (k + 1) * (k + 2) // 2])
    return factor


def _invert(slices: Floats) -> bool:
    """Overwrite the lower triangle of a Gram matrix with R, if that is benign.

    This is `project` and `add`, with the second half of the columns in the place of one.
    """
    size = slices.shape[1]
    if size <= _BLOCK:
        rows = by_columns(sliced.to_whole(slices).tolist(), sliced.BITS).rows
        square = np.array([row + [0] * (size - len(row)) for row in rows], dtype=object)
        if np.abs(square).max() >> sliced.BITS + BENIGN_BITS:
            return False
        slices[:] = sliced.from_whole(square)
        return True
    half = size // 2
    first, across, second = (
        slices[:, :half, :half],
        slices[:, half:, :half],
        slices[:, half:, half:],
    )
    if not _invert(first):
        return False
    effects = sliced.product(across, first.mT)
    second -= sliced.product(effects, effects.mT)
    if not _invert(sliced.carried(second)):
        return False
    across[:] = -sliced.product(second, sliced.product(effects, first))
    slices[:, :half, half:] = 0
    return bool(np.abs(across[0]).max() < 2**BENIGN_BITS)


def explained(matrix: Sequence[Sequence[int]], vector: Sequence[int], bits: int) -> int:
    """Return v' M^-1 v, reading only the lower triangle of M."""
    factor = by_columns(matrix, bits)
    effects = factor.project(vector, 0).effects
    return factor.dot(effects, effects)
