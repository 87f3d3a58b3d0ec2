"""Finding rows of totals, means and the like, without mistaking a sample called "Max" for one."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from fitsheet.formula.names import fold
from fitsheet.load.locate import Location
from fitsheet.load.numbers import looks_numeric
from fitsheet.load.sheet import Block
from fitsheet.numerics.wide import Floats, Integers, Mask

Statistic = Callable[[Floats], float]


def _sd(values: Floats) -> float:
    return float(values.std(ddof=1))


def _cv(values: Floats) -> float:
    return 100 * _sd(values) / float(values.mean() or 1)


# The words, the statistic that they promise, and whether data could bear the same name.
_KINDS: tuple[tuple[str, Statistic | None, bool], ...] = (
    (
        r"mean|average|avg|ave|mittel(?:wert)?|moyenne|promedio|média|gemiddelde|平均值?",
        np.mean,
        False,
    ),
    (
        r"(?:st|std|standard)[. ]*dev(?:iation)?(?:\.[sp])?|stabw|standardabweichung|[ée]cart.type",
        _sd,
        False,
    ),
    (
        r"%? ?r\.?s\.?d|% ?cv|cv ?%|c\.v|coeff?(?:icient)?\.? of var\w*|rel\.? std\.? dev",
        _cv,
        False,
    ),
    (r"(?:grand |sub.?)total|totals|summe|gesamt|合计", np.sum, False),
    (r"slope|(?:y.)?intercept|r\^?2|r.?squared?|rsq|variance|sem|std[. ]*err(?:or)?", None, False),
    (r"total|sum|somme|suma|σ", np.sum, True),
    (r"s\.?d\.?|std|s", _sd, True),
    (r"cv", _cv, True),
    (r"se", lambda values: _sd(values) / len(values) ** 0.5, True),
    (r"media|mw", np.mean, True),
    (r"median", np.median, True),
    (r"min(?:imum)?", np.min, True),
    (r"max(?:imum)?", np.max, True),
    (r"range", np.ptp, True),
    (r"n|count|number|anzahl", len, True),
)
_TAIL = r"(?: values?)?[ .:=]*(?:%|\(.*\)|\[.*\])?[ :]*"
_LABELS = [(re.compile(f"(?:{words}){_TAIL}"), how, common) for words, how, common in _KINDS]
# Subtotals carry their group's name, as in "Batch A Average", so they must prove themselves.
_LABELS += [
    (re.compile(f".+ (?:{words})|(?:{words}) .+"), statistic, True)
    for words, statistic in (
        ("mean|average|avg", np.mean),
        ("total|sum", np.sum),
        ("sd|stdev", _sd),
    )
]
_WORDS = "|".join(words for words, _, _ in _KINDS)
# A quick first pass over whole lines, which must not match the likes of "n.d." or "S-1".
_SEARCH = (
    rf'(?:^|[^\pL\pN.])(?:{_WORDS}|r²){_TAIL}(?:$|[\n\t;,|"]| [-+\d])'
    r"|\b(?:mean|average|avg|total|sum|sd|stdev)\b"
)
_CHECKED = 20  # Rows with one label that are checked against the data.
_AGREEMENT = 0.02


def find_summaries(
    table: Location, block: Block, measured: Mapping[int, Floats], is_data: Mask
) -> dict[int, tuple[str, bool]]:
    """Return the label of each summary row, and whether it might have been data after all."""
    rows = np.flatnonzero(np.isin(block.lines, table.sheet.search([_SEARCH])) & is_data)
    labelled = _labelled_rows(table, block, rows.tolist())
    if not labelled:
        return {}
    plain = is_data.copy()  # The rows that a summary could summarise.
    for found in labelled.values():
        plain[found] &= 2 * len(found) > is_data.sum()
    rows = np.flatnonzero(plain)
    tail, starts = int(rows.max(initial=-1)), np.flatnonzero(np.diff(rows, prepend=-2) > 1)

    summaries: dict[int, tuple[str, bool]] = {}
    undecided = []
    for (column, label), found in labelled.items():
        statistic, ambiguous = _kind(label) or (None, True)
        proofs = [_agrees(statistic, row, measured, rows, starts) for row in found[:_CHECKED]]
        closing = len(found) == 1 and found[0] > tail
        leading = column not in block.columns and not any(table.row(block.lines[found[0]])[:column])
        if (
            column in measured
            or all(proofs)
            or (not ambiguous and (closing or np.mean(proofs) > 0.5))
        ):
            summaries |= dict.fromkeys(found, (label, False))
        elif (leading and not ambiguous) or (
            closing and fold(label).strip(": ") in ("total", "sum")
        ):
            summaries |= dict.fromkeys(found, (label, True))
        else:
            undecided.append((label, found))
    # SD and n under a mean are summaries too, even if they were worked out in another way.
    for label, found in undecided:
        if all(row - 1 in summaries for row in found) and (len(found) > 1 or found[0] > tail):
            summaries |= dict.fromkeys(found, (label, False))
    return summaries


def _kind(label: str) -> tuple[Statistic | None, bool] | None:
    text = fold(label)
    for pattern, statistic, ambiguous in _LABELS:
        if pattern.fullmatch(text):
            return statistic, ambiguous
    return None


def _labelled_rows(
    table: Location, block: Block, rows: list[int]
) -> dict[tuple[int, str], list[int]]:
    is_label: dict[str, bool] = {}
    found = defaultdict(list)
    for row in rows:
        for column, cell in enumerate(table.row(int(block.lines[row]))):
            if cell and not looks_numeric(cell):
                if cell not in is_label:
                    is_label[cell] = len(cell) < 60 and _kind(cell) is not None
                if is_label[cell]:
                    found[column, cell.strip()].append(row)
    return found


def _agrees(
    statistic: Statistic | None,
    row: int,
    measured: Mapping[int, Floats],
    plain: Integers,
    starts: Integers,
) -> bool:
    """Say whether a row holds the statistic of the run just above it, or of all rows above it.

    `starts` has the positions in `plain` at which its runs begin.
    """
    end = int(np.searchsorted(plain, row))
    if statistic is None or end < 2:
        return False
    for rows in (plain[starts[np.searchsorted(starts, end) - 1] : end], plain[:end]):
        verdicts = []
        for values in measured.values():
            source = values[rows][~np.isnan(values[rows])]
            if len(source) > 1 and not np.isnan(values[row]):
                expected = statistic(source)
                close = abs(values[row] - expected) <= _AGREEMENT * min(
                    abs(expected), np.ptp(source)
                )
                # Replicates' nominal value is often repeated beside their summary.
                if np.ptp(source) or values[row] != source[0]:
                    verdicts.append(close or _rounds_to(expected, values[row]))
        if verdicts and all(verdicts):
            return True
    return False


def _rounds_to(exact: float, printed: float) -> bool:
    decimals = len(np.format_float_positional(printed).partition(".")[2])
    return bool(abs(exact - printed) <= 0.5001 * 10.0**-decimals)
