"""A first look at a column: its numbers, the units written after them, and its decimal marks."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.load.dates import MONTH, is_time
from fitsheet.load.numbers import decimal_evidence, marks_in, read_spellings
from fitsheet.load.sheet import Cells, matches
from fitsheet.load.units import RowUnits, time_unit

_NUMBER = r"\(?[-+−]?[.,]?[0-9](?:[0-9.,'’]|\pZ[0-9]{3})*(?:[eE][-+]?[0-9]+)?\)?-?"
_WITH_UNIT = rf"^(?P<number>{_NUMBER})(?P<unit>[\s\pZ]+[^\d\s\pZ].{{0,15}}|[%‰°].{{0,15}})$"
_REST_OF_A_DATE = re.compile(rf"\s+(?:[^\W\d]{{3,}}\.? (?:de )?\d\d|(?i:{MONTH})$)")
# 1 in 10 and 1 mL/10 mL are ratios. The digits of m2, s-1 and mg/100 g belong to the unit.
_SECOND_NUMBER = r"(?i)[\s\pZ/:+±=(,][0-9]|^[\s\pZ]*(?:in|to|x|×|of|zu)[0-9]"
_PER_HUNDRED = r"(?i)^[\s\pZ]*(?:(?:[mµμu]g|kcal|kj|cfu|mpn)/100 ?(?:g|ml)|g/100 ?g)$"
_SAMPLE = 256


@dataclass(frozen=True, slots=True)
class Scan:
    cells: Cells  # Without their units.
    values: Floats
    respelled: Mask  # Numbers with grouped digits or an unusual sign.
    marks: list[str]  # The point, the comma or both, if its numbers may hold them.
    evidence: set[str]
    units: Cells | None = None

    def units_of(self, rows: Integers) -> RowUnits:
        assert self.units
        return RowUnits(*self.units.take(rows).distinct(), rows)


def scan(cells: Cells, is_gap: Callable[[str], bool], *, eager: bool = False) -> Scan:
    """Units are taken off where most values have one or, if `eager`, where any has."""
    values, respelled = read_spellings(cells)
    units = None
    if cells.typed is not None and pc.any(pc.not_equal(cells.text, "")).as_py():
        suffixes = pc.if_else(np.isnan(cells.typed), "", cells.text)
        units = Cells(suffixes) if pc.any(pc.not_equal(suffixes, "")).as_py() else None
    absent = np.flatnonzero(np.isnan(values))
    plain = len(values) - len(absent) if units is None else 0
    if len(absent) and (eager or len(absent) > plain):
        sample = cells.take(absent if eager else absent[:_SAMPLE]).distinct()[0]
        if _has_units(sample, is_gap):
            text = pc.utf8_trim_whitespace(cells.text)
            parts = pc.extract_regex(text, _WITH_UNIT)
            unit = pc.struct_field(parts, "unit").fill_null("")
            ratios = matches(unit, _SECOND_NUMBER) & ~matches(unit, _PER_HUNDRED)
            if ratios.any():
                parts = pc.extract_regex(pc.if_else(ratios, "", text), _WITH_UNIT)
            suffixes = pc.coalesce(pc.struct_field(parts, "unit"), units.text if units else "")
            if matches(suffixes, ".").sum() > (0 if eager else plain):
                cells = Cells(pc.coalesce(pc.struct_field(parts, "number"), text), cells.typed)
                units, (values, respelled) = Cells(suffixes), read_spellings(cells)
    marks = marks_in(cells.text, values)
    return Scan(cells, values, respelled, marks, decimal_evidence(cells, values, marks), units)


def _has_units(texts: list[str], is_gap: Callable[[str], bool]) -> bool:
    """30 Jan 2024 and 1 h 30 min only look like a number with its unit."""
    found = [text for text in texts if re.match(r"\(?[-+−]?[.,]?\d", text) and not is_gap(text)]
    parts = pc.extract_regex(pa.array(found, pa.string()), _WITH_UNIT).to_pylist()
    examples = {part["unit"]: text for text, part in zip(found, parts, strict=True) if part}
    times = (is_time(text) and not time_unit(unit) for unit, text in list(examples.items())[:8])
    foreign_date = any(map(_REST_OF_A_DATE.match, examples))
    return bool(examples) and not foreign_date and not any(times)
