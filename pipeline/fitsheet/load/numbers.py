"""Cells -> numbers. Decimal and thousands marks are settled by evidence, never by the locale."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.errors import DataError
from fitsheet.load.sheet import FEW_ROWS, Cells, Strings, matches
from fitsheet.notation import capital, place

if TYPE_CHECKING:
    from fitsheet.load.scan import Scan

_OTHER = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}
_PLAIN = r"^[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?$"
# No respelling takes away a word, a colon or a slash.
_RESPELLABLE = r"^[^A-Za-z:/]*[0-9０-９][^A-Za-z:/]*(?:[eEdD][^A-Za-z:/]+)?$"
_RESPELLINGS = (
    ("[−–－]", "-"),
    *((chr(0xFF10 + digit), str(digit)) for digit in range(10)),  # Full-width digits.
    ("．", "."),
    ("，", ","),
    ("＋", "+"),
    (r"^\( ?([0-9.,][^()]*?) ?\)$", r"-\1"),  # As accountants write negatives.
    (r"^([0-9.,][^-]*?) ?-$", r"-\1"),
    (r"^([-+]?[0-9.,]+)[dD]([-+][0-9]+)$", r"\1e\2"),  # Fortran's exponent.
    (r"^([-+]) ", r"\1"),
)
# Each form of grouped digits, with the characters to delete from it.
_GROUPED = (
    (r"^[-+]?[1-9][0-9]{0,2}(?:[\pZ'’][0-9]{3})+(?:[.,][0-9]*)?$", r"[\pZ'’]"),
    (r"^[-+]?[1-9][0-9]{0,2}(?:,[0-9]{2,3})*(?:,[0-9]{2,3},[0-9]{3}|,[0-9]{3}\.[0-9]*)$", ","),
    (r"^[-+]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:\.[0-9]{3}|,[0-9]*)$", r"\."),
)
_DIGITS = r"[.,]?\d[\d.,\s'’]*(?:[eE][-+]?\d+)?"
# (1) is the unit of a pure number.
_NUMBER_LIKE = re.compile(rf"\s*(?:[-+−]?{_DIGITS}|{_DIGITS}-|\((?!1\)){_DIGITS}\))\s*")
_FAR = 100  # A number so many times larger or smaller than all the others has been misread.
_SAMPLE = 256


def looks_numeric(cell: str) -> bool:
    """A quick test for single cells, where only the layout of a row matters."""
    return bool(_NUMBER_LIKE.fullmatch(cell))


def read_numbers(cells: Cells) -> Floats:
    """Read each cell by itself, NaN where it is no number. A lone 1,250 is read as 1.25 for now."""
    return read_spellings(cells)[0]


def readings_of(text: str) -> list[float]:
    """Return what a number spelt as in a file can mean: 2,5 is one number, and 1,250 two."""
    cells = Cells(pa.chunked_array([[text]], pa.string()))
    if np.isnan(value := float(read_numbers(cells)[0])):
        return []
    return [value, float(round(value * 1000))] if _two_ways(cells.text, ",")[0] else [value]


def read_spellings(cells: Cells) -> tuple[Floats, Mask]:
    """Also say which numbers are not written plainly."""
    if cells.typed is not None and not np.isnan(cells.typed).any():
        return cells.typed, np.zeros(len(cells.typed), bool)
    chunks = [(np.empty(0), np.empty(0, bool)), *map(_read_chunk, cells.text.chunks)]
    values, respelled = (np.concatenate(parts) for parts in zip(*chunks, strict=True))
    values[np.isinf(values)] = np.nan
    if cells.typed is not None:
        values = np.where(np.isnan(cells.typed), values, cells.typed)
    return values, respelled


def _octets(text: Strings) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """Return where the cells of one chunk start and end, and the bytes that hold them."""
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    return bounds, np.frombuffer(data or b"", np.uint8)


def _holds(text: Strings, character: str) -> bool:
    """Spaces and commas sort before all that a plain number holds, which is quicker to see."""
    octets, byte = np.frombuffer(text.buffers()[2] or b"", np.uint8), ord(character)
    return bool(len(octets) and octets.min() <= byte and (octets == byte).any())


def _cast(text: Strings) -> Floats:
    if len(text) and _holds(text, ","):
        bounds, octets = _octets(text)
        pointed = octets + (octets == ord(",")).view(np.uint8) * np.uint8(ord(".") - ord(","))
        text = pa.StringArray.from_buffers(len(text), pa.py_buffer(bounds), pa.py_buffer(pointed))
    if len(text) > FEW_ROWS:  # A cast goes on to the end, and is slow at each cell that fails.
        pc.cast(text[:_SAMPLE], pa.float64())
    return np.asarray(pc.cast(text, pa.float64()).to_numpy())


def _end_in_digits(text: Strings) -> Mask:
    bounds, octets = _octets(text)
    if not len(octets):
        return np.zeros(len(text), bool)
    digits = octets.take(bounds[1:] - 1) - np.uint8(ord("0")) < 10
    return np.asarray(digits & (bounds[1:] > bounds[:-1]))


def _read_chunk(text: Strings) -> tuple[Floats, Mask]:
    """Most cells are plain numbers, or else plainly none, so few need a pattern."""
    values, respelled = np.empty(len(text)), np.zeros(len(text), bool)
    if not len(text):
        return values, respelled
    text = pc.utf8_trim_whitespace(text) if _holds(text, " ") else text
    likely = _end_in_digits(text)
    try:
        if likely.all():
            return _cast(text), respelled
        values[likely] = _cast(text.filter(likely))
    except pa.ArrowInvalid:
        likely[:] = False
    values[~likely] = np.nan
    rest = np.flatnonzero(~likely & (np.diff(_octets(text)[0]) > 0))
    if len(rest):
        values[rest], respelled[rest] = _read_by_pattern(pc.utf8_trim_whitespace(text.take(rest)))
    return values, respelled


def _read_by_pattern(text: Strings) -> tuple[Floats, Mask]:
    values, plain = np.full(len(text), np.nan), matches(text, _PLAIN)
    values[plain] = _cast(text.filter(plain))
    if (unusual := ~plain & matches(text, _RESPELLABLE)).any():
        rest = pc.dictionary_encode(text.filter(unusual))
        odd = rest.dictionary
        for pattern, replacement in _RESPELLINGS:
            odd = pc.replace_substring_regex(odd, pattern, replacement)
        for pattern, separator in _GROUPED:
            odd = pc.if_else(
                matches(odd, pattern), pc.replace_substring_regex(odd, separator, ""), odd
            )
        readable = _cast(pc.if_else(matches(odd, _PLAIN), odd, "nan"))
        values[unusual] = readable[rest.indices.to_numpy()]
    return values, unusual & ~np.isnan(values)


def _two_ways(text: Strings, mark: str) -> Mask:
    return matches(text, rf"^\s*[-+−(]?[1-9][0-9]{{0,2}}\{mark}[0-9]{{3}}[-)]?\s*$")


def _roles(text: Strings, numeric: Mask, mark: str) -> tuple[Mask, Mask]:
    """Return the numbers in which a mark can only group digits, and only mark decimals."""
    if not numeric.any():
        return numeric, numeric
    groups = matches(text, rf"\{mark}.*[.,]") & numeric
    return groups, matches(text, rf"\{mark}") & numeric & ~groups & ~_two_ways(text, mark)


def _may_jump(values: Floats) -> bool:
    """A quick test for _misfit: values from 1 to 10, values from 100, and none lower or between."""
    for some in (values[:_SAMPLE], values):
        sizes = np.abs(some)
        low, high = (sizes >= 1) & (sizes < 10), sizes >= _FAR
        if ((sizes > 0) & ~low & ~high).any():
            return False
    return bool(low.any() and high.any())


def _misfit(values: Floats, doubtful: Mask, thousands: bool) -> bool:
    """Say whether the doubtful numbers lie far from the rest only because they are so read."""
    sizes = np.abs(values)
    unsure, sure = sizes[doubtful & (sizes > 0)], sizes[~doubtful & (sizes > 0)]
    if len(sure) < 2 or not len(unsure):
        return False
    if thousands:
        return bool(unsure.min() * 1000 > _FAR * sure.max())
    return bool(sure.min() > _FAR * unsure.max() and unsure.min() * 1000 < 3 * sure.max())


def marks_in(text: Strings, values: Floats) -> list[str]:
    """Return the marks that a column's numbers may hold. The point of n.d. is no second one."""
    marks = [mark for mark in ".," if any(_holds(chunk, mark) for chunk in text.chunks)]
    if len(marks) > 1 and (absent := np.isnan(values)).any():
        return marks_in(text.filter(~absent), values[~absent])
    return marks


def decimal_evidence(cells: Cells, values: Floats, marks: Sequence[str]) -> set[str]:
    """Return the marks that some number in the column can only be using as its decimal mark."""
    evidence = set()
    for mark in marks:
        for stop in (_SAMPLE, len(values))[: 1 + (len(values) > _SAMPLE)]:
            groups, decimals = _roles(cells.text[:stop], ~np.isnan(values[:stop]), mark)
            if decimals.any():
                evidence.add(mark)
                break
            if groups.any():
                evidence.add(_OTHER[mark])
                break
    return evidence


@dataclass(frozen=True, slots=True)
class Marks:
    """What a file says of its decimal mark."""

    stated: str | None
    delimiter: str | None
    seen: set[str] = field(default_factory=set)  # The decimal marks used so far.
    assumed: dict[str, str] = field(default_factory=dict)  # Warnings, by column.

    def settle(
        self,
        name: str,
        scan: "Scan",
        rows: Integers,
        lines: Integers,
        elsewhere: Callable[[], set[str]],
    ) -> Floats:
        """Return some rows' values, corrected where a mark turns out to separate thousands.

        `elsewhere` gathers the evidence of the other columns.
        """
        cells, values, own = scan.cells, scan.values, scan.evidence
        values = values if len(rows) == len(values) else values[rows]
        self.seen.update(own)
        if self.stated and _OTHER[self.stated] in own:
            raise DataError(
                f"{name!r} has numbers with a decimal {_MARK_NAMES[_OTHER[self.stated]]}, but the "
                f"config says `decimal: {self.stated!r}`.",
                "Remove that key, or correct the cells.",
            )
        for mark in scan.marks:
            if self.stated == mark or (own == {mark} and not _may_jump(values)):
                continue
            if not (doubtful := _two_ways(cells.text, mark)[rows]).any():
                continue
            decimal = self.stated or self._decimal(mark, own, elsewhere, values, doubtful)
            customary = decimal == mark == "." and self.delimiter == ","
            if not (self.stated or customary) and _misfit(values, doubtful, decimal != mark):
                decimal = None
            if decimal is None:
                row = int(rows[doubtful.argmax()])
                raise DataError(
                    f"{capital(place(lines[row]))}: {cells.text[row].as_py().strip()!r} in "
                    f"{name!r} is ambiguous, as its {_MARK_NAMES[mark]} could mark decimals or "
                    "thousands.",
                    "Set `decimal: ','` or `decimal: '.'` in the dataset.",
                )
            if (mark, self.delimiter) == (".", ";") and not (self.stated or own or elsewhere()):
                self.assumed[name] = (
                    f"The points in {name!r} are read as decimal marks, but in a file with "
                    "semicolons they could mark thousands. Set `decimal: '.'` or `decimal: ','`."
                )
            self.seen.add(decimal)
            if decimal != mark:
                values = np.where(doubtful, np.rint(values * 1000), values)
        return values

    def refuse_two_roles(
        self, name: str, cells: Cells, respelled: Mask, rows: Integers, lines: Integers
    ) -> None:
        """A mark cannot be the decimal mark in 998,4 and also group the digits of 1,000,612."""
        if not (respelled.any() and respelled[rows].any()):
            return
        cells = cells.take(rows)
        text, numeric = cells.text, ~np.isnan(read_numbers(cells))
        for mark, word in _MARK_NAMES.items():
            groups, decimals = _roles(text, numeric, mark)
            if groups.any() and (decimals.any() or self.stated == mark):
                at, other = int(groups.argmax()), int(decimals.argmax())
                where = f"on {place(lines[rows[other]])}" if decimals.any() else "in the config"
                raise DataError(
                    f"{capital(place(lines[rows[at]]))}: {name!r} holds "
                    f"{text[at].as_py().strip()!r}, which is not a number, as the {word} is a "
                    f"decimal mark {where}.",
                    "Write the column with one decimal mark and no thousands marks.",
                )

    def _decimal(
        self,
        mark: str,
        own: set[str],
        elsewhere: Callable[[], set[str]],
        values: Floats,
        doubtful: Mask,
    ) -> str | None:
        if not own and mark == "." and self.delimiter == ",":
            return mark
        if evidence := own or elsewhere():
            return next(iter(evidence)) if len(evidence) == 1 else None
        # A point is the default, and semicolons exist to free the comma. But 980 beside 1.250
        # suggests thousands.
        sizes = np.abs(np.nan_to_num(values))
        jumps = sizes[~doubtful].max(initial=0) > max(sizes[doubtful].max(), 20)
        return mark if (mark == "." or self.delimiter == ";") and not jumps else None
