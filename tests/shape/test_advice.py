"""Wells as people type them, and what is said of rows that a join leaves empty."""

import pytest

from support import fit_text

WELLS = "Well,x,y\nA1,1,2.1\nA2,2,3.9\nA3,3,6.2\nA4,4,7.8\nA5,5,10.1\nA10,6,12.2\n"
MAP = [{"Well": f"A{k}", "Type": "Std", "Conc": k} for k in range(1, 6)]


@pytest.mark.parametrize(
    ("content", "wanted", "n"),
    [
        (WELLS, ["A01", "a02", "A03", "A10"], 4),
        (WELLS, "!= A01", 5),
        (WELLS.replace("A1,", "A01,"), "!= A1", 5),
        (WELLS.replace("A2,", "A01,"), "!= A1", 5),
    ],
)
def test_a_well_may_be_typed_with_or_without_its_zero(content, wanted, n):
    assert fit_text(content, where={"Well": wanted}).model.n == n


@pytest.mark.parametrize(
    ("formula", "rows", "keys"),
    [("y ~ x", MAP, {"where": {"Type": "Std"}}), ("y ~ Conc", MAP[:4], {})],
)
def test_rows_that_a_join_misses_are_to_be_mended_in_the_other_table(formula, rows, keys):
    said = fit_text(WELLS, formula, join={"rows": rows}, **keys).model.finding("rows").message
    assert "those rows a match in the rows in the config" in said
    assert "fill_down" not in said
