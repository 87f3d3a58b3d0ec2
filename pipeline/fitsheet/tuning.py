"""Settings for a process that is fitsheet's own: the command or a worker, never a caller's."""

import gc
import os
from importlib import import_module
from types import ModuleType
from typing import Any

_YOUNG_OBJECTS = 200_000  # Collecting cycles more often costs a fifth of a report's time.


def tune_process() -> None:
    gc.set_threshold(_YOUNG_OBJECTS, 4, 4)
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # Or it reads every package's entry points.


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def defer_numpy_tools() -> None:
    """SciPy copies each of NumPy's attributes, and so would load a Fortran compiler's front end."""
    numpy = vars(import_module("numpy"))
    for name in ("f2py", "testing"):
        numpy.setdefault(name, _Deferred(f"numpy.{name}"))
