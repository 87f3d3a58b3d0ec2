"""A table's cells -> the values of the rows that the config chooses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fitsheet import limits
from fitsheet.arrays import Integers
from fitsheet.config.binding import BoundModel, Kind
from fitsheet.config.settings import Study
from fitsheet.config.wanted import naming_column
from fitsheet.errors import DataError
from fitsheet.formula.names import split_unit
from fitsheet.load.convert import Body
from fitsheet.load.frames import TypedSheet
from fitsheet.load.merged import once_each
from fitsheet.load.sheet import BLOCK_ROWS, UNCALCULATED
from fitsheet.results.data import EXCLUDED, Dataset, Doubt, Reading, Table, Variable
from fitsheet.shape.cells import how_to_fill
from fitsheet.shape.exclusions import find_exclusions, settle
from fitsheet.shape.fates import Fates
from fitsheet.shape.record import records


def select_rows(body: Body, study: Study, made: Reading | None = None) -> Dataset:
    """`made` says how a shaped table came about."""
    dataset = _select(body, study, made)
    if dataset.reading.rows > BLOCK_ROWS:
        body.release()
    return dataset


def reading_of(body: Body) -> Reading:
    table, sheet = body.table, body.table.sheet
    return Reading(
        dataset="",
        format=sheet.format,
        sheet=sheet.name,
        encoding=sheet.encoding,
        delimiter=table.delimiter,
        decimal=body.decimal if table.delimiter else None,
        header_line=None if isinstance(sheet, TypedSheet) else table.line,
        rows=0,
        filtered=0,
        skipped=(),
    )


def _select(body: Body, study: Study, made: Reading | None) -> Dataset:
    table, spec, needs = body.table, study.table, body.needs
    excluded = find_exclusions(body)
    fates = Fates(body, excluded)
    groups = [table.header.resolve(name) for name in spec.group_by]
    named = {*body.cells, *(name for m in table.models.values() for name in m.mentioned)}
    naming = table.header.resolve(typed) if (typed := naming_column(study)) else None
    converted = _convert(body, fates.fitted, needs, groups, list(excluded))
    if naming and naming not in converted.categories:
        names = {naming: _names(body, naming, converted)}
        converted = replace(converted, categories={**converted.categories, **names})
    row_sets, label = {}, naming_column(study)
    for (name, role), found in fates.aside.items():
        model, gone = table.models[name], np.isin(body.lines[found], list(excluded))
        row_sets[name, role] = _row_set(body, found[~gone], model, role, groups, label)
        if gone.any():
            row_sets[name, f"{EXCLUDED}{role}"] = _row_set(
                body, found[gone], model, role, groups, label, list(excluded)
            )
    unfilled = _unfilled(body, converted, {n for m in table.models.values() for n in m.responses})
    reading = made or reading_of(body)
    header = f"Header on {table}: " * (made is None)
    return Dataset(
        reading=replace(
            reading,
            dataset=study.name,
            rows=len(body.layout.rows),
            filtered=len(body.layout.rows) - len(fates.fitted),
            skipped=settle(body.layout.skipped, excluded),
            doubts=tuple(
                dict.fromkeys([*reading.doubts, *fates.doubts(), *body.doubts, *unfilled])
            ),
            notes=tuple(dict.fromkeys([*reading.notes, *body.notes, *fates.notes(naming)])),
            unclaimed=" ".join(fates.unclaimed.note()) if fates.unclaimed else "",
        ),
        columns=tuple(name for name in table.header.names if name in named),
        table=converted,
        excluded=tuple(excluded.values()),
        row_sets=row_sets,
        records=dict(records(body, fates, converted)),  # Last, so that they raise no doubt.
        unbound={name: f"{header}{error}" for name, error in table.errors.items()},
    )


def _unfilled(body: Body, table: Table, responses: set[str]) -> Iterator[Doubt]:
    """Replicates may have their level on the first row alone. They are left out in any case."""
    readings = [table.numbers[name].values for name in responses & table.numbers.keys()]
    for column in table.numbers.values():
        empty = np.isnan(column.values)
        often = 3 * empty.sum() >= len(empty) > 3 and not empty[0] and not column.gaps
        if often and readings and not any(np.isnan(own[empty]).any() for own in readings):
            yield Doubt(
                f"{column.label} is often empty: {how_to_fill(body, column.name)}."
                if body.cells[column.name].joined
                else f"If an empty {column.label} means the one above, set “fill_down”."
            )


def _convert(
    body: Body,
    rows: Integers,
    needs: Mapping[str, set[Kind]],
    labels: Sequence[str],
    excluded: Sequence[int] = (),
) -> Table:
    """`labels` are columns that only group rows."""
    rows = once_each(body, rows, excluded)
    judged = ~np.isin(body.lines[rows], excluded)
    numbers, categories = {}, {}
    for name, kinds in needs.items():
        required = "number" in kinds
        numeric = required or ("either" in kinds and name in body.quantities)
        if numeric and (found := body.quantity(name, rows, judged, required=required)):
            numbers[name] = found
        if "category" in kinds or name not in numbers:
            categories[name] = body.category(name, rows, judged, is_term=True)
    for name in labels:
        if name not in categories:
            categories[name] = body.category(name, rows, judged, is_term=False)
            if len(categories[name].levels or ()) > limits.GROUPS:
                raise DataError(f"{name!r} has more than {limits.GROUPS:,} different values.")
    return Table(lines=body.lines[rows], numbers=numbers, categories=categories)


def _row_set(
    body: Body,
    rows: Integers,
    model: BoundModel,
    role: str,
    groups: Sequence[str],
    label: str | None,
    excluded: Sequence[int] = (),
) -> Table:
    spec, header = model.spec.row_sets[role], body.table.header
    numbers = [*model.responses, *spec.numbers]
    if {header.resolve(name) for name in spec.numbers} & set(model.predictors):
        numbers += model.predictors
    needs: dict[str, set[Kind]] = {header.resolve(name): {"number"} for name in numbers}
    table = _convert(body, rows, needs, groups, excluded)
    if not (typed := spec.name or label) or (name := header.resolve(typed)) in table.categories:
        return table
    names = _names(body, name, table)
    if len(names.levels or ()) > limits.GROUPS:
        raise DataError(f"It has more than {limits.GROUPS:,} {role}.", "Split it.")
    return replace(table, categories={**table.categories, name: names})


def _names(body: Body, name: str, table: Table) -> Variable:
    """Return a column that only names rows. Any text will do, and each spelling is a name."""
    texts, codes = body.cells[name].take(np.searchsorted(body.lines, table.lines)).distinct()
    texts = ["" if text == UNCALCULATED else " ".join(text.split()) for text in texts]
    places = {text: k for k, text in enumerate(dict.fromkeys(filter(None, texts)))}
    values = np.array([places.get(text, np.nan) for text in texts], dtype=np.float64)[codes]
    return Variable(name=name, label=split_unit(name)[0], values=values, levels=tuple(places))
