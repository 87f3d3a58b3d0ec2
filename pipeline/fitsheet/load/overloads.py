"""Numbers that instruments write where they have no reading."""

import re

import numpy as np

from fitsheet.arrays import Floats, Mask

# SCPI's infinity and not-a-number, the largest floats, netCDF's fill value, and powers of ten.
_HUGE = re.compile(r"(?:9\.9[0-9]*|9\.0*|1\.0*|3\.4(?:0*|0[23]\d*)|1\.(?:70?1\d*|79\d*|[78]0*))e.*")
_SCPI = (9.9e37, 9.91e37)
_SMALLEST_HUGE = 9.9e29
_APART = 1e6
_STEP = 11  # Just over the step of a tenfold dilution series.
_SATURATED = (32_767, 65_535)
_INTEGER_LIMITS = (32_767, 32_768, 65_535, 2**31 - 1, 2**31, 2**32 - 1)


def overload_codes(values: Floats) -> Mask:
    """Find codes such as 9.9E+37, which are proven by standing so far from every reading."""
    huge = (values >= _SMALLEST_HUGE) | (values <= -_SMALLEST_HUGE)
    if not huge.any():
        return huge
    sizes = np.abs(values)
    codes = np.array([size for size in np.unique(sizes[huge]) if _HUGE.fullmatch(f"{size:.9e}")])
    readings = sizes[~np.isin(sizes, codes) & ~np.isnan(sizes)]
    if not len(readings):
        return np.isin(sizes, _SCPI)
    return np.isin(sizes, codes[codes > _APART * min(readings.max(), 1e300)])


def likely_codes(values: Floats) -> Mask:
    """Find the likes of -9999 and 65535, far from the other values. They may yet be readings."""
    ends = (np.fmin.reduce(values), np.fmax.reduce(values)) if len(values) else ()
    codes = [value for value in ends if _is_nines(abs(value))]
    if not codes or len(rest := values[~np.isin(values, codes) & ~np.isnan(values)]) < 3:
        return np.zeros(len(values), bool)
    far = [v for v in codes if abs(v) > _STEP * np.abs(rest).max() or v < 0 <= rest.min()]
    saturated = [v for v in codes if v in _SATURATED and (values == v).sum() > 1]
    return np.isin(values, far + saturated)


def _is_nines(size: float) -> bool:
    nines = size >= 99 and re.fullmatch(r"9\.9+0*e.*", f"{size:.12e}")
    return bool(nines) or size in _INTEGER_LIMITS
