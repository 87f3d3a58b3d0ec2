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
        ({"Batch": ["A1", "A2", "A2"]}, "warn"),
        ({"Batch": ["A1", "A1"]}, "warn"),
        ({"Batch": ["A1", "A2", "A2", "A3"]}, "pass"),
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


@pytest.mark.parametrize(
    "where",
    [
        *({"Batch": f"!= A2{joint}A3"} for joint in (", ", ",", "; ", " ", "/", " or ", ", != ")),
        {"Batch": "!= [A2, A3]"},
        {"Batch": "!= [A3]"},
        {"Batch": "!= A3, B7"},
        {"Lot": "!= 2, 3"},
        {"Lot": "!= 2,3"},
        {"Month": ["0 to 18", "!= 3, 6"]},
    ],
)
def test_several_values_in_one_entry_to_leave_out_warn(where):
    assert "an entry of its own" in said(study(where))


@pytest.mark.parametrize(
    "where",
    [{"Batch": "!= A2 rerun"}, {"Lot": "!= 2,5"}, {"Month": "!= 3 to 6"}, {"Batch": "!= A2/7"}],
)
def test_one_value_of_several_parts_to_leave_out_does_not_warn(where):
    assert status(study(where), "rows") == "pass"


def test_an_exclusion_by_line_must_find_each_value_too():
    exclude = [{"line": 3, "where": {"Batch": ["A1", "A5"]}, "reason": "spill"}]
    assert "no row with “Batch: A5”, so" in said(study({}, exclude=exclude))


def test_an_exclusion_does_not_deny_a_value_that_the_file_has():
    exclude = [{"where": {"Batch": ["A1", "A2"], "Lot": 1}, "reason": "spill"}]
    assert "“Batch: A2” that meets the rest of the entry" in said(study({}, exclude=exclude))


def test_slips_in_two_lists_do_not_hide_each_other():
    message = said(study({"Batch": ["A1", "A2", "A33"], "Lot": [1, 2, 30]}))
    assert "no row for “A33”" in message
    assert "no row for “30”" in message


def test_a_value_that_another_condition_removes_is_not_called_absent():
    message = said(study({"Batch": ["A1", "A3"], "Lot": [1, 2]}))
    assert "“A3” only in rows that another condition leaves out" in message
    assert "no row for" not in message


def test_a_slip_in_the_config_is_to_be_mended_there_and_is_named_once():
    message = said(fit_text(f"{RUN}Cal,6,12\nQC,3,6\n", where={"Type": ["Std", "Cla"]}))
    assert "No chosen row has “Cla”. Correct the list" in message
    assert message.count("Cla") == 1


def test_a_value_that_the_file_lacks_may_simply_be_absent():
    samples = {"samples": {"where": {"Type": ["U", "Spike"]}}}
    result = fit_text(f"{RUN}U,,5\nMB,,0.1\n", where={"Type": "Std"}, calibration=samples)
    assert "simply has no such rows, take “Spike” out of the list" in said(result)


def test_a_remedy_is_never_cut_short():
    others = "".join(f"U{k},{k},{2 * k}\n" for k in range(9))
    message = said(fit_text(RUN + others, where={"Type": ["Std", "Cal"]}))
    assert "more" not in message.partition("If that is a slip")[2]
    assert "take “Cal” out of the list" in message
