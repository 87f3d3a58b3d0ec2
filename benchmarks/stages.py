"""The `stages` suite of run.py: our loading and fits against the library calls they replace."""

from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from measure import call, row, side_by_side
from scipy import stats
from synthetic import RANDOM, formula_of, regression, save_untidy

import fitsheet
from fitsheet import catalogue, pipeline
from fitsheet.config.settings import single_model
from fitsheet.config.wanted import bind
from fitsheet.design.frame import build_frame
from fitsheet.formula.names import Header


def stages(work, arguments):
    row("Stage", "Library", "fitsheet", "Ratio")
    for cases in (loading(work), long_fits(), wide_fits(), plate(), pairs()):
        for label, *runs in cases:
            library, own = (
                cost.seconds for cost in side_by_side(3, *(partial(call, run) for run in runs))
            )
            row(label, f"{library:.2f} s", f"{own:.2f} s", f"{library / own:.2f}×")


def our_fit(table, formula, **keys):
    """Return the fit alone, of rows that are already read."""
    settings = single_model(formula, keys)
    (dataset,), (study,) = pipeline.read(table, settings), settings.analyses
    spec = study.models["fit"]
    frame = build_frame(bind(spec, study, Header(dataset.columns)), dataset.table)
    return partial(catalogue.feature(catalogue.FAMILIES, spec.family).fit, frame)


def their_fit(model, table, response, *more):
    x = sm.add_constant(table.filter(like="x").to_numpy())
    return lambda: model(table[response], x, *more).fit().bse


def loading(work):
    table = regression(1_000_000, 10)
    table.to_csv(work / "clean.csv", index=False)
    save_untidy(table, work / "untidy.csv")
    settings = single_model(formula_of(table), {})
    for name in ("clean", "untidy"):
        path = work / f"{name}.csv"
        yield (
            f"load 1,000,000 × 11, {name}",
            partial(pd.read_csv, work / "clean.csv"),
            lambda path=path: pipeline.read(path.read_bytes(), settings),
        )


def long_fits():
    table = regression(1_000_000, 10)
    table = table.assign(
        w=RANDOM.uniform(0.5, 2, len(table)).round(3),
        hit=1 * (table.y + RANDOM.logistic(0, 30, len(table)) > table.y.mean()),
    )
    yield "fit 1,000,000 × 10", their_fit(sm.OLS, table, "y"), our_fit(table, formula_of(table))
    yield (
        "the same, weighted",
        their_fit(sm.WLS, table, "y", table.w),
        our_fit(table, formula_of(table), weights="w"),
    )
    yield (
        "the same, logistic",
        their_fit(sm.GLM, table, "hit", sm.families.Binomial()),
        our_fit(table, formula_of(table, "hit"), family="logistic"),
    )


def wide_fits():
    for predictors in (100, 300):
        table = regression(20_000, predictors)
        yield (
            f"fit 20,000 × {predictors}",
            their_fit(sm.OLS, table, "y"),
            our_fit(table, formula_of(table)),
        )


def sigmoid(x, y0, yinf, ec50, hill):
    return yinf + (y0 - yinf) / (1 + (x / ec50) ** hill)


def plate(curves=384):
    """lmfit starts from the true values, and finds the 95% limits. Ours is the whole analysis."""
    import lmfit  # Here, so that the other suites run without it.

    x, model = np.repeat(np.geomspace(0.003, 300, 10), 2), lmfit.Model(sigmoid)
    true = [
        {"y0": 0.1, "yinf": 2, "ec50": 10 ** RANDOM.uniform(-1, 1), "hill": RANDOM.uniform(0.7, 2)}
        for _ in range(curves)
    ]
    readings = [RANDOM.normal(sigmoid(x, **values), 0.05).round(4) for values in true]
    table = pd.concat(pd.DataFrame({"g": f"C{k}", "x": x, "y": y}) for k, y in enumerate(readings))

    def theirs():
        for y, values in zip(readings, true, strict=True):
            model.fit(y, x=x, **values).conf_interval(sigmas=[0.95])

    ours = partial(fitsheet.fit, table, "y ~ x", curve="4pl", group_by="g")
    yield f"{curves} 4PL curves, with profile limits", theirs, ours


def pairs():
    true = RANDOM.uniform(20, 120, 5000)
    table = pd.DataFrame({name: RANDOM.normal(true, 0.04 * true).round(2) for name in "xy"})
    yield (
        "Passing-Bablok, 5,000 pairs",
        partial(stats.theilslopes, table.y, table.x),
        our_fit(table, "y ~ x", family="passing_bablok"),
    )
