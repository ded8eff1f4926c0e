"""The processor time and peak memory of a command, in a fresh process."""

import json
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SABATIER = str(Path(sys.executable).with_name("sabatier"))


@dataclass(frozen=True)
class Cost:
    processor_seconds: float  # which other work on the machine disturbs less than it does wall time
    megabytes: float


def measure(*command: object, repeats: int = 1) -> Cost:
    """Return the cost of the quickest run."""
    # A process inherits the peak memory of its parent, so a small one stands between.
    launcher = [sys.executable, __file__, *map(str, command)]
    costs = [Cost(*json.loads(subprocess.check_output(launcher))) for _ in range(repeats)]
    return min(costs, key=lambda cost: cost.processor_seconds)


def measure_python(code: str, repeats: int = 1) -> Cost:
    return measure(sys.executable, "-c", code, repeats=repeats)


def spent(*whose: int) -> Cost:
    """Return the cost so far of this process, of its finished children, or of both."""
    usages = [resource.getrusage(who) for who in whose]
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    return Cost(seconds, max(usage.ru_maxrss for usage in usages) / 1024)


if __name__ == "__main__":
    done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    cost = spent(resource.RUSAGE_CHILDREN)
    print([cost.processor_seconds, cost.megabytes])
