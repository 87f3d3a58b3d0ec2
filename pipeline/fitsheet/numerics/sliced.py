"""Matrices in fixed point, held as 20-bit slices so that BLAS multiplies them without rounding.

Slice d of an array of shape (slices, rows, columns) counts units of 2^(-20·d).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitsheet.arrays import Floats

Whole = NDArray[Any]  # Of Python's own integers.

SLICE_BITS = 20
_WORDS, _WORD_BITS = 3, 3 * SLICE_BITS  # Slices pass to and from Python three to an int64.
_DEPTH = 3 * _WORDS
BITS = SLICE_BITS * (_DEPTH - 1)
_SLICE = 1 << SLICE_BITS


def from_whole(values: Whole) -> Floats:
    """Each value stands for itself over 2^BITS, which must lie within ±2^20."""
    slices: list[Any] = []
    for k in range(_WORDS):
        last = k == _WORDS - 1
        word = (values if last else values & (1 << _WORD_BITS) - 1).astype(np.int64)
        slices += [word % _SLICE, (word >> SLICE_BITS) % _SLICE, word >> 2 * SLICE_BITS]
        values = values if last else values >> _WORD_BITS
    return carried(np.array(slices[::-1], dtype=np.float64))


def to_whole(slices: Floats) -> Whole:
    values: Any = 0
    for high, middle, low in slices.astype(np.int64).reshape(_WORDS, 3, *slices.shape[1:]):
        values = (values << _WORD_BITS) + ((high * _SLICE + middle) * _SLICE + low).astype(object)
    return np.asarray(values)


def carried(slices: Floats) -> Floats:
    """Bring every slice but the first within ±2^19, in place."""
    for depth in range(len(slices) - 1, 0, -1):
        carry = np.rint(slices[depth] / _SLICE)
        slices[depth] -= carry * _SLICE
        slices[depth - 1] += carry
    return slices


def product(left: Floats, right: Floats) -> Floats:
    """Return left @ right, which is good to about the last bit of the last slice."""
    _, rows, inner = left.shape
    left, total = left.reshape(-1, inner), np.zeros((_DEPTH + 1, rows, right.shape[2]))
    for depth, one in enumerate(right):
        count = min(_DEPTH, _DEPTH + 1 - depth)
        total[depth : depth + count] += (left[: count * rows] @ one).reshape(count, rows, -1)
    return carried(total)[:_DEPTH]
