"""A file's results, gathered into one report with its sections and attachments."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from fitsheet import catalogue
from fitsheet.config.model import ModelSpec
from fitsheet.config.settings import Settings, digest
from fitsheet.errors import ModelError
from fitsheet.formats import WORKBOOK, has_figures
from fitsheet.origins import naming
from fitsheet.plots.rows import with_rows
from fitsheet.report.carried import carry
from fitsheet.report.overview import overview_tables
from fitsheet.report.section import Section, sections_of
from fitsheet.report.tables import PageTable
from fitsheet.report.unabridged import every_row
from fitsheet.report.withheld import Censor, mask_for, withhold, withhold_words
from fitsheet.results.data import Dataset, Source
from fitsheet.results.model import ModelResult, worst
from fitsheet.results.report import Failure, Fitted, Report
from fitsheet.version import SCHEMA, VERSION

_SHOWN_IN_FULL = 40  # With more fits than this, only those that do not pass get their own pages.


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """All that rendering needs. `sections` has an entry for each model that is shown in full."""

    report: Report
    settings: Settings
    sections: Mapping[int, Sequence[Section]]
    unabridged: Mapping[int, Sequence[Section]]  # Of every model, for the workbook and figures.
    overview: Sequence[PageTable]  # What opens a report of several fits.
    methods: Sequence[str]
    files: Mapping[str, bytes]  # The analyses' own outputs, by suffix.
    attachments: Mapping[str, bytes]


def require_a_fit(outcomes: Sequence[Fitted | Failure]) -> list[Fitted]:
    first, fitted = outcomes[0], [outcome for outcome in outcomes if isinstance(outcome, Fitted)]
    if not fitted and isinstance(first, Failure):
        raise ModelError(
            first.message
            if len(outcomes) == 1
            else f"No model could be fitted. {first.title}: {first.message}"
        )
    return fitted


def report_id(
    source: Source, settings_sha256: str, release: str, sources: Sequence[Source] = ()
) -> str:
    others = [[one.path, one.sha256] for one in sources if one != source]
    code = digest([source.path, source.sha256, settings_sha256, release, *others])[:12].upper()
    return "-".join(code[k : k + 4] for k in (0, 4, 8))


def make_draft(
    settings: Settings,
    datasets: Sequence[Dataset],
    outcomes: Sequence[Fitted | Failure],
    source: Source,
    created: datetime,
    *,
    pages: bool,
    formats: Collection[str] = (),
) -> Draft:
    fitted = require_a_fit(outcomes)
    failures = tuple(outcome for outcome in outcomes if isinstance(outcome, Failure))
    specs = [one.fit.frame.model.spec for one in fitted]
    shown = list(range(len(fitted)))
    if len(shown) > _SHOWN_IN_FULL and settings.detail != "full":
        ranked = [
            k for verdict in ("fail", "warn") for k in shown if fitted[k].result.verdict == verdict
        ]
        shown = sorted(ranked[:_SHOWN_IN_FULL])
    attachments, settings_sha256 = carry(settings, datasets), digest(settings.as_json())
    read = dict.fromkeys(one for dataset in datasets for one in dataset.sources)
    combined = settings.analyses[0].combine is not None
    sources = tuple(read if combined else dict.fromkeys([source, *read]))
    report = Report(
        schema=SCHEMA,
        id=report_id(source, settings_sha256, VERSION, sources),
        title=settings.title or "Regression report",
        created=created.isoformat().replace("+00:00", "Z"),
        source=source,
        sources=sources,
        settings_sha256=settings_sha256,
        attached={
            name: hashlib.sha256(content).hexdigest() for name, content in attachments.items()
        },
        rows_withheld=not settings.attach_data,
        software=_software(),
        verdict="fail" if failures else worst(one.result.verdict for one in fitted),
        readings=tuple(dataset.reading for dataset in datasets),
        models=tuple(one.result for one in fitted),
        failures=failures,
    )
    mask = mask_for(report, datasets, settings) if report.rows_withheld else None
    public = withhold(report, mask) if mask else report

    def made(k: int, *, charts: bool) -> list[Section]:
        with naming(fitted[k].selection.reading.origins):
            own = sections_of(public.models[k], f"models/{k}", specs[k])
            return [_plotted(s if charts else replace(s, plot=None), fitted[k], mask) for s in own]

    sections = {k: made(k, charts=True) for k in shown if pages}
    every = range(len(fitted)) if WORKBOOK in formats or has_figures(formats) else ()
    with every_row():
        unabridged = {k: made(k, charts=has_figures(formats)) for k in every}
    used = _features(public.models, specs)
    return Draft(
        report=public,
        settings=settings,
        sections=sections,
        unabridged=unabridged,
        overview=list(overview_tables(public, len(shown))) if pages and not public.single else [],
        methods=[note for feature, models in used if (note := feature.method(models))],
        files={
            suffix: content
            for feature, _ in used
            for suffix, content in feature.files(public).items()
        },
        attachments=attachments,
    )


def _plotted(section: Section, fitted: Fitted, mask: Censor | None) -> Section:
    charts = section.plot(fitted.fit, fitted.result) if section.plot else ()
    charts = [with_rows(chart, fitted, private=mask is not None) for chart in charts]
    own = tuple(withhold_words(chart, mask) if mask else chart for chart in charts)
    return replace(section, plot=None, charts=own)


def _features(
    models: Sequence[ModelResult], specs: Sequence[ModelSpec]
) -> list[tuple[Any, list[ModelResult]]]:
    """Return each family, then each analysis, with the models that use it."""
    uses = [{spec.family, *spec.analyses} for spec in specs]
    return [
        (catalogue.feature(table, name), own)
        for table in (catalogue.FAMILIES, catalogue.ANALYSES)
        for name in table
        if (own := [model for model, names in zip(models, uses, strict=True) if name in names])
    ]


@cache
def _software() -> dict[str, str]:
    return {"fitsheet": VERSION} | {
        name: version(name) for name in ("numpy", "scipy", "statsmodels")
    }
