"""Time each feature beside its peer, and rewrite the table in docs/speed.md.

python -m benchmarks.speed [JOB...]

A JOB is a name in that table. With none, all are timed.
The peers need `pip install pymatgen gplearn`.
"""

import compileall
import json
import os
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.measure import SABATIER, measure
from benchmarks.speed import calls, inputs, table
from benchmarks.speed.jobs import JOBS, metals

ROOT = Path(__file__).parents[2]
RESULTS, PAGE = ROOT / "benchmarks" / "speed.csv", ROOT / "docs" / "speed.md"
_ONE_CORE = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT")


def timed(name: str, size: int) -> dict[str, object]:
    job = JOBS[name]
    with TemporaryDirectory() as scratch, chdir(scratch):
        if job.inputs:
            getattr(inputs, job.inputs)(size)
        words, costs = job.command.format(metals=" ".join(metals(size))).split(), []
        while len(costs) < 3 and sum(cost.processor_seconds for cost in costs) < 2:
            calls.reset()
            costs.append(measure(SABATIER, *words))
        best = min(costs, key=lambda cost: cost.processor_seconds)
        row = {"job": name, "size": size, "command_s": best.processor_seconds, "command_mb": best.megabytes}
        if job.call:
            *_, row["call_s"] = called(name, "call", size)
        if job.peer_call:
            row["script_s"], row["script_mb"], row["peer_call_s"] = called(name, "peer_call", size)
    return row


def called(name: str, whose: str, size: int) -> list[float]:
    calls.reset()
    measure(sys.executable, "-m", calls.__name__, name, whose, size)
    return json.loads(calls.RESULT.read_text())


def main(commands: list[str]) -> None:
    names = [name for name in JOBS if not commands or name in commands]
    if not names:
        raise SystemExit(__doc__)
    os.environ |= dict.fromkeys(_ONE_CORE, "1") | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    compileall.compile_dir(ROOT / "src", quiet=1)  # as installing does
    for name in names:
        new = pd.DataFrame(timed(name, size) for size in JOBS[name].sizes)
        print(*table.lines(new), sep="\n", flush=True)
        old = pd.read_csv(RESULTS) if RESULTS.exists() else new
        pd.concat([old[old["job"] != name], new]).to_csv(RESULTS, index=False, float_format="%.4g")
        table.rewrite(PAGE, pd.read_csv(RESULTS))


if __name__ == "__main__":
    main(sys.argv[1:])
