"""The table that is joined: found, read once, and indexed by its key."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import numpy as np

from fitsheet.arrays import Integers
from fitsheet.config.conditions import as_number, level_key, well_of
from fitsheet.config.patterns import FILE, as_shown
from fitsheet.config.reading import ReadingKeys
from fitsheet.config.settings import Study
from fitsheet.config.specs import TableSpec
from fitsheet.config.wanted import mentions
from fitsheet.errors import ColumnError, DataError, FitsheetError, FormulaError
from fitsheet.formula.names import Header, fold, split_unit
from fitsheet.load.native import cells_of
from fitsheet.load.numbers import Marks, looks_numeric
from fitsheet.load.quest import Demand, Needs, Quest
from fitsheet.load.table import decode_sheets
from fitsheet.notation import capital, lines
from fitsheet.origins import Origin, naming
from fitsheet.shape.header import header_of
from fitsheet.shape.join.keys import JoinSpec
from fitsheet.shape.layouts.read import read_shaped
from fitsheet.shape.shaped import Shaped, bare_reading, table_of
from fitsheet.source import Inputs

Key = tuple[str, ...]
_DECIMAL, _PADDED = re.compile(r"[-+]?\d*[.,]\d+"), re.compile(r"\d+[.,]\d*[1-9]0+")


class OtherTable:
    def __init__(self, spec: JoinSpec, path: str | None, study: Study, inputs: Inputs) -> None:
        self.spec, self.study = spec, study
        self.title = as_shown(path) if path else "the rows in the config"
        self._keys = TableSpec(**spec.model_dump(include=set(ReadingKeys.model_fields)))
        self._read: dict[object, Shaped] = {}
        self._indexes: dict[object, dict[Key, int]] = {}
        with self._named():
            own = study.model_copy(update={"table": self._keys})
            self._sheets = decode_sheets(inputs.read(path), own) if path else ()
            self.header = self._table({}).header

    def matched(
        self, ours: Shaped, keys: Mapping[str, str], needs: Needs
    ) -> tuple[Shaped, Integers]:
        """Return the table, and its row for each of ours, or -1."""
        names = list(keys.values())
        wanted = (*names, *sorted((name, *sorted(kinds)) for name, kinds in needs.items()))
        if wanted not in self._read:
            with self._named():
                table = self._table({**{key: set() for key in names}, **needs})
                with naming(table.numbering()[0]):
                    self._read[wanted] = _doubted(table)
        theirs = self._read[wanted]
        literal = tuple(_are_labels(ours, a) or _are_labels(theirs, b) for a, b in keys.items())
        if (wanted, literal) not in self._indexes:
            with self._named(), naming(theirs.numbering()[0]):
                self._indexes[wanted, literal] = _index(theirs, names, literal)
        index, (found, codes) = self._indexes[wanted, literal], _keys_of(ours, list(keys), literal)
        return theirs, np.array([index.get(key, -1) for key in found], np.int64)[codes]

    def _table(self, needs: Needs) -> Shaped:
        if not self.spec.rows:
            quest = Quest(
                keys=self._keys,
                phrases=self.spec.on,
                demand=lambda header: self._demand(header, needs),
                header=header_of,
            )
            return read_shaped(self._sheets, quest, self._keys)
        rows = self.spec.rows
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: cells_of([row.get(name) or "" for row in rows]) for name in names}
        table = table_of(columns, Origin(), np.arange(len(rows)) + 1, bare_reading("rows"))
        return table.settling([n for n in needs if needs[n]], self._keys, Marks(None, ","))

    def _demand(self, header: Header, needs: Needs) -> Demand:
        """Its header holds the key and, like few other lines, a name that the config uses."""
        names = list(filter(None, header.names))
        try:
            keys = [header.resolve(name) for name in (*self.spec.on, *needs)]
        except FormulaError as error:
            return Demand(errors={"join": error})
        if not keys and len(names) > 1 and (self.spec.layout or not any(map(looks_numeric, names))):
            used = (name for name in names[:200] if mentions(self.study, split_unit(name)[0]))
            keys = list(islice(used, 1))
        if len(names) < 2 or not keys:
            return Demand(
                errors={
                    "join": ColumnError(
                        "It has no column that this dataset or its models use.",
                        "If a second stage needs it, move `join` to that dataset.",
                    )
                }
            )
        return Demand(serves=1, needs=needs or {name: set() for name in keys})

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            with naming(None):
                yield
        except FitsheetError as error:
            kind = DataError if isinstance(error, FormulaError) else type(error)
            raise kind(f"Joining {self.title}: {error}") from None


def _are_labels(table: Shaped, name: str) -> bool:
    """Where one table has both 1.1 and 1.10, they number two samples and are not one amount."""
    texts = set(table.cells[name].distinct()[0])
    return any(t.rstrip("0") in texts for t in texts if _PADDED.fullmatch(t))


def _keys_of(
    table: Shaped, names: Sequence[str], literal: Sequence[bool]
) -> tuple[list[Key], Integers]:
    """Return each different key, and which of them each row has."""
    joint, columns = np.zeros(table.size, np.int64), []
    for name, labels in zip(names, literal, strict=True):
        texts, codes = table.cells[name].distinct()
        is_file = fold(name) == FILE
        columns.append(([_plain(text, is_file, labels) for text in texts], codes))
        joint = np.unique(joint * len(texts) + codes, return_inverse=True)[1]
    firsts = np.unique(joint, return_index=True)[1]
    parts = ([texts[k] for k in codes[firsts].tolist()] for texts, codes in columns)
    return list(zip(*parts, strict=True)), joint


def _plain(text: str, is_file: bool, literal: bool) -> str:
    """A01 is well A1, a spreadsheet saves 007 as 7, and a file's name may have its suffix."""
    if is_file:
        text = re.sub(r"(?i)\.(?:csv|txt|tsv|dat|xlsx?|ods|parquet)$", "", text)
    if well := well_of(text):
        return well
    if text.isascii() and text.isdecimal():
        return text.lstrip("0") or "0"
    number = as_number(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else None
    if number is None or literal:
        return level_key(" ".join(text.split()))
    return repr(number).removesuffix(".0")


def _index(table: Shaped, names: Sequence[str], literal: Sequence[bool]) -> dict[Key, int]:
    keys, codes = _keys_of(table, names, literal)
    index: dict[Key, int] = {}
    rows = np.flatnonzero(table.is_data)
    for row, code in zip(rows.tolist(), codes[rows].tolist(), strict=True):
        key = keys[code]
        if any(key) and index.setdefault(key, row) != row:
            ids = table.numbering()[1][table.origin] + table.number
            texts = (table.cells[name].take(np.array([row])).distinct()[0][0] for name in names)
            raise DataError(
                f"The key {', '.join(texts)!r} occurs twice, on "
                f"{lines(ids[[index[key], row]].tolist())}.",
                "Remove one, or add a column to `on`.",
            )
    return index


def _doubted(table: Shaped) -> Shaped:
    """Put into words whatever is in doubt about its rows, since they are not the fit's."""
    starts, doubts = table.numbering()[1], []
    for one in table.suspicions:
        ids = starts[table.origin[one.rows]] + table.number[one.rows]
        doubts.append(f"{capital(lines(ids.tolist(), 5))}: {one.problem}")
        if one.fatal:
            raise DataError(doubts[-1])
    doubts += [
        f"{capital(lines([s.first_line + int(starts[k])]))} is read as a {s.reason}."
        for k, s in table.skipped
        if s.doubtful
    ]
    return replace(table, suspicions=()).saying(doubts=doubts)
