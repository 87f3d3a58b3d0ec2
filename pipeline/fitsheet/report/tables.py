"""Tables, with aligned decimals and column widths worked out here.

Fixed widths halve the cost of laying a table out, and make sure that it fits the page.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup, escape

from fitsheet.notation import significant, supported

STATUS_WORDS = {
    "pass": "Pass",
    "warn": "Warning",
    "fail": "Fail",
    "not_assessed": "Not assessed",
    "error": "Error",
    "waiting": "Waiting",
}
_PAGE, _PADDING, _DIGIT = 490.0, 10.0, 4.3  # In points.
_NARROWEST_TEXT = 75.0
_TIGHT = 0.8
_WIDTHS = dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", 0.74) | dict.fromkeys(".,:;() iljtfr[]", 0.55) | {"%": 1.65}
_WHOLE_PART = re.compile(r"^[^\d]*[\d,]*")


def symbols(text: str, pattern: str = "s_y/x") -> Markup:
    """Escape text, and set the subscripts of our own symbols."""
    return Markup(re.sub(rf"\b(?={pattern})(\w)_(y/x|\w)\b", r"\1<sub>\2</sub>", str(escape(text))))


def label(text: str) -> Markup:
    """For text that is all ours, in which S_r and S_t cannot be someone's column."""
    return symbols(text, "s_y/x|S_[rt]")


def _digits_wide(text: str) -> float:
    return sum(_WIDTHS.get(c, 2.1 if c >= "\u2e80" else 1.15 if c.isupper() else 1) for c in text)


@dataclass(frozen=True)
class Column:
    heading: str
    texts: Sequence[str]
    kind: str = "number"  # Or "text", or "status".
    pointers: Sequence[str] = ()  # Where in the results JSON each number comes from.

    def cells(self) -> list[tuple[str, str]]:
        """Return each cell's text and class. Numbers are padded so that their points line up."""
        if self.kind == "status":
            return [(STATUS_WORDS[status], f"text status {status}") for status in self.texts]
        if self.kind == "text":
            return [(text, "text") for text in self.texts]
        tails = [_digits_wide(_WHOLE_PART.sub("", text)) for text in self.texts]
        gaps = [round(2 * (max(tails) - tail)) for tail in tails]
        return [
            (text + "\u2007" * (gap // 2) + "\u202f\u202f" * (gap % 2), "")
            for text, gap in zip(self.texts, gaps, strict=True)
        ]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    note: str = ""

    @cached_property
    def rows(self) -> list[tuple[tuple[str, str], ...]]:
        return list(zip(*(column.cells() for column in self.columns), strict=True))

    @cached_property
    def layout(self) -> tuple[list[float], bool]:
        """Return each column's share of the width in per cent, and whether small type is needed."""
        wanted, flexible = [], []
        for j, column in enumerate(self.columns):
            texts = sorted((row[j][0] for row in self.rows), key=len)[-8:]
            words = [column.heading] if len(column.heading) < 14 else column.heading.split()
            widest = max(
                [*map(_digits_wide, texts), *(min(1.05 * _digits_wide(w), 14) for w in words)]
            )
            wanted.append(widest * _DIGIT + _PADDING)
            flexible.append(column.kind == "text" and wanted[-1] > _NARROWEST_TEXT)
        rigid = sum(w for w, f in zip(wanted, flexible, strict=True) if not f)
        tight = rigid + _NARROWEST_TEXT * sum(flexible) > _PAGE
        page = _PAGE / _TIGHT if tight else _PAGE
        if (spare := page - sum(wanted)) >= 0:
            last_is_prose = flexible[-1]
            widths = [
                w + (min(spare / len(wanted), 14) if last_is_prose else spare / len(wanted))
                for w in wanted
            ]
            widths[-1] += page - sum(widths)
        else:
            room = max(page - rigid, _NARROWEST_TEXT * sum(flexible))
            widths = list(wanted)
            order = sorted((j for j, f in enumerate(flexible) if f), key=lambda j: wanted[j])
            for k, j in enumerate(order):
                widths[j] = min(wanted[j], room / (len(order) - k))
                room -= widths[j]
        return [round(100 * width / sum(widths), 1) for width in widths], tight


@dataclass(frozen=True, slots=True)
class Rows:
    """A list in the results, from which columns are taken."""

    pointer: str
    items: Sequence[Any]

    def number(self, heading: str, key: str, write: Callable[[Any], str] = significant) -> Column:
        return self._column(heading, key, [write(getattr(item, key)) for item in self.items])

    def measured(self, heading: str, key: str) -> Column:
        """A column rounded to what each row's standard error supports."""
        return self._column(
            heading, key, [supported(getattr(i, key), i.std_error) for i in self.items]
        )

    def text(self, heading: str, write: Callable[[Any], str], kind: str = "text") -> Column:
        return Column(heading, list(map(write, self.items)), kind)

    def has(self, key: str) -> bool:
        return any(getattr(item, key, None) is not None for item in self.items)

    def _column(self, heading: str, key: str, texts: list[str]) -> Column:
        return Column(
            heading, texts, pointers=[f"{self.pointer}/{k}/{key}" for k in range(len(texts))]
        )
