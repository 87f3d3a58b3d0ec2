"""How many residuals lie within ±1, 2 and 3 s_y/x, against what normal errors would give."""

import numpy as np
from scipy import special

from fitsheet.diagnostics import not_assessed
from fitsheet.notation import fixed, listing
from fitsheet.results.fit import LinearFit
from fitsheet.results.model import Band, Coverage, Finding

_FEWEST = 20
_ALPHA = 0.05 / 3
# s comes from the same residuals, which makes the counts vary less than a binomial's.
_VARIANCE_FACTORS = {1: 0.459, 2: 0.463, 3: 0.869}
_TRIVIAL_SHARE = {1: 0.02, 2: 0.01, 3: 0.003}
_FEWEST_EXPECTED = 4
_LEVERAGE_BINS = 500


def band_coverage(fit: LinearFit) -> tuple[Coverage, Finding]:
    n, sizes = fit.design.n, np.abs(np.nan_to_num(fit.scaled))
    bands, off = [], []
    for k, factor in _VARIANCE_FACTORS.items():
        outside = int(np.count_nonzero(sizes > k * (1 + 1e-12)))
        expected = _expected_outside(fit, k) if fit.has_scatter and fit.df > 1 else None
        p = None if expected is None or n < _FEWEST else _p_value(outside, expected, n, factor)
        bands.append(
            Band(
                k=k,
                inside=n - outside,
                inside_pct=100 * (n - outside) / n,
                expected=None if expected is None else n - expected,
                normal_pct=float(100 * special.erf(k / np.sqrt(2))),
                p_value=p,
            )
        )
        if p is not None and p < _ALPHA and abs(outside - (expected or 0)) > _TRIVIAL_SHARE[k] * n:
            off.append(bands[-1])
    counts = (
        f"{listing(f'{band.inside:,}' for band in bands)} of {n:,} points lie within ±1, "
        "2 and 3 s_y/x"
    )
    if bands[0].p_value is None:
        reason = "too few points to judge" if fit.has_scatter else "there is no scatter to judge"
        finding = not_assessed("coverage", f"{counts}; {reason}.")
    elif off:
        seen = listing(
            f"{b.inside:,} within ±{b.k} s_y/x, not about {fixed(b.expected, 0)}" for b in off
        )
        message = (
            f"The residuals do not fill the bands as normal errors would: {seen}. Look for "
            "outliers or unequal scatter before you rely on prediction limits."
        )
        finding = Finding("coverage", "warn", message, p_value=min(b.p_value or 0 for b in off))
    else:
        p = min(band.p_value or 0 for band in bands)
        finding = Finding(
            "coverage", "pass", f"{counts}, close to what normal errors give.", p_value=p
        )
    return Coverage(status=finding.status, bands=tuple(bands)), finding


def _expected_outside(fit: LinearFit, k: int) -> float:
    """w·e²/(s²·df·(1 − h)) follows Beta(1/2, (df − 1)/2). Sum each point's chance."""
    freedom, counts = 1 - fit.observations.leverage, np.ones(fit.design.n)
    if len(freedom) > 4 * _LEVERAGE_BINS:
        at = (np.clip(freedom, 0, 1) * _LEVERAGE_BINS).astype(np.int64)
        counts = np.bincount(at).astype(np.float64)
        freedom = np.bincount(at, freedom) / np.maximum(counts, 1)
    threshold = np.minimum(k * k / (fit.df * np.maximum(freedom, 1e-300)), 1)
    return float(counts @ special.betaincc(0.5, (fit.df - 1) / 2, threshold))


def _p_value(outside: int, expected: float, n: int, factor: float) -> float:
    """Two-sided, from the binomial with the right mean and variance."""
    chance = expected / n
    if expected >= _FEWEST_EXPECTED:
        chance = 1 - factor * (1 - chance)
    size = expected / chance if chance else n

    def at_least(count: int) -> float:
        if count <= 0 or count >= size + 1:
            return float(count <= 0)
        return float(special.betainc(count, size - count + 1, chance))

    return min(1.0, 2 * min(at_least(outside), 1 - at_least(outside + 1)))
