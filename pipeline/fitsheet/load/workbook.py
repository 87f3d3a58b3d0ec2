"""Workbooks: xlsx, xls and ods."""

import io
import re
import struct
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from fitsheet.arrays import Integers
from fitsheet.config.specs import TableSpec
from fitsheet.errors import DataError, nearest
from fitsheet.formula.names import fold
from fitsheet.load.archive import inspect_archive
from fitsheet.load.native import Percent, cells_of, text_of
from fitsheet.load.overlay import Overlay, Place
from fitsheet.load.sheet import Block, Cells, search_lines
from fitsheet.load.xls import inspect_xls
from fitsheet.notation import listing

_PLAIN = {float, int, Percent}
_ISO_DURATION = re.compile(r"(-?)PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")


class Worksheet:
    encoding: str | None = None
    delimiters: tuple[str | None, ...] = (None,)

    def __init__(
        self,
        kind: str,
        name: str,
        rows: list[list[Any]],
        merges: Sequence[tuple[Place, Place]] = (),
    ) -> None:
        self._merges: dict[int, list[tuple[int, int]]] = {}
        for (top, left), (bottom, right) in merges:
            if left == right and top < len(rows):
                self._merges.setdefault(left, []).append((top, bottom))
                for cells in rows[top + 1 : bottom + 1]:
                    if left < len(cells):
                        cells[left] = rows[top][left]
        self.format, self.size, self._rows = kind, len(rows), rows
        self.name: str | None = name
        words = ["\t".join([cell for cell in row if type(cell) is str]) for row in rows]
        # A row that starts with a number is no comment, whatever its first word.
        for k in [k for k, text in enumerate(words) if text and type(rows[k][0]) is not str]:
            words[k] = f"0\t{words[k]}"
        self._words = pa.array(words, pa.string())

    def search(self, patterns: Sequence[str]) -> Integers:
        return search_lines(self._words, np.arange(self.size) + 1, patterns)

    def row(self, line: int, delimiter: str | None) -> list[str]:
        return [text_of(_value(cell)) for cell in self._rows[line - 1]] if line <= self.size else []

    def block(
        self, lines: range, columns: Sequence[int], delimiter: str | None, width: int
    ) -> Block:
        picked = {j: self._column(slice(lines.start - 1, lines.stop - 1), j) for j in columns}
        return Block(np.arange(lines.start, lines.stop), np.full(len(lines), width), picked)

    def _column(self, rows: slice, j: int) -> Cells:
        values = [row[j] if j < len(row) else "" for row in self._rows[rows]]
        if not _PLAIN.issuperset(map(type, values)):
            values = [
                value
                if type(value) in _PLAIN or (type(value) is str and "PT" not in value)
                else _value(value)
                for value in values
            ]
        cells = cells_of(values)
        if j not in self._merges:
            return cells
        merges = np.arange(self.size)
        for top, bottom in self._merges[j]:
            merges[top : bottom + 1] = top
        return replace(cells, merges=merges[rows])


def _value(value: Any) -> Any:
    """Name an error, and restore a duration of a day or more, which calamine gives otherwise."""
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, str) and (found := _ISO_DURATION.fullmatch(value)):
        span = timedelta(hours=int(found[2]), minutes=int(found[3]), seconds=float(found[4]))
        return -span if found[1] else span
    if isinstance(value, date) and value.year in (1900, 1904):  # The zeros of the two calendars.
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        if value.year == 1904:
            return moment - datetime(1904, 1, 1)
        # Excel counts a 29 February 1900, which calamine gives as the 28th.
        if (value.month, value.day) != (2, 28):
            return moment - datetime(1899, 12, 31 if value.month < 3 else 30)
    return value


def read_workbook(content: bytes, spec: TableSpec) -> list[Worksheet]:
    kind, overlays = inspect_archive(content) if content.startswith(b"PK") else ("xls", {})
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if kind == "xls":
            overlays = dict(zip(book.sheet_names, inspect_xls(content), strict=False))
        sheets = []
        for name in _chosen(names, spec.sheet):
            sheet = book.get_sheet_by_name(name, load_merged_cells=kind != "ods")
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            overlay = overlays.get(name, Overlay())
            overlay.apply(rows)
            merges = overlay.merges if kind == "ods" else sheet.merged_cell_ranges
            sheets.append(Worksheet(kind, name, rows, merges))
    except (CalamineError, struct.error) as error:
        raise DataError(
            f"The workbook cannot be opened ({error}).",
            "It may be damaged, too large, or locked with a password. Save the table again.",
        ) from None
    return sheets


def _chosen(names: list[str], wanted: str | None) -> list[str]:
    if wanted is None:
        return names
    if found := [name for name in names if fold(name) == fold(wanted)]:
        return found
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return [names[int(wanted) - 1]]
    hint = nearest(wanted, names) or f"The sheets are {listing(map(repr, names))}."
    raise DataError(f"There is no sheet {wanted!r}.", hint)
