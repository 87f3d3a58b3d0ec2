"""The index of a run: a page to browse, a cover sheet to sign, and a CSV to work with."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from fitsheet.batch.columns import figure_columns
from fitsheet.batch.controls import control_charts, control_series, control_table
from fitsheet.batch.entries import Entry, entries_of, gathered_csvs, summary_csv
from fitsheet.batch.job import Outcome
from fitsheet.batch.layout import INDEX, file_name
from fitsheet.batch.status import FileResult, Listing
from fitsheet.batch.trends import trends
from fitsheet.config.features import quantities
from fitsheet.errors import RenderError
from fitsheet.notation import count, listing, natural_order
from fitsheet.report.pages import asset, fill
from fitsheet.report.pdf import write_pdf
from fitsheet.report.tables import PageColumn, PageTable, label

_RANKS = {"error": 0, "fail": 1, "waiting": 2, "warn": 3, "pass": 4}
_TALLY = {
    "error": "not reported",
    "fail": "failed",
    "waiting": "waiting",
    "warn": "with warnings",
    "pass": "passed",
}
_COVER_ROWS, _COVER_TRENDS = 200, 4
_COVER_REASON = 240  # Characters. The index has the whole.
_NOTES, _NAMES = 12, 30  # How many lines a list of notes has, and how many files a line names.


def make_index(run: Listing) -> Outcome:
    entries = list(entries_of(run.files))
    ranked = sorted(entries, key=lambda entry: (entry.closed, _RANKS[entry.row.verdict]))
    statistics = list(dict.fromkeys(name for entry in entries for name in entry.row.statistics))
    charts, more_trends = trends(entries) if run.with_trends else ({}, 0)
    controls, gathered = control_series(entries), gathered_csvs(entries)
    if run.with_trends:
        charts = control_charts(controls, entries) | charts
    notes = [*_not_gathered(run.files, gathered), *run.notes]
    values: dict[str, Any] = {
        "controls": control_table(controls),
        "run": run,
        "created": run.created.isoformat().replace("+00:00", "Z"),
        "verdict": _verdict(run, entries),
        "summary": _summary(ranked, len(run.files)),
        "reasons": [*run.problems, *_first(run.warnings)],
        "notes": {"Replaced reports": _first(_replaced(run.files)), "Notes": _first(notes)},
    }
    files, problem = {"csv": summary_csv(entries, statistics), **gathered}, ""
    tables = [file_name(INDEX, suffix) for suffix in files]
    try:
        if run.with_pdf:
            shown = dict(list(charts.items())[:_COVER_TRENDS])
            table = _cover_table(ranked, statistics)
            files["pdf"] = write_pdf(
                fill("cover.html", run.look, for_pdf=True, table=table, trends=shown, **values),
                paper=run.spec.paper,
                look=run.look,
                created=run.created,
                figures={name: drawing for group in shown.values() for name, drawing in group},
            )
    except RenderError as error:
        # The same cause has been reported for each file already.
        problem = "" if any(f.error == str(error) for f in run.files) else str(error)
    page = fill(
        "index.html",
        replace(run.look, stylesheet=f"{asset('index.css')}{run.look.stylesheet}"),
        for_pdf=False,
        entries=ranked,
        ranks=_RANKS,
        columns=figure_columns(entries),
        choices=_choices(entries),
        trends=charts,
        more_trends=more_trends,
        tables=tables,
        cover=file_name(INDEX, "pdf") if "pdf" in files else "",
        script=asset("index.js"),
        **values,
    )
    return Outcome(files={"html": page.encode(), **files}, error=problem)


def _choices(entries: Sequence[Entry]) -> dict[str, Any]:
    """Return what the index can be filtered by: its models, and the levels of each group column."""
    groups = defaultdict(set)
    for entry in entries:
        for column, level in entry.row.group.items():
            groups[column].add(level)
    return {
        "models": list(dict.fromkeys(entry.row.model for entry in entries if entry.row.model)),
        "groups": {
            column: sorted(sorted(levels), key=natural_order) for column, levels in groups.items()
        },
    }


def _verdict(run: Listing, entries: Sequence[Entry]) -> str:
    present = {entry.row.verdict for entry in entries if not entry.closed}
    if run.problems or present & {"error", "fail"}:
        return "fail"
    return "warn" if run.warnings or present - {"pass"} else "pass"


def _summary(ranked: Sequence[Entry], files: int) -> str:
    def tally(closed: bool) -> list[str]:
        verdicts = Counter(entry.row.verdict for entry in ranked if entry.closed == closed)
        return [f"{n:,} {_TALLY[verdict]}" for verdict, n in verdicts.items()]

    parts = tally(closed=False)
    if closed := sum(entry.closed for entry in ranked):
        parts.append(f"{closed:,} closed after review ({listing(tally(closed=True))})")
    whole = f"{count(len(ranked), 'result')} from {count(files, 'file')}"
    return f"{whole}: {listing(parts)}." if parts else f"{whole}."


def _replaced(files: Sequence[FileResult]) -> list[str]:
    """Return a line for each day and cause, changes of data first and then the latest first."""
    sources = defaultdict(list)
    for file in files:
        for one in file.replacements:
            sources["data" in one.causes, one.date, one.why].append(file.source)
    return [
        f"{date}, because {why}: {listing(dict.fromkeys(names), _NAMES)}."
        for (_, date, why), names in sorted(sources.items(), reverse=True)
    ]


def _not_gathered(files: Sequence[FileResult], suffixes: Iterable[str]) -> Iterator[str]:
    """A closed report is not made again, so its record may be an older one, without its rows."""
    for suffix in suffixes:
        lacking = [
            file.source
            for file in files
            if suffix in file.suffixes
            and (file.outdated or not any(suffix in row.records for row in file.rows))
        ]
        if lacking:
            yield (
                f"{file_name(INDEX, suffix)} lacks the rows of {listing(lacking, _NAMES)}. "
                f"See each report’s own {suffix}."
            )


def _first(notes: Sequence[str]) -> list[str]:
    rest = [f"The log has {len(notes) - _NOTES:,} more."] if len(notes) > _NOTES else []
    return [*notes[:_NOTES], *rest]


def _cover_table(ranked: Sequence[Entry], statistics: Sequence[str]) -> PageTable:
    entries = ranked[:_COVER_ROWS]
    rows = [entry.row for entry in entries]
    columns = [
        PageColumn("File", [entry.file.name or entry.file.source for entry in entries], "text")
    ]
    if len({row.title for row in rows} - {""}) > 1:
        columns.append(PageColumn("Fit", [row.title for row in rows], "text"))
    columns.append(PageColumn("Verdict", [row.verdict for row in rows], "status"))
    columns += [
        PageColumn(
            label(quantities()[name].label),
            [quantities()[name].write(r.statistics.get(name)) for r in rows],
        )
        for name in statistics
    ]
    columns.append(PageColumn("Report", [row.report_id for row in rows], "text"))
    if any(notes := [_cover_note(entry) for entry in entries]):
        columns.append(PageColumn("Notes", notes, "text"))
    rest = (
        f"These are the first {_COVER_ROWS} of {len(ranked):,}, worst first; summary.csv has all."
    )
    return PageTable("", columns if rows else [], rest if len(ranked) > _COVER_ROWS else "")


def _cover_note(entry: Entry) -> str:
    objections = ", ".join(entry.row.objections)
    causes = dict.fromkeys(cause for one in entry.file.replacements for cause in one.causes)
    reason = textwrap.shorten(entry.row.reason, _COVER_REASON, placeholder=" …")
    parts = [objections or reason, entry.file.closed]
    parts.append(f"Replaced ({', '.join(causes)})" if causes else "")
    return ". ".join(part.removesuffix(".") for part in parts if part)
