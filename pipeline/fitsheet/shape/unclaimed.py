"""Rows whose label gives them no role, in a file where labels tell standards from QC or samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fitsheet.arrays import Integers
from fitsheet.config.conditions import split_comparison
from fitsheet.config.fields import Where
from fitsheet.load.convert import Body
from fitsheet.load.grid import Suspicion
from fitsheet.notation import count, listing
from fitsheet.shape.select import choose
from fitsheet.shape.unmatched import if_meant


@dataclass(frozen=True, slots=True)
class Unclaimed:
    body: Body
    wheres: Sequence[Where]  # The dataset's and each role's, on the columns that tell them apart.
    rows: Integers

    @classmethod
    def among(cls, body: Body, roles: Sequence[Where], rows: Integers) -> "Unclaimed":
        """Rows that are passed over for another cause, such as their analyte, have a role."""
        resolve = body.table.header.resolve
        fit, *others = ({resolve(k): v for k, v in w.items()} for w in (body.spec.where, *roles))
        telling = {key for where in others for key in where if where[key] != fit.get(key)}
        shared = {k: v for k, v in fit.items() if all(where.get(k) == v for where in others)}
        wheres = [{k: v for k, v in where.items() if k in telling} for where in (fit, *others)]
        rows = choose(body, shared, rows).rows if len(rows) else rows
        for where in filter(None, wheres):
            rows = np.setdiff1d(rows, choose(body, where, rows).rows) if len(rows) else rows
        return cls(body, wheres, rows)

    def _labels(self, rows: Integers) -> list[tuple[str, str]]:
        """Return each column with a text that the rows hold there."""
        names = dict.fromkeys(name for where in self.wheres for name in where)
        return [
            (n, text[:40]) for n in names for text in self.body.cells[n].take(rows).distinct()[0]
        ]

    def _named(self, rows: Integers) -> str:
        return listing((f"“{text}”" if text else "empty" for _, text in self._labels(rows)), 6)

    def note(self) -> Iterator[str]:
        if len(self.rows):
            rows = count(len(self.rows), "row with a reading has", "rows with a reading have")
            yield f"{rows} no part in the run: {self._named(self.rows)}."

    def suspicions(self, nominals: set[str], doubted: Integers) -> Iterator[Suspicion]:
        """One with a nominal value may be a QC or a standard, unless a `!=` turns it away."""
        rows = np.setdiff1d(self.rows, doubted)
        for name, wanted in (item for where in self.wheres for item in where.items()):
            barred = tuple(text for text in wanted if (split_comparison(text) or "=")[0] == "!=")
            rows = choose(self.body, {name: barred}, rows).rows if barred and len(rows) else rows
        if len(rows) and nominals:
            rows = rows[np.any([self.body.written(name, rows) > 0 for name in nominals], axis=0)]
            if len(rows):
                labels = self._labels(rows)
                held = [text for name, text in labels if name == labels[0][0]]
                yield Suspicion(
                    rows,
                    f"no “where” takes {self._named(rows)}, though there is a reading and a "
                    "nominal value, as for a QC or a standard. Correct the data or the config "
                    + if_meant(held, "where"),
                )
