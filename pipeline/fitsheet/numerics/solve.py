"""Solving the normal equations X'WX b = X'Wy from the exact Gram matrix."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from fitsheet.arrays import Floats, Mask
from fitsheet.numerics import sliced, wide
from fitsheet.numerics.cholesky import BENIGN_BITS, InverseFactor, Projection, by_blocks, explained
from fitsheet.numerics.columns import Column, Matrix, Sources
from fitsheet.numerics.gram import Gram, exact_gram
from fitsheet.numerics.sliced import Whole
from fitsheet.numerics.wide import Wide, as_float

_NOISE = 5e-15  # Of a value that was rounded to 15 digits.
_RESPONSE_NOISE = 4e-16  # Calling a fit perfect takes more: only a float's own rounding.
_FLOOR = 2.0**-96  # Of double-double arithmetic.
_BITS = 330  # 100 digits.
_WIDE = 50  # Columns from which a design is factored by blocks, with the fewer bits that they hold.
# Cells from which weighted rows are first rounded to 74 bits, and the most that may then be lost.
_LONG, _SPARE_BITS = 200_000, 12
_CLEARLY_INDEPENDENT_BITS = 20
_ZERO = 1 << 60  # The factor's own error, in units of its last bit, is far below this.
_CANCELLATION = 1e3  # Past this loss, a pass over the rows is made in double-double.


class Solution:
    """A least-squares fit, in the units of the matrix's and the response's digits.

    A column that the earlier ones explain is left out, as R does.
    """

    def __init__(self, matrix: Matrix, response: Column, root_weights: Wide | None = None) -> None:
        self._matrix, self._response = matrix, response
        size, n = matrix.digits.high.shape
        blocks, first = [matrix.digits, response.digits.part(None)], matrix.digits.part(0)
        self._ones = 0  # The place of a column of ones, from which means are taken.
        if (first.high != 1).any() or (first.low is not None and first.low.any()):
            blocks, self._ones = [*blocks, Wide(np.ones((1, n)))], size + 1
        self._sources = [*matrix.sources, response.sources]
        self._y = size
        rounded = root_weights is not None and size * n > _LONG
        self._factorise(exact_gram(blocks, root_weights, rounded=rounded), n)
        if rounded and not self._loses_under(_SPARE_BITS):
            self._factorise(exact_gram(blocks, root_weights), n)
        self.perfect = len(self.kept) == n or self._is_noise(size, self._fit, _RESPONSE_NOISE)

    def _factorise(self, gram: Gram, n: int) -> None:
        self.kept = list(range(self._y))
        self.dependencies: dict[int, list[int]] = {}  # Dropped column -> those that explain it.
        self._relations: list[dict[int, int]] = []  # Combinations of columns that are zero.
        if self._y < _WIDE or not self._by_blocks(gram):
            self._by_columns(gram, n)

    def _by_blocks(self, gram: Gram) -> bool:
        """Return False if the design needs more bits, or has a column to drop."""
        sums, self._exponents = _near_unit_diagonal(gram, sliced.BITS)
        if (factor := by_blocks(sums[: self._y, : self._y])) is None:
            return False
        self._sums: list[list[int]] = sums.tolist()
        self._factor = factor
        self._fit = self._project(self._y)
        clear = factor.one << _CLEARLY_INDEPENDENT_BITS // 2
        return self._loses_under(BENIGN_BITS) and not any(
            row[j] >= clear and self._is_noise(j, factor.projection(j), _NOISE)
            for j, row in enumerate(factor.rows)
        )

    def _by_columns(self, gram: Gram, n: int) -> None:
        sums, self._exponents = _near_unit_diagonal(gram, _BITS)
        self._sums = sums.tolist()
        self._factor, self.kept = InverseFactor(_BITS), []
        one = self._factor.one
        for j in range(self._y):
            projection = self._project(j)
            if len(self.kept) < n and not self._is_noise(j, projection, _NOISE):
                self._factor.add(projection)
                self.kept.append(j)
            else:
                relation = dict(zip(self.kept, projection.coefficients, strict=True))
                self.dependencies[j] = [k for k, v in relation.items() if abs(v) > one >> 30]
                self._relations.append({k: relation[k] for k in self.dependencies[j]} | {j: -one})
        self._fit = self._project(self._y)

    def _loses_under(self, bits: int) -> bool:
        """Say whether every column, and the response, keeps 2^-bits of what cancels to fit it."""
        factor, fit = self._factor, self._fit
        largest = max([factor.one, *map(abs, fit.coefficients)])
        return (
            not self.dependencies
            and fit.unexplained << factor.bits + 2 * bits >= largest**2
            and not any(max(max(row), -min(row)) >> factor.bits + bits for row in factor.rows)
        )

    @cached_property
    def coefficients(self) -> list[Fraction]:
        """Of the kept columns."""
        y = self._exponents[self._y]
        return [
            self._fraction(value if abs(value) > _ZERO else 0, y - self._exponents[j])
            for value, j in zip(self._fit.coefficients, self.kept, strict=True)
        ]

    @cached_property
    def variances(self) -> list[Fraction]:
        """The diagonal of (X'WX)^-1."""
        pairs = zip(self._diagonal, self.kept, strict=True)
        return [self._fraction(value, -2 * self._exponents[j]) for value, j in pairs]

    @cached_property
    def _diagonal(self) -> list[int]:
        return [self._factor.covariance(k, k) for k in range(len(self.kept))]

    @cached_property
    def residual_ss(self) -> Fraction:
        return self._squares(0 if self.perfect else self._fit.unexplained)

    def total_ss(self, *, centred: bool) -> Fraction:
        """The weighted sum of squares of the response, about its mean or about zero."""
        y = self._y
        return self.centred_ss(y) if centred else self._squares(self._sums[y][y])

    def explained_ss(self, *, centred: bool) -> Fraction:
        """S_t − S_r. With `centred`, the first column must be the intercept."""
        if self.perfect:
            return self.total_ss(centred=centred)
        return self.sequential_ss(set(self.kept[centred:]))

    def centred_ss(self, j: int) -> Fraction:
        """The weighted sum of squares of a column about its mean."""
        ones = self._sums[self._ones]
        value = self._sums[j][j] - ones[j] ** 2 // ones[self._ones]
        return self._fraction(value if value > _ZERO else 0, 2 * self._exponents[j])

    def sequential_ss(self, columns: Collection[int]) -> Fraction:
        """What `columns` explain beyond the columns before them."""
        effects = [e for e, j in zip(self._fit.effects, self.kept, strict=True) if j in columns]
        return self._squares(self._factor.dot(effects, effects))

    def extra_ss(self, columns: Collection[int]) -> Fraction:
        """How much the residual sum of squares rises when `columns` are removed."""
        gone = [k for k, j in enumerate(self.kept) if j in columns]
        if not gone or gone[0] == len(self.kept) - len(gone):
            return self.sequential_ss(columns)
        # Both routes give the same sum; take the one with the smaller matrix.
        if 2 * len(gone) <= len(self.kept):
            lower = [[self._factor.covariance(a, b) for b in gone if b <= a] for a in gone]
            return self._squares(
                explained(lower, [self._fit.coefficients[k] for k in gone], self._factor.bits)
            )
        rest = [j for j in self.kept if j not in columns]
        sums = [[self._sums[a][b] for b in rest] for a in (*rest, self._y)]
        by_all = self._factor.dot(self._fit.effects, self._fit.effects)
        return self._squares(by_all - explained(sums[:-1], sums[-1], self._factor.bits))

    @cached_property
    def inverse_factor(self) -> Wide:
        """R, with zeros for dropped columns: the rows of R X √w are orthonormal."""
        high, low = np.zeros((2, len(self.kept), self._y))
        for k, row in enumerate(self._factor.rows):
            rounded = list(map(float, row))
            high[k, self.kept[: k + 1]] = rounded
            if self.ill_conditioned:  # Otherwise nothing reads the low part.
                low[k, self.kept[: k + 1]] = [a - int(b) for a, b in zip(row, rounded, strict=True)]
        unit = np.ldexp(
            1.0, -self._factor.bits - np.array(self._exponents[: self._y], dtype=np.int64)
        )
        return Wide(high * unit, low * unit)

    @cached_property
    def ill_conditioned(self) -> bool:
        return max(self._diagonal, default=0) / self._factor.one > _CANCELLATION**2

    def coordinates(self, points: Wide) -> Floats:
        """Return R x for each point x. Its squared length is x'(X'WX)^-1 x."""
        return wide.matmul(self.inverse_factor, points, precise=self.ill_conditioned)

    def evaluate(self, points: Wide) -> Floats:
        """Return x'b for each point x."""
        return wide.matmul(self._row(), points, precise=self.ill_conditioned).ravel()

    def estimable(self, points: Wide) -> Mask:
        """Say which points keep to the dependencies that the data had."""
        keeps = np.ones(points.high.shape[1], dtype=bool)
        for relation in self._relations:
            parts = np.array(
                [
                    points.high[j] * as_float(self._fraction(v, -self._exponents[j]))
                    for j, v in relation.items()
                ]
            )
            keeps &= np.abs(parts.sum(axis=0)) <= 1e-8 * np.abs(parts).sum(axis=0)
        return keeps

    def residuals(self) -> Floats:
        """Return y - Xb, unweighted."""
        x, y = self._matrix.digits, self._response.digits
        if self.perfect:
            return np.zeros(len(y.high))
        size = (self._factor.one + sum(map(abs, self._fit.coefficients))) / self._factor.one
        if size < _CANCELLATION * math.sqrt(self._fit.unexplained / self._factor.one):
            return y.high - (self._row().high @ x.high).ravel()
        row = self._row(Fraction(-1))
        residuals = np.empty(len(y.high))
        for rows in wide.chunks(len(residuals), 4 * wide.CHUNK):
            both = wide.stacked(x.part(np.s_[:, rows]), y.part(np.s_[None, rows]))
            residuals[rows] = -wide.matmul(row, both, precise=True)[0]
        return residuals

    def _row(self, *more: Fraction) -> Wide:
        by_column = dict(zip(self.kept, self.coefficients, strict=True))
        values = (by_column.get(j, Fraction(0)) for j in range(self._y))
        return wide.from_fractions(*values, *more).part(None)

    def _project(self, j: int) -> Projection:
        sums = self._sums[j]
        return self._factor.project([sums[k] for k in self.kept], sums[j])

    def _fraction(self, value: int, exponent: int) -> Fraction:
        shift = exponent - self._factor.bits
        return Fraction(value << shift) if shift >= 0 else Fraction(value, 1 << -shift)

    def _squares(self, value: int) -> Fraction:
        return self._fraction(value if value > _ZERO else 0, 2 * self._exponents[self._y])

    def _is_noise(self, j: int, projection: Projection, noise: float) -> bool:
        """Say whether rounding in the sources can account for all that is left of column j."""
        if projection.unexplained > self._factor.one >> _CLEARLY_INDEPENDENT_BITS:
            return False
        weights = dict(zip(self.kept, projection.coefficients, strict=False))
        weights[j] = -self._factor.one
        tolerance = _FLOOR * sum(map(abs, weights.values())) / self._factor.one
        # Powers of one variable share its rounding, which largely cancels between them.
        for moved in _by_source(weights, self._sources):
            changes = list(moved.values())
            products = [self._factor.dot([self._sums[a][b] for b in moved], changes) for a in moved]
            tolerance += noise * math.sqrt(
                max(self._factor.dot(products, changes), 0) / self._factor.one
            )
        return math.sqrt(projection.unexplained / self._factor.one) <= tolerance


def _by_source(weights: dict[int, int], sources: Sequence[Sources]) -> list[dict[int, int]]:
    """For each source, how much of each column a relative error in it adds to a combination."""
    moved: dict[Hashable, dict[int, int]] = defaultdict(dict)
    for j, weight in weights.items():
        for source, degree in sources[j].items():
            moved[source][j] = int(weight * degree)
    return list(moved.values())


def _near_unit_diagonal(gram: Gram, bits: int) -> tuple[Whole, list[int]]:
    """Rescale by powers of two, so that fixed point gives every column the same precision."""
    halves = np.array([(value.bit_length() + 1) // 2 for value in gram.sums.diagonal()])
    return (gram.sums << bits) >> np.add.outer(halves, halves), (halves + gram.exponents).tolist()
