"""A value in a `where` that no row has."""

import pandas as pd
import pytest

import fitsheet
from support import fit_columns, fit_text, status

NOISE = [0.1, -0.2, 0.15, -0.05, 0.2, -0.1]
STUDY = pd.DataFrame(
    [
        (batch, lot, month, 100 + offset - 0.2 * month + NOISE[(k + lot) % 6])
        for lot, (batch, offset) in enumerate({"A1": 0, "A2": 0.6, "A3": -0.6}.items(), 1)
        for k, month in enumerate((0, 3, 6, 9, 12, 18))
    ],
    columns=["Batch", "Lot", "Month", "Y"],
)
RUN = "Type,x,y\nStd,1,2.1\nStd,2,3.9\nStd,3,6.2\nStd,4,7.8\nStd,5,10.1\n"


def study(where, table=STUDY, **keys):
    return fitsheet.fit(table, "Y ~ Month", where=where, **keys)


def said(result):
    return result.model.finding("rows").message


def test_a_wrong_batch_in_a_list_does_not_pass_a_longer_shelf_life():
    result = study({"Batch": ["A1", "A2", "A4"]}, shelf_life={"batch": "Batch", "lower": 95})
    assert result.verdict == "warn"
    assert "holds “A3”" in said(result)
    assert "no row for “A4”" in said(result)
    assert "add '!= A3'" in said(result)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"Lot": [1, 2, 4]}, "warn"),
        ({"Month": ["0 to 6", "90 to 180"]}, "warn"),
        ({"Month": [0, 3, "60 to 180"]}, "warn"),
        ({"Batch": ["A1", "A2", "A3"]}, "pass"),
        ({"Batch": ["a1", "A2"]}, "pass"),
        ({"Batch": ["A1", "A2", "A3", "A4"]}, "pass"),
        ({"Batch": ["A1", "A2", "A4", "!= A3"]}, "pass"),
        ({"Batch": ["A1", "A2", "A4"], "Lot": "< 3"}, "pass"),
        ({"Batch": ["A1", "A2", ""]}, "pass"),
    ],
)
def test_a_list_warns_only_if_it_both_misses_a_value_and_drops_another(where, expected):
    assert status(study(where), "rows") == expected


@pytest.mark.parametrize("step", [1, -1])
def test_a_value_that_only_rows_outside_the_study_have_proves_nothing(step):
    table = pd.concat([STUDY.assign(T=25), STUDY[:6].assign(Batch="A4", T=40)])
    where = dict([("Batch", ["A1", "A2", "A4"]), ("T", 25)][::step])
    assert status(study(where, table), "rows") == "warn"


def test_rows_of_a_yes_or_no_response_are_at_stake_too():
    columns = {"g": ["a"] * 8 + ["b"] * 8, "x": [*range(8)] * 2, "y": ["no", "yes"] * 8}
    result = fit_columns("y ~ x", columns, family="logistic", where={"g": ["a", "c"]})
    assert status(result, "rows") == "warn"


@pytest.mark.parametrize(
    ("row", "keys", "expected"),
    [
        ("Blank,0,0.1", {}, "warn"),
        ("Blank,,0.1", {}, "pass"),
        ("Blank,0,0.1", {"where": {"Type": ["Std", "QC", "!= Blank"]}}, "pass"),
        ("Blank,0,0.1", {"calibration": {"blanks": {"where": {"Type": "Blank"}}}}, "pass"),
        ("Blank,0,0.1", {"exclude": [{"line": 7, "reason": "spill"}]}, "pass"),
    ],
)
def test_a_run_without_qc_warns_only_of_rows_that_nothing_accounts_for(row, keys, expected):
    result = fit_text(f"{RUN}{row}\n", **{"where": {"Type": ["Std", "QC"]}, **keys})
    assert status(result, "rows") == expected


@pytest.mark.parametrize("keys", [{}, {"where": {"Type": "Std"}}])
def test_a_wrong_name_in_a_list_of_samples_warns(keys):
    samples = {"samples": {"where": {"Type": ["U1", "U3"]}}}
    result = fit_text(f"{RUN}U1,,5\nU2,,6\n", calibration=samples, **keys)
    assert "“samples.where” does not choose, while it finds no row for “U3”" in said(result)


@pytest.mark.parametrize(("names", "expected"), [(["S6", "S7"], "pass"), (["S6", "S8"], "warn")])
def test_an_exclusion_must_find_each_value_in_its_list(names, expected):
    exclude = [{"where": {"Type": names}, "reason": "spill"}]
    assert status(fit_text(f"{RUN}S6,6,12\nS7,7,14\n", exclude=exclude), "rows") == expected


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ("!= Blnak", "warn"),
        ("!= Blank", "pass"),
        ("!= Sample", "pass"),
        (["Std", "Blank", "!= Blnak"], "pass"),
    ],
)
def test_a_mistyped_value_to_leave_out_does_not_let_its_rows_in_unseen(wanted, expected):
    assert status(fit_text(f"{RUN}Blank,0,0.1\n", where={"Type": wanted}), "rows") == expected
