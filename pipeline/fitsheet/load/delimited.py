"""Delimited text. Each line is split by itself, so ragged rows keep their numbers."""

import codecs
import csv
import itertools
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fitsheet import limits
from fitsheet.arrays import Integers
from fitsheet.config.specs import TableSpec
from fitsheet.config.text import decode
from fitsheet.errors import DataError
from fitsheet.load.quotes import records
from fitsheet.load.sheet import (
    BLOCK_ROWS,
    FEW_ROWS,
    Block,
    Cells,
    Strings,
    in_parallel,
    matches,
    search_lines,
)
from fitsheet.load.splitting import Split, split_at, split_at_spaces
from fitsheet.numerics.wide import chunks

SPACES = " "
WIDE_SPACES = "  "  # Columns aligned with blanks, whose cells may hold single spaces.
DELIMITERS = ("\t", ";", ",", "|", SPACES, WIDE_SPACES)
_BETWEEN_NUMBERS = b'\n\t "|eE'  # Besides the bytes from + to ;, which are digits and marks.
_ALWAYS_SEARCHED = 100
_HEAD = 2**16
_BLOCK_BYTES = 2**22  # So much stays in the cache while its columns are picked.
_MARKUP = re.compile(rb"\s*(?:<[!?A-Za-z]|MIME-Version:)")
_MARKUP_CELL = re.compile(rb"(?i)<(?:td|(?:ss:)?Cell)[\s>]|Content-Type: multipart")
# A spreadsheet saves a name that is wrapped in its cell with the line break inside quotes.
_WRAPPED_ROW = re.compile(
    rb'^(?:[^"\n]++|"[^"\n]*+")*+(?:"[^",;\t|\n]++(?:\n[^",;\t|\n]*+){1,2}+"(?:[^"\n]++|"[^"\n]*+")*+)++$',
    re.MULTILINE,
)


class DelimitedText:
    format = "text"
    name: str | None = None

    def __init__(self, content: bytes, spec: TableSpec) -> None:
        self.delimiters: tuple[str | None, ...] = DELIMITERS
        if spec.delimiter:
            self.delimiters = DELIMITERS[-2:] if spec.delimiter == SPACES else (spec.delimiter,)
        self._bytes, encoding = _as_utf8(content, spec.encoding)
        self.encoding: str | None = encoding
        _refuse_markup(self._bytes)
        self._starts = _line_starts(self._bytes)
        self.size = len(self._starts) - 1
        self._lines = pa.StringArray.from_buffers(
            self.size, pa.py_buffer(self._starts), pa.py_buffer(self._bytes)
        )

    @cached_property
    def _wordy(self) -> tuple[Strings, Integers]:
        octets = np.frombuffer(self._bytes, np.uint8)
        found = [np.arange(min(self.size, _ALWAYS_SEARCHED))]
        for first in range(_ALWAYS_SEARCHED, self.size, 1024):
            stop = min(first + 1024, self.size)
            if _has_words(octets[self._starts[first] : self._starts[stop]]):
                found.append(np.arange(first, stop))
        rows = np.concatenate(found)
        return self._lines if len(rows) == self.size else self._lines.take(rows), rows + 1

    def search(self, patterns: Sequence[str]) -> Integers:
        return search_lines(*self._wordy, patterns)

    def line(self, line: int) -> str:
        return self._span(line - 1, line).decode().rstrip("\n")

    def lines(self, lines: range) -> Strings:
        return self._lines[lines.start - 1 : lines.stop - 1]

    def holds(self, mark: str, lines: range) -> bool:
        start, stop = self._starts[[lines.start - 1, lines.stop - 1]]
        return self._bytes.find(mark.encode(), start, stop) >= 0

    def row(self, line: int, delimiter: str | None) -> list[str]:
        return split_line(self.line(line), delimiter or ",")

    def block(
        self, lines: range, columns: Sequence[int], delimiter: str | None, width: int
    ) -> Block:
        assert delimiter
        first, stop = lines.start - 1, lines.stop - 1
        quoted = self.holds('"', lines)
        step = _BLOCK_BYTES * self.size // (len(self._bytes) + 1)
        step = min(max(step, FEW_ROWS), BLOCK_ROWS)

        def cut(start: int) -> Block:
            end = max(start, min(start + step, stop))
            if delimiter.startswith(SPACES):
                wide = delimiter == WIDE_SPACES
                split = split_at_spaces(self._lines[start:end], wide=wide, quoted=quoted)
            else:
                text = memoryview(self._bytes)[self._starts[start] : self._starts[end]]
                split = split_at(delimiter, text, quoted=quoted)
            return split.pick(np.arange(start, end) + 1, columns)

        if quoted and not matches(self._lines[first:stop], _simple_quotes(delimiter)).all():
            read = self._records(lines, delimiter, width)
            parts = []
            while batch := list(itertools.islice(read, BLOCK_ROWS)):
                numbers, rows = zip(*batch, strict=True)
                split = Split.of_lists(pa.array(rows, pa.list_(pa.string())))
                parts.append(split.pick(np.array(numbers), columns))
        else:
            starts = range(first, max(stop, first + 1), step)
            parts = in_parallel(cut, starts, worthwhile=len(starts) > 1)
        return Block(
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.widths for part in parts]),
            {j: Cells(pa.chunked_array([p.columns[j].text for p in parts])) for j in columns},
        )

    def _records(self, lines: range, delimiter: str, width: int) -> Iterator[tuple[int, list[str]]]:
        """Yield rows whose quotes hold line breaks, or do not enclose whole cells."""
        span = self._span(lines[0] - 1, lines[-1]).decode().removesuffix("\n")
        texts = [f"{text}\n" for text in span.split("\n")]
        if delimiter.startswith(SPACES):
            texts = [text.strip().replace("\t", " ") + "\n" for text in texts]
        for k, cells in records(texts, lines.start, delimiter, width):
            yield lines.start + k, split_line(texts[k][:-1], delimiter) if cells is None else cells

    def _span(self, first: int, stop: int) -> bytes:
        return self._bytes[self._starts[min(first, self.size)] : self._starts[min(stop, self.size)]]


def _as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    try:
        text, encoding = (content.decode(encoding), encoding) if encoding else decode(content)
    except UnicodeError:
        raise DataError(f"It is not {encoding} text.", "Correct the `encoding` key.") from None
    if not encoding:
        raise DataError(
            "It is not a workbook, Parquet, or text in UTF-8, UTF-16 or cp1252.",
            "For another code page, set the `encoding` key.",
        )
    data = content if encoding == "utf-8" else text.encode(errors="replace")
    # Ctrl-Z ends files from DOS, and loggers pad theirs with NULs.
    data = data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a\0")
    if b"\r" in data and re.search(rb"\r(?!\n)", data):
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    elif b"\r" in data:
        data = data.replace(b"\r", b"")  # Deleting one byte is several times quicker.
    if b'"' in (head := data[:_HEAD]) and (joined := _WRAPPED_ROW.sub(_unwrap, head)) != head:
        data = joined + data[_HEAD:]
    if len(data) >= 2**31 - 1:
        raise DataError("It holds more than 2 GiB of text.", "Split it.")
    return data, encoding


def _line_starts(data: bytes) -> NDArray[np.int32]:
    """Return where each line starts, and where the last ends, with or without a line break."""
    octets, counts = np.frombuffer(data, np.uint8)[:-1], list[int]()

    def within(part: slice) -> Integers:
        found: Integers = np.flatnonzero(octets[part] == 10) + (part.start + 1)
        counts.append(len(found))
        if sum(counts) >= limits.ROWS:  # Before the rest can fill the memory.
            raise DataError(f"It has more than {limits.ROWS:,} lines.", "Split it.")
        return found

    starts = in_parallel(within, chunks(len(octets), 2**20), worthwhile=len(data) > _BLOCK_BYTES)
    return np.concatenate([[0], *starts, [len(data)]], dtype=np.int32)


def _has_words(octets: NDArray[np.uint8]) -> bool:
    others = octets - np.uint8(ord("+")) > ord(";") - ord("+")  # Lower bytes wrap around.
    for byte in _BETWEEN_NUMBERS:
        others &= octets != byte
        if not others.any():
            return False
    return True


def _refuse_markup(data: bytes) -> None:
    """Many systems export a web page or XML as .xls, since Excel opens it all the same."""
    head = data[:_HEAD]
    if _MARKUP.match(head) and (data[-_HEAD:].rstrip().endswith(b">") or _MARKUP_CELL.search(head)):
        is_page = re.search(rb"(?i)<html|<t[dh][\s>]|^MIME-Version", head)
        raise DataError(
            f"It is {'a web page (HTML)' if is_page else 'XML'}, not a workbook or a text table, "
            "whatever its name says.",
            "Open it in a spreadsheet and save it as .xlsx or .csv.",
        )


def _unwrap(row: re.Match[bytes]) -> bytes:
    """Put the row on its first line, and leave the others blank so that numbering holds."""
    return row[0].replace(b"\n", b" ") + b"\n" * row[0].count(b"\n")


def _simple_quotes(delimiter: str) -> str:
    """Match a line whose quotes enclose whole cells. Between spaces, those must be single words."""
    mark = rf"\x{{{ord(delimiter[0]):x}}}"
    within = r'[^"\n ]+' if delimiter[0] == SPACES else r'(?:[^"\n]|"")*'
    cell = rf'(?: *"{within}" *|[^"\n{mark}]*)'
    return rf"^{cell}(?:{mark}{cell})*\n?$"


def split_line(text: str, delimiter: str) -> list[str]:
    if delimiter == WIDE_SPACES:
        return re.split(r"\s{2,}|\t", text.strip())
    if delimiter == SPACES:
        text = " ".join(text.split())
    if text.count('"') < 2 or len(text) >= csv.field_size_limit():
        return text.split(delimiter)
    return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
