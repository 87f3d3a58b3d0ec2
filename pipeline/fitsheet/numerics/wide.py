"""Double-double arithmetic: a value is the unrounded sum of two floats, good to 32 digits.

The error-free sum and product are Knuth's and Dekker's.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from fitsheet.arrays import Floats

CHUNK = 4096  # Rows at a time: exact for the Gram matrix, and small enough to stay in cache.
_SPLITTER = 2.0**27 + 1


class Wide(NamedTuple):
    high: Floats
    low: Floats | None = None  # None where `high` is exact.

    def part(self, index: Any) -> "Wide":
        return Wide(self.high[index], None if self.low is None else self.low[index])

    def times_power_of_two(self, factor: float | Floats) -> "Wide":
        return Wide(self.high * factor, None if self.low is None else self.low * factor)


def chunks(n: int, size: int = CHUNK) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, n, size))


def stacked(*blocks: Wide) -> Wide:
    high = np.concatenate([block.high for block in blocks])
    if all(block.low is None for block in blocks):
        return Wide(high)
    return Wide(high, np.concatenate([b.high * 0 if b.low is None else b.low for b in blocks]))


def quotient(top: int, bottom: int) -> float:
    """Round once, to infinity if the value is beyond a float. `bottom` is positive."""
    try:
        return top / bottom
    except OverflowError:
        return math.inf if top > 0 else -math.inf


def as_float(*factors: Fraction | int, over: tuple[Fraction | int, ...] = ()) -> float:
    """Round a product over positive divisors, without the cost of reducing it to lowest terms."""
    top = bottom = 1
    for factor in factors:
        top, bottom = top * factor.numerator, bottom * factor.denominator
    for divisor in over:
        top, bottom = top * divisor.denominator, bottom * divisor.numerator
    return quotient(top, bottom)


def root(value: Fraction) -> float:
    """Return a square root that is in range even where its square is not."""
    product = (value.numerator * value.denominator) << 256
    return quotient(math.isqrt(product), value.denominator << 128)


def from_fractions(*values: Fraction) -> Wide:
    high = [as_float(value) for value in values]
    low = [_beyond(value, rounded) for value, rounded in zip(values, high, strict=True)]
    return Wide(np.array(high), np.array(low) if any(low) else None)


def _beyond(value: Fraction, rounded: float) -> float:
    if not math.isfinite(rounded):
        return 0.0
    top, bottom = rounded.as_integer_ratio()
    return (value.numerator * bottom - top * value.denominator) / (value.denominator * bottom)


def _normalised(large: Floats, small: Floats) -> Wide:
    total = large + small
    return Wide(total, small - (total - large))


def _halves(values: Floats) -> tuple[Floats, Floats]:
    stretched = values * _SPLITTER
    upper = stretched - (stretched - values)
    return upper, values - upper


def add(a: Wide, b: Wide) -> Wide:
    total = a.high + b.high
    from_b = total - a.high
    error = (a.high - (total - from_b)) + (b.high - from_b)
    for low in (a.low, b.low):
        if low is not None:
            error += low
    return _normalised(total, error)


def multiply(a: Wide, b: Wide) -> Wide:
    product = a.high * b.high
    (a1, a2), (b1, b2) = _halves(a.high), _halves(b.high)
    error = ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2
    if a.low is not None:
        error += a.low * b.high
    if b.low is not None:
        error += b.low * a.high
    return _normalised(product, error)


def subtract(a: Wide, b: Wide) -> Wide:
    return add(a, b.times_power_of_two(-1.0))


def divide(a: Wide, b: Wide) -> Wide:
    first = a.high / b.high
    return _normalised(first, subtract(a, multiply(Wide(first), b)).high / b.high)


def sqrt(a: Wide) -> Wide:
    first = Wide(np.sqrt(a.high))
    missing = subtract(a, multiply(first, first)).high
    return _normalised(first.high, missing / np.where(first.high > 0, 2 * first.high, 1))


def matmul(left: Wide, right: Wide, *, precise: bool) -> Floats:
    """Return left @ right, summed in double-double where terms would otherwise cancel."""
    if not precise:
        return left.high @ right.high
    result = np.empty((len(left.high), right.high.shape[1]))
    for rows in chunks(result.shape[1], max(256, 4 * CHUNK // max(len(result), 1))):
        total = Wide(np.zeros_like(result[:, rows]))
        for j in range(len(right.high)):
            total = add(total, multiply(left.part(np.s_[:, j, None]), right.part(np.s_[j, rows])))
        result[:, rows] = total.high
    return result
