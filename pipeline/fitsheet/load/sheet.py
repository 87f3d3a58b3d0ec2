"""What every format is decoded to: rows of cells that can be searched, and read by column."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.numerics.wide import chunks

T = TypeVar("T")
R = TypeVar("R")
Strings = Any  # An Arrow array of text. pyarrow's compute functions have no type annotations.

BLOCK_ROWS = 32_768
FEW_ROWS = 8_192  # On fewer, a call to Arrow costs about as much as the work that it does.
UNCALCULATED = "a formula with no saved result"


@dataclass(frozen=True, slots=True)
class Cells:
    """One column. A cell stored as a number is in `typed`, and its `text` is "" or its unit."""

    text: Strings
    typed: Floats | None = None
    levels: tuple[str, ...] = ()  # In order, where the file declares a category.
    elapsed: bool = False  # The file says that its times are durations.
    merges: Integers | None = None  # Equal in rows that share one merged cell.
    joined: str = ""  # The other table, if it comes from one.

    def take(self, rows: Integers) -> "Cells":
        if len(rows) == len(self.text):
            return self
        return Cells(self.text.take(rows), None if self.typed is None else self.typed[rows])

    def distinct(self) -> tuple[list[str], Integers]:
        """Return each different cell as trimmed text, and which of them each row holds."""
        text = self.text
        if self.typed is not None:
            numbers = pc.binary_join_element_wise(pc.cast(self.typed, pa.string()), text, "")
            text = pc.if_else(np.isnan(self.typed), text, numbers)
        coded = pc.dictionary_encode(pc.utf8_trim_whitespace(text)).combine_chunks()
        return coded.dictionary.to_pylist(), coded.indices.to_numpy().astype(np.int64)


@dataclass(frozen=True, slots=True)
class Block:
    """Some columns of a run of rows."""

    lines: Integers  # As an editor numbers them, from 1.
    widths: Integers
    columns: dict[int, Cells]


class Sheet(Protocol):
    format: str
    name: str | None
    encoding: str | None
    size: int
    delimiters: tuple[str | None, ...]  # Those that might split its rows.

    def search(self, patterns: Sequence[str]) -> Integers:
        """Return the lines, among those with words in them, that match every pattern."""

    def row(self, line: int, delimiter: str | None) -> list[str]: ...

    def block(
        self, lines: range, columns: Sequence[int], delimiter: str | None, width: int
    ) -> Block:
        """Read columns of a table whose header has `width` cells."""


def matches(text: Strings, pattern: str) -> Mask:
    if not len(text):  # Arrow would still compile the pattern.
        return np.zeros(0, bool)

    def search(part: slice) -> Mask:
        found = pc.match_substring_regex(text[part], pattern)
        return np.asarray(found.to_numpy(zero_copy_only=False), dtype=bool)

    parts = list(chunks(len(text), 2 * BLOCK_ROWS))
    return np.concatenate(in_parallel(search, parts, worthwhile=len(parts) > 1))


def search_lines(text: Strings, lines: Integers, patterns: Sequence[str]) -> Integers:
    for pattern in patterns:
        if not (found := matches(text, f"(?i){pattern}")).all():
            text, lines = text.filter(found), lines[found]
    return lines


def in_parallel(function: Callable[[T], R], items: Iterable[T], *, worthwhile: bool) -> list[R]:
    """Arrow and NumPy release the GIL, so threads spread a long file over the cores."""
    if not worthwhile:
        return list(map(function, items))
    # Arrow's own count obeys OMP_NUM_THREADS, which workers set to 1 for the sake of BLAS.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(function, items))
