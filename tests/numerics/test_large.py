"""What only wide or long designs go through, against exact arithmetic and statsmodels."""

from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from fitsheet.numerics import sliced
from fitsheet.numerics.cholesky import by_blocks
from fitsheet.numerics.gram import exact_gram
from fitsheet.numerics.wide import Wide
from support import estimates, exact_fit, fit_columns, near

ONE = 1 << sliced.BITS


def fixed_point(rng, shape):
    """Values within ±8, with every bit in use."""
    return rng.integers(-(2**62), 2**62, shape).astype(object) * 3**120 >> 252 - sliced.BITS - 3


def gram_of(columns):
    whole = columns.astype(object)
    sums = whole @ whole.T
    return (sums << sliced.BITS) >> int(sums.max()).bit_length()


def products_of(gram):
    units = np.array([Fraction(2) ** exponent for exponent in gram.exponents])
    return gram.sums * np.outer(units, units)


def test_slices_give_back_the_integers_that_they_were_cut_from():
    values = fixed_point(np.random.default_rng(0), (7, 5))
    assert (sliced.to_whole(sliced.from_whole(values)) == values).all()


def test_a_product_of_slices_is_good_to_its_last_bits():
    rng = np.random.default_rng(1)
    a, b = fixed_point(rng, (6, 500)), fixed_point(rng, (500, 4))
    found = sliced.to_whole(sliced.product(sliced.from_whole(a), sliced.from_whole(b)))
    assert np.abs(found - (a @ b >> sliced.BITS)).max() < 32


@pytest.mark.parametrize("size", [17, 70])
def test_a_factor_by_blocks_makes_the_columns_orthonormal_to_40_digits(size):
    gram = gram_of(np.random.default_rng(size).integers(900, 1000, (size, 2 * size)))
    r = np.array([row + [0] * (size - len(row)) for row in by_blocks(gram).rows], dtype=object)
    error = r @ gram @ r.T - np.eye(size, dtype=object) * ONE**3
    assert np.abs(error).max() < ONE**3 // 10**40


@pytest.mark.parametrize("copy", [5, 39])
def test_blocks_refuse_a_column_that_others_nearly_explain(copy):
    columns = np.random.default_rng(2).integers(0, 10**7, (40, 90))
    columns[copy] = columns[1] + columns[2] + np.arange(90) % 2
    assert by_blocks(gram_of(columns)) is None


def test_a_wide_design_drops_a_column_that_is_only_the_rounding_of_a_difference():
    rng = np.random.default_rng(3)
    columns = {f"x{j}": rng.normal(size=200).round(2) for j in range(55)}
    columns |= {"y": rng.normal(size=200), "a": rng.uniform(1, 2, 200)}
    columns["b"] = columns["a"] + 1e-12 * columns["x0"]
    formula = f"y ~ {' + '.join(f'x{j}' for j in range(55))} + I(b - a)"
    assert fit_columns(formula, columns).model.dropped_terms == ("I(b - a)",)


def test_columns_that_end_at_different_depths_keep_every_bit():
    rng = np.random.default_rng(8)
    bits = np.array([[1], [50], [30], [50], [10], [50]])
    high = rng.integers(-(2**bits), 2**bits, (6, 40)) / 2.0**bits
    low = rng.integers(-(2**40), 2**40, (6, 40)) * 2.0**-100 * (np.arange(6) == 3)[:, None]
    exact = np.vectorize(Fraction)(high) + np.vectorize(Fraction)(low)
    assert (products_of(exact_gram([Wide(high, low)])) == exact @ exact.T).all()


def test_rounded_weighted_rows_keep_70_bits_of_their_products():
    rng = np.random.default_rng(4)
    high, low = rng.uniform(-1, 1, (2, 4, 300)) * [[[1]], [[2.0**-54]]]
    exact = np.vectorize(Fraction)(high) + np.vectorize(Fraction)(low)
    gram = exact_gram([Wide(high[:3], low[:3])], Wide(high[3], low[3]), rounded=True)
    rows = exact[:3] * exact[3]
    assert np.abs(products_of(gram) - rows @ rows.T).max() < Fraction(1, 2**70)


@pytest.mark.parametrize("offset", [0, 10**6])
def test_a_long_weighted_fit_is_exact_however_it_is_conditioned(offset):
    """Repeating every row changes no estimate."""
    x, y, w = np.random.default_rng(5).integers(1, 100, (3, 20))
    rows = [[Fraction(int(v) + offset) ** k for k in range(4)] for v in x]
    b, *_ = exact_fit(rows, y.tolist(), [Fraction(1, int(v)) for v in w])
    columns = {"x": np.tile(x + offset, 2600), "y": np.tile(y, 2600), "w": np.tile(w, 2600)}
    result = fit_columns("y ~ poly(x, 3)", columns, weights="1/w")
    assert estimates(result) == near(list(map(float, b)), 1e-14)


@pytest.mark.parametrize("rare", [0.3, 0.0002])
def test_profile_limits_on_long_data_raise_the_deviance_by_chi_square(rare):
    """A level with few rows is far from Wald's limits, while the slope is close to them."""
    rng = np.random.default_rng(6)
    x, g = rng.normal(size=80_000).round(1), 1.0 * (rng.random(80_000) < rare)
    y = 1.0 * (x + g + rng.logistic(size=80_000) > 0.5)
    fitted = fit_columns("y ~ x + g", {"x": x, "g": g, "y": y}, family="logistic").coefficients
    rows, counts = np.unique(np.column_stack([x**0, x, g, y]), axis=0, return_counts=True)

    def deviance(columns, offset=None):
        family = sm.families.Binomial()
        model = sm.GLM(rows[:, 3], columns, family, offset, freq_weights=counts)
        return model.fit(tol=1e-10).deviance

    rises = [
        deviance(np.delete(rows[:, :3], j, axis=1), limit * rows[:, j]) - deviance(rows[:, :3])
        for j, one in enumerate(fitted)
        for limit in (one.profile_low, one.profile_high)
    ]
    assert rises == near([stats.chi2.ppf(0.95, 1)] * 6, 1e-8)


@pytest.mark.parametrize("members", [50_000, 10])
def test_a_long_logistic_fit_has_each_level_s_log_odds_whatever_its_sample_shows(members):
    """A sample of every eighth row has only events in the second level, when that is small."""
    g, y = np.arange(140_000) < members, np.random.default_rng(7).random(140_000) < 0.3
    y[:10] = [1, 0, 0, 1, 0, 0, 0, 0, 1, 0]
    odds = [y[rows].sum() / (~y[rows]).sum() for rows in (~g, g)]
    result = fit_columns("y ~ g", {"g": 1.0 * g, "y": 1.0 * y}, family="logistic")
    assert estimates(result) == near(np.log([odds[0], odds[1] / odds[0]]).tolist(), 1e-11)
