"""Points that disagree with the rest, and points that the fit leans on."""

from difflib import get_close_matches

import numpy as np
from scipy import special

from fitsheet.arrays import Integers, Mask
from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.formula.syntax import columns_of
from fitsheet.notation import capital, fixed, lines, p_clause, place
from fitsheet.results.design import Frame
from fitsheet.results.fit import Fit, Linearised
from fitsheet.results.model import Finding

_LARGE_COOKS = 1
_NAMED = 50
_REPLICATED, _ALIKE = 3, 0.75
_LONE_ODDS, _UNCHECKED_ODDS = 9, 1000  # h/(1 − h): a point's say in its own fit, over the others'.


def outliers(fit: Linearised) -> Finding:
    """Test the largest externally studentised residual, with Bonferroni's correction."""
    rows = fit.observations
    sizes = np.fmax(np.abs(rows.studentised), 0)
    if fit.df < 2 or not sizes.any():
        return not_assessed(
            "outliers", "Too little scatter is left to judge a point by the others."
        )
    worst, n = int(sizes.argmax()), fit.frame.n
    t, p = (
        float(rows.studentised[worst]),
        min(1.0, float(2 * n * special.stdtr(fit.df - 1, -sizes[worst]))),
    )
    figures = (
        f"studentised residual {fixed(t) if abs(t) < 1e4 else 'beyond 10,000'}, Bonferroni "
        f"{p_clause(p)}"
    )
    if p >= ALPHA:
        message = f"No point stands out. The furthest is {place(rows.line[worst])} ({figures})."
        return Finding("outliers", "pass", message, t, p)
    beyond = np.flatnonzero(sizes >= -special.stdtrit(fit.df - 1, ALPHA / (2 * n)) * (1 - 1e-9))
    far = rows.line[beyond[np.argsort(-sizes[beyond], kind="stable")]].tolist()
    named = (
        capital(lines(far)) if len(far) <= 8 else f"{len(far):,} rows, above all {lines(far[:4])},"
    )
    message = (
        f"{named} {'lies' if len(far) == 1 else 'lie'} too far from the fit to be "
        f"chance ({figures}). Check the record, and exclude a point only for a known cause."
    )
    return Finding("outliers", "warn", message, t, p, tuple(far[:_NAMED]))


def lone_support(fit: Linearised) -> Finding | None:
    """Find points that set a slope by themselves. Their residuals are small whatever they hold."""
    rows, frame = fit.observations, fit.frame
    if not fit.df:
        return None
    # Few rows have high leverages by chance, which follow this law if the predictors are normal.
    slopes, base = max(frame.n - fit.df - frame.intercept, 1), frame.intercept / frame.n
    usual = base + (1 - base) * special.betainccinv(slopes / 2, fit.df / 2, ALPHA / frame.n)
    least = np.clip(usual / max(1 - usual, 1e-300), _LONE_ODDS, _UNCHECKED_ODDS)
    suspects = np.flatnonzero(rows.leverage > least / (1 + least))
    if not len(suspects):
        return None
    alone = []
    for row in suspects[~_has_own_level(frame, suspects)].tolist():
        odds = rows.leverage[row] / max(1 - rows.leverage[row], 1e-300)
        others = np.average(np.delete(rows.fitted, row), weights=np.delete(fit.weights, row))
        effect = abs(rows.fitted[row] - others * frame.intercept)
        doubt = fit.critical * fit.s * np.sqrt(odds / fit.weights[row])  # Of the others, there.
        if odds > _UNCHECKED_ODDS or doubt > effect:
            alone.append(row)
    if not alone:
        return None
    found = rows.line[alone].tolist()
    message = (
        f"The fit rests on {lines(found)} alone (leverage "
        f"{fixed(rows.leverage[alone].max(), 3)}): no other point is near enough to confirm the "
        "slope there. Check the record, or add points in between."
    )
    return Finding("influence", "warn", message, lines=tuple(found[:_NAMED]))


def _has_own_level(frame: Frame, rows: Integers) -> Mask:
    """A level with a single row has leverage 1, but sets no slope."""
    own = np.zeros(len(rows), bool)
    for term in frame.model.formula.terms:
        used = [frame.predictors[name] for name in columns_of(*term)]
        if all(column.levels for column in used):
            cells = np.array([column.values for column in used])
            own |= [(cells == cells[:, [row]]).all(axis=0).sum() == 1 for row in rows]
    return own


def _stray_level(frame: Frame) -> Finding | None:
    """A mistyped label makes a level of one row, which the fit matches and no residual shows."""
    for column in frame.predictors.values():
        if not column.levels:
            continue
        _, first, counts = np.unique(column.values, return_index=True, return_counts=True)
        usual = [column.text(row) for row in first[counts >= _REPLICATED]]
        alone = first[counts == 1]
        for row in alone if len(alone) <= len(usual) else ():
            if meant := get_close_matches(column.text(row), usual, 1, _ALIKE):
                line = int(frame.lines[row])
                message = (
                    f"{column.label} is {column.text(row)!r} only on {place(line)}, which makes a "
                    f"level of its own. If {meant[0]!r} is meant, correct it."
                )
                return Finding("influence", "warn", message, lines=(line,))
    return None


def influence(fit: Fit) -> Finding:
    """An end point has a large Cook's distance by design, so it must also disagree to count."""
    rows = fit.observations
    if rows is None or fit.df < 2 or np.isnan(rows.cooks_d).all():
        return not_assessed("influence", "Too little scatter is left to measure a point’s pull.")
    distances = np.fmax(rows.cooks_d, 0)
    worst = int(distances.argmax())
    largest = float(distances[worst])
    large = np.flatnonzero(distances > _LARGE_COOKS)
    at_risk = max(1, int(np.count_nonzero(rows.leverage > 2 * len(fit.coefficients) / fit.frame.n)))
    chances = 2 * at_risk * special.stdtr(fit.df - 1, -np.abs(rows.studentised[large]))
    if pulling := rows.line[large[chances < ALPHA]].tolist():
        message = (
            f"The fit leans on {lines(pulling)} (Cook’s distance {fixed(largest)}), "
            "where the other "
            "points predict something else. Check the record, or add points nearby."
        )
        return Finding("influence", "warn", message, largest, lines=tuple(pulling[:_NAMED]))
    if stray := _stray_level(fit.frame):
        return stray
    message = (
        f"No point dominates. The largest Cook’s distance is {fixed(largest)}, on "
        f"{place(rows.line[worst])}."
    )
    if len(large):
        message = (
            f"{capital(place(rows.line[worst]))} has much pull (Cook’s distance "
            f"{fixed(largest)}), but is within chance of what the other points predict."
        )
    if alone := rows.line[np.isnan(rows.cooks_d)].tolist():
        message += (
            f" The fit passes exactly through {lines(alone)} (leverage 1), which cannot be checked."
        )
    return Finding("influence", "pass", message, largest)
