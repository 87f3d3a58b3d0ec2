"""Variance inflation factors, read from the factor that is already there."""

import numpy as np
from scipy import linalg

from fitsheet.arrays import Floats
from fitsheet.formula.syntax import columns_of
from fitsheet.numerics.solve import Solution
from fitsheet.numerics.wide import as_float
from fitsheet.results.design import Design


def inflation_factors(
    design: Design, solution: Solution
) -> list[tuple[float | None, float | None]]:
    """Return each kept column's VIF, and its term's GVIF.

    A VIF is the column's variance over what it would be with no other predictor.
    """
    vifs = [
        as_float(variance, solution.centred_ss(j)) if design.intercept and j else None
        for j, variance in zip(solution.kept, solution.variances, strict=True)
    ]
    uses = [frozenset(columns_of(*term.factors)) for term in design.terms]
    plain = len(design.names) == len(uses) + 1 == len(design.predictors) + 1
    if design.intercept and plain and all(len(names) == 1 for names in uses):
        return [(vif, vif) for vif in vifs]
    return list(zip(vifs, _generalised(design, solution, uses), strict=True))


def _generalised(
    design: Design, solution: Solution, uses: list[frozenset[str]]
) -> list[float | None]:
    """Return Fox and Monette's GVIF to the power 1/df, which is the VIF where df is 1.

    A power or product is first freed of the earlier terms in its own variables. It correlates with
    those only by the choice of origin, which harms nothing.
    """
    kept = solution.kept
    factors: list[float | None] = [None] * len(kept)
    # Row k has the coordinates of the kth kept column, in an orthonormal basis.
    factor = solution.inverse_factor.high[:, kept]
    rows = linalg.solve_triangular(factor, np.eye(len(kept)), lower=True, check_finite=False)
    owns = [np.flatnonzero(np.isin(kept, term.columns)) for term in design.terms]
    spans_constant = [
        own
        for own, term, names in zip(owns, design.terms, uses, strict=True)
        if len(names) == 1 and len(term.columns) == len(design.predictors[min(names)].levels or ())
    ]
    if not np.isfinite(rows).all() or not (design.intercept or spans_constant):
        return factors
    constant = rows[0]
    if not design.intercept:
        scales = [as_float(design.matrix.scales[kept[k]]) for k in spans_constant[0]]
        constant = scales @ rows[spans_constant[0]]
    blocks: list[Floats] = []
    for t, own in enumerate(owns):
        lower = [k for other in range(t) if uses[other] <= uses[t] for k in owns[other]]
        if not design.intercept and own is spans_constant[0]:
            own = own[1:]
        given = np.vstack([constant, rows[lower]])
        if not design.intercept and set(spans_constant[0]) <= set(lower):
            given = rows[lower]
        blocks.append(np.linalg.qr(np.vstack([given, rows[own]]).T)[0].T[len(given) :])
    inverse = linalg.pinv(np.vstack(blocks), rtol=0)
    ends = np.cumsum([len(block) for block in blocks])[:-1]
    for own, part in zip(owns, np.split(inverse, ends, axis=1), strict=True):
        for k in own if part.size else ():
            factors[k] = float(np.exp(2 * np.log(linalg.svdvals(part)).mean()))
    return factors
