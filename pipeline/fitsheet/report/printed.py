"""A record of what the pages say, attached so that `verify` can check them in any later release."""

from collections.abc import Iterator
from typing import Any

from markupsafe import Markup

from fitsheet.report.view import View

_INLINE = {"a", "b", "br", "code", "em", "i", "img", "small", "span", "strong", "sub", "sup"}


def compact(text: str) -> str:
    """Text comes out of a PDF with other spaces and line breaks than went in."""
    return "".join(text.split()).casefold()


def printed_record(view: View, root: Any, pages: int) -> dict[str, Any]:
    """`blocks` is all the text; `figures` ties numbers in some of it to places in the results."""
    blocks = [text for text in _blocks(root.find("body")) if text]
    on_pages = set(map(compact, blocks))
    rows = []
    for table in view.tables():
        for k, row in enumerate(table.rows):
            cells = [
                text.striptags() if isinstance(text, Markup) else text.strip() for text, _ in row
            ]
            pointers = [column.pointers[k] if column.pointers else "" for column in table.columns]
            rows.append((cells, pointers))
    for section in view.sections:
        # Words and coefficients take turns in an equation.
        parts = section.model.equation_parts
        estimate = f"models/{section.index}/coefficients/{{}}/estimate"
        rows.append((list(parts), [estimate.format(k // 2) * (k % 2) for k in range(len(parts))]))
    return {
        "blocks": blocks + [word for drawing in view.figures().values() for word in drawing.words],
        "verdict": next((_text(p) for p in root.iter("p") if p.get("class") == "outcome"), ""),
        "repeated": [" ".join(map(_text, row)) for head in root.iter("thead") for row in head],
        "footers": [
            f"fitsheet report {view.report.id} page {k + 1} of {pages}" for k in range(pages)
        ],
        "figures": [
            [cells, pointers]
            for cells, pointers in rows
            if any(pointers) and compact("".join(cells)) in on_pages
        ],
    }


def _text(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())


def _blocks(element: Any) -> Iterator[str]:
    if element.tag == "tr" and len(element) == 1:  # Lines of a ledger.
        yield from (" ".join(line.split()) for line in "".join(element.itertext()).splitlines())
    elif element.tag == "tr":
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
