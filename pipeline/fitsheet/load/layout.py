"""Telling data rows from what else stands under a header: units, notes and further tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.arrays import Floats, Integers
from fitsheet.formula.names import fold
from fitsheet.load.delimited import SPACES
from fitsheet.load.grid import MOMENT, Grid, Suspicion, ends, pick, same_series
from fitsheet.load.locate import Location
from fitsheet.load.lost import otherwise_delimited, swallowed
from fitsheet.load.markers import Markers, is_error
from fitsheet.load.numbers import looks_numeric
from fitsheet.load.sections import (
    RECENT,
    SECTION,
    Break,
    could_be_header,
    heads_a_matrix,
    resumes_later,
    runs_on,
    sequel,
)
from fitsheet.load.sheet import Block, matches
from fitsheet.load.slips import check_slips
from fitsheet.load.summaries import find_summaries
from fitsheet.results.data import Skipped

_UNITS_ROWS = 3
_RULE = re.compile(r"[-=_*+][-=_*+|]{2,}")
_ROLE = re.compile(
    r"(?:(?:unknown |qc )?sample|unknown|(?:calibration )?standard|qc|control|blank)s?"
)
_ZERO_TIME = re.compile(r"00?:00:00")
_MISTYPED = re.compile(r"(?=.*\d)(?:\W*+[^\W\d]){0,5}+[\W\d]*|\W*\d.*|\w{1,6} [\d.,]+")


@dataclass(frozen=True, slots=True)
class Layout:
    rows: Integers  # Positions of the data rows in the block.
    units: dict[int, str]
    skipped: tuple[Skipped, ...]
    suspicions: tuple[Suspicion, ...] = ()


def find_layout(
    table: Location, block: Block, measured: Mapping[int, Floats], markers: Markers
) -> Layout:
    """`measured` holds the numbers of each needed column that is numeric."""
    grid = Grid(table, block, measured, markers)
    scan = _Scan(grid)
    scan.mark_comments()
    scan.mark_other_delimiters()
    scan.mark_sections()
    scan.mark_units_and_notes()
    scan.mark_summaries()
    scan.mark_longer_runs()
    scan.mark_footer()
    rows = np.flatnonzero(scan.is_data)
    scan.mark_later_table(rows)
    scan.skipped += [Skipped(k, k, "part of a quoted cell", True) for k in swallowed(grid)]
    suspicions = (*scan.suspicions, *check_slips(grid, rows))
    return Layout(rows, scan.units, merged(scan.skipped), suspicions)


class _Scan:
    def __init__(self, grid: Grid) -> None:
        self.grid, self.lines = grid, grid.block.lines
        self.is_data = np.ones(grid.size, bool)
        self.blank: set[int] = set()
        self.foreign: list[Skipped] = []  # Rows with another delimiter, in any section.
        self.units: dict[int, str] = {}
        self.skipped: list[Skipped] = []
        self.suspicions: list[Suspicion] = []
        if grid.table.two_rows:
            self.skip(0, "header")

    def skip(self, row: int, reason: str, doubtful: bool = False) -> None:
        line = int(self.lines[row])
        self.is_data[row] = False
        self.skipped.append(Skipped(line, line, reason, doubtful))

    def skip_run(self, start: int, stop: int, reason: str) -> None:
        first, last = self.lines[[start, stop - 1]].tolist()
        self.is_data[start:stop] = False
        self.skipped = [s for s in self.skipped if not first <= s.first_line <= last]
        for kept in self.foreign:
            if first <= kept.first_line <= last:
                self.skipped += [Skipped(first, kept.first_line - 1, reason)] * (
                    first < kept.first_line
                )
                self.skipped.append(kept)
                first = kept.last_line + 1
        self.skipped += [Skipped(first, last, reason)] * (first <= last)

    def mark_comments(self) -> None:
        """Where most rows start with #, it numbers them; where few do, it comments them out."""
        grid = self.grid
        lines = grid.table.sheet.search([r"^\s*(?:#|//)"])
        rows = np.flatnonzero(np.isin(self.lines, lines) & self.is_data) if len(lines) else lines
        numbering = 2 * grid.some[rows].sum() > grid.some.sum()
        for row in rows.tolist():
            cells = grid.cells(row)
            first = next(filter(None, cells), "")
            numbered = numbering or re.fullmatch(r"#\d+", first)
            if cells[0] and not is_error(first) and not (grid.some[row] and numbered):
                hidden = 0 in grid.measured and re.match(r"[#/]+[-+]?\d|[#/ ]+[-+]?[\d.,]+$", first)
                self.skip(row, "comment", doubtful=bool(grid.some[row] or hidden))

    def mark_other_delimiters(self) -> None:
        if rows := [row for row in otherwise_delimited(self.grid) if self.is_data[row]]:
            self.is_data[rows] = False
            reason, lines = "row with another delimiter", self.lines[rows].tolist()
            self.foreign += merged(Skipped(line, line, reason, True) for line in lines)
            self.skipped += self.foreign

    def mark_sections(self) -> None:
        """Leave out blank lines and other tables, but not rows that go on after a remark."""
        grid = self.grid
        if (grid.some | ~self.is_data).all():
            return
        numbered = np.flatnonzero(grid.some & self.is_data)
        breaks = list(self._breaks(numbered))
        bounds = [*(found.row for found in breaks), grid.size]
        places = np.searchsorted(numbered, bounds)
        above = numbered[: places[0]]
        others: list[tuple[int, int]] = []
        for k, found in enumerate(breaks):
            below = numbered[places[k] : places[k + 1]]
            verdict = sequel(grid, found, above[-RECENT:], below)
            if verdict == "continues" and others and not runs_on(grid, above, below):
                verdict = "unsure"
            if verdict == "continues":
                for row in {found.row, found.row if found.header is None else found.header}:
                    self.skip(row, "note", doubtful=not self._heads_a_level(row))
                above = np.concatenate([above[-RECENT:], below])
                continue
            start = others.pop()[0] if others and others[-1][1] == found.row else found.row
            others.append((start, bounds[k + 1]))
            if verdict == "unsure":
                problem = (
                    f"what follows line {self.lines[found.row]} is left out as another table, but "
                    "could be more of this one. If it is, delete the text between them; if not, "
                    "record these lines under “exclude”."
                )
                self.suspicions.append(Suspicion(below, problem))
        for start, stop in others:
            self.skip_run(start, stop, "another table or section")

    def _breaks(self, numbered: Integers) -> Iterator[Break]:
        """Mark blank lines, and yield the places at which another table could start."""
        grid, pending = self.grid, None
        gap = title = -2  # The latest row that was blank or a title, and the latest title.
        rows = np.flatnonzero(~grid.some & self.is_data)
        for cells_of_column in grid.block.columns.values() if not len(numbered) else ():
            # In a table of words only the blank lines matter.
            rows = rows[~matches(cells_of_column.take(rows).text, "[0-9A-Za-z]")]
        for row in rows.tolist():
            cells = grid.cells(row)
            filled = list(filter(None, cells))
            if all(map(_RULE.fullmatch, filled)):
                self.is_data[row] = False
                self.blank.add(row)
            passed = int(np.searchsorted(numbered, row))
            if not passed:
                continue
            if pending and numbered[passed - 1] > (pending.header or pending.row):
                yield pending
                pending = None
            marked, header = bool(SECTION.fullmatch(" ".join(filled))), None
            if not marked and gap == row - 1 and could_be_header(grid, row, cells):
                header = row
            elif marked or len(filled) < 2 or row in self.blank or gap == row - 1:
                gap, title = row, title if row in self.blank else row
                follows = passed < len(numbered) and numbered[passed] == row + 1
                if follows and heads_a_matrix(grid, row + 1, numbered[:passed]):
                    header = row + 1
            if marked or header:
                pending = pending or Break(row=header or row, titled=title > numbered[passed - 1])
                pending = replace(
                    pending, header=header or pending.header, marked=marked or pending.marked
                )
        if pending:
            yield pending

    def mark_units_and_notes(self) -> None:
        grid = self.grid
        if not len(rows := np.flatnonzero(~grid.some & self.is_data)):
            return
        numbered = np.flatnonzero(grid.some & self.is_data)
        first, last = numbered[[0, -1]].tolist() if len(numbered) else (0, grid.size)
        if not grid.measured:  # Then a line of several cells is data.
            wrapped = np.diff(self.lines, append=0) != 1
            rows = rows[((grid.block.widths < 2) | wrapped)[rows]]
        for row in rows.tolist():
            cells = grid.cells(row)
            filled = list(filter(None, cells))
            if (not grid.measured and len(cells) > 1) or grid.names_a_level(cells):
                continue
            if row < min(first, _UNITS_ROWS) and self._holds_units(cells):
                spaced = (grid.table.delimiter or "").startswith(SPACES)
                aligned = not spaced or len(cells) == len(grid.table.header.names)
                self.units = {j: _bare_unit(c) for j, c in enumerate(cells) if aligned} | self.units
                self.skip(row, "units")
            elif len(filled) == 1 and not self._is_measurement(cells):
                within = first < row < last or (
                    row > last and bool(cells[0]) and same_series(cells[0], grid.cells(last)[0])
                )
                spans = len(cells) > 1 and within and not grid.words_in_numbers(cells)
                if not spans:
                    digits = len(re.findall(r"\d+(?:[.,]\d+)?(?:[\s;,|]|$)", filled[0])) > 1
                    run_together = digits and len(re.findall(r"[^\W\d]{4,}", filled[0])) < 2
                    adjoins = row in (first - 1, last + 1) and ":" not in filled[0]
                    remark = within and not self._heads_a_level(row)
                    self.skip(row, "note", remark or (run_together and adjoins))
            elif first < row < last and self._is_remark(row, cells, numbered):
                self.skip(row, "note", doubtful=True)

    def _heads_a_level(self, row: int) -> bool:
        """Samples, over the first row whose type is Sample, is a heading and not a remark."""
        grid = self.grid
        before = next((k for k in range(row - 1, max(row - 5, -1), -1) if grid.some[k]), None)
        if before is None or row + 1 == grid.size:
            return False
        heading = fold("".join(grid.cells(row))).strip("[]:-=* ")
        old, new = (pick(grid.cells(k), grid.textual) for k in (before, row + 1))
        return any(
            a != b and (heading in (fold(b), f"{fold(b)}s") or _ROLE.fullmatch(heading))
            for a, b in zip(old, new, strict=True)
        )

    def _is_remark(self, row: int, cells: list[str], numbered: Integers) -> bool:
        """Words across the number columns, unless they could head a table or belong to a sample."""
        grid = self.grid
        used = pick(cells, grid.block.columns)
        if not grid.words_in_numbers(cells) or any(cell[:1].isdigit() for cell in used):
            return False
        if grid.table.delimiter != SPACES and any(map(looks_numeric, cells)):
            return False
        place = int(np.searchsorted(numbered, row))
        if any(pick(cells, grid.textual)) and row - 1 not in self.blank:
            return False
        return not could_be_header(grid, row, cells) or runs_on(
            grid, numbered[:place], numbered[place:]
        )

    def mark_summaries(self) -> None:
        found = find_summaries(self.grid, self.is_data)
        for row, label in (found.certain | found.unproven).items():
            self.skip(row, f"summary row ({label})")
        # Under the table and apart from it, "Slope, 1.99" is a footer like "Temperature, 25".
        apart = self._end()[1] if found.unproven else 0
        unproven = {
            row: label
            for row, label in found.unproven.items()
            if row < apart or not self.grid.words_in_numbers(self.grid.cells(row))
        }
        for labels, fate in ((unproven, "left out as a summary"), (found.suspect, "read as data")):
            by_label = defaultdict(list)
            for row, label in labels.items():
                by_label[label].append(row)
            for label, rows in by_label.items():
                problem = (
                    f"the numbers do not bear out the label “{label}”, and the row is {fate}. "
                    "Rename it if it is data, or record it under “exclude”."
                )
                self.suspicions.append(Suspicion(np.array(rows), problem))

    def mark_longer_runs(self) -> None:
        """Where runs stand side by side, the rows below a shorter one belong to the others."""
        grid = self.grid
        if self.is_data[-1] and grid.some[-1]:
            return
        numbered = np.flatnonzero(grid.some & self.is_data)
        start = int(numbered[-1]) + 1 if len(numbered) else grid.size
        rows = np.flatnonzero(self.is_data[start:]) + start
        if not len(rows) or len(grid.block.columns) < 2:
            return
        empty = np.ones(len(rows), bool)
        for cells in grid.block.columns.values():
            texts, codes = cells.take(rows).distinct()
            empty &= np.array([not text for text in texts])[codes]
        rows = rows[np.logical_and.accumulate(empty)]
        kinds = (list(grid.kinds(grid.cells(row)).values()) for row in ends(rows))
        if any(len(found) - found.count("word") > 1 for found in kinds):
            self.skip_run(int(rows[0]), int(rows[-1]) + 1, "rest of a longer run beside this one")

    def _end(self) -> tuple[int, int]:
        """Return the last full row, and the first blank one after it."""
        full = self.grid.complete & self.is_data
        last = self.grid.size - 1 - int(full[::-1].argmax())
        return last, min((row for row in self.blank if row > last), default=self.grid.size)

    def mark_footer(self) -> None:
        """Under the last full row, tell remarks and `key, value` pairs from unfinished data."""
        grid, (last, apart) = self.grid, self._end()
        names, label = grid.table.header.names, grid.cells(last)[:1]
        for row in (np.flatnonzero(self.is_data[last + 1 :]) + last + 1).tolist():
            if row < apart and grid.some[row]:
                continue
            cells = grid.cells(row)
            if _ZERO_TIME.fullmatch("".join(cells)) and not _ZERO_TIME.fullmatch("".join(label)):
                self.skip(row, "padding")  # A stopped kinetic run leaves its remaining reads so.
                continue
            filled, words = list(filter(None, cells)), grid.words_in_numbers(cells)
            in_series = all(label) and same_series(cells[0], *label)
            if looks_numeric(filled[0]) or grid.names_a_level(cells) or in_series:
                continue
            unlike_data = len(cells) < len(names) or not any(grid.in_numbers(cells))
            if words or (row > apart and unlike_data):
                mistyped = grid.some[row] and any(map(_MISTYPED.fullmatch, words))
                # A row that has lost a cell is one short, and still has a number.
                enough = max(len(names) - any(map(looks_numeric, filled)), 3)
                self.skip(row, "note", bool(mistyped) or len(filled) >= enough)

    def mark_later_table(self, rows: Integers) -> None:
        """Account for what stands under a second header that has the same columns."""
        table = self.grid.table
        if table.stop > table.sheet.size:
            return
        doubtful = resumes_later(self.grid, rows)
        reason = "further table with the same columns"
        self.skipped.append(Skipped(table.stop, table.sheet.size, reason, doubtful))

    def _is_measurement(self, cells: list[str]) -> bool:
        return any(self.grid.in_numbers(cells)) and not self.grid.words_in_numbers(cells)

    def _holds_units(self, cells: list[str]) -> bool:
        if any(MOMENT.match(c) or (looks_numeric(c) and c != "1") for c in cells):
            return False
        unitless = not cells[0].strip("-") and set(self.grid.in_numbers(cells)) <= {"", "-"}
        return unitless or (bool(self.grid.words_in_numbers(cells)) and len(cells) > 1)


def _bare_unit(cell: str) -> str:
    match = re.fullmatch(r"\(([^()]*)\)|\[(.*)\]|-+", cell)
    return (match[1] or match[2] or "").strip("-") if match else cell


def merged(skipped: Iterable[Skipped]) -> tuple[Skipped, ...]:
    runs: list[Skipped] = []
    for item in sorted(skipped, key=lambda item: item.first_line):
        last = runs[-1] if runs else None
        alike = last and (last.reason, last.doubtful) == (item.reason, item.doubtful)
        if last and alike and last.last_line + 1 == item.first_line:
            runs[-1] = Skipped(last.first_line, item.last_line, item.reason, item.doubtful)
        else:
            runs.append(item)
    return tuple(runs)
