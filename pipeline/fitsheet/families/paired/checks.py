"""Whether two methods' readings suit a straight line between them."""

import math

import numpy as np
from scipy import special

from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.families.paired.bias import decision_levels
from fitsheet.families.paired.fit import PairedFit
from fitsheet.formula.names import squash
from fitsheet.notation import capital, fixed, lines, listing, near_one, p_clause, short
from fitsheet.results.model import Finding

FEWEST = 6  # Pairs, for a check of their residuals.
TOO_FEW = "There is too little scatter, or there are too few pairs."
_WEAK = 0.5
_RELATED = 0.2
_NAMED = 50


def scatter(fit: PairedFit) -> Finding | None:
    if not fit.has_scatter:
        message = (
            "Every pair lies exactly on the line, so nothing can be tested. Check that both "
            "columns were measured, not calculated."
        )
        return Finding("scatter", "warn", message)
    if any(None in (c.ci_low, c.ci_high) for c in fit.coefficients):
        message = "These pairs are too few, or too often tied, to set limits on the line. Add rows."
        return Finding("scatter", "warn", message)
    if (slope := fit.coefficients[1]).ci_low == slope.ci_high:
        message = (
            "So many pairs tie that the slope’s limits have no width, and rounding can hide a "
            "bias. Use readings with more digits, or “family: deming”."
        )
        return Finding("scatter", "warn", message)
    return None


def units(fit: PairedFit) -> Finding | None:
    new, reference = fit.frame.outcome, fit.reference
    if not new.unit or not reference.unit or squash(new.unit) == squash(reference.unit):
        return None
    message = (
        f"{new.label} is in {new.unit} but {reference.label} in {reference.unit}, so their "
        "differences mean nothing unless those are the same. Convert one of them."
    )
    return Finding("units", "warn", message)


def correlation(fit: PairedFit) -> Finding:
    r = fit.statistics["r"] or 0.0
    p = float(special.stdtr(fit.df, -r * math.sqrt(fit.df / max(1 - r * r, 1e-300))))
    if r >= _WEAK and p < ALPHA:
        return Finding("correlation", "pass", f"The methods rise together (r = {near_one(r)}).", r)
    seen = "rise together only weakly" if p < ALPHA else "do not clearly rise together"
    message = (
        f"The methods {seen} (r = {fixed(r)}), so the slope means little. "
        "Check that each row is one sample, and compare more samples over a wider range."
    )
    return Finding("correlation", "warn", message, r)


def bend(figures: str, statistic: float, p: float, *, matters: bool) -> Finding:
    if p < ALPHA and matters:
        message = (
            f"The pairs follow a curve ({figures}, {p_clause(p)}), so no line describes the bias. "
            "Compare over a narrower range."
        )
        return Finding("curvature", "warn", message, statistic, p)
    seen = "The bend is too small to matter" if p < ALPHA else "No bend is clear"
    return Finding("curvature", "pass", f"{seen} ({figures}, {p_clause(p)}).", statistic, p)


def outliers(fit: PairedFit) -> Finding:
    """A pair must stand out whether the scatter is constant or grows with the level."""
    if not fit.has_scatter or fit.frame.n < FEWEST:
        return not_assessed("outliers", TOO_FEW)
    levels = np.abs(fit.x) + np.abs(fit.y)
    models = (np.ones(fit.frame.n), np.maximum(levels, 1e-3 * np.median(levels[levels > 0])) ** -2)
    sizes = np.nan_to_num(np.abs([fit.studentise(weights)[2] for weights in models])).min(axis=0)
    chances = np.minimum(2 * fit.frame.n * special.stdtr(fit.df - 1, -sizes), 1)
    order = np.argsort(-sizes, kind="stable")
    t, p = float(sizes[order[0]]), float(chances[order[0]])
    if not (far := fit.frame.lines[order[chances[order] < ALPHA]].tolist()):
        return Finding("outliers", "pass", f"No pair stands out (Bonferroni {p_clause(p)}).", t, p)
    message = (
        f"{capital(lines(far))} {'lies' if len(far) == 1 else 'lie'} too far from the line to be "
        f"chance (Bonferroni {p_clause(p)}), which widens the limits of agreement. Check the "
        "record, and exclude a pair only for a known cause."
    )
    return Finding("outliers", "warn", message, t, p, tuple(far[:_NAMED]))


def independence(fit: PairedFit) -> Finding | None:
    """Repeats of a sample share its own bias, so counting each makes the limits too narrow."""
    if not fit.has_scatter or fit.frame.n < FEWEST:
        return None
    # Rounded, so that ties are the same on every processor.
    rounded = np.round(fit.residuals / np.abs(fit.residuals).max(), 9)
    _, place, ties = np.unique(rounded, return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - ties / 2)[place] - fit.frame.n / 2
    products = ranks[1:] * ranks[:-1] / (np.mean(ranks**2) or 1)
    # Duplicates show best in every second pair of neighbours.
    pairs = max(products, products[::2], products[1::2], key=lambda x: x.sum() / math.sqrt(len(x)))
    r = min(float(pairs.mean()), 1)
    p = min(3 * float(special.ndtr(-r * math.sqrt(len(pairs)))), 1)
    if p >= ALPHA or r < _RELATED:
        return None
    message = (
        f"Neighbouring rows miss the line alike (rank correlation {fixed(r)}, {p_clause(p)}), so "
        "the limits are too narrow. If they are repeats of one sample, give their mean as one row. "
        "Otherwise look for drift."
    )
    return Finding("independence", "warn", message, r, p)


def levels_covered(fit: PairedFit) -> Finding | None:
    ((name, levels),) = decision_levels(fit).items()
    if not len(levels):
        return None
    seen = fit.frame.predictors[name].values
    if not len(beyond := levels[(levels < seen.min()) | (levels > seen.max())]):
        return Finding("decision_levels", "pass", "Every decision level lies within the data.")
    message = (
        f"The bias at {listing(map(short, beyond))} is extrapolated beyond the samples. Compare "
        "samples near there."
    )
    return Finding("decision_levels", "warn", message)
