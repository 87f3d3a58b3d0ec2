"""Each row takes the columns of the one row of another table that has its key."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from fitsheet.config.binding import Kind
from fitsheet.config.patterns import as_shown, filled
from fitsheet.config.settings import Study
from fitsheet.errors import ColumnError, DataError
from fitsheet.formula.names import Header, split_unit
from fitsheet.load.quest import Needs
from fitsheet.load.units import unit_key
from fitsheet.notation import count, listing
from fitsheet.shape.cells import gather
from fitsheet.shape.header import header_of
from fitsheet.shape.join.keys import JoinKeys, JoinSpec
from fitsheet.shape.join.leftovers import spelt, unread_wells
from fitsheet.shape.join.other import OtherTable
from fitsheet.shape.layouts.plate import WELL_COLUMNS
from fitsheet.shape.shaped import Shaped
from fitsheet.shape.steps import Plan, Step, Variables
from fitsheet.source import Inputs


class Join(Step):
    def __init__(self, study: Study, inputs: Inputs) -> None:
        super().__init__(study, inputs)
        self._specs = study.table.of(JoinKeys).join or ()
        self._other = lru_cache(maxsize=2 * len(self._specs))(
            lambda k, path: OtherTable(self._specs[k], path, study, inputs)
        )

    def plan(self, header: Header, variables: Variables) -> Plan:
        adds: list[str] = []
        reads: dict[str, set[Kind]] = {}
        for other in self._others(variables):
            keys = _keys(other, header)
            reads |= {name: set() for name in keys if name not in adds}
            adds += (new := _added(other, keys, header))
            header = header_of((*header.names, *new))
        return Plan(adds=dict.fromkeys(adds, ()), reads=reads)

    def apply(self, table: Shaped, needs: Needs, variables: Variables) -> Shaped:
        others = self._others(variables)
        for k, other in enumerate(others):
            keys = _keys(other, table.header)
            new = _added(other, keys, table.header)
            # A later join may have one of these columns as its key.
            wanted = {
                name: needs.get(name, set())
                for name in new
                if name in needs or any(later.header.matches(name) for later in others[k + 1 :])
            }
            table = _joined(table, other, keys, new, wanted)
        return table

    def _others(self, variables: Variables) -> list[OtherTable]:
        paths = (spec.path and filled(spec.path, variables) for spec in self._specs)
        return [self._other(k, path) for k, path in enumerate(paths)]


def _keys(other: OtherTable, header: Header) -> dict[str, str]:
    """Return each column of the key, with its name in the other table."""
    spec: JoinSpec = other.spec
    if spec.on:
        try:
            theirs = [other.header.resolve(name) for name in spec.on]
        except ColumnError as error:
            raise DataError(f"Joining {other.title}: {error}") from None
        return dict(zip(map(header.resolve, spec.on), theirs, strict=True))
    shared = [name for name in other.header.names if name and header.matches(name)]
    if spec.layout == "plate":
        shared = [name for name in shared if name == WELL_COLUMNS[0]] or shared
    if not shared:
        raise ColumnError(
            f"It shares no column with {other.title}, whose columns are "
            f"{listing(map(repr, other.header.names))}.",
            "Give the key the same name in both.",
        )
    return {header.resolve(name): name for name in shared}


def _added(other: OtherTable, keys: dict[str, str], header: Header) -> list[str]:
    implied = [n for n in WELL_COLUMNS if other.spec.layout == "plate" and header.matches(n)]
    return [
        n for n in dict.fromkeys(other.header.names) if n and n not in (*keys.values(), *implied)
    ]


def _joined(
    table: Shaped, other: OtherTable, keys: dict[str, str], new: list[str], needs: Needs
) -> Shaped:
    theirs, rows = other.matched(table, keys, needs)
    for ours, name in keys.items():
        units = table.unit(ours), theirs.unit(name)
        if all(units) and unit_key(units[0]) != unit_key(units[1]):
            raise DataError(
                f"The key {split_unit(ours)[0]!r} is in {units[0]} here, but in {units[1]} in "
                f"{other.title}.",
                "Give both the same unit.",
            )
    if (lacking := table.is_data & (rows < 0)).sum() == table.is_data.sum():
        raise DataError(
            f"No row finds its {listing(keys)} in {other.title}.",
            "Add it there, or check how the two tables spell it.",
        )
    notes, doubts = [], [doubt.message for doubt in theirs.reading.doubts]
    if lacking.any():
        notes.append(
            f"{count(int(lacking.sum()), 'row has', 'rows have')} no match in {other.title}. "
            f"It lacks {spelt(table, list(keys), np.flatnonzero(lacking))}."
        )
    spare = np.setdiff1d(np.flatnonzero(theirs.is_data), rows)
    if table.origins[0].kind == "well" and WELL_COLUMNS[0] in keys:
        doubts += unread_wells(table, theirs, rows, list(keys.values()), other.study)
    elif len(spare) and len(np.unique(rows)) > 1:  # A list of files has one row for each.
        notes.append(f"{count(len(spare), 'row')} of {other.title} matched nothing here.")
    for name in new:
        cells = theirs.cells.get(name) if name not in table.names else None
        picked = cells and replace(gather(cells, rows), merges=None, joined=other.title)
        table = table.adding(name, picked, theirs.units.get(name, ""))
    source = as_shown(other.spec.path) if other.spec.path else other.title
    return table.saying(
        f"{listing(needs or new)} {'comes' if len(needs or new) == 1 else 'come'} from {source}, "
        f"by {listing(keys)}.",
        notes,
        [f"In {other.title}: {doubt}" for doubt in doubts],
    )


FEATURE = Join
