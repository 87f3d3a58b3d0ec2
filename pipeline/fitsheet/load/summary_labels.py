"""The words that label a total, a mean and the like, and the numbers that each promises."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fitsheet.arrays import Floats
from fitsheet.formula.names import fold

Statistic = Callable[[Floats], float]


@dataclass(frozen=True, slots=True)
class Promise:
    """Any of its statistics bears a label out."""

    of_column: tuple[Statistic, ...] = ()
    of_line: tuple[Callable[[Floats, Floats], float], ...] = ()
    common: bool = False  # Data could bear the same name.
    exact: bool = False  # It does not move when the cells above are rounded.
    steady: bool = False  # It moves no more than they do.
    named: bool = False  # It carries the name of what it summarises, as Std1_avg does.
    rough: bool = False  # Any number among the cells will do.
    apart: bool = False  # Nothing proves it: it is data unless it stands apart, below the table.


def _sd(values: Floats) -> float:
    return float(values.std(ddof=1))


def _r(x: Floats, y: Floats) -> float:
    return float(np.corrcoef(x, y)[0, 1])


def _slope(x: Floats, y: Floats) -> float:
    return _r(x, y) * _sd(y) / _sd(x)


_MEAN, _SUM, _SD = Promise((np.mean,), steady=True), Promise((np.sum,)), Promise((_sd, np.std))
_CV = Promise((lambda v: 100 * _sd(v) / v.mean(), lambda v: _sd(v) / v.mean()))
_SE = Promise((lambda v: _sd(v) / len(v) ** 0.5,))
_R2 = Promise(of_line=(lambda x, y: _r(x, y) ** 2,), exact=True)
_PROMISES = {
    r"mean|average|avg|ave|mittel(?:wert)?|moyenne|promedio|média|gemiddelde|平均值?": _MEAN,
    r"(?:st|std|standard)[. ]*dev(?:iation)?(?:\.[sp])?": _SD,
    r"stabw|standardabweichung|[ée]cart.type": _SD,
    r"%? ?r\.?s\.?d|% ?cv|cv ?%|c\.v|coeff?(?:icient)?\.? of var\w*|rel\.? std\.? dev": _CV,
    r"(?:grand |sub.?)total|totals|summe|gesamt|合计": _SUM,
    r"sem|(?:std|standard)[. ]*err(?:or)?": _SE,
    r"variance": Promise((lambda v: _sd(v) ** 2, np.var)),
    r"slope": Promise(of_line=(_slope,)),
    r"(?:y.)?intercept": Promise(of_line=(lambda x, y: y.mean() - _slope(x, y) * x.mean(),)),
    r"r\^2|r.?squared?|rsq": _R2,
    r"r2": replace(_R2, common=True),
    r"total|sum|somme|suma|σ": replace(_SUM, common=True),
    r"s\.?d\.?|std|s": replace(_SD, common=True),
    r"cv": replace(_CV, common=True),
    r"se": replace(_SE, common=True),
    r"media|mw": replace(_MEAN, common=True),
    r"x̄|x.?bar|[ø⌀∅]": replace(_MEAN, common=True),
    r"overall": Promise((np.mean, np.sum), steady=True),
    r"l?lo[dq]|uloq|[mi]dl|(?:detection|quanti\w+) limit|limit of \w+": Promise(apart=True),
    r"median": Promise((np.median,), common=True, exact=True),
    r"min(?:imum)?": Promise((np.min,), common=True, exact=True),
    r"max(?:imum)?": Promise((np.max,), common=True, exact=True),
    r"range": Promise((np.ptp,), common=True),
    r"n|count|number|anzahl": Promise((len,), common=True, exact=True),
}
_TAIL = r"(?: values?)?[ .:=]*(?:%|\(.*\)|\[.*\])?[ :]*"
_LABELS = [(re.compile(f"(?:{words}){_TAIL}"), promise) for words, promise in _PROMISES.items()]
# Subtotals carry their group's name, as in "Batch A Average".
_LABELS += [
    (
        re.compile(rf".*[\d _(\[.:-](?:{words})[.)\]]?|(?:{words})[\d _(\[.:-].*"),
        replace(promise, common=True, named=promise is _MEAN),
    )
    for words, promise in (("mean|average|avg", _MEAN), ("total|sum", _SUM), ("sd|stdev", _SD))
]
_LETTERS = "a-zµÀ-ÖØ-öø-ɏα-ωа-я"  # All of \pL would take longer to compile than a file to read.
# A quick first pass over whole lines, which must not match the likes of "n.d." or "S-1".
SEARCH = (
    rf'(?:^|[^{_LETTERS}0-9²³.])(?:{"|".join(_PROMISES)}|r²){_TAIL}(?:$|[\n\t;,|"]| +[-+\d])'
    rf"|(?:^|[^{_LETTERS}])(?:mean|average|avg|total|sum|sd|stdev)(?:$|[^{_LETTERS}])"
)
# The cells worth trying: those that match as they stand, or of which `fold` changes more than case.
CANDIDATE = rf"(?i)^ ?(?:{'|'.join(pattern.pattern for pattern, _ in _LABELS)}) ?$|[^ -~]|  "


def promise_of(label: str) -> Promise | None:
    text = fold(label) if len(label) < 60 else ""
    return next((promise for pattern, promise in _LABELS if pattern.fullmatch(text)), None)
