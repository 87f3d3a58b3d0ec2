"""Draft -> the bytes of each output."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from fitsheet.config.look import Look
from fitsheet.errors import RenderError
from fitsheet.report.calibration import unknowns_csv
from fitsheet.report.carried import COLUMNS, PRINTED, RESULTS, as_json
from fitsheet.report.pages import fill, template
from fitsheet.report.pdf import engine, write_pdf
from fitsheet.report.printed import printed_record
from fitsheet.report.view import build_view
from fitsheet.results.report import Draft, plain
from fitsheet.stages import UNKNOWNS, has_pages


@dataclass(frozen=True, slots=True)
class Rendered:
    files: dict[str, bytes]  # By suffix.
    problem: str = ""  # Why a format is missing. The others are still good.


def warm_up(formats: Collection[str]) -> None:
    """Do the imports and parsing that a first report needs, while its data is being fitted."""
    if has_pages(formats):
        import fitsheet.plots.draw  # noqa: F401

        for name in ("report.html", "base.html", "parts.html", "index.html", "cover.html"):
            template(name)
    if "pdf" in formats:
        with suppress(RenderError):  # Rendering will say so.
            engine()


def render(draft: Draft, look: Look, formats: Collection[str]) -> Rendered:
    report, results = draft.report, as_json(plain(draft.report))
    files = {"json": results} if "json" in formats else {}
    if unknowns := unknowns_csv(report):
        files[UNKNOWNS] = unknowns
    if not has_pages(formats):
        return Rendered(files)

    from fitsheet.plots.draw import draw

    view = build_view(
        report, {k: [draw(chart) for chart in charts] for k, charts in draft.charts.items()}
    )
    values = {
        "view": view,
        "report": report,
        "settings": draft.settings,
        "results_sha256": hashlib.sha256(results).hexdigest(),
        "carries_data": COLUMNS in draft.attachments,
    }

    def attach(root: Any, pages: int) -> dict[str, tuple[bytes, str]]:
        return {
            RESULTS: (results, "Data"),
            **{name: (content, "Source") for name, content in draft.attachments.items()},
            PRINTED: (as_json(printed_record(view, root, pages), indent=None), "Supplement"),
        }

    try:
        if "html" in formats:
            files["html"] = fill("report.html", look, for_pdf=False, **values).encode()
        if "pdf" in formats:
            files["pdf"] = write_pdf(
                fill("report.html", look, for_pdf=True, **values),
                paper=draft.settings.paper,
                extra_css=look.stylesheet,
                created=datetime.fromisoformat(report.created),
                figures=view.figures(),
                attach=attach,
            )
    except RenderError as error:
        return Rendered(files, str(error))
    return Rendered(files)
