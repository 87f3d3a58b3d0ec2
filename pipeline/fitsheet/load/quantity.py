"""One column of the chosen rows as numbers or elapsed time, or the reason why it is neither."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.errors import DataError
from fitsheet.formula.names import fold
from fitsheet.load.closing import doubt_closing_summaries
from fitsheet.load.levels import is_category, refuse_unread_times
from fitsheet.load.markers import Markers
from fitsheet.load.merged import MERGED, repeated_responses
from fitsheet.load.overloads import likely_codes
from fitsheet.load.sheet import UNCALCULATED
from fitsheet.load.signs import check_signs
from fitsheet.load.timeline import by_row, elapsed
from fitsheet.load.timestyle import ratio_error, refuse_dotted_times, style_of
from fitsheet.load.units import (
    check_unit_columns,
    refuse_relabelling,
    seconds_in,
    time_unit,
    unit_in_cells,
)
from fitsheet.notation import capital, place
from fitsheet.notation import lines as name_lines
from fitsheet.results.data import Doubt, Variable

if TYPE_CHECKING:
    from fitsheet.load.convert import Body

_TRUTH = {"true": 1.0, "false": 0.0}
_DATE_NAME = re.compile(r"(?<![a-z])(?:date|datum|fecha|timestamp|datetime)(?![a-z])|yyyymmdd")
_OUTCOME = re.compile(
    r"y|n|yes|no|true|false|pass(?:ed)?|fail(?:ed|ure)?|success|dead|alive|present|absent"
    r"|pos(?:itive)?|neg(?:ative)?"
)
_COMPACT_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[0-2]\d[0-5]\d[0-5]\d)?")


def read_quantity(
    body: "Body", name: str, rows: Integers, judged: Mask, *, required: bool
) -> Variable | None:
    values = body.written(name, rows)
    if len(rows) and np.isnan(values).all() and not np.isnan(body.scan(name).values).all():
        body.scan(name, eager=True)  # These rows may have units where the others have none.
        values = body.written(name, rows)
    if _holds_compact_dates(name, values) or _holds_packed_times(body, name, values):
        values = np.full(len(rows), np.nan)
    unit = body.stated_units.get(name, body.file_unit(name))
    variable: Variable | None = Variable(
        name=name, label=body.label(name), unit=unit, values=values
    )
    if variable and np.isnan(values).any():
        variable = _with_other_cells(body, variable, rows, judged, required)
    if variable and not np.isnan(values).all():
        variable = _checked(body, variable, rows, judged)
    if variable and (again := repeated_responses(body, name, rows)).any():
        again &= ~np.isnan(variable.values)
        gaps = {**variable.gaps, **dict.fromkeys(body.lines[rows[again]].tolist(), MERGED)}
        variable = replace(variable, values=np.where(again, np.nan, variable.values), gaps=gaps)
    return variable


def _holds_compact_dates(name: str, values: Floats) -> bool:
    """As a number, 20240201 is 70 days after 20240131."""
    if not _DATE_NAME.search(fold(name)) or (values < 1.9e7).any():
        return False
    numbers = np.unique(values[~np.isnan(values)])[:1000].tolist()
    return bool(numbers) and all(_COMPACT_DATE.fullmatch(f"{value:.15g}") for value in numbers)


def _holds_packed_times(body: "Body", name: str, values: Floats) -> bool:
    """Under Time (hhmm), 0900 is 15 minutes after 0845."""
    style = style_of(name, body.file_unit(name), body.stated_units.get(name, ""))
    return bool(style.digits) and not np.nansum(values % 1)


def _with_other_cells(
    body: "Body", variable: Variable, rows: Integers, judged: Mask, required: bool
) -> Variable | None:
    """Account for each cell that is no number: as a time, a truth value, a gap or a fault."""
    name, kind, markers = variable.name, "number", body.markers
    absent = np.flatnonzero(np.isnan(variable.values))
    texts, codes = body.cells[name].take(rows[absent]).distinct()
    wrong = judged[absent] & np.isnan(body.scan(name).values[rows[absent]])
    if len(absent) == len(rows):
        moments = body.moments(name, texts)
        if moments and (required or not _doses_and_words(texts, moments.seconds, markers)):
            found = elapsed(body, name, rows, judged, by_row(moments, codes))
            variable = replace(variable, values=found.values, unit=found.unit, origin=found.origin)
            kind, wrong = "date or time", judged & np.isnan(found.values)
        elif required and any(text.lower() in _TRUTH for text in texts):
            values = np.array([_TRUTH.get(text.lower(), np.nan) for text in texts])[codes]
            variable, wrong = replace(variable, values=values), wrong & np.isnan(values)
        elif not required:
            refuse_unread_times(name, texts, len(rows), markers)
            if is_category(texts, markers):
                return None
    suspects = {code for code in np.unique(codes[wrong]) if not markers.no_number(texts[code])}
    if suspects:
        scan = body.scan(name)
        if not required and scan.units and len(scan.units_of(rows).present()) > 2:
            return None  # "1 week", "2 months" and "Control" are levels.
        at = int((np.isin(codes, list(suspects)) & wrong).argmax())
        raise bad_cell(body.lines[rows[absent[at]]], name, texts[codes[at]], kind, required)
    gone = np.isnan(variable.values[absent])
    return replace(variable, gaps=body.gaps(rows[absent[gone]], texts, codes[gone]))


def _doses_and_words(texts: list[str], seconds: Floats, markers: Markers) -> bool:
    """6h, 24h and Control are levels."""
    unread = [texts[k] for k in np.flatnonzero(np.isnan(seconds))]
    words = any(text[:1].isalpha() and not markers.no_number(text) for text in unread)
    return words and all(text.isalnum() for text in texts if text[:1].isdigit())


def _checked(body: "Body", variable: Variable, rows: Integers, judged: Mask) -> Variable:
    """Check the marks, signs, codes and units of the numbers that count."""
    name, scan, unit = variable.name, body.scan(variable.name), variable.unit
    counted = judged & ~np.isnan(variable.values)
    used, values = (
        (rows, variable.values) if counted.all() else (rows[counted], variable.values[counted])
    )
    body.marks.refuse_two_roles(name, scan.cells, scan.respelled, used, body.lines)
    refuse_dotted_times(name, unit, values)
    check_signs(body, name, scan, used, values)
    _doubt_codes(body, name, used, values)
    doubt_closing_summaries(body, used, values)
    if converted := in_one_time_unit(body, name, rows, variable.values):
        return replace(variable, values=converted[0], unit=converted[1])
    if name in body.stated_units and not scan.units:
        refuse_relabelling(name, body.file_unit(name), unit)
    if scan.units:
        unit = unit_in_cells(body, name, used, values, unit)
    unit = unit if check_unit_columns(body, name, used, unit) else ""
    return replace(variable, unit=unit, group_units=body.group_units.pop(name, {}))


def _doubt_codes(body: "Body", name: str, rows: Integers, values: Floats) -> None:
    if (coded := likely_codes(values)).any():
        lines, code = body.lines[rows[coded]].tolist(), f"{values[coded][0]:.15g}"
        message = (
            f"{name} is {code} on {name_lines(lines, 5)}, at the end of its range, and is fitted "
            f"so. If that is a code for no reading, set `missing: [{code}]`."
        )
        body.doubts.append(Doubt(message, tuple(lines[:50])))


def in_one_time_unit(
    body: "Body", name: str, rows: Integers, values: Floats
) -> tuple[Floats, str] | None:
    """Convert cells such as 30 min and 2 h, or plain numbers whose header gives their unit."""
    scan, present = body.scan(name), ~np.isnan(values)
    stated, headed = body.stated_units.get(name, ""), body.file_unit(name)
    if not present.any():
        return None
    if not scan.units:
        own, size = seconds_in(headed), seconds_in(stated)
        if own == size or np.isnan(own / size):
            return None
        return values * own / size, time_unit(stated) or stated
    units = scan.units_of(rows)
    sizes = np.array(list(map(seconds_in, units.texts)))[units.codes]
    if np.isnan(sizes[present & (values != 0)]).any() or np.isnan(sizes[present]).all():
        return None
    finest = units.texts[units.codes[np.nanargmin(np.where(present, sizes, np.nan))]]
    unit = next(text for text in (stated, headed, finest) if seconds_in(text) > 0)
    size = seconds_in(unit)
    converted = np.where(np.isnan(sizes) | (sizes == size), values, values * sizes / size)
    return converted, time_unit(unit) or unit


def bad_cell(line: int, name: str, text: str, kind: str, required: bool) -> DataError:
    if text == UNCALCULATED:
        return DataError(
            f"{capital(place(line))}: {name!r} holds {UNCALCULATED}.",
            "Open the workbook in a spreadsheet, recalculate it and save it.",
        )
    if kind == "number" and re.fullmatch(r"[\d.,]+ ?(?::|in|to|\w+ ?/) ?[\d.,]+(?: ?\w+)?", text):
        return DataError(f"{capital(place(line))}: {ratio_error(name, text)}")
    hint = "Correct the cell, or list that text under `missing` to leave such rows out."
    if required and kind == "number" and _OUTCOME.fullmatch(fold(text)):
        hint += " If this is a yes/no response, set `family: logistic`."
    return DataError(
        f"{capital(place(line))}: {name!r} holds {text[:60]!r}, which is not a {kind}.",
        hint if required else f"{hint} If the column is a category, list its `levels`.",
    )
