"""A logistic fit."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy import special

from fitsheet.arrays import Floats
from fitsheet.families.logistic.anova import chi_square_test
from fitsheet.families.logistic.keys import LogisticKeys
from fitsheet.families.logistic.result import Separation
from fitsheet.families.matrix.equation import spell_equation
from fitsheet.families.matrix.fit import coefficient_axes, contains
from fitsheet.families.matrix.polynomial import polynomial_of
from fitsheet.numerics.binomial import Binomial, Iterate
from fitsheet.numerics.solve import Solution
from fitsheet.results.design import Design, Points
from fitsheet.results.fit import Curve, FittedMean
from fitsheet.results.model import Coefficient, Observations, Statistics, TermTest


@dataclass(frozen=True, slots=True, kw_only=True)
class LogisticFit:
    frame: Design
    solution: Solution  # The last weighted step; under separation, only the design's factor.
    method: str
    df: int
    critical: float
    coefficients: tuple[Coefficient, ...]
    statistics: Statistics
    observations: Observations | None
    weights: Floats
    separation: Separation | None
    likelihood: Binomial
    state: Iterate | None  # None where no estimate exists.
    axes: Floats  # Row j gives the coefficient of column j from a state's theta.
    rebased: bool  # The basis suits only the weights of this fit.
    link_scale: float
    event: str | None
    has_scatter: bool = True

    @property
    def rankable(self) -> bool:
        return self.state is not None and not self.frame.model.spec.of(LogisticKeys).firth

    @property
    def loadings(self) -> Floats:
        return coefficient_axes(self)[:, : len(self.coefficients)]

    @property
    def event_label(self) -> str:
        return self.frame.outcome.label + (f" = {self.event}" if self.event else "")

    @property
    def equation(self) -> tuple[str, ...]:
        return spell_equation(self, f"log odds({self.event_label})", 1)

    @property
    def curve(self) -> Curve | None:
        """Of the log odds."""
        return polynomial_of(self, Fraction(self.link_scale), 1) if self.state else None

    def at(self, points: Points) -> FittedMean:
        rows = self.frame.encode(points)
        link, place = (
            self.solution.evaluate(rows) * self.link_scale,
            self.solution.coordinates(rows),
        )
        variance = np.einsum("ij,ij->j", place, place)
        error = np.sqrt(variance)
        fit, low, high = (special.expit(link + k * self.critical * error) for k in (0, -1, 1))
        slope, estimable = fit * special.expit(-link), self.solution.estimable(rows)
        return FittedMean(fit, error * slope, low, high, variance, estimable, place * slope)

    def scatter_at(self, points: Points, fit: Floats, weights: Floats | None = None) -> None:
        """A new outcome is 0 or 1, so it has no interval."""

    def gain_over(self, smaller: "LogisticFit") -> TermTest | None:
        if not contains(self, smaller):
            return None
        gain = (smaller.statistics["deviance"] or 0) - (self.statistics["deviance"] or 0)
        return chi_square_test("chi2", "χ²", gain, smaller.df - self.df)
