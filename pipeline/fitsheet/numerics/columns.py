"""Columns of numbers held as the decimals that were typed, and arithmetic on them."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

import numpy as np

from fitsheet.arrays import Floats
from fitsheet.notation import typed_digits
from fitsheet.numerics import wide
from fitsheet.numerics.wide import Wide

_EXACT_TENS = 22  # The largest power of ten that a float holds exactly.

# The power to which each rounded quantity enters a column. Short decimals are not rounded.
Sources = Mapping[Hashable, float]


@dataclass(frozen=True, slots=True)
class Column:
    """The values `scale * digits`. The digits lie within ±1, so that no product overflows."""

    digits: Wide
    scale: Fraction = Fraction(1)
    sources: Sources = field(default_factory=dict)

    def at_scale(self, scale: Fraction) -> Wide:
        """Return the digits that go with another scale."""
        if scale == self.scale:
            return self.digits
        ratio = self.scale / scale
        exponent = ratio.numerator.bit_length() - ratio.denominator.bit_length()
        near_one = wide.from_fractions(ratio / _power(2, exponent))
        return _shifted(wide.multiply(self.digits, near_one), exponent)


@dataclass(frozen=True, slots=True)
class Matrix:
    """Columns side by side, each stored as one row of `digits`."""

    digits: Wide
    scales: tuple[Fraction, ...]
    sources: tuple[Sources, ...]


@lru_cache(maxsize=1024)
def _power(base: int, exponent: int) -> Fraction:
    return Fraction(base) ** exponent


def _shifted(digits: Wide, exponent: int) -> Wide:
    if abs(exponent) < 1000:  # Then the factor is a float, and multiplying is ten times as fast.
        return digits.times_power_of_two(2.0**exponent)
    low = None if digits.low is None else np.ldexp(digits.low, exponent)
    return Wide(np.ldexp(digits.high, exponent), low)


def largest(values: Floats) -> float:
    """Return the largest finite magnitude."""
    size = max(float(values.max(initial=0)), -float(values.min(initial=0)))
    return size if math.isfinite(size) else largest(values[np.isfinite(values)])


def _column(digits: Wide, scale: Fraction, sources: Sources) -> Column:
    exponent = math.frexp(largest(digits.high))[1]
    if digits.low is not None and not digits.low.any():
        digits = Wide(digits.high)
    return Column(_shifted(digits, -exponent), scale * _power(2, exponent), sources)


def as_they_are(values: Floats) -> Column:
    """For values that were computed, in which there is no decimal to recover."""
    return _column(Wide(values), Fraction(1), {})


def _places(value: float) -> int:
    return -typed_digits(value)[1]


def from_floats(values: Floats) -> Column:
    """Recover m/10^d where every value is such a decimal, with m of at most 15 digits."""
    size = largest(values)
    places = _places(size)
    # The first few values usually settle d, which saves passes over a long column.
    for sample in (values[:64], values) if len(values) > 64 else (values,):
        while abs(places) < 300 and size * 10.0**places < 1e15:
            ten = 10.0 ** abs(places)
            whole = sample * ten if places >= 0 else sample / ten
            np.rint(whole, out=whole)
            back = whole / ten if places >= 0 else whole * ten
            if abs(places) <= _EXACT_TENS:
                wrong = back != sample
            else:
                wrong = np.abs(back - sample) > np.abs(sample) * 2.0**-52
            misfits = sample[wrong]
            misfits = misfits[np.isfinite(misfits)]
            if not len(misfits):
                break
            places = max(places + 1, *map(_places, misfits[:4].tolist()))
        else:
            exact = size < 2**53 and bool((values == np.rint(values)).all())
            return _column(Wide(values), Fraction(1), {} if exact else {object(): 1})
    # A spreadsheet writes a computed value to 15 digits, so one that long was probably rounded.
    rounded = places > 0 and size * 10.0**places >= 1e14
    return _column(Wide(whole), _power(10, -places), {object(): 1} if rounded else {})


def _combined(a: Sources, b: Sources, sign: int) -> Sources:
    return {key: a.get(key, 0) + sign * b.get(key, 0) for key in (*a, *b)}


def multiply(a: Column, b: Column) -> Column:
    sources = _combined(a.sources, b.sources, 1)
    return _column(wide.multiply(a.digits, b.digits), a.scale * b.scale, sources)


def divide(a: Column, b: Column) -> Column:
    sources = _combined(a.sources, b.sources, -1)
    return _column(wide.divide(a.digits, b.digits), a.scale / b.scale, sources)


def add(a: Column, b: Column, sign: int = 1) -> Column:
    scale = max(a.scale, b.scale)
    total = wide.add(a.at_scale(scale), b.at_scale(scale).times_power_of_two(sign))
    # Cancellation magnifies the rounding of the parts, relative to what is left.
    growth = 1 / max(largest(total.high), 2.0**-40)
    return _column(total, scale, {object(): growth} if a.sources or b.sources else {})


def power(base: Column, exponent: int) -> Column:
    one = Column(Wide(np.ones(len(base.digits.high))))
    result = base if exponent else one
    for _ in range(abs(exponent) - 1):
        result = multiply(result, base)
    return result if exponent >= 0 else divide(one, result)


def apply(function: Callable[..., Floats], *arguments: Column) -> Column:
    """Apply a function such as log, whose result is only as good as a float."""
    return from_floats(function(*(column.at_scale(Fraction(1)).high for column in arguments)))
