"""What becomes of each row of data: fitted, set aside, deselected, or else a stated doubt."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from fitsheet.arrays import Integers, Mask
from fitsheet.errors import DataError
from fitsheet.load.convert import Body
from fitsheet.load.grid import Suspicion
from fitsheet.notation import capital, listing
from fitsheet.notation import lines as name_lines
from fitsheet.results.data import Doubt, LeftOut
from fitsheet.shape.cells import how_to_fill
from fitsheet.shape.select import Choice, choose
from fitsheet.shape.unclaimed import Unclaimed
from fitsheet.shape.unmatched import if_meant, let_through, mistyped, passed_over, quoted

_ROLES = {"samples": "unknowns", "qc": "QC samples"}


class Fates:
    def __init__(self, body: Body, excluded: Mapping[int, LeftOut]) -> None:
        self.body, self.excluded = body, excluded
        models, where = body.table.models, body.spec.where
        self._used = [{name for name, _ in model.needs()} for model in models.values()]
        self._responses = {n for m in models.values() for n in m.responses}
        self._wheres = {
            (name, role): rows.where
            for name, m in models.items()
            for role, rows in m.spec.row_sets.items()
        }
        self._fit = choose(body, where, body.layout.rows)
        if not len(self._fit.rows):
            why, hint = self._fit.shortfall
            raise DataError(f"`where` leaves no rows: {why}.", hint)
        self._samples = {n: choose(body, w, body.layout.rows) for n, w in self._wheres.items()}
        self.aside = {name: choice.rows for name, choice in self._samples.items()}
        self._is_sample = self._mask(*self.aside.values())
        self.fitted = self._fit.rows
        if self.aside and not where:  # Then the standards are whatever is not a sample.
            self.fitted = self.fitted[~self._is_sample[self.fitted]]
        elif self._fit.unreadable:
            self.fitted = np.flatnonzero(self._mask(self.fitted) | self._to_be_judged())

    @cached_property
    def unclaimed(self) -> Unclaimed | None:
        """Without a `where` of the dataset's, every other row is fitted."""
        body = self.body
        if not (body.spec.where and any(role in _ROLES for _, role in self._wheres)):
            return None
        free = self._mask(body.layout.rows) & ~self._mask(self.fitted) & ~self._is_sample
        free &= ~np.isin(body.lines, list(self.excluded))
        rows = np.flatnonzero(self._filled(self._responses, free, self._is_reading))
        return Unclaimed.among(body, list(self._wheres.values()), rows) if len(rows) else None

    def _nominals(self) -> set[str]:
        table = self.body.table
        names = {name for model in table.models.values() for name in model.predictors}
        for model in table.models.values():
            if qc := model.spec.row_sets.get("qc"):
                names.add(table.header.resolve(qc.numbers[0]))
        return names

    def _mask(self, *groups: Integers) -> Mask:
        mask = np.zeros(len(self.body.lines), bool)
        for rows in groups:
            mask[rows] = True
        return mask

    def _to_be_judged(self) -> Mask:
        """A faulty cell that every model reads meets the fate of any other: refused or listed."""
        fit, used = self._fit, set.intersection(*self._used)
        judged = self._mask(*(rows for name, rows in fit.unreadable.items() if name in used))
        judged &= ~self._is_sample & ~self._mask(*fit.unlabelled.values(), *fit.misspelt.values())
        return self._filled(used, judged, _has_digit)

    def doubts(self) -> Iterator[Doubt]:
        """Yield what a reviewer must look at, or refuse rows whose cells have slipped."""
        body = self.body
        found = [*self._selected(body.layout.suspicions), *self._strays()]
        found += self._unmatched(self._mask(*(suspicion.rows for suspicion in found)))
        if self.unclaimed:
            doubted = np.flatnonzero(self._mask(*(suspicion.rows for suspicion in found)))
            found += self.unclaimed.suspicions(self._nominals(), doubted)
        for suspicion in found:
            lines = [k for k in body.lines[suspicion.rows].tolist() if k not in self.excluded]
            if not lines:
                continue
            message = f"{capital(name_lines(lines, 5))}: {suspicion.problem}"
            if suspicion.fatal and (suspicion.garbled or body.spec.decimal != "."):
                raise DataError(message)
            yield Doubt(message, tuple(lines))
        for (_, role), choice in self._samples.items():
            if not len(choice.rows):
                why, hint = choice.shortfall
                yield Doubt(f"“{role}.where” finds no rows: {why}. {hint}")

    def notes(self, naming: str | None) -> Iterator[str]:
        """Yield the rows that no model lists: those without a role, and exclusions among them."""
        body = self.body
        yield from self.unclaimed.note() if self.unclaimed else ()
        if not self.excluded:
            return
        rows = np.flatnonzero(np.isin(body.lines, list(self.excluded)) & ~self._mask(self.fitted))
        by_entry = defaultdict(list)
        for row in rows.tolist():
            gone = self.excluded[int(body.lines[row])]
            role = next((role for (_, role), own in self.aside.items() if row in own), "")
            by_entry[gone.reason, gone.by, _ROLES.get(role, role)].append(row)
        for (reason, by, role), found in by_entry.items():
            names = self._texts(naming, np.array(found)) if naming and role else ""
            yield (
                f"The config excludes {name_lines(body.lines[found].tolist())}"
                f"{f' from the {role}' if role else ''}{f' ({names})' if names else ''}: "
                f"{reason.rstrip('.')}{f' ({by})' if by else ''}."
            )

    def _selected(self, suspicions: tuple[Suspicion, ...]) -> Iterator[Suspicion]:
        """Drop the rows that the config would deselect in any case."""
        for suspicion in suspicions:
            if suspicion.garbled:
                yield suspicion
                continue
            rows, wheres = suspicion.rows, (self.body.spec.where, *self._wheres.values())
            with suppress(DataError):  # Cells of another table need not be readable as ours.
                rows = np.unique(
                    np.concatenate([choose(self.body, w, rows).possible for w in wheres])
                )
            yield replace(suspicion, rows=rows)

    def _strays(self) -> Iterator[Suspicion]:
        spec = self.body.spec
        choices = (self._fit, *self._samples.values())
        if any(c.unreadable or c.unlabelled or c.misspelt for c in choices):
            possible = self._mask(*(choice.possible for choice in choices))
            unclaimed = possible & ~self._mask(self.fitted) & ~self._is_sample
            free = self._filled(self._responses, unclaimed, self._is_reading)
            yield from self._faulty("where", self._fit, free)
            for (_, role), choice in self._samples.items():
                yield from self._faulty(f"{role}.where", choice, free)
                if not spec.where:  # A sample with a misspelt label would pass for a standard.
                    only = replace(choice, unreadable={}, unlabelled={})
                    yield from self._faulty(f"{role}.where", only, ~self._is_sample)
        for name in map(self.body.table.header.resolve, spec.group_by):
            texts, codes = self.body.cells[name].take(self.fitted).distinct()
            if "" in texts and len(texts) > 1:
                yield Suspicion(
                    self.fitted[codes == texts.index("")],
                    f"{name} is empty, which makes a group of its own. Fill it in on every row, "
                    f"or {how_to_fill(self.body, name)}.",
                )

    def _unmatched(self, doubted: Mask) -> Iterator[Suspicion]:
        """A list is at fault only if it drops rows that could count and have no other role."""
        body, where = self.body, self.body.spec.where
        taken = doubted | self._is_sample | self._mask(self.fitted)
        yield from let_through(body, "where", where, self._fit)
        yield from passed_over(
            body, "where", where, self._fit, lambda r: self._whole(r[~taken[r]]), doubted
        )
        # Without a `where` of the dataset's, a sample that is passed over becomes a standard.
        free = ~(taken if where else doubted | self._is_sample)

        def readings(rows: Integers) -> Integers:
            among = self._mask(rows) & free
            return np.flatnonzero(self._filled(self._responses, among, self._is_reading))

        for (name, role), choice in self._samples.items():
            own = f"{role}.where", self._wheres[name, role], choice
            yield from let_through(body, *own)
            yield from passed_over(body, *own, readings, doubted)

    def _faulty(self, key: str, choice: Choice, free: Mask) -> Iterator[Suspicion]:
        """Yield each row once, and take it out of `free`."""
        for faults, why in (
            (choice.misspelt, ", which is nearly what “{}” asks for, but is not chosen"),
            (choice.unreadable, ", which “{}” cannot compare and so does not choose"),
            (choice.unlabelled, ", so “{}” does not choose the reading beside it"),
        ):
            for name, rows in faults.items():
                rows = rows[free[rows]]
                if len(rows) and faults is choice.unlabelled:
                    rows = self._could_belong(name, rows, choice)
                if len(rows):
                    free[rows] = False
                    texts = self._texts(name, rows)
                    held = self.body.cells[name].take(rows).distinct()[0]
                    mend = "Correct the cells"
                    if not texts:
                        mend = f"{capital(how_to_fill(self.body, name))},"
                    elif faults is choice.misspelt and (
                        slips := mistyped(self.body, choice, name, rows)
                    ):
                        mend = f"No chosen row has {quoted(slips)}. Correct the list or the cells"
                    yield Suspicion(
                        rows,
                        f"{name} {f'holds {texts}' if texts else 'is empty'}{why.format(key)}. "
                        f"{mend} {if_meant(held, key)}",
                    )

    def _could_belong(self, name: str, rows: Integers, choice: Choice) -> Integers:
        """Keep unlabelled rows that could be fitted, or that follow a chosen row as replicates."""
        unlabelled, data = self._mask(choice.unlabelled[name]), self.body.layout.rows
        labelled = data[~unlabelled[data]]
        above = np.searchsorted(labelled, rows) - 1
        follows = (
            (above >= 0) & self._mask(choice.rows)[labelled[above]] if len(labelled) else False
        )
        keep: Mask = follows | np.isin(rows, self._whole(rows)) | (choice is not self._fit)
        return rows[keep]

    def _whole(self, rows: Integers) -> Integers:
        """Keep the rows that have every cell that some model reads."""
        body, among = self.body, self._mask(rows)
        gaps = {}
        for name in set.union(*self._used):
            wordy = np.isnan(body.scan(name).values) if name in body.quantities else True
            gaps[name] = self._filled({name}, among & wordy, body.markers.no_level)[rows]
        gappy = [np.any([gaps[name] for name in used], axis=0) for used in self._used]
        return np.asarray(rows[~np.all(gappy, axis=0)])

    def _filled(self, names: set[str], among: Mask, test: Callable[[str], bool]) -> Mask:
        """Say which of some rows have a cell that passes the test, in any of the columns."""
        rows, found = np.flatnonzero(among), self._mask()
        for name in names if len(rows) else ():
            texts, codes = self.body.cells[name].take(rows).distinct()
            found[rows] |= np.array(list(map(test, texts)))[codes]
        return found

    def _is_reading(self, text: str) -> bool:
        markers = self.body.markers
        return _has_digit(text) or (markers.no_number(text) and not markers.no_level(text))

    def _texts(self, name: str, rows: Integers) -> str:
        texts = self.body.cells[name].take(rows).distinct()[0]
        return listing([f"“{text[:40]}”" for text in texts if text], 3)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
