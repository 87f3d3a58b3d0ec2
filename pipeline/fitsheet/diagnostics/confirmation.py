"""Setting a fit, or an answer drawn from it, beside what a second route gives."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from fitsheet.notation import listing
from fitsheet.results.model import CrossCheck, Finding, Status

EPSILON = 256 * 2.0**-52  # The rounding from which a fit's error bounds start.
TOLERANCE = 1e-7  # For an answer, which has no such bounds.
INCONCLUSIVE = 0.01
_STATUS: dict[str, Status] = {"agrees": "pass", "disagrees": "fail", "inconclusive": "warn"}


@dataclass(frozen=True, slots=True)
class Repeated:
    """A value found twice."""

    name: str
    ours: Any
    theirs: Any
    scale: Any = 0  # What digits are counted against, such as a standard error.
    _: KW_ONLY
    bound: Any = 0  # The largest gap that rounding explains.

    @property
    def gap(self) -> Any:
        return np.abs(self.ours - self.theirs)

    def within(self, tolerance: float) -> "Repeated":
        """Bound it by its scale. None and NaN mean that there is none, which both must find."""
        ours, theirs = (np.asarray(side, dtype=np.float64) for side in (self.ours, self.theirs))
        neither = np.isnan(ours) & np.isnan(theirs)
        ours, theirs = np.where(neither, 0, ours), np.where(neither, 0, theirs)
        # The second term is rounding, which the scale does not cover where there is no scatter.
        bound = tolerance * (np.nan_to_num(self.scale) + 1e-4 * np.abs(theirs))
        return replace(self, ours=ours, theirs=theirs, bound=bound)


def confirm_fit(
    method: str, repeated: Sequence[Repeated], unlisted: Sequence[Repeated], notes: Sequence[str]
) -> CrossCheck:
    """Bounds come from the design and the second route's output, never from our own fit."""
    loosest = 1e-15
    for one in repeated:
        if np.count_nonzero(one.scale):
            shares = np.fmax(one.gap, one.bound) / np.where(one.scale > 0, one.scale, np.nan)
            loosest = np.fmax.reduce(shares, axis=None, initial=loosest)
    digits = math.floor(-math.log10(min(loosest, 1)))
    if differing := _differing([*repeated, *unlisted]):
        detail = f"{method} gives different {differing}. Do not use these results."
        return CrossCheck(status="disagrees", digits=digits, method=method, detail=detail)
    names = listing(one.name for one in repeated)
    confirmed = f"{method} repeats the fit and confirms it to {digits} digits, comparing {names}."
    detail = " ".join([confirmed, *notes])
    return CrossCheck(status="agrees", digits=digits, method=method, detail=detail)


def confirm(method: str, repeated: Sequence[Repeated], tolerance: float = TOLERANCE) -> CrossCheck:
    if not tolerance <= INCONCLUSIVE:
        detail = f"The data are too ill-conditioned for {method} to confirm this. Centre them."
        return inconclusive(method, detail)
    if differing := _differing([one.within(tolerance) for one in repeated]):
        detail = f"A second route, {method}, differs on {differing}. Do not use the results."
        return CrossCheck(status="disagrees", digits=0, method=method, detail=detail)
    digits = math.floor(-math.log10(tolerance) + 1e-9)
    names = listing(one.name for one in repeated)
    detail = f"A second route, {method}, confirms {names}, to {digits} digits."
    return CrossCheck(status="agrees", digits=digits, method=method, detail=detail)


def inconclusive(method: str, detail: str) -> CrossCheck:
    return CrossCheck(status="inconclusive", digits=0, method=method, detail=detail)


def as_finding(code: str, check: CrossCheck) -> Finding:
    return Finding(code, _STATUS[check.status], check.detail)


def _differing(repeated: Sequence[Repeated]) -> str:
    return listing(one.name for one in repeated if not (one.gap <= one.bound).all())
