"""The fit along each predictor, split by the one with which it interacts most."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fitsheet.arrays import Floats
from fitsheet.formula.syntax import columns_of
from fitsheet.notation import short
from fitsheet.plots import marks
from fitsheet.plots.axes import describe_held, level_pct
from fitsheet.plots.dose import DoseAxis
from fitsheet.plots.scales import outcome_title
from fitsheet.plots.series import SERIES
from fitsheet.results.chart import Axis, Chart, Mark
from fitsheet.results.data import Variable
from fitsheet.results.design import Points
from fitsheet.results.fit import Fit

_EFFECTS = 6
_LINES = 5  # Of a category that has more levels than there are styles.
_SETTINGS = 12  # A number with no more values than this is a designed factor.
_ROWS = 20_000


@dataclass(frozen=True, slots=True, kw_only=True)
class _Effect:
    """`y` and its limits have a row for each of the partner's settings, and a column for each x."""

    partner: Variable | None
    settings: Floats
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    held: Mapping[str, float] | None  # None where the others are as they were in the data.

    @property
    def whole(self) -> bool:
        return bool(np.isfinite(self.y).any(axis=0).all())

    @property
    def interaction(self) -> float:
        """How far the lines are from parallel, where they can all be drawn."""
        y = self.y[:, np.isfinite(self.y).all(axis=0)]
        return float(np.ptp(y - y.mean(axis=1, keepdims=True), axis=0).max()) if y.size else 0.0


def effect_charts(fit: Fit, title: str, strengths: Mapping[str, float]) -> Iterator[Chart]:
    frame = fit.frame
    if frame.sole_predictor:
        return
    title = outcome_title(frame) if title == frame.outcome.title else title
    chosen = sorted(strengths, key=lambda name: -strengths[name])[:_EFFECTS]
    typical = {name: _typical(column) for name, column in frame.predictors.items()}
    rank = f" These are the {len(chosen)} strongest of {len(strengths)}."
    for k, column in enumerate(c for name, c in frame.predictors.items() if name in chosen):
        along = DoseAxis.of(frame, column)
        effect = _strongest(fit, along, typical)
        chart = _drawn(fit, along, effect, title) if effect else _inseparable(fit, along, title)
        if not k and len(chosen) < len(strengths):
            chart = replace(chart, caption=chart.caption + rank)
        # Names of levels read better down the side than along the foot.
        flipped = tuple(replace(mark, x=mark.y, y=mark.x) for mark in chart.marks)
        yield replace(chart, x=chart.y, y=chart.x, marks=flipped) if column.levels else chart


def _strongest(fit: Fit, along: DoseAxis, typical: Mapping[str, float]) -> _Effect | None:
    frame, name = fit.frame, along.column.name
    terms = [columns_of(*term) for term in frame.model.formula.terms]
    met = {other for names in terms if name in names for other in names} - {name}
    partners = [column for other, column in frame.predictors.items() if other in met]
    for find in (partial(_others_held, typical), _others_as_observed):
        for candidates in (partners, [None]):
            if found := [e for one in candidates if (e := find(fit, along, one)) and e.whole]:
                # Rounded, so that equal interactions rank alike on every processor.
                size = max(float(np.nanmax(e.y) - np.nanmin(e.y)) for e in found) or 1.0
                return max(found, key=lambda effect: round(effect.interaction / size, 6))
    return None


def _others_held(
    typical: Mapping[str, float], fit: Fit, along: DoseAxis, partner: Variable | None
) -> _Effect:
    x, settings = along.grid(25), _settings(partner)
    varied = {along.column.name: np.tile(x, len(settings))}
    varied |= {partner.name: np.repeat(settings, len(x))} if partner else {}
    held = {name: value for name, value in typical.items() if name not in varied}
    mean = fit.at(varied | {name: np.full(len(x) * len(settings), v) for name, v in held.items()})
    y, low, high = (
        np.where(mean.estimable, v, np.nan).reshape(len(settings), -1)
        for v in (mean.fit, mean.low, mean.high)
    )
    return _Effect(partner=partner, settings=settings, x=x, y=y, low=low, high=high, held=held)


def _others_as_observed(fit: Fit, along: DoseAxis, partner: Variable | None) -> _Effect | None:
    """Means over the rows at each setting exist even where a design confounds its terms."""
    column, frame = along.column, fit.frame
    varied = (column, partner) if partner else (column,)
    if frame.n > _ROWS or any(
        not c.levels and len(np.unique(c.values)) > _SETTINGS for c in varied
    ):
        return None
    x, settings = np.unique(column.values), _settings(partner)
    if not column.levels and 2 * len(x) > frame.n:
        return None
    mean = fit.at(_rows(fit, 1))
    y, reach = np.full((2, len(settings), len(x)), np.nan)
    for k, j in np.ndindex(y.shape):
        rows = (column.values == x[j]) & (partner.values == settings[k] if partner else True)
        if rows.any():
            y[k, j] = mean.fit[rows].mean()
            reach[k, j] = fit.critical * np.linalg.norm(mean.loadings[:, rows].mean(axis=1))
    return _Effect(
        partner=partner, settings=settings, x=x, y=y, low=y - reach, high=y + reach, held=None
    )


def _rows(fit: Fit, every: int) -> Points:
    return {name: column.values[::every] for name, column in fit.frame.predictors.items()}


def _typical(column: Variable) -> float:
    if column.levels:
        return float(np.bincount(column.values.astype(np.int64)).argmax())
    mean = float(column.values.mean())
    return mean if abs(mean) > 1e-12 * np.ptp(column.values) else 0.0


def _settings(column: Variable | None) -> Floats:
    if column is None:
        return np.array([np.nan])
    if column.levels:
        return np.arange(len(column.levels), dtype=np.float64)
    usual = np.unique(np.quantile(column.values, [0.1, 0.5, 0.9], method="nearest"))
    return usual if len(usual) > 1 else np.unique([column.values.min(), column.values.max()])


def _shown(effect: _Effect) -> list[int]:
    """Of too many lines, keep the one that falls most, the one that rises most and some between."""
    if len(effect.settings) <= SERIES:
        return list(range(len(effect.settings)))
    order = np.argsort(np.nan_to_num(effect.y[:, -1] - effect.y[:, 0]), kind="stable")
    return sorted(order[np.linspace(0, len(order) - 1, _LINES).round().astype(int)].tolist())


def _drawn(fit: Fit, along: DoseAxis, effect: _Effect, title: str) -> Chart:
    column, partner, shown = along.column, effect.partner, _shown(effect)
    x, drawn, legend = along.place(effect.x), list[Mark](), []
    for k, row in enumerate(shown):
        y, low, high, style = effect.y[row], effect.low[row], effect.high[row], f"series{k}"
        if column.levels:
            at = x + min(0.14, 0.7 / len(shown)) * (k - (len(shown) - 1) / 2)
            drawn.append(marks.line(f"bar{k}", marks.pieces(at, at), marks.pieces(low, high)))
            drawn.append(Mark("dots", style, at, y))
        elif partner:
            drawn += [marks.line(style, x, y), Mark("dots", style, x[[0, -1]], y[[0, -1]])]
        else:
            drawn += [marks.between("band2", x, low, high), marks.line("fit", x, y)]
        if partner:
            value = effect.settings[row]
            text = partner.levels[row] if partner.levels else f"{short(value, 4)} {partner.unit}"
            legend.append((style, f"{partner.label} = {text}".strip()))
    limits = f"{level_pct(fit.frame)} confidence"
    banded = bool((column.levels or not partner) and np.isfinite(effect.low).any())
    further = [("series0" if column.levels else "fit", "Fitted mean")] * (not partner)
    further += [("bar0" if column.levels else "band2", limits)] * banded
    return Chart(
        place="effects",
        title=f"Effect of {column.label}",
        caption=_caption(fit, effect, shown, f", with {limits} limits" * banded),
        further_legend=tuple(further),
        x=along.axis,
        y=Axis(title),
        marks=tuple(drawn),
        legend=tuple(legend),
    )


def _caption(fit: Fit, effect: _Effect, shown: list[int], limits: str) -> str:
    if effect.held is None:
        sentences = [
            f"Means over the rows{limits}. Terms are confounded, so nothing is held fixed."
        ]
    else:
        sentences = [f"The fit{describe_held(fit.frame, effect.held)}{limits}."]
    if len(shown) < len(effect.settings):
        sentences.append(f"{len(shown)} of {len(effect.settings)} levels, from least to most rise.")
    if not np.isfinite(effect.y[shown]).all():
        sentences.append("Settings that the data cannot estimate are not drawn.")
    return " ".join(sentences)


def _inseparable(fit: Fit, along: DoseAxis, title: str) -> Chart:
    column, rows = along.column, _rows(fit, 1 + fit.frame.n // _ROWS)
    x, y = along.place(rows[column.name]), fit.at(rows).fit
    return Chart(
        place="effects",
        title=f"Effect of {column.label}",
        caption=f"{column.label} moves with other terms, so its own effect cannot be drawn.",
        x=along.axis,
        y=Axis(title),
        marks=tuple(marks.scatter(x, y, log_x=along.axis.log)),
        legend=(("point", "Each row’s fitted value"),),
    )
