"""Short notes that name each method a report used."""

from collections.abc import Iterator, Sequence

from fitsheet.results.model import ModelResult


def method_notes(models: Sequence[ModelResult]) -> Iterator[str]:
    families = {model.family for model in models}
    if "linear" in families:
        yield (
            "Least squares solves the normal equations from exact sums, in 100-digit arithmetic. "
            "s_y/x = √(S_r/(n − p)) and r² = (S_t − S_r)/S_t."
            + (
                " Weights are proportional to 1/variance, so a weighted s_y/x is not in the "
                "response’s units."
            )
            * any(model.weights for model in models)
            + " Without an intercept, S_t is taken about zero."
            * any(not m.intercept for m in models)
        )
    if "logistic" in families:
        yield (
            "Logistic models use iteratively reweighted least squares, and a linear programme "
            "tests for separation. Effective doses have delta-method limits."
        )
    if any(model.calibration for model in models):
        yield (
            "Unknowns have Wald limits, weighted at their own level. %RSE = √(Σ error²/(n − p)), "
            "without blanks."
        )
    yield (
        "A check warns when p < 0.01 (band coverage: 0.05 over three bands) and its effect is "
        "large enough to matter. AIC and BIC follow R. No regulatory compliance is claimed."
    )
