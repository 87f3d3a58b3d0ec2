"""Worker processes that can crash or overrun at the cost of one job, and never outlive the run."""

import gc
import multiprocessing
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Any, TypeVar

import pebble

from fitsheet.batch.job import Outcome

T = TypeVar("T")
_JOBS_PER_WORKER = 500  # Then it is replaced, since each PDF leaves about 0.14 MB behind.
_YOUNG_OBJECTS = 200_000  # Collecting cycles more often costs a fifth of a report's time.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Unguarded(SpawnProcess):
    """Starts without re-running the caller's script, which need not guard its __main__."""

    def start(self) -> None:
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main


class _Spawn(SpawnContext):
    Process = _Unguarded


def start_method() -> Any:
    """Fork only a process that is still bare: a child can hang in its parent's BLAS or Pango."""
    bare = sys.platform == "linux" and "numpy" not in sys.modules and threading.active_count() == 1
    return multiprocessing.get_context("fork") if bare else _Spawn()


class Pool:
    def __init__(self, size: int, context: Any, scratch: str | None, seconds: float) -> None:
        pebble.CONSTS.sleep_unit = 0.01  # Its default adds tenths of a second to every run.
        self.seconds = seconds
        self._pool = pebble.ProcessPool(size, _JOBS_PER_WORKER, _prepare_worker, [scratch], context)

    def submit(self, function: Callable[..., T], *arguments: Any) -> "Future[T]":
        return self._pool.schedule(_call, [function, *arguments], timeout=self.seconds)

    def result(self, future: "Future[T]") -> T | Outcome:
        try:
            return future.result()
        except TimeoutError:
            return Outcome(
                error=f"It was stopped at the time limit of {self.seconds:g} s. Raise --timeout."
            )
        except pebble.ProcessExpired as error:
            return Outcome(
                error=(
                    f"Its worker process died (code {error.exitcode}), perhaps for lack of memory."
                )
            )

    def close(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()


def _prepare_worker(scratch: str | None) -> None:
    for variable in (
        "OPENBLAS_NUM_THREADS",
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ):
        os.environ[variable] = "1"
    tempfile.tempdir = (
        scratch  # WeasyPrint unpacks fonts there, and a killed worker cannot tidy up.
    )
    gc.set_threshold(_YOUNG_OBJECTS, 4, 4)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(function: Callable[..., T], *arguments: Any) -> T:
    modules = len(sys.modules)
    try:
        return function(*arguments)
    finally:
        if len(sys.modules) > modules + 100:
            gc.freeze()  # What was just imported stays for good, so later collections can skip it.


# CPython maps its frame stack in 16 KiB pieces, and unmaps each as the calls in it return. Page
# layout recurses across those edges thousands of times, which costs a tenth of a report's time.
# A frame of just over 512 KiB gets a 1 MiB piece, and the rest of it holds every deeper call.
_call.__code__ = _call.__code__.replace(co_stacksize=2**16 + 1)
