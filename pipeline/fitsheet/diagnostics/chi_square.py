"""Whether the scatter is what the stated uncertainties allow."""

import math

from fitsheet.diagnostics.threshold import ALPHA, not_assessed
from fitsheet.notation import fixed, p_clause, significant
from fitsheet.results.fit import Fit
from fitsheet.results.model import Finding

_CODE = "chi_square"
_TOO_GOOD = 0.001  # Generous uncertainties err on the safe side, so it takes more to object.
_TRIVIAL = 1.05  # The scatter over the stated uncertainties.


def chi_square(fit: Fit) -> Finding | None:
    if not fit.frame.model.absolute:
        return None
    chi2, p = fit.statistics["chi2"], fit.statistics["chi2_p_value"]
    if chi2 is None or p is None:
        return not_assessed(_CODE, "There are no degrees of freedom to test the uncertainties.")
    ratio = math.sqrt(chi2 / fit.df)
    seen = (
        f"The points scatter by {significant(ratio, 3)} times their stated uncertainties "
        f"(χ² = {fixed(chi2)} on {fit.df:,} df, {p_clause(p)})"
    )
    if p < ALPHA and ratio > _TRIVIAL:
        advice = "so the model is wrong, or `sigma` and the standard errors are too small"
        return Finding(_CODE, "warn", f"{seen}, {advice}.", chi2, p)
    if 1 - p < _TOO_GOOD and ratio < 1 / _TRIVIAL:
        advice = "Check that `sigma` is one standard uncertainty, and that the errors are unrelated"
        return Finding(_CODE, "warn", f"{seen}, too little to be chance. {advice}.", chi2, p)
    if p < ALPHA or 1 - p < _TOO_GOOD:
        seen += ", a difference that is significant but too small to matter"
    return Finding(_CODE, "pass", f"{seen}.", chi2, p)
