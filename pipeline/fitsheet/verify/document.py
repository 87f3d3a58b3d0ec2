"""Opening a PDF that may have come from anywhere. Nothing in it is run, fetched or written out."""

import io
import logging
from dataclasses import dataclass
from pathlib import Path

from pypdf import PdfReader

from fitsheet import limits
from fitsheet.errors import ConfigError

_ATTACHMENTS = 500
_HARMLESS = ("/Link", "/Popup")


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    files: dict[str, bytes]
    repeated: list[str]  # Names that are attached more than once.
    annotations: int


def open_pdf(path: Path) -> Document:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        if not path.is_file() or path.stat().st_size > limits.PDF_BYTES:
            raise ConfigError(f"{path} is not a file of at most {limits.PDF_BYTES >> 20} MiB.")
        reader = PdfReader(io.BytesIO(path.read_bytes()))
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
        pages = reader.pages if files else []
        marks = [
            mark.get_object().get("/Subtype") for page in pages for mark in page.annotations or ()
        ]
        text = "\n".join(page.extract_text() for page in pages)
    except ConfigError:
        raise
    except Exception as error:  # pypdf raises whatever a malformed file happens to trip.
        raise ConfigError(f"{path} cannot be read as a PDF ({type(error).__name__}).") from None
    return Document(text, files, repeated, sum(mark not in _HARMLESS for mark in marks))
