"""What is held of a column whose decimals do not share 15 digits."""

from fractions import Fraction

import numpy as np
import pytest

from support import estimates, exact_fit, fit_columns, near

X = [Fraction(k, 1000) * 10**decade for decade in range(6) for k in (1, 2, 4, 5, 8)]
NOISE = np.random.default_rng(0).normal(0, 1e-9, len(X))
TYPED = [f"{0.001 + 50 * float(x) * (1 + e):.13g}" for x, e in zip(X, NOISE, strict=True)]


def fitted(copies=1):
    columns = {"x": list(map(float, X)) * copies, "y": list(map(float, TYPED)) * copies}
    return fit_columns("y ~ x + x^2", columns, weights="1/x^2")


def exact(y):
    return list(map(float, exact_fit([[1, x, x * x] for x in X], y, [x**-2 for x in X])[0]))


@pytest.mark.parametrize("copies", [1, 2400])
def test_short_and_long_weighted_fits_are_exact_for_the_floats(copies):
    assert estimates(fitted(copies)) == near(exact([Fraction(float(y)) for y in TYPED]), 1e-14)


def test_the_typed_decimals_give_the_same_within_a_millionth_of_a_standard_error():
    pairs = zip(fitted().coefficients, exact(list(map(Fraction, TYPED))), strict=True)
    assert max(abs(c.estimate - b) / c.std_error for c, b in pairs) < 1e-6
