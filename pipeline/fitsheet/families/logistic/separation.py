"""Whether some combination of terms splits events from non-events, by linear programming.

Estimates exist unless a direction b has x·b ≥ 0 for every event and x·b ≤ 0 for every non-event,
strictly for at least one (Albert and Anderson, 1984).
"""

import math

import numpy as np
from scipy.optimize import linprog

from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.errors import ModelError
from fitsheet.families.logistic.result import Separation
from fitsheet.results.design import Design

_BATCH = 400  # Constraints added at a time, which keeps the programme small on long data.
_ROUNDING = 1e-12
_CLEAR = 1e-9
_TIGHT = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


def find_separation(
    design: Design, basis: Floats, events: Floats, trials: Floats
) -> Separation | None:
    """`basis` has orthonormal rows that span the design."""
    rows = np.concatenate([np.flatnonzero(events > 0), np.flatnonzero(events < trials)])
    signs = np.where(np.arange(len(rows)) < np.count_nonzero(events), 1.0, -1.0)
    split = _separated(basis, rows, signs * math.sqrt(design.n))
    if not split.any():
        return None
    return Separation(
        kind="complete" if split.all() else "quasi_complete",
        terms=_responsible(design, rows, signs, int(split.sum())),
        lines=tuple(np.unique(design.lines[rows[split]]).tolist()),
    )


def _separated(matrix: Floats, rows: Integers, signs: Floats) -> Mask:
    """Mark each of `rows` that some direction puts strictly on the side of its sign."""
    split = np.zeros(len(rows), dtype=bool)
    active = np.arange(0, len(split), max(1, len(split) // _BATCH))
    while not split.all():
        goal = matrix @ np.bincount(rows, signs * ~split)
        result = linprog(
            -goal / max(np.abs(goal).max(), 1e-300),
            A_ub=-(matrix[:, rows[active]] * signs[active]).T,
            b_ub=np.zeros(len(active)),
            bounds=(-1, 1),
            options=_TIGHT,
        )
        if result.x is None:
            raise ModelError(f"The test for separation did not finish: {result.message}")
        margins = (result.x @ matrix)[rows] * signs
        broken = np.flatnonzero(margins < -_ROUNDING)
        if len(new := np.setdiff1d(broken, active, assume_unique=True)):
            active = np.concatenate([active, new[np.argsort(margins[new])[:_BATCH]]])
            continue
        gained = (margins > _CLEAR) & ~split
        if len(broken) or not gained.any():
            break
        split |= gained
    return split


def _responsible(design: Design, rows: Integers, signs: Floats, total: int) -> tuple[str, ...]:
    """Drop terms one at a time, for as long as the same rows stay separated."""
    needed = list(design.terms)
    for term in reversed(design.terms):
        rest = [other for other in needed if other is not term]
        columns = [0] * design.intercept + [j for other in rest for j in other.columns]
        if not rest:
            break
        matrix = design.matrix.digits.high[columns]
        if design.intercept:
            matrix[1:] -= matrix[1:, rows].mean(axis=1, keepdims=True)
        matrix /= np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-300)
        if _separated(matrix, rows, signs).sum() >= total:
            needed = rest
    return tuple(term.label for term in needed)
