"""HTML -> PDF/A, with WeasyPrint. Any complaint from it fails the PDF, never silently."""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from typing import Any

from fitsheet.config.look import Look
from fitsheet.errors import RenderError
from fitsheet.report.boxes import add_figures, refit_tables
from fitsheet.report.tables import INSET_STYLES
from fitsheet.results.chart import Drawing
from fitsheet.tuning import with_room
from fitsheet.typesetting.engine import Engine, engine, typesetting

_OPTIONS = {"pdf_variant": "pdf/a-3u", "pdf_tags": True}
_LAYOUTS = 5  # One is the rule. A table that does not fit takes one or two more.
# The columns' widths are reckoned for our own font, so under a lab's styles they are measured.
_MEASURED = "table { table-layout: auto }"
# Ligatures would make some words unsearchable. Our own fonts are declared without them, since
# WeasyPrint leaks a little memory for each line that has this style.
_NO_LIGATURES = "html { font-variant-ligatures: none }"

# From the page's element tree and its number of pages: file name -> content and relationship.
Attach = Callable[[Any, int], Mapping[str, tuple[bytes, str]]]


def write_pdf(
    page: str,
    *,
    paper: str,
    look: Look,
    created: datetime,
    figures: Mapping[str, Drawing],
    attach: Attach | None = None,
) -> bytes:
    tools = engine(look.stylesheet)
    # Only now is WeasyPrint known to load.
    from fitsheet.typesetting.defaults import PlainHTML
    from fitsheet.typesetting.packing import pack

    kind = tools.weasyprint.HTML if look.altered else PlainHTML

    def typeset() -> bytes:
        html = kind(string=page, url_fetcher=tools.fetcher)
        further = _stylesheet(tools, _further_styles(paper, look))
        document = _lay_out(tools, html, [tools.stylesheet, further])
        add_figures(document, figures)
        attached = attach(html.etree_element, len(document.pages)) if attach else {}
        attachments = [
            tools.weasyprint.Attachment(
                file_obj=io.BytesIO(content),
                name=name,
                url_fetcher=tools.fetcher,
                created=created,
                modified=created,
                relationship=relationship,
            )
            for name, (content, relationship) in attached.items()
        ]
        content: bytes = document.write_pdf(attachments=attachments, finisher=pack, **_OPTIONS)
        return content

    with _without_complaint():
        return with_room(typeset)


def _further_styles(paper: str, look: Look) -> str:
    styles = [f"@page {{ size: {paper} }}", INSET_STYLES, _NO_LIGATURES * look.altered]
    if look.stylesheet:
        # A word broken by a hyphen would no longer be the one that `verify` looks for.
        styles += [_MEASURED, look.stylesheet, "* { hyphens: manual !important }"]
    return " ".join(styles)


def _lay_out(tools: Engine, html: Any, stylesheets: list[Any]) -> Any:
    for _ in range(_LAYOUTS):
        document = html.render(stylesheets=stylesheets, font_config=tools.fonts, **_OPTIONS)
        if not refit_tables(document):
            return document
    raise RenderError(
        "No PDF was written, as a table is wider than the page.",
        "Remove the widths and the !important sizes that extra.css gives to tables.",
    )


@lru_cache(maxsize=8)
def _stylesheet(tools: Engine, text: str) -> Any:
    with _without_complaint():
        return tools.weasyprint.CSS(string=text, font_config=tools.fonts, url_fetcher=tools.fetcher)


@contextmanager
def _without_complaint() -> Iterator[None]:
    with typesetting() as complaints:
        yield
    if complaints:
        problem = re.sub(r"data:[^\s'\"]{40,}", "(an embedded image)", complaints[0])
        raise RenderError(
            f"No PDF was written: {problem[:300]}", "Check the logo and the templates."
        )
