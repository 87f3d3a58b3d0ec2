"""Rows far out on the curve, against Newton's method in 60-digit decimals."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal, localcontext
from functools import cache

import numpy as np
import pytest
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit

from fitsheet.errors import ModelError
from fitsheet.families.logistic.crosscheck import check_logistic
from support import estimates, fit_columns, near

DOSES = [-2, -1, 0, 1, 2]


def assay(trials, *more):
    """Rows of (x, events, trials)."""
    return [(x, round(trials * expit(x + 0.2)), trials) for x in DOSES] + list(more)


CASES = {
    "wrong side": assay(10_000, (50, 0, 1)),
    "far on the wrong side": assay(10_000, (300, 0, 1)),
    "wrong side, below": assay(10_000, (-300, 1, 1)),
    "wrong side, past overflow": assay(100_000, (999, 0, 1)),
    "one miss among many trials": assay(10_000, (200, 49, 50)),
    "right side": assay(10, (999_999, 1, 1)),
    "right side, ten decades out": assay(10, (10**10, 1, 1)),
    "far enough to flatten the curve": assay(10, (10**8, 0, 1)),
    "steep": assay(10, *((x, 5000 * (x > 0), 5000) for x in (-3000, -900, -30, 30, 900, 3000))),
}


@cache
def fitted(case, **keys):
    x, y, n = zip(*CASES[case], strict=True)
    return fit_columns("y ~ x", {"x": x, "y": y, "n": n}, family="logistic", trials="n", **keys)


def newton(rows):
    """Return the estimates and their standard errors."""
    with localcontext(prec=60, Emax=10**15, Emin=-(10**15)):
        a = b = Decimal(0)
        for _ in range(100):
            sums = Counter()
            for x, events, trials in rows:
                p = 1 / (1 + (-a - b * x).exp())
                for k in range(3):
                    sums["g", k] += (events - trials * p) * x**k
                    sums[k] += trials * p * (1 - p) * x**k
            det = sums[0] * sums[2] - sums[1] ** 2
            a += (sums[2] * sums["g", 0] - sums[1] * sums["g", 1]) / det
            b += (sums[0] * sums["g", 1] - sums[1] * sums["g", 0]) / det
        return [float(a), float(b)], [float((sums[k] / det).sqrt()) for k in (2, 0)]


@pytest.mark.parametrize("case", CASES)
def test_the_estimates_are_newton_s(case):
    assert estimates(fitted(case)) == near(newton(CASES[case])[0], 1e-9)


@pytest.mark.parametrize("case", CASES)
def test_the_standard_errors_are_newton_s(case):
    assert [c.std_error for c in fitted(case).coefficients] == near(newton(CASES[case])[1], 2e-9)


@pytest.mark.parametrize("far", [1e5, 1e8, 1e10])
def test_a_far_row_on_the_right_side_leaves_the_tests_of_terms_alone(far):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 60)).round(3)
    y = (rng.random(60) < expit(1.5 * x + 0.5 * z)).astype(int)
    x[7], y[7] = far, 1

    def best(*terms, rows=np.s_[:]):
        return Logit(y[rows], np.column_stack([np.ones(60), *terms])[rows]).fit(disp=0).llf

    near_rows = np.arange(60) != 7  # With x in the model, that row is certain and adds nothing.
    full = best(x, z, rows=near_rows)
    expected = [2 * (full - best(z)), 2 * (full - best(x, rows=near_rows))]
    result = fit_columns("y ~ x + z", {"x": x, "z": z, "y": y}, family="logistic")
    assert [test.ss for test in result.model.anova.type2] == near(expected, 1e-9)


def test_single_trials_give_the_same_estimates_as_counts():
    rows = assay(2000, (200, 0, 1))
    x = np.repeat([row[0] for row in rows], [row[2] for row in rows])
    y = np.concatenate([np.arange(trials) < events for _, events, trials in rows]).astype(int)
    result = fit_columns("y ~ x", {"x": x, "y": y}, family="logistic")
    assert estimates(result) == near(newton(rows)[0], 1e-9)


@pytest.mark.parametrize("firth", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_the_cross_check_agrees(case, firth):
    assert fitted(case, firth=firth).cross_check.status == "agrees"


@pytest.mark.parametrize("field", ["estimate", "std_error"])
@pytest.mark.parametrize("case", CASES)
def test_an_error_of_a_millionth_in_the_slope_is_caught(case, field):
    fit = fitted(case)._fitted[0].fit
    intercept, slope = fit.coefficients
    error = 1e-6 * max(abs(getattr(slope, field)), slope.std_error)
    wrong = replace(slope, **{field: getattr(slope, field) + error})
    assert check_logistic(replace(fit, coefficients=(intercept, wrong))).status == "disagrees"


@pytest.mark.parametrize("case", ["wrong side, past overflow", "far on the wrong side"])
def test_an_error_of_a_millionth_in_the_deviance_is_caught(case):
    fit = fitted(case)._fitted[0].fit
    wrong = {**fit.statistics, "deviance": fit.statistics["deviance"] * (1 + 1e-6)}
    assert check_logistic(replace(fit, statistics=wrong)).status == "disagrees"


def test_a_far_row_s_deviance_is_statsmodels_own(monkeypatch):
    fit, right = fitted("wrong side")._fitted[0].fit, Logit.loglikeobs
    monkeypatch.setattr(Logit, "loglikeobs", lambda *a: right(*a) * 1.000001)
    assert "different deviance." in check_logistic(fit).detail


def test_a_coefficient_that_rests_on_clipped_rows_is_inconclusive():
    x, y, n = zip(*assay(100, (40, 1, 1), (-40, 0, 1)), strict=True)
    columns = {"x": x, "y": y, "n": n, "g": [*"aaaaabb"]}
    result = fit_columns("y ~ x + g", columns, family="logistic", trials="n")
    assert result.cross_check.status == "inconclusive"


def test_a_coefficient_beyond_floats_is_refused_with_advice():
    x, y, n = zip(*assay(100, (90, 1, 1), (-90, 0, 1)), strict=True)
    columns = {"x": x, "y": y, "n": n, "g": [*"aaaaabb"]}
    with pytest.raises(ModelError, match="extreme predictors"):
        fit_columns("y ~ x + g", columns, family="logistic", trials="n")
