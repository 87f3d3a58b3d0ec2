"""The `features` suite of run.py: each feature through each interface, at two sizes."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from measure import FITSHEET, call, fresh_run, measure, row
from synthetic import (
    RANDOM,
    RUN_DATASET,
    RUN_MODEL,
    calibration,
    elements_run,
    formula_of,
    groups,
    regression,
    study,
)

import fitsheet


@dataclass
class Case:
    label: str
    table: pd.DataFrame
    formula: str
    model: dict = field(default_factory=dict)
    dataset: dict = field(default_factory=dict)
    kind: str = "csv"


def tables(size):
    n = 100_000 * size
    rows = regression(n, 10)
    rows = rows.assign(
        w=RANDOM.uniform(0.5, 2, n).round(3),
        hit=1 * (rows.y + RANDOM.logistic(0, 30, n) > rows.y.mean()),
    )
    formula, wide = formula_of(rows), regression(2000 * size, 30 * size)
    yield Case(f"xlsx, {n // 10:,} rows", rows.head(n // 10), formula, kind="xlsx")
    yield Case(f"untidy text, {n:,} rows", rows, formula, kind="untidy")
    yield Case(f"weighted, {n:,} rows", rows, formula, {"weights": "w"})
    yield Case(f"logistic, {n:,} rows", rows, formula_of(rows, "hit"), {"family": "logistic"})
    yield Case(f"{30 * size} columns, {len(wide):,} rows", wide, formula_of(wide))
    yield Case(f"{50 * size} groups", groups(50 * size), "area ~ conc", {}, {"group_by": "g"})


def calibrations(size):
    curve = calibration()
    responses = RANDOM.uniform(0, curve.area.max(), 100 * size).tolist()
    unknowns = [{"name": f"S{k}", "responses": [value]} for k, value in enumerate(responses)]
    keys = {"calibration": {"unknowns": unknowns}}
    yield Case(f"{len(unknowns):,} unknowns", curve, "area ~ conc", keys)
    run = elements_run(2 * size, 40)
    yield Case(f"{2 * size} elements, 40 samples", run, "area ~ conc", RUN_MODEL, RUN_DATASET)


def curves(size):
    x = np.tile(np.repeat(np.geomspace(0.003, 300, 10), 2), 8 * size)
    compound = np.arange(len(x)) // 20
    ec50 = 10 ** RANDOM.uniform(-1, 1, 8 * size)[compound]
    y = RANDOM.normal(2 - 1.9 / (1 + x / ec50), 0.05).round(4)
    plate = pd.DataFrame({"g": [f"C{k}" for k in compound], "x": x, "y": y})
    yield Case(f"{8 * size} 4PL curves", plate, "y ~ x", {"curve": "4pl"}, {"group_by": "g"})
    together = {"curve": "4pl", "by": "g", "shared": ["hill"]}
    yield Case(f"{2 * size} 4PL curves as one", plate.head(40 * size), "y ~ x", together)
    t = np.linspace(0, 50, 10_000 * size)
    decay = pd.DataFrame({"t": t, "y": RANDOM.normal(3 * np.exp(-t / 9) + 1, 0.02)}).round(5)
    typed = {"parameters": ["a", "k", "b"]}
    yield Case(f"typed curve, {len(t):,} rows", decay, "y ~ a * exp(-k * t) + b", typed)


def studies(size):
    true = RANDOM.uniform(20, 120, 500 * size)
    pairs = pd.DataFrame({name: RANDOM.normal(true, 0.04 * true).round(2) for name in "xy"})
    for family in ("deming", "passing_bablok"):
        yield Case(f"{family}, {len(pairs):,} pairs", pairs, "y ~ x", {"family": family})
    levels = regression(1000 * size, 1).assign(g=[f"L{k % (6 * size)}" for k in range(1000 * size)])
    yield Case(f"{6 * size} levels compared", levels, "y ~ g + x0", {"compare_levels": ["g"]})
    month = np.tile([0, 3, 6, 9, 12, 18, 24], 3 * size)
    assay = RANDOM.normal(100 - 0.15 * month, 0.4).round(2)
    batches = pd.DataFrame({"b": [f"B{k // 7}" for k in range(len(month))], "t": month, "y": assay})
    keys = {"shelf_life": {"lower": 95, "batch": "b"}}
    yield Case(f"shelf life, {3 * size} batches", batches, "y ~ t", keys)
    a, b = RANDOM.choice([-1.4, -1, 0, 1, 1.4], (2, 30 * size))
    runs = pd.DataFrame({"a": a, "b": b, "y": RANDOM.normal(80 + a - 3 * a * a - 2 * b * b, 0.5)})
    yield Case(f"optimum, {len(a)} runs", runs, "y ~ a * b + a^2 + b^2", {"optimum": "max"})


def cases():
    for kind in (tables, calibrations, curves, studies):
        for pair in zip(kind(1), kind(10), strict=True):
            yield from pair


def features(work, arguments):
    row("Feature", "run", "HTML only", "check", "verify", "`fitsheet.run`", "`fitsheet.fit`")
    fitsheet.fit(calibration(), "area ~ conc")
    for k, case in enumerate(cases()):
        folder = work / f"feature-{k}"
        config = study(folder, [case.table], case.formula, case.dataset, case.kind, **case.model)
        data = next((folder / "data").iterdir())
        html, whole = fresh_run(config, "--format", "html"), fresh_run(config)
        report = folder / "out" / "run-00000.pdf"
        costs = (
            html,
            measure(FITSHEET, "check", config),
            measure(FITSHEET, "verify", report, "--data", data, codes=(0,)),
            call(partial(fitsheet.run, config, out=folder / "from-python")),
            call(partial(fitsheet.fit, data, case.formula, **case.dataset, **case.model)),
        )
        row(case.label, whole, *(f"{cost.seconds:.2f} s" for cost in costs))
