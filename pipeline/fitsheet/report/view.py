"""Everything that the report template shows, gathered from one result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fitsheet.notation import count, listing
from fitsheet.report.draft import Draft
from fitsheet.report.fit_pages import Draw, FitPages, Reason, fit_pages, halved
from fitsheet.report.overview import REASONS_SHOWN
from fitsheet.report.reading import describe_choice, describe_exclusions, describe_reading
from fitsheet.report.tables import PageTable, label
from fitsheet.results.chart import Drawing
from fitsheet.results.model import ModelResult
from fitsheet.results.report import Report

_ON_CHECKS = (
    "A check warns when p < 0.01 (up to 0.05 for band coverage, or a bend in few points) and "
    "its effect is large enough to matter. AIC and BIC follow R. "
    "No regulatory compliance is claimed."
)
_CONCLUSIONS_SHOWN = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class View:
    report: Report
    single: bool
    summary: str
    reasons: list[Reason]
    conclusions: list[tuple[str, str]]
    choice: str  # Of rows: the filter, the exclusions, and any range that they narrow.
    overview: Sequence[PageTable]
    fits: list[FitPages]
    readings: list[str]
    cross_check: str
    methods: list[str]
    for_phone: Draw  # At a size whose text can be read there.

    def tables(self) -> Iterator[PageTable]:
        yield from self.overview
        for fit in self.fits:
            yield fit.key_figures
            yield from (table for part in fit.printed_parts() for table in part.tables)

    def figures(self) -> dict[str, Drawing]:
        return {
            k: drawing
            for fit in self.fits
            for part in fit.printed_parts()
            for k, drawing in part.figures
        }


def build_view(draft: Draft, draw: Draw) -> View:
    report = draft.report
    single = report.single
    in_brief = not single and draft.settings.detail != "full"
    fits = [
        fit_pages(k, model, sections, draw, brief=in_brief and model.verdict == "pass")
        for k, sections in draft.sections.items()
        for model in [report.models[k]]
    ]
    conclusions = fits[0].conclusions if single else _all_conclusions(fits)
    if not single and sum(len(fit.conclusions) for fit in fits) <= _CONCLUSIONS_SHOWN + 1:
        fits = [replace(fit, conclusions=[]) for fit in fits]  # Page one has them all.
    named = len(report.readings) > 1
    return View(
        report=report,
        single=single,
        summary=fits[0].summary if single else _tally(report),
        reasons=fits[0].reasons if single else _all_reasons(report),
        conclusions=conclusions,
        choice=_choice(report),
        overview=draft.overview,
        fits=fits,
        readings=[f"{r.dataset}: " * named + describe_reading(r) for r in report.readings],
        cross_check=_cross_checks(report.models),
        methods=[label(note) for note in (*draft.methods, _ON_CHECKS)],
        for_phone=lambda chart: draw(halved(chart)),
    )


def _choice(report: Report) -> str:
    filters = {model.dataset: describe_choice(model.where) for model in report.models}
    parts = [f"{name}: " * (len(filters) > 1) + text for name, text in filters.items() if text]
    parts += [sentence for reading in report.readings for sentence in reading.omitted[:6]]
    parts += [reading.unclaimed for reading in report.readings if reading.unclaimed]
    return " ".join([*parts, describe_exclusions(report.models)]).strip()


def _tally(report: Report) -> str:
    verdicts = [model.verdict for model in report.models]
    parts = [
        count(number, *words)
        for number, words in (
            (len(report.failures), ("could not be fitted", "could not be fitted")),
            (verdicts.count("fail"), ("fails", "fail")),
            (verdicts.count("warn"), ("has a warning", "have warnings")),
            (verdicts.count("pass"), ("passes", "pass")),
        )
        if number
    ]
    return f"Of {len(verdicts) + len(report.failures):,} fits, {listing(parts)}."


def _all_reasons(report: Report) -> list[Reason]:
    reasons = [Reason("fail", failure.title, failure.message) for failure in report.failures]
    for model in (m for verdict in ("fail", "warn") for m in report.models if m.verdict == verdict):
        reasons.append(Reason(model.verdict, model.title, model.main_reason))
    if len(reasons) > REASONS_SHOWN + 1:
        return [
            *reasons[:REASONS_SHOWN],
            Reason(
                "",
                f"And {len(reasons) - REASONS_SHOWN:,} more",
                "See the table below, and each fit’s own pages.",
            ),
        ]
    return reasons


def _all_conclusions(fits: Sequence[FitPages]) -> list[tuple[str, str]]:
    found = [(f"{f.model.title}: {title}", text) for f in fits for title, text in f.conclusions]
    if len(found) > _CONCLUSIONS_SHOWN + 1:
        rest = (f"And {len(found) - _CONCLUSIONS_SHOWN:,} more", "See each fit’s own pages.")
        return [*found[:_CONCLUSIONS_SHOWN], rest]
    return found


def _cross_checks(models: Sequence[ModelResult]) -> str:
    if len(models) == 1:
        return models[0].cross_check.detail
    agreeing = [
        model.cross_check.digits for model in models if model.cross_check.status == "agrees"
    ]
    routes = list(dict.fromkeys(model.cross_check.method for model in models))
    verb = "confirm" if routes[1:] else "confirms"
    text = f"{listing(routes)} {verb} {len(agreeing)} of {count(len(models), 'fit')}"
    text += f", each to at least {min(agreeing)} digits." if agreeing else "."
    others = [
        f"{m.title} ({m.cross_check.status})" for m in models if m.cross_check.status != "agrees"
    ]
    return f"{text} Not confirmed: {listing(others)}." if others else text
