"""Columns of cells: made, picked from and put end to end, without losing what the file said."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fitsheet.arrays import Integers
from fitsheet.load.convert import Body
from fitsheet.load.sheet import Cells, matches
from fitsheet.notation import listing

_TWO_WAYS = r"[1-9][0-9]{0,2}[.,][0-9]{3}[-)]?\s*$"


def blank(size: int) -> Cells:
    return Cells(pa.chunked_array([pa.repeat("", size)]))


def gather(cells: Cells, rows: Integers) -> Cells:
    """Pick rows in any order, and any number of times. Row -1 is an empty cell."""
    absent = rows < 0
    if absent.all():
        return blank(len(rows))
    return replace(
        cells,
        text=cells.text.take(pa.array(rows, mask=absent)).fill_null(""),
        typed=None if cells.typed is None else np.where(absent, np.nan, cells.typed[rows]),
        merges=None if cells.merges is None else cells.merges[rows],
    )


def chain(parts: Sequence[Cells]) -> Cells:
    sizes = [len(part.text) for part in parts]
    text = pa.concat_arrays([chunk for part in parts for chunk in part.text.chunks])
    typed = merges = None
    if any(part.typed is not None for part in parts):
        typed = np.concatenate(
            [np.full(len(p.text), np.nan) if p.typed is None else p.typed for p in parts]
        )
    if any(part.merges is not None for part in parts):
        own = [
            np.arange(n) if p.merges is None else p.merges
            for p, n in zip(parts, sizes, strict=True)
        ]
        merges = np.cumsum(np.concatenate([np.diff(codes, prepend=-1) != 0 for codes in own]))
    alike = all(part.levels == parts[0].levels for part in parts)
    elapsed = any(part.elapsed for part in parts)
    joined = listing(dict.fromkeys(part.joined for part in parts if part.joined), 2)
    return Cells(pa.chunked_array([text]), typed, parts[0].levels * alike, elapsed, merges, joined)


def how_to_fill(body: Body, name: str) -> str:
    """Say how to mend a column's empty cells. `fill_down` cannot reach those of a join."""
    if other := body.cells[name].joined:
        return f"give those rows a match in {other}, with its {name} filled in"
    return f"set “fill_down: [{name}]” if the value above applies"


def with_unit(cells: Cells, unit: str) -> Cells:
    """Write a unit after each bare number, for a column whose rows differ in it."""
    bare = matches(cells.text, r"^[^\pL%]*(?:[eE][-+]?)?[0-9]\s*$")
    if cells.typed is not None:
        bare |= ~np.isnan(cells.typed) & matches(cells.text, "^$")
    marked = pc.binary_join_element_wise(pc.utf8_trim_whitespace(cells.text), f" {unit}", "")
    return replace(cells, text=pc.if_else(bare, marked, cells.text)) if unit else cells


def settled(body: Body, name: str) -> Cells:
    """Read numbers such as 1,250 by their own file's evidence, before they meet another's."""
    cells, scan, rows = body.cells[name], body.scan(name), body.layout.rows
    values = np.full(len(body.lines), np.nan)
    values[rows] = body.written(name, rows)
    body.marks.refuse_two_roles(name, scan.cells, scan.respelled, rows, body.lines)
    open_ = matches(scan.cells.text, _TWO_WAYS) & ~np.isnan(values)
    if not open_.any():
        return cells
    return replace(
        cells,
        text=pc.if_else(open_, scan.units.text if scan.units else "", cells.text),
        typed=np.where(open_, values, np.nan if cells.typed is None else cells.typed),
    )
