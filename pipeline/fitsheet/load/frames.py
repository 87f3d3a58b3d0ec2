"""Tables whose columns have types already: Parquet files and DataFrames.

Rows are numbered as if the table were saved as CSV, so the first is line 2.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet import limits
from fitsheet.errors import DataError
from fitsheet.load.sheet import Block, Cells, Strings
from fitsheet.numerics.wide import Integers

if TYPE_CHECKING:
    import pandas as pd


class Frame:
    name: str | None = None
    encoding: str | None = None
    delimiters: tuple[str | None, ...] = (None,)

    def __init__(
        self, kind: str, names: list[str], rows: int, read: Callable[[int], Strings]
    ) -> None:
        if rows > limits.ROWS:
            raise DataError(f"It has more than {limits.ROWS:,} rows.", "Split it.")
        self.format, self.size, self._names, self._read = kind, rows + 1, names, read

    def search(self, patterns: Sequence[str]) -> Integers:
        return np.array([1])

    def row(self, line: int, delimiter: str | None) -> list[str]:
        return self._names if line == 1 else []

    def block(
        self, lines: range, columns: Sequence[int], delimiter: str | None, width: int
    ) -> Block:
        picked = {}
        for j in columns:
            try:
                picked[j] = _cells(self._read(j))
            except (pa.ArrowException, OSError) as error:
                raise DataError(f"The column {self._names[j]!r} cannot be read: {error}.") from None
        return Block(np.arange(lines.start, lines.stop), np.full(len(lines), width), picked)


def _cells(column: Strings) -> Cells:
    kind = column.type
    if pa.types.is_dictionary(kind):
        declared = pc.cast(column.combine_chunks().dictionary, pa.string()).to_pylist()
        levels = tuple(dict.fromkeys(filter(None, (" ".join(text.split()) for text in declared))))
        return Cells(pc.cast(column, pa.string()).fill_null(""), levels=levels)
    if pa.types.is_duration(kind):
        column = pc.divide(pc.cast(pc.cast(column, pa.duration("us"), safe=False), pa.int64()), 1e6)
    elif pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        column = pc.cast(column, pa.string())  # So that 0.1 stays 0.1, not 0.10000000149.
    elif not (pa.types.is_floating(kind) or pa.types.is_integer(kind)):
        return Cells(pc.cast(column, pa.string()).fill_null(""))
    # A copy, as the caller may go on to edit its DataFrame.
    typed = pc.cast(column, pa.float64(), safe=False).to_numpy().copy()
    text = pa.repeat("", len(typed))
    if (infinite := np.isinf(typed)).any():
        text, typed = pc.if_else(infinite, "inf", text), np.where(infinite, np.nan, typed)
    return Cells(pa.chunked_array([text]), typed)


def read_parquet(content: bytes) -> Frame:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(content))
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"The Parquet file is damaged ({error}).", "Export it again.") from None
    meta, names = file.metadata, file.schema_arrow.names
    unpacked = sum(meta.row_group(k).total_byte_size for k in range(meta.num_row_groups))
    if unpacked > limits.UNPACKED_BYTES:
        raise DataError(
            f"It unpacks to more than {limits.UNPACKED_BYTES >> 20:,} MiB.", "Split it."
        )
    return Frame("parquet", names, meta.num_rows, lambda j: file.read([names[j]]).column(0))


def from_dataframe(frame: "pd.DataFrame") -> Frame:
    def read(j: int) -> Strings:
        column = frame.iloc[:, j]
        try:
            return pa.chunked_array(pa.table({"column": pa.array(column)}).column(0))
        except (pa.ArrowException, OverflowError):  # Numbers and text such as "<LOD" together.
            return pa.chunked_array([column.astype("string").fillna("").tolist()], pa.string())

    return Frame("DataFrame", list(map(str, frame.columns)), len(frame), read)
