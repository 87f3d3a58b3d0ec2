"""A matplotlib renderer that writes compact SVG and PDF operators in one pass.

WeasyPrint takes longer to interpret an SVG than matplotlib takes to draw it, and sets its text
letter by letter. So shapes and numerals go into the PDF as they are, and only words pass through
the typesetter, which finds a font for any script and keeps them searchable. Names that cannot be
set letter by letter, as in Arabic or Hindi, are drawn as shapes too.
"""

import threading
import unicodedata
from collections.abc import Iterator
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgb
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.path import Path
from matplotlib.transforms import Transform

from fitsheet.typesetting.direction import left_to_right

UNITS = 10  # Coordinates are whole tenths of a point.
FONT_SIZE = 7.5
_EM = 1000
_NUMERALS = frozenset("0123456789.,−+×%⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SIMPLIFIED = 128  # Vertices, from which those that stray less than a ninth of a unit are dropped.
_FONT_TURN = threading.Lock()  # A font holds one loaded glyph at a time.
_ANCHORS = {0.0: "start", 0.5: "middle", 1.0: "end"}
_LETTERS = {int(Path.MOVETO): "M", int(Path.LINETO): "L", int(Path.CLOSEPOLY): "Z"}


@cache
def _font() -> FT2Font:
    font = FT2Font(str(files("fitsheet.templates") / "fonts" / "SourceSans3-Regular.ttf"))
    font.set_size(_EM, 72)
    return font


@cache
def _advance(character: str) -> float:
    """Return a character's width, in thousandths of the font size. Unknown ones count as square."""
    with _FONT_TURN:
        if not (index := _font().get_char_index(ord(character))):
            return _EM
        return _font().load_glyph(index, LoadFlags.NO_HINTING).linearHoriAdvance / 65536


@cache
def _outline(character: str) -> str:
    """Return operators that fill a glyph and move on to the next."""
    with _FONT_TURN:
        _font().load_char(ord(character), LoadFlags.NO_HINTING)
        path = Path(*_font().get_path())
    return f"{_filled(path)} 1 0 0 1 {_advance(character):.0f} 0 cm"


def _shaped(text: str) -> tuple[str, float] | None:
    """Return the outlines and width of a name whose letters join, stack or run from the right."""
    if text.isascii() or not any(
        unicodedata.bidirectional(c) in ("R", "AL") or unicodedata.category(c).startswith("M")
        for c in text
    ):
        return None
    from fitsheet.plots.lettering import outlines_of

    path = outlines_of(left_to_right(text), _EM)
    return (_filled(path), path.get_extents().x1) if path else None


def _filled(path: Path) -> str:
    segments: Any = path.iter_bezier()
    operators = []
    for curve, code in segments:
        points = curve.control_points
        if code == Path.CURVE3:  # PDF has only cubic curves.
            points = np.array([points[0], *((points[[0, 2]] + 2 * points[1]) / 3), points[2]])
        numbers = " ".join(f"{value:.0f}" for value in points[int(code != Path.MOVETO) :].ravel())
        operators.append(
            f"{numbers} {'m' if code == Path.MOVETO else 'c' if len(points) > 2 else 'l'}"
        )
    return f"{' '.join(operators)} f"


def text_width(text: str) -> float:
    return sum(map(_advance, text)) * FONT_SIZE / _EM


@cache
def _colour(rgb: tuple[float, ...]) -> tuple[str, str]:
    return "#" + bytes(round(255 * part) for part in rgb).hex(), " ".join(
        f"{part:.3f}" for part in rgb
    )


class Recorder(RendererBase):
    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.width, self.height = round(width * UNITS), round(height * UNITS)
        self.svg: list[str] = []
        self.pdf: list[str] = []
        self.words_svg: list[str] = []
        self.words: list[str] = []

    def points_to_pixels(self, points: Any) -> Any:
        return points * UNITS

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        path = Path(path.vertices, path.codes)
        path.simplify_threshold = 1 / 9  # Not the host program's rcParams.
        simplify = rgbFace is None and len(path) >= _SIMPLIFIED
        clean = path.cleaned(transform, remove_nans=True, simplify=simplify)
        codes = np.asarray(clean.codes).tolist()
        self._paint(
            gc, zip(codes, np.rint(clean.vertices).astype(int).tolist(), strict=True), rgbFace
        )

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        centres = np.rint(trans.transform(path.vertices)).astype(int)
        shape = marker_trans.transform(marker_path.vertices)
        codes = np.asarray(marker_path.codes).tolist()
        if (
            Path.CURVE4 in codes
        ):  # A disc is a stroke of no length with round ends: 15 bytes, not 200.
            gc.set_linewidth(np.ptp(shape[:, 0]) / UNITS)
            gc.set_capstyle("round")
            shape, codes, rgbFace = np.zeros((2, 2)), [1, 2], None
        points = (centres[:, None] + np.rint(shape).astype(int)).reshape(-1, 2).tolist()
        self._paint(gc, zip(codes * len(centres), points, strict=True), rgbFace)

    def draw_label(self, x: float, y: float, text: str, anchor: float, colour: str) -> None:
        """Draw text on the baseline y, with the share `anchor` of its width left of x."""
        element = (
            f'<text x="{x:.0f}" y="{self.height - y:.0f}" text-anchor="{_ANCHORS[anchor]}" '
            f'fill="{colour}">{escape(text)}</text>'
        )
        self.svg.append(element)
        if _NUMERALS.issuperset(text):
            glyphs, width = " ".join(map(_outline, text)), sum(map(_advance, text))
        elif shaped := _shaped(text):
            glyphs, width = shaped
        else:
            self.words_svg.append(element)
            self.words.append(text)
            return
        scale = FONT_SIZE * UNITS / _EM
        left = x - anchor * width * scale
        self.pdf.append(
            f"q {_colour(to_rgb(colour))[1]} rg {scale} 0 0 {scale} {left:.0f} {y:.0f} "
            f"cm {glyphs} Q"
        )

    def _paint(
        self, gc: GraphicsContextBase, steps: Iterator[tuple[int, list[int]]], face: Any
    ) -> None:
        svg, pdf = [], []
        for code, (x, y) in steps:
            if letter := _LETTERS.get(code):
                svg.append("Z" if letter == "Z" else f"{letter}{x} {self.height - y}")
                pdf.append("h" if letter == "Z" else f"{x} {y} {letter.lower()}")
        if len(svg) < 2:
            return
        if face is not None:
            fill = _colour(tuple(face[:3]))
            look, setup, paint = f'fill="{fill[0]}"', f"{fill[1]} rg", "f"
        else:
            stroke, width = _colour(tuple(gc.get_rgb()[:3])), round(gc.get_linewidth() * UNITS)
            pattern: Any = gc.get_dashes()[1]
            dashes = " ".join(str(round(dash * UNITS)) for dash in pattern or ())
            rounded = gc.get_capstyle() == "round"
            look = (
                f'stroke="{stroke[0]}" stroke-width="{width}"' + ' stroke-linecap="round"' * rounded
            )
            look += f' stroke-dasharray="{dashes}"' if dashes else ""
            setup, paint = f"{stroke[1]} RG {width} w {rounded:d} J [{dashes}] 0 d", "S"
        self.svg.append(f'<path {look} d="{"".join(svg)}"/>')
        self.pdf.append(f"{setup} {' '.join(pdf)} {paint}")

    def as_svg(self, elements: list[str]) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            'fill="none" '
            f'stroke-linejoin="round" font-size="{FONT_SIZE * UNITS:.0f}" '
            f'font-family="Report Sans, Report Symbols, sans-serif">{"".join(elements)}</svg>'
        )

    def as_pdf(self) -> bytes:
        return "\n".join(
            [f"{1 / self.width:.9f} 0 0 {1 / self.height:.9f} 0 0 cm 1 j", *self.pdf]
        ).encode()
