"""Points that disagree with the rest, and points that the fit leans on."""

import numpy as np
from scipy import special

from fitsheet.diagnostics import ALPHA, not_assessed
from fitsheet.notation import fixed, lines, p_clause
from fitsheet.results.fit import Fit, LinearFit
from fitsheet.results.model import Finding

_LARGE_COOKS = 1
_NAMED = 50


def outliers(fit: LinearFit) -> Finding:
    """Test the largest externally studentised residual, with Bonferroni's correction."""
    rows = fit.observations
    sizes = np.nan_to_num(np.abs(rows.studentised))
    if fit.df < 2 or not sizes.any():
        return not_assessed(
            "outliers", "Too little scatter is left to judge a point by the others."
        )
    worst, n = int(sizes.argmax()), fit.design.n
    t, p = (
        float(rows.studentised[worst]),
        min(1.0, float(2 * n * special.stdtr(fit.df - 1, -sizes[worst]))),
    )
    figures = (
        f"studentised residual {fixed(t) if abs(t) < 1e4 else 'beyond 10,000'}, Bonferroni "
        f"{p_clause(p)}"
    )
    if p >= ALPHA:
        message = f"No point stands out. The furthest is line {rows.line[worst]} ({figures})."
        return Finding("outliers", "pass", message, t, p)
    beyond = np.flatnonzero(sizes >= -special.stdtrit(fit.df - 1, ALPHA / (2 * n)) * (1 - 1e-9))
    far = rows.line[beyond[np.argsort(-sizes[beyond], kind="stable")]].tolist()
    named = (
        lines(far).capitalize()
        if len(far) <= 8
        else f"{len(far):,} rows, above all {lines(far[:4])},"
    )
    message = (
        f"{named} {'lies' if len(far) == 1 else 'lie'} too far from the fit to be "
        f"chance ({figures}). Check the record, and exclude a point only for a known cause."
    )
    return Finding("outliers", "warn", message, t, p, tuple(far[:_NAMED]))


def influence(fit: Fit) -> Finding:
    """An end point has a large Cook's distance by design, so it must also disagree to count."""
    rows = fit.observations
    if rows is None or fit.df < 2 or np.isnan(rows.cooks_d).all():
        return not_assessed("influence", "Too little scatter is left to measure a point’s pull.")
    distances = np.nan_to_num(rows.cooks_d)
    worst = int(distances.argmax())
    largest = float(distances[worst])
    large = np.flatnonzero(distances > _LARGE_COOKS)
    at_risk = max(
        1, int(np.count_nonzero(rows.leverage > 2 * len(fit.coefficients) / fit.design.n))
    )
    chances = 2 * at_risk * special.stdtr(fit.df - 1, -np.abs(rows.studentised[large]))
    if pulling := rows.line[large[chances < ALPHA]].tolist():
        message = (
            f"The fit leans on {lines(pulling)} (Cook’s distance {fixed(largest)}), "
            "where the other "
            "points predict something else. Check the record, or add points nearby."
        )
        return Finding("influence", "warn", message, largest, lines=tuple(pulling[:_NAMED]))
    message = (
        f"No point dominates. The largest Cook’s distance is {fixed(largest)}, on line "
        f"{rows.line[worst]}."
    )
    if len(large):
        message = (
            f"Line {rows.line[worst]} has much pull (Cook’s distance {fixed(largest)}), but is "
            "within chance of what the other points predict."
        )
    if alone := rows.line[np.isnan(rows.cooks_d)].tolist():
        message += (
            f" The fit passes exactly through {lines(alone)} (leverage 1), which cannot be checked."
        )
    return Finding("influence", "pass", message, largest)
