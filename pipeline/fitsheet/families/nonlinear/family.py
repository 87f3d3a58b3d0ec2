"""The nonlinear family."""

from collections.abc import Iterator, Sequence

from fitsheet.design.derive import derive
from fitsheet.diagnostics.residuals import check_residuals
from fitsheet.families.nonlinear import checks, tables
from fitsheet.families.nonlinear.charts import curve_charts
from fitsheet.families.nonlinear.crosscheck import check_nonlinear
from fitsheet.families.nonlinear.fit import NonlinearFit
from fitsheet.families.nonlinear.named import CURVES
from fitsheet.families.nonlinear.parameters import CurveKeys
from fitsheet.families.nonlinear.sharing import sharing, sharing_tests
from fitsheet.families.nonlinear.solve import fit_nonlinear
from fitsheet.families.nonlinear.unsolved import Unsolved
from fitsheet.plots.least_squares import residual_charts
from fitsheet.report.coverage import coverage_sections
from fitsheet.report.estimates import further_statistics
from fitsheet.report.section import Section
from fitsheet.results.model import Finding, ModelResult
from fitsheet.seams import Contribution, Family


def _diagnose(fit: NonlinearFit | Unsolved) -> Contribution:
    keys = fit.frame.model.spec.of(CurveKeys)
    if isinstance(fit, Unsolved):
        failed = Finding("convergence", "fail", fit.reason)
        return Contribution(results={"curve": keys.curve}, findings=[failed])
    landmarks = tuple(derive(fit, keys.named.landmarks, positive=True)) if keys.named else ()
    seen, tests = check_residuals(fit), sharing_tests(fit)
    return Contribution(
        results={
            "curve": keys.curve,
            # A profile assumes the equal scatter that HC3 errors do without.
            "preferred_limits": "wald" if fit.robust else "profile",
            "landmarks": landmarks,
            "sharing": tests,
            "coverage": seen.coverage,
        },
        findings=[
            checks.convergence(fit),
            checks.dose_scale(fit),
            checks.bounds(fit),
            checks.determined(fit),
            checks.reach(fit, [one.as_coefficient() for one in landmarks]),
            sharing(fit, tests),
            *seen.findings,
            seen.covered,
        ],
        notes=seen.notes,
    )


def _sections(model: ModelResult, at: str) -> Iterator[Section]:
    if model.curve:
        yield Section("description", text=f"The model is {CURVES[model.curve].title}")
    yield Section("main", plot=curve_charts)
    if not model.coefficients:
        return
    if answer := tables.conclusion(model):
        yield Section("conclusion", title="Result", text=answer)
    yield Section("estimates", list(tables.parameter_tables(model, at)))
    yield Section("model", [*tables.sharing_tables(model, at), *tables.landmark_tables(model, at)])
    yield from coverage_sections(model, at)
    yield Section("residuals", plot=residual_charts)
    yield Section("variation", list(further_statistics(model, at)))


def _method(models: Sequence[ModelResult]) -> str:
    return (
        "Curves are fitted by Levenberg–Marquardt and Newton steps with exact derivatives. The "
        "last step and the covariance s²(J′WJ)⁻¹ come from the normal equations, in extended "
        "precision. Profile limits are where the least S_r rises by t²s². A curve’s r² is "
        "1 − S_r/S_t about the mean, and its residual checks use the model linearised at the fit."
    )


FEATURE = Family(
    fit=fit_nonlinear,
    cross_check=check_nonlinear,
    diagnose=_diagnose,
    sections=_sections,
    method=_method,
)
