"""Checks that only a logistic fit has."""

import numpy as np
from scipy import special

from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.families.logistic.fit import LogisticFit
from fitsheet.notation import count, fixed, lines, listing, p_clause
from fitsheet.results.model import Finding

_BINS = 10
_FEWEST_TRIALS = 50
_TRIVIAL = 0.02  # The typical gap between observed and fitted shares.


def counted_events(fit: LogisticFit) -> Finding | None:
    outcome = fit.frame.outcome
    if outcome.unit != "%" or fit.event or (fit.likelihood.trials == 100).all():
        return None
    message = (
        f"{outcome.label} is in per cent, but was fitted as a count of events. Give the counts, "
        "or work them out under “columns”."
    )
    return Finding("response", "fail", message)


def separation(fit: LogisticFit) -> Finding:
    found = fit.separation
    if found is None:
        return Finding(
            "separation", "pass", "Events and non-events overlap, so the estimates exist."
        )
    kind = "Complete" if found.kind == "complete" else "Quasi-complete"
    rows = "every row" if found.kind == "complete" else lines(found.lines, 4)
    seen = f"{kind} separation: the outcome of {rows} follows exactly from {listing(found.terms)}"
    if fit.state is not None:
        message = f"{seen}. Ordinary estimates do not exist; those shown are Firth’s."
        return Finding("separation", "warn", message, lines=found.lines[:50])
    message = (
        f"{seen}, so no ordinary estimates exist. Add rows where the outcomes overlap, merge "
        "levels, or set “firth: true”."
    )
    return Finding("separation", "fail", message, lines=found.lines[:50])


def goodness_of_fit(fit: LogisticFit) -> Finding:
    """Pearson's χ² where each row has enough trials, and otherwise Hosmer and Lemeshow's."""
    code, model, state = "goodness_of_fit", fit.likelihood, fit.state
    if state is None or fit.separation:
        return not_assessed(code, "There is no ordinary fit to judge.")
    trials, surplus, variance = model.trials, state.surplus, state.weights
    name, df = "Pearson", fit.df
    if np.median(variance) < 1 or variance.min() < 0.2:
        _, trials, events, expected, variance = model.binned(np.round(state.link, 10), state, _BINS)
        name, surplus = "Hosmer–Lemeshow", events - expected
        df = min(len(trials) - (2 if len(trials) == _BINS else len(fit.coefficients)), df)
    if df < 1 or trials.sum() < _FEWEST_TRIALS:
        settings = f"{count(int(trials.sum()), 'trial')} in {count(len(trials), 'group')}"
        return not_assessed(code, f"{settings} are too few to judge the curve’s shape.")
    # One surprise in a group where almost none is expected would otherwise decide the test.
    statistic = float((surplus**2 / np.maximum(variance, 0.5)).sum())
    p = float(special.chdtrc(df, statistic))
    figures = f"{name} χ² = {fixed(statistic)} on {df:,} df, {p_clause(p)}"
    if p < ALPHA and np.sqrt((surplus**2 / trials).sum() / trials.sum()) > _TRIVIAL:
        message = (
            f"The observed shares stray from the curve by more than chance ({figures}). Add a term "
            "or a transform, and check that the trials are independent."
        )
        return Finding(code, "warn", message, statistic, p)
    seen = "stray from the curve significantly, but too little to matter"
    message = f"The observed shares {seen if p < ALPHA else 'follow the curve'} ({figures})."
    return Finding(code, "pass", message, statistic, p)
