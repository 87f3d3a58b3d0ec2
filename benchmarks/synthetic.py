"""Synthetic inputs for the benchmarks."""

import json

import numpy as np
import pandas as pd

RANDOM = np.random.default_rng(2027)


def calibration():
    """Eight levels, each measured two to four times."""
    conc = np.tile(np.geomspace(1, 200, 8).round() * RANDOM.uniform(0.1, 10), RANDOM.integers(2, 5))
    area = RANDOM.uniform(10, 5000) * (conc + RANDOM.normal(0, conc.max() / 200, len(conc)))
    return pd.DataFrame({"conc": conc.round(3), "area": area.round(2)}).sort_values("conc")


def groups(number):
    return pd.concat(calibration().assign(g=f"G{k}") for k in range(number))


def elements_run(elements=20, samples=40):
    """Eight standards and the samples, with a row for each element. Scatter is 1% of the signal."""
    conc = np.append([0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10], np.full(samples, np.nan))
    known = np.isfinite(conc)
    labels = [f"Std {k + 1}" if k < 8 else f"Well {k - 7}" for k in range(len(conc))]
    rows = pd.DataFrame({"Label": labels, "Type": np.where(known, "Std", "Sample"), "conc": conc})

    def element(name):
        true = np.where(known, conc, 10 ** RANDOM.uniform(-1, 0.9, len(conc)))
        area = RANDOM.uniform(1e3, 1e5) * true * RANDOM.normal(1, 0.01, len(conc))
        return rows.assign(Element=name, area=area.round(1))

    return pd.concat(element(f"E{k + 1:02}") for k in range(elements))


RUN_DATASET = {"where": {"Type": "Std"}, "group_by": ["Element"]}
RUN_MODEL = {
    "weights": "1/conc^2",
    "calibration": {"samples": {"where": {"Type": "Sample"}, "name": "Label"}},
}


def regression(rows, predictors):
    x = RANDOM.normal(0, 10, (rows, predictors)) + RANDOM.uniform(-50, 50, predictors)
    table = pd.DataFrame(x).add_prefix("x")
    return table.assign(y=x @ RANDOM.normal(size=predictors) + RANDOM.normal(0, 5, rows)).round(5)


def formula_of(table, response="y"):
    return f"{response} ~ {' + '.join(name for name in table if name.startswith('x'))}"


def save_untidy(table, path):
    """With a preamble, semicolons, decimal commas and a few censored cells."""
    lines = table.to_csv(sep=";", decimal=",", index=False).splitlines()
    for row in RANDOM.integers(1, len(lines), 20):
        lines[row] = lines[row].rpartition(";")[0] + ";n.d."
    path.write_text("\n".join(["Synthetic run", "Operator;QC", "", *lines]))


def study(folder, tables, formula, dataset=None, kind="csv", **model):
    """Write tables and a config for them, and return the config's path."""
    (folder / "data").mkdir(parents=True)
    for number, table in enumerate(tables):
        path = folder / "data" / f"run-{number:05}.{'csv' if kind == 'untidy' else kind}"
        if kind == "untidy":
            save_untidy(table, path)
        else:
            (table.to_excel if kind == "xlsx" else table.to_csv)(path, index=False)
    config = {
        "datasets": {"runs": {"path": "data", **(dataset or {})}},
        "models": {"fit": {"formula": formula, **model}},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    return folder / "config.yaml"
