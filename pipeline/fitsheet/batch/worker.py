"""How a worker process is set up and tuned. None of this touches the process that starts it."""

import gc
import multiprocessing
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from fitsheet.tuning import defer_numpy_tools, tune_process

T = TypeVar("T")
JOBS_PER_WORKER = 500  # Then it is replaced, since a PDF in a lab's own look leaks 0.14 MB.
_BLAS_THREADS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def prepare(scratch: str | None) -> None:
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    # WeasyPrint unpacks fonts there, and a killed worker cannot tidy up.
    tempfile.tempdir = scratch
    # Without Pango, WeasyPrint prints advice of its own among the command's results.
    sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    tune_process()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    defer_numpy_tools()


def call(function: Callable[..., T], *arguments: Any) -> T:
    modules = len(sys.modules)
    try:
        return function(*arguments)
    finally:
        if len(sys.modules) > modules + 100:
            gc.freeze()  # What was just imported stays for good, so later collections can skip it.


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
