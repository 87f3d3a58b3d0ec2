"""Tables: their cells, and the shares of the page that their columns want.

The shares are reckoned for the report's own font, which halves the cost of laying a table out.
Where they do not hold the text, the PDF's typesetter measures it instead.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from fitsheet.notation import PLAIN, magnitude, p_value, significant, supported, to_place
from fitsheet.typesetting.glyphs import legible

STATUS_WORDS = {
    "pass": "Pass",
    "warn": "Warning",
    "fail": "Fail",
    "not_assessed": "Not assessed",
    "error": "Error",
    "waiting": "Waiting",
}
_PAGE, _PADDING, _DIGIT = 490.0, 10.0, 4.205  # In points.
_HALF_PAGE = 236.0
_NARROWEST_TEXT = 75.0
_TIGHT = 0.8  # The size of small type.
_BOLD = 1.12  # How much wider a status is set.
_LONG = 14  # Rows, from which a table may break across pages.
# Of the report's font, in digits.
_WIDTHS = (
    dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", 0.74)
    | dict.fromkeys(".,:;() iljtfr[]", 0.5)
    | {"%": 1.66, "–": 0.97}
)
# Cells of one class share their computed styles, which those with a style attribute do not.
_INSET_STEP, _INSET_CLASSES = 0.25, range(1, 41)
INSET_STYLES = " ".join(
    f".inset{k} {{ padding-right: {k * _INSET_STEP}ch !important }}" for k in _INSET_CLASSES
)
_WHOLE_PART = re.compile(r"^[^\d]*[\d,]*")
_NUMBER = re.compile(r"[−+]?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?(×10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?%?")


def symbols(text: str, pattern: str = "s_y/x") -> Markup:
    """Escape text, and set the subscripts of our own symbols."""
    return Markup(re.sub(rf"\b(?={pattern})(\w)_(y/x|\w)\b", r"\1<sub>\2</sub>", str(escape(text))))


def label(text: str) -> Markup:
    """For text that is all ours, in which S_r and S_t cannot be someone's column."""
    return symbols(text, "s_y/x|S_[rt]")


def words_of(text: str) -> str:
    """Drop the markup of our own symbols. Users' text never has any."""
    return text.striptags() if isinstance(text, Markup) else text.strip()


@lru_cache(maxsize=4096)
def _digits_wide(text: str) -> float:
    return sum(
        _WIDTHS.get(
            c, 2.1 if c >= "\u2e80" else 1.25 if c.isupper() else 1.08 if c.isalpha() else 1
        )
        for c in text
    )


def pasteable(text: str) -> str:
    """Write a number as a spreadsheet reads one: −1.2×10⁻⁵ would paste as text, unlike -1.2e-5."""
    if not _NUMBER.fullmatch(text):
        return text
    return text.replace("×10", "e").replace(",", "").translate(PLAIN)


class Cell(NamedTuple):
    text: str
    classes: str
    inset: float = 0  # Digits of CSS padding on the right, which line the decimal points up.

    def attributes(self, for_pdf: bool) -> str:
        if self.classes or not self.inset:
            return f' class="{self.classes}"' if self.classes else ""
        if for_pdf and (steps := round(self.inset / _INSET_STEP)) in _INSET_CLASSES:
            return f" class=inset{steps}"
        return f' style="padding-right:{self.inset}ch"'


@dataclass(frozen=True)
class PageColumn:
    heading: str
    texts: Sequence[str]
    kind: str = "number"  # Or "text", or "status".
    pointers: Sequence[str] = ()  # Where in the results JSON each number comes from.

    aligned: bool = True  # On the decimal point. Otherwise numbers just end at the right.
    minor: bool = False  # It follows from the others, so a table beside a figure does without.

    def cells(self, indent: bool, for_pdf: bool) -> list[Cell]:
        text_class = "text after" if indent else "text"
        if self.kind == "status":
            return [Cell(STATUS_WORDS[s], f"{text_class} status {s}") for s in self.texts]
        texts = list(map(legible, self.texts)) if for_pdf else self.texts
        if self.kind == "text":
            return [Cell(text, text_class) for text in texts]
        texts = texts if for_pdf else list(map(pasteable, texts))
        tails = [_digits_wide(_WHOLE_PART.sub("", text)) * self.aligned for text in texts]
        longest = max(tails, default=0)
        return [
            Cell(text, "", round(longest - tail, 2))
            for text, tail in zip(texts, tails, strict=True)
        ]


@dataclass(frozen=True)
class PageTable:
    title: str
    columns: Sequence[PageColumn]
    note: str = ""
    as_line: bool = False  # The PDF runs its one row on as text, each figure after its heading.
    width: float = _PAGE

    def cells(self, for_pdf: bool) -> list[tuple[Cell, ...]]:
        return self._printed if for_pdf else self._cells(for_pdf=False)

    def _cells(self, for_pdf: bool) -> list[tuple[Cell, ...]]:
        columns = (c.cells(j in self.after_numbers, for_pdf) for j, c in enumerate(self.columns))
        return list(zip(*columns, strict=True))

    @cached_property
    def rows(self) -> list[tuple[tuple[str, str], ...]]:
        """Each cell's text and class, as the PDF has them."""
        return [tuple((cell.text, cell.classes) for cell in row) for row in self._printed]

    @cached_property
    def _printed(self) -> list[tuple[Cell, ...]]:
        return self._cells(for_pdf=True)

    @property
    def short(self) -> bool:
        return len(self._printed) < _LONG

    @cached_property
    def row_classes(self) -> list[str]:
        """Rows are striped, and the first and last few of a long table stay together."""
        last = len(self._printed)
        kept = () if self.short else (2, 3, last - 1, last)
        return [
            f"{'even' * (k % 2 == 0)} {'kept' * (k in kept)}".strip() for k in range(1, last + 1)
        ]

    @cached_property
    def after_numbers(self) -> set[int]:
        """Text columns that would otherwise touch the right-aligned numbers before them."""
        numeric = [column.kind == "number" for column in self.columns]
        return {j for j in range(1, len(numeric)) if numeric[j - 1] and not numeric[j]}

    @property
    def wraps_on_phone(self) -> bool:
        """Whether its right side would be out of view. A table of bare numbers can scroll."""
        return len(self.columns) > 4 and any(c.kind != "number" for c in self.columns)

    def halved(self) -> "PageTable | None":
        """Return the table as it stands beside a figure, if it fits there."""
        half = replace(self, columns=[c for c in self.columns if not c.minor], width=_HALF_PAGE)
        return half if sum(half.wanted) <= _HALF_PAGE / _TIGHT else None

    @cached_property
    def wanted(self) -> list[float]:
        """Each column's width in points, if none of its cells is to wrap."""
        wanted = []
        for j, column in enumerate(self.columns):
            cells = sorted((row[j] for row in self._printed), key=lambda c: len(c.text) + c.inset)
            heading = legible(column.heading)
            words = [heading] if len(heading) < 14 else heading.split()
            widest = max(
                [
                    *(_digits_wide(cell.text) + cell.inset for cell in cells[-8:]),
                    *(min(1.05 * _digits_wide(word), 14) for word in words),
                ]
            )
            widest *= _BOLD if column.kind == "status" else 1
            wanted.append(widest * _DIGIT + _PADDING * (1 + (j in self.after_numbers)))
        return wanted

    @cached_property
    def layout(self) -> tuple[list[float], bool]:
        """Return each column's share of the width in per cent, and whether small type is needed."""
        wanted, width = self.wanted, self.width
        flexible = [
            column.kind == "text" and w > _NARROWEST_TEXT
            for column, w in zip(self.columns, wanted, strict=True)
        ]
        rigid = sum(w for w, f in zip(wanted, flexible, strict=True) if not f)
        # Small type if the numbers need it, or if it saves a long table's names from wrapping.
        saves = not self.short and width < sum(wanted) <= width / _TIGHT
        tight = saves or rigid + _NARROWEST_TEXT * sum(flexible) > width
        page = width / _TIGHT if tight else width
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


def across_pages(stub: PageColumn, columns: Sequence[PageColumn]) -> Iterator[Sequence[PageColumn]]:
    """Deal columns evenly into as few tables as will hold them, each beside the same stub."""
    first, *widths = (
        min(width, 1.5 * _NARROWEST_TEXT) for width in PageTable("", [stub, *columns]).wanted
    )
    size = len(columns)
    for tables in range(1, len(columns) + 1):
        size = -(-len(columns) // tables)
        if all(first + sum(widths[k : k + size]) <= _PAGE for k in range(0, len(widths), size)):
            break
    for start in range(0, len(columns), size or 1):
        yield columns[start : start + size]


@dataclass(frozen=True, slots=True)
class Rows:
    """A list in the results, from which columns are taken."""

    pointer: str
    items: Sequence[Any]

    def number(
        self, heading: str, key: str, write: Callable[[Any], str] = significant
    ) -> PageColumn:
        return self._column(heading, key, [write(getattr(item, key)) for item in self.items])

    def alike(self, heading: str, key: str) -> PageColumn:
        """A column with the same decimals throughout, and at least four digits in each cell."""
        values = [getattr(item, key) for item in self.items]
        sizes = [magnitude(value) for value in values if value] or [0]
        if min(sizes) < -4 or max(sizes) > 9 or max(sizes) - min(sizes) > 6:
            return self.number(heading, key, lambda value: significant(value, 6))
        place = min(min(sizes) - 3, max(sizes) - 5)
        return self._column(heading, key, [to_place(value, place, 0) for value in values])

    def p_values(self) -> PageColumn:
        return replace(self.number("p", "p_value", p_value), aligned=False)

    def measured(self, heading: str, key: str) -> PageColumn:
        """A column rounded to what each row's standard error supports."""
        return self._column(
            heading, key, [supported(getattr(i, key), i.std_error) for i in self.items]
        )

    def text(self, heading: str, write: Callable[[Any], str], kind: str = "text") -> PageColumn:
        return PageColumn(heading, list(map(write, self.items)), kind)

    def has(self, key: str) -> bool:
        return any(getattr(item, key, None) is not None for item in self.items)

    def _column(self, heading: str, key: str, texts: list[str]) -> PageColumn:
        return PageColumn(
            heading, texts, pointers=[f"{self.pointer}/{k}/{key}" for k in range(len(texts))]
        )
