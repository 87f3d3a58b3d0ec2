"""An expression and its derivatives as a list of array operations, each done once."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special

from fitsheet.formula.calculus import SETTLE, SIGN, derivative
from fitsheet.formula.syntax import Call, Name, Node, Number, Operation, Sum

Arithmetic = Mapping[str, Callable[..., Any]]

FLOATS: Arithmetic = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "number": np.float64,
    "I": lambda u: u,
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "atan": np.arctan,
    "tanh": np.tanh,
    "erf": special.erf,
    SIGN: np.sign,
    SETTLE: lambda u: np.where(np.isnan(u), 0.0, u),
}


class Program:
    """Gives an expression's value, then its derivative by each of `varied`.

    The parts that are `given` are read from the values, as columns are.
    """

    def __init__(self, node: Node, varied: Sequence[str] = (), given: Sequence[Node] = ()) -> None:
        self._given = given
        self._steps: dict[tuple[str, Any, int], int] = {}  # Operation and operands -> its place.
        self._outputs = [self._place(n) for n in (node, *(derivative(node, v) for v in varied))]

    def __call__(self, values: Mapping[Any, Any], arithmetic: Arithmetic = FLOATS) -> list[Any]:
        """Arrays broadcast. What is undefined comes out as NaN or infinity."""
        done: list[Any] = []
        with np.errstate(all="ignore"):
            for operation, a, b in self._steps:
                if b >= 0:
                    done.append(arithmetic[operation](done[a], done[b]))
                elif operation == "name":
                    done.append(values[a])
                else:
                    done.append(arithmetic[operation](a if operation == "number" else done[a]))
        return [done[place] for place in self._outputs]

    def _step(self, operation: str, a: Any, b: int = -1) -> int:
        return self._steps.setdefault((operation, a, b), len(self._steps))

    def _place(self, node: Node) -> int:
        if node in self._given:
            return self._step("name", node)
        if isinstance(node, Name):
            return self._step("name", node.column)
        if isinstance(node, Number):
            return self._step("number", node.value)
        inner = [self._place(child) for child in node.children()]
        if isinstance(node, Sum):
            total = inner[0]
            if node.signs[0] < 0:
                total = self._step("-", self._step("number", 0.0), total)
            for sign, part in zip(node.signs[1:], inner[1:], strict=True):
                total = self._step("+" if sign > 0 else "-", total, part)
            return total
        assert isinstance(node, Call | Operation)
        return self._step(node.function if isinstance(node, Call) else node.operator, *inner)


@lru_cache(maxsize=256)
def program_of(node: Node, varied: tuple[str, ...] = (), given: tuple[Node, ...] = ()) -> Program:
    """Groups and files share their model, so it is differentiated once."""
    return Program(node, varied, given)
