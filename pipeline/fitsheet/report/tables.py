"""Tables, with aligned decimals and column widths worked out here.

Fixed widths halve the cost of laying a table out, and make sure that it fits the page.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any

from markupsafe import Markup, escape

from fitsheet.notation import magnitude, p_value, significant, supported, to_place

STATUS_WORDS = {
    "pass": "Pass",
    "warn": "Warning",
    "fail": "Fail",
    "not_assessed": "Not assessed",
    "error": "Error",
    "waiting": "Waiting",
}
_PAGE, _PADDING, _DIGIT = 490.0, 10.0, 4.205  # In points.
_NARROWEST_TEXT = 75.0
_TIGHT = 0.8  # The size of small type.
_LONG = 14  # Rows, from which a table may break across pages.
# Of the report's font, in digits.
_WIDTHS = (
    dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", 0.74)
    | dict.fromkeys(".,:;() iljtfr[]", 0.5)
    | {"%": 1.66, "–": 0.97, "\u202f": 0.24}
)
_WHOLE_PART = re.compile(r"^[^\d]*[\d,]*")


def symbols(text: str, pattern: str = "s_y/x") -> Markup:
    """Escape text, and set the subscripts of our own symbols."""
    return Markup(re.sub(rf"\b(?={pattern})(\w)_(y/x|\w)\b", r"\1<sub>\2</sub>", str(escape(text))))


def label(text: str) -> Markup:
    """For text that is all ours, in which S_r and S_t cannot be someone's column."""
    return symbols(text, "s_y/x|S_[rt]")


def _digits_wide(text: str) -> float:
    return sum(
        _WIDTHS.get(
            c, 2.1 if c >= "\u2e80" else 1.25 if c.isupper() else 1.08 if c.isalpha() else 1
        )
        for c in text
    )


def _blank(digits: float) -> str:
    """Return figure spaces and narrow spaces that are as wide as so many digits."""
    whole, quarters = divmod(max(round(4 * digits), 0), 4)
    return "\u2007" * whole + "\u202f" * quarters


@dataclass(frozen=True)
class Column:
    heading: str
    texts: Sequence[str]
    kind: str = "number"  # Or "text", or "status".
    pointers: Sequence[str] = ()  # Where in the results JSON each number comes from.

    aligned: bool = True  # On the decimal point. Otherwise numbers just end at the right.

    def cells(self, indent: bool) -> list[tuple[str, str]]:
        """Return each cell's text and class. Numbers are padded so that their points line up."""
        text_class = "text after" if indent else "text"
        if self.kind == "status":
            return [
                (STATUS_WORDS[status], f"{text_class} status {status}") for status in self.texts
            ]
        if self.kind == "text":
            return [(text, text_class) for text in self.texts]
        tails = [_digits_wide(_WHOLE_PART.sub("", text)) * self.aligned for text in self.texts]
        longest = max(tails, default=0)
        return [
            (text + _blank(longest - tail), "")
            for text, tail in zip(self.texts, tails, strict=True)
        ]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    note: str = ""

    @cached_property
    def rows(self) -> list[tuple[tuple[str, str], ...]]:
        cells = (column.cells(j in self.after_numbers) for j, column in enumerate(self.columns))
        return list(zip(*cells, strict=True))

    @cached_property
    def lead(self) -> int:
        """How many columns come before the closing run of numbers."""
        return max((j + 1 for j, c in enumerate(self.columns) if c.kind != "number"), default=0)

    @property
    def short(self) -> bool:
        return len(self.rows) < _LONG

    @cached_property
    def ledger(self) -> list[str]:
        """That run as one padded line a row, since a PDF costs by its number of cells."""
        widths, tight = self.layout
        if len(self.rows) < (_LONG if self.lead else 2) or len(self.columns) < self.lead + 2:
            return []
        digits = _PAGE / _DIGIT / sum(widths) / (_TIGHT if tight else 1)
        edges = list(accumulate(width * digits for width in widths[self.lead :]))
        lines = []
        for row in self.rows:
            line, used = "", 0.0
            for (text, _), edge in zip(row[self.lead :], edges, strict=True):
                cell = _blank(edge - used - _digits_wide(text) - 0.1) + text
                line, used = line + cell, used + _digits_wide(cell)
            lines.append(line)
        return lines

    @cached_property
    def after_numbers(self) -> set[int]:
        """Text columns that would otherwise touch the right-aligned numbers before them."""
        numeric = [column.kind == "number" for column in self.columns]
        return {j for j in range(1, len(numeric)) if numeric[j - 1] and not numeric[j]}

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
            wanted.append(widest * _DIGIT + _PADDING * (1 + (j in self.after_numbers)))
            flexible.append(column.kind == "text" and wanted[-1] > _NARROWEST_TEXT)
        rigid = sum(w for w, f in zip(wanted, flexible, strict=True) if not f)
        # Small type if the numbers need it, or if it saves a long table's names from wrapping.
        saves = not self.short and _PAGE < sum(wanted) <= _PAGE / _TIGHT
        tight = saves or rigid + _NARROWEST_TEXT * sum(flexible) > _PAGE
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

    def alike(self, heading: str, key: str) -> Column:
        """A column with the same decimals throughout, and at least four digits in each cell."""
        values = [getattr(item, key) for item in self.items]
        sizes = [magnitude(value) for value in values if value] or [0]
        if min(sizes) < -4 or max(sizes) > 9 or max(sizes) - min(sizes) > 6:
            return self.number(heading, key, lambda value: significant(value, 6))
        place = min(min(sizes) - 3, max(sizes) - 5)
        return self._column(heading, key, [to_place(value, place, 0) for value in values])

    def p_values(self) -> Column:
        return replace(self.number("p", "p_value", p_value), aligned=False)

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
