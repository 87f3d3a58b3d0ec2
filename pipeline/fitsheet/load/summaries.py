"""Finding rows of totals, means and the like. The label suggests one; only the numbers prove it."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from fitsheet import limits
from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.config.conditions import level_key
from fitsheet.load.grid import Grid, pick
from fitsheet.load.numbers import looks_numeric
from fitsheet.load.sheet import FEW_ROWS, matches
from fitsheet.load.summary_labels import CANDIDATE, SEARCH, Promise, promise_of

_PROBES = 20  # Rows with one label, of which some must prove it for the others to be tried.
_SUMMARISED = 200_000_000  # Cells that may be read in search of proofs beyond the nearest rows.
_BY_ROW = 2_000  # Past this many labelled rows, whole columns are quicker to read.
_AGREEMENT = 0.02
_ANY_TEXT = r"[^-+.,;0-9\s]"
_TOTAL = re.compile(r"(?i)(?:total|sum)[: ]*")


@dataclass(frozen=True, slots=True)
class Summaries:
    """Labels, by row."""

    certain: dict[int, str] = field(default_factory=dict)
    unproven: dict[int, str] = field(default_factory=dict)  # Laid out as summaries.
    suspect: dict[int, str] = field(default_factory=dict)  # Laid out as data.


def find_summaries(grid: Grid, is_data: Mask) -> Summaries:
    result = Summaries()
    sheet = grid.table.sheet
    if grid.size < FEW_ROWS and sheet.search([_ANY_TEXT]).max(initial=0) <= grid.table.line:
        return result  # A few bare numbers take less time to read than the pattern to compile.
    rows = np.flatnonzero(np.isin(grid.block.lines, sheet.search([SEARCH])) & is_data)
    # A label that most rows have says what the data are.
    labelled = {k: v for k, v in _labelled(grid, rows).items() if 2 * len(v) <= is_data.sum()}
    if not labelled:
        return result
    figures = {key: labelled.pop(key) for key in list(labelled) if key[2].apart}
    marked = {row for found in labelled.values() for row in found}
    plain = is_data.copy()
    plain[list(marked)] = False
    result.unproven.update(_set_apart(grid, plain, figures))
    plain[list(result.unproven)] = False
    prover = _Prover(grid, np.flatnonzero(plain))
    tail = int(np.flatnonzero(plain & grid.some).max(initial=-1))
    for (column, label, promise), found in sorted(labelled.items(), key=lambda item: item[1][0]):
        proven = prover.proven(promise, found)
        cells = grid.cells(found[0])
        # A sample called SD or R2 has a type or a group like any other, and stands alone.
        typed = grid.names_a_level(cells, but=column)
        alone = len(found) == 1 and not {found[0] - 1, found[0] + 1} & marked
        lone_name = (
            alone and not promise.named and (typed or (found[0] < tail and any(cells[:column])))
        )
        usual = 2 * len(proven) > len(found)
        if (promise.of_line and typed) or (promise.common and (not usual or lone_name)):
            proven, usual = set(), False
        # Among the data no summary comes twice running, but a site called Slope does.
        running = (np.diff(found) == 1).any() and (promise.common or found[0] < tail)
        if running and not usual and column not in grid.measured:
            continue
        result.certain.update(dict.fromkeys(proven, label))
        is_level = len(found) > 1 and not proven and column in grid.textual
        leading = not is_level and not any(cells[:column])
        rough = prover.roughly(promise, found) if len(proven) < len(found) else set()
        for row in (row for row in found if row not in proven):
            closing = len(found) == 1 and row > tail
            follows = row - 1 in result.certain or row - 1 in result.unproven
            telling = not promise.common or (closing and _TOTAL.fullmatch(label))
            if (
                (column in grid.measured and not typed)
                or usual
                or (leading and telling and (not typed or (closing and grid.complete[row])))
                or (follows and (row > tail or (len(found) > 1 and not typed)))
            ):
                (result.unproven if grid.some[row] else result.certain)[row] = label
            elif (telling and (closing or (is_level and not typed)) and grid.complete[row]) or (
                row in rough and (promise.named or not promise.common)
            ):
                result.suspect[row] = label
    for row in result.certain:  # A row may have two labels.
        result.unproven.pop(row, None)
    for row in (*result.certain, *result.unproven):
        result.suspect.pop(row, None)
    return result


def _set_apart(
    grid: Grid, plain: Mask, figures: dict[tuple[int, str, Promise], list[int]]
) -> dict[int, str]:
    """LOQ may name a standard, but not by itself under a blank line at the end of the table."""
    single = {found[0]: (j, label) for (j, label, _), found in figures.items() if len(found) == 1}
    others = plain & grid.some
    others[list(single)] = False
    last, lines = int(np.flatnonzero(others).max(initial=-1)), grid.block.lines
    return {
        row: label
        for row, (column, label) in single.items()
        if 0 <= last < row
        and grid.some[row]
        and (lines[row] - lines[last] > grid.some[last:row].sum())
        and not grid.names_a_level(grid.cells(row), but=column)
    }


def _labelled(grid: Grid, rows: Integers) -> dict[tuple[int, str, Promise], list[int]]:
    promised = cache(promise_of)
    found: dict[tuple[int, str], list[int]] = defaultdict(list)
    for column, cell, holders in _words(grid, rows):
        if promised(cell):
            found[column, cell] += holders
    return {
        (column, label, promise): where
        for (column, label), where in found.items()
        if (promise := promised(label)) and (column, level_key(label)) not in grid.table.asked_for
    }


def _words(grid: Grid, rows: Integers) -> Iterator[tuple[int, str, list[int]]]:
    """Yield a column, a cell that could be a label, and rows that hold that cell."""
    table, width = grid.table, len(grid.table.header.names)
    if len(rows) < max(_BY_ROW, grid.size * width / 100):
        for row in rows.tolist():
            cells = enumerate(grid.cells(row))
            yield from ((j, cell, [row]) for j, cell in cells if cell and not looks_numeric(cell))
        return
    block = table.sheet.block(
        range(table.line + 1, table.stop), range(width), table.delimiter, width
    )
    for column, whole in block.columns.items():
        text = whole.take(rows).text.combine_chunks()  # Each chunk would compile a pattern anew.
        found = matches(text, CANDIDATE)
        wordy = rows[found][matches(text.filter(found), r"\pL")]
        if len(wordy):
            texts, codes = whole.take(wordy).distinct()
            holders = np.split(wordy[np.argsort(codes, kind="stable")], np.bincount(codes).cumsum())
            yield from ((column, t, held.tolist()) for t, held in zip(texts, holders, strict=False))


class _Prover:
    """`plain` has the rows that a summary could summarise."""

    def __init__(self, grid: Grid, plain: Integers) -> None:
        self.grid, self.plain, self.budget = grid, plain, _SUMMARISED
        self.opening = int(grid.some.argmax())
        self.starts = np.append(np.flatnonzero(np.diff(plain, prepend=-2) > 1), len(plain))

    def proven(self, promise: Promise, rows: list[int]) -> set[int]:
        with np.errstate(all="ignore"):
            found = {row for row in rows[:_PROBES] if self._holds(promise, row)}
            return found and found | {row for row in rows[_PROBES:] if self._holds(promise, row)}

    def roughly(self, promise: Promise, rows: list[int]) -> set[int]:
        """Return a mean's rows, if most of them lie among the numbers of the run just above."""
        if not promise.steady:
            return set()
        rough, probes = replace(promise, rough=True), rows[:_PROBES]
        near = sum(
            self._of_columns(rough, row, source)
            for row in probes
            for source in itertools.islice(self._sources(row, promise), 1)
        )
        return set(rows) if 2 * near > len(probes) else set()

    def _holds(self, promise: Promise, row: int) -> bool:
        agrees = self._of_line if promise.of_line else self._of_columns
        return any(agrees(promise, row, rows) for rows in self._sources(row, promise))

    def _sources(self, row: int, promise: Promise) -> Iterator[Integers]:
        """Yield the sets of rows that a row could summarise, within its own type or group."""
        own = [codes for codes, held in self._categories if held[codes[row]]]
        for rows in self._stretches(row, promise):
            for codes in own:
                rows = rows[codes[rows] == codes[row]]
            yield rows

    def _stretches(self, row: int, promise: Promise) -> Iterator[Integers]:
        """Yield the run above a row, all rows above, a category's rows, and the run below."""
        plain, end = self.plain, int(np.searchsorted(self.plain, row))
        run = int(np.searchsorted(self.starts, end))
        if end:
            yield plain[self.starts[run - 1] : end]
        self.budget -= len(plain) * (1 + len(self.grid.textual))
        if end and self.budget > 0:
            yield plain[:end]
            for codes, _ in self._categories:
                for level in dict.fromkeys([codes[plain[end - 1]], codes[plain[0]]]):
                    yield plain[:end][codes[plain[:end]] == level]
        # Summaries stand above their rows only in a table that opens with one.
        if not promise.common and run + 1 < len(self.starts) and plain[0] > self.opening:
            yield plain[end : self.starts[run + 1]]

    @cached_property
    def _categories(self) -> list[tuple[Integers, Mask]]:
        """Each row's level in each column of text, and which levels the plain rows hold."""
        found = []
        for j in self.grid.textual:
            texts, codes = self.grid.block.columns[j].distinct()
            if len(texts) <= limits.GROUPS:  # Std and STD are one level.
                keys, places = np.unique(list(map(level_key, texts)), return_inverse=True)
                texts, codes = keys.tolist(), places[codes]
            held = np.bincount(codes[self.plain], minlength=len(texts)) > 0
            found.append((codes, held & np.array(list(map(bool, texts)))))
        return found

    def _of_columns(self, promise: Promise, row: int, rows: Integers) -> bool:
        verdicts = []
        for j, values in self.grid.measured.items():
            source, printed = values[rows][~np.isnan(values[rows])], values[row]
            if np.isnan(printed):
                continue
            if len(source) < 2:
                return False
            # Replicates' nominal value is often repeated beside their summary.
            if np.ptp(source) or printed != source[0]:
                results = [statistic(source) for statistic in promise.of_column]
                text = pick(self.grid.cells(row), [j])[0]
                verdicts.append(any(_near(r, printed, text, promise, source) for r in results))
        return bool(verdicts) and all(verdicts)

    def _of_line(self, promise: Promise, row: int, rows: Integers) -> bool:
        """Such a row holds one number, of a straight line through two of the columns."""
        columns: list[Floats] = list(self.grid.measured.values())
        printed = [values[row] for values in columns if not np.isnan(values[row])]
        rows = rows[self.grid.complete[rows]]
        return (len(printed) == 1 and len(rows) > 2) and any(
            _near(statistic(x[rows], y[rows]), printed[0], "", promise, y[rows])
            for x, y in itertools.permutations(columns[:6], 2)
            for statistic in promise.of_line
        )


def _near(exact: float, printed: float, text: str, promise: Promise, source: Floats) -> bool:
    """Allow for the rounding of the printed result, and of the cells that it came from."""
    if promise.rough:
        return bool(abs(exact - printed) <= max(0.6 * np.ptp(source), _AGREEMENT * abs(exact)))
    size = min(abs(exact), np.ptp(source))
    slack = 0 if promise.exact else _AGREEMENT * size
    if promise.steady:
        slack = min(slack, max(10.0 ** -max(map(_decimals, source[:20])), abs(exact) / 1000))
    zeros = re.fullmatch(r"[-\d]*[.,](\d{1,2}|\d{4,})", text)  # Three digits may be thousands.
    rounding = 0.5001 * 10.0 ** -max(_decimals(printed), len(zeros[1]) if zeros else 0)
    # A whole number is no proof of a value that it would round beyond recognition.
    rounding = min(rounding, 0.35 * abs(exact) if printed else np.ptp(source) / 2)
    return bool(abs(exact - printed) <= max(slack, rounding, 1e-12 * abs(exact)))


def _decimals(value: float) -> int:
    return len(np.format_float_positional(value).partition(".")[2])
