"""Timing whole processes, and the peak memory of each with all its children."""

import contextlib
import shutil
import statistics
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

FITSHEET = Path(sys.executable).with_name("fitsheet")


@dataclass
class Cost:
    seconds: float
    total_mb: float  # Resident memory, summed over the processes.
    largest_mb: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.total_mb:,.0f} MB"


def measure(*command, codes=(0, 1)):
    started, peaks, done = time.perf_counter(), [0, 0], threading.Event()
    process = psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )

    def watch():
        while not done.wait(min(0.05 + (time.perf_counter() - started) / 50, 1)):
            with contextlib.suppress(psutil.Error):
                sizes = [
                    p.memory_info().rss / 1e6 for p in (process, *process.children(recursive=True))
                ]
                peaks[:] = max(peaks[0], sum(sizes)), max(peaks[1], *sizes)

    threading.Thread(target=watch).start()
    errors = process.communicate()[1]
    seconds = time.perf_counter() - started
    done.set()
    if process.returncode not in codes:
        raise SystemExit(f"{command} exited with {process.returncode}:\n{errors.decode()[-2000:]}")
    return Cost(seconds, *peaks)


def fresh_run(config, *options, program=FITSHEET):
    shutil.rmtree(config.with_name("out"), ignore_errors=True)
    return rerun(config, *options, program=program)


def rerun(config, *options, program=FITSHEET):
    return measure(program, "run", config, "--out", config.with_name("out"), *options)


def side_by_side(repeats, *runs):
    """Take turns, so that a slow spell on the machine falls on each alike. Return the medians."""
    rounds = [[run() for run in runs] for _ in range(repeats)]
    return [
        Cost(
            statistics.median(c.seconds for c in costs),
            max(c.total_mb for c in costs),
            max(c.largest_mb for c in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]


def call(function):
    started = time.perf_counter()
    function()
    return Cost(time.perf_counter() - started, 0, 0)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
