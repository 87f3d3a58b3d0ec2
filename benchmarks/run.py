"""Prints the tables of docs/performance.md. Run it on an otherwise idle machine."""

import argparse
import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import FITSHEET, call, measure, row, side_by_side
from stages import stages
from synthetic import RANDOM, calibration, formula_of, regression, study


def fresh_run(config, *options):
    shutil.rmtree(config.with_name("out"), ignore_errors=True)
    return rerun(config, *options)


def rerun(config, *options):
    return measure(FITSHEET, "run", config, "--out", config.with_name("out"), *options)


def workloads(work, script):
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
            measure, sys.executable, script, config.with_name("data"), formula, work / "script"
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


def feature_cases(size):
    """Each feature at a usual size (1) and at ten times that (10)."""
    rows, wide = regression(100_000 * size, 10), regression(2000 * size, 30 * size)
    rows = rows.assign(
        w=RANDOM.uniform(0.5, 2, len(rows)).round(3),
        hit=1 * (rows.y + RANDOM.logistic(0, 30, len(rows)) > rows.y.mean()),
    )
    groups = pd.concat(calibration().assign(g=f"G{k}") for k in range(50 * size))
    factor = regression(2000 * size, 1).assign(
        g=[f"L{k % (20 * size)}" for k in range(2000 * size)]
    )
    curve = calibration()
    unknowns = [
        {"name": f"S{k}", "responses": [v]}
        for k, v in enumerate(RANDOM.uniform(0, curve.area.max(), 100 * size).tolist())
    ]
    yield "xlsx, 10,000 rows", rows.head(10_000 * size), formula_of(rows), {}, "xlsx", {}
    yield "untidy text, 100,000 rows", rows, formula_of(rows), {}, "untidy", {}
    yield "weighted, 100,000 rows", rows, formula_of(rows), {}, "csv", {"weights": "w"}
    yield "logistic, 100,000 rows", rows, formula_of(rows, "hit"), {}, "csv", {"family": "logistic"}
    yield "50 groups", groups, "area ~ conc", {"group_by": "g"}, "csv", {}
    yield "30 columns, 2,000 rows", wide, formula_of(wide), {}, "csv", {}
    yield "20 levels, 2,000 rows", factor, "y ~ g + x0", {}, "csv", {}
    yield "100 unknowns", curve, "area ~ conc", {}, "csv", {"calibration": {"unknowns": unknowns}}


def features(work, script):
    import fitsheet

    row("Feature", "Size", "run", "HTML only", "JSON only", "check", "verify", "Python fit")
    for size in (1, 10):
        for k, (label, table, formula, dataset, kind, model) in enumerate(feature_cases(size)):
            config = study(work / f"feature-{size}-{k}", [table], formula, dataset, kind, **model)
            data = next(config.with_name("data").iterdir())
            lighter = [fresh_run(config, "--format", name) for name in ("html", "json")]
            whole, check = fresh_run(config), measure(FITSHEET, "check", config)
            verify = measure(
                FITSHEET,
                "verify",
                config.with_name("out") / "run-00000.pdf",
                "--data",
                data,
                codes=(0,),
            )
            python = call(partial(fitsheet.fit, data, formula, **dataset, **model))
            row(
                label,
                f"×{size}",
                whole,
                *(f"{cost.seconds:.2f} s" for cost in (*lighter, check, verify, python)),
            )


def scale(work, script):
    row(
        "Files",
        "First run",
        "Largest process",
        "Rerun, unchanged",
        "Rerun, one changed",
        "index.html",
    )
    for files in (1000, 10_000):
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
    suites = {suite.__name__: suite for suite in (workloads, stages, features, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=suites)
    parser.add_argument(
        "--script", default=Path(__file__).with_name("script.py"), help="another yardstick"
    )
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, NumPy {np.__version__}\n")
    with tempfile.TemporaryDirectory() as folder:
        suites[arguments.suite](Path(folder), arguments.script)
