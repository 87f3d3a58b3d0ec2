"""Tests of terms say when they are of a reduced model."""

import numpy as np
import pytest

from fitsheet.families.matrix.tables import Wording, anova_tables
from support import fit_columns, near

A, B, NOISE = np.random.default_rng(0).integers(-9, 10, (3, 40))
COLUMNS = {"a": A, "b": B, "total": A + B, "y": A + NOISE, "hit": (A + 2 * NOISE > 0).astype(int)}


def notes(formula, **keys):
    model = fit_columns(formula, COLUMNS, test_terms=[["a", "b"]], **keys).model
    tables = anova_tables(model, "", Wording(title="", sum="", type2=""))
    return {table.title: table.note for table in tables}


@pytest.mark.parametrize("title", ["Tests of terms", "Tests of terms together"])
@pytest.mark.parametrize(("response", "family"), [("y", "linear"), ("hit", "logistic")])
def test_the_note_names_what_was_left_out(title, response, family):
    note = notes(f"{response} ~ a + b + total", family=family)[title]
    assert "first reduced by leaving out total" in note


def test_a_full_model_has_no_such_note():
    assert "reduced" not in notes("y ~ a + b")["Tests of terms"]


def test_the_test_is_that_of_the_reduced_model():
    without, both = (
        np.linalg.lstsq(np.column_stack([np.ones(40), *terms]), COLUMNS["y"])[1][0]
        for terms in ([B], [A, B])
    )
    assert fit_columns("y ~ a + b + total", COLUMNS).model.anova.type2[0].ss == near(without - both)
