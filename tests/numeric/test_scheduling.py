import itertools
import signal
import sys
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from numeric import expect

SETTINGS = [{"samples": 100_001}, {"samples": 2**16, "method": "rqmc"}, {"tol": 0.01}]


def bits(g=np.cos, **settings):
    found = [expect(g, 2, seed=5, **own, **settings) for own in SETTINGS]
    return [(one.mean.tobytes(), one.stderr.tobytes(), one.samples) for one in found]


class Backwards(Executor):
    """Runs nothing until a result is wanted, and then the latest task first."""

    def __init__(self):
        self.waiting, self.futures, self.most = [], [], 0

    def submit(self, task):
        future = Future()
        future.result = lambda: self._run() or Future.result(future)
        self.futures.append(future)
        self.waiting.append((future, task))
        self.most = max(self.most, len(self.waiting))
        return future

    def _run(self):
        while self.waiting:
            future, task = self.waiting.pop()
            future.set_result(task())


def test_the_workers_change_no_bit():
    with ThreadPoolExecutor(3) as threads:
        others = [{}, {"workers": 5}, {"executor": threads}, {"executor": Backwards()}]
        assert [bits(**other) for other in others] == [bits(workers=1)] * len(others)


def test_processes_change_no_bit():
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        assert bits(executor=processes) == bits()


@pytest.mark.slow
def test_a_dask_cluster_changes_no_bit_and_passes_an_exception_on():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        executor = client.get_executor()
        with pytest.raises(ZeroDivisionError):
            expect(lambda e: 1 / 0, 1, 10**12, executor=executor, workers=2)
        assert bits(lambda e: np.cos(e), executor=executor) == bits()


def test_few_tasks_are_in_flight_and_an_exception_cancels_them():
    executor = Backwards()
    with pytest.raises(ZeroDivisionError):
        expect(lambda e: 1 / 0, 1, 10**15, workers=3, executor=executor)
    assert 3 < executor.most <= 7
    assert all(future.cancelled() for future in executor.futures)


def test_the_workers_run_at_the_same_time():
    meeting = threading.Barrier(3, timeout=60)
    assert expect(lambda e: np.full(len(e), meeting.wait()), 1, 3 * 2**14, workers=3).mean == 1


def ended(threads):
    for thread in threads:
        thread.join(60)
    return not any(thread.is_alive() for thread in threads)


def test_an_exception_surfaces_and_leaves_no_thread():
    calls, threads = itertools.count(), set()

    def g(normals):
        threads.add(threading.current_thread())
        return {}["missing"] if next(calls) == 5 else normals

    with pytest.raises(KeyError, match="missing"):
        expect(g, 1, 10**15, workers=2)
    assert not any(thread.is_alive() for thread in threads)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no signals for threads")
def test_an_interrupt_stops_the_workers_at_their_next_block():
    calls, threads, caught = itertools.count(), set(), threading.Event()

    def g(normals):
        threads.add(threading.current_thread())
        if (call := next(calls)) == 10:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        if call >= 10:
            caught.wait(60)
        return normals

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            expect(g, 1, 10**15, workers=2)
    finally:
        caught.set()
        signal.signal(signal.SIGINT, previous)
    assert ended(threads)
    assert next(calls) <= 12


def test_blas_has_one_thread_until_the_call_ends():
    def blas_threads():
        return {one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas"}

    seen = set()
    with threadpool_limits(2, "blas"):
        if (before := blas_threads()) != {2}:
            pytest.skip("this BLAS has no threads to limit")
        expect(lambda e: seen.update(blas_threads()) or e, 1, 2**16, workers=2)
        assert (seen, blas_threads()) == ({1}, before)


def test_the_workers_follow_the_callers_floating_point_settings():
    with np.errstate(invalid="raise"), pytest.raises(FloatingPointError):
        expect(np.sqrt, 1, 2**16, workers=2)
