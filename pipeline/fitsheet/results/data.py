"""What the load stage hands on: the needed cells of the chosen rows, and how they were found."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from fitsheet.arrays import Floats, Integers
from fitsheet.config.conditions import level_key, spellings_of
from fitsheet.notation import short
from fitsheet.origins import Origins
from fitsheet.results.privacy import Quoting, RowValues

EXCLUDED = "excluded "  # Before a role, for those of its rows that the config excludes.
SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86_400, "days": 86_400, "weeks": 604_800}


def group_key(levels: Iterable[str]) -> str:
    """Name a group, however its levels are spelt."""
    return "\t".join(level_key(" ".join(level.split())) for level in levels)


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    path: str  # Never absolute.
    sha256: str  # Empty for a member of a set that could not be read.


@dataclass(frozen=True, slots=True, kw_only=True)
class Variable:
    """One column. A category's values are positions in `levels`; NaN is a cell without a value."""

    name: str  # As in the header.
    label: str  # Without its unit.
    values: Floats
    unit: str = ""
    levels: tuple[str, ...] | None = None
    origin: str = ""  # For a date-time, the moment from which `values` count.
    gaps: Mapping[int, str] = field(default_factory=dict)  # Line -> the text that stood there.
    group_units: Mapping[str, str] = field(default_factory=dict)  # By `group_key`, for `unit`.

    @property
    def title(self) -> str:
        detail = f"{self.unit} since {self.origin}" if self.origin else self.unit
        return f"{self.label} ({detail})" if detail else self.label

    def position(self, typed: str) -> int | None:
        """Return the place in `levels` of a level as a config spells it."""
        found = spellings_of(typed, self.levels or ())
        return found[0] if found else None

    def text(self, row: int) -> str:
        """Spell one row's value, or return "" if it has none."""
        if math.isnan(value := self.values[row]):
            return ""
        return short(value, 10) if self.levels is None else self.levels[int(value)]

    def take(self, rows: Integers) -> "Variable":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, slots=True, kw_only=True)
class Table:
    """A column that one model reads as numbers and another as a category is in both mappings."""

    lines: Integers
    numbers: Mapping[str, Variable]
    categories: Mapping[str, Variable]

    def take(self, rows: Integers) -> "Table":
        """Return some of the rows, which must be given in order."""
        if len(rows) == len(self.lines):
            return self
        return Table(
            lines=self.lines[rows],
            numbers={name: column.take(rows) for name, column in self.numbers.items()},
            categories={name: column.take(rows) for name, column in self.categories.items()},
        )

    def in_units(self, units: Mapping[str, str]) -> "Table":
        named = {n: replace(v, unit=units[n]) for n, v in self.numbers.items() if n in units}
        return replace(self, numbers={**self.numbers, **named}) if named else self


@dataclass(frozen=True, slots=True)
class LeftOut:
    line: int
    reason: Quoting[str]
    by: str | None = None  # Who excluded it.
    by_config: bool = False
    name: RowValues[str | None] = None
    values: RowValues[Mapping[str, str]] = field(default_factory=dict)  # Of the model's columns.
    place: str | None = None  # In words, where `line` is not simply a line of the file.


@dataclass(frozen=True, slots=True)
class Skipped:
    """Lines under the header that are not data."""

    first_line: int
    last_line: int
    reason: Quoting[str]
    doubtful: bool = False  # They may have been meant as data.


@dataclass(frozen=True, slots=True)
class Doubt:
    """Something about the table that a reviewer must look at. It makes the verdict a warning."""

    message: Quoting[str]  # Whole sentences: what was seen, where, and how to settle it.
    lines: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """How a table was found in its file, and what became of its rows before any model saw them."""

    dataset: str
    format: str
    sheet: str | None
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    header_line: int | None
    rows: int
    filtered: int  # By `where`.
    skipped: tuple[Skipped, ...]
    doubts: tuple[Doubt, ...] = ()
    notes: Quoting[tuple[str, ...]] = ()  # On how cells were understood, where that is no warning.
    shaping: tuple[str, ...] = ()  # A sentence for each step that made the table.
    omitted: tuple[str, ...] = ()  # A sentence for each file that the config excludes whole.
    unclaimed: Quoting[str] = ""  # A sentence on the rows with a reading that have no role.
    origins: Origins | None = None  # Where rows are not simply lines of the file.


@dataclass(frozen=True, slots=True, kw_only=True)
class Dataset:
    reading: Reading
    columns: tuple[str, ...]  # The header's names that the analysis uses.
    table: Table  # The rows that pass `where`, with those that the config excludes.
    excluded: tuple[LeftOut, ...]  # The rows that the config excludes.
    row_sets: Mapping[tuple[str, str], Table]  # By model and role: rows such as its samples.
    unbound: Mapping[str, str]  # By model: why its formula does not fit this header.
    sources: tuple[Source, ...] = ()  # Every file of a set, and those that are joined.
    # By predictor: the rows outside its `where` window. For figures only, and never attached.
    records: Mapping[str, Table] = field(default_factory=dict)
