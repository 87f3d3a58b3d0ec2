"""Reports that rest on several files: joined, combined and second-stage. The data are synthetic."""

from pathlib import Path

import pytest
import yaml

import fitsheet
from fitsheet.errors import ConfigError
from lab import workers_here
from support import in_process, near, read_json, write

SLOPES = {10: 1.0, 20: 2.1, 30: 2.9, 40: 4.0}  # By hand, against T: 0.05 + 0.098 T.
NOISE = [0.01, -0.01, -0.01, 0.01]  # It changes neither slope nor intercept.


def run_file(material, t, slope, unit="mm"):
    rows = "".join(f"{x},{slope * x + e:.3f}\n" for x, e in enumerate(NOISE, 1))
    return write(f"data/{material}/run_{t}C.csv", f"Lot,{t + 1}\n\nx (s),y ({unit})\n{rows}")


def configure(second=None, top=None, **first):
    datasets = {"runs": {"path": "data/{material}/run_{T}C.csv", **first}}
    models = {"each": {"dataset": "runs", "formula": "y ~ x"}}
    if second is not None:
        datasets["rates"] = {"from": "each", **second}
        models["trend"] = {"dataset": "rates", "formula": "slope ~ T"}
    write("study.yaml", yaml.safe_dump({"datasets": datasets, "models": models, **(top or {})}))


def run(formats="json"):
    with workers_here():
        return fitsheet.run("study.yaml", out="out", formats=formats, jobs=1)


def written():
    return sorted(file.source for file in run().files if file.state == "written")


def model_of(name):
    run()
    return read_json(f"out/{name}.json")["models"][0]


def rows_finding(name):
    return next(f for f in model_of(name)["findings"] if f["code"] == "rows")


@pytest.fixture(autouse=True)
def files():
    for t, slope in SLOPES.items():
        run_file("A", t, slope)


def test_a_combined_report_fits_the_rows_of_every_file():
    configure(combine=True)
    assert model_of("runs")["coefficients"][1]["estimate"] == near(2.5)


def test_a_combined_report_lists_its_sources():
    configure(combine=True), run()
    paths = [one["path"] for one in read_json("out/runs.json")["sources"]]
    assert paths == [f"data/A/run_{t}C.csv" for t in SLOPES]


@pytest.mark.parametrize(
    "change",
    [
        lambda: run_file("B", 30, 3),
        lambda: run_file("B", 10, 7),
        lambda: Path("data/B/run_20C.csv").unlink(),
    ],
    ids=["added", "changed", "removed"],
)
def test_a_member_rebuilds_only_its_own_set(change):
    run_file("B", 10, 1), run_file("B", 20, 2), configure(combine=["material"]), run()
    change()
    assert written() == ["runs-B"]


def test_nothing_is_rebuilt_when_nothing_changed():
    write("lots.csv", "T,w\n10,1\n20,1\n30,1\n40,1\n")
    configure({}, join={"path": "lots.csv", "on": "T"}), run()
    assert written() == []


def test_a_joined_table_rebuilds_what_joins_it():
    write("lots.csv", "T,w\n10,1\n20,1\n30,1\n40,1\n")
    configure({"join": {"path": "lots.csv", "on": "T"}}), run()
    write("lots.csv", "T,w\n10,1\n20,1\n30,1\n40,2\n")
    assert written() == ["rates"]


def test_a_closed_run_outlasts_a_change_to_the_joined_list():
    write("lots.csv", "T,w\n10,1\n20,1\n30,1\n40,1\n")
    closed = {"closed": [{"file": "data/A/run_10C.csv", "reason": "signed"}]}
    configure(top=closed, join={"path": "lots.csv", "on": "T"}), run()
    write("lots.csv", "T,w\n10,1\n20,1\n30,1\n40,1\n50,1\n")
    assert [file.state for file in run().files] == ["closed", "written", "written", "written"]


@pytest.mark.parametrize("keys", [{}, {"columns": {"y": "2 * y"}}])
def test_files_in_different_units_are_not_combined(keys):
    run_file("A", 20, 2, unit="cm"), configure(combine=True, **keys)
    assert "cm in run_20C.csv" in run().files[0].error


def test_a_member_that_cannot_be_read_stops_the_set():
    write("data/A/run_50C.csv", "no table\n"), configure(combine=True)
    assert "run_50C.csv" in run().files[0].error


def test_a_file_that_is_excluded_whole_is_on_record():
    write("data/A/run_50C.csv", "no table\n")
    configure(combine=True, exclude=[{"file": "A/run_50C.csv", "reason": "aborted"}])
    assert "all of run_50C.csv: aborted" in rows_finding("runs")["message"]


def test_a_line_is_excluded_from_its_own_file_alone():
    configure(combine=True, exclude=[{"file": "A/run_20C.csv", "line": 5, "reason": "spike"}])
    assert [row["place"] for row in model_of("runs")["excluded"]] == ["line 5 of run_20C.csv"]


def test_a_second_stage_fits_the_first_s_estimates():
    configure({})
    assert [c["estimate"] for c in model_of("rates")["coefficients"]] == near([0.05, 0.098], 1e-9)


def test_a_second_stage_has_the_first_s_metadata():
    configure({"where": {"lot": "!= 11"}}, metadata={"lot": "Lot"})
    assert model_of("rates")["n"] == 3


def test_metadata_keep_their_value_beside_another_file_s_decimal_comma():
    for t, lot in zip(SLOPES, ("1.125", "2,5", "3,5", "4,5"), strict=True):
        path = Path(f"data/A/run_{t}C.csv")
        write(path, path.read_text().replace(f"Lot,{t + 1}", f'Lot,"{lot}"'))
    configure({"where": {"lot": "< 5"}}, metadata={"lot": "Lot"})
    assert model_of("rates")["n"] == 4


def test_a_refit_of_one_file_rebuilds_the_second_stage():
    configure({}), run()
    configure({}, exclude=[{"file": "A/run_20C.csv", "line": 5, "reason": "spike"}])
    assert written() == ["data/A/run_20C.csv", "rates"]


def test_a_first_stage_that_is_missing_is_named_whatever_where_says():
    write("data/A/run_50C.csv", "no table\n"), configure({"where": {"verdict": ["pass", "warn"]}})
    finding = rows_finding("rates")
    assert (finding["status"], "run_50C.csv" in finding["message"]) == ("warn", True)


def test_a_verdict_that_no_first_stage_has_is_no_slip():
    run_file("A", 50, 5.0), configure({"where": {"verdict": ["pass", "warn"]}})
    config = yaml.safe_load(Path("study.yaml").read_text())
    config["models"]["each"]["accept"] = {"x": "< 4.5"}
    write("study.yaml", yaml.safe_dump(config))
    assert (model_of("rates")["n"], rows_finding("rates")["status"]) == (4, "pass")


def test_a_first_stage_that_fails_leaves_the_second_in_doubt():
    configure({})
    config = yaml.safe_load(Path("study.yaml").read_text())
    config["models"]["each"]["accept"] = {"x": "< 3"}
    write("study.yaml", yaml.safe_dump(config))
    assert "run_40C.csv: the first stage fails" in rows_finding("rates")["message"]


def test_stages_in_a_circle_are_refused():
    configure({"from": "trend"})
    with pytest.raises(ConfigError, match="this very dataset"):
        run()


def test_a_file_without_a_table_is_one_row():
    datasets = {
        "lots": {"path": "data/A/run_{T}C.csv", "metadata": {"lot": "Lot"}, "combine": True}
    }
    write(
        "study.yaml",
        yaml.safe_dump({"datasets": datasets, "models": {"m": {"formula": "lot ~ T"}}}),
    )
    assert [c["estimate"] for c in model_of("lots")["coefficients"]] == near([1, 1])


def test_a_set_verifies_against_its_folder_until_a_file_changes():
    write("lots.csv", "T,w\n10,1\n20,1\n30,1\n40,1\n")
    configure(combine=True, join={"path": "lots.csv", "on": "T"}), run("pdf")
    before = in_process("verify", "out/runs.pdf", "--data", ".")
    run_file("A", 20, 9)
    assert (before, in_process("verify", "out/runs.pdf", "--data", ".")) == (0, 1)


def test_check_shows_the_first_rows(capsys):
    configure({}), in_process("check", "study.yaml")
    assert "run_20C 2.1 20" in " ".join(capsys.readouterr().out.split())
