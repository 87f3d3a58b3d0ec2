"""One figure of a fit across many files, so that drift shows."""

from collections.abc import Sequence

import numpy as np

from fitsheet.plots import marks
from fitsheet.results.chart import Axis, Chart, Mark

_JOINED = 100


def trend_chart(
    name: str, values: Sequence[float | None], files: Sequence[str], failed: Sequence[bool]
) -> Chart:
    x, y = np.arange(1.0, len(values) + 1), np.array(values, dtype=np.float64)
    bad = np.flatnonzero(failed)[: marks.DENSE]
    return Chart(
        place="residuals",
        title=name,
        caption="",
        x=Axis(f"Files in order, {files[0]} to {files[-1]}", counts=True),
        y=Axis(""),
        marks=(
            marks.line("confidence", x[[0, -1]], [float(np.nanmedian(y))] * 2),
            *([marks.line("frame", x, y)] if len(x) <= _JOINED else []),
            *marks.scatter(x, y),
            Mark("dots", "flagged", x[bad], y[bad]),
        ),
        legend=(("confidence", "Median"), *([("flagged", "Failed")] if len(bad) else [])),
    )
