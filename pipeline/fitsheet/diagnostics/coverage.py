"""How many residuals lie within ±1, 2 and 3 s_y/x, against what normal errors would give."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import special

from fitsheet.arrays import Floats
from fitsheet.diagnostics.threshold import not_assessed
from fitsheet.notation import listing
from fitsheet.results.fit import Linearised
from fitsheet.results.model import Band, Coverage, Finding

_FEWEST_DF = 3
_ALPHA = 0.05 / 3
_MULTIPLES = (1, 2, 3)
_NORMAL_PCT = {k: float(100 * special.erf(k / np.sqrt(2))) for k in _MULTIPLES}
_SIMULATED_MOST, _DRAWS = 100, 10_000
# s comes from the same residuals, which makes the counts vary less than a binomial's.
_VARIANCE_FACTORS = {1: 0.459, 2: 0.463, 3: 0.869}
_TRIVIAL_SHARE = {1: 0.02, 2: 0.01, 3: 0.003}
_FEWEST_EXPECTED = 4
_LEVERAGE_BINS = 500
_EDGE = 1 + 1e-12


def band_coverage(fit: Linearised, *, judged: bool = True) -> tuple[Coverage, Finding]:
    n, sizes = fit.frame.n, np.abs(fit.scaled)
    judged = judged and fit.has_scatter and fit.df >= _FEWEST_DF
    expectations = _expected_outside(fit) if fit.has_scatter and fit.df > 1 else {}
    simulated = _simulated(_key_of(fit), n, fit.df) if judged and n <= _SIMULATED_MOST else {}
    bands = []
    for k in _MULTIPLES:
        outside, expected = int(np.count_nonzero(sizes > k * _EDGE)), expectations.get(k)
        band = Band(
            k=k,
            inside=n - outside,
            inside_pct=100 * (n - outside) / n,
            expected=None if expected is None else n - expected,
            normal_pct=_NORMAL_PCT[k],
        )
        if judged and expected is not None:
            band = _judged(band, n, expected, simulated.get(k))
        bands.append(band)
    finding = _finding(bands, fit)
    return Coverage(status=finding.status, bands=tuple(bands)), finding


def _finding(bands: list[Band], fit: Linearised) -> Finding:
    counts = (
        f"{listing(f'{band.inside:,}' for band in bands)} of {fit.frame.n:,} points lie within "
        "±1, 2 and 3 s_y/x"
    )
    if bands[0].p_value is None:
        reason = "too few points to judge" if fit.has_scatter else "there is no scatter to judge"
        return not_assessed("coverage", f"{counts}; {reason}.")
    p = min(band.p_value or 0 for band in bands)
    if off := [b for b in bands if not (b.fewest or 0) <= b.inside <= (b.most or 0)]:
        seen = listing(f"{b.inside:,} within ±{b.k} s_y/x, not {b.expected_range}" for b in off)
        message = (
            f"The residuals do not fill the bands as normal errors would: {seen}. Look for "
            "outliers or unequal scatter before you rely on prediction limits."
        )
        return Finding("coverage", "warn", message, p_value=p)
    ranges = listing(band.expected_range for band in bands)
    message = f"{counts}; normal errors give {ranges}."
    if p < _ALPHA:
        message = (
            f"{counts}, which departs too little from normal errors to matter ({ranges} pass)."
        )
    return Finding("coverage", "pass", message, p_value=p)


def _judged(band: Band, n: int, expected: float, simulated: Floats | None) -> Band:
    """Add the two-sided p, and the counts that would pass."""
    if simulated is not None:
        counts, at_least = np.arange(n + 2.0), simulated
    else:
        reach = 8 * np.sqrt(expected) + 8 + _TRIVIAL_SHARE[band.k] * n
        counts = np.arange(max(int(expected - reach), 0), min(int(expected + reach), n) + 2.0)
        counts = np.union1d(counts, [n - band.inside, n - band.inside + 1])
        at_least = _binomial_at_least(counts, expected, n, _VARIANCE_FACTORS[band.k])
    counts, p = counts[:-1], np.minimum(2 * np.minimum(at_least[:-1], 1 - at_least[1:]), 1)
    usual = counts[(p >= _ALPHA) | (np.abs(counts - expected) <= _TRIVIAL_SHARE[band.k] * n)]
    return replace(
        band,
        p_value=float(p[counts == n - band.inside][0]),
        fewest=n - int(usual[-1]),
        most=n - int(usual[0]),
    )


def _expected_outside(fit: Linearised) -> dict[int, float]:
    """w·e²/(s²·df·(1 − h)) follows Beta(1/2, (df − 1)/2). Sum each point's chance, by F's tail."""
    freedom, counts = 1 - fit.observations.leverage, np.ones(fit.frame.n)
    if len(freedom) > 4 * _LEVERAGE_BINS:
        at = (np.clip(freedom, 0, 1) * _LEVERAGE_BINS).astype(np.int64)
        counts = np.bincount(at).astype(np.float64)
        freedom = np.bincount(at, freedom) / np.maximum(counts, 1)
    squares = np.square(_MULTIPLES)[:, None]
    f = squares * (fit.df - 1) / np.maximum(fit.df * freedom - squares, 1e-200)
    tails = np.where(f < 1e200, special.fdtrc(1, fit.df - 1, f), 0)
    return dict(zip(_MULTIPLES, (tails @ counts).tolist(), strict=True))


def _key_of(fit: Linearised) -> bytes:
    """Return the basis as a cache's key, in an order of rows that does not depend on the file's."""
    order = np.lexsort([fit.weights, *(c.values for c in fit.frame.predictors.values())])
    return (fit.basis[:, order].round(12) + 0.0).tobytes()


@lru_cache(maxsize=1)
def _draws() -> tuple[Floats, Floats]:
    """Return normal errors, and the sums of their squares down to each row."""
    # Only the legacy generator promises the same stream in every release, which `verify` needs.
    errors = np.random.RandomState(0).standard_normal((_SIMULATED_MOST, _DRAWS))
    return errors, np.cumsum(errors * errors, axis=0)


@lru_cache(maxsize=64)
def _simulated(key: bytes, n: int, df: int) -> dict[int, Floats]:
    """Return the chance of at least 0, 1, 2... points outside each band, for this very design.

    Under normal errors e/s does not depend on the coefficients or the variance.
    """
    basis, (errors, totals) = np.frombuffer(key).reshape(-1, n), _draws()
    effects = basis @ errors[:n]
    s = np.sqrt((totals[n - 1] - np.einsum("ij,ij->j", effects, effects)) / df)
    residuals = basis.T @ effects
    residuals -= errors[:n]
    residuals *= 1 / (s * _EDGE)
    passed = np.abs(residuals.astype(np.int8))  # Whole bands, which are quick to count as bytes.
    outside = {k: (passed >= k).view(np.uint8).sum(axis=0, dtype=np.uint8) for k in _MULTIPLES}
    return {
        k: np.bincount(counts, minlength=n + 2)[::-1].cumsum()[::-1] / _DRAWS
        for k, counts in outside.items()
    }


def _binomial_at_least(counts: Floats, expected: float, n: int, factor: float) -> Floats:
    """From the binomial with the right mean and variance."""
    chance = expected / n
    if expected >= _FEWEST_EXPECTED:
        chance = 1 - factor * (1 - chance)
    size = expected / chance if chance else n
    inner = (counts > 0) & (counts < size + 1)
    tail = special.betainc(
        np.where(inner, counts, 1), np.where(inner, size - counts + 1, 1), chance
    )
    return np.where(inner, tail, counts <= 0)
