"""Rows that splitting hides: those with another delimiter, and those inside a quoted cell."""

import re
from collections.abc import Iterator

import numpy as np

from fitsheet.arrays import Integers
from fitsheet.load.delimited import DELIMITERS, SPACES, DelimitedText, split_line
from fitsheet.load.grid import Grid, same_series
from fitsheet.load.numbers import looks_numeric
from fitsheet.load.sheet import matches

_BESIDE_A_DECIMAL_COMMA = r"[;\t|] *[-+−]?[\d.]+,\d|\d,\d+ *[;\t|]"

_ENCLOSED = re.compile(r'"([^"]*)"')
_UNIT = re.compile(r'(?<=\d)(?: [^\d\s,;|"]{1,8}|%)$')


def otherwise_delimited(grid: Grid) -> list[int]:
    """Return the rows that hold the table's numbers only if they are split at something else."""
    table, width = grid.table, len(grid.table.header.names)
    if width < 2 or not grid.some.any() or not len(rows := _unsplit(grid)):
        return []
    own = table.delimiter or ""
    others = [d for d in DELIMITERS if d[0] != own[:1]]
    label = grid.cells(int(grid.some.argmax()))[0]
    proven: dict[int, bool] = {}
    for row, line in zip(rows.tolist(), grid.block.lines[rows].tolist(), strict=True):
        if isinstance(table.sheet, DelimitedText):
            text = table.sheet.line(line).rstrip(own)  # A spreadsheet pads what it cannot split.
        elif len(filled := list(filter(None, grid.cells(row)))) == 1 or own:
            text = " ".join(filled)
        else:
            continue
        enclosed = _ENCLOSED.fullmatch(text)  # So a spreadsheet saves a row pasted into one cell.
        text = enclosed[1] if enclosed else text
        for delimiter in DELIMITERS if enclosed else others:
            spaced = delimiter.startswith(SPACES)
            if delimiter not in text or (spaced and own and own in text):
                continue
            cells = [cell.strip() for cell in split_line(text, delimiter)]
            if not _has_readings(grid, cells) or (
                spaced and any(map(looks_numeric, cells[width:]))
            ):
                continue
            if grid.complete[row]:  # As ctrl;2,5 is, with a group and a whole number.
                sure = grid.names_a_level(cells)
            else:
                several = sum(map(looks_numeric, cells)) > 1
                sure = several or same_series(cells[0], label) or grid.names_a_level(cells)
            if sure or not (spaced or grid.complete[row] or re.search("[:=]", cells[0])):
                proven[row] = sure
                break
    # By itself, a word and a number are a footer.
    return [row for row, sure in proven.items() if sure or row - 1 in proven or row + 1 in proven]


def _unsplit(grid: Grid) -> Integers:
    """Return the rows without a number, and those whose numbers may be halves of others."""
    table, found = grid.table, ~grid.some
    if not isinstance(text := table.sheet, DelimitedText):
        return np.flatnonzero(found)
    if table.delimiter in (";", "\t", "|"):
        found &= grid.block.widths != len(table.header.names)
    elif table.delimiter == ",":
        rows = np.flatnonzero(grid.some if len(grid.measured) == 1 else grid.some & ~grid.complete)
        if len(rows) and any(
            text.holds(mark, range(table.line + 1, table.stop)) for mark in ";\t|"
        ):
            lines = text.lines(range(1, table.stop)).take(grid.block.lines[rows] - 1)
            found[rows] = matches(lines, _BESIDE_A_DECIMAL_COMMA)
    return np.flatnonzero(found)


def _has_readings(grid: Grid, cells: list[str]) -> bool:
    reaches = len(cells) > max(grid.measured)
    cells = [_UNIT.sub("", cell) for cell in cells]
    numbers = reaches and any(map(looks_numeric, grid.in_numbers(cells)))
    return numbers and not grid.words_in_numbers(cells)


def swallowed(grid: Grid) -> Iterator[int]:
    """Yield the lines of quoted cells that would be rows, if the quotes were stray marks."""
    table, lines = grid.table, grid.block.lines
    text, delimiter = table.sheet, table.delimiter
    if not (isinstance(text, DelimitedText) and delimiter) or grid.size == table.stop - lines[0]:
        return

    def is_row(line: int) -> bool:
        cells = [cell.strip() for cell in table.row(line)]
        if not grid.measured:
            return len(cells) >= len(table.header.names)
        return _has_readings(grid, cells)

    stops = np.append(lines[1:], table.stop)
    for row in np.flatnonzero(stops - lines > 1).tolist():
        first, stop = int(lines[row]), int(stops[row])
        if (grid.some[row] or not grid.measured) and not is_row(first):
            stop -= 1  # The readings on its last line are its own.
        for line in filter(is_row, range(first + 1, stop)):
            # Prose has a space after each comma, where the file's own cells have none.
            inner, outer = text.line(line), text.line(first).partition('"')[0]
            prose = inner.count(delimiter) == inner.count(f"{delimiter} ")
            if not prose or f"{delimiter} " in outer or delimiter not in outer:
                yield line
