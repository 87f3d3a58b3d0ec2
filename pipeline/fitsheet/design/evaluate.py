"""Working out expressions on columns, keeping every digit of powers and products."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from fitsheet.arrays import Floats
from fitsheet.formula.syntax import (
    Call,
    Name,
    Node,
    Number,
    Operation,
    Sum,
    as_power,
    columns_of,
    walk,
)
from fitsheet.numerics import columns
from fitsheet.numerics.columns import Column
from fitsheet.numerics.program import FLOATS, program_of
from fitsheet.numerics.wide import Wide
from fitsheet.results.design import Centres, Frame, Points


class Evaluator:
    """Evaluates expressions on one set of rows. An undefined result is NaN or infinite.

    The fitted rows fill `centres`, and new points reuse it.
    """

    def __init__(self, points: Points, n: int, centres: Centres) -> None:
        self.points, self.n, self.centres = points, n, centres
        self._known: dict[Node, Column] = {}

    def __call__(self, node: Node) -> Column:
        if node not in self._known:
            with np.errstate(all="ignore"):
                self._known[node] = self._evaluate(node)
        return self._known[node]

    def floats(self, node: Node) -> Floats:
        if isinstance(node, Name):
            return self.points[node.column]
        with np.errstate(all="ignore"):
            return self(node).at_scale(Fraction(1)).high

    def roughly(self, node: Node, assumed: Mapping[Node, Floats]) -> Floats:
        """Work in floats, where the last digit does not matter, given the values of some parts."""
        given = dict(assumed)
        for part in walk(node):
            if part in self.centres and part not in given:
                self._known |= {one: columns.from_floats(v) for one, v in assumed.items()}
                given[part] = self.floats(part)
        values: dict[str | Node, Floats] = dict([*self.points.items(), *given.items()])
        return np.full(self.n, program_of(node, (), tuple(given))(values)[0], dtype=np.float64)

    def _evaluate(self, node: Node) -> Column:
        if isinstance(node, Name):
            return columns.from_floats(self.points[node.column])
        if isinstance(node, Number):
            return columns.from_floats(np.full(self.n, node.value))
        if isinstance(node, Sum):
            first = self(node.parts[0])
            digits = first.digits.times_power_of_two(node.signs[0])
            total = Column(digits, first.scale, first.sources)
            for sign, part in zip(node.signs[1:], node.parts[1:], strict=True):
                total = columns.add(total, self(part), sign)
            return total
        if isinstance(node, Operation):
            return self._operate(node)
        assert isinstance(node, Call)
        inner = self(node.arguments[0])
        if node.function == "I":
            return inner
        if node.function in FLOATS:
            return columns.apply(FLOATS[node.function], inner)
        if node not in self.centres:
            self.centres[node] = _mean_and_sd(inner)
        mean, sd = self.centres[node]
        centred = columns.add(inner, mean, -1)
        return centred if node.function == "center" else columns.divide(centred, sd)

    def _operate(self, node: Operation) -> Column:
        left = self(node.left)
        if node.operator != "^":
            operate = columns.multiply if node.operator == "*" else columns.divide
            return operate(left, self(node.right))
        base, exponent = as_power(node)
        if base is not node and exponent == int(exponent) and columns_of(base):
            return columns.power(left, int(exponent))
        return columns.apply(np.power, left, self(node.right))


def evaluator_at(points: Points, centres: Centres) -> Evaluator:
    return Evaluator(points, max(map(len, points.values()), default=1), centres)


def evaluator_of(frame: Frame) -> Evaluator:
    return Evaluator(
        {name: v.values for name, v in frame.variables.items()}, frame.n, frame.centres
    )


def _mean_and_sd(column: Column) -> tuple[Column, Column]:
    values = column.digits.high[np.isfinite(column.digits.high)]
    mean, sd = (values.mean(), values.std(ddof=1)) if len(values) > 1 else (0.0, 1.0)
    return (
        Column(Wide(np.array([mean])), column.scale),
        Column(Wide(np.ones(1)), column.scale * Fraction(sd or 1)),
    )
