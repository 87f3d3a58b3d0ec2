"""Conditions as a config writes them, for `where` and `accept`."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fitsheet.formula.names import fold

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_SPELLINGS = {"≥": ">=", "≤": "<=", "≠": "!=", "=": "=="}
_COMPARISON = re.compile(r"\s*(>=|<=|==|!=|[<>=≥≤≠])\s*(.*?)\s*", re.DOTALL)
_NUMBER = r"[-+−]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
_ONE_NUMBER, _WHOLE = re.compile(_NUMBER), re.compile(r"(-?[0-9]+)[.,]0+")
_WELL = re.compile(r"([A-Pa-p])0?([1-9]\d?)")
_RANGE = re.compile(rf"(?:between\s+)?({_NUMBER})\s*%?\s*(?:to|and|\.\.)\s*({_NUMBER})\s*%?")
_CONTAINS = re.compile(rf"(contains|excludes)\s+({_NUMBER})")


def as_number(text: str) -> float | None:
    """Read a number typed in a config, or return None if the text is not one."""
    return float(text.replace("−", "-")) if _ONE_NUMBER.fullmatch(text.strip()) else None


def level_key(text: str) -> str:
    """Reduce a cell to what makes it a distinct level. Co and CO differ, and so do 1.1 and 1.10."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else fold(text).removesuffix(".") if len(text) > 2 else text


def well_of(text: str) -> str:
    """Return A1 for a01, and nothing for a text that names no well."""
    well = _WELL.fullmatch(text)
    return f"{well[1].upper()}{well[2]}" if well else ""


def spellings_of(typed: str, texts: Sequence[str]) -> list[int]:
    """Return the positions of the texts that mean what was typed, an exact match first."""
    typed = typed.strip()
    key, number = level_key(typed), as_number(typed)
    found = [k for k, text in enumerate(texts) if level_key(text) == key]
    if found or number is None:
        found = found or [k for k, text in enumerate(texts) if fold(text) == fold(typed)]
        return sorted(found, key=lambda k: texts[k] != typed)
    return [k for k, text in enumerate(texts) if as_number(text.replace(",", ".")) == number]


def split_comparison(text: str) -> tuple[str, str] | None:
    """Split ">= 0.1" into its operator and operand."""
    match = _COMPARISON.fullmatch(text)
    return match and (_SPELLINGS.get(match[1], match[1]), match[2])


def split_range(text: str) -> tuple[str, str] | None:
    """Split "2 to 8" or "2024-03-01 to 2024-03-15" into its ends."""
    ends = re.split(r"\sto\s", text)
    bounded = len(ends) == 2 and all(re.search(r"\d", end) for end in ends)
    return (ends[0].strip(), ends[1].strip()) if bounded else None


@dataclass(frozen=True, slots=True)
class Condition:
    """One limit of `accept`."""

    operator: str  # A comparison, "to", "contains", "excludes" or "pass".
    bounds: tuple[float, ...] = ()
    percent: bool = False  # A bound is typed with a % sign.


def read_condition(text: str) -> Condition:
    """Read ">= 0.995", "0.98 to 1.02", "contains 0" or "pass"."""
    text = text.strip()
    if text == "pass":
        return Condition("pass")
    if match := _CONTAINS.fullmatch(text):
        return Condition(match[1], (as_number(match[2]) or 0.0,))
    if match := _RANGE.fullmatch(text):
        bounds = sorted(as_number(part) or 0.0 for part in match.groups())
        return Condition("to", tuple(bounds), "%" in text)
    comparison = split_comparison(text)
    if comparison and (bound := as_number(comparison[1].removesuffix("%"))) is not None:
        return Condition(comparison[0], (bound,), "%" in text)
    raise ValueError(
        f'{text!r} is not a limit. Write one such as ">= 0.995", "0.98 to 1.02", "contains 0" '
        'or "pass".'
    )


def is_percentage(name: str) -> bool:
    return name.endswith("_pct")


def check_percent(name: str, condition: Condition) -> None:
    """Raise ValueError for a % that could mean a hundredth, a share of something, or a unit."""
    if condition.percent and not is_percentage(name):
        bound = condition.bounds[-1]
        raise ValueError(
            f"The limit on {name!r} has a % sign, but is compared with the value as it is printed. "
            f"For a probability or a share such as r², write {bound / 100:.12g} for {bound:.12g}%. "
            "Otherwise give the limit in the quantity's own unit; if that is %, drop the sign."
        )
