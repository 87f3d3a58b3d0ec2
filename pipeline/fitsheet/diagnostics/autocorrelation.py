"""Whether neighbouring rows share their errors: the Durbin–Watson test."""

import math

import numpy as np
from scipy import special

from fitsheet.arrays import Floats
from fitsheet.diagnostics.keys import ResidualKeys
from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.notation import fixed, p_clause
from fitsheet.results.data import SECONDS, Variable
from fitsheet.results.design import Frame
from fitsheet.results.fit import Linearised
from fitsheet.results.model import Finding

_CODE = "autocorrelation"
_EXACT_MOST = 100
_MOMENTS_MOST = 5000  # Beyond this the design no longer shifts the distribution.
_TRIVIAL = 0.2  # Correlation between neighbours.
_STEP = 0.1
_GRID = np.exp(np.arange(-22, 18, _STEP))


def autocorrelation(fit: Linearised) -> Finding:
    if not fit.has_scatter or fit.df < 3:
        return not_assessed(_CODE, "There are too few residuals to show a pattern.")
    steps = np.diff(fit.scaled)
    d = float(steps @ steps / (fit.scaled @ fit.scaled))
    below = _chance_below(d, fit.basis)
    p = min(1.0, max(2 * min(below, 1 - below), 1e-9 if fit.frame.n <= _EXACT_MOST else 0))
    if reason := _order_means_nothing(fit.frame):
        return Finding(_CODE, "not_assessed", reason, d, p)
    figures = f"Durbin–Watson d = {fixed(d)}, {'p < 10⁻⁹' if p <= 1e-9 else p_clause(p)}"
    if p < ALPHA and abs(1 - d / 2) > _TRIVIAL:
        message = (
            f"Neighbouring rows have {'similar' if d < 2 else 'opposite'} residuals "
            f"({figures}), so "
            "the standard errors are unreliable. Look for drift or carry-over during the run."
        )
        return Finding(_CODE, "warn", message, d, p)
    seen = "are related too weakly to matter" if p < ALPHA else "show no drift or pattern"
    return Finding(_CODE, "pass", f"Residuals in file order {seen} ({figures}).", d, p)


def _order_means_nothing(frame: Frame) -> str:
    stated = frame.model.spec.of(ResidualKeys).run_order
    if stated is not None:
        return "" if stated else "The config says that the rows are not in run order."
    ordered = [c for c in (*frame.predictors.values(), frame.outcome) if _is_sorted(c)]
    if not ordered or any(map(_is_time, ordered)):
        return ""
    return f"The rows are sorted by {ordered[0].label}, so their order says nothing about drift."


def _is_sorted(column: Variable) -> bool:
    before, after = column.values[:-1], column.values[1:]
    if column.levels:
        return bool(np.count_nonzero(after != before) == len(column.levels) - 1)
    return bool((after >= before).all() or (after <= before).all())


def _is_time(column: Variable) -> bool:
    return column.unit in SECONDS or column.label.lower() in ("time", "date")


def _chance_below(d: float, basis: Floats) -> float:
    p, n = basis.shape
    if n > _MOMENTS_MOST:
        return float(special.ndtr((d - 2) * math.sqrt(n) / 2))
    if n <= _EXACT_MOST:
        # d is a ratio of quadratic forms in normal variables; Imhof's integral gives its tail.
        steps = np.diff(np.eye(n) - basis.T @ basis)
        terms = (np.linalg.eigvalsh(steps @ steps.T)[p:, None] - d) * _GRID
        with np.errstate(over="ignore"):
            integrand = np.sin(np.arctan(terms).sum(0) / 2) / (1 + terms**2).prod(0) ** 0.25
        return float(0.5 - integrand.sum() * _STEP / math.pi)
    steps = np.diff(basis)
    inner = steps @ steps.T
    second = (np.diff(steps, prepend=0, append=0) ** 2).sum()
    first_trace, second_trace = (
        2 * (n - 1) - np.trace(inner),
        6 * n - 8 - 2 * second + (inner**2).sum(),
    )
    mean = first_trace / (n - p)
    variance = 2 * (second_trace - first_trace * mean) / ((n - p) * (n - p + 2))
    return float(special.ndtr((d - mean) / math.sqrt(max(variance, 1e-300))))
