"""Synthetic reports that strain the layout. `python tests/hard_cases.py DIR` writes them."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import fitsheet


def hard_cases(long_rows=30_000):
    rng = np.random.default_rng(7)
    x, e = np.linspace(1, 10, 24), rng.normal(size=24)
    names = [f"Predictor_{k:02}_measured_at_the_outlet_of_the_second_reactor_A" for k in range(40)]
    wide = pd.DataFrame(rng.normal(size=(120, 40)).round(3), columns=names)
    long = rng.gamma(3, 2, long_rows).round(3)
    lots = np.repeat([f"Lot {k + 1}" for k in range(30)], 6)
    kinds = [
        "Control",
        "Treated with the highest dose that the protocol allows, twice",
        "对照",
        "$5_a$",
    ]
    yield "three-points", {"x": [1, 2, 3], "y": [2.1, 3.9, 6.2]}, "y ~ x", {}
    yield "two-points", {"x": [1, 2], "y": [2.1, 3.9]}, "y ~ x", {"calibration": {}}
    yield "perfect", {"x": [1, 2, 3, 4, 5], "y": [3, 5, 7, 9, 11]}, "y ~ x", {}
    yield "mean-only", {"y": e.round(2)}, "y ~ 1", {}
    yield (
        "forty-terms",
        wide.assign(y=(wide.sum(axis=1) + rng.normal(size=120)).round(2)),
        "y ~ .",
        {},
    )
    yield (
        "thirty-groups",
        {"lot": lots, "x": [*range(6)] * 30, "y": rng.normal([*range(6)] * 30, 0.2).round(2)},
        "y ~ x",
        {"group_by": "lot"},
    )
    yield (
        "long",
        {"x": long, "y": (3 + 2 * long + rng.standard_t(6, long_rows)).round(3)},
        "y ~ x",
        {},
    )
    yield (
        "tiny",
        {"x (mol)": x.round(2) * 1e-12, "y (A)": (x + e / 5).round(3) * 1e-12},
        "y ~ x",
        {"calibration": {}},
    )
    yield (
        "huge",
        {"x": x.round(2) * 1e15, "y": (x * x + e).round(2) * 1e15},
        "y ~ x + x^2",
        {"paper": "letter"},
    )
    yield (
        "scripts",
        {
            "Obciążenie (N)": (x + e + [0, 2, 4, 1] * 6).round(2),
            "λ_μέγιστο (µm)": x.round(2),
            "浓度": kinds * 6,
        },
        "Obciążenie ~ λ_μέγιστο * 浓度",
        {"title": "Ζώνη, żółć, 校准 <b>&", "author": "=1+1"},
    )
    yield (
        "separated",
        {"x": [1, 2, 3, 3, 4, 5], "y": [0, 0, 0, 1, 1, 1]},
        "y ~ x",
        {"family": "logistic"},
    )
    yield (
        "untidy",
        {"x": x.round(1), "y": [*(x + e / 3 + 4 * (x == 10)).round(2)[::-1][:-2], "<LOD", None]},
        "y ~ x",
        {
            "exclude": [{"line": 5, "reason": "air bubble"}],
            "predict": [{"x": 12}],
            "accept": {"r2": ">= 0.99"},
        },
    )


def fit_case(columns, formula, keys):
    return fitsheet.fit(pd.DataFrame(columns), formula, **keys)


if __name__ == "__main__":
    for name, *case in hard_cases(1_000_000):
        result = fit_case(*case)
        result.write_pdf(Path(sys.argv[1], f"{name}.pdf"))
        result.write_html(Path(sys.argv[1], f"{name}.html"))
