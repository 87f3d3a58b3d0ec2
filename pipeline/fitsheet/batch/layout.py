"""The names that the output folder keeps for itself."""

from pathlib import Path

from fitsheet.stages import UNKNOWNS

STATE = ".fitsheet"
SUPERSEDED = "superseded"
INDEX = "index"
SUMMARY = "summary.csv"
RESERVED_NAMES = (INDEX,)


def is_output(path: Path, out: Path) -> bool:
    """Say whether a path within an output folder has a name that we write there."""
    ours = path.parent == out and path.name in (SUPERSEDED, SUMMARY)
    return ours or path.name.endswith((f".{UNKNOWNS}", ".pdf", ".html", ".json"))
