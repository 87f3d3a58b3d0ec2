"""What an analyst's reviewer asks of a curve: how well it returns its own standards."""

import math

import numpy as np

from fitsheet.analyses.curve import Abscissa, Curve
from fitsheet.analyses.detection import detection_limits, has_slope
from fitsheet.analyses.unknowns import estimate_unknowns
from fitsheet.config.specs import StandardsSpec
from fitsheet.errors import ModelError
from fitsheet.notation import percent, short
from fitsheet.numerics.solve import Solution
from fitsheet.numerics.wide import Floats, Wide
from fitsheet.results.calibration import Calibration, Level, Standard, Weighting
from fitsheet.results.data import Table
from fitsheet.results.fit import LinearFit
from fitsheet.results.model import Finding
from fitsheet.results.report import known

_LARGE_ERROR_PCT = 20  # Of a level's mean, where the config sets no tolerance.
_WORTHWHILE = 0.8  # Another weighting is advised if its errors are below this share of ours.
_WEIGHTINGS = {"none": 0.0, "1/x": 0.5, "1/x²": 1.0}  # The power of 1/x that is √w.


def calibrate(fit: LinearFit, samples: Table | None) -> Calibration | None:
    design, spec = fit.design, fit.design.model.spec
    if spec.calibration is None:
        return None
    axis, column = Abscissa.of(design), design.sole_predictor
    if axis is None or column is None:
        raise ModelError(
            "A calibration needs a straight, quadratic or log-x curve in one predictor.",
            "Use y ~ x, y ~ x + x^2 or y ~ log10(x), with `group_by` for several analytes.",
        )
    x, curve = column.values, Curve(axis, fit.solution)
    found, errors = _back_calculate(axis, curve, x, invertible=has_slope(fit))
    limits = detection_limits(fit, axis, curve, spec.calibration)
    method_sd = math.nan
    if design.root_weights is None and not axis.function and curve.slope:
        method_sd = fit.s / abs(curve.slope)
    ours = _summarise("", errors[x != 0], len(fit.coefficients))
    weightings = tuple(_reweighted(fit, axis, x, name) for name in _WEIGHTINGS)
    return Calibration(
        unit=column.unit,
        rse_pct=ours.rse_pct,
        max_error_pct=ours.max_error_pct,
        method_sd=known(method_sd),
        method_cv_pct=known(100 * method_sd / curve.centre) if curve.centre else None,
        limits=limits,
        standards=tuple(
            Standard(
                line=line, nominal=nominal, back_calculated=known(value), error_pct=known(error)
            )
            for line, nominal, value, error in zip(
                design.lines.tolist(), x.tolist(), found, errors, strict=True
            )
        ),
        levels=_levels(x, found, errors, spec.accept.standards if spec.accept else None),
        unknowns=estimate_unknowns(fit, axis, curve, limits, spec.calibration, samples),
        weightings=weightings,
        advice=_advice(ours, weightings),
    )


def _back_calculate(
    axis: Abscissa, curve: Curve, x: Floats, *, invertible: bool = True
) -> tuple[Floats, Floats]:
    found = axis.to_x(curve.invert(axis.design.outcome.values)) * (1 if invertible else np.nan)
    return found, 100 * (found / np.where(x != 0, x, np.nan) - 1)


def _summarise(name: str, errors: Floats, coefficients: int) -> Weighting:
    df = len(errors) - coefficients
    return Weighting(
        weights=name,
        rse_pct=known(math.sqrt(errors @ errors / df)) if df > 0 else None,
        sum_error_pct=known(np.abs(errors).sum()),
        max_error_pct=known(np.abs(errors).max(initial=0)),
    )


def _reweighted(fit: LinearFit, axis: Abscissa, x: Floats, name: str) -> Weighting:
    power = _WEIGHTINGS[name]
    roots = (
        Wide(np.where(x != 0, np.abs(x), np.inf) ** -power) if power else None
    )  # Blanks get no weight.
    solution = Solution(fit.design.matrix, fit.design.response, roots)
    _, errors = _back_calculate(axis, Curve(axis, solution), x)
    return _summarise(name, errors[x != 0], len(solution.kept))


def _advice(ours: Weighting, others: tuple[Weighting, ...]) -> str:
    ranked = sorted(
        (w.sum_error_pct, k) for k, w in enumerate(others) if w.sum_error_pct is not None
    )
    if not ranked or ours.sum_error_pct is None:
        return "The weightings cannot be compared, as not every standard can be back-calculated."
    least, best = ranked[0][0], others[ranked[0][1]]
    if least >= _WORTHWHILE * ours.sum_error_pct or ours.sum_error_pct < 1e-6:
        return "No other weighting would do clearly better."
    choice = "No weights" if best.weights == "none" else f"Weights of {best.weights}"
    return (
        f"{choice} would cut the largest error from {percent(ours.max_error_pct, 0)} to "
        f"{percent(best.max_error_pct, 0)}."
    )


def _levels(
    x: Floats, found: Floats, errors: Floats, limits: StandardsSpec | None
) -> tuple[Level, ...]:
    order = np.argsort(x, kind="stable")
    lowest = np.abs(x[x != 0]).min(initial=np.inf)
    levels = []
    for rows in np.split(order, np.flatnonzero(np.diff(x[order])) + 1):
        nominal, own, tolerance = float(x[rows[0]]), errors[rows], None
        if limits and nominal:
            tolerance = (
                abs(nominal) == lowest and limits.lowest_tolerance_pct
            ) or limits.tolerance_pct
        levels.append(
            Level(
                nominal=nominal,
                n=len(rows),
                back_calculated=known(found[rows].mean()),
                error_pct=known(own.mean()),
                worst_error_pct=known(own[np.abs(own).argmax()]),
                tolerance_pct=tolerance,
                within=None if tolerance is None else int((np.abs(own) <= tolerance).sum()),
            )
        )
    return tuple(levels)


def standards_finding(calibration: Calibration | None) -> Finding | None:
    if calibration is None:
        return None
    code, unit = "back_calculation", f" {calibration.unit}".rstrip()
    if lost := [
        standard.line for standard in calibration.standards if standard.back_calculated is None
    ]:
        message = (
            f"The curve cannot be inverted at {len(lost)} of the standards, as it is flat or turns "
            "back. Narrow the range, or use another curve."
        )
        return Finding(code, "warn", message, lines=tuple(lost[:50]))
    levels = [level for level in calibration.levels if level.error_pct is not None]
    if not levels:
        return Finding(code, "not_assessed", "Every standard is a blank.")
    worst = max(
        levels,
        key=lambda level: abs(level.error_pct or 0) / (level.tolerance_pct or _LARGE_ERROR_PCT),
    )
    seen = f"{percent(worst.error_pct, signed=True)} at {short(worst.nominal)}{unit}"
    size = abs(worst.error_pct or 0)
    if size <= (worst.tolerance_pct or _LARGE_ERROR_PCT):
        return Finding(
            code,
            "pass",
            f"The curve returns its standards; the worst level is off by {seen}.",
            size,
        )
    rows = tuple(s.line for s in calibration.standards if s.nominal == worst.nominal)[:50]
    advice = (
        calibration.advice
        if "would cut" in calibration.advice
        else "Check that level, or narrow the range."
    )
    return Finding(
        code, "warn", f"The curve misreads its own standards by {seen}. {advice}", size, lines=rows
    )
