"""The algebra of terms: R's + - : * and dot, with powers that mean what a scientist means."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from fitsheet import limits
from fitsheet.errors import FormulaError
from fitsheet.formula.names import Header
from fitsheet.formula.parser import parse
from fitsheet.formula.syntax import (
    Call,
    Name,
    Node,
    Number,
    Operation,
    Rest,
    Sum,
    columns_of,
    constant,
    walk,
)
from fitsheet.formula.tokens import check_outline

Term = tuple[Node, ...]  # The product of its factors.


@dataclass(frozen=True)
class Formula:
    response: Node
    terms: tuple[Term, ...]  # In the order typed, main effects before interactions.
    intercept: bool
    mentioned: tuple[str, ...]  # Every column named on the right, even in a term that is removed.

    @cached_property
    def factors(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(factor for term in self.terms for factor in term))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        return columns_of(*self.factors)


def split_sides(text: str) -> tuple[str, str]:
    """Return the text on each side of the tilde, having checked the outline of both."""
    masked = re.sub(r"`[^`]*`", lambda quoted: " " * len(quoted[0]), text)
    if masked.count("~") != 1:
        raise FormulaError("A formula needs one ~.", "Write it as: response ~ predictor")
    sides = text[: masked.index("~")], text[masked.index("~") + 1 :]
    for side in sides:
        check_outline(side)
    return sides


def read_response(left: str, header: Header) -> Node:
    response = arithmetic(parse(left, header))
    if not columns_of(response):
        raise FormulaError("The left side of the formula names no column.")
    return response


def read_formula(text: str, header: Header, reserved: Collection[str] = ()) -> Formula:
    """Read a formula against a header. A dot leaves out the `reserved` columns."""
    left, right = split_sides(text)
    response = read_response(left, header)
    algebra = _Algebra(header, {*reserved, *columns_of(response)})
    tree = parse(right, header)
    terms = sorted(algebra.expand(tree), key=len)
    formula = Formula(response, tuple(terms), algebra.intercept, columns_of(tree))
    if not terms and not formula.intercept:
        raise FormulaError("The formula has no terms.")
    if (response,) in terms:
        raise FormulaError(f"{response.text!r} is on both sides of the formula.")
    return formula


def arithmetic(node: Node) -> Node:
    """Check that a node is plain arithmetic, and drop an enclosing I()."""
    for inner in walk(node):
        if (
            isinstance(inner, Rest)
            or (isinstance(inner, Operation) and inner.operator == ":")
            or (isinstance(inner, Call) and inner.function in ("C", "poly"))
        ):
            raise FormulaError(f"{inner.text!r} cannot be part of a calculation.")
        if isinstance(inner, Operation) and inner.operator == "^":
            exponent = constant(inner.right)
            if abs(exponent or 0) > limits.POWER and columns_of(inner.left):
                raise FormulaError(f"In {inner.text!r}, the power is above {limits.POWER}.")
    while isinstance(node, Call) and node.function == "I":
        node = replace(node.arguments[0], text=node.text)
    return node


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[frozenset[Node], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
        if len(found) > limits.TERMS:
            raise FormulaError(f"The formula expands to more than {limits.TERMS:,} terms.")
    return list(found.values())


def _cross(left: list[Term], right: list[Term]) -> list[Term]:
    return _distinct(tuple(dict.fromkeys(a + b)) for a in left for b in right)


class _Algebra:
    def __init__(self, header: Header, taken: set[str]) -> None:
        self.header, self.taken, self.intercept = header, taken, True

    def expand(self, node: Node, *, top: bool = True) -> list[Term]:
        if isinstance(node, Sum | Number):
            return self.add(node if isinstance(node, Sum) else Sum((1,), (node,)), top)
        if isinstance(node, Rest):
            names = [name for name in self.header.names if name and name not in self.taken]
            return _distinct((Name(self.header.resolve(name), text=name),) for name in names)
        if isinstance(node, Operation):
            return self.power(node) if node.operator == "^" else self.multiply(node)
        if isinstance(node, Call) and node.function == "poly":
            return self.polynomial(node)
        if isinstance(node, Call) and node.function == "C":
            if not isinstance(node.arguments[0], Name):
                raise FormulaError(f"In {node.text!r}, C takes the name of one column.")
            return [(node,)]
        return self.single(node)

    def single(self, node: Node) -> list[Term]:
        if not columns_of(node):
            raise FormulaError(f"The term {node.text!r} uses no column.")
        return [(arithmetic(node),)]

    def add(self, node: Sum, top: bool) -> list[Term]:
        terms: list[Term] = []
        for sign, part in zip(node.signs, node.parts, strict=True):
            if isinstance(part, Number):
                if not top or part.value not in (0, 1):
                    raise FormulaError(
                        f"The number {part.text} is not a term.",
                        "Put arithmetic inside I(), as in I(2 * x), and a column whose name is a "
                        "number in backticks.",
                    )
                self.intercept = (part.value == 1) == (sign > 0)
            elif sign > 0:
                terms += self.expand(part, top=top)
                terms = _distinct(terms) if len(terms) > limits.TERMS else terms
            else:
                gone = set(map(frozenset, self.expand(part, top=False)))
                if gone.isdisjoint(map(frozenset, terms)):
                    raise FormulaError(
                        f"'- {part.text}' removes a term that is not in the model.",
                        "For a difference, write I(a - b).",
                    )
                terms = [term for term in terms if frozenset(term) not in gone]
        return _distinct(terms)

    def multiply(self, node: Operation) -> list[Term]:
        if node.operator == "/":
            if constant(node.left) is None and constant(node.right) is None:
                raise FormulaError(
                    f"{node.text!r} is not a column, and / does not combine terms.",
                    f"For a ratio, write I({node.text}); for nesting, a + a:b.",
                )
            return self.single(node)
        if node.left == node.right and not isinstance(node.left, Sum | Rest):
            raise FormulaError(
                f"{node.text!r} crosses a term with itself.",
                f"For its square, write {node.left.text}^2.",
            )
        left, right = self.expand(node.left, top=False), self.expand(node.right, top=False)
        both = _cross(left, right)
        return both if node.operator == ":" else _distinct([*left, *right, *both])

    def power(self, node: Operation) -> list[Term]:
        if not isinstance(node.left, Sum | Rest):
            return self.single(node)
        base = terms = self.expand(node.left, top=False)
        for _ in range(self.degree(node.right, node) - 1):
            terms = _distinct([*terms, *_cross(base, terms)])
        return terms

    def polynomial(self, node: Call) -> list[Term]:
        ((base,),) = self.single(node.arguments[0])
        text = base.text if isinstance(base, Name | Call) else f"({base.text})"
        degrees = range(2, self.degree(node.arguments[1], node) + 1)
        return [(base,), *((Operation("^", base, Number(k), text=f"{text}^{k}"),) for k in degrees)]

    def degree(self, node: Node, whole: Node) -> int:
        value = constant(node)
        if value is None or value not in range(1, limits.POWER + 1):
            raise FormulaError(
                f"In {whole.text!r}, the degree must be a whole number from 1 to {limits.POWER}."
            )
        return int(value)
