"""load → shape → design → fit → cross-check → diagnose → analyse → report

Every way in comes through here: `run`, `fit`, `check`, `verify` and the Python interface.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from fitsheet import catalogue
from fitsheet.config.look import Look
from fitsheet.config.model import ModelSpec
from fitsheet.config.patterns import as_shown
from fitsheet.config.settings import Settings, Study
from fitsheet.design.frame import build_frame
from fitsheet.errors import ModelError, within_memory
from fitsheet.origins import naming
from fitsheet.outcome import extend, first_result
from fitsheet.report.draft import Draft, make_draft
from fitsheet.report.links import Whereabouts
from fitsheet.results.data import Dataset, Source
from fitsheet.results.fit import Fit
from fitsheet.results.report import Failure, Fitted
from fitsheet.results.selection import Selection
from fitsheet.seams import Analysis, Case, Family
from fitsheet.shape.groups import selections
from fitsheet.source import Inputs

if TYPE_CHECKING:
    import pandas as pd

    from fitsheet.report.render import Rendered

_LONG = 200_000  # Rows times coefficients, from which the cross-check is worth a thread of its own.


@dataclass(frozen=True, slots=True)
class Examined:
    """One file, fitted and judged."""

    settings: Settings
    datasets: Sequence[Dataset]
    outcomes: Sequence[Fitted | Failure]


def read(
    content: "bytes | pd.DataFrame | Inputs", settings: Settings, name: str = "data"
) -> list[Dataset]:
    """`name` is that of a lone file whose content is given."""
    # Imported here, since a process that only writes reports has no use for the reader.
    from fitsheet.shape.stages import reader_of

    inputs = content if isinstance(content, Inputs) else Inputs([name], held={name: content})
    with within_memory():
        datasets = [
            reader_of(study, inputs, _outcomes)(inputs.members).dataset
            for study in settings.analyses
        ]
    names = dict.fromkeys([*inputs.members, *sorted(inputs.hashes)])
    sources = [
        Source(path=as_shown(n), sha256=inputs.hashes[n]) for n in names if n in inputs.hashes
    ]
    return [replace(dataset, sources=tuple(sources)) for dataset in datasets]


def examine(datasets: Sequence[Dataset], settings: Settings) -> Examined:
    with within_memory():
        pairs = zip(datasets, settings.analyses, strict=True)
        return Examined(settings, datasets, [one for pair in pairs for one in _outcomes(*pair)])


def _outcomes(dataset: Dataset, study: Study) -> list[Fitted | Failure]:
    """A model or group that cannot be fitted costs only itself."""
    outcomes: list[Fitted | Failure] = [
        Failure(name=name, group={}, message=message) for name, message in dataset.unbound.items()
    ]
    steps = {name: _Steps(spec) for name, spec in study.models.items()}
    with naming(dataset.reading.origins):
        for group in selections(dataset, study):
            fitted = [_or_failure(steps[selection.name].fit, selection) for selection in group]
            peers = {one.result.name: one.fit for one in fitted if isinstance(one, Fitted)}
            outcomes += [
                _or_failure(steps[one.selection.name].analyse, one.selection, one, peers)
                if isinstance(one, Fitted)
                else one
                for one in fitted
            ]
    return outcomes


class _Steps:
    """What one model does to each of its groups."""

    def __init__(self, spec: ModelSpec) -> None:
        self._family: Family[Fit] = catalogue.feature(catalogue.FAMILIES, spec.family)
        self._analyses: list[Analysis] = [
            catalogue.feature(catalogue.ANALYSES, name) for name in spec.analyses
        ]
        self._labels = {code: label for one in spec.features for code, label in one.checks.items()}

    def fit(self, selection: Selection) -> Fitted:
        if selection.row_sets and not len(selection.with_excluded.lines):
            role = next(iter(selection.row_sets))
            raise ModelError(
                f"This group has {role} but no rows to fit.", f"Leave it out in `{role}`."
            )
        for analysis in self._analyses:
            selection = analysis.prepare(selection, self._solve)
        fit, family = self._solve(selection), self._family
        if fit.frame.n * len(fit.coefficients) > _LONG:
            with ThreadPoolExecutor(1) as second_core:
                beside = second_core.submit(family.cross_check, fit)
                diagnosis, cross_check = family.diagnose(fit), beside.result()
        else:
            diagnosis, cross_check = family.diagnose(fit), family.cross_check(fit)
        result = first_result(fit, selection, cross_check)
        return Fitted(extend(result, diagnosis, self._labels), fit, selection)

    def analyse(self, selection: Selection, fitted: Fitted, peers: Mapping[str, Fit]) -> Fitted:
        fit, result = fitted.fit, fitted.result
        for analysis in self._analyses:
            case = Case(fit=fit, result=result, selection=selection, peers=peers, refit=self._solve)
            result = extend(result, analysis.run(case), self._labels)
        return replace(fitted, result=result)

    def _solve(self, selection: Selection) -> Fit:
        return self._family.fit(build_frame(selection.model, selection.rows))


def report(
    examined: Examined,
    source: Source,
    created: datetime,
    *,
    pages: bool,
    formats: Collection[str] = (),
) -> Draft:
    """A workbook or figures can be written only if they are among the `formats` given here."""
    settings, datasets, outcomes = examined.settings, examined.datasets, examined.outcomes
    with within_memory():
        return make_draft(
            settings, datasets, outcomes, source, created, pages=pages, formats=formats
        )


def write(
    draft: Draft, look: Look, formats: Collection[str], where: Whereabouts | None = None
) -> "Rendered":
    # Imported here, since a process that only fits has no use for the renderer.
    from fitsheet.report.render import render

    with within_memory():
        return render(draft, look, formats, where)


def _or_failure(
    step: Callable[..., Fitted], selection: Selection, *more: object
) -> Fitted | Failure:
    try:
        return step(selection, *more)
    except ModelError as error:
        return Failure(name=selection.name, group=selection.group, message=str(error))
