"""`where`: choosing rows by their cells, before those cells are judged."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fitsheet.arrays import Floats, Integers, Mask
from fitsheet.config.conditions import (
    COMPARISONS,
    as_number,
    spellings_of,
    split_comparison,
    split_range,
    well_of,
)
from fitsheet.config.fields import Where
from fitsheet.errors import DataError, nearest
from fitsheet.load.convert import Body
from fitsheet.load.dates import is_day
from fitsheet.load.timestyle import DAY
from fitsheet.notation import listing
from fitsheet.shape.bounds import measure, shows_as
from fitsheet.shape.strays import is_ditto, near_misses

_MISTYPED = re.compile(r"(?=.*\d)[-\d.,/: ]*[OolI][-\d.,/: ]*")  # For 0 and 1.


@dataclass(frozen=True, slots=True)
class Choice:
    """The rows that a `where` chooses, and by column those that only a faulty cell keeps out."""

    rows: Integers
    unreadable: dict[str, Integers] = field(default_factory=dict)  # No number or date to compare.
    unlabelled: dict[str, Integers] = field(default_factory=dict)
    misspelt: dict[str, Integers] = field(default_factory=dict)
    shortfall: tuple[str, str] = ("", "")  # If no row is chosen: why, and a hint.
    # By the column as it is typed: its values and ranges, and those that no chosen row has.
    listed: dict[str, list[str]] = field(default_factory=dict)
    unmatched: dict[str, list[str]] = field(default_factory=dict)

    @property
    def possible(self) -> Integers:
        unsure = (*self.unreadable.values(), *self.unlabelled.values(), *self.misspelt.values())
        return np.concatenate([self.rows, *unsure])


def choose(body: Body, where: Where, rows: Integers) -> Choice:
    """Find the rows that hold one of each column's values, and meet all its comparisons."""
    if not where:
        return Choice(rows)
    sure, shortfall = np.ones(len(rows), bool), ("", "")
    faults: list[dict[str, Integers]] = [{}, {}, {}]
    columns: dict[str, _Column] = {}
    # Values first, so that a comparison need only read the rows that they leave.
    for typed, wanted in sorted(where.items(), key=lambda item: _compares(item[1][0])):
        name = body.table.header.resolve(typed)
        column = columns[typed] = _Column(body, name, rows)
        keep, *unsure = column.test(wanted)
        if sure.any() and not (sure & keep).any():
            present = body.cells[name].take(rows[sure]).distinct()[0]
            shortfall = (
                f"{name!r} is never {' or '.join(map(repr, wanted))}",
                _hint(wanted, present),
            )
        for found, mask in zip(faults, unsure, strict=True):
            if mask.any():
                found[name] = rows[mask]
        left = np.any([keep, *unsure], axis=0)
        rows, sure = rows[left], (sure & keep)[left]
        if not len(rows):
            break
    unreadable, unlabelled, misspelt = (
        {name: found[np.isin(found, rows)] for name, found in each.items()} for each in faults
    )
    rows = rows[sure]
    listed = {typed: list(column.listed) for typed, column in columns.items()}
    unmatched = {typed: absent for typed, c in columns.items() if (absent := c.unmatched(rows))}
    return Choice(rows, unreadable, unlabelled, misspelt, shortfall, listed, unmatched)


def _compares(text: str) -> bool:
    return bool(split_comparison(text) or split_range(text))


def _hint(wanted: Sequence[str], present: list[str]) -> str:
    words = [text for text in present[:1000] if as_number(text.replace(",", ".")) is None]
    held = [*map(repr, words), *(["numbers"] if len(words) < len(present[:1000]) else [])]
    return f"{nearest(wanted[0], words)} It holds {listing(held, 6)}.".strip()


class _Column:
    def __init__(self, body: Body, name: str, rows: Integers) -> None:
        self.body, self.name, self.rows = body, name, rows
        self.listed: dict[str, Mask] = {}  # Each value or range, with the rows that it finds.

    @cached_property
    def distinct(self) -> tuple[list[str], Integers]:
        return self.body.cells[self.name].take(self.rows).distinct()

    def test(self, wanted: Sequence[str]) -> tuple[Mask, Mask, Mask, Mask]:
        """Return the rows that pass, and those that are unreadable, unlabelled and misspelt."""
        size = len(self.rows)
        values, allowed, unreadable = {}, np.ones(size, bool), np.zeros(size, bool)
        ranges = []
        for text in wanted:
            operator, operand = split_comparison(text) or ("==", text)
            operand = "" if operand in ('""', "''") else operand
            if operator == "!=":
                found_range = self._within(operand)
                allowed &= ~(found_range[0] if found_range else self._equal(operand))
            elif operator == "==":
                if found_range := self._within(operand):
                    ranges.append(found_range)
                    self.listed[text] = found_range[0]
                else:
                    values[text] = operand
            elif measured := self._bound(text, operand):
                unreadable |= np.isnan(measured[0])
                allowed &= COMPARISONS[operator](*measured) | np.isnan(measured[0])
            else:  # Such as "<LOD".
                values[text] = text
        unlabelled, misspelt = np.zeros(size, bool), np.zeros(size, bool)
        if ranges and not values:
            unreadable |= ranges[0][1]
            allowed &= np.any([inside | unread for inside, unread in ranges], axis=0)
        if not values:
            return allowed & ~unreadable, allowed & unreadable, unlabelled, misspelt
        self.listed |= {text: self._equal(value) for text, value in values.items()}
        listed = np.any(list(self.listed.values()), axis=0)
        if (others := allowed & ~listed).any():
            texts, codes = self.distinct
            counts = np.bincount(codes[others], minlength=len(texts)).tolist()
            blank = [bool(n) and self._is_blank(t) for t, n in zip(texts, counts, strict=True)]
            unlabelled = others & np.array(blank)[codes]
            for text, value in values.items():
                matched = int(self.listed[text].sum())
                misspelt |= np.isin(codes, near_misses(value, matched, texts, counts))
            misspelt |= self._mistyped(next(iter(values.values())), counts)
            misspelt &= others & ~unlabelled
        keep = allowed & listed
        return keep & ~unreadable, keep & unreadable, unlabelled, misspelt

    def unmatched(self, chosen: Integers) -> list[str]:
        """Neither an empty cell nor a level that the table itself declares can be a slip."""
        if len(self.listed) < 2 or not len(chosen):
            return []
        among, known = np.isin(self.rows, chosen), self.body.cells[self.name].levels
        return [
            text
            for text, found in self.listed.items()
            if not found[among].any() and text.strip("= '\"") and not spellings_of(text, known)
        ]

    def _is_blank(self, text: str) -> bool:
        return len(text) < 12 and (self.body.markers.no_level(text) or is_ditto(text))

    def _mistyped(self, value: str, counts: list[int]) -> Mask:
        """Among numbers or dates, a rare cell with a letter in it could be any of them."""
        texts, codes = self.distinct
        if not re.fullmatch(r"[-+]?\d[-\d.,/: ]*", value):
            return np.zeros(len(codes), bool)
        odd = [k for k, text in enumerate(texts) if counts[k] and _MISTYPED.fullmatch(text)]
        found = np.isin(codes, odd)
        return found if found.sum() <= max(1, len(codes) / 10) else np.zeros(len(codes), bool)

    def _equal(self, typed: str) -> Mask:
        texts, codes = self.distinct
        found, stated = spellings_of(typed, texts), self.body.levels.get(self.name, ())
        if found and typed in stated:  # Stated levels may differ by case alone.
            found = [k for k in found if texts[k] == typed or texts[k] not in stated]
        if not found and (well := well_of(typed)):
            found = [k for k, text in enumerate(texts) if well_of(text) == well]
        whole_day = bool(re.search(r"\d[-/. ].*\d", typed)) and is_day(typed)
        timed = whole_day and any(":" in text for text in texts)
        if (timed or not found) and (measured := measure(self.body, self.name, self.rows, typed)):
            return np.asarray(measured[0] == measured[1])
        if (number := as_number(typed)) is not None:
            long = ((k, as_number(t.replace(",", "."))) for k, t in enumerate(texts) if len(t) > 16)
            found += [k for k, value in long if value and shows_as(value, number)]
        return np.isin(codes, found)

    def _within(self, text: str) -> tuple[Mask, Mask] | None:
        """Return the rows in a range, ends included, and the unreadable. None if it is no range."""
        ends = split_range(text)
        if not ends or spellings_of(text, self.distinct[0]):
            return None
        # In "2 to 8 mg/L" the unit serves both ends.
        if as_number(ends[0]) is not None and (
            unit := re.fullmatch(r"[-+.\d]+( ?[^\d.,:/-]\D*)", ends[1])
        ):
            ends = ends[0] + unit[1], ends[1]
        low, high = (self._bound(text, end) for end in ends)
        if not low or not high:
            return None
        if low[1] >= high[1] + DAY if is_day(ends[1]) else low[1] > high[1]:
            raise DataError(
                f"The range {text!r} in `where` runs backwards.", "Put its lower end first."
            )
        return (low[0] >= low[1]) & (high[0] <= high[1]), np.isnan(low[0])

    def _bound(self, text: str, operand: str) -> tuple[Floats, float] | None:
        """Return the cells and the operand on one scale. None if `text` is a label, as <LOD is."""
        if as_number(operand) is None and spellings_of(text, self.distinct[0]):
            return None
        found = measure(self.body, self.name, self.rows, operand)
        unread = not found and re.match(r"[-+−]?[.,]?\d", operand)
        if unread and not np.isnan(self.body.written(self.name, self.rows)).all():
            raise DataError(
                f"`where` cannot compare the numbers in {self.name!r} with {operand!r}.",
                "Write a plain number, in the column's own unit.",
            )
        return found
