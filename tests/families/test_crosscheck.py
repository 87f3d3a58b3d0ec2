import os
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import RegressionResults, RegressionResultsWrapper
from statsmodels.stats.outliers_influence import OLSInfluence

import fitsheet
from fitsheet import catalogue
from fitsheet.numerics.solve import Solution
from support import CLEAN, LECTURE, command, fit_columns, read_json, write, write_config

PLANT = """
from fractions import Fraction
from fitsheet.numerics.solve import Solution
right = Solution.coefficients.func
Solution.coefficients = property(lambda self: [b * Fraction(1000001, 1000000) for b in right(self)])
"""
DOSES = {"x": range(12), "y": [0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1]}


def test_a_planted_error_fails_the_run(tmp_path):
    write("data/a.csv", CLEAN)
    write("plant/sitecustomize.py", PLANT)
    done = command(
        "run",
        write_config(),
        "--format",
        "json",
        env=os.environ | {"PYTHONPATH": str(tmp_path / "plant")},
    )
    report = read_json("reports/study/a.json")
    assert done.returncode == 1
    assert report["verdict"] == "fail"
    assert report["models"][0]["cross_check"]["status"] == "disagrees"


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.parametrize("field", ["estimate", "std_error"])
def test_an_error_in_any_reported_figure_is_caught(family, field):
    fit = fit_columns("y ~ x", DOSES, family=family)._fitted[0].fit
    assert catalogue.feature(catalogue.FAMILIES, family).cross_check(fit).status == "agrees"
    for j, right in enumerate(fit.coefficients):
        wrong = replace(right, **{field: getattr(right, field) * (1 + 1e-6)})
        planted = replace(
            fit, coefficients=(*fit.coefficients[:j], wrong, *fit.coefficients[j + 1 :])
        )
        assert (
            catalogue.feature(catalogue.FAMILIES, family).cross_check(planted).status == "disagrees"
        )


def test_an_error_in_the_residual_sum_of_squares_is_caught(monkeypatch):
    right = Solution.residual_ss.func
    monkeypatch.setattr(
        Solution, "residual_ss", property(lambda self: right(self) * Fraction(1000001, 1000000))
    )
    assert fitsheet.fit(LECTURE, "y ~ x").cross_check.status == "disagrees"


def test_a_column_that_should_not_have_been_dropped_is_caught(monkeypatch):
    monkeypatch.setattr(Solution, "_is_noise", lambda self, j, projection, noise: j == 2)
    assert "dropped term x²" in fitsheet.fit(LECTURE, "y ~ x + x^2").cross_check.detail


@given(st.integers(0, 2**32))
def test_hard_but_correct_fits_raise_no_false_alarm(seed):
    rng = np.random.default_rng(seed)
    n, degree = int(rng.integers(8, 200)), int(rng.integers(1, 7))
    x = (rng.uniform(0.1, 1, n) + 10.0 ** rng.integers(-1, 5)) * 10.0 ** rng.integers(-9, 9)
    z = x * (1 + rng.normal(0, 10.0 ** rng.integers(-9, 0), n))
    y = x / x.max() + rng.normal(10.0 ** rng.integers(0, 9), 10.0 ** rng.integers(-12, 2), n)
    columns = {
        "x": x,
        "z": z,
        "y": y.round(int(rng.integers(4, 17))),
        "w": 10.0 ** rng.uniform(-4, 4, n),
    }
    keys = {"weights": "w"} if rng.random() < 0.5 else {}
    keys |= {"standard_errors": "hc3"} if rng.random() < 0.3 else {}
    result = fit_columns(
        f"y ~ {rng.integers(2)} + poly(x, {degree})" + " + z" * int(rng.integers(2)),
        columns,
        **keys,
    )
    assert result.cross_check.status != "disagrees", result.cross_check.detail


@pytest.mark.parametrize("standard_errors", ["classical", "hc3"])
def test_a_design_that_is_reduced_in_blocks_is_checked_as_strictly(monkeypatch, standard_errors):
    monkeypatch.setattr("fitsheet.families.matrix.reference._WHOLE_CELLS", 0)
    x, z, e = np.random.default_rng(0).normal(5, 1, (3, 60_000)).round(3)
    columns = {"x": x, "z": z, "twice": 2 * x, "y": x + z + e}
    fit = (
        fit_columns("y ~ x + z + twice", columns, weights="x^2", standard_errors=standard_errors)
        ._fitted[0]
        .fit
    )
    assert catalogue.feature(catalogue.FAMILIES, "linear").cross_check(fit).digits >= 7
    assert catalogue.feature(catalogue.FAMILIES, "linear").cross_check(fit).status == "agrees"
    assert (
        catalogue.feature(catalogue.FAMILIES, "linear")
        .cross_check(replace(fit, s=fit.s * (1 + 1e-6)))
        .status
        == "disagrees"
    )


def test_a_design_beyond_statsmodels_is_inconclusive_not_wrong():
    t = 1_700_000_000 + 60 * np.arange(30)
    result = fit_columns("y ~ poly(t, 3)", {"t": t, "y": np.sin(np.arange(30))})
    assert result.cross_check.status == "inconclusive"
    assert result.verdict == "warn"


@pytest.mark.parametrize(
    ("owner", "name", "keys", "differing"),
    [
        (OLSInfluence, "hat_matrix_diag", {}, "leverages"),
        (RegressionResults, "rsquared", {}, "r²"),
        (RegressionResults, "cov_HC3", {"standard_errors": "hc3"}, "HC3 standard errors"),
    ],
)
def test_the_figures_compared_are_statsmodels_own(monkeypatch, owner, name, keys, differing):
    right = vars(owner)[name]
    monkeypatch.setattr(owner, name, property(lambda self: right.__get__(self, owner) * 1.000001))
    assert f"different {differing}." in fitsheet.fit(LECTURE, "y ~ x", **keys).cross_check.detail


def test_a_logistic_fit_s_standard_errors_are_those_of_statsmodels_glm(monkeypatch):
    right = GLM.hessian
    monkeypatch.setattr(GLM, "hessian", lambda *a, **k: right(*a, **k) * 1.000001)
    detail = fit_columns("y ~ x", DOSES, family="logistic").cross_check.detail
    assert "different standard errors." in detail


def test_the_detail_names_only_what_was_compared():
    detail = fit_columns("y ~ x", {"x": [1, 2], "y": [2.1, 3.9]}).cross_check.detail
    assert detail.endswith("comparing coefficients and leverages.")


def test_the_detail_owns_up_to_a_sum_that_is_not_statsmodels(monkeypatch):
    def detail():
        return fitsheet.fit(LECTURE, "y ~ x", standard_errors="hc3").cross_check.detail

    assert "by fitsheet" not in detail()
    monkeypatch.setattr("fitsheet.families.matrix.reference._WHOLE_CELLS", 0)
    assert "HC3 errors were summed by fitsheet" in detail()


def test_hc3_errors_of_a_group_without_scatter_raise_no_false_alarm():
    columns = {"g": [*"aaabbbccc"], "y": [0, 0, 0, 1.1, 2.3, 1.7, 5.2, 3.9, 4.4]}
    assert fit_columns("y ~ g", columns, standard_errors="hc3").cross_check.status == "agrees"


@pytest.mark.filterwarnings("error")
def test_a_logistic_model_that_fits_each_group_exactly_is_confirmed_without_a_warning():
    columns = {"g": [*"abc"], "y": [2, 5, 9], "n": [10] * 3}
    assert (
        fit_columns("y ~ g", columns, family="logistic", trials="n").cross_check.status == "agrees"
    )


def test_classical_standard_errors_come_from_statsmodels_covariance(monkeypatch):
    right = RegressionResultsWrapper.cov_params
    monkeypatch.setattr(
        RegressionResultsWrapper, "cov_params", lambda *a, **k: right(*a, **k) * 1.000001
    )
    assert "different standard errors." in fitsheet.fit(LECTURE, "y ~ x").cross_check.detail
