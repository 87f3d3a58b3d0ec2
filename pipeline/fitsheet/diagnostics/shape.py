"""Whether the residuals bend. r² and band coverage say nothing about that."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from fitsheet.arrays import Floats
from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.notation import fixed, listing, p_clause
from fitsheet.numerics.wide import chunks
from fitsheet.results.fit import Linearised
from fitsheet.results.model import Finding

_CODE = "curvature"
# With so few degrees of freedom even a plain curve misses ALPHA, and other checks seldom object.
_FEW_DF, _SUSPECT = 5, 0.05
_GROSS = 0.02  # The square's sum of squares, over the model's.
_ROUNDING = 1e-12  # An F past this has digits that differ between processors.
TRIVIAL = 0.2  # Systematic error, as a share of the random scatter.


@dataclass(frozen=True, slots=True)
class FTest:
    f: float
    df: int
    df_rest: int
    p: float

    @classmethod
    def of(cls, extra: float, df: int, rest: float, df_rest: int) -> "FTest":
        f = max(extra, 0) / df / (max(rest, 1e-30) / df_rest)
        return cls(f, df, df_rest, float(special.fdtrc(df, df_rest, f)))

    @property
    def size(self) -> float:
        """The systematic error over the random scatter."""
        return math.sqrt(max(self.f - 1, 0) * self.df / (self.df + self.df_rest))

    def __str__(self) -> str:
        return f"F = {fixed(self.f)} on {self.df:,} and {self.df_rest:,} df, {p_clause(self.p)}"


@dataclass(frozen=True, slots=True)
class Bend:
    along: str  # A term's label, or "" for the fitted values.
    ss: float  # What its square explains, in units of s².
    rest: float
    tried: int  # Squares, of which this explains most.


def curvature(fit: Linearised) -> Finding:
    """Mandel's test of x² for a straight line. Other models try several squares."""
    numeric = [column for column in fit.frame.predictors.values() if not column.levels]
    if not fit.has_scatter or fit.df < 2:
        return not_assessed(_CODE, "Too little scatter is left to test a further term.")
    if not numeric:
        return not_assessed(_CODE, "There is no numeric predictor.")
    blind = [column.label for column in numeric if _has_two_levels(column.values)]
    unseen = f"A bend along {listing(blind, 5)} cannot show, with only two levels."
    if (bend := squared_term(fit)) is None:
        return not_assessed(_CODE, unseen if blind else "Too few levels to show a further bend.")
    if bend.rest < _ROUNDING * bend.ss:
        message = f"The residuals lie exactly on a curve. {fit.remedy(bend.along)}"
        return Finding(_CODE, "warn", message)
    test = FTest.of(bend.ss, 1, bend.rest, fit.df - 1)
    p = min(test.p * bend.tried, 1)
    figures = f"Mandel’s {test}" if _is_straight(fit) else str(test)
    if bend.tried > 1:
        figures += f"; as the best of {bend.tried} squares, {p_clause(p)}"
    few = fit.df <= _FEW_DF
    spread = np.cov(fit.observations.fitted / fit.s, aweights=fit.weights, ddof=0) if few else 0
    gross = few and bend.ss > _GROSS * spread * fit.weights.sum()
    if p < (_SUSPECT if gross else _SUSPECT / 2 if few else ALPHA) and test.size > TRIVIAL:
        message = f"The residuals follow a curve ({figures}). {fit.remedy(bend.along)}"
        return Finding(_CODE, "warn", message, test.f, p)
    if len(blind) == len(numeric):
        return not_assessed(_CODE, f"{unseen} Add centre points.")
    if few and p < 2 * _SUSPECT:
        message = f"The residuals suggest a bend, but are too few to tell ({figures}). Add levels."
        return Finding(_CODE, "not_assessed", message, test.f, p)
    seen = "The bend is too small to matter" if p < ALPHA else "No bend is clear"
    message = f"{seen} ({figures})." + f" {unseen}" * bool(blind)
    return Finding(_CODE, "pass", message, test.f, p)


def squared_term(fit: Linearised) -> Bend | None:
    """Return the square that would improve the fit most, or None if the design holds them all."""
    directions, roots, blocks = fit.directions(), np.sqrt(fit.weights), list(chunks(fit.frame.n))
    centres = np.array([[along.mean() * fit.frame.intercept] for _, along in directions])
    ends = np.array([[along.min(), along.max()] for _, along in directions])
    reaches = np.abs(ends - centres).max(axis=1, keepdims=True)
    reaches[reaches == 0] = 1

    def squares(rows: slice, some: slice = np.s_[:]) -> Floats:
        """They are made afresh for each block, as together they are as large as the design."""
        terms = np.array([along[rows] for _, along in directions[some]])
        terms -= centres[some]
        terms /= reaches[some]
        terms *= terms
        terms *= roots[rows]
        return terms

    effects = reduce(np.add, (squares(rows) @ fit.basis[:, rows].T for rows in blocks))
    sizes, products = np.zeros((2, len(directions)))
    for rows in blocks:
        terms = squares(rows) - effects @ fit.basis[:, rows]
        sizes += np.einsum("ij,ij->i", terms, terms)
        products += terms @ fit.scaled[rows]
    if not (new := sizes > 1e-16 * (sizes + (effects**2).sum(axis=1))).any():
        return None
    slopes = np.where(new, products, 0) / np.where(new, sizes, 1)
    best = int(np.round(np.where(new, slopes**2 * sizes / fit.df, -1), 9).argmax())
    term = squares(np.s_[:], np.s_[best : best + 1])[0] - effects[best] @ fit.basis
    rest = float(((fit.scaled - slopes[best] * term) ** 2).sum())
    return Bend(directions[best][0], float(slopes[best] ** 2 * sizes[best]), rest, int(new.sum()))


def _is_straight(fit: Linearised) -> bool:
    return len(fit.coefficients) - fit.frame.intercept == len(fit.directions()) == 1


def _has_two_levels(values: Floats) -> bool:
    if len(set(values[:50].tolist())) > 2:  # Which spares a long column four passes.
        return False
    return bool(((values == values.min()) | (values == values.max())).all())
