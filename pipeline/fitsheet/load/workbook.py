"""Workbooks: xlsx, xls and ods."""

import io
import math
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from fitsheet.config.specs import TableSpec
from fitsheet.errors import DataError, nearest
from fitsheet.formula.names import fold
from fitsheet.load.archive import inspect_archive
from fitsheet.load.sheet import UNCALCULATED, Block, Cells, search_lines
from fitsheet.notation import listing
from fitsheet.numerics.wide import Integers

_NUMBERS = (float, int)


class Worksheet:
    encoding: str | None = None
    delimiters: tuple[str | None, ...] = (None,)

    def __init__(self, kind: str, name: str, rows: list[list[Any]]) -> None:
        self.format, self.size, self._rows = kind, len(rows), rows
        self.name: str | None = name
        words = ["\t".join([cell for cell in row if type(cell) is str]) for row in rows]
        self._words = pa.array(words, pa.string())

    def search(self, patterns: Sequence[str]) -> Integers:
        return search_lines(self._words, np.arange(self.size) + 1, patterns)

    def row(self, line: int, delimiter: str | None) -> list[str]:
        return list(map(_text, self._rows[line - 1])) if line <= self.size else []

    def block(
        self, lines: range, columns: Sequence[int], delimiter: str | None, width: int
    ) -> Block:
        rows = self._rows[lines.start - 1 : lines.stop - 1]
        picked = {j: _cells([row[j] if j < len(row) else "" for row in rows]) for j in columns}
        return Block(np.arange(lines.start, lines.stop), np.full(len(rows), width), picked)


def _cells(values: list[Any]) -> Cells:
    typed = np.array([v if type(v) in _NUMBERS else math.nan for v in values], dtype=np.float64)
    text = ["" if type(v) in _NUMBERS else _text(v) for v in values]
    return Cells(pa.chunked_array([text], pa.string()), typed)


def _text(value: Any) -> str:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def read_workbook(content: bytes, spec: TableSpec) -> list[Worksheet]:
    kind, uncalculated = inspect_archive(content) if content.startswith(b"PK") else ("xls", {})
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets = []
        for name in _chosen(names, spec.sheet):
            sheet = book.get_sheet_by_name(name, load_merged_cells=kind != "ods")
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for row, column in uncalculated.get(name, ()):
                rows += [[] for _ in range(row + 1 - len(rows))]
                rows[row] += [""] * (column + 1 - len(rows[row]))
                rows[row][column] = UNCALCULATED
            # A label merged down a column belongs to each row that it spans.
            for (top, left), (bottom, right) in sheet.merged_cell_ranges if kind != "ods" else ():
                for cells in rows[top + 1 : bottom + 1]:
                    if left == right < len(cells):
                        cells[left] = rows[top][left]
            sheets.append(Worksheet(kind, name, rows))
    except CalamineError as error:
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
