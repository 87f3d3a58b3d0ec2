"""What a table step promises, and running those that a config asks for."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from fitsheet import catalogue
from fitsheet.config.binding import Kind
from fitsheet.config.settings import Study
from fitsheet.config.wanted import phrases
from fitsheet.errors import FormulaError
from fitsheet.formula.names import Header
from fitsheet.load.quest import Demand, Needs, Quest, demand_of
from fitsheet.origins import naming
from fitsheet.shape.header import header_of
from fitsheet.shape.shaped import Shaped
from fitsheet.source import Inputs

_BY_SIZE = re.compile(r"^\s*[<>≤≥]|\d.*\sto\s.*\d")  # Such a `where` reads numbers.
Variables = Mapping[str, str]  # What a file's path says of it.


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """What a step will do to a header. The reader finds the table, and reads no more, by it."""

    adds: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Each with its cells' columns.
    drops: Sequence[str] = ()
    reads: Needs = field(default_factory=dict)
    growth: int = 1  # How many rows each becomes.


class Step(ABC):
    """One is made for each study, and serves all its files."""

    describes_file = False  # Its columns pass on to a second stage.

    def __init__(self, study: Study, inputs: Inputs) -> None:
        self.study, self.inputs = study, inputs

    @abstractmethod
    def plan(self, header: Header, variables: Variables) -> Plan:
        """Raise FormulaError if the header will not do."""

    @abstractmethod
    def apply(self, table: Shaped, needs: Needs, variables: Variables) -> Shaped:
        """`needs` is what will be read of the result."""


class Recipe:
    """A study's steps, in order."""

    def __init__(self, study: Study, inputs: Inputs, first: Sequence[Step] = ()) -> None:
        own = (catalogue.feature(catalogue.STEPS, name) for name in study.table.steps)
        self.study, self.steps = study, [*first, *(step(study, inputs) for step in own)]
        self._demands: dict[tuple[str, ...], Demand] = {}
        self._traces: tuple[Variables, dict[tuple[str, ...], tuple[Demand, list[Needs]]]] = {}, {}
        self.describing: set[str] = set()

    def quest(self, variables: Variables) -> Quest:
        table = self.study.table
        texts = [*phrases(self.study), *(t for s in table.steps.values() for t in s.phrases(table))]
        return Quest(
            keys=table,
            phrases={word for text in texts for word in _words(text)},
            demand=lambda header: self._demand(header, variables),
            header=header_of,
            where=table.where,
            greedy=True,
        )

    def apply(self, table: Shaped, variables: Variables) -> Shaped:
        needs = self._trace(table.header, variables)[1]
        for step, later in zip(self.steps, needs[1:], strict=True):
            with naming(table.numbering()[0]):
                before, table = table.names, step.apply(table, later, variables)
            self.describing.update(table.names[len(before) :] if step.describes_file else ())
        return table

    def final_demand(self, header: Header) -> Demand:
        if header.names not in self._demands:
            self._demands[header.names] = demand_of(self.study, header)
        return self._demands[header.names]

    def _demand(self, header: Header, variables: Variables) -> Demand:
        try:
            final, (needs, *_) = self._trace(header, variables)
        except FormulaError as error:
            return Demand(errors=dict.fromkeys(self.study.models, error))
        as_read = {k: m for k, m in final.models.items() if all(n in needs for n, _ in m.needs())}
        return replace(final, needs=needs, models=as_read)

    def _trace(self, header: Header, variables: Variables) -> tuple[Demand, list[Needs]]:
        """The reader asks about one file's header several times."""
        if variables != self._traces[0]:
            self._traces = variables, {}
        if header.names not in (known := self._traces[1]):
            known[header.names] = self._trace_anew(header, variables)
        return known[header.names]

    def _trace_anew(self, header: Header, variables: Variables) -> tuple[Demand, list[Needs]]:
        """Work out the last header, then work back to what is needed before each step."""
        plans = []
        for step in self.steps:
            plans.append(plan := step.plan(header, variables))
            dropped = set(plan.drops)
            header = header_of((*(n for n in header.names if n not in dropped), *plan.adds))
        final = self.final_demand(header)
        needs = [{name: set(kinds) for name, kinds in final.needs.items()}]
        for typed, values in self.study.table.where.items() if final.serves else ():
            if any(map(_BY_SIZE.search, values)):
                needs[0][header.resolve(typed)].add("either")
        for plan in reversed(plans):
            before: dict[str, set[Kind]] = {name: set(kinds) for name, kinds in plan.reads.items()}
            for name, kinds in needs[0].items():
                for source in plan.adds.get(name, [name]):
                    before.setdefault(source, set()).update(kinds)
            needs.insert(0, before)
        return replace(final, growth=math.prod(plan.growth for plan in plans)), list(needs)


def _words(text: str) -> list[str]:
    return "".join(letter if letter.isalpha() else " " for letter in text).split()
