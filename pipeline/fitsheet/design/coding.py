"""Terms -> the columns of the design matrix, with R's treatment coding."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from fitsheet import limits
from fitsheet.design.evaluate import Evaluator
from fitsheet.errors import ModelError
from fitsheet.formula.syntax import Call, Name, Node, as_power, columns_of
from fitsheet.formula.terms import Formula, Term
from fitsheet.notation import SUPERSCRIPT
from fitsheet.numerics import columns
from fitsheet.numerics.columns import Column, Matrix
from fitsheet.numerics.wide import Wide
from fitsheet.results.data import Variable
from fitsheet.results.design import DesignTerm

Part = tuple[Node, int | None]  # A factor, and the level that it marks if it is a category.


@dataclass(frozen=True, slots=True)
class Coding:
    terms: tuple[DesignTerm, ...]
    recipes: tuple[tuple[Part, ...], ...]  # One for each column; the intercept's is empty.
    names: tuple[str, ...]
    labels: tuple[str, ...]

    def matrix(self, evaluate: Evaluator, scales: Sequence[Fraction] | None = None) -> Matrix:
        """Build the columns, on their own scales or on those of an earlier matrix."""
        high = np.empty((len(self.recipes), evaluate.n))
        low = None
        own_scales, sources = [], []
        with np.errstate(all="ignore"):
            for j, recipe in enumerate(self.recipes):
                column = _product(recipe, evaluate)
                digits = column.digits if scales is None else column.at_scale(scales[j])
                high[j] = digits.high
                if digits.low is not None:
                    low = np.zeros_like(high) if low is None else low
                    low[j] = digits.low
                own_scales.append(column.scale)
                sources.append(column.sources)
        return Matrix(Wide(high, low), tuple(scales or own_scales), tuple(sources))


def _product(recipe: tuple[Part, ...], evaluate: Evaluator) -> Column:
    numeric = [evaluate(factor) for factor, level in recipe if level is None]
    column = numeric[0] if numeric else Column(Wide(np.ones(evaluate.n)))
    for other in numeric[1:]:
        column = columns.multiply(column, other)
    for factor, level in recipe:
        if level is not None:
            marked = (evaluate.points[columns_of(factor)[0]] == level).astype(np.float64)
            column = Column(column.digits.times_power_of_two(marked), column.scale, column.sources)
    return column


def code_terms(formula: Formula, variables: Mapping[str, Variable], n: int) -> Coding:
    """Decide which columns each term has."""
    recipes: list[tuple[Part, ...]] = [()] if formula.intercept else []
    fulls: list[set[Node]] = [set()] * len(recipes)  # Factors that have a column for every level.
    terms = []
    for term, choices in _choices(formula, variables):
        width = math.prod(map(len, choices))
        if len(recipes) + width > min(limits.TERMS, limits.DESIGN_CELLS // max(n, 1)):
            raise ModelError(
                f"The model is too large: the limits are {limits.TERMS:,} coefficients and "
                f"{limits.DESIGN_CELLS:,} for rows × coefficients.",
                "Use fewer terms or levels, or fit groups separately with `group_by`.",
            )
        terms.append(
            DesignTerm(
                name=":".join(factor.text for factor in term),
                label=" × ".join(label_of(factor, variables) for factor in term),
                factors=term,
                columns=range(len(recipes), len(recipes) + width),
            )
        )
        # The first factor varies fastest, as in R.
        recipes += [parts[::-1] for parts in itertools.product(*choices[::-1])]
        fulls += [{f for parts in choices for f, level in parts if level == 0}] * width
    spellings = [
        _spell(recipe, variables, full) for recipe, full in zip(recipes, fulls, strict=True)
    ]
    names, labels = zip(*spellings, strict=True)
    return Coding(tuple(terms), tuple(recipes), names, labels)


def _choices(
    formula: Formula, variables: Mapping[str, Variable]
) -> Iterator[tuple[Term, list[list[Part]]]]:
    """A category drops its first level where the rest of its term is in the model already."""
    spanned: set[frozenset[Node]] = {frozenset()} if formula.intercept else set()
    for term in formula.terms:
        choices: list[list[Part]] = []
        for factor in term:
            levels = _levels(factor, variables)
            if levels is None:
                choices.append([(factor, None)])
                continue
            rest = frozenset(term) - {factor}
            first = int(rest in spanned)
            spanned.add(rest)
            choices.append([(factor, level) for level in range(first, len(levels))])
        spanned.add(frozenset(term))
        yield term, choices


def _levels(factor: Node, variables: Mapping[str, Variable]) -> tuple[str, ...] | None:
    plain = isinstance(factor, Name) or (isinstance(factor, Call) and factor.function == "C")
    return variables[columns_of(factor)[0]].levels if plain else None


def _spell(
    recipe: tuple[Part, ...], variables: Mapping[str, Variable], full: set[Node]
) -> tuple[str, str]:
    if not recipe:
        return "Intercept", "Intercept"
    names, labels = [], []
    for factor, level in recipe:
        name, label = factor.text, label_of(factor, variables)
        if level is not None:
            text = (_levels(factor, variables) or ())[level]
            name += f"[{text}]" if factor in full else f"[T.{text}]"
            label += f" [{text}]"
        names.append(name)
        labels.append(label)
    if names == ["Intercept"]:
        return "`Intercept`", "Intercept (column)"
    return ":".join(names), " × ".join(labels)


def label_of(node: Node, variables: Mapping[str, Variable]) -> str:
    """Spell an expression for reading: I(x**2) is x², and np.log(x) is ln(x)."""
    if isinstance(node, Name):
        return variables[node.column].label
    if isinstance(node, Call):
        inner = label_of(node.arguments[0], variables)
        function = "ln" if node.function == "log" else node.function
        return inner if function in ("C", "I") else f"{function}({inner})"
    base, exponent = as_power(node)
    if base is not node and exponent == int(exponent):
        inner = label_of(base, variables)
        inner = inner if isinstance(base, Name | Call) else f"({inner})"
        return inner + str(int(exponent)).translate(SUPERSCRIPT)
    text = re.sub(r"^I\((.*)\)$|^\{(.*)\}$", r"\1\2", node.text)
    return text.replace("`", "").replace(" - ", " − ")
