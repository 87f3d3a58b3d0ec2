"""A fit, summed up as the frozen result to which each feature then adds."""

from collections.abc import Mapping
from dataclasses import fields, replace

import numpy as np

from fitsheet.arrays import Integers
from fitsheet.config.features import EVERY
from fitsheet.results.data import LeftOut
from fitsheet.results.fit import Fit, covariance_of
from fitsheet.results.model import CrossCheck, ModelResult, Observations, worst
from fitsheet.results.selection import Selection
from fitsheet.seams import Contribution

_KEPT_ROWS = 2000  # Past this, results keep only the notable observations.
_KEPT_COVARIANCES = 200  # Coefficients. A thousand would add 25 MB to every report.
_NOTABLE = 20
_SHOWN = 4  # Values of a row that the config excludes.


def _reference_levels(fit: Fit) -> dict[str, str]:
    """A category has none where each of its levels has a coefficient of its own."""
    terms = " ".join(coefficient.term for coefficient in fit.coefficients)
    return {
        column.label: column.levels[0]
        for column in fit.frame.predictors.values()
        if column.levels and any(f"[T.{level}]" in terms for level in column.levels[1:])
    }


def first_result(fit: Fit, selection: Selection, cross_check: CrossCheck) -> ModelResult:
    frame, spec, equation = fit.frame, selection.model.spec, fit.equation
    notable, unusual = _notable(fit.observations)
    columns = (frame.outcome, *frame.readings, *frame.predictors.values())
    excluded = [*frame.left_out, *(_described(row, selection) for row in selection.excluded)]
    return ModelResult(
        name=selection.name,
        dataset=selection.reading.dataset,
        group=selection.group,
        formula=spec.formula,
        family=spec.family,
        method=fit.method,
        weights=frame.model.weights.text if frame.model.weights else None,
        confidence=spec.confidence,
        verdict="pass",
        equation="".join(equation).replace("\u00a0", " "),
        equation_parts=equation,
        response=frame.outcome.label,
        response_unit=frame.outcome.unit,
        variables={c.label: c.title.removeprefix(c.label)[2:-1] for c in columns if c.unit},
        reference_levels=_reference_levels(fit),
        intercept=frame.intercept,
        n=frame.n,
        df_residual=fit.df,
        coefficients=fit.coefficients,
        covariance=covariance_of(fit) if 0 < len(fit.coefficients) <= _KEPT_COVARIANCES else None,
        statistics=fit.statistics,
        cross_check=cross_check,
        where=selection.where,
        excluded=tuple(sorted(excluded, key=lambda row: row.line)),
        findings=(),
        notes=(),
        acceptance=(),
        observations=observations_of(
            fit, np.sort(notable) if frame.n > _KEPT_ROWS else np.arange(frame.n)
        ),
        notable_lines=tuple(frame.lines[notable].tolist()),
        unusual_lines=tuple(frame.lines[notable[:unusual]].tolist()),
        more={key: empty for one in EVERY for key, empty in one.results.items()},
    )


def extend(result: ModelResult, added: Contribution, labels: Mapping[str, str]) -> ModelResult:
    """The verdict is always the worst of the findings. `labels` are the checks', by code."""
    if not any(
        [*added.findings, added.results, added.statistics, added.limits, added.notes, added.settles]
    ):
        return result
    own = tuple(replace(f, label=labels[f.code]) for f in added.findings if f)
    earlier = tuple(
        replace(f, status="pass", message=f"{f.message} {added.settles[f.code]}")
        if f.status == "warn" and f.code in added.settles
        else f
        for f in result.findings
    )
    findings = (*own, *earlier) if added.leads else (*earlier, *own)
    limits = (added.limits, result.acceptance)[:: 1 if added.leads else -1]
    return replace(
        result,
        verdict=worst(finding.status for finding in findings),
        findings=findings,
        acceptance=(*limits[0], *limits[1]),
        notes=(*result.notes, *added.notes),
        statistics={**result.statistics, **added.statistics},
        more={**result.more, **added.results},
    )


def _described(row: LeftOut, selection: Selection) -> LeftOut:
    """Add a row's name and values, so that an exclusion of the wrong line is seen."""
    table, at = selection.with_excluded, selection.row_of(row.line)
    used = [
        table.numbers.get(name) or table.categories[name] for name, _ in selection.model.needs()
    ]
    values = {c.label: c.text(at) or c.gaps.get(row.line, "empty") for c in used[:_SHOWN]}
    return replace(row, by_config=True, name=selection.name_of(row.line), values=values)


def _notable(rows: Observations | None) -> tuple[Integers, int]:
    """Rank rows by residual or pull. Also say how many pass |t| = 2 or a Cook's distance of 1/2."""
    if rows is None:
        return np.arange(0), 0
    score = np.fmax(np.maximum(np.abs(rows.studentised) / 2, np.sqrt(2 * rows.cooks_d)), 0)
    top = (
        np.argpartition(-score, _NOTABLE)[:_NOTABLE]
        if len(score) > _NOTABLE
        else np.arange(len(score))
    )
    top = top[np.lexsort((top, -np.round(score[top], 9)))]
    return top, int((score[top] > 1).sum())


def observations_of(fit: Fit, rows: Integers) -> Observations | None:
    """Return some rows' observations, with their predictors."""
    if (every := fit.observations) is None:
        return None
    arrays = {
        f.name: v[rows]
        for f in fields(every)
        if isinstance(v := getattr(every, f.name), np.ndarray)
    }
    return Observations(
        **arrays,
        more={name: values[rows] for name, values in every.more.items()},
        predictors={
            c.label: np.array(c.levels, dtype=object)[c.values[rows].astype(np.int64)].tolist()
            if c.levels
            else c.values[rows].tolist()
            for c in fit.frame.predictors.values()
        },
    )
