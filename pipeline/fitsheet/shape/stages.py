"""`from`: a model's fits as a table. They are made afresh, so the two stages cannot disagree."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.config.features import quantities
from fitsheet.config.patterns import FILE, partition, values_of
from fitsheet.config.settings import Study
from fitsheet.errors import DataError, FormulaError, ModelError
from fitsheet.formula.names import fold
from fitsheet.load.grid import Suspicion
from fitsheet.load.native import cells_of
from fitsheet.load.units import unit_key
from fitsheet.notation import count, listing
from fitsheet.origins import Origin
from fitsheet.results.data import Dataset
from fitsheet.results.model import ModelResult
from fitsheet.results.report import Failure, Fitted
from fitsheet.shape.assemble import (
    Assembled,
    Assembler,
    Facts,
    finish,
    omissions,
    short_names,
    with_exclusions,
)
from fitsheet.shape.members import beyond_chance
from fitsheet.shape.paths import path_cells
from fitsheet.shape.shaped import Shaped, bare_reading
from fitsheet.shape.steps import Recipe
from fitsheet.source import Inputs

Fitter = Callable[[Dataset, Study], Sequence[Fitted | Failure]]
Reader = Callable[[Sequence[str]], Assembled]
_VERDICT, _VERDICTS = "verdict", ("pass", "warn", "fail")


@dataclass(frozen=True, slots=True)
class FirstFit:
    """One row. Without a fit it still stands, so that `where` or `exclude` must account for it."""

    origin: Origin
    labels: Mapping[str, str]
    values: Facts
    units: Mapping[str, str]  # Of the columns that were fitted.
    verdict: str
    objection: str
    estimates: tuple[object, ...] = ()  # With their errors. Empty where chance could repeat them.
    references: tuple[tuple[str, str], ...] = ()  # Each category, with its reference level.


def reader_of(study: Study, inputs: Inputs, fit: Fitter) -> Reader:
    if study.first is None:
        return Assembler(study, inputs).read
    first, recipe = study.first, Recipe(study, inputs)
    read_first = reader_of(first, inputs, fit)

    def read(members: Sequence[str]) -> Assembled:
        rows, names = list[FirstFit](), short_names(members)
        for name, labels, own in _units(first, names):
            rows += _fits(name, labels, lambda own=own: read_first(own), first, fit)  # type: ignore[misc]
            names |= dict.fromkeys(own, name)
        gone = {
            names[e.file]: e
            for e in study.table.exclude
            if e.is_whole_file and e.file in names and e.file
        }
        kept = [row for row in rows if row.origin.file not in gone]
        if not any(row.verdict != "error" for row in kept):
            why = "".join(f" {row.origin.file}: {row.objection}" for row in kept[:1])
            raise DataError(f"The model {next(iter(first.models))!r} has no fit to use.{why}")
        table = _table(kept, study, next(iter(first.models)))
        table = replace(table, reading=replace(table.reading, omitted=tuple(omissions(gone))))
        try:
            table = recipe.apply(table, values_of(None, members[0]) | dict(kept[0].labels))
        except FormulaError as error:
            raise DataError(str(error)) from None
        present = {member: name for member, name in names.items() if name not in gone}
        return finish(table, with_exclusions(study, present), recipe)

    return read


def _units(
    first: Study, names: Mapping[str, str]
) -> list[tuple[str, dict[str, str], Sequence[str]]]:
    """Return the name, the path's values and the files of each first-stage report."""
    pattern = first.root.pattern
    if first.combine is None:
        return [(name, _values(pattern, member), [member]) for member, name in names.items()]
    return [
        (name, {FILE: name, **dict(zip(first.combine, values, strict=False))}, own)
        for values, own in partition(names, pattern, first.combine).items()
        for name in ["-".join([first.name, *values])]
    ]


def _values(pattern: str | None, member: str) -> dict[str, str]:
    try:
        return values_of(pattern, member)
    except DataError:  # Reading it will say so.
        return values_of(None, member)


def _fits(
    name: str, labels: dict[str, str], read: Callable[[], Assembled], first: Study, fit: Fitter
) -> Iterator[FirstFit]:
    try:
        assembled = read()
        outcomes = fit(assembled.dataset, first)
    except (DataError, FormulaError, ModelError) as error:
        yield FirstFit(Origin("fit", name), labels, {}, {}, "error", str(error))
        return
    for outcome in outcomes:
        own = outcome.result if isinstance(outcome, Fitted) else outcome
        if own.name != next(iter(first.models)):
            continue
        origin, known = (
            Origin("fit", name, part=", ".join(own.group.values())),
            {**labels, **own.group},
        )
        if isinstance(outcome, Failure):
            yield FirstFit(origin, known, assembled.facts, {}, "error", outcome.message)
        else:
            own, columns = outcome.result, outcome.fit.frame.predictors.values()
            reasons = listing(finding.label.lower() for finding in own.reasons)
            references = tuple((c.label, c.levels[0]) for c in columns if c.levels)
            values = {**_figures(own), **assembled.facts}
            yield FirstFit(
                origin,
                known,
                values,
                own.variables,
                own.verdict,
                reasons,
                _signature(outcome),
                references,
            )


def _signature(fitted: Fitted) -> tuple[object, ...]:
    readings = (value for one in fitted.fit.frame.readings for value in one.values[:200].tolist())
    if not beyond_chance(f"{value:.15g}" for value in readings):
        return ()
    return tuple((c.estimate, c.std_error) for c in fitted.result.coefficients)


def _figures(model: ModelResult) -> Facts:
    """An estimate keeps its name where a statistic has the same."""
    figures: dict[str, tuple[str | float, str]] = {
        name: (value, "") for name in quantities() if (value := model.figure(name)) is not None
    }
    figures |= {name: (v, "") for name, v in model.statistics.items() if v is not None}
    estimates = [(c.term, c.estimate, c.std_error, "") for c in model.estimates]
    terms = model.coefficients[model.intercept :]
    if len(terms) == 1 and "slope" not in (c.term for c in model.estimates):
        units = model.response_unit, model.variables.get(terms[0].label, "")
        per = f"({units[1]})" if "/" in units[1] else units[1]
        unit = f"{units[0]}/{per}" if all(units) else ""
        estimates.append(("slope", terms[0].estimate, terms[0].std_error, unit))
    for name, estimate, error, unit in estimates:
        figures[name] = "NaN" if estimate is None else estimate, unit
        figures[f"{name}.std_error"] = "NaN" if error is None else error, unit
    return figures


def _table(rows: Sequence[FirstFit], study: Study, model: str) -> Shaped:
    _require_same_units(rows)
    labels = dict.fromkeys(name for row in rows for name in row.labels)
    cells = {name: path_cells([row.labels.get(name, "") for row in rows]) for name in labels}
    units = {}
    for name in dict.fromkeys(name for row in rows for name in row.values if name not in labels):
        found = [row.values.get(name, ("NaN", "")) for row in rows]
        cells[name] = cells_of(
            [v if v == v and v not in (np.inf, -np.inf) else "NaN" for v, _ in found]
        )
        stated = {unit for _, unit in found if unit}
        units[name] = stated.pop() if len(stated) == 1 else ""
    cells[_VERDICT] = replace(cells_of([row.verdict for row in rows]), levels=_VERDICTS)
    judged = any(fold(name) == _VERDICT for name in study.table.where)
    return Shaped(
        names=tuple(cells),
        cells=cells,
        units=units,
        origins=[row.origin for row in rows],
        origin=np.arange(len(rows)),
        number=np.ones(len(rows), np.int64),
        is_data=np.array([row.verdict != "error" for row in rows]),
        reading=bare_reading(""),
        suspicions=[*_suspicions(rows, judged), *_copies(rows), *_other_references(rows)],
    ).saying(
        f"Each row is a fit of {model}, from {count(len({r.origin.file for r in rows}), 'report')}."
    )


def _suspicions(rows: Sequence[FirstFit], judged: bool) -> Iterator[Suspicion]:
    """A first stage in doubt leaves the second in doubt, unless `where` says which verdicts do."""
    settle = "Correct it, or name it under “exclude”"
    for k, row in enumerate(rows):
        if row.verdict == "error":  # Whatever `where` says, since nothing is known of it.
            problem = f"it could not be made, and is missing here. {row.objection} {settle}."
            yield Suspicion(np.array([k]), problem, garbled=True)
    for verdict, verb in (("fail", "fails"), ("warn", "has a warning")):
        if not judged and (found := [k for k, row in enumerate(rows) if row.verdict == verdict]):
            yield Suspicion(
                np.array(found),
                f"the first stage {verb} ({rows[found[0]].objection}), and is used all the same. "
                f"{settle}, or choose by “verdict” in “where”.",
            )


def _copies(rows: Sequence[FirstFit]) -> Iterator[Suspicion]:
    seen: dict[object, str] = {}
    again: dict[str, list[int]] = {}
    for k, row in enumerate(rows):
        if row.estimates and seen.setdefault(row.estimates, row.origin.file) != row.origin.file:
            again.setdefault(seen[row.estimates], []).append(k)
    for file, found in again.items():
        yield Suspicion(
            np.array(found),
            f"it equals that of {file} to the last digit, so one run may count twice. Remove the "
            "copy, or name it under “exclude”.",
        )


def _other_references(rows: Sequence[FirstFit]) -> Iterator[Suspicion]:
    """A level's coefficient, and the intercept, mean something else beside another reference."""
    usual: dict[str, str] = {}
    for (name, level), _ in Counter(pair for row in rows for pair in row.references).most_common():
        if usual.setdefault(name, level) != level:
            yield Suspicion(
                np.flatnonzero([(name, level) in row.references for row in rows]),
                f"the reference level of {name} is {level}, and elsewhere {usual[name]}, so the "
                "intercepts and the effects of its levels cannot be compared. Name it under "
                "“exclude”, or put a level that every file has first in “levels”.",
            )


def _require_same_units(rows: Sequence[FirstFit]) -> None:
    seen: dict[tuple[str, str], tuple[str, str]] = {}
    for row in rows:
        for name, unit in (*row.units.items(), *((n, u) for n, (_, u) in row.values.items())):
            other, file = (
                seen.setdefault((row.origin.part, name), (unit, row.origin.file))
                if unit
                else ("", "")
            )
            if unit_key(other) != unit_key(unit):
                raise DataError(
                    f"The files give {name!r} in different units: {other} in {file} and {unit} in "
                    f"{row.origin.file}.",
                    "Export them in one unit.",
                )
