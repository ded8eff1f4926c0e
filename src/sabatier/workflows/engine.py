"""The options --workers and --scheduler, which mean the same in every command."""

from collections.abc import Iterator
from contextlib import contextmanager

from sabatier.core.cluster import QUEUES, cluster
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.core.parallel import check_workers


def check_engine(scheduler: str | None, workers: int | None) -> None:
    check_workers(workers)
    if workers and scheduler and scheduler not in QUEUES:
        raise InputError("A running scheduler has its own workers. Leave out --workers.")


@contextmanager
def engine(scheduler: str | None, workers: int | None, settings: StrPath | None) -> Iterator[int | None]:
    """Open the cluster that the options name, and yield the number of local processes to ask for."""
    check_engine(scheduler, workers)
    if settings is not None and scheduler not in QUEUES:
        raise InputError("--settings gives the [queue] of --scheduler slurm or pbs. Add one, or drop it.")
    if scheduler is None:
        yield workers
        return
    from sabatier.compute.settings import load_settings

    with cluster(scheduler, workers or 1, load_settings(settings).queue):
        yield None
