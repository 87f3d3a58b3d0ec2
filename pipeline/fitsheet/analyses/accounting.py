"""Findings on how a fit came about: its rows and its cross-check."""

from collections import defaultdict
from collections.abc import Sequence

from fitsheet.diagnostics.confirmation import as_finding
from fitsheet.diagnostics.threshold import not_assessed
from fitsheet.notation import count, lines
from fitsheet.results.data import LeftOut, Reading
from fitsheet.results.design import Frame
from fitsheet.results.model import Finding
from fitsheet.seams import Analysis, Case, Contribution

_SHOWN = 4  # Doubts that are spelt out.


def _rows_used(
    frame: Frame, excluded: Sequence[LeftOut], reading: Reading, offered: int
) -> Finding:
    by_reason = defaultdict(list)
    for row in frame.left_out:
        by_reason[row.reason].append(row.line)
    for skipped in reading.skipped:
        if skipped.doubtful:
            by_reason[f"read as a {skipped.reason}"] += range(
                skipped.first_line, skipped.last_line + 1
            )
    doubts = [doubt.message for doubt in reading.doubts[:_SHOWN]]
    if hidden := reading.doubts[_SHOWN:]:
        places = sorted({line for doubt in hidden for line in doubt.lines})
        doubts.append(f"Look also at {lines(places, 5)}." if places else "There are other doubts.")
    doubted = {line for doubt in reading.doubts for line in doubt.lines}
    if doubts and not by_reason:
        return Finding("rows", "warn", " ".join(doubts), lines=tuple(sorted(doubted)[:50]))
    if not by_reason:
        message = f"All {count(frame.n, 'selected row')} are used."
        if frame.n < offered:
            message = f"{count(frame.n, 'row')} are used."
        if excluded:
            message = (
                f"{count(frame.n, 'row')} are used, and the config excludes "
                f"{lines([r.line for r in excluded])}."
            )
        return Finding("rows", "pass", " ".join([message, *reading.omitted[:_SHOWN]]))
    causes = [f"{lines(found, 5)} ({reason})" for reason, found in list(by_reason.items())[:4]]
    gone = sorted(line for found in by_reason.values() for line in found)
    message = (
        f"{count(len(gone), 'row was', 'rows were')} left out: {'; '.join(causes)}"
        f"{'; and others' if len(by_reason) > 4 else ''}. Correct the data, or record why "
        "under “exclude”."
    )
    named = sorted(doubted.union(gone))[:50]
    return Finding("rows", "warn", " ".join([message, *doubts]), lines=tuple(named))


def _run(case: Case) -> Contribution:
    chosen = case.selection
    rows = _rows_used(
        case.fit.frame, chosen.excluded, chosen.reading, len(chosen.with_excluded.lines)
    )
    checked = as_finding("cross_check", case.result.cross_check)
    if not case.fit.coefficients:
        checked = not_assessed(checked.code, checked.message)
    return Contribution(findings=[rows, checked])


FEATURE = Analysis(run=_run)
