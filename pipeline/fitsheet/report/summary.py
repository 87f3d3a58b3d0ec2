"""A report, reduced to one row for each model and group."""

from typing import Any

from fitsheet.config.quantities import LABELS
from fitsheet.report.estimates import HEADLINE
from fitsheet.results.report import Report, plain


def summary_rows(report: Report) -> list[dict[str, Any]]:
    rows = [
        {
            "title": model.title,
            "model": model.name,
            "group": model.group,
            "verdict": model.verdict,
            "report_id": report.id,
            "n": model.n,
            "statistics": {
                name: model.statistics[name] for name in HEADLINE if name in model.statistics
            }
            | ({"rse_pct": model.calibration.rse_pct} if model.calibration else {}),
            "coefficients": {c.term: c.estimate for c in model.coefficients},
            "objections": [LABELS[finding.code] for finding in model.reasons],
            "reason": model.main_reason,
        }
        for model in report.models
    ]
    rows += [
        {
            "title": f.title,
            "model": f.name,
            "group": f.group,
            "verdict": "error",
            "reason": f.message,
        }
        for f in report.failures
    ]
    return list(plain(rows))
