"""One table: for each family, how it is fitted, cross-checked, diagnosed and drawn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fitsheet.analyses.anova import linear_anova, logistic_anova
from fitsheet.analyses.calibration import calibrate
from fitsheet.analyses.comparison import linear_gain, logistic_gain
from fitsheet.analyses.equation import linear_equation, logistic_equation
from fitsheet.analyses.prediction import effective_doses
from fitsheet.diagnostics import accounting, binary, distribution, shape, unusual
from fitsheet.diagnostics.autocorrelation import autocorrelation
from fitsheet.diagnostics.collinearity import collinearity
from fitsheet.diagnostics.coverage import band_coverage
from fitsheet.fitting.crosscheck import check_linear, check_logistic
from fitsheet.fitting.linear import fit_linear
from fitsheet.fitting.logistic import fit_logistic
from fitsheet.plots.linear import linear_charts
from fitsheet.plots.logistic import logistic_charts
from fitsheet.results.calibration import Calibration
from fitsheet.results.chart import Chart
from fitsheet.results.data import Table
from fitsheet.results.design import Design
from fitsheet.results.fit import Fit
from fitsheet.results.model import (
    Anova,
    Coverage,
    CrossCheck,
    EffectiveDose,
    Finding,
    ModelResult,
    Separation,
    TermTest,
)

F = TypeVar("F", bound=Fit)


@dataclass(frozen=True, kw_only=True)
class Family(Generic[F]):
    fit: Callable[[Design], F]
    cross_check: Callable[[F], CrossCheck]
    checks: tuple[Callable[[F], Finding | None], ...]
    equation: Callable[[F], tuple[str, ...]]
    anova: Callable[[F], Anova]
    gain: Callable[[F, F], TermTest]  # Of a model over one nested in it.
    charts: Callable[[F, ModelResult], Iterable[Chart]]
    coverage: Callable[[F], tuple[Coverage | None, Finding | None]] = lambda fit: (None, None)
    calibrate: Callable[[F, Table | None], Calibration | None] = lambda fit, samples: None
    doses: Callable[[F], tuple[EffectiveDose, ...]] = lambda fit: ()
    separation: Callable[[F], Separation | None] = lambda fit: None


FAMILIES: dict[str, Family[Any]] = {
    "linear": Family(
        fit=fit_linear,
        cross_check=check_linear,
        checks=(
            accounting.scatter,
            shape.lack_of_fit,
            shape.curvature,
            unusual.outliers,
            unusual.influence,
            distribution.normality,
            distribution.constant_variance,
            autocorrelation,
            collinearity,
        ),
        equation=linear_equation,
        anova=linear_anova,
        gain=linear_gain,
        charts=linear_charts,
        coverage=band_coverage,
        calibrate=calibrate,
    ),
    "logistic": Family(
        fit=fit_logistic,
        cross_check=check_logistic,
        checks=(binary.separation, binary.goodness_of_fit, unusual.influence, collinearity),
        equation=logistic_equation,
        anova=logistic_anova,
        gain=logistic_gain,
        charts=logistic_charts,
        doses=effective_doses,
        separation=lambda fit: fit.separation,
    ),
}
