"""The weight of a new reading, which sets the width of its prediction limits."""

import math

import numpy as np
import pytest

from support import fit_columns, near

COLUMNS = {"x": [1, 2, 4, 7, 11], "y": [2.1, 3.9, 8.3, 13.6, 22.5]}


@pytest.mark.parametrize(
    ("formula", "weights", "expected"),
    [
        ("y ~ x", "1/x^2", lambda fit: 1 / 64),
        ("y ~ x", "4", lambda fit: 4),
        ("y ~ x", "1/(1 + center(x)^2)", lambda fit: 1 / 10),
        ("y ~ x", "1/y^2", lambda fit: fit**-2),
        ("sqrt(y) ~ x", "1/sqrt(y)", lambda fit: 1 / fit),
    ],
)
def test_a_new_reading_has_the_weight_of_its_own_level(formula, weights, expected):
    fit = fit_columns(formula, COLUMNS, weights=weights)._fitted[0].fit
    points = {"x": np.array([8.0])}
    level = fit.at(points).fit
    assert fit.scatter_at(points, level)[0] == near(fit.s / math.sqrt(expected(level[0])))
