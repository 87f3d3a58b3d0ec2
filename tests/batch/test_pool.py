import gc
import os
import signal
import sys
import time

import psutil
import pytest

from fitsheet.batch.pool import Pool, start_method


@pytest.fixture
def pool():
    pool = Pool(1, start_method(), None, 60)
    yield pool
    pool.close()


@pytest.mark.parametrize("pause", [0, 0.5], ids=["unnoticed", "noticed"])
def test_a_pool_outlives_the_death_of_its_idle_worker(pool, pause):
    first = pool.result(pool.submit(os.getpid))
    psutil.Process(first).kill()
    time.sleep(pause)
    assert pool.result(pool.submit(pow, 2, 5)) == 32


def test_a_task_that_kills_its_worker_is_not_run_again(pool):
    outcome = pool.result(pool.submit(signal.raise_signal, signal.SIGKILL))
    assert "worker process died (code -9)" in outcome.error


def test_workers_are_tuned_and_their_parent_is_not(pool):
    assert pool.result(pool.submit(gc.get_threshold))[0] > 100_000 > gc.get_threshold()[0]


def test_workers_that_cannot_start_are_an_error_not_a_hang(monkeypatch, pool):
    monkeypatch.setattr(pool, "_options", (1, 1, sys.exit, [1], start_method()))
    pool.close()
    assert "No worker process could be started" in pool.result(pool.submit(pow, 2, 5)).error


def test_tasks_that_were_queued_when_the_pool_broke_are_all_run(pool):
    large = bytes(10**6)  # More than a pipe holds, so the later ones wait in the queue.
    first = psutil.Process(pool.result(pool.submit(os.getpid)))
    first.suspend()
    futures = [pool.submit(len, large) for _ in range(3)]
    first.kill()
    assert [pool.result(future) for future in futures] == [10**6] * 3
