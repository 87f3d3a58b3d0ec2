"""Variance inflation factors, read from the factor that is already there."""

from fitsheet.numerics.solve import Solution
from fitsheet.numerics.wide import as_float
from fitsheet.results.design import Design


def inflation_factors(design: Design, solution: Solution) -> list[float | None]:
    """Return each kept column's variance over what it would be with no other predictor."""
    return [
        as_float(variance * solution.centred_ss(j)) if design.intercept and j else None
        for j, variance in zip(solution.kept, solution.variances, strict=True)
    ]
