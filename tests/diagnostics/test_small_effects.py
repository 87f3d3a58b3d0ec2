"""A check's sentence is true whether or not its effect is significant."""

import numpy as np
from scipy.special import expit, ndtri

from support import fit_columns


def shares(miss):
    x = np.arange(-2, 3)
    events = np.round(1e6 * (expit(x) + miss * (-1.0) ** x))
    result = fit_columns("y ~ x", {"x": x, "y": events, "n": 10**6}, family="logistic", trials="n")
    return result.model.finding("goodness_of_fit").message


def pairs(code, x, y):
    return fit_columns("y ~ x", {"x": x, "y": y}, family="deming").model.finding(code).message


def test_shares_that_miss_by_half_a_point_in_a_million_trials_are_not_said_to_follow():
    assert "significantly, but too little to matter" in shares(0.005)


def test_shares_on_the_curve_follow_it():
    assert "follow the curve" in shares(0)


def test_a_weak_but_certain_correlation_is_not_called_unclear():
    x, noise = np.random.default_rng(0).normal(10, 1, (2, 1000))
    assert "only weakly" in pairs("correlation", x, 0.4 * x + noise)


def test_a_large_change_in_few_pairs_is_not_called_little():
    x = np.arange(10.0, 90, 10)
    y = x + np.array([0.1, -0.5, 0.2, -0.3, 1.5, -0.4, -2, 1])
    assert "no clear change" in pairs("constant_variance", x, y)


def test_a_slight_but_certain_change_in_scatter_is_too_little_to_matter():
    x = np.linspace(10, 100, 3000)
    y = x + np.random.default_rng(0).normal(0, 1 + x / 150)
    assert "too little to matter" in pairs("constant_variance", x, y)


def scattered(code, errors, **keys):
    x = np.arange(len(errors))
    columns = {"x": x, "y": x + np.random.default_rng(0).permutation(errors), "u": 1.0}
    return fit_columns("y ~ x", columns, **keys).model.finding(code).message


NORMAL = ndtri((np.arange(40_000) + 0.5) / 40_000)


def test_scatter_three_per_cent_over_sigma_is_significant_but_small():
    assert "significant but too small" in scattered("chi_square", 1.03 * NORMAL, sigma="u")


def test_counts_that_normal_errors_would_not_give_are_not_said_to_be_theirs():
    errors = np.sign(NORMAL) * np.abs(NORMAL) ** 1.04
    assert "too little from normal errors" in scattered("coverage", errors)
