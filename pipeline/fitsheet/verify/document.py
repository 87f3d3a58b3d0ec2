"""Opening a PDF that may have come from anywhere. Nothing in it is run, fetched or written out."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pypdf import PageObject, PdfReader, Transformation

from fitsheet import limits
from fitsheet.errors import ConfigError
from fitsheet.report.fingerprint import unchanged_pages
from fitsheet.typesetting.direction import RIGHT_TO_LEFT
from fitsheet.verify.annotations import Annotation, annotations_on, read_annotation
from fitsheet.verify.ink import Ink, entry, placed

_ATTACHMENTS = 500
_MARGIN = 46  # In points, above and below a report's text.


@dataclass(frozen=True, slots=True)
class Page:
    text: str
    as_written: bool
    hidden: tuple[str, ...] = ()  # Text that is there, but that a reader cannot see.
    annotations: tuple[Annotation, ...] = ()
    unsigned_text: str = ""  # Without what was typed into its margins or sign-off, if only there.


@dataclass(frozen=True, slots=True)
class Document:
    pages: list[Page]
    files: dict[str, bytes]
    repeated: list[str]  # Names that are attached more than once.
    title: str
    saved_anew: bool  # By another program, and not only added to.

    @property
    def text(self) -> str:
        return "\n".join(page.text for page in self.pages)


def open_pdf(path: Path) -> Document:
    try:
        if not path.is_file() or path.stat().st_size > limits.PDF_BYTES:
            raise ConfigError(f"{path} is not a file of at most {limits.PDF_BYTES >> 20} MiB.")
        with _quietly():
            return _read(path, path.read_bytes())
    except ConfigError:
        raise
    except Exception as error:  # pypdf raises whatever a malformed file happens to trip.
        raise ConfigError(f"{path} cannot be read as a PDF ({type(error).__name__}).") from None


def _read(path: Path, content: bytes) -> Document:
    reader = PdfReader(io.BytesIO(content))
    files, repeated, size = {}, [], 0
    for attachment in reader.attachment_list:
        if attachment.name in files:
            repeated.append(attachment.name)
        files[attachment.name] = attachment.content
        size += len(files[attachment.name])
        if size > limits.PDF_BYTES or len(files) + len(repeated) > _ATTACHMENTS:
            raise ConfigError(f"{path} has more attached than a fitsheet report can.")
    if len(reader.pages) > limits.PDF_PAGES:
        raise ConfigError(f"{path} has more than {limits.PDF_PAGES:,} pages.")
    unchanged = unchanged_pages(content, reader)
    pages = [_page(p, k in (unchanged or ())) for k, p in enumerate(reader.pages if files else ())]
    title = str(reader.metadata and reader.metadata.title)
    return Document(pages, files, repeated, title, saved_anew=unchanged is None)


def _page(page: PageObject, as_written: bool) -> Page:
    text, marks = page.extract_text(), annotations_on(page)
    # After a right-to-left word, pypdf also reverses the brackets and signs that follow it.
    reversed_ = re.search(f"[{RIGHT_TO_LEFT}]", text)
    if as_written and not marks and not reversed_:
        return Page(text, as_written)
    ink = Ink(placed(page.cropbox, Transformation()))
    ink.draw(page.get_contents(), entry(page, "/Resources"))
    floor = next(
        (r.box[1] for r in ink.runs if r.text == "Sign-off"), page.mediabox.bottom + _MARGIN
    )
    aside = all(not floor <= y <= page.mediabox.top - _MARGIN for y in ink.other_text)
    return Page(
        ink.own_text if reversed_ and not ink.other_text else text,
        as_written,
        hidden=tuple(run.text for run in ink.runs if run.hidden and not as_written),
        annotations=tuple(read_annotation(mark, page, ink.runs) for mark in marks),
        unsigned_text=ink.own_text if ink.other_text and aside else "",
    )


@contextmanager
def _quietly() -> Iterator[None]:
    """Where the host has set up no logging, Python would print pypdf's remarks on odd files."""
    logger, handler = logging.getLogger("pypdf"), logging.NullHandler()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
