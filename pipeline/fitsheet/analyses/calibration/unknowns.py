"""Reading unknown samples off a calibration curve."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from fitsheet.analyses.calibration.flags import (
    Bounds,
    Flag,
    sample_flags,
    unknowns_finding,
    with_conflicts,
    with_repeats,
)
from fitsheet.analyses.calibration.readings import placed
from fitsheet.analyses.calibration.result import Replicate, Unknown
from fitsheet.analyses.calibration.samples import Sample
from fitsheet.arrays import Floats, Integers, Mask, known
from fitsheet.results.fit import Curve, Fit
from fitsheet.results.model import Finding

_ITERATIONS = 400
_ALPHA = 0.01
_TRIVIAL_RSD, _GROSS_RSD = 0.05, 0.2


def estimate_unknowns(
    fit: Fit,
    curve: Curve,
    bounds: Bounds,
    samples: Sequence[Sample],
    fault: Flag | None,
) -> tuple[tuple[Unknown, ...], Finding | None]:
    """`fault` is what is wrong with the dilutions, if anything."""
    if not samples:
        return (), None
    counts = np.array([len(sample.responses) for sample in samples])
    owners = np.repeat(np.arange(len(samples)), counts)
    readings = np.array([response for sample in samples for response in sample.responses])
    usable = 1 if curve.invertible else np.nan
    with np.errstate(all="ignore"):
        y = np.bincount(owners, readings, len(samples)) / counts
        u = curve.invert(y * usable)
        given = np.array([sample.weight or math.nan for sample in samples])
        sd = curve.reading_error(np.where(np.isnan(u), curve.centre, u), given)
        figures = _figures(fit, curve, y, u, sd / np.sqrt(counts))
        singles = curve.scale.to_x(curve.invert(readings * usable))
        ratios = _variances(readings, owners, counts) / sd**2
        rsd = np.sqrt(_variances(singles, owners, counts)) / np.abs(figures[0])
        disagree = _disagree(ratios, rsd, counts, fit.df)
    places, own_places = placed(curve, y, figures[0]), placed(curve, readings, singles).tolist()
    ends = np.cumsum(counts).tolist()
    spans = [slice(end - n, end) for end, n in zip(ends, counts.tolist(), strict=True)]
    each = [[bounds.flags_at(x) for x in own_places[span]] for span in spans]
    flagged = [
        sample_flags(sample, bounds, bounds.flags_at(x) if own else [], own, disagree=bool(differ))
        for sample, x, own, differ in zip(samples, places.tolist(), each, disagree, strict=True)
    ]
    if fault:
        flagged = [[*flags, fault] for flags in flagged]
    allowed = [
        bounds.allows(x, low, high, flags)
        for (x, low, high), flags in zip(figures[[0, 2, 3]].T.tolist(), flagged, strict=True)
    ]
    flagged = with_repeats(samples, with_conflicts(samples, flagged, allowed))
    means, by_sample, alone = y.tolist(), figures.T.tolist(), singles.tolist()
    unknowns = tuple(
        _unknown(sample, means[k], by_sample[k], flagged[k], alone[spans[k]], each[k], bounds)
        for k, sample in enumerate(samples)
    )
    names = [sample.name for sample in samples]
    return unknowns, unknowns_finding(list(zip(names, flagged, strict=True)))


def _figures(fit: Fit, curve: Curve, y: Floats, u: Floats, own: Floats) -> Floats:
    """Return rows of estimates, standard errors, and Wald's and Fieller's limits."""
    error = np.hypot(own, curve.mean_error(u)) / np.abs(curve.gradient(u))
    # On a log scale the interval is set there and carried back, which keeps it above zero.
    wald = [curve.scale.to_x(u + side * fit.critical * error) for side in (-1, 1)]
    slope = curve.gradient(np.array([curve.centre]))[0]
    sides, limits = np.array([[-1], [1]]) * math.copysign(fit.critical, slope), np.array([u, u])
    for _ in range(_ITERATIONS):
        reached = y + sides * np.hypot(own, curve.mean_error(limits.ravel()).reshape(2, -1))
        limits, before = curve.invert(reached.ravel()).reshape(2, -1), limits
        if not (moving := np.abs(limits - before) > 1e-12 * (np.abs(limits) + error)).any():
            break
    fieller = map(curve.scale.to_x, np.where(moving, np.nan, limits))
    return np.array([curve.scale.to_x(u), error * curve.scale.stretch(u), *wald, *fieller])


def _variances(values: Floats, owners: Integers, counts: Integers) -> Floats:
    means = np.bincount(owners, values, len(counts)) / counts
    return np.bincount(owners, (values - means[owners]) ** 2, len(counts)) / (counts - 1)


def _disagree(ratios: Floats, rsd: Floats, counts: Integers, df: int) -> Mask:
    """Test each sample's variance against the standards', with Bonferroni's correction."""
    p = special.fdtrc(counts - 1, df, ratios)
    tests = np.where(rsd > _GROSS_RSD, 1, np.count_nonzero(counts > 1))
    return np.asarray((counts > 1) & (p * tests < _ALPHA) & ~(rsd <= _TRIVIAL_RSD))


def _unknown(
    sample: Sample,
    response: float,
    figures: list[float],
    flags: list[Flag],
    singles: list[float],
    each: list[list[Flag]],
    bounds: Bounds,
) -> Unknown:
    estimate, std_error, ci_low, ci_high, low, high = [known(x * sample.dilution) for x in figures]
    return Unknown(
        name=sample.name,
        readings=len(sample.responses),
        response=known(response),
        dilution=known(sample.dilution),
        estimate=estimate,
        std_error=std_error,
        ci_low=ci_low,
        ci_high=ci_high,
        fieller_low=low,
        fieller_high=high,
        reportable=bounds.reportable(estimate, sample.dilution, flags),
        superseded=any(flag.superseded for flag in flags),
        flags=tuple(flag.text for flag in flags),
        lines=tuple(sorted([*filter(None, sample.lines), *sample.gaps])),
        replicates=tuple(
            Replicate(
                line=line,
                estimate=known(x * sample.dilution),
                flags=tuple(flag.text for flag in own),
            )
            for line, x, own in zip(sample.lines, singles, each, strict=True)
        ),
    )
