"""The cells of a located table -> Variables: numbers, elapsed times and categories."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from fitsheet import limits
from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.config.binding import Kind
from fitsheet.config.conditions import level_key, spellings_of
from fitsheet.config.specs import TableSpec
from fitsheet.errors import DataError
from fitsheet.formula.names import split_unit
from fitsheet.load.dates import Moments
from fitsheet.load.frames import TypedSheet
from fitsheet.load.layout import Layout, find_layout
from fitsheet.load.levels import found_levels
from fitsheet.load.locate import Location
from fitsheet.load.markers import Markers
from fitsheet.load.numbers import Marks, decimal_evidence, marks_in, read_numbers
from fitsheet.load.overloads import overload_codes
from fitsheet.load.quantity import bad_cell, in_one_time_unit, read_quantity
from fitsheet.load.scan import Scan, scan
from fitsheet.load.sheet import BLOCK_ROWS, UNCALCULATED, Cells, in_parallel
from fitsheet.load.timeline import column_moments, column_seconds, operand_seconds
from fitsheet.load.units import unit_columns, unit_in_cells
from fitsheet.notation import capital, listing, place
from fitsheet.results.data import SECONDS, Doubt, Variable, group_key

_EVIDENCE_ROWS = 200


class Body:
    """The needed columns under a header. Rows are positions in `lines`."""

    def __init__(self, table: Location, needs: Mapping[str, set[Kind]], spec: TableSpec) -> None:
        self.table, self.spec, self.markers = table, spec, Markers(spec.missing)
        self.doubts: list[Doubt] = []
        self.notes: list[str] = []
        header = table.header
        self._places = {name: header.names.index(name) for name in needs}
        self._labels = Counter(split_unit(name)[0] for name in needs)
        used = (name for model in table.models.values() for name, _ in model.needs())
        self.needs = {name: needs[name] for name in used}
        self.terms = {name for name, kinds in needs.items() if kinds}
        self.stated_units = {header.resolve(name): unit for name, unit in spec.units.items()}
        self.levels = {header.resolve(name): levels for name, levels in spec.levels.items()}
        block = table.sheet.block(
            range(table.line + 1, table.stop),
            sorted({*self._places.values(), *unit_columns(header.names)}),
            table.delimiter,
            len(header.names),
        )
        self.lines, self._columns = block.lines, dict(block.columns)
        block = replace(block, columns={j: block.columns[j] for j in self._places.values()})
        self.cells = {name: block.columns[j] for name, j in self._places.items()}
        self.levels = {name: c.levels for name, c in self.cells.items() if c.levels} | self.levels
        self._scanned: dict[str, Scan] = {}
        self.group_units: dict[str, dict[str, str]] = {}  # By column, from the rows last read.
        self.rows_with_units: dict[tuple[str, int], Integers] = {}
        self.quantities = quantities = [
            name
            for name, kinds in needs.items()
            if "number" in kinds or ("either" in kinds and name not in self.levels)
        ]
        in_parallel(self.scan, quantities, worthwhile=len(self.lines) > BLOCK_ROWS)
        measured = {
            self._places[name]: values
            for name in quantities
            if not np.isnan(values := self._measured(name)).all()
        }
        self.layout = Layout(np.arange(len(self.lines)), {}, ())
        if len(self.lines) and not isinstance(table.sheet, TypedSheet):
            self.layout = find_layout(table, block, measured, self.markers)
        self.marks = Marks(spec.decimal, table.delimiter)

    @property
    def decimal(self) -> str:
        return self.spec.decimal or " and ".join(sorted(self.marks.seen)) or "."

    def replace_cells(self, name: str, cells: Cells) -> None:
        self.cells[name] = self._columns[self._places[name]] = cells
        self._scanned.pop(name, None)

    def release(self) -> None:
        """Give up the cells, whose memory would otherwise stay with Arrow during the fit."""
        vars(self).clear()
        pa.default_memory_pool().release_unused()

    def written(self, name: str, rows: Integers) -> Floats:
        """Return the numbers as they stand in the cells, NaN for codes and every other cell."""
        found = self.scan(name)
        values = self.marks.settle(name, found, rows, self.lines, self._file_evidence)
        if warning := self.marks.assumed.pop(name, None):
            self.doubts.append(Doubt(warning))
        coded = overload_codes(found.values)
        coded = coded[rows] if coded.any() else np.zeros(len(rows), bool)
        if self.markers.codes:
            coded |= np.isin(values, self.markers.codes)
        return np.where(coded, np.nan, values) if coded.any() else values

    def numbers(self, name: str, rows: Integers) -> Floats:
        """Return the column's numbers, with durations in their unit, and NaN for other cells."""
        values = self.written(name, rows)
        if len(rows) and np.isnan(values).all():
            seconds, style = column_seconds(self, name, rows)
            if style and style.elapsed:
                return seconds / SECONDS[style.unit_or("h")]
        converted = in_one_time_unit(self, name, rows, values)
        if not converted and self.scan(name).units:  # 1 µM is not less than 5 nM.
            present = ~np.isnan(values)
            unit_in_cells(self, name, rows[present], values[present], "")
            self.group_units.pop(name, None)
        return converted[0] if converted else values

    def moments(self, name: str, texts: list[str]) -> Moments | None:
        return column_moments(self, name, texts)

    def times_against(self, name: str, rows: Integers, operand: str) -> tuple[Floats, float] | None:
        """Return the seconds of each row and of a time from the config, if both are times."""
        if not re.search(r"\d", operand) or operand_seconds(name, operand, self.spec) is None:
            return None
        if converted := in_one_time_unit(self, name, rows, self.written(name, rows)):
            seconds, style = np.round(converted[0] * SECONDS[converted[1]], 9), None
        else:
            seconds, style = column_seconds(self, name, rows)
        bound = operand_seconds(name, operand, self.spec, style)
        return None if bound is None or np.isnan(seconds).all() else (seconds, bound)

    def quantity(
        self, name: str, rows: Integers, judged: Mask, *, required: bool
    ) -> Variable | None:
        """Return a number or date-time column, or None if it holds words and may be a category.

        Text that is no marker stops the file, unless its row is not `judged`.
        """
        return read_quantity(self, name, rows, judged, required=required)

    def category(self, name: str, rows: Integers, judged: Mask, *, is_term: bool) -> Variable:
        """Return a column of levels. In a group or a sample's name, only a blank is a gap."""
        texts, codes = self.cells[name].take(rows).distinct()
        texts = [" ".join(text.split()) for text in texts]
        stated = self.levels.get(name)
        real = [
            text
            for text in dict.fromkeys(texts)
            if text in (stated or ()) or (not self.markers.no_level(text) if is_term else text)
        ]
        if is_term and len(real) > limits.LEVELS:
            raise DataError(
                f"{name!r} has {len(real):,} different texts, and a category may have "
                f"{limits.LEVELS:,}.",
                "If it should hold numbers, correct its cells.",
            )

        def line_of(text: str) -> int | None:
            found = np.flatnonzero((codes == texts.index(text)) & judged)
            return int(self.lines[rows[found[0]]]) if len(found) else None

        if UNCALCULATED in real and (line := line_of(UNCALCULATED)):
            raise bad_cell(line, name, UNCALCULATED, "level", required=True)
        levels, places = (stated, {}) if stated else found_levels(name, real, is_term)
        for text in real if stated else ():
            if found := spellings_of(text, levels):
                places[text] = found[0]
            elif line := line_of(text):
                raise DataError(
                    f"{capital(place(line))}: {name!r} holds {text!r}, which is not among its "
                    f"`levels` ({listing(levels)}).",
                    "Add it there, or correct the cell.",
                )
        values = np.array([places.get(text, np.nan) for text in texts], dtype=np.float64)[codes]
        absent = np.flatnonzero(np.isnan(values))
        return Variable(
            name=name,
            label=self.label(name),
            unit=self.stated_units.get(name, self.file_unit(name)),
            values=values,
            levels=levels,
            gaps=self.gaps(rows[absent], texts, codes[absent]),
        )

    def gaps(self, rows: Integers, texts: list[str], codes: Integers) -> dict[int, str]:
        """Return, by line, the text that stood in each cell without a value."""
        pairs = zip(self.lines[rows].tolist(), codes.tolist(), strict=True)
        return {line: texts[code] for line, code in pairs if texts[code]}

    def scan(self, name: str, *, eager: bool = False) -> Scan:
        if eager or name not in self._scanned:
            self._scanned[name] = scan(self.cells[name], self.markers.no_number, eager=eager)
        return self._scanned[name]

    def label(self, name: str) -> str:
        label = split_unit(name)[0]
        # What looks like a unit may be what tells two columns apart.
        return name if self._labels[label] > 1 else label

    def file_unit(self, name: str) -> str:
        """Return the unit that the header or a units row gives."""
        in_name = "" if self.label(name) == name else split_unit(name)[1]
        return in_name or self.layout.units.get(self.table.header.names.index(name), "")

    def column(self, name: str) -> Cells:
        return self.column_at(self.table.header.names.index(name))

    def column_at(self, j: int) -> Cells:
        """Return any column, whether or not the analysis names it."""
        if j not in self._columns:
            table = self.table
            lines, width = range(table.line + 1, table.stop), len(table.header.names)
            self._columns |= table.sheet.block(lines, [j], table.delimiter, width).columns
        return self._columns[j]

    def fits(self, rows: Integers) -> Integers:
        """Return a code for each row, equal where `group_by` fits rows together."""
        return self._fits[rows]

    def group_of(self, row: int) -> str:
        cells = (self.cells[name].take(np.array([row])).distinct() for name in self._groups)
        return group_key(texts[codes[0]] for texts, codes in cells)

    def series(self, rows: Integers, name: str) -> Integers:
        """Return codes that also set apart the levels of every category other than `name`."""
        others = [
            other
            for other in self.terms - {name}
            if other not in self.quantities or np.isnan(self.scan(other).values).all()
        ]
        return self._codes([*self._groups, *others])[rows]

    def uses_both(self, name: str, other: str) -> bool:
        used = ({column for column, _ in model.needs()} for model in self.table.models.values())
        return other in self._groups or any({name, other} <= columns for columns in used)

    @cached_property
    def _groups(self) -> list[str]:
        return [self.table.header.resolve(name) for name in self.spec.group_by]

    @cached_property
    def _fits(self) -> Integers:
        return self._codes(self._groups)

    def _codes(self, names: Iterable[str]) -> Integers:
        joint = np.zeros(len(self.lines), np.int64)
        for name in names:
            texts, codes = self.cells[name].distinct()
            keys = np.unique([level_key(text) for text in texts], return_inverse=True)[1]
            joint = np.unique(joint * len(texts) + keys[codes], return_inverse=True)[1]
        return joint

    def _measured(self, name: str) -> Floats:
        """(1) straight under a name is its unit or its column's number, and not minus one."""
        found = self.scan(name)
        if not found.respelled[:1].any():
            return found.values
        heads = found.cells.text[0].as_py().strip() in ("(1)", f"({self._places[name] + 1})")
        return np.concatenate([[np.nan], found.values[1:]]) if heads else found.values

    def _file_evidence(self) -> set[str]:
        """Gather evidence from needed columns, or else from others that hold only numbers."""
        scanned = (found.evidence for found in self._scanned.values())
        return set[str]().union(*scanned) or self._evidence_of_all_columns

    @cached_property
    def _evidence_of_all_columns(self) -> set[str]:
        evidence: set[str] = set()
        table, first = self.table, int(self.lines[self.layout.rows[0]])
        lines = range(first, min(first + _EVIDENCE_ROWS, int(self.lines[self.layout.rows[-1]]) + 1))
        width = len(table.header.names)
        if not isinstance(table.sheet, TypedSheet):
            for cells in table.sheet.block(
                lines, range(width), table.delimiter, width
            ).columns.values():
                if np.isnan(values := read_numbers(cells)).mean() < 0.2:
                    evidence |= decimal_evidence(cells, values, marks_in(cells.text, values))
        return evidence
