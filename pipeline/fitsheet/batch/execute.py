"""Running jobs on this machine's cores or on a Dask cluster, behind one interface."""

import itertools
import multiprocessing
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

from fitsheet.batch.job import Job, Outcome, first_half, run_job, second_half, warm_renderer
from fitsheet.batch.pool import Pool, start_method
from fitsheet.errors import ConfigError
from fitsheet.formats import has_pages

T = TypeVar("T")
_CONNECT_SECONDS = 20
_dask_thread = threading.local()


class Local:
    """Processes start on first use, so a run with nothing to do starts none."""

    def __init__(self, size: int, scratch: str | None, seconds: float) -> None:
        self.size, self.scratch, self.seconds = size, scratch, seconds
        self._context = start_method()
        self._pools: list[Pool] = []

    def outcomes(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        if len(jobs) == 1 and self.size > 1 and has_pages(jobs[0].formats):
            yield jobs[0], self._in_halves(jobs[0])
        elif jobs:
            pool = self._start(min(self.size, len(jobs)))
            for job, future in _as_completed(
                lambda job: pool.submit(run_job, job), jobs, 3 * self.size, pool.answer_stranded
            ):
                yield job, pool.result(future)

    def call(self, function: Callable[..., T], *arguments: Any) -> T | Outcome:
        """Run one more task, where the renderer is most likely loaded already."""
        pool = self._pools[-1] if self._pools else self._start(1)
        return pool.result(pool.submit(function, *arguments))

    def close(self) -> None:
        for pool in self._pools:
            pool.close()

    def _in_halves(self, job: Job) -> Outcome:
        """Imports are most of a lone job, so a second core loads the renderer during the fit."""
        fitter, renderer = self._start(1), self._start(1)
        drafting = fitter.submit(first_half, job)
        renderer.submit(warm_renderer, job)
        if isinstance(draft := fitter.result(drafting), Outcome):
            return draft
        rendering = renderer.submit(second_half, job, draft)
        fitter.close()
        return renderer.result(rendering)

    def _start(self, size: int) -> Pool:
        self._pools.append(Pool(size, self._context, self.scratch, self.seconds))
        return self._pools[-1]


class Cluster(Local):
    """Jobs go to Dask; the index is still made here."""

    def __init__(self, address: str, scratch: str | None, seconds: float) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ConfigError(
                "--scheduler needs Dask.", "Install fitsheet with its `dask` extra."
            ) from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ConfigError(f"No Dask scheduler answers at {address}: {error}") from None
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            self._client.close()
            raise ConfigError(f"The scheduler at {address} has no workers.") from None
        super().__init__(sum(self._client.nthreads().values()), scratch, seconds)

    def outcomes(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        executor = self._client.get_executor(pure=False)

        def submit(job: Job) -> "Future[Outcome]":
            future: Future[Outcome] = executor.submit(_on_dask_worker, job, self.seconds)
            return future

        finished = set()
        try:
            for job, future in _as_completed(submit, jobs, 4 * self.size, self._has_workers):
                finished.add(job.item.name)
                if future.cancelled() or future.exception():
                    cause = "cancelled" if future.cancelled() else type(future.exception()).__name__
                    yield job, Outcome(error=f"The cluster could not run it ({cause}).")
                else:
                    yield job, future.result()
        except OSError:
            lost = Outcome(error="The cluster was lost before it ran.")
            yield from ((job, lost) for job in jobs if job.item.name not in finished)

    def close(self) -> None:
        self._client.close()
        super().close()

    def _has_workers(self) -> None:
        """Raise OSError if the scheduler or all its workers have gone."""
        if self._client.status != "running":
            raise ConnectionError
        self._client.wait_for_workers(1, timeout=3 * _CONNECT_SECONDS)


def _on_dask_worker(job: Job, seconds: float) -> Outcome:
    """Dask can neither stop a task nor survive its crash, so each thread keeps a process for it."""
    if getattr(_dask_thread, "pool", None) is None:
        from distributed import get_worker

        multiprocessing.current_process().daemon = False  # Or it may have no children.
        # Dask clears its worker's folder, and with it whatever a killed helper left.
        _dask_thread.pool = Pool(1, start_method(), get_worker().local_directory, seconds)
    pool: Pool = _dask_thread.pool
    pool.seconds = seconds
    return pool.result(pool.submit(run_job, job))


def _as_completed(
    submit: Callable[[Job], "Future[Outcome]"],
    jobs: Sequence[Job],
    window: int,
    when_quiet: Callable[[], None],
) -> Iterator[tuple[Job, "Future[Outcome]"]]:
    """Keep only `window` jobs in flight, so that memory does not grow with the batch."""
    queue = iter(jobs)
    running: dict[Future[Outcome], Job] = {}
    while True:
        running |= {submit(job): job for job in itertools.islice(queue, window - len(running))}
        if not running:
            return
        done, _ = wait(running, _CONNECT_SECONDS, FIRST_COMPLETED)
        if not done:
            when_quiet()
        yield from ((running.pop(future), future) for future in done)
