"""Telling data rows from what else stands under a header: units, notes and further tables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fitsheet.errors import DataError
from fitsheet.load.delimited import SPACES
from fitsheet.load.locate import Location
from fitsheet.load.markers import Markers, is_error
from fitsheet.load.numbers import looks_numeric, read_numbers
from fitsheet.load.sheet import UNCALCULATED, Block
from fitsheet.load.summaries import find_summaries
from fitsheet.numerics.wide import Floats, Integers, Mask
from fitsheet.results.data import Skipped

_UNITS_ROWS = 3
_SECTION = re.compile(r"\[.+\]")
_RULE = re.compile(r"[-=_*+]{3,}")


@dataclass(frozen=True, slots=True)
class Layout:
    rows: Integers  # Positions of the data rows in the block.
    units: dict[int, str]
    skipped: tuple[Skipped, ...]


def find_layout(
    table: Location, block: Block, measured: Mapping[int, Floats], markers: Markers
) -> Layout:
    """`measured` holds the numbers of each needed column that is numeric."""
    scan = _Scan(table, block, measured, markers)
    scan.mark_comments()
    scan.mark_blanks_and_end()
    scan.mark_units_and_notes()
    summaries = find_summaries(table, block, measured, scan.is_data)
    for row, (label, doubtful) in summaries.items():
        scan.skip(row, f"summary row ({label})", doubtful)
    scan.mark_footer()
    rows = np.flatnonzero(scan.is_data)
    _check_widths(table, block, rows, scan.complete)
    return Layout(rows, scan.units, _merged(scan.skipped))


class _Scan:
    def __init__(
        self, table: Location, block: Block, measured: Mapping[int, Floats], markers: Markers
    ) -> None:
        self.table, self.block, self.measured, self.markers = table, block, measured, markers
        size = len(block.lines)
        self.some, self.complete = np.zeros(size, bool), np.full(size, bool(measured))
        for values in measured.values():
            present = ~np.isnan(values)
            self.some |= present
            self.complete &= present
        self.is_data = np.ones(size, bool)
        self.blank: list[int] = []
        self.units: dict[int, str] = {}
        self.skipped: list[Skipped] = []
        self._levels: dict[int, set[str]] = {}

    def cells(self, row: int) -> list[str]:
        return [cell.strip() for cell in self.table.row(int(self.block.lines[row]))]

    def skip(self, row: int, reason: str, doubtful: bool = False) -> None:
        line = int(self.block.lines[row])
        self.is_data[row] = False
        self.skipped.append(Skipped(line, line, reason, doubtful))

    def mark_comments(self) -> None:
        """Where most rows start with #, it numbers them; where few do, it comments them out."""
        lines = self.table.sheet.search([r"^\s*(?:#|//)"])
        rows = np.flatnonzero(np.isin(self.block.lines, lines)) if len(lines) else lines
        numbering = 2 * self.some[rows].sum() > self.some.sum()
        for row in rows.tolist():
            cells = self.cells(row)
            first = next(filter(None, cells), "")
            numbered = numbering or re.fullmatch(r"#\d+", first)
            if cells[0] and not is_error(first) and not (self.some[row] and numbered):
                self.skip(row, "comment", doubtful=bool(self.some[row]))

    def mark_blanks_and_end(self) -> None:
        first = int(self.some.argmax())
        gap = -2  # The latest row that was blank, or a title.
        for row in np.flatnonzero(~self.some & self.is_data).tolist():
            cells = self.cells(row)
            filled = list(filter(None, cells))
            if all(map(_RULE.fullmatch, filled)):
                self.is_data[row] = False
                self.blank.append(row)
            elif self.measured and row > first and self._starts_a_table(row, cells, gap == row - 1):
                self._end_at(row)
                break
            if len(filled) < 2 or not self.is_data[row]:
                gap = row

    def mark_units_and_notes(self) -> None:
        numbered = np.flatnonzero(self.some & self.is_data)
        first, last = numbered[[0, -1]].tolist() if len(numbered) else (0, len(self.some))
        for row in np.flatnonzero(~self.some & self.is_data).tolist():
            cells = self.cells(row)
            filled = list(filter(None, cells))
            if (not self.measured and len(cells) > 1) or self._names_a_level(cells):
                continue
            if row < min(first, _UNITS_ROWS) and self._holds_units(cells):
                width = len(self.table.header.names)
                aligned = self.table.delimiter != SPACES or len(cells) == width
                self.units = {j: _bare_unit(c) for j, c in enumerate(cells) if aligned} | self.units
                self.skip(row, "units")
            elif len(filled) == 1 and not self._is_measurement(cells):
                spans = len(cells) > 1 and first < row < last and not self._text_in_numbers(cells)
                if not spans:
                    self.skip(row, "note", doubtful=first < row < last)

    def mark_footer(self) -> None:
        """Under the last full row, tell remarks and `key, value` pairs from unfinished data."""
        if not self.complete[self.is_data].any():
            return
        last = int(np.flatnonzero(self.complete & self.is_data)[-1])
        apart = min((row for row in self.blank if row > last), default=len(self.some))
        names = self.table.header.names
        for row in (np.flatnonzero(self.is_data[last:]) + last).tolist()[1:]:
            if row < apart and self.some[row]:
                continue
            cells = self.cells(row)
            filled = list(filter(None, cells))
            if looks_numeric(filled[0]) or self._names_a_level(cells):
                continue
            unlike_data = len(cells) < len(names) or not any(self._in_numbers(cells))
            if self._text_in_numbers(cells) or (row > apart and unlike_data):
                self.skip(row, "note", doubtful=len(filled) >= max(len(names), 3))

    def _in_numbers(self, cells: list[str]) -> list[str]:
        return [cells[j] if j < len(cells) else "" for j in self.measured]

    def _text_in_numbers(self, cells: list[str]) -> bool:
        return any(
            not (self.markers.no_number(cell) or looks_numeric(cell) or cell == UNCALCULATED)
            for cell in self._in_numbers(cells)
        )

    def _is_measurement(self, cells: list[str]) -> bool:
        return any(self._in_numbers(cells)) and not self._text_in_numbers(cells)

    def _holds_units(self, cells: list[str]) -> bool:
        if any(looks_numeric(cell) and cell != "1" for cell in cells):
            return False
        unitless = not cells[0].strip("-") and set(self._in_numbers(cells)) <= {"", "-"}
        return unitless or (self._text_in_numbers(cells) and len(cells) > 1)

    def _names_a_level(self, cells: list[str]) -> bool:
        """Say whether a category of the analysis has a value here that it has in rows of data."""
        for j in self.block.columns.keys() - self.measured.keys():
            if j not in self._levels:
                texts = self.block.columns[j].take(np.flatnonzero(self.some)).distinct()[0]
                self._levels[j] = set(texts) - {""}
            if j < len(cells) and cells[j] in self._levels[j]:
                return True
        return False

    def _starts_a_table(self, row: int, cells: list[str], after_gap: bool) -> bool:
        """A header follows a gap, and has distinct words over the numbers below it."""
        filled = list(filter(None, cells))
        if len(filled) == 1:
            return bool(_SECTION.fullmatch(filled[0]))
        words = {c for c in filled if not looks_numeric(c) and not self.markers.no_level(c)}
        if not after_gap or len(words) < len(filled) or self._names_a_level(cells):
            return False
        for below in map(self.cells, range(row + 1, min(row + 1 + _UNITS_ROWS, len(self.some)))):
            headings = [cells[j : j + 1] for j, cell in enumerate(below) if looks_numeric(cell)]
            if headings:
                named = [
                    h
                    for h in headings
                    if any(h) and not (len(h[0]) > 2 and self.markers.no_number(h[0]))
                ]
                return 2 * len(named) > len(headings)
        return False

    def _end_at(self, row: int) -> None:
        first, last = self.block.lines[[row, -1]].tolist()
        self.is_data[row:] = False
        self.skipped = [skipped for skipped in self.skipped if skipped.first_line < first]
        self.skipped.append(Skipped(first, last, "another table or section"))


def _bare_unit(cell: str) -> str:
    match = re.fullmatch(r"\(([^()]*)\)|\[(.*)\]|-+", cell)
    return (match[1] or match[2] or "").strip("-") if match else cell


def _merged(skipped: list[Skipped]) -> tuple[Skipped, ...]:
    runs: list[Skipped] = []
    for item in sorted(skipped, key=lambda item: item.first_line):
        last = runs[-1] if runs else None
        alike = last and (last.reason, last.doubtful) == (item.reason, item.doubtful)
        if last and alike and last.last_line + 1 == item.first_line:
            runs[-1] = Skipped(last.first_line, item.last_line, item.reason, item.doubtful)
        else:
            runs.append(item)
    return tuple(runs)


def _check_widths(table: Location, block: Block, rows: Integers, complete: Mask) -> None:
    """Refuse rows whose cells may have slipped into the wrong columns."""
    width, widths = len(table.header.names), block.widths[rows]
    spaced = (table.delimiter or "").startswith(SPACES)
    if not (widths > width).any() and not (spaced and (widths < width).any()):
        return
    lines = range(table.line + 1, table.stop)
    edge = table.sheet.block(lines, (width - 1, width), table.delimiter, width).columns
    last, extra = (~np.isnan(read_numbers(edge[j]))[rows] for j in (width - 1, width))
    texts, codes = edge[width].distinct()
    spills = np.array([bool(text) for text in texts])[codes][rows]
    ends_in_numbers = last[~spills].any() if not spills.all() else True
    slipped = spills & (extra | (last & ~ends_in_numbers))
    hint = "Give every column a name in the header, and quote cells that hold the separator."
    # Only commas and spaces turn up inside cells, and a writer that quotes protects them.
    quotes = table.line in table.sheet.search(['"']).tolist()
    if (table.delimiter != "," and not spaced) or quotes:
        slipped &= spills.all() and (widths == width + 1).all()
    if spaced and last.any():
        slipped |= (widths < width) & complete[rows]
        hint = (
            "With spaces between columns, each row needs one cell for each name; type NA in a gap."
        )
    if slipped.any():
        row = rows[slipped.argmax()]
        raise DataError(
            f"Line {block.lines[row]} has {block.widths[row]} cells but the header has {width}, "
            "so it is ambiguous which cell belongs to which column.",
            hint,
        )
