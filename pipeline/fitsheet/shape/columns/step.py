"""Computed columns. A row whose input is no number shows that input's text instead."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.arrays import Floats
from fitsheet.config.binding import Kind
from fitsheet.config.specs import TableSpec
from fitsheet.design.evaluate import Evaluator
from fitsheet.errors import FormulaError
from fitsheet.formula.names import Header
from fitsheet.formula.parser import parse
from fitsheet.formula.syntax import Name, Node, columns_of
from fitsheet.formula.terms import arithmetic
from fitsheet.load.convert import Body
from fitsheet.load.markers import Markers
from fitsheet.load.numbers import looks_numeric
from fitsheet.load.quest import Demand, Needs
from fitsheet.load.sheet import Cells
from fitsheet.notation import listing
from fitsheet.results.data import SECONDS, Variable
from fitsheet.shape.clocks import on_one_clock
from fitsheet.shape.columns.keys import ColumnsKeys
from fitsheet.shape.columns.units import unit_of
from fitsheet.shape.header import header_of
from fitsheet.shape.shaped import Shaped
from fitsheet.shape.steps import Plan, Step, Variables


class Columns(Step):
    @property
    def typed(self) -> dict[str, str]:
        return self.study.table.of(ColumnsKeys).columns or {}

    def plan(self, header: Header, variables: Variables) -> Plan:
        made: list[str] = []
        reads: dict[str, set[Kind]] = {}
        for name, node in _parsed(tuple(self.typed.items()), header.names):
            reads |= {column: {"number"} for column in columns_of(node) if column not in made}
            made.append(name)
        return Plan(adds=dict.fromkeys(made, ()), drops=made, reads=reads)

    def apply(self, table: Shaped, needs: Needs, variables: Variables) -> Shaped:
        for name, node in _parsed(tuple(self.typed.items()), table.names):
            body = self._body(table, columns_of(node))
            read = on_one_clock({c: _read(body, c) for c in columns_of(node)}, [node])
            units = {column: variable.unit for column, variable in read.items()}
            cells = _compute(node, read, table, self.study.table.missing)
            if isinstance(node, Name) and np.isnan(read[node.column].values).all():
                cells = table.cells[node.column]  # Another name for a column of words.
            # The inputs' units stay with them, for `combine` to compare.
            found = {n: table.unit(n) or unit for n, unit in units.items()}
            table = replace(table, units={**table.units, **found}).saying(
                notes=body.notes, doubts=[doubt.message for doubt in body.doubts]
            )
            if zero := _zero_of(node, read, cells, table):
                table = replace(table, zeros={**table.zeros, name: zero})
            if name in found and name in table.cells:  # Its unit must still be compared.
                table = table.adding(f"{name} as read", table.cells[name], found[name])
            table = table.without([name]).adding(name, cells, unit_of(node, units))
        formulas = listing((f"{name} = {text}" for name, text in self.typed.items()), 20)
        zeros = [f"{name} counts {zero}." for name, zero in table.zeros.items()]
        return table.saying(f"Computed: {formulas}.", zeros)

    def _body(self, table: Shaped, inputs: tuple[str, ...]) -> Body:
        spec, header = self.study.table, table.header
        groups = [n for typed in spec.group_by for n in header.matches(typed) if n in table.cells]
        needs: dict[str, set[Kind]] = {name: set() for name in groups}
        units = {n: u for typed, u in spec.units.items() for n in header.matches(typed)}
        own = TableSpec.model_construct(
            missing=spec.missing,
            date_order=spec.date_order,
            group_by=tuple(groups),
            units={
                name: unit
                for name, unit in units.items()
                if name in inputs and name not in self.typed
            },
        )
        return table.body(Demand(needs=needs | {name: {"number"} for name in inputs}), own)


@lru_cache(maxsize=64)
def _parsed(typed: tuple[tuple[str, str], ...], names: tuple[str, ...]) -> list[tuple[str, Node]]:
    nodes = []
    for name, text in typed:
        try:
            nodes.append((name, arithmetic(parse(text, header_of(names)))))
        except FormulaError as error:
            raise type(error)(f"In `columns`, for {name}: {error}") from None
        names = (*(other for other in names if other != name), name)
    return nodes


def _read(body: Body, name: str) -> Variable:
    """Other text is judged later, in the computed column, and only if its row is chosen."""
    rows = body.layout.rows
    judged = ~np.isnan(body.scan(name).values[rows])
    if not judged.any():
        texts, codes = body.cells[name].take(rows).distinct()
        judged = np.array([text[:1].isdigit() for text in texts])[codes]
    variable = body.quantity(name, rows, judged, required=True)
    assert variable
    return variable


def _compute(
    node: Node, read: dict[str, Variable], table: Shaped, missing: Sequence[str] = ()
) -> Cells:
    rows = np.flatnonzero(table.is_data)
    absent = sum((np.isnan(v.values) for v in read.values()), np.zeros(len(rows), int))
    whole, several = absent == 0, np.zeros(table.size, bool)
    several[rows] = absent > 1
    values = np.full(table.size, np.nan)
    points = {name: variable.values[whole] for name, variable in read.items()}
    if whole.any():
        values[rows[whole]] = Evaluator(points, int(whole.sum()), {}).floats(node)
    values[np.isinf(values)] = np.nan
    text = pa.chunked_array([pc.if_else(np.isnan(values), "NaN", "")])
    for name, variable in reversed(read.items()):
        cells, lacking = table.cells[name], np.zeros(table.size, bool)
        lacking[rows] = np.isnan(variable.values)
        if lacking.any():
            # A code that `missing` does not list would pass for the result.
            texts, found = cells.take(np.flatnonzero(lacking)).distinct()
            codes = np.zeros(table.size, np.int64)
            codes[lacking] = found
            words = [_quoted(text, missing) for text in texts]
            shown = pa.array(words, pa.string()).take(codes)
            # "No peak" or "<5" in an internal standard says nothing of the ratio's size.
            about = [_said_of(variable.label, word) for word in words]
            if about != words and not isinstance(node, Name):
                holds = np.array([not any(map(str.isdigit, word)) for word in words])
                holds &= _rises(node, points, name)
                named = pa.array(about, pa.string()).take(codes)
                shown = pc.if_else(holds[codes] & ~several, shown, named)
            text = pc.if_else(lacking, shown, text)
    merged = [table.cells[name].merges for name in read]
    shared = merged[0] if len(merged) == 1 else None
    return Cells(text, values, merges=shared)


def _rises(node: Node, points: dict[str, Floats], name: str) -> bool:
    if not (size := len(points[name])):
        return False
    more = points | {name: points[name] + 1e-3 * np.abs(points[name]).max()}
    before, after = (Evaluator(at, size, {}).floats(node) for at in (points, more))
    return bool((after > before).any() and not (after < before).any())


def _said_of(label: str, text: str) -> str:
    is_finding = text.strip() not in ("", "NaN") and Markers(()).no_number(text)
    return f"no value ({label}: {text})" if is_finding else text


def _zero_of(node: Node, read: dict[str, Variable], cells: Cells, table: Shaped) -> str:
    """Say where a column's times start, if the result depends on that. A difference does not."""
    if not (times := {name: one for name, one in read.items() if one.origin}):
        return ""
    later = {n: replace(v, values=v.values + 86400 / SECONDS[v.unit]) for n, v in times.items()}
    moved = _compute(node, read | later, table).typed
    if moved is None or cells.typed is None or np.allclose(moved, cells.typed, equal_nan=True):
        return ""
    return listing(f"{one.label} from {one.origin}" for one in times.values())


def _quoted(text: str, missing: Sequence[str]) -> str:
    return "NaN" if looks_numeric(text) and text not in missing else text


FEATURE = Columns
