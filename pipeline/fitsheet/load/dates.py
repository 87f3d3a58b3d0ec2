"""Dates and times -> seconds, in their usual spellings."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.errors import DataError
from fitsheet.load.sheet import Strings, matches
from fitsheet.numerics.wide import Floats

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART = rf"\d{{1,4}}|(?:{'|'.join(_MONTHS)})[a-z]*"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
    rf"(?P<a>{_PART})(?P<mark>[-/. ])[ ]*(?P<b>{_PART})[-/., ]+(?P<c>\d{{1,4}})"
)
_TIME = (
    r"(?P<hour>\d{1,4}):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d))?(?P<fraction>[.,]\d+)? *"
    r"(?P<half>[ap]\.?m\.?)? *(?:(?P<east>[-+]\d\d):?(?P<offset>\d\d)?|(?P<zone>z|[a-z]{3,4}))?"
)
_STAMP = rf"^(?:{_DATE})?(?:(?:^|[t ,]+)(?:{_TIME}))?$"
DAY = 86_400


@dataclass(frozen=True, slots=True)
class Moments:
    seconds: Floats  # Whole seconds since 1970 or midnight; NaN where a cell is no date or time.
    fractions: Floats  # Apart, as a float of seconds since 1970 cannot hold microseconds.
    dated: bool
    zoned: bool

    def spell(self, row: int) -> str:
        seconds, fraction = int(self.seconds[row]), f"{self.fractions[row]:.6f}"[1:].rstrip("0.")
        if not self.dated:
            return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"
        text = str(np.datetime64(seconds, "s")).replace("T", " ") + fraction
        return f"{text}Z" if self.zoned else text.removesuffix(" 00:00:00")


def read_moments(name: str, texts: list[str], order: str | None, unit: str = "") -> Moments | None:
    """Return None if no text is a date or time."""
    text = pc.utf8_lower(pa.array(texts, pa.string()))
    if not (found := matches(text, _STAMP) & matches(text, ".")).any():
        return None
    parts = pc.extract_regex(text.filter(found), _STAMP)
    hour, minute, second = (np.nan_to_num(_number(parts, k)) for k in ("hour", "minute", "second"))
    half = parts.field("half")
    hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "p"), hour)
    clock = hour * 3600 + minute * 60 + second
    dated = matches(parts.field("a"), ".")
    if dated.any():
        clock += _days(name, parts, order) * DAY
    else:
        # A stopwatch's 1:30 is minutes and seconds.
        watch = unit in ("s", "min") or matches(parts.field("fraction"), ".")
        clock = np.where(np.isnan(_number(parts, "second")) & watch, clock / 60, clock)
    east = np.nan_to_num(_number(parts, "east"))
    sign = np.where(matches(parts.field("east"), "-"), -1, 1)
    clock -= east * 3600 + sign * np.nan_to_num(_number(parts, "offset")) * 60
    zones = set(pc.unique(parts.field("zone")).to_pylist()) - {"", "z", "utc", "gmt"}
    if len(zones) > 1:
        raise DataError(f"{name!r} mixes named time zones.", "Write offsets, such as +01:00.")
    seconds, fractions = np.full((2, len(texts)), np.nan)
    seconds[found], fractions[found] = clock, np.nan_to_num(_number(parts, "fraction"))
    zoned = matches(parts.field("east"), ".") | matches(parts.field("zone"), "^(z|utc|gmt)$")
    if np.isnan(seconds).all():
        return None
    return Moments(seconds, fractions, bool(dated.any()), bool(zoned.any()))


def _number(parts: Strings, key: str) -> Floats:
    """Return a part's number, a month's name as its number, and NaN where the part is absent."""
    coded = pc.dictionary_encode(parts.field(key))
    values = [
        _MONTHS.index(text[:3]) + 1 if text.isalpha() else float(text.replace(",", ".") or "nan")
        for text in coded.dictionary.to_pylist()
    ]
    return np.asarray(np.array(values, dtype=np.float64)[coded.indices.to_numpy()])


def _days(name: str, parts: Strings, order: str | None) -> Floats:
    a, b, c = (_number(parts, key) for key in "abc")
    year_first = matches(parts.field("a"), r"\d{4}")

    def read(order: str) -> Floats:
        month_first = matches(parts.field("a"), "[a-z]") | (
            (order == "mdy") & ~matches(parts.field("b"), "[a-z]")
        )
        iso = year_first | (order == "ymd")
        return _day_numbers(
            np.where(iso, a, c),
            np.where(month_first & ~iso, a, b),
            np.where(iso, c, np.where(month_first, b, a)),
        )

    if order or matches(parts.field("mark"), r"\.").all():  # Only day-first dates use points.
        return read(order or "dmy")
    day_first, month_first = read("dmy"), read("mdy")
    gaps = np.isnan(day_first).sum(), np.isnan(month_first).sum()
    if gaps[0] == gaps[1] and not np.array_equal(day_first, month_first, equal_nan=True):
        row = int(np.nanargmax(np.abs(np.nan_to_num(day_first) - np.nan_to_num(month_first))))
        raise DataError(
            f"The dates in {name!r}, such as {a[row]:02.0f}/{b[row]:02.0f}/{c[row]:02.0f}, are "
            "ambiguous: the day or the month could come first.",
            "Set `date_order: dmy` or `date_order: mdy` in the dataset.",
        )
    return day_first if gaps[0] <= gaps[1] else month_first


def _day_numbers(year: Floats, month: Floats, day: Floats) -> Floats:
    year = np.where(year < 69, year + 2000, np.where(year < 100, year + 1900, year))
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, following = ((months + k).astype("datetime64[D]").astype(np.float64) for k in (0, 1))
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(real, first + day - 1, np.nan)
