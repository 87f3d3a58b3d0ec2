"""Quotes that run over several lines: one cell, or stray marks that would swallow rows."""

import csv
import re
from collections.abc import Iterator

from fitsheet.errors import DataError

_NOTE_LINES = 20


def records(
    texts: list[str], first_line: int, delimiter: str, width: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Yield where each row starts, and its cells. None stands for a line to split by itself."""
    done, size, mark = 0, len(texts), delimiter[0]
    try:
        while done < size:
            start, rest = done, map(texts.__getitem__, range(done, size))
            reader = csv.reader(rest, delimiter=mark, skipinitialspace=True)
            for cells in reader:
                stop = start + reader.line_num
                spans = stop - done > 1
                stray = spans and _are_stray(texts[done:stop], delimiter, width)
                if stop == size and "".join(cells[-1:]).endswith("\n"):
                    stray = stray or not _is_csv(texts[done:], mark)
                if not stray:
                    yield done, cells
                    done = stop
                    continue
                # The quote that seemed to close a stray one may open a cell of several lines.
                reopens = spans and _opens_a_cell(texts[stop - 1 : stop + _NOTE_LINES], mark)
                yield from ((k, None) for k in range(done, stop - reopens))
                done = stop - reopens
                if reopens:
                    break
    except csv.Error:
        raise DataError(
            f"A quotation mark on line {first_line + done} is never closed.", "Remove it."
        ) from None


def _is_csv(texts: list[str], delimiter: str) -> bool:
    """Say whether lines make one row, in which each quote that opens a cell also closes it."""
    mark, padding = re.escape(delimiter), " *" * (delimiter != " ")
    cell = rf'(?: *"(?:[^"]++|"")*+"{padding}|(?! *")[^\n{mark}]*+)'
    return bool(re.fullmatch(rf"{cell}(?:{mark}{cell})*+\n", "".join(texts)))


def _are_stray(texts: list[str], delimiter: str, width: int) -> bool:
    """Say whether the quotes that join whole rows are ditto marks, or plainly slips."""
    full = [text.count(delimiter) >= width - 1 for text in texts]
    if sum(full) < 2:
        return False
    dittos = all('"' in map(str.strip, texts[k].split(delimiter)) for k in (0, -1))
    return (dittos and full[-1]) or not _is_csv(texts, delimiter[0])


def _opens_a_cell(texts: list[str], delimiter: str) -> bool:
    """Say whether the first line starts a quoted text, which the next line with a quote ends."""
    stop = next((k + 1 for k, text in enumerate(texts) if k and '"' in text), 0)
    opens = texts[0].count('"') % 2 and re.search(r'"\w', texts[0])
    return bool(stop and opens) and _is_csv(texts[:stop], delimiter)
