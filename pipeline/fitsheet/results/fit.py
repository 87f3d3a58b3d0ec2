"""What the fit stage hands on. Unlike results, these hold arrays as long as the data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.results.design import Frame, Points
from fitsheet.results.model import Coefficient, Observations, Statistics, TermTest


@dataclass(frozen=True, slots=True)
class FittedMean:
    """The fitted mean at some points, in the response's units."""

    fit: Floats
    std_error: Floats
    low: Floats
    high: Floats
    leverage: Floats  # x'(X'WX)^-1 x
    estimable: Mask  # False where the fit would depend on a dropped column.
    # One column for each point. Inner products of columns are covariances between those means, so
    # the standard error of a difference is the length of the difference, with no digits lost.
    loadings: Floats


@dataclass(frozen=True, slots=True)
class Scale:
    """The axis u on which a curve is worked, such as log(x)."""

    name: str  # Empty where u is x.
    to_u: Callable[[Floats], Floats]
    to_x: Callable[[Floats], Floats]
    stretch: Callable[[Floats], Floats]  # dx/du, as a function of u.


class Curve(Protocol):
    """A fit on one predictor. Whatever reads a curve backwards sees nothing else of it."""

    scale: Scale
    low: float  # The span of the data, and their mean, in u.
    high: float
    centre: float
    straight: bool
    polynomial: bool  # If not, its slope at zero says nothing about its low end.

    @property
    def invertible(self) -> bool:
        """Whether the response depends on x clearly enough."""

    def value(self, u: Floats) -> Floats: ...
    def gradient(self, u: Floats) -> Floats: ...
    def invert(self, y: Floats) -> Floats:
        """Return u, or NaN where the curve never reaches y, or does so twice within its span."""

    def mean_error(self, u: Floats) -> Floats: ...
    def reading_error(self, u: Floats, weights: Floats | None = None) -> Floats:
        """Return the SD of one reading. A weight that is not NaN replaces the model's own."""

    def reweighted(self, root_weights: Floats | None) -> "Curve":
        """Return the curve that other weights would give, for its values and inverse only."""


class Fit(Protocol):
    """What every family's fit offers."""

    @property
    def frame(self) -> Frame: ...
    @property
    def method(self) -> str: ...
    @property
    def critical(self) -> float: ...
    @property
    def df(self) -> int: ...
    @property
    def coefficients(self) -> tuple[Coefficient, ...]: ...
    @property
    def loadings(self) -> Floats:
        """One column for each coefficient. Their inner products are the covariances."""

    @property
    def statistics(self) -> Statistics: ...
    @property
    def observations(self) -> Observations | None: ...
    @property
    def weights(self) -> Floats: ...
    @property
    def has_scatter(self) -> bool: ...
    @property
    def rankable(self) -> bool:
        """Whether its information criteria may be set against another model's."""

    @property
    def equation(self) -> tuple[str, ...]:
        """Its words and its coefficients, in turn."""

    @property
    def curve(self) -> Curve | None: ...
    def at(self, points: Points) -> FittedMean: ...
    def scatter_at(
        self, points: Points, fit: Floats, weights: Floats | None = None
    ) -> Floats | None:
        """Return the SD of one new reading, or None if that is unknown or has no meaning."""

    def gain_over(self, smaller: Self) -> TermTest | None:
        """Test this model against one that is nested in it. Return None if it is not."""


def covariance_of(fit: Fit) -> Floats:
    """Return the coefficients' covariance matrix, with NaN where it is unknown."""
    with np.errstate(all="ignore"):
        loadings = fit.loadings
        covariance = loadings.T @ loadings
        errors = np.sqrt(covariance.diagonal())
        # What is only rounding would differ from one processor to the next.
        return np.where(np.abs(covariance) < 1e-13 * np.outer(errors, errors), 0.0, covariance)


class Linearised(Fit, Protocol):
    """A least-squares fit with its design or Jacobian, which is all that residual checks need."""

    @property
    def observations(self) -> Observations: ...
    @property
    def s(self) -> float: ...
    @property
    def scaled(self) -> Floats:
        """e·√w / s"""

    @property
    def basis(self) -> Floats:
        """Orthonormal rows that span the weighted design. With an intercept, the first is its."""

    @property
    def robust(self) -> bool:
        """Whether the standard errors allow for unequal scatter."""

    @property
    def exact(self) -> bool:
        """Whether the basis is of the data themselves, and not of a Jacobian that was rounded."""

    def directions(self) -> list[tuple[str, Floats]]:
        """Return the labelled quantities whose squares might be missing from the model."""

    def remedy(self, along: str | None) -> str:
        """Advise on a wrong shape, given the label of the direction of a bend, if any."""

    def on_means(self, settings: Integers) -> "Linearised":
        """Refit one mean for each setting. `settings` numbers them for each row."""
