"""fitsheet turns lab data into regression reports that a reviewer can sign."""

from typing import TYPE_CHECKING, Any

from fitsheet.errors import FitsheetError
from fitsheet.version import VERSION as __version__

if TYPE_CHECKING:
    from fitsheet.api.batch import run
    from fitsheet.api.single import Result, fit

__all__ = ["FitsheetError", "Result", "__version__", "fit", "run"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without the numerical libraries."""
    from importlib import import_module

    if name not in ("fit", "Result", "run"):
        raise AttributeError(f"module 'fitsheet' has no attribute {name!r}")
    return getattr(import_module(f"fitsheet.api.{'batch' if name == 'run' else 'single'}"), name)
