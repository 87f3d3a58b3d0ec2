"""Checks of what the design can and cannot show."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from support import fit_columns, near, status

NOISE = np.random.default_rng(5).normal(size=(3, 30))
BATCH = np.array(["A", "B", "C"] * 10)
CONFOUNDED = {"batch": BATCH, "temp": [20, 40, 60] * 10 + NOISE[0] / 4, "y": NOISE[1]}


def gvif(first, second):
    """Fox and Monette's ratio of determinants of correlation matrices."""
    parts = (first, second, np.hstack([first, second]))
    a, b, both = (np.linalg.det(np.atleast_2d(np.corrcoef(part.T))) for part in parts)
    return a * b / both


@pytest.mark.parametrize("formula", ["y ~ batch + temp", "y ~ 0 + batch + temp"])
def test_a_number_confounded_with_a_category_warns_by_its_gvif(formula):
    result = fit_columns(formula, CONFOUNDED)
    dummies = pd.get_dummies(BATCH, drop_first=True).to_numpy(float)
    expected = gvif(dummies, CONFOUNDED["temp"][:, None])
    assert status(result, "collinearity") == "warn"
    assert [c.gvif for c in result.coefficients[-2:]] == near([expected**0.5, expected], 1e-9)


def test_the_check_quotes_the_largest_figure_of_the_table():
    result = fit_columns("y ~ batch + temp", CONFOUNDED)
    assert result.model.finding("collinearity").statistic == near(result.coefficients[-1].vif, 1e-9)


def test_gvif_does_not_depend_on_the_origin():
    def factors(shift):
        columns = {"x": NOISE[0] + shift, "z": NOISE[1] - shift, "y": NOISE[2]}
        return [c.gvif for c in fit_columns("y ~ x * z + x^2", columns).coefficients[1:]]

    assert factors(1000) == near(factors(0), 1e-7)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, 1, 1, 1, 1, 1, 5], [2.1, 1.9, 2.2, 1.8, 2.05, 2, 900]),
        ([1, 2, 3, 5, 6, 7, 4e9], [2.1, 3.9, 6.2, 10.1, 12.2, 13.8, 7.8]),
        ([1, 1.2, 0.9, 1.1, 0.8, 1, 6], [2.1, 1.7, 2.4, 2.5, 1.6, 2, 4]),
    ],
)
def test_a_slope_that_rests_on_one_point_warns(x, y):
    assert fit_columns("y ~ x", {"x": x, "y": y}).model.finding("influence").lines == (8,)


def test_standards_in_decades_confirm_their_top_point():
    columns = {"x": [1, 10, 100, 1000], "y": [1.01, 9.98, 100.01, 1000.03]}
    assert status(fit_columns("y ~ x", columns), "influence") == "pass"


def test_a_level_with_one_row_sets_no_slope():
    columns = {"g": ["a"] * 29 + ["b"], "x": NOISE[0], "y": NOISE[0] + NOISE[1]}
    assert status(fit_columns("y ~ g + x", columns), "influence") == "pass"


def factorial(formula, **keys):
    a, b, c = np.array(list(itertools.product([20, 30], [1, 2], [5, 9])) * 2).T
    columns = {"a": a, "b": b, "c": c, "y": a + a * b + c + NOISE[0, :16]}
    return fit_columns(formula, columns, **keys)


def test_curvature_cannot_pass_on_two_levels():
    assert status(factorial("y ~ a * b + c"), "curvature") == "not_assessed"


def test_a_bend_along_a_weak_predictor_is_found():
    x, z = np.array(list(itertools.product(range(-2, 3), repeat=2))).T
    result = fit_columns("y ~ x + z", {"x": x, "z": z, "y": 50 * x + z**2 + NOISE[0, :25] / 2})
    assert "Add the square of z" in result.model.finding("curvature").message


@pytest.mark.parametrize(
    ("formula", "places"),
    [
        ("y ~ a * b + c", [None, "b = 0", "a = 0", None, None]),
        ("y ~ center(a) * C(b)", [None, "b = 1", "mean a", None]),
    ],
)
def test_main_effects_under_an_interaction_say_where_they_apply(formula, places):
    assert [c.at for c in factorial(formula).coefficients] == places


@pytest.mark.parametrize("x", ["x", "center(x)"])
def test_exactly_the_type_2_tests_that_move_with_the_origin_say_so(x):
    def tests(shift):
        columns = {"x": NOISE[0] + shift, "z": NOISE[1], "y": NOISE[2]}
        return fit_columns(f"y ~ {x} * z + {x}^2", columns).model.anova.type2

    moved = [a.ss != near(b.ss, 1e-6) for a, b in zip(tests(0), tests(7), strict=True)]
    assert [test.depends_on_origin for test in tests(0)] == moved


def test_a_yes_or_no_response_asks_for_the_logistic_family():
    result = fit_columns("y ~ x", {"x": NOISE[0], "y": 1 * (NOISE[1] > 0)})
    assert "family: logistic" in result.model.finding("response").message


@pytest.mark.parametrize(("n", "outcome"), [(4, "not_assessed"), (5, "pass")])
def test_coverage_is_judged_from_three_more_rows_than_coefficients(n, outcome):
    assert status(fit_columns("y ~ x", {"x": range(n), "y": NOISE[0, :n]}), "coverage") == outcome


@pytest.mark.parametrize("n", [5, 8, 12, 19, 60, 150])
def test_the_range_of_counts_holds_for_95_in_100_normal_samples_and_little_more(n):
    x = np.geomspace(1, 100, n)
    result = fit_columns("y ~ x", {"x": x, "y": np.sin(x)}, weights="1/x")
    design = np.column_stack([x**-0.5, x**0.5])
    errors = stats.norm.rvs(size=(n, 20_000), random_state=n)
    residuals = errors - design @ np.linalg.lstsq(design, errors)[0]
    sizes = np.abs(residuals) / np.sqrt((residuals**2).sum(0) / (n - 2))
    bands = result.model.coverage.bands
    counts = [(sizes <= band.k).sum(0) for band in bands]
    outside = [(c < b.fewest) | (c > b.most) for b, c in zip(bands, counts, strict=True)]
    assert np.any(outside, axis=0).mean() <= 0.05
    assert min((counts[0] <= bands[0].fewest).mean(), (counts[0] >= bands[0].most).mean()) > 0.005


def test_coverage_flags_a_small_calibration_with_one_wild_standard():
    x = np.arange(14.0)
    result = fit_columns("y ~ x", {"x": x, "y": x + NOISE[0, :14] / 100 + (x == 6)})
    assert status(result, "coverage") == "warn"


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([0, 1, 2, 3, 4], [80, 40.3, 19.8, 10.1, 4.9]),
        ([1, 2, 5, 10, 20, 50], [20, 33.3, 55.6, 71.4, 83.3, 92.6]),
    ],
)
def test_a_plain_curve_through_few_points_does_not_pass_as_a_line(x, y):
    assert status(fit_columns("y ~ x", {"x": x, "y": y}), "curvature") == "warn"


def test_percentages_fitted_as_counts_fail():
    columns = {"dose": [1, 2, 3, 4], "dead (%)": [10, 30, 60, 90], "n": [200] * 4}
    assert fit_columns("dead ~ dose", columns, family="logistic", trials="n").verdict == "fail"


def test_an_exact_curve_warns_without_a_statistic_made_of_rounding():
    result = fit_columns("y ~ x", {"x": range(1, 9), "y": [x * x / 10 for x in range(1, 9)]})
    found = result.model.finding("curvature")
    assert (found.status, found.statistic) == ("warn", None)


ARMS = ["ctrl", "drug", "salt"] * 10


@pytest.mark.parametrize(("label", "expected"), [("ctrl", "pass"), ("crtl", "warn")])
def test_a_mistyped_label_is_not_passed_as_a_level_of_its_own(label, expected):
    result = fit_columns("y ~ arm", {"arm": [label, *ARMS[1:]], "y": NOISE[1]})
    assert status(result, "influence") == expected


@pytest.mark.parametrize(("typed", "expected"), [("durg", "warn"), ("drug", "pass")])
def test_a_mistyped_value_in_a_filters_list_does_not_drop_its_rows_unseen(typed, expected):
    where = {"arm": ["ctrl", typed, "salt"]}
    result = fit_columns("y ~ arm", {"arm": ARMS, "y": NOISE[1]}, where=where)
    assert status(result, "rows") == expected
