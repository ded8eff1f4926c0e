import os
import signal
import subprocess
import sys

import dask
import pytest

from sabatier import InputError
from sabatier.core import parallel
from sabatier.core.parallel import parallel_map


@pytest.fixture
def every_job_is_long(monkeypatch):
    monkeypatch.setattr(parallel, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(parallel, "WORTH_SECONDS", 0)


def test_a_short_job_stays_here_and_reports_progress():
    seen = []
    results = parallel_map(lambda n: (n, os.getpid()), range(3), progress=lambda *step: seen.append(step))
    assert list(results) == [(n, os.getpid()) for n in range(3)]
    assert seen == [(1, 3), (2, 3), (3, 3)]


@pytest.mark.usefixtures("every_job_is_long")
def test_a_long_job_moves_to_other_processes_and_keeps_its_order():
    numbers, processes = zip(*parallel_map(lambda n: (n, os.getpid()), range(50)), strict=True)
    assert numbers == tuple(range(50))
    assert os.getpid() not in processes[1:]


@pytest.mark.usefixtures("every_job_is_long")
def test_the_callers_scheduler_runs_little_ahead_of_the_reader():
    started = []
    with dask.config.set(scheduler="synchronous"):
        results = parallel_map(started.append, range(100_000))
        next(results), next(results)
        results.close()
    assert 2 <= len(started) < 20_000


def test_a_workers_error_keeps_its_type():
    def refuse(number):
        if number:
            raise InputError("not this one")

    with pytest.raises(InputError, match="not this one"):
        list(parallel_map(refuse, range(3), workers=2))


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from sabatier.core.parallel import parallel_map\n"
        "def square(n): return n * n\n"
        "print(sum(parallel_map(square, range(10), workers=2)))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60, check=True)
    assert (done.stdout, done.stderr) == ("285\n", "")


def test_no_workers_is_refused():
    with pytest.raises(InputError, match="1 or more"):
        list(parallel_map(abs, [1], workers=0))


def test_a_killed_worker_gives_a_message():
    with pytest.raises(InputError, match="Give fewer --workers"):
        list(parallel_map(os._exit, [1, 1], workers=2, are_long=True))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_busy_workers_end_with_their_driver(stop):
    script = (
        "import signal, time\n"
        "from sabatier.core.parallel import parallel_map\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def work(seconds): print('busy', flush=True); time.sleep(seconds)\n"
        "list(parallel_map(work, [90, 90], workers=2, are_long=True))\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as driver:
        assert driver.stdout.readline().startswith("busy")
        driver.send_signal(stop)
        driver.communicate(timeout=45)  # The pipe closes only when the last worker has gone.
