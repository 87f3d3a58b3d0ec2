"""The pipeline in two halves, which import different libraries and so can start side by side.

`prepare` takes a file to a Draft: load, design, fit, diagnose, analyse and chart.
`render` takes a Draft to files: draw, HTML, PDF and JSON.
"""

from collections.abc import Collection

from fitsheet.errors import ConfigError, nearest

FORMATS = ("pdf", "html", "json")
UNKNOWNS = "unknowns.csv"  # The suffix of a calibration's further output.


def has_pages(formats: Collection[str]) -> bool:
    return "pdf" in formats or "html" in formats


def read_formats(text: str) -> tuple[str, ...]:
    wanted = [part.strip().lower() for part in text.split(",")]
    for name in wanted:
        if name not in FORMATS:
            raise ConfigError(
                f"There is no format {name!r}.", nearest(name, FORMATS) or "Use pdf, html or json."
            )
    return tuple(name for name in FORMATS if name in wanted)
