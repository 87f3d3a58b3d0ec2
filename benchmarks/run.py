"""Prints the tables of docs/performance.md. Run it on an otherwise idle machine."""

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from features import features
from measure import FITSHEET, fresh_run, measure, rerun, row, side_by_side
from stages import stages
from synthetic import (
    RUN_DATASET,
    RUN_MODEL,
    calibration,
    elements_run,
    formula_of,
    groups,
    regression,
    study,
)


def workloads(work, arguments):
    row("Workload", "Script", "fitsheet", "Ratio")
    long, wide = regression(1_000_000, 10), regression(20_000, 100)
    cases = {
        "single": ([calibration()], "area ~ conc", 7),
        "wide": ([wide], formula_of(wide), 5),
        "long": ([long], formula_of(long), 3),
        "batch": ([calibration() for _ in range(200)], "area ~ conc", 1),
    }
    for name, (tables, formula, repeats) in cases.items():
        config = study(work / name, tables, formula)
        theirs = partial(
            measure,
            sys.executable,
            arguments.script,
            config.with_name("data"),
            formula,
            work / "out",
        )
        runs = {name: theirs} | (
            {"batch, script on 2 cores": partial(theirs, 2)} if name == "batch" else {}
        )
        ours, *costs = side_by_side(repeats, partial(fresh_run, config), *runs.values())
        for label, cost in zip(runs, costs, strict=True):
            row(label, cost, ours, f"{cost.seconds / ours.seconds:.2f}×")
    (work / "bad.yaml").write_text("datasets: {runs: {pth: data}}")
    for label, words in {"--help": ["--help"], "config error": ["run", work / "bad.yaml"]}.items():
        row(label, "", *side_by_side(7, partial(measure, FITSHEET, *words, codes=(0, 2))), "")


def release(work, arguments):
    """Files of many fits, which the script cannot do, against another install of fitsheet."""
    row("Workload", "Other", "fitsheet", "Ratio")
    runs = [elements_run() for _ in range(8)]
    cases = {
        "8 runs of 20 elements and 40 samples": (runs, RUN_DATASET, RUN_MODEL),
        "500 groups in one file": ([groups(500)], {"group_by": ["g"]}, {}),
    }
    for k, (label, (tables, dataset, model)) in enumerate(cases.items()):
        run = partial(fresh_run, study(work / str(k), tables, "area ~ conc", dataset, **model))
        theirs, ours = side_by_side(3, partial(run, program=arguments.other), run)
        row(label, theirs, ours, f"{theirs.seconds / ours.seconds:.2f}×")


def scale(work, arguments):
    row(
        "Files",
        "First run",
        "Largest process",
        "Rerun, unchanged",
        "Rerun, one changed",
        "index.html",
    )
    for files in (200, 2000):
        config = study(
            work / f"scale-{files}", (calibration() for _ in range(files)), "area ~ conc"
        )
        first = fresh_run(config)
        (again,) = side_by_side(5, partial(rerun, config))
        calibration().to_csv(config.with_name("data") / "run-00000.csv", index=False)
        one, index = rerun(config), (config.with_name("out") / "index.html").stat().st_size
        row(
            f"{files:,}",
            first,
            f"{first.largest_mb:.0f} MB",
            f"{again.seconds:.2f} s",
            f"{one.seconds:.2f} s",
            f"{index / 1e6:.1f} MB",
        )


if __name__ == "__main__":
    suites = {suite.__name__: suite for suite in (workloads, release, stages, features, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument(
        "--script", default=Path(__file__).with_name("script.py"), help="another yardstick"
    )
    parser.add_argument("--other", default=FITSHEET, help="for `release`: another fitsheet command")
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, NumPy {np.__version__}\n")
    with tempfile.TemporaryDirectory() as folder:
        suites[arguments.suite](Path(folder), arguments)
