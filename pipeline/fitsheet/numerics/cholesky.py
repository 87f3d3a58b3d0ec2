"""Cholesky factorisation, column by column, in fixed-point integers."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from operator import mul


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
        self.rows.append(row)
        self.columns.append([])
        for column, value in zip(self.columns, row, strict=True):
            column.append(value)

    def covariance(self, i: int, j: int) -> int:
        """Return an entry of the inverse Gram matrix, R'R."""
        i, j = sorted((i, j))
        return self.dot(self.columns[i][j - i :], self.columns[j])


def explained(matrix: Sequence[Sequence[int]], vector: Sequence[int], bits: int) -> int:
    """Return v' M^-1 v, reading only the lower triangle of M."""
    factor = InverseFactor(bits)
    for j, row in enumerate(matrix):
        factor.add(factor.project(row, row[j]))
    effects = factor.project(vector, 0).effects
    return factor.dot(effects, effects)
