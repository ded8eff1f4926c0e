import os
import shlex
import sys

import pytest

from sabatier.workflows.run import run
from tests.compute.sets import trimers, write_set

# In place of GPAW: what the libraries that numpy loads would really use.
COUNT = "import numpy, threadpoolctl; print(max(p['num_threads'] for p in threadpoolctl.threadpool_info()))"
NAMES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def printed(tmp_path, monkeypatch, script, stated, workers=1):
    for name in NAMES:
        monkeypatch.setenv(name, "")  # so that it is restored, whatever Dask sets
        monkeypatch.delenv(name)
    if stated is not None:
        monkeypatch.setenv("OMP_NUM_THREADS", stated)
    folder = write_set(tmp_path / "set", trimers(workers))
    run(folder, "gpaw", command=shlex.join([sys.executable, "-c", script]), workers=workers)
    return [path.read_text().strip() for path in folder.glob("runs/*/*/relax/gpaw.stdout")]


@pytest.mark.skipif(os.cpu_count() == 1, reason="one core gives one thread anyway")
@pytest.mark.parametrize(("stated", "workers"), [(None, 1), ("", 1), ("16", 2)])
def test_a_job_has_one_thread_by_default_and_beside_others(tmp_path, monkeypatch, stated, workers):
    assert printed(tmp_path, monkeypatch, COUNT, stated, workers) == ["1"] * workers


def test_a_lone_job_has_the_threads_that_its_owner_sets(tmp_path, monkeypatch):
    script = f"import os; print(*(os.environ[name] for name in {NAMES}))"
    assert printed(tmp_path, monkeypatch, script, "3") == ["3 3 3 3"]
