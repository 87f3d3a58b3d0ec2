"""Cells that a workbook or a DataFrame holds as Python values."""

import math
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from fitsheet.load.sheet import Cells


class Percent(float):
    """A number that the sheet shows as a percentage, with the value that it shows."""


_NUMBERS = {float: "", int: "", Percent: "%"}


def cells_of(values: list[Any]) -> Cells:
    kinds = set(map(type, values))
    if kinds == {float} or kinds == {Percent}:
        suffixes = pa.repeat(_NUMBERS[kinds.pop()], len(values))
        return Cells(pa.chunked_array([suffixes]), np.array(values, dtype=np.float64))
    if kinds == {str}:
        return Cells(pa.chunked_array([values], pa.string()), np.full(len(values), np.nan))
    typed = np.array([v if type(v) in _NUMBERS else math.nan for v in values], dtype=np.float64)
    text = [_NUMBERS[type(v)] if type(v) in _NUMBERS else text_of(v) for v in values]
    return Cells(pa.chunked_array([text], pa.string()), typed, elapsed=timedelta in kinds)


def text_of(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):
        minutes, rest = divmod(abs(value), timedelta(minutes=1))
        seconds = f"{rest.seconds:02}.{rest.microseconds:06}".rstrip("0").rstrip(".")
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"
    if isinstance(value, float):
        return repr(value).removesuffix(".0") + _NUMBERS.get(type(value), "")
    return str(value)
