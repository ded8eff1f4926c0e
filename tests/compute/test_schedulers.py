"""Real schedulers, workers and drivers, all on loopback, and real kills."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dask
import psutil
import pytest

from sabatier import InputError
from sabatier.core.cluster import cluster
from sabatier.core.parallel import parallel_map
from tests.compute.probe import until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def process(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as started:
        try:
            yield started
        finally:
            started.kill()


@pytest.fixture
def address(study, tmp_path):
    """That of a scheduler with two workers, which nothing restarts."""
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        stack.enter_context(process("dask", "scheduler", "--port", 0, "--scheduler-file", file, *LOOPBACK))
        for _ in range(2):
            worker = ["worker", "--scheduler-file", file, "--nthreads", 1, "--no-nanny", *LOOPBACK]
            stack.enter_context(process("dask", *worker))
        until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"]


def driver(study, *options):
    return process("sabatier", *study.arguments, *options, "--json")


def answer(started):
    return json.loads(started.communicate(timeout=90)[0])


def stalled(study, name):
    """Wait until a structure is in the middle of its relaxation, and return the process that has it."""
    (mark,) = until(lambda: list(study.desk.glob(f"waiting-{name}-*")))
    return int(mark.name.rpartition("-")[2])


def repeats(study):
    return [name for (name, _), count in Counter(study.calculations()).items() if count > 1]


def test_a_killed_workers_run_goes_on_at_the_other(study, address):
    (order := study.desk / "wait-t2").touch()
    with driver(study, "--scheduler", address) as started:
        os.kill(stalled(study, "t2"), signal.SIGKILL)
        order.unlink()
        assert answer(started)["done"] == 6
    # It starts again from its last whole step, and not from the beginning.
    steps = [step for step in study.calculations() if step[0] == "t2"]
    assert repeats(study) == ["t2"]
    assert steps[0] != steps[1] == steps[2]


def test_a_killed_driver_loses_nothing_and_two_drivers_repeat_nothing(study, address):
    (order := study.desk / "wait-t0").touch()
    with driver(study, "--scheduler", address, "--only", "t0") as first:
        stalled(study, "t0")
        first.kill()
    # The worker still has its run, and new drivers must neither redo it nor leave without it.
    with driver(study, "--scheduler", address) as second, driver(study) as third:
        until(lambda: any(name == "t5" for name, _ in study.calculations()))
        assert second.poll() is third.poll() is None
        order.unlink()
        answers = [answer(second), answer(third)]
    assert [found["done"] for found in answers] == [6, 6]
    assert answers[0]["runs"] == answers[1]["runs"]
    assert repeats(study) == []


def test_a_driver_says_so_when_its_scheduler_dies(study, address):
    (study.desk / "wait-t0").touch()
    command = [sys.executable, "-m", "sabatier", *study.arguments, "--scheduler", address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as started:
        stalled(study, "t0")
        next(child for child in psutil.Process().children() if "scheduler" in child.cmdline()).kill()
        assert "The Dask scheduler is gone" in started.communicate(timeout=90)[1]
    assert started.returncode == 1


def test_sigterm_to_the_driver_alone_ends_its_busy_workers(study):
    (study.desk / "wait-t0").touch()
    with driver(study, "--workers", 2) as started:
        worker = psutil.Process(stalled(study, "t0"))
        started.terminate()
        assert started.wait(timeout=90) == 128 + signal.SIGTERM
    assert not worker.is_running()


def test_local_workers_stay_on_loopback_and_outlive_a_run_that_kills_them(study, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    (order := study.desk / "wait-t0").touch()
    (study.desk / "die-t3").touch()
    with driver(study, "--workers", 2) as started:
        stalled(study, "t0")
        family = [psutil.Process(started.pid), *psutil.Process(started.pid).children(recursive=True)]
        hosts = {
            socket.laddr.ip
            for member in family
            for socket in _sockets(member)
            if socket.status == psutil.CONN_LISTEN
        }
        order.unlink()
        runs = answer(started)["runs"]
    assert hosts == {"127.0.0.1"}
    assert [run["status"] for run in runs] == ["done", "done", "done", "failed", "done", "done"]
    assert "worker died" in runs[3]["problem"]


def _sockets(member):
    try:
        return member.net_connections()
    except psutil.NoSuchProcess:
        return []


def test_a_script_needs_no_main_guard_and_other_maps_use_the_cluster(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os\n"
        "from sabatier.core import parallel\n"
        "from sabatier.core.cluster import cluster\n"
        "parallel.TRIAL_SECONDS = parallel.WORTH_SECONDS = 0\n"
        "with cluster(workers=1) as client:\n"
        "    used = list(parallel.parallel_map(lambda _: os.getpid(), range(4)))\n"
        "    print(client.scheduler.address[:15], set(used[1:]) == set(client.run(os.getpid).values()))\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=90, check=True)
    assert (done.stdout, done.stderr) == ("tls://127.0.0.1 True\n", "")


@pytest.fixture
def queue(study, tmp_path, monkeypatch):
    """Stand-ins for the commands of SLURM and PBS that run a job here, and settings that use them."""
    tools = tmp_path / "bin"
    tools.mkdir()
    submit = 'grep -q refused "$1" && { echo no such queue >&2; exit 1; }\n'
    submit += f'cp "$1" {tools}/job-$$\nsetsid bash {tools}/job-$$ >/dev/null 2>&1 &\necho $!\n'
    for names, text in ((["sbatch", "qsub"], submit), (["scancel", "qdel"], 'kill -9 -- "-$1"\n')):
        for name in names:
            (tools / name).write_text(f"#!/bin/bash\n{text}")
            (tools / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")
    with Path(study.arguments[-1]).open("a") as file:
        file.write(
            '[queue]\ncores = 32\nmemory = "8GB"\nwalltime = "04:00:00"\n'
            f'shared_temp_directory = "{tmp_path}"\n'
            'scheduler_options = {host = "127.0.0.1"}\nworker_extra_args = ["--host", "127.0.0.1"]\n'
        )
    return tools


@pytest.mark.parametrize(("name", "booking"), [("slurm", "--cpus-per-task=32"), ("pbs", "ncpus=32")])
def test_a_queues_job_books_all_cores_for_one_calculation(study, queue, name, booking):
    with driver(study, "--scheduler", name, "--workers", 1) as started:
        assert answer(started)["done"] == 6
    (script,) = (path.read_text() for path in queue.glob("job-*"))
    assert booking in script
    assert "04:00:00" in script
    assert "tls://127.0.0.1" in script
    assert script.rpartition("--nthreads")[2].split()[0] == "1"


def test_a_job_that_the_queue_refuses_is_reported_at_once(study, queue):
    with Path(study.arguments[-1]).open("a") as file:
        file.write('queue = "refused"\n')
    command = [sys.executable, "-m", "sabatier", *study.arguments, "--scheduler", "slurm"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90, check=False)
    assert done.returncode == 1
    assert "no such queue" in done.stderr
    assert "Traceback" not in done.stderr, done.stderr


def test_an_address_that_is_none_is_refused():
    with pytest.raises(InputError, match="No Dask scheduler answers at nonsense://"), cluster("nonsense://"):
        list(parallel_map(abs, [1]))
    assert dask.config.get("scheduler", None) is None
