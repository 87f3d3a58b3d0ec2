"""A fit on one predictor, seen as a polynomial in u, where u is x, its logarithm or its root."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fitsheet.formula.syntax import Call, Name, as_power
from fitsheet.numerics.solve import Solution
from fitsheet.numerics.wide import Floats, as_float
from fitsheet.results.design import Design

Function = Callable[[Floats], Floats]

# x -> u, u -> x, and dx/du as a function of u.
_SCALES: dict[str, tuple[Function, Function, Function]] = {
    "": (np.asarray, np.asarray, np.ones_like),
    "log": (np.log, np.exp, np.exp),
    "log10": (np.log10, lambda u: 10**u, lambda u: math.log(10) * 10**u),
    "log2": (np.log2, np.exp2, lambda u: math.log(2) * np.exp2(u)),
    "sqrt": (np.sqrt, lambda u: np.where(u >= 0, u * u, np.nan), lambda u: 2 * u),
}


@dataclass(frozen=True, slots=True)
class Abscissa:
    design: Design
    function: str
    powers: list[int]  # Of u, for each column.

    @classmethod
    def of(cls, design: Design) -> "Abscissa | None":
        """Return None unless the terms are one such u and perhaps its square."""
        if not design.sole_predictor or any(len(term.factors) > 1 for term in design.terms):
            return None
        bases, powers = zip(*(as_power(term.factors[0]) for term in design.terms), strict=True)
        base = bases[0]
        function, inner = (
            (base.function, base.arguments[0]) if isinstance(base, Call) else ("", base)
        )
        if len(set(bases)) > 1 or function not in _SCALES or not isinstance(inner, Name):
            return None
        if not set(powers) <= {1, 2}:
            return None
        return cls(design, function, [0] * design.intercept + list(map(int, powers)))

    def to_u(self, x: Floats) -> Floats:
        return self._map(0, x)

    def to_x(self, u: Floats) -> Floats:
        return self._map(1, u)

    def stretch(self, u: Floats) -> Floats:
        return self._map(2, u)

    def leverage(self, solution: Solution, u: Floats) -> Floats:
        """Return x'(X'WX)^-1 x at each u."""
        scales = zip(self.powers, self.design.matrix.scales, strict=True)
        place = solution.inverse_factor.high @ np.array(
            [u**k / as_float(scale) for k, scale in scales]
        )
        return np.asarray((place**2).sum(axis=0))

    def _map(self, which: int, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return _SCALES[self.function][which](values)


class Curve:
    """y = level + slope·d + bend·d², with d measured from the middle of the standards."""

    def __init__(self, axis: Abscissa, solution: Solution) -> None:
        design = axis.design
        assert design.sole_predictor
        u = axis.to_u(design.sole_predictor.values)
        self.low, self.high, self.centre = float(u.min()), float(u.max()), float(u.mean())
        b = [Fraction(0)] * 3
        for j, value in zip(solution.kept, solution.coefficients, strict=True):
            b[axis.powers[j]] = value * design.response.scale / design.matrix.scales[j]
        c = Fraction(self.centre)
        self.level = as_float(b[0] + b[1] * c + b[2] * c * c)
        self.slope, self.bend = as_float(b[1] + 2 * b[2] * c), as_float(b[2])

    def value(self, u: Floats) -> Floats:
        return self.level + (self.slope + self.bend * (u - self.centre)) * (u - self.centre)

    def gradient(self, u: Floats) -> Floats:
        return self.slope + 2 * self.bend * (u - self.centre)

    def invert(self, y: Floats) -> Floats:
        """Return u, or NaN where the curve never reaches y, or does so twice within range."""
        with np.errstate(all="ignore"):
            straight = (y - self.level) / np.float64(self.slope)
            # This form of the root keeps its digits when the bend is slight.
            d = (
                2
                * straight
                / (1 + np.sqrt(1 + 4 * straight * (self.bend / np.float64(self.slope))))
            )
            other = self.centre - d - self.slope / np.float64(self.bend)
        single = np.isfinite(d) & ~((other >= self.low) & (other <= self.high))
        return np.where(single, self.centre + d, np.nan)
