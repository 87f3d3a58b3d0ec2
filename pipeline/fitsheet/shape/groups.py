"""A dataset, dealt out to its groups and models."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fitsheet.config.binding import BoundModel
from fitsheet.config.settings import Study
from fitsheet.config.wanted import bind, naming_column
from fitsheet.formula.names import Header
from fitsheet.results.data import EXCLUDED, Dataset, Table, group_key
from fitsheet.results.selection import Selection
from fitsheet.shape.clocks import on_one_clock
from fitsheet.shape.header import ShapedHeader


def selections(dataset: Dataset, study: Study) -> Iterator[list[Selection]]:
    """Yield each group's selections. A group that has only rows set aside gets one with no rows."""
    kind = ShapedHeader if dataset.reading.shaping else Header
    header, typed = kind(dataset.columns), study.table.group_by
    models = {
        n: bind(spec, study, header) for n, spec in study.models.items() if n not in dataset.unbound
    }
    reasons = {row.line: row for row in dataset.excluded}
    excluded = np.array(list(reasons))
    keys = tuple(map(header.resolve, typed))
    groups = split(dataset.table, keys)
    named = header.matches(naming_column(study) or "")
    naming = next((name for name in named if name in dataset.table.categories), None)
    aside = {key: split(table, keys) for key, table in dataset.row_sets.items()}
    records = {name: split(table, keys) for name, table in dataset.records.items()}
    wanted = {key: by_group for key, by_group in aside.items() if not key[1].startswith(EXCLUDED)}
    for levels in dict.fromkeys(
        [*groups, *(levels for by_group in wanted.values() for levels in by_group)]
    ):
        units = _units_of(dataset.table, group_key(levels))
        table = (groups.get(levels) or dataset.table.take(np.arange(0))).in_units(units)
        unwanted = np.isin(table.lines, excluded) if reasons else np.zeros(len(table.lines), bool)
        timed = {name: _with_one_clock(table, model) for name, model in models.items()}
        own = {
            key: by_group[levels].in_units(units)
            for key, by_group in aside.items()
            if levels in by_group
        }
        yield [
            Selection(
                name=name,
                group=dict(zip(typed, levels, strict=True)),
                model=model,
                rows=timed[name].take(np.flatnonzero(~unwanted)),
                excluded=tuple(reasons[line] for line in table.lines[unwanted].tolist()),
                with_excluded=timed[name],
                row_sets={role: rows for (owner, role), rows in own.items() if owner == name},
                reading=dataset.reading,
                where=study.table.where,
                exclusions=reasons,
                records={n: rows[levels] for n, rows in records.items() if levels in rows},
                naming=naming,
                groups=len(groups),
            )
            for name, model in models.items()
            if levels in groups or any(key[0] == name and key in wanted for key in own)
        ]


def _units_of(table: Table, group: str) -> dict[str, str]:
    """Return the units that a group's own rows state. Its samples share them."""
    return {n: v.group_units[group] for n, v in table.numbers.items() if group in v.group_units}


def _with_one_clock(table: Table, model: BoundModel) -> Table:
    nodes = model.formula.response, *model.formula.factors, *model.amounts.values()
    return replace(table, numbers=on_one_clock(table.numbers, nodes))


def split(table: Table, names: tuple[str, ...]) -> dict[tuple[str, ...], Table]:
    """Return the rows of each combination of categories. A blank cell is the level ""."""
    if not names or not len(table.lines):
        return {} if names else {(): table}
    columns = [table.categories[name] for name in names]
    codes = np.nan_to_num([column.values for column in columns], nan=-1).astype(np.int64)
    order = np.lexsort(codes[::-1])
    starts = np.flatnonzero(np.diff(codes[:, order]).any(axis=0)) + 1
    labels = [(*(column.levels or ()), "") for column in columns]
    return {
        tuple(texts[code] for texts, code in zip(labels, codes[:, rows[0]], strict=True)): (
            table.take(rows)
        )
        for rows in np.split(order, starts)
    }
