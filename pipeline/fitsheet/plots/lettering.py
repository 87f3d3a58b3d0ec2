"""The text of a figure for a paper: its fonts, and keeping users' words from being read as code."""

import re
import threading
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import TextToPath

from fitsheet.typesetting.glyphs import without_private

# It comes with matplotlib, and is wide, so that labels stay apart in whatever stands in for it.
_FAMILY = "DejaVu Sans"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SYMBOL = re.compile(r"\bs_y/x\b")
_MEASURING = threading.Lock()


@cache
def _characters(path: str) -> frozenset[int]:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):  # Removed since matplotlib listed it.
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())


@cache
def _family_with(character: str) -> str | None:
    upright = [f for f in fontManager.ttflist if f.style == "normal" and f.weight == 400]
    for font in sorted(upright, key=lambda f: (f.name != _FAMILY, "Sans" not in f.name, f.name)):
        if "Last Resort" not in font.name and ord(character) in _characters(font.fname):
            return font.name
    return None


def clean(text: str) -> str:
    """Plain text has no subscripts, so our own symbol is put in words."""
    return without_private(_SYMBOL.sub("residual SD", _CONTROL.sub(" ", text)))


def drawable(text: str) -> str:
    """Spell out what no font on this machine has, which would be drawn as a box."""
    return "".join(c if _family_with(c) else f"[U+{ord(c):04X}]" for c in clean(text))


def font_for(text: str, size: float) -> FontProperties:
    families = dict.fromkeys([_FAMILY, *filter(None, map(_family_with, text)), "sans-serif"])
    plain: dict[str, Any] = dict.fromkeys(("style", "variant", "weight", "stretch"), "normal")
    return FontProperties(family=list(families), size=size, **plain)


@lru_cache(maxsize=4096)
def width_of(text: str, size: float) -> float:
    """In points. A character without a font counts as a square."""
    known = "".join(filter(_family_with, text))
    with _MEASURING:
        width = TextToPath().get_text_width_height_descent(known, font_for(known, size), False)[0]
    return float(width) + size * (len(text) - len(known))


def outlines_of(text: str, size: float) -> Path | None:
    """None if a letter is in no font that matplotlib knows."""
    if not all(map(_family_with, text)):
        return None
    with _MEASURING:
        typesetter = TextToPath()
        corners, codes = typesetter.get_text_path(font_for(text, size), text, False)
    return Path(np.asarray(corners) * size / typesetter.FONT_SCALE, codes)


def wrapped(text: str, size: float, room: float) -> str:
    lines: list[str] = []
    for word in text.split(" "):
        if lines and width_of(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
        while width_of(last := lines[-1], size) > room:
            cut = max(1, int(0.9 * len(last) * room / width_of(last, size)))
            lines[-1:] = last[:cut], last[cut:]
    return "\n".join(lines)


def letter(artist: Text, size: float, colour: str, **more: Any) -> None:
    """Set text as it stands, whatever dollars or backslashes it holds."""
    font = font_for(artist.get_text().replace("\n", ""), size)
    artist.set(fontproperties=font, color=colour, parse_math=False, usetex=False, **more)
