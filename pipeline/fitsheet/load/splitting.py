"""Many lines of text -> columns of cells, with no Python call for a line or a cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitsheet.arrays import Integers
from fitsheet.load.sheet import Block, Cells, Strings

_NEWLINE, _QUOTE = b'\n"'


@dataclass(frozen=True, slots=True)
class Split:
    """The cells of some rows, end to end."""

    cells: Strings
    starts: Integers  # Where each row starts among them, and where the last ends.
    step: int = 1  # 2 where the delimiters still stand between them.

    @classmethod
    def of_lists(cls, rows: Strings) -> "Split":
        return cls(rows.values, rows.offsets.to_numpy().astype(np.int64))

    def pick(self, lines: Integers, columns: Sequence[int]) -> Block:
        """Short rows get empty cells."""
        widths = np.diff(self.starts) // self.step
        narrowest, picked = widths.min(initial=2**30), {}
        for j in columns:
            places = self.starts[:-1] + j * self.step
            if j < narrowest:
                picked[j] = Cells(pc.take(self.cells, places, boundscheck=False))
            else:
                picked[j] = Cells(self.cells.take(pa.array(places, mask=widths <= j)).fill_null(""))
        return Block(lines, widths, picked)


def split_at(delimiter: str, text: memoryview, *, quoted: bool) -> Split:
    """Mark the cells where they stand. Any quotes must enclose whole cells, within one line."""
    octets, mark = np.frombuffer(text, np.uint8), delimiter.encode()
    if len(octets) and octets[-1] != _NEWLINE:
        octets = np.append(octets, np.uint8(_NEWLINE))
    is_end = np.equal(octets, mark[0], out=_scratch(len(octets), np.bool_))
    for k in range(1, len(mark)):
        is_end[:-k] &= octets[k:] == mark[k]
    is_end |= octets == _NEWLINE
    if quoted:
        quotes = octets == _QUOTE
        inside, kept = np.logical_xor.accumulate(quotes), ~quotes
        kept[1:] |= quotes[1:] & quotes[:-1] & inside[1:]  # "" stands for one.
        octets, is_end = octets[kept], (is_end & ~inside)[kept]
    ends = np.flatnonzero(is_end)
    closes = octets.take(ends) == _NEWLINE
    offsets = _scratch(2 * len(ends) + 1, np.int32)
    offsets[0], offsets[1::2] = 0, ends
    offsets[2::2] = offsets[1::2] + (np.where(closes, 1, len(mark)) if mark[1:] else 1)
    cells = pa.StringArray.from_buffers(2 * len(ends), pa.py_buffer(offsets), pa.py_buffer(octets))
    return Split(cells, np.append(0, 2 * np.flatnonzero(closes) + 2), step=2)


def _scratch(size: int, kind: type[np.generic]) -> NDArray[Any]:
    """Arrow keeps freed memory for the next block, where NumPy would ask the system anew."""
    return np.frombuffer(pa.allocate_buffer(size * np.dtype(kind).itemsize), kind)


def split_at_spaces(lines: Strings, *, wide: bool, quoted: bool) -> Split:
    """Any quotes must enclose no space."""
    lines = pc.utf8_trim_whitespace(pc.replace_substring(lines, '"', "") if quoted else lines)
    return Split.of_lists(
        pc.split_pattern_regex(lines, r"\s{2,}|\t") if wide else pc.utf8_split_whitespace(lines)
    )
