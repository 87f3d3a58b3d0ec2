"""A record of what the pages say, attached so that `verify` can check them in any later release."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from fitsheet.report.tables import words_of
from fitsheet.report.view import View
from fitsheet.typesetting.direction import RIGHT_TO_LEFT
from fitsheet.typesetting.glyphs import legible

_UNRELIABLE = re.compile(
    f"[\\s\u00ad\u200b-\u200f\u2060\ufeff\ufffd\x00-\x1f\x7f-\x9f{RIGHT_TO_LEFT}]+"
)
_INLINE = {"a", "b", "br", "code", "em", "i", "img", "small", "span", "strong", "sub", "sup"}


def compact(text: str) -> str:
    """Drop what does not come out of a PDF as it went in: spaces, invisibles and reversed words."""
    return _UNRELIABLE.sub("", text).casefold()


def printed_record(view: View, root: Any, pages: int) -> dict[str, Any]:
    """`blocks` is all the text; `figures` ties numbers in some of it to places in the results."""
    blocks = [text for text in _blocks(root.find("body")) if text]
    on_pages = set(map(compact, blocks))
    rows = []
    for table in view.tables():
        for k, row in enumerate(table.rows):
            cells = [words_of(text) for text, _ in row]
            pointers = [column.pointers[k] if column.pointers else "" for column in table.columns]
            if table.as_line:
                names = [words_of(column.heading) for column in table.columns]
                cells = [f"{table.title}." * bool(table.title), *_in_turn(names, cells)]
                pointers = ["", *_in_turn([""] * len(pointers), pointers)]
            rows.append((cells, pointers))
    for fit in view.fits:
        # Words and coefficients take turns in an equation.
        parts = list(map(legible, fit.model.equation_parts))
        estimate = f"models/{fit.index}/coefficients/{{}}/estimate"
        rows.append((parts, [estimate.format(k // 2) * (k % 2) for k in range(len(parts))]))
    headings = (" ".join(map(_text, row)) for head in root.iter("thead") for row in head)
    drawn = [word for drawing in view.figures().values() for word in drawing.words]
    return {
        "blocks": blocks + drawn,
        "drawn": len(drawn),
        "verdict": next((_text(p) for p in root.iter("p") if p.get("class") == "outcome"), ""),
        "repeated": [*dict.fromkeys(headings), *_picture_words(root)],
        "footers": [
            f"fitsheet report {view.report.id} page {k + 1} of {pages}" for k in range(pages)
        ],
        "figures": [
            [cells, pointers]
            for cells, pointers in rows
            if any(pointers) and compact("".join(cells)) in on_pages
        ],
    }


def _in_turn(first: list[str], second: list[str]) -> list[str]:
    return [text for pair in zip(first, second, strict=True) for text in pair]


def _picture_words(root: Any) -> Iterator[str]:
    """A logo in SVG may have text of its own, such as an accreditation number."""
    for picture in root.iter("img"):
        kind, _, content = picture.get("src", "").partition(",")
        if kind == "data:image/svg+xml;base64":
            with suppress(ValueError, ElementTree.ParseError):  # The renderer reports a broken one.
                yield from map(
                    _text, ElementTree.fromstring(base64.b64decode(content)).iterfind(".//{*}text")
                )


def _text(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())


def _blocks(element: Any) -> Iterator[str]:
    if element.tag == "tr":
        yield " ".join(map(_text, element))
    elif all(child.tag in _INLINE for child in element):
        yield (
            _text(element)
            if isinstance(element.tag, str) and element.tag not in ("style", "script")
            else ""
        )
    else:
        yield (element.text or "").strip()
        for child in element:
            yield from _blocks(child)
            yield (child.tail or "").strip()
