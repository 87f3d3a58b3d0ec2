"""Changing a model and its rows together, before the fit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fitsheet.analyses.calibration.readings import measured_part, values_of
from fitsheet.design.coding import label_of
from fitsheet.formula.syntax import (
    Call,
    Name,
    Node,
    Number,
    Operation,
    Sum,
    as_power,
    columns_of,
)
from fitsheet.results.data import Table, Variable
from fitsheet.results.selection import Selection


def with_one_concentration(selection: Selection) -> Selection:
    """Where every term is a function of one expression, make that a column of its own."""
    bases = {measured_part(as_power(factor)[0]) for factor in selection.model.formula.factors}
    node = next(iter(bases), None)
    if len(bases) != 1 or not isinstance(node, Sum | Operation):
        return selection
    name, sources = label_of(node, selection.rows.numbers), columns_of(node)

    def column(rows: Table) -> Variable | None:
        if not set(sources) <= set(rows.numbers):
            return None
        gaps = {line: text for one in sources for line, text in rows.numbers[one].gaps.items()}
        # Equal ratios are one level, whatever the last bit of each division.
        values = np.array([float(f"{value:.14g}") for value in values_of(node, rows).tolist()])
        return Variable(name=name, label=name, values=values, gaps=gaps)

    return _with_node(_with_column(selection, column), node, Name(name, text=node.text))


def less_blank(selection: Selection, blank: float) -> Selection:
    """Subtract from what was measured, before any transform."""
    node = measured_part(selection.model.formula.response)
    label = f"{label_of(node, selection.rows.numbers)} − blank"
    if not isinstance(node, Name):
        return _with_node(selection, node, Sum((1, -1), (node, Number(blank)), text=label))

    def column(rows: Table) -> Variable:
        own = rows.numbers[node.column]
        return replace(own, label=label, values=own.values - blank)

    return _with_column(selection, column)


def without_lines(selection: Selection, lines: list[int]) -> Selection:
    if not lines:
        return selection
    kept = np.flatnonzero(~np.isin(selection.rows.lines, lines))
    return replace(selection, rows=selection.rows.take(kept))


def _with_column(selection: Selection, make: Callable[[Table], Variable | None]) -> Selection:
    def changed(rows: Table) -> Table:
        column = make(rows)
        return replace(rows, numbers={**rows.numbers, column.name: column}) if column else rows

    return replace(
        selection,
        rows=changed(selection.rows),
        with_excluded=changed(selection.with_excluded),
        row_sets={role: changed(rows) for role, rows in selection.row_sets.items()},
    )


def _with_node(selection: Selection, old: Node, new: Node) -> Selection:
    def swap(node: Node) -> Node:
        if node == old:
            return new
        if isinstance(node, Call):
            return replace(node, arguments=tuple(map(swap, node.arguments)))
        if isinstance(node, Sum):
            return replace(node, parts=tuple(map(swap, node.parts)))
        if isinstance(node, Operation):
            return replace(node, left=swap(node.left), right=swap(node.right))
        return node

    model = selection.model
    terms = tuple(tuple(map(swap, term)) for term in model.formula.terms)
    model = replace(
        model,
        formula=replace(model.formula, response=swap(model.formula.response), terms=terms),
        weights=swap(model.weights) if model.weights else None,
        amounts={noun: swap(node) for noun, node in model.amounts.items()},
    )
    return replace(selection, model=model)
