"""Time a job's Python call in this process: python -m benchmarks.speed.calls JOB call|peer_call SIZE"""

import json
import shutil
import sys
from pathlib import Path
from resource import RUSAGE_CHILDREN, RUSAGE_SELF

from benchmarks.measure import spent
from benchmarks.speed.jobs import JOBS

RESULT = Path("call.json")
_LONG = 10  # seconds of a first call, in which imports hardly count


def reset() -> None:
    """Remove what the last run wrote. A job that works in place starts from a copy of `start`."""
    shutil.rmtree("out", ignore_errors=True)
    Path("predicted.csv").unlink(missing_ok=True)
    if Path("start").exists():
        shutil.copytree("start", "out")


def main(name: str, whose: str, size: str) -> None:
    """Write the cost of the process up to the end of the first call, and the time of the quickest call."""
    call = getattr(JOBS[name], whose)
    call(int(size))
    first, times = spent(RUSAGE_SELF, RUSAGE_CHILDREN), []
    while first.processor_seconds < _LONG and sum(times) < 0.5 and len(times) < 10:
        reset()
        start = spent(RUSAGE_SELF, RUSAGE_CHILDREN)
        call(int(size))
        times.append(spent(RUSAGE_SELF, RUSAGE_CHILDREN).processor_seconds - start.processor_seconds)
    quickest = min(times, default=first.processor_seconds)
    RESULT.write_text(json.dumps([first.processor_seconds, first.megabytes, quickest]))


if __name__ == "__main__":
    main(*sys.argv[1:])
