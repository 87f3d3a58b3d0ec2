"""A long table of terms does not repeat the coefficients' tests. The data are synthetic."""

import numpy as np
import pandas as pd
import pytest

import fitsheet

TERMS = " + ".join(f"x{j}" for j in range(25))


def headings(formula):
    random = np.random.default_rng(3)
    table = pd.DataFrame(random.normal(5, 1, (120, 25))).add_prefix("x")
    table = table.assign(y=table.sum(axis=1) + random.normal(size=120), g=[*"abc"] * 40)
    (sections,) = fitsheet.fit(table, formula)._draft.sections.values()
    (terms,) = (t for s in sections for t in s.tables if t.title == "Tests of terms")
    return [column.heading for column in terms.columns]


def test_type_two_tests_that_are_the_t_tests_keep_only_their_sums():
    assert headings(f"y ~ {TERMS}") == ["Term", "Sequential SS", "F", "p", "Type II SS"]


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x0 + x1",
        f"y ~ {TERMS} + g",
        f"y ~ {TERMS} + x0:x1",
    ],
)
def test_a_short_table_or_one_that_says_more_is_whole(formula):
    assert headings(formula)[-3:] == ["Type II SS", "F", "p"]
