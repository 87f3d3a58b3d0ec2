"""The Deming family, and the checks of what it assumes."""

import math

import numpy as np
from scipy import special, stats

from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.families.deming.crosscheck import check_deming
from fitsheet.families.deming.fit import DemingFit, fit_deming
from fitsheet.families.paired.checks import FEWEST, TOO_FEW, bend
from fitsheet.families.paired.diagnosis import METHOD, diagnose
from fitsheet.families.paired.pages import sections
from fitsheet.notation import fixed, p_clause
from fitsheet.results.model import Finding
from fitsheet.seams import Family

_TRIVIAL = 0.2  # A correlation with the residuals, or with their sizes.


def _curvature(fit: DemingFit) -> Finding:
    """Test the level's square twice, since the plain test is misled by uneven scatter."""
    if not fit.has_scatter or fit.frame.n < FEWEST or len(np.unique(fit.x)) < 3:
        return not_assessed("curvature", TOO_FEW)
    roots, along = np.sqrt(fit.weights), fit.positions - fit.positions.mean()
    basis = np.linalg.qr(np.vander(along / along.std(), 3, increasing=True) * roots[:, None])[0]
    effects = basis.T @ (fit.residuals * roots)
    left = fit.residuals * roots - basis @ effects
    freedom = np.maximum(1 - (basis**2).sum(axis=1), 1e-10)
    df = fit.df - 1
    errors = np.linalg.norm(left) / math.sqrt(df), np.linalg.norm(basis[:, 2] * left / freedom)
    t = float(abs(effects[2]) / max(*errors, 1e-9 * abs(effects[2]), 1e-300))
    p = float(2 * special.stdtr(df, -t))
    matters = bool(abs(effects[2]) > _TRIVIAL * np.linalg.norm(left))
    return bend(f"t = {fixed(t)} for the level’s square", t, p, matters=matters)


def _constant_variance(fit: DemingFit) -> Finding:
    code, weighted = "constant_variance", fit.pairs.weighted
    sizes = np.abs(fit.residuals) * np.sqrt(fit.weights)
    # Values that are tied must stay so, however a processor rounds them.
    sizes, levels = (np.round(v / (np.abs(v).max() or 1), 10) for v in (sizes, fit.positions))
    if fit.frame.n < FEWEST or not np.ptp(sizes) or not np.ptp(levels):
        return not_assessed(code, TOO_FEW)
    rho, p = map(float, stats.spearmanr(levels, sizes))
    subject = "The relative scatter" if weighted else "The scatter"
    figures = f"Spearman’s ρ = {fixed(rho)}, {p_clause(p)}"
    if p >= ALPHA or abs(rho) < _TRIVIAL:
        seen = "changes too little to matter" if p < ALPHA else "shows no clear change"
        return Finding(code, "pass", f"{subject} {seen} across the levels ({figures}).", rho, p)
    advice = "Use “family: passing_bablok”"
    if weighted != (rho > 0):
        advice = f"Set “weighted: {str(not weighted).lower()}”, or use “family: passing_bablok”"
    trend = "grows" if rho > 0 else "shrinks"
    message = f"{subject} {trend} with the level ({figures}). {advice}."
    return Finding(code, "warn", message, rho, p)


FEATURE = Family(
    fit=fit_deming,
    cross_check=check_deming,
    diagnose=lambda fit: diagnose(fit, [_curvature(fit), _constant_variance(fit)]),
    sections=sections,
    method=lambda models: (
        "Deming regression allows for error in both methods; weighted, it takes each to have a "
        "constant CV, with Linnet’s iterated weights. Its limits are by the jackknife, with t on "
        f"n − 2 df. {METHOD}"
    ),
)
