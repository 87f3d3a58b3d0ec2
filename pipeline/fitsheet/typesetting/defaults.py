"""WeasyPrint's default styles, without those of list markers and footnotes.

It works these out for every element, though only a list item or a note can have them. Our own
templates have neither, so their pages come out the same, byte for byte.
"""

from copy import copy
from typing import Any

import weasyprint

_OF_LISTS_AND_NOTES = frozenset(
    ("marker", "footnote-call", "footnote-marker", "note-call", "note-marker", "note-callback")
)


class _Matcher:
    def __init__(self, whole: Any) -> None:
        self.whole = whole

    def match(self, element: Any) -> list[Any]:
        return [rule for rule in self.whole.match(element) if rule[2] not in _OF_LISTS_AND_NOTES]


class PlainHTML(weasyprint.HTML):  # type: ignore[misc]
    """If WeasyPrint stops asking for its styles this way, the pages only take longer."""

    def _ua_stylesheets(self, *arguments: Any) -> list[Any]:
        sheets = [copy(sheet) for sheet in super()._ua_stylesheets(*arguments)]
        for sheet in sheets:
            sheet.matcher = _Matcher(sheet.matcher)
        return sheets
