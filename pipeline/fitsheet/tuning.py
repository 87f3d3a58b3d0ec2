"""What makes the interpreter quicker at our work. None of it changes a result."""

import gc
import os
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar

T = TypeVar("T")
_YOUNG_OBJECTS = 200_000  # Collecting cycles more often costs a fifth of a report's time.


def tune_process() -> None:
    """Only for the command's process or a worker, never a caller's."""
    gc.set_threshold(_YOUNG_OBJECTS, 4, 4)
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # Or it reads every package's entry points.


def with_room(work: Callable[[], T]) -> T:
    """Run what makes many objects in deep calls. Only one thread may, at a time."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], _YOUNG_OBJECTS))  # 0 is a caller's "never".
    try:
        return work()
    finally:
        gc.set_threshold(*before)


# CPython maps its frame stack in 16 KiB pieces, and unmaps each as the calls in it return. Page
# layout recurses across those edges thousands of times, at a tenth of a report's time. A frame of
# just over 512 KiB gets a 1 MiB piece, and the rest holds every deeper call.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**16 + 1)


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def defer_numpy_tools() -> None:
    """SciPy copies each of NumPy's attributes, and so would load a Fortran compiler's front end."""
    numpy = vars(import_module("numpy"))
    for name in ("f2py", "testing"):
        numpy.setdefault(name, _Deferred(f"numpy.{name}"))
