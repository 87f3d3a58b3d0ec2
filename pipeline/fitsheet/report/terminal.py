"""A report's main figures as plain text."""

from collections.abc import Iterator

from markupsafe import Markup

from fitsheet.config.quantities import LABELS
from fitsheet.notation import listing, near_one, short
from fitsheet.report import estimates
from fitsheet.report.calibration import calibration_tables
from fitsheet.report.tables import STATUS_WORDS, Table
from fitsheet.results.model import ModelResult
from fitsheet.results.report import Report


def as_text(report: Report) -> str:
    parts = ["\n".join(_model(model, titled=len(report.models) > 1)) for model in report.models]
    parts += [f"{failure.title}: {failure.message}" for failure in report.failures]
    return "\n\n".join(parts).replace("\u00a0", " ")


def _model(model: ModelResult, *, titled: bool) -> Iterator[str]:
    if titled:
        yield model.title
    yield model.equation or model.formula
    for table in (
        *estimates.coefficients(model, ""),
        *estimates.requested(model, ""),
        *calibration_tables(model, ""),
    ):
        yield ""
        yield from _table(table)
    figures = [f"n = {model.n:,}"]
    for name in ("s_yx", "r2", "s_r", "s_t", "deviance", "auc"):
        if (value := model.statistics.get(name)) is not None:
            text = near_one(value) if name == "r2" and 0.9999 < value < 1 else short(value)
            figures.append(f"{estimates.statistic_label(model, name)} = {text}")
    yield f"\n{'   '.join(figures)}"
    if model.coverage:
        inside = listing(f"{band.inside:,}" for band in model.coverage.bands)
        yield (
            f"Coverage: {inside} of {model.n:,} points within ±1, 2 and 3 s_y/x "
            f"({STATUS_WORDS[model.coverage.status].lower()})"
        )
    yield f"Cross-check: {model.cross_check.status}. {model.cross_check.detail}"
    yield f"Verdict: {model.verdict}"
    yield from (f"  {LABELS[finding.code]}: {finding.message}" for finding in model.reasons)


def _table(table: Table) -> Iterator[str]:
    columns = []
    for column in table.columns:
        texts = [
            t.striptags() if isinstance(t, Markup) else t for t in (column.heading, *column.texts)
        ]
        pad = str.rjust if column.kind == "number" else str.ljust
        columns.append([pad(text, max(map(len, texts))) for text in texts])
    yield table.title
    yield from ("  " + "  ".join(row).rstrip() for row in zip(*columns, strict=True))
    if table.note:
        yield f"  {table.note}"
