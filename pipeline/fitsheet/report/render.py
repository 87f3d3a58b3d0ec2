"""Draft -> the bytes of each output."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from fitsheet.config.look import Look
from fitsheet.errors import RenderError
from fitsheet.formats import WORKBOOK, has_figures, has_pages
from fitsheet.report.carried import COLUMNS, PRINTED, RESULTS
from fitsheet.report.draft import Draft
from fitsheet.report.figures import figure_outputs
from fitsheet.report.json import as_json, plain
from fitsheet.report.links import Whereabouts
from fitsheet.report.overview import overview_tables
from fitsheet.report.pages import fill, template
from fitsheet.report.pdf import write_pdf
from fitsheet.report.printed import printed_record
from fitsheet.report.spreadsheet import write_workbook
from fitsheet.report.unabridged import every_row
from fitsheet.report.view import build_view
from fitsheet.report.workbook import sheets_of
from fitsheet.source import now

_FONTS_PAGE = '<html lang="en"><title>Fonts</title><h1>Bold</h1><table><td>Regular ↑'


@dataclass(frozen=True, slots=True)
class Rendered:
    files: dict[str, bytes]  # By suffix.
    problem: str = ""  # Why a format is missing. The others are still good.


def warm_up(formats: Collection[str], look: Look, paper: str) -> None:
    """Do the imports and parsing that a first report needs, while its data is being fitted."""
    if has_pages(formats):
        import fitsheet.plots.draw  # noqa: F401

        for name in ("base.html", "fit.html", "parts.html"):
            template(name, look.template)
        for name in ("index.html", "cover.html"):
            template(name)
    if "pdf" in formats:
        with suppress(RenderError):  # Rendering will say so.
            write_pdf(_FONTS_PAGE, paper=paper, look=look, created=now(), figures={})


def render(
    draft: Draft, look: Look, formats: Collection[str], where: Whereabouts | None = None
) -> Rendered:
    """A format that fails costs only itself. Without `where`, the HTML links to nothing."""
    results = as_json(plain(draft.report))
    files = {"json": results} if "json" in formats else {}
    files |= draft.files
    if has_figures(formats):
        files |= figure_outputs(draft.report, draft.unabridged, formats)
    makers: dict[str, Callable[[], bytes]] = {WORKBOOK: partial(_workbook, draft)}
    if has_pages(formats):
        pages = _Pages(draft, look, results)
        # The HTML comes last, so that it links only to what was made.
        makers |= {
            "pdf": pages.pdf,
            "html": lambda: pages.html(where.links(files) if where else []),
        }
    problems = []
    for kind in (kind for kind in makers if kind in formats):
        try:
            files[kind] = makers[kind]()
        except RenderError as error:
            problems.append(str(error))
    return Rendered(files, " ".join(dict.fromkeys(problems)))


def _workbook(draft: Draft) -> bytes:
    report = draft.report
    with every_row():
        overview = list(overview_tables(report, len(report.models))) if report.models[1:] else []
    sheets = sheets_of(report, draft.unabridged, overview)
    return write_workbook(sheets, report.title, datetime.fromisoformat(report.created))


class _Pages:
    """The PDF and the HTML share one view, so that charts are drawn once."""

    def __init__(self, draft: Draft, look: Look, results: bytes) -> None:
        from fitsheet.plots.draw import draw

        self.draft, self.look, self.results = draft, look, results
        self.view = build_view(draft, draw)
        self.values: dict[str, Any] = {
            "view": self.view,
            "report": draft.report,
            "settings": draft.settings,
            "results_sha256": hashlib.sha256(results).hexdigest(),
            "carries_data": COLUMNS in draft.attachments,
        }

    def html(self, links: Sequence[tuple[str, str]]) -> bytes:
        return fill("report.html", self.look, for_pdf=False, links=links, **self.values).encode()

    def pdf(self) -> bytes:
        return write_pdf(
            fill("report.html", self.look, for_pdf=True, **self.values),
            paper=self.draft.settings.paper,
            look=self.look,
            created=datetime.fromisoformat(self.draft.report.created),
            figures=self.view.figures(),
            attach=self._attach,
        )

    def _attach(self, root: Any, pages: int) -> dict[str, tuple[bytes, str]]:
        return {
            RESULTS: (self.results, "Data"),
            **{name: (content, "Source") for name, content in self.draft.attachments.items()},
            PRINTED: (as_json(printed_record(self.view, root, pages), indent=None), "Supplement"),
        }
