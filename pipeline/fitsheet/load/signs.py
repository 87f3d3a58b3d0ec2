"""Negative numbers written without a leading minus sign: (1.5) and 1.5-."""

from typing import TYPE_CHECKING

import numpy as np

from fitsheet.arrays import Floats, Integers
from fitsheet.errors import DataError
from fitsheet.load.scan import Scan
from fitsheet.load.sheet import matches
from fitsheet.notation import capital, place
from fitsheet.notation import lines as name_lines
from fitsheet.results.data import Doubt

if TYPE_CHECKING:
    from fitsheet.load.convert import Body


def check_signs(body: "Body", name: str, scan: Scan, rows: Integers, values: Floats) -> None:
    """Laboratories also bracket a result that is rejected or too low to trust."""
    if not scan.respelled.any():
        return
    unusual = np.flatnonzero(scan.respelled[rows] & np.signbit(values) & ~np.isnan(values))
    if not len(unusual):
        return
    text = scan.cells.text.take(rows[unusual])
    trailing, bracketed = (unusual[matches(text, sign)] for sign in (r"[-−–]\s*$", r"\)\s*$"))
    if not len(marked := np.union1d(trailing, bracketed)):
        return
    if (values < 0).sum() > (values[marked] < 0).sum():
        row = rows[marked[0]]
        raise DataError(
            f"{capital(place(body.lines[row]))}: {name!r} holds "
            f"{scan.cells.text[row].as_py().strip()!r}, "
            "which is ambiguous, as other negative numbers there start with a minus sign.",
            "Write it with a minus sign in front, or as a plain number, or exclude the row.",
        )
    unsigned = np.where(np.isin(np.arange(len(values)), bracketed), -values, values)
    if not len(bracketed):
        body.notes.append(f"A minus sign after a number in {name} makes it negative.")
    elif len(bracketed) > 1 and _rises_or_falls(values) and not _rises_or_falls(unsigned):
        body.notes.append(f"Numbers in brackets in {name} are negative, as their order shows.")
    else:
        lines = body.lines[rows[bracketed]].tolist()
        message = (
            f"{name} has brackets on {name_lines(lines, 5)}, which are read as a minus sign but "
            "may mark a doubtful result. Write a minus sign, or remove the brackets."
        )
        body.doubts.append(Doubt(message, tuple(lines[:50])))


def _rises_or_falls(values: Floats) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return len(steps) > 3 and bool((steps >= 0).all() or (steps <= 0).all())
