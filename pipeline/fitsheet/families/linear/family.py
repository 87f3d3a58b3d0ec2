"""The linear family."""

from collections.abc import Iterator, Sequence

from fitsheet.design.matrix import build_design
from fitsheet.diagnostics.residuals import check_residuals
from fitsheet.families.linear.anova import linear_anova
from fitsheet.families.linear.crosscheck import check_linear
from fitsheet.families.linear.fit import LinearFit
from fitsheet.families.linear.solve import fit_linear
from fitsheet.families.matrix.collinearity import collinearity
from fitsheet.families.matrix.fit import dropped_terms, strengths
from fitsheet.families.matrix.tables import Wording, anova_tables
from fitsheet.plots.effects import effect_charts
from fitsheet.plots.least_squares import main_chart, residual_charts
from fitsheet.report.coverage import coverage_sections
from fitsheet.report.estimates import coefficient_table, error_statistic, further_statistics
from fitsheet.report.section import Section
from fitsheet.results.model import ModelResult
from fitsheet.seams import Contribution, Family

_WORDING = Wording(
    title="Analysis of variance", sum="Sum of squares", type2="Type II SS", statistic="F"
)


def _diagnose(fit: LinearFit) -> Contribution:
    seen = check_residuals(fit)
    return Contribution(
        results={
            "anova": linear_anova(fit),
            "coverage": seen.coverage,
            "dropped_terms": dropped_terms(fit),
        },
        findings=[*seen.findings, collinearity(fit), seen.covered],
        notes=seen.notes,
    )


def _sections(model: ModelResult, at: str) -> Iterator[Section]:
    yield Section("main", plot=main_chart)
    yield Section("estimates", list(coefficient_table(model, at, error_statistic(model))))
    yield Section(
        "model", plot=lambda fit, _: effect_charts(fit, fit.frame.outcome.title, strengths(fit))
    )
    yield from coverage_sections(model, at)
    yield Section("residuals", plot=residual_charts)
    yield Section("variation", [*anova_tables(model, at, _WORDING), *further_statistics(model, at)])


def _method(models: Sequence[ModelResult]) -> str:
    weighted = (
        " Weights are proportional to 1/variance, so a weighted s_y/x is not in the response’s "
        "units."
    )
    return (
        "Least squares solves the normal equations from exact sums, in extended precision. "
        "s_y/x = √(S_r/(n − p)) and r² = (S_t − S_r)/S_t."
        + weighted * any(model.weights for model in models)
        + " Without an intercept, S_t is taken about zero." * any(not m.intercept for m in models)
    )


FEATURE = Family(
    fit=lambda frame: fit_linear(build_design(frame)),
    cross_check=check_linear,
    diagnose=_diagnose,
    sections=_sections,
    method=_method,
)
