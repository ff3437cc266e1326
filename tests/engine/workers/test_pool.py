import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from derive.engine.workers import Crew, WorkerError, renew
from derive.errors import InputError, InternalError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
ROOT = Path(__file__).parents[3]
PATIENCE = 60


def call(task, *arguments, timeout=PATIENCE):
    return Crew().call(f"tests.engine.workers.tasks:{task}", *arguments, timeout=timeout)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_a_worker_stays_warm():
    assert call("pid") == call("pid") != os.getpid()


def test_only_a_worker_that_has_served_long_is_renewed(monkeypatch):
    pid = call("pid")
    monkeypatch.setattr("derive.engine.workers.pool._LONG_SERVICE", 10**6)
    renew()
    assert call("pid") == pid
    monkeypatch.setattr("derive.engine.workers.pool._LONG_SERVICE", 0)
    renew()
    assert not is_running(pid) and is_running(call("pid"))


def test_an_overrun_in_c_code_is_killed_from_any_thread(tmp_path):
    note = tmp_path / "pid"
    with ThreadPoolExecutor() as threads, pytest.raises(TimeoutError):
        threads.submit(call, "hog", str(note), timeout=0.3).result()
    assert not is_running(note.read_text())


def test_an_overrun_in_python_is_interrupted_and_the_worker_retires():
    assert not is_running(call("spin"))


def test_an_idle_worker_that_died_is_replaced():
    first = call("pid")
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert call("pid") != first


@pytest.mark.parametrize(
    ("task", "error", "message"),
    [
        (["allocate"], WorkerError, "more than 2 GiB of memory"),
        (["abort"], WorkerError, "ended with signal 6: out of limbs"),
        (["fail", "other"], WorkerError, "failed with KeyError: 'the cause'"),
        (["fail", "input"], InputError, "^the cause$"),
        (["fail", "internal"], InternalError, "^the cause$"),
    ],
)
def test_a_failure_names_its_cause(task, error, message):
    with pytest.raises(error, match=message):
        call(*task)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_busy_worker_ends_with_its_parent(tmp_path, number):
    note = tmp_path / "pid"
    program = (
        "import signal, sys; from derive.engine.workers import Crew;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "Crew().call('tests.engine.workers.tasks:hog', sys.argv[1], timeout=300)"
    )
    command = [sys.executable, "-c", program, str(note)]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as parent:
        assert eventually(note.exists)
        parent.send_signal(number)
    assert eventually(lambda: not is_running(note.read_text()))


def test_stopping_a_crew_kills_its_workers(tmp_path):
    note, crew = tmp_path / "pid", Crew()
    with ThreadPoolExecutor() as threads:
        busy = threads.submit(
            crew.call, "tests.engine.workers.tasks:hog", str(note), timeout=PATIENCE
        )
        assert eventually(note.exists)
        crew.stop()
        assert isinstance(busy.exception(), WorkerError)
    assert not is_running(note.read_text())


def test_an_unguarded_script_on_stdin_and_its_forked_daemon_have_their_own_workers():
    program = """
import multiprocessing
from derive.engine.workers import Crew

def report():
    print(Crew().call("tests.engine.workers.tasks:pid", timeout=60), flush=True)

report()
daemon = multiprocessing.get_context("fork").Process(target=report, daemon=True)
daemon.start()
daemon.join()
report()
"""
    run = subprocess.run([sys.executable], input=program, cwd=ROOT, capture_output=True, text=True)
    first, daemons, last = run.stdout.split()
    assert first == last != daemons
    assert not is_running(first) and eventually(lambda: not is_running(daemons))


def test_a_job_that_fails_stops_its_crew():
    crew = Crew()
    assert list(crew.map(lambda n: 6 / n, [1, 2, 3])) == [6, 3, 2]
    with pytest.raises(ZeroDivisionError):
        list(crew.map(lambda n: 6 / n, [1, 0, 3]))
    with pytest.raises(WorkerError, match="stopped"):
        crew.call("tests.engine.workers.tasks:pid", timeout=60)
