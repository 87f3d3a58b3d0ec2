"""Choosing the rows that a model can use, with their response and weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.config.binding import BoundModel
from fitsheet.design.coding import label_of
from fitsheet.design.evaluate import Evaluator, evaluator_at
from fitsheet.errors import ModelError
from fitsheet.formula.syntax import Call, Name, Node, columns_beside
from fitsheet.notation import count, listing, place, short
from fitsheet.notation import lines as name_lines
from fitsheet.numerics import wide
from fitsheet.results.data import LeftOut, Table, Variable
from fitsheet.results.design import Frame, Points

_UNIT = Fraction(1)


def build_frame(model: BoundModel, table: Table) -> Frame:
    """There is one row mask for the response, the terms and the weights."""
    variables, lines = _variables(model, table), table.lines
    left_out: list[LeftOut] = []
    # Each pass may remove rows, which changes center() and scale(), so go on until none does.
    reasons = _gaps(variables, lines)
    while True:
        if reasons:
            left_out += [LeftOut(int(lines[row]), reason) for row, reason in reasons.items()]
            kept = np.delete(np.arange(len(lines)), list(reasons))
            variables, lines = {n: v.take(kept) for n, v in variables.items()}, lines[kept]
        require_rows(len(lines), 1, left_out)
        variables = {name: _without_unused_levels(column) for name, column in variables.items()}
        evaluate = Evaluator({name: v.values for name, v in variables.items()}, len(lines), {})
        if not (reasons := _undefined(model, evaluate, lines)):
            break

    formula = model.formula
    predictors = {name: variables[name] for name in formula.predictors}
    for column in predictors.values():
        if column.levels and len(column.levels) < 2:
            raise ModelError(
                f"{column.label!r} is {column.levels[0]!r} in every row, so it has no effect to "
                "estimate.",
                "Remove it from the formula.",
            )
    centres, outcome = evaluate.centres, _outcome(formula.response, evaluate, variables)

    def transform(readings: Points) -> Floats:
        return evaluator_at(readings, centres).floats(formula.response)

    beside = columns_beside(model.weights, formula.response) if model.weights else set()

    def weigh(points: Points, fitted: Floats) -> Floats | None:
        if model.weights is None or beside - set(points):
            return None
        at = evaluator_at({outcome.name: fitted, **points}, centres)
        return at.roughly(
            model.weights, {} if outcome.name in points else {formula.response: fitted}
        )

    return Frame(
        model=model,
        lines=lines,
        variables=variables,
        predictors=predictors,
        response=evaluate(formula.response),
        outcome=outcome,
        readings=tuple(variables[name] for name in model.responses),
        root_weights=wide.sqrt(evaluate(model.weights).at_scale(_UNIT)) if model.weights else None,
        left_out=tuple(sorted(left_out, key=lambda row: row.line)),
        centres=centres,
        label_of=lambda node: label_of(node, variables),
        transform=transform,
        weigh=weigh,
    )


def _variables(model: BoundModel, table: Table) -> dict[str, Variable]:
    kinds: dict[str, set[str]] = {}
    for name, kind in model.needs():
        kinds.setdefault(name, set()).add(kind)
    variables = {}
    for name, wanted in kinds.items():
        if {"number", "category"} <= wanted:
            raise ModelError(
                f"The model uses {name!r} both as a number and as a category.",
                "Copy the column under another name for one of the two.",
            )
        as_category = "category" in wanted or name not in table.numbers
        variables[name] = (table.categories if as_category else table.numbers)[name]
    return variables


def _gaps(variables: Mapping[str, Variable], lines: Integers) -> dict[int, str]:
    reasons: dict[int, str] = {}
    for column in variables.values():
        rows = np.flatnonzero(np.isnan(column.values))
        for row, line in zip(rows.tolist(), lines[rows].tolist(), strict=True):
            text = column.gaps.get(line)
            reasons.setdefault(row, f"{column.label} is {repr(text) if text else 'empty'}")
    return reasons


def _undefined(model: BoundModel, evaluate: Evaluator, lines: Integers) -> dict[int, str]:
    reasons: dict[int, str] = {}

    def note(rows: Mask, reason: str) -> None:
        for row in np.flatnonzero(rows).tolist():
            reasons.setdefault(row, reason)

    for node in (model.formula.response, *model.formula.factors):
        if not isinstance(node, Name) and not (isinstance(node, Call) and node.function == "C"):
            note(~np.isfinite(evaluate(node).digits.high), f"{node.text} is undefined")
    for noun, part in model.amounts.items():
        values = evaluate.floats(part)
        note(~np.isfinite(values), f"{noun} {part.text} is undefined")
        note(values == 0, f"{noun} {part.text} is zero")
        if negative := [row for row in np.flatnonzero(values < 0) if row not in reasons]:
            raise ModelError(
                f"On {place(lines[negative[0]])}, {noun} {part.text} is "
                f"{short(values[negative[0]])}.",
                "It cannot be negative. Correct the cell, or exclude the line.",
            )
    return reasons


def require_rows(n: int, coefficients: int, left_out: Sequence[LeftOut]) -> None:
    if n >= coefficients:
        return
    message = "There are no usable rows."
    if n:
        message = f"Too few rows: {n:,} usable, for {count(coefficients, 'coefficient')}."
    if left_out:
        causes = listing(dict.fromkeys(row.reason for row in left_out), 3)
        message += f" Left out: {name_lines([row.line for row in left_out])} ({causes})."
    raise ModelError(message, "Add rows, or fit a simpler model." if n else "")


def _without_unused_levels(column: Variable) -> Variable:
    if column.levels is None:
        return column
    present = np.bincount(column.values.astype(np.int64), minlength=len(column.levels)) > 0
    if present.all():
        return column
    levels = tuple(level for level, used in zip(column.levels, present, strict=True) if used)
    positions = np.cumsum(present, dtype=np.float64) - 1
    return replace(column, values=positions[column.values.astype(np.int64)], levels=levels)


def _outcome(node: Node, evaluate: Evaluator, variables: Mapping[str, Variable]) -> Variable:
    if isinstance(node, Name):
        return variables[node.column]
    label = label_of(node, variables)
    return Variable(name=label, label=label, values=evaluate.floats(node))
