"""The index of a run: a page to browse, a cover sheet to sign, and a CSV to work with."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from fitsheet.batch.job import Outcome, Row
from fitsheet.batch.status import Listing
from fitsheet.config.quantities import LABELS
from fitsheet.errors import RenderError
from fitsheet.notation import count, listing, spreadsheet_text
from fitsheet.report.estimates import statistic_text
from fitsheet.report.pages import asset, fill
from fitsheet.report.pdf import write_pdf
from fitsheet.report.tables import Column, Table, label
from fitsheet.results.chart import Drawing
from fitsheet.stages import FORMATS

_RANKS = {"error": 0, "fail": 1, "waiting": 2, "warn": 3, "pass": 4}
_TALLY = {
    "error": "not reported",
    "fail": "failed",
    "waiting": "waiting",
    "warn": "with warnings",
    "pass": "passed",
}
_TRENDS, _TREND_TERMS = 24, 4
_COVER_ROWS, _COVER_TRENDS = 200, 4


def make_index(run: Listing) -> Outcome:
    rows = list(_rows(run))
    ranked = sorted(rows, key=lambda row: _RANKS[row["verdict"]])
    statistics = list(dict.fromkeys(name for row in rows for name in row.get("statistics", ())))
    tally = Counter(row["verdict"] for row in ranked)
    worst = (
        "fail"
        if run.problems or tally["error"] or tally["fail"]
        else "warn"
        if set(tally) - {"pass"}
        else "pass"
    )
    trends, more_trends = _trends(rows)
    values: dict[str, Any] = {
        "run": run,
        "created": run.created.isoformat().replace("+00:00", "Z"),
        "verdict": worst,
        "summary": f"{count(len(rows), 'result')} from {count(len(run.files), 'file')}"
        + (
            f": {listing(f'{n:,} {_TALLY[verdict]}' for verdict, n in tally.items())}."
            if rows
            else "."
        ),
    }
    for row in rows:
        figures = row.get("statistics", {})
        row["figures"] = [
            (figures.get(name), statistic_text(name, figures.get(name))) for name in statistics
        ]
    headings = [label(LABELS[name]) for name in statistics]
    page = fill(
        "index.html",
        run.look,
        for_pdf=False,
        rows=ranked,
        ranks=_RANKS,
        headings=headings,
        trends=trends,
        more_trends=more_trends,
        script=asset("index.js"),
        **values,
    )
    files = {"html": page.encode(), "csv": _summary_csv(rows, statistics)}
    try:
        if run.with_pdf:
            shown = dict(list(trends.items())[:_COVER_TRENDS])
            files["pdf"] = write_pdf(
                fill(
                    "cover.html",
                    run.look,
                    for_pdf=True,
                    table=_cover_table(ranked, headings),
                    trends=shown,
                    **values,
                ),
                paper=run.spec.paper,
                extra_css=run.look.stylesheet,
                created=run.created,
                figures={name: drawing for group in shown.values() for name, drawing in group},
            )
    except RenderError as error:
        # The same cause has been reported for each file already.
        return Outcome(
            files=files, error="" if any(f.error == str(error) for f in run.files) else str(error)
        )
    return Outcome(files=files)


def _rows(run: Listing) -> Iterator[Row]:
    for file in run.files:
        links = {s.split(".")[0]: quote(f"{file.name}.{s}") for s in file.suffixes}
        common = {
            "file": file.source,
            "name": file.name or file.source,
            "links": links,
            "report": next((f"{file.name}.{kind}" for kind in FORMATS if kind in links), ""),
        }
        if file.error:
            verdict = "waiting" if file.state == "waiting" else "error"
            yield common | {
                "model": "",
                "group": {},
                "title": "",
                "verdict": verdict,
                "reason": file.error,
            }
        yield from (common | row for row in file.rows)


def _summary_csv(rows: Sequence[Row], statistics: Sequence[str]) -> bytes:
    terms = list(dict.fromkeys(term for row in rows for term in row.get("coefficients", ())))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            "file",
            "model",
            "group",
            "verdict",
            "n",
            *statistics,
            *(f"estimate: {t}" for t in terms),
            "reason",
            "report",
            "report_id",
        ]
    )
    for row in rows:
        group = "; ".join(f"{key}={value}" for key, value in row["group"].items())
        writer.writerow(
            [
                *map(spreadsheet_text, (row["file"], row["model"], group, row["verdict"])),
                row.get("n"),
                *map(row.get("statistics", {}).get, statistics),
                *map(row.get("coefficients", {}).get, terms),
                *map(spreadsheet_text, (row["reason"], row["report"], row.get("report_id", ""))),
            ]
        )
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _cover_table(ranked: Sequence[Row], headings: Sequence[str]) -> Table:
    rows = ranked[:_COVER_ROWS]
    columns = [Column("File", [row["name"] for row in rows], "text")]
    if len({row["title"] for row in rows} - {""}) > 1:
        columns.append(Column("Fit", [row["title"] for row in rows], "text"))
    columns.append(Column("Verdict", [row["verdict"] for row in rows], "status"))
    columns += [
        Column(heading, [row["figures"][j][1] for row in rows])
        for j, heading in enumerate(headings)
    ]
    columns.append(Column("Report", [row.get("report_id", "") for row in rows], "text"))
    notes = [", ".join(row["objections"]) if "objections" in row else row["reason"] for row in rows]
    if any(notes):
        columns.append(Column("Notes", notes, "text"))
    rest = (
        f"These are the first {_COVER_ROWS} of {len(ranked):,}, worst first; summary.csv has all."
    )
    return Table("", columns if rows else [], rest if len(ranked) > _COVER_ROWS else "")


def _trends(rows: Sequence[Row]) -> tuple[dict[str, list[tuple[str, Drawing]]], int]:
    """Return charts for each model and group that is in several files, and how many have none."""
    series = defaultdict(list)
    for row in rows:
        if "coefficients" in row:
            series[row["title"]].append(row)
    repeated = [(title, runs) for title, runs in series.items() if len(runs) > 1]
    if not repeated:
        return {}, 0

    from fitsheet.plots.draw import draw
    from fitsheet.plots.trend import trend_chart

    trends = {}
    for k, (title, runs) in enumerate(repeated[:_TRENDS]):
        terms = list(dict.fromkeys(term for run in runs for term in run["coefficients"]))[
            :_TREND_TERMS
        ]
        quantities = [(term, [run["coefficients"].get(term) for run in runs]) for term in terms]
        quantities += [
            (LABELS[name], [run["statistics"].get(name) for run in runs])
            for name in list(runs[0]["statistics"])[:2]
        ]
        names, failed = (
            [run["file"].rpartition("/")[2] for run in runs],
            [run["verdict"] == "fail" for run in runs],
        )
        trends[title] = [
            (f"trend-{k}-{j}", draw(trend_chart(name, values, names, failed)))
            for j, (name, values) in enumerate(quantities)
            if any(value is not None for value in values)
        ]
    return trends, len(repeated) - len(trends)
