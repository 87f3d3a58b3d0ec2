"""Drawing a chart with matplotlib.

Each chart is a new set of bare artists. A Figure with axes would cost ten times as much, and
reusing one would let one report's state reach the next. Every property that shows is set here, so
the host program's rcParams change nothing.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from fitsheet.arrays import Floats
from fitsheet.plots.backend import FONT_SIZE, UNITS, Recorder, text_width
from fitsheet.plots.marks import padded, pieces
from fitsheet.plots.styles import STYLES, Style
from fitsheet.plots.ticks import linear_ticks, log_ticks
from fitsheet.results.chart import Axis, Chart, Drawing, Mark
from fitsheet.typesetting.glyphs import legible, without_private

_SIZES = {"wide": (490.0, 190.0), "half": (236.0, 112.0)}
_LOW_HEIGHT = 120.0  # Of a wide chart that is not the main one.
_RESIDUALS_HEIGHT = 92.0
_FOOT, _TOP, _RIGHT = 13.0, 4.0, 3.0
_ROW = 9.5  # The height that a level's name needs.
_NAMED_LEVELS = 40
_POINTS = Affine2D().scale(UNITS)
Label = tuple[float, float, str, float, str]  # x, baseline, text, anchor, colour


@dataclass(slots=True)
class AxisScale:
    axis: Axis
    low: float
    high: float
    start: float = 0
    stop: float = 1

    @classmethod
    def of(cls, axis: Axis, values: list[Floats]) -> "AxisScale":
        if axis.levels:
            return cls(axis, len(axis.levels) - 0.4, -0.6)
        shown = np.array(axis.span) if axis.span else np.concatenate([[np.nan], *values])
        shown = np.log10(shown[shown > 0]) if axis.log else shown[np.isfinite(shown)]
        low, high = shown if axis.span and len(set(shown)) == 2 else padded(shown)
        room = 1e-13 * max(abs(low), abs(high))  # Closer limits than this leave no room for ticks.
        return cls(axis, low - room, high + room)

    def __call__(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            share = ((np.log10(values) if self.axis.log else values) - self.low) / (
                self.high - self.low
            )
        return np.asarray(self.start + np.clip(share, 0, 1) * (self.stop - self.start))

    def ticks(self, most: float, room: float = 0) -> dict[float, str]:
        if levels := self.axis.levels:
            every = math.ceil(len(levels) / _NAMED_LEVELS)
            return {float(k): shortened_name(levels[k], room) for k in range(0, len(levels), every)}
        if self.axis.log:
            ticks = log_ticks(10**self.low, 10**self.high, int(most))
            if zero := self.axis.zero:
                return {zero: "0"} | {at: text for at, text in ticks.items() if at > 2 * zero}
            return ticks
        if self.axis.counts:
            most = min(most, 1.5 * (self.high - self.low))
        return linear_ticks(self.low, self.high, most)


def draw(chart: Chart) -> Drawing:
    """A browser may have fonts that this machine lacks, so the PDF can need its own labels."""
    names = "".join([*chart.x.levels, *chart.y.levels, *(t for m in chart.marks for t in m.texts)])
    on_screen = _draw(_respelled(chart, without_private))
    if legible(names) == without_private(names):
        return on_screen
    return replace(_draw(_respelled(chart, legible)), svg=on_screen.svg)


def _respelled(chart: Chart, spell: Callable[[str], str]) -> Chart:
    x, y = (replace(axis, levels=tuple(map(spell, axis.levels))) for axis in (chart.x, chart.y))
    marks = tuple(replace(mark, texts=tuple(map(spell, mark.texts))) for mark in chart.marks)
    return replace(chart, x=x, y=y, marks=marks)


def _draw(chart: Chart) -> Drawing:
    width, height = _SIZES[chart.size]
    if chart.size == "wide" and chart.place != "main":
        height = _LOW_HEIGHT
    elif chart.place == "residuals":
        height = _RESIDUALS_HEIGHT
    height = max(height, _FOOT + _TOP + _ROW * min(len(chart.y.levels), _NAMED_LEVELS))
    x = AxisScale.of(chart.x, [mark.x for mark in chart.marks])
    y = AxisScale.of(chart.y, [mark.y for mark in chart.marks])
    y_ticks = y.ticks(7 if height > 150 else 6, 0.45 * width)
    x.start, x.stop = max([20, *map(text_width, y_ticks.values())]) + 5, width - _RIGHT
    y.start, y.stop = _FOOT, height - _TOP
    x_ticks = _roomy_ticks(x)

    across, up = x(np.array(list(x_ticks))), y(np.array(list(y_ticks)))
    colour = STYLES["tick"].colour
    labels: list[Label] = [
        (x.start - 4, at - 2.4, text, 1, colour)
        for at, text in zip(up, y_ticks.values(), strict=True)
    ]
    labels += [
        (min(at, width - text_width(text) / 2), 2, text, 0.5, colour)
        for at, text in zip(across, x_ticks.values(), strict=True)
    ]
    artists = [_line(pieces(0 * up + x.start, 0 * up + x.stop), pieces(up, up), STYLES["grid"])]
    placed: list[tuple[float, float, float]] = []
    dots = _ink(chart, x, y)
    for mark in chart.marks:
        if mark.kind == "labels":
            labels += _place(mark, x, y, placed, dots)
        elif len(mark.x):
            layers = STYLES[mark.style].layers
            artists += [_ARTISTS[mark.kind](x(mark.x), y(mark.y), style) for style in layers]
    foot = 0 * across + y.start
    frame = (
        np.append(pieces(across, across), [x.start, x.stop]),
        np.append(pieces(foot, foot - 2.5), [y.start] * 2),
    )
    recorder = Recorder(width, height)
    for artist in (*artists, _line(*frame, STYLES["frame"])):
        artist.set_transform(_POINTS)
        artist.set_path_effects([])
        artist.draw(recorder)
    for left, base, text, anchor, ink in labels:
        recorder.draw_label(left * UNITS, base * UNITS, text, anchor, ink)
    return Drawing(
        chart=chart,
        width=width,
        height=height,
        frame=(x.start, y.start, x.stop, y.stop),
        svg=recorder.as_svg(recorder.svg),
        pdf=recorder.as_pdf(),
        words_svg=recorder.as_svg(recorder.words_svg),
        words=tuple(recorder.words),
        keys=tuple(
            (STYLES[style].symbol, STYLES[style].colour, text) for style, text in chart.legend
        ),
    )


def _roomy_ticks(scale: AxisScale) -> dict[float, str]:
    for most in range(int((scale.stop - scale.start) // 60) + 4, 0, -1):
        ticks = scale.ticks(most)
        gaps = np.diff(scale(np.array(list(ticks))))
        if gaps.min(initial=math.inf) > 1.3 * max(map(text_width, ticks.values()), default=0) + 4:
            return ticks
    return dict(list(ticks.items())[:1])


def shortened_name(text: str, room: float) -> str:
    """Cut out the middle of a long name; the tables give it in full."""
    whole = text = re.sub(r"[\x00-\x1f]", " ", text)
    if text.count(" − ") == 1 and text_width(text) > room:  # A difference keeps both its names.
        return " − ".join(shortened_name(name, room / 2 - 4) for name in text.split(" − "))
    keep = min(len(text) // 2, 40)
    while text_width(text) > room and keep > 1:
        keep -= 1
        text = f"{whole[:keep]}…{whole[-keep:]}"
    return text


def _ink(chart: Chart, x: AxisScale, y: AxisScale) -> Floats:
    """Return the places that labels should leave clear: the dots, and points along the lines."""
    found = [np.empty((0, 2))]
    for mark in chart.marks if any(mark.texts for mark in chart.marks) else ():
        places = np.column_stack([x(mark.x), y(mark.y)])
        if mark.kind == "dots":
            found += [places] * 8  # A hidden point is worse than a crossed line.
        elif mark.kind == "line" and len(places) > 1:
            steps = max(2, 160 // len(places))
            found += list(np.linspace(places[:-1], places[1:], steps, endpoint=False))
    return np.concatenate(found)


def _place(
    mark: Mark, x: AxisScale, y: AxisScale, placed: list[tuple[float, float, float]], dots: Floats
) -> list[Label]:
    """Put each label at the free spot that hides the least ink. With none free, omit it."""
    labels: list[Label] = []
    for across, up, whole in zip(x(mark.x), y(mark.y), mark.texts, strict=True):
        text = shortened_name(whole, 80)
        width = text_width(text)
        right, left = 4.5, -width - 4.5
        spots = [
            (right, 1.0),
            (left, 1),
            (right, -8),
            (left, -8),
            (-width / 2, 5),
            (-width / 2, -11),
        ]
        if mark.style == "name":  # These lie on a line, which most often rises.
            spots = [(-width - 3, 4), (4, -9), *spots]
        elif mark.style == "contour_label":
            spots = [(-width / 2, -2.5)]
        free = [
            (start, base)
            for start, base in ((across + dx, up + dy) for dx, dy in spots)
            if x.start <= start <= x.stop - width and y.start + 1 <= base <= y.stop - 4
            if not any(
                start < b + 2 and a < start + width + 2 and abs(base - c) < FONT_SIZE + 1
                for a, b, c in placed
            )
        ]
        if free:
            half = np.array([width, FONT_SIZE - 2]) / 2
            hidden = [(np.abs(dots - (spot + half)) < half + 2).all(axis=1).sum() for spot in free]
            start, base = free[int(np.argmin(hidden))]
            placed.append((start, start + width, base))
            labels.append((start, base, text, 0, STYLES[mark.style].colour))
    return labels


def _line(x: Floats, y: Floats, style: Style) -> Artist:
    unit = style.width if rcParams["lines.scale_dashes"] else 1
    dashes: Any = (0, [dash / unit for dash in style.dashes]) if style.dashes else "-"
    return Line2D(
        x,
        y,
        color=style.colour,
        linewidth=style.width,
        linestyle=dashes,
        marker="",
        solid_capstyle="butt",
        dash_capstyle="butt",
    )


def _dots(x: Floats, y: Floats, style: Style) -> Artist:
    real = np.isfinite(x) & np.isfinite(y)
    return Line2D(
        x[real],
        y[real],
        color=style.colour,
        linestyle="",
        marker=style.marker,
        markersize=style.size,
        markerfacecolor=style.colour,
        markeredgecolor=style.colour,
        fillstyle="full",
    )


def _area(x: Floats, y: Floats, style: Style) -> Artist:
    return PathPatch(Path(np.column_stack([x, y])), facecolor=style.colour, linewidth=0)


_ARTISTS = {"line": _line, "dots": _dots, "area": _area}
