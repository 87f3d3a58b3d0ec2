"""Terms that repeat one another, exactly or nearly."""

import numpy as np

from fitsheet.diagnostics import not_assessed
from fitsheet.formula.syntax import columns_of
from fitsheet.notation import fixed, listing
from fitsheet.results.fit import Fit
from fitsheet.results.model import Finding

_CODE = "collinearity"
_LARGE_VIF = 10


def collinearity(fit: Fit) -> Finding:
    if fit.solution.dependencies:
        return Finding(_CODE, "warn", _dropped(fit))
    design = fit.design
    # Powers and products correlate with their variable by construction, which harms nothing.
    first_terms: dict[str, int] = {}
    for term in design.terms:
        names = columns_of(*term.factors)
        if len(names) == 1 and design.predictors[names[0]].levels is None:
            first_terms.setdefault(names[0], term.columns[0])
    if len(first_terms) < 2 or not design.intercept or not fit.coefficients:
        return not_assessed(_CODE, "It needs an intercept and two numeric predictors.")
    columns = list(first_terms.values())
    factors = np.array([fit.coefficients[j].vif for j in columns])
    if len(columns) + 1 < len(design.names):
        matrix = design.matrix.digits.high[columns]
        matrix -= (matrix @ fit.weights / fit.weights.sum())[:, None]
        matrix *= np.sqrt(fit.weights)
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
        sizes, directions = np.linalg.eigh(matrix @ matrix.T)
        factors = directions**2 @ (1 / np.maximum(sizes, 1e-16))
    largest = float(factors.max())
    if largest <= _LARGE_VIF:
        message = (
            "The predictors vary independently enough (largest VIF among them "
            f"{fixed(largest, 1)})."
        )
        return Finding(_CODE, "pass", message, largest)
    tangled = [
        design.labels[j] for j, vif in zip(columns, factors, strict=True) if vif > _LARGE_VIF
    ]
    message = (
        f"Other predictors nearly determine {listing(tangled, 5)} (VIF up to "
        f"{fixed(largest, 0)}), so "
        "their separate effects are uncertain. Drop one, or vary them independently."
    )
    return Finding(_CODE, "warn", message, largest)


def _dropped(fit: Fit) -> str:
    labels, causes = fit.design.labels, []
    for j, sources in fit.solution.dependencies.items():
        named = [labels[k] for k in sources]
        cause = f"is a combination of {listing(named, 5)}"
        if len(named) < 2:
            cause = f"is a multiple of {named[0]}" if named else "is zero in every row"
        causes.append(f"{labels[j]} {'is constant' if named == ['Intercept'] else cause}")
    return (
        "Left out of the model: "
        f"{'; '.join(causes[:5])}{'; and more' if causes[5:] else ''}. Remove "
        "such terms, add rows that tell them apart, or use center(x) for powers of a distant x."
    )
