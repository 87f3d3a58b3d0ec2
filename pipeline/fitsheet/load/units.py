"""Units as cells spell them, and the rule that one fit has one unit for each column."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from fitsheet.arrays import Floats, Integers
from fitsheet.errors import DataError
from fitsheet.formula.names import KNOWN_UNIT, fold, split_unit, squash
from fitsheet.load.numbers import looks_numeric
from fitsheet.load.sizes import are_different
from fitsheet.notation import listing, place
from fitsheet.results.data import SECONDS, Doubt

if TYPE_CHECKING:
    from fitsheet.load.convert import Body

_TIME_UNITS = {
    "s": "s sec secs second seconds",
    "min": "min mins minute minutes",
    "h": "h hr hrs hour hours",
    "d": "d",
    "days": "day days",
    "weeks": "wk wks week weeks",
}
_TIME_UNIT = {word: unit for unit, words in _TIME_UNITS.items() for word in words.split()}
_UNIT_WORD = re.compile(
    r"(?<![a-z])(?:units?(?: of measure(?:ment)?)?|uom|unités?|unidad(?:es)?|unità|eenheid)"
    r"(?![a-z])|units?$|einheit(?:en)?|単位|单位"
)
# Columns that stand between a value and its unit.
_COMPANION = re.compile(
    r"±|\+/-|\b(?:r?sd|se|sem|st\w*\.? ?dev|error|err|uncertainty|u|lo[dq]|mdl|flag|qualifier)\b"
)


def time_unit(text: str) -> str:
    """Return the key of SECONDS that a word means, or nothing."""
    return _TIME_UNIT.get(fold(text).removesuffix("."), "")


def seconds_in(text: str) -> float:
    """Return the size of a unit of time, or NaN. Case tells ms from mS."""
    if small := re.fullmatch(r"([mµμun])s(?:ecs?)?", text.strip()):
        return {"m": 1e-3, "n": 1e-9}.get(small[1], 1e-6)
    return SECONDS.get(time_unit(text), np.nan)


def unit_key(text: str) -> str:
    """Reduce a unit to what makes it distinct: uM is µM and mg/l is mg/L, but MPa is not mPa."""
    text = "".join(unicodedata.normalize("NFKC", text).split())
    mega = re.match(r"M(?:Pa|Hz|Ω|[Oo]hm|[WVNJ]$|Bq|eV)", text)
    key = re.sub(r"(^|/)(?:u(?=[a-zω])|mc(?=g))", r"\1μ", text.lower())
    return "M" + key[1:] if mega else time_unit(key).replace("days", "d") or key


def is_unit(text: str) -> bool:
    return bool(time_unit(text) or KNOWN_UNIT.fullmatch(unit_key(text)))


def _differ_in_prefix(first: str, second: str) -> bool:
    keys = unit_key(first), unit_key(second)
    bases = {re.sub(r"(^|/)[fpnμmcdkM](?=[^\W\d])", r"\1", key) for key in keys}
    return keys[0] != keys[1] and len(bases) == 1 and is_unit(first) and is_unit(second)


def unit_columns(names: Sequence[str]) -> tuple[int, ...]:
    """Return the places of the columns whose names say that they hold units."""
    return _unit_columns(tuple(names))


@lru_cache(maxsize=16)  # Each column that is read asks again.
def _unit_columns(names: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(j for j, name in enumerate(names) if _UNIT_WORD.search(fold(name)))


@dataclass(frozen=True, slots=True)
class RowUnits:
    """The units of some rows."""

    texts: list[str]
    codes: Integers
    rows: Integers

    def keys(self) -> Integers:
        places: dict[str, int] = {}
        found = [places.setdefault(unit_key(text), k) for k, text in enumerate(self.texts)]
        return np.array(found, np.int64)[self.codes]

    def present(self) -> list[str]:
        return [self.texts[key] for key in np.flatnonzero(np.bincount(self.keys()))]

    def clash(self, fits: Integers) -> tuple[int, int] | None:
        """Return the positions of the first two rows of one fit that differ."""
        if len(self.texts) < 2:
            return None
        keys = self.keys()
        _, firsts, places = np.unique(fits, return_index=True, return_inverse=True)
        differs = keys != keys[firsts][places]
        at = int(differs.argmax()) if differs.any() else None
        return None if at is None else (int(firsts[places[at]]), at)

    def by_group(self, body: "Body") -> dict[str, str]:
        firsts = np.unique(body.fits(self.rows), return_index=True)[1]
        return {body.group_of(self.rows[k]): self.texts[self.codes[k]] for k in firsts}

    def describe(self, body: "Body", pair: tuple[int, int]) -> str:
        texts = (self.texts[self.codes[k]] for k in pair)
        return " and ".join(
            f"{repr(text) if text else 'no unit'} on {place(body.lines[self.rows[k]])}"
            for text, k in zip(texts, pair, strict=True)
        )


def refuse_relabelling(name: str, found: str, stated: str) -> None:
    if unit_key(found) != unit_key(stated) and (
        _differ_in_prefix(stated, found) or are_different(found, stated)
    ):
        raise DataError(
            f"The cells of {name!r} are in {found}, but `units` says {stated}.",
            "It converts only times, so remove that entry.",
        )


def unit_in_cells(body: "Body", name: str, rows: Integers, values: Floats, label: str) -> str:
    """Return the unit of cells that carry their own, or none where each fit has another."""
    units = body.scan(name).units_of(rows)
    bare_zero = (values == 0) & np.array([not text for text in units.texts], bool)[units.codes]
    units = RowUnits(units.texts, units.codes[~bare_zero], rows[~bare_zero])
    if len(present := units.present()) < 2:
        found, stated = "".join(present), body.stated_units.get(name)
        refuse_relabelling(name, found, stated or "")
        return (found or label) if stated is None else stated
    if pair := units.clash(body.fits(units.rows)):
        raise DataError(
            f"The cells of {name!r} have different units: {units.describe(body, pair)}.",
            "Give every cell the same unit, or choose rows with `where`. If the column is a "
            "category, list its `levels`.",
        )
    body.group_units[name] = units.by_group(body)
    body.notes.append(f"The unit of {name} differs between groups: {listing(present, 6)}.")
    return ""


def check_unit_columns(body: "Body", name: str, rows: Integers, label: str) -> bool:
    """Refuse rows of one fit in different units. Say whether `label` may stand for all of them."""
    names, holds = body.table.header.names, True
    # Samples leave the predictor's cell empty, but may state the unit that its result is to have.
    for (other, j), standards in body.rows_with_units.items():
        if other != name and not np.isin(rows, standards).any():
            _compare_with_standards(body, other, j, _read_units(body, j, rows))
    for j in unit_columns(names):
        if names[j] == name or names[j] in body.terms:
            continue
        if named_owner(names, j) not in (name, None) or _holds_numbers(body, j, all):
            continue
        units = _read_units(body, j, rows)
        present = units.present()
        known = [text for text in present if is_unit(text)]
        if not known or (len(known) < len(present) and max(map(len, known)) < 2):
            continue  # Unit may also number reactors or wards.
        owner = named_owner(names, j) or _neighbour(body, j, present)
        if owner not in (name, None) or (owner is None and label):
            continue
        if pair := units.clash(body.fits(units.rows)):
            mixed = f"{names[j]!r} holds {units.describe(body, pair)}"
            way = f"Convert the values to one unit, or set `group_by` or `where` on {names[j]!r}."
            if owner:
                raise DataError(f"{name!r} is in different units: {mixed}.", way)
            lines = tuple(body.lines[units.rows[list(pair)]].tolist())
            body.doubts.append(Doubt(f"{mixed}, so the rows may differ in unit. {way}", lines))
        elif owner:
            _compare_with_standards(body, name, j, units)
            if len(present) > 1 or (is_unit(label) and unit_key(label) != unit_key(present[0])):
                body.notes.append(f"{names[j]} gives the unit of {name}: {listing(present, 6)}.")
                holds = False
            if (len(present) > 1 or not label) and _surely_owns(body, name, j):
                body.group_units[name] = units.by_group(body)
    return holds


def _surely_owns(body: "Body", name: str, column: int) -> bool:
    """In Conc, Signal, Unit, the unit may be that of either."""
    names = body.table.header.names
    before = {other for other in body.quantities if other in names[:column]}
    return named_owner(names, column) == name or before == {name}


def _holds_numbers(body: "Body", column: int, how_many: Callable[[list[bool]], bool]) -> bool:
    texts = body.column_at(column).take(body.layout.rows[:200]).distinct()[0]
    found = [looks_numeric(text) for text in texts if not body.markers.no_number(text)]
    return bool(found) and how_many(found)


def _read_units(body: "Body", column: int, rows: Integers) -> RowUnits:
    texts, codes = body.column_at(column).take(rows).distinct()
    stated = np.array([not body.markers.no_number(text) for text in texts], bool)[codes]
    return RowUnits(texts, codes[stated], rows[stated])


def _compare_with_standards(body: "Body", name: str, column: int, units: RowUnits) -> None:
    """The samples of a calibration are read after its standards, and must share their unit."""
    standards = body.rows_with_units.setdefault((name, column), units.rows)
    if standards is not units.rows:
        both = _read_units(body, column, np.union1d(standards, units.rows))
        if pair := both.clash(body.fits(both.rows)):
            message = (
                f"The samples and standards may differ in the unit of {name}: "
                f"{body.table.header.names[column]!r} holds {both.describe(body, pair)}."
            )
            body.doubts.append(Doubt(message, tuple(body.lines[both.rows[list(pair)]].tolist())))


def named_owner(names: Sequence[str], column: int) -> str | None:
    """Return Conc for a column called Conc unit."""
    stem = re.sub(r"\bof\b|[\W_]", "", _UNIT_WORD.sub("", fold(names[column])))
    others = [name for name in names if name and not _UNIT_WORD.search(fold(name))]
    labels = {name: re.sub(r"\W", "", squash(split_unit(name)[0])) for name in others}
    for named in (
        [name for name, label in labels.items() if label == stem],
        [name for name, label in labels.items() if stem in label or stem.startswith(label or "-")],
    ):
        if stem and len(named) == 1:
            return named[0]
    return None


def _neighbour(body: "Body", column: int, units: list[str]) -> str | None:
    """Return the column of numbers that a bare Unit follows."""
    names = body.table.header.names
    for j in range(column - 1, -1, -1):
        if _COMPANION.search(fold(names[j])) and names[j] not in body.quantities:
            continue
        own = split_unit(names[j])[1]
        akin = any(unit_key(own) == unit_key(u) or _differ_in_prefix(own, u) for u in units)
        foreign = is_unit(own) and not akin
        counts = re.search(r"\b(?:id|no|rep\w*|run|sample|level|well|#)$", fold(names[j]))
        return names[j] if _holds_numbers(body, j, any) and not (foreign or counts) else None
    return None
