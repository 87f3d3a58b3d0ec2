"""HTML -> PDF/A, with WeasyPrint. Any complaint from it fails the PDF, never silently."""

import io
import logging
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fitsheet.errors import RenderError
from fitsheet.notation import listing
from fitsheet.report.pages import asset
from fitsheet.results.chart import Drawing

_POINTS_PER_PIXEL = 0.75
_MISSING_GLYPH = re.compile(
    r'\.notdef glyph rendered for Unicode string unsupported by fonts: "(.*)" \((U\+\w+)\)',
    re.DOTALL,
)
_INSTALL = {
    "darwin": "Run `brew install pango`.",
    "win32": (
        "Install Pango from MSYS2 (UCRT64), and set WEASYPRINT_DLL_DIRECTORIES to its bin folder."
    ),
}
_DEBIAN = (
    "On Debian or Ubuntu: `sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 "
    "libharfbuzz-subset0`."
)

# From the page's element tree and its number of pages: file name -> content and relationship.
Attach = Callable[[Any, int], Mapping[str, tuple[bytes, str]]]


@dataclass(frozen=True, slots=True)
class _Engine:
    weasyprint: Any
    fonts: Any
    fetcher: Any
    stylesheet: Any


@cache
def engine() -> _Engine:
    """Load WeasyPrint, the fonts and the stylesheet, once for each process."""
    try:
        with redirect_stdout(io.StringIO()):  # It prints its own advice before it raises.
            import weasyprint
            from weasyprint.text.fonts import FontConfiguration
    except OSError:
        raise RenderError(
            "No PDF was written, as the Pango library is not installed.",
            f"{_INSTALL.get(sys.platform, _DEBIAN)} HTML and JSON do not need it.",
        ) from None
    matplotlib = find_spec("matplotlib")  # For its DejaVu font, without the cost of importing it.
    assert matplotlib and matplotlib.origin
    folders = {
        "own-fonts": Path(str(files("fitsheet.templates"))) / "fonts",
        "symbol-fonts": Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf",
    }
    css = asset("common.css").unescape() + asset("print.css").unescape()
    for name, folder in folders.items():
        css = css.replace(f'"{name}/', f'"{folder.as_uri()}/')
    fonts = FontConfiguration()
    stylesheet = weasyprint.CSS(
        string=css, font_config=fonts, url_fetcher=weasyprint.URLFetcher(allowed_protocols={"file"})
    )
    # Everything that a config or template can influence may load data: URLs and nothing else.
    return _Engine(weasyprint, fonts, weasyprint.URLFetcher(allowed_protocols={"data"}), stylesheet)


@lru_cache(maxsize=8)
def _extra_stylesheet(text: str) -> Any:
    tools = engine()
    with _complaints():
        return tools.weasyprint.CSS(string=text, font_config=tools.fonts, url_fetcher=tools.fetcher)


def write_pdf(
    page: str,
    *,
    paper: str,
    extra_css: str,
    created: datetime,
    figures: Mapping[str, Drawing],
    attach: Attach | None = None,
) -> bytes:
    tools = engine()
    stylesheets = [tools.stylesheet, _extra_stylesheet(f"@page {{ size: {paper} }} {extra_css}")]
    options = {"pdf_variant": "pdf/a-3u", "pdf_tags": True}
    with _complaints():
        html = tools.weasyprint.HTML(string=page, url_fetcher=tools.fetcher)
        document = html.render(stylesheets=stylesheets, font_config=tools.fonts, **options)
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
        content: bytes = document.write_pdf(
            attachments=attachments,
            finisher=lambda done, pdf: _paint(done, pdf, figures),
            **options,
        )
    return content


def _paint(document: Any, pdf: Any, figures: Mapping[str, Drawing]) -> None:
    """Draw each figure's shapes in the box that its image took. The image has its tag and words."""
    import pydyf

    for page, reference in zip(document.pages, pdf.page_references, strict=True):
        shapes = []
        for name, box in page.anchors.items():
            if name in figures:
                left, top, right, bottom = (value * _POINTS_PER_PIXEL for value in box)
                base = page.height * _POINTS_PER_PIXEL - bottom
                place = f"q {right - left:.3f} 0 0 {bottom - top:.3f} {left:.3f} {base:.3f} cm"
                shapes += [place.encode(), figures[name].pdf, b"Q"]
        if shapes:
            # First in the page's content, so that words are set on top of the shapes.
            entry = pdf.objects[int(reference.split()[0])]
            packed = zlib.compress(b"\n".join([b"/Artifact BMC", *shapes, b"EMC"]), level=3)
            stream = pydyf.Stream([packed], {"Filter": "/FlateDecode"})
            pdf.add_object(stream)
            entry["Contents"] = pydyf.Array([stream.reference, entry["Contents"]])


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        # Without harfbuzz-subset the PDF is as good, only slower to make.
        if "HarfBuzz-Subset" not in (message := record.getMessage()):
            self.messages.append(message)


@contextmanager
def _complaints() -> Iterator[None]:
    logger, collector = logging.getLogger("weasyprint"), _Collector()
    logger.addHandler(collector)
    try:
        yield
    finally:
        logger.removeHandler(collector)
    glyphs = {
        f"{m[1]!r} ({m[2]})": None
        for text in collector.messages
        if (m := _MISSING_GLYPH.search(text))
    }
    if glyphs:
        raise RenderError(
            f"No PDF was written, as no installed font has {listing(glyphs, 5)}.",
            "Install one that does; fonts-droid-fallback covers Chinese, Japanese and Korean.",
        )
    if collector.messages:
        problem = re.sub(r"data:[^\s'\"]{40,}", "(an embedded image)", collector.messages[0])
        raise RenderError(
            f"No PDF was written: {problem[:300]}", "Check the logo and the templates."
        )
