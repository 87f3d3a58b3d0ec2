"""The files of a set that count twice, or not at all."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from fitsheet.load.convert import Body
from fitsheet.notation import listing
from fitsheet.results.data import Dataset
from fitsheet.shape.select import choose
from fitsheet.shape.shaped import Shaped

_COMPARED = 200  # Rows of each file.
_DIGITS = 16  # Two runs may agree in fewer by chance, as counts and scores do.


def beyond_chance(readings: Iterable[str]) -> bool:
    digits = (len(re.sub(r"\D", "", text).strip("0")) for text in set(readings))
    return any(total >= _DIGITS for total in accumulate(digits))


def copies(files: Sequence[tuple[str, Shaped]], responses: Sequence[str]) -> Iterator[str]:
    """Find the files whose readings open another's, as after a copy or a second export."""
    readings = []
    for file, table in files:
        rows = np.flatnonzero(table.is_data)[:_COMPARED]
        names = [name for typed in responses for name in table.header.matches(typed)]
        columns = [table.cells[n].take(rows).distinct() for n in names if n in table.cells]
        if len(rows) > 2 and beyond_chance(text for texts, _ in columns for text in texts):
            cells = zip(*([t[k] for k in codes.tolist()] for t, codes in columns), strict=True)
            readings.append(("".join(f"{row}" for row in cells), file))
    pairs = [f"{a} and {b}" for (x, a), (y, b) in pairwise(sorted(readings)) if y.startswith(x)]
    if pairs:
        yield (
            f"The same readings count twice, in {'; '.join(pairs[:4])}"
            f"{f'; and {len(pairs) - 4:,} more pairs' * (len(pairs) > 4)}. Remove the copy, or "
            "name it under “exclude”."
        )


def unused(table: Shaped, dataset: Dataset) -> list[str]:
    """Return the files of which no row is chosen."""
    if not (known := dataset.reading.origins):
        return []
    lines = np.concatenate([one.lines for one in (dataset.table, *dataset.row_sets.values())])
    used = {known.origins[k].file for k in np.unique(lines // known.stride).tolist()}
    return list(dict.fromkeys(o.file for o in table.origins if o.file not in used))


def account_for(files: Sequence[str], table: Shaped, body: Body) -> tuple[list[str], list[str]]:
    """Return notes and doubts. A `where` on what holds for whole files is meant to drop some."""
    rows = body.layout.rows
    names, codes = np.unique([origin.file for origin in table.origins], return_inverse=True)
    file_of = codes[table.origin]

    def describes_files(typed: str) -> bool:
        texts, values = table.cells[table.header.resolve(typed)].take(rows).distinct()
        return len(np.unique(file_of[rows] * len(texts) + values)) == len(np.unique(file_of[rows]))

    where = {typed: wanted for typed, wanted in body.spec.where.items() if describes_files(typed)}
    wanted = set(names[np.unique(file_of[choose(body, where, rows).rows])].tolist())
    meant, missed = ([file for file in files if (file in wanted) is own] for own in (False, True))
    said = "“where” chooses no row of {}."
    mend = " Check its cells, or name it under “exclude”."
    return (
        [said.format(listing(meant, 12))] * bool(meant),
        [said.format(listing(missed, 6)) + mend] * bool(missed),
    )
