"""The yardstick: a plain report, as a scientist would script it on the same libraries.

python script.py DATA_DIR FORMULA OUT_DIR [JOBS]
"""

import base64
import io
import sys
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from jinja2 import Template
from matplotlib.figure import Figure
from scipy import stats
from weasyprint import HTML

LAYOUT = Template("""<!doctype html><meta charset="utf-8"><title>{{ title }}</title>
<body style="font: 9pt sans-serif"><h1>{{ title }}</h1>
{% for name, frame in frames %}<h2>{{ name }}</h2>
{{ frame.to_html(float_format="%.5g") }}{% endfor %}
<img style="width: 100%" src="data:image/png;base64,{{ picture }}">""")


def six_plots(rows, s):
    figure = Figure(figsize=(7, 8), layout="constrained")
    rows = rows.assign(
        row=rows.index,
        root=np.sqrt(rows.standardised.abs()),
        quantile=stats.norm.ppf((np.arange(len(rows)) + 0.5) / len(rows)),
        ordered=np.sort(rows.standardised),
    )
    pairs = (
        "fitted:observed fitted:residual quantile:ordered fitted:root "
        "leverage:standardised row:cook"
    )
    for panel, pair in zip(figure.subplots(3, 2).flat, pairs.split(), strict=True):
        x, y = pair.split(":")
        panel.plot(rows[x], rows[y], "o", ms=3)
        panel.set(xlabel=x, ylabel=y)
        for k in (1, 2, 3, -1, -2, -3) if y == "residual" else ():
            panel.axhline(k * s, color="grey", lw=0.5)
    figure.savefig(picture := io.BytesIO(), dpi=200)
    return base64.b64encode(picture.getvalue()).decode()


def report(path, formula, out):
    fit = sm.formula.ols(formula, pd.read_csv(path)).fit()
    influence, s = fit.get_influence(), fit.scale**0.5
    rows = pd.DataFrame(
        {"observed": fit.model.endog, "fitted": fit.fittedvalues, "residual": fit.resid}
    )
    rows["standardised"] = influence.resid_studentized_internal
    rows["leverage"], rows["cook"] = influence.hat_matrix_diag, influence.cooks_distance[0]
    figures = {
        "n": fit.nobs,
        "s": s,
        "r2": fit.rsquared,
        "adjusted r2": fit.rsquared_adj,
        "F": fit.fvalue,
    }
    figures["normality p"] = stats.shapiro(fit.resid[:5000]).pvalue
    figures["constant variance p"] = sm.stats.het_breuschpagan(fit.resid, fit.model.exog)[1]
    figures["Durbin-Watson"] = sm.stats.durbin_watson(fit.resid)
    figures |= {f"within {k} s": (fit.resid.abs() <= k * s).mean() for k in (1, 2, 3)}
    terms = pd.DataFrame(
        {"estimate": fit.params, "error": fit.bse, "t": fit.tvalues, "p": fit.pvalues}
    )
    frames = [
        ("Fit", pd.Series(figures).to_frame("value")),
        ("Coefficients", terms.join(fit.conf_int())),
        ("Analysis of variance", sm.stats.anova_lm(fit)),
        ("First rows", rows.head(50)),
    ]
    page = LAYOUT.render(title=path.stem, frames=frames, picture=six_plots(rows, s))
    (out / f"{path.stem}.html").write_text(page, encoding="utf-8")
    HTML(string=page).write_pdf(out / f"{path.stem}.pdf")


if __name__ == "__main__":
    data, formula, out, *jobs = sys.argv[1:]
    Path(out).mkdir(parents=True, exist_ok=True)
    work = [(path, formula, Path(out)) for path in sorted(Path(data).glob("*.csv"))]
    if jobs:
        with Pool(int(jobs[0])) as pool:
            pool.starmap(report, work, chunksize=1)
    else:
        for arguments in work:
            report(*arguments)
