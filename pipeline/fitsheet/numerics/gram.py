"""The Gram matrix, formed without rounding.

Each column is cut into 20-bit integer slices. A product of two slices summed over 4,096 rows
stays below 2^53, so BLAS computes it exactly in any order, and chunks are added as integers.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fitsheet.arrays import Floats, Integers
from fitsheet.numerics import wide
from fitsheet.numerics.sliced import SLICE_BITS, Whole
from fitsheet.numerics.wide import CHUNK, Wide

SLICES, _ROUNDED_SLICES = 6, 4
_SLICE = 2.0**SLICE_BITS
_LAYERS = 2 * SLICES - 1  # A product's layer is the sum of its slices' depths.
_PLACES = np.array([1 << SLICE_BITS * k for k in reversed(range(_LAYERS))], dtype=object)
_ROWS_PER_INT64 = 128 * CHUNK
_HALF = -1 << 27  # Of a float's bits, this keeps the sign, the exponent and the first 26.
_CACHED_COLUMNS = 12  # Slicing this many at once keeps every temporary in the cache.


@dataclass(frozen=True, slots=True)
class Gram:
    """The product of columns i and j is `sums[i][j] * 2^(exponents[i] + exponents[j])`."""

    sums: Whole
    exponents: list[int]


def exact_gram(
    blocks: Sequence[Wide], root_weights: Wide | None = None, *, rounded: bool = False
) -> Gram:
    """Return A W A', where A stacks `blocks`, each of shape (columns, n).

    Weighted values keep 106 bits or, if `rounded`, 74 bits of their column's largest.
    """
    n, exponents = blocks[0].high.shape[1], _exponents(blocks, root_weights)
    size, factors = len(exponents), np.ldexp(1.0, SLICE_BITS - exponents)[:, None]
    slices = np.empty((SLICES * size, min(n, CHUNK)))
    sums = np.zeros(size * size, dtype=object)
    for span in wide.chunks(n, _ROWS_PER_INT64):
        layers = np.zeros((_LAYERS, size * size), dtype=np.int64)
        for start in range(span.start, min(span.stop, n), CHUNK):
            rows = np.s_[start : start + CHUNK]
            values = wide.stacked(*(block.part(np.s_[:, rows]) for block in blocks))
            out = slices[:, : values.high.shape[1]]
            roots = root_weights and root_weights.part(rows)
            depths, columns = _slice(values, factors, roots, out, rounded)
            used, layer = out[: len(depths)], depths * size * size
            places = np.add.outer(layer + columns * size, layer + columns)
            np.add.at(layers.ravel(), places.ravel(), (used @ used.T).astype(np.int64).ravel())
        filled = layers.any(axis=1)
        sums += _PLACES[filled] @ layers[filled].astype(object)
    return Gram(sums.reshape(size, size), (exponents - SLICE_BITS * SLICES).tolist())


def _exponents(blocks: Sequence[Wide], root_weights: Wide | None) -> Integers:
    """Return the power of two that lies just above each weighted column."""
    sizes = []
    for rows in wide.chunks(blocks[0].high.shape[1]):
        values = np.concatenate([block.high[:, rows] for block in blocks])
        if root_weights is not None:
            values *= root_weights.high[rows]
        sizes.append(np.abs(values, out=values).max(axis=1))
    return np.asarray(np.frexp(np.maximum.reduce(sizes))[1], dtype=np.int64)


def _slice(
    values: Wide, factors: Floats, roots: Wide | None, out: Floats, rounded: bool
) -> Integers:
    """Write the slices of some weighted rows to `out`. Return each one's depth and column."""
    depths: list[int] = []
    columns: list[int] = []
    for some in wide.chunks(len(factors), _CACHED_COLUMNS):
        group = values.part(some).times_power_of_two(factors[some])
        if roots is not None:
            group = (_nearly_multiply if rounded else wide.multiply)(group, roots)
        cuts = _cut(group, out[len(depths) :], rounded)
        for depth, own in enumerate(cuts):
            depths += [depth] * len(own)
            columns += [some.start + j for j in own]
    return np.array([depths, columns])


def _nearly_multiply(values: Wide, roots: Wide) -> Wide:
    """Return the exact product of the leading halves, and the rest to 2^-76 of the whole."""
    upper, first = ((one.high.view(np.int64) & _HALF).view(np.float64) for one in (values, roots))
    lower, rest = values.high - upper, roots.high - first
    upper *= first
    lower *= first
    lower += values.high * (rest if roots.low is None else rest + roots.low)
    if values.low is not None:
        lower += values.low * roots.high
    return Wide(upper, lower)


def _cut(values: Wide, out: Floats, rounded: bool) -> Iterator[list[int]]:
    """Write slices of `values` (within ±2^20; overwritten). Yield each depth's columns."""
    high, low = values
    columns, endless = np.arange(len(high)), np.full(len(high), rounded)
    if low is not None and not rounded:
        low.any(axis=1, out=endless)
        low = low * _SLICE**2 if endless.any() else None  # Below 2^-33, it starts in slice three.
    for depth in range(_ROUNDED_SLICES if rounded else SLICES):
        piece, out = np.rint(high, out=out[: len(high)]), out[len(high) :]
        yield columns.tolist()
        high -= piece
        if low is not None and rounded:
            high, low = np.add(high, low, out=high), None
        elif low is not None and depth >= 2:
            low_piece = np.rint(low)
            piece += low_piece
            low -= low_piece
            low *= _SLICE
        left = columns if endless.all() else np.flatnonzero(endless | high.any(axis=1))
        if not len(left):
            return
        if len(left) < len(high):
            # An unbroken run of columns needs no copy.
            kept = np.s_[left[0] : left[-1] + 1] if left[-1] - left[0] < len(left) else left
            (high, low), columns, endless = Wide(high, low).part(kept), columns[kept], endless[kept]
        high *= _SLICE
