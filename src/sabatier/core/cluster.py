"""Open a Dask cluster: local processes, an existing scheduler, or jobs in a SLURM or PBS queue."""

import logging
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from sabatier.core.errors import InputError

QUEUES = {"slurm": "SLURMCluster", "pbs": "PBSCluster"}
LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 10


@contextmanager
def cluster(
    scheduler: str | None = None, workers: int = 1, queue: Mapping[str, Any] | None = None
) -> Iterator[Any]:
    """Yield a Dask client, to which the parallel maps inside the block send their work.

    Args:
        scheduler: The address of a running scheduler, "slurm" or "pbs". None starts local processes.
        workers: How many processes to start, or at most how many jobs to keep in the queue.
        queue: Options of dask-jobqueue, such as `cores`, `memory` and `walltime`.

    What is started here accepts only its own members, by a key made for the occasion, since whoever
    reaches a Dask scheduler can run code as its owner. Local processes listen on loopback only.
    """
    import dask
    from distributed import Client

    with ExitStack() as stack:
        if scheduler is None:
            address = stack.enter_context(_local(workers))
        elif scheduler in QUEUES:
            address = stack.enter_context(_queued(scheduler, workers, queue or {}))
        else:
            address = scheduler
        try:
            # A default client would stay the default even if it failed to connect.
            client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler} ({error}). Give the address that it printed, "
                "or slurm or pbs."
            ) from error
        with dask.config.set(scheduler=client):
            yield client


def dask_setup(worker: object) -> None:
    """Dask calls this in each local worker. Ctrl-C then ends it without a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def _local(workers: int) -> Iterator[Any]:
    import dask
    from distributed import LocalCluster
    from loky.backend.popen_loky_posix import Popen  # type: ignore[import-untyped]

    # Dask kills a worker that is slow to close, by a method that loky's processes lack.
    Popen.kill = getattr(Popen, "kill", Popen.terminate)
    # Unlike multiprocessing's, loky's processes do not run the user's script again.
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": "loky"}),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,
            host=LOOPBACK,
            security=True,
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            worker_dashboard_address=None,
            preload=[__name__],
            silence_logs=logging.CRITICAL,
        ) as started,
    ):
        try:
            yield started
        except BaseException:
            for nanny in started.workers.values():
                _terminate(nanny.pid)
            raise


def _terminate(worker: int | None) -> None:
    """End a worker and its programs. Dask would wait for a busy one, and leave its programs running."""
    import psutil

    if worker is not None:
        with suppress(psutil.NoSuchProcess):
            for process in (parent := psutil.Process(worker), *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    process.terminate()


@contextmanager
def _queued(name: str, jobs: int, options: Mapping[str, Any]) -> Iterator[Any]:
    import dask_jobqueue

    chosen = {"processes": 1, "security": True, **options}
    # A job books its cores for one calculation, not for as many tasks.
    chosen["worker_extra_args"] = [*options.get("worker_extra_args", ()), "--nthreads", "1"]
    pages = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    chosen["scheduler_options"] = {**pages, **options.get("scheduler_options", {})}
    try:
        started = getattr(dask_jobqueue, QUEUES[name])(**chosen)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot set up {name}: {error} Correct the table [queue] of the settings."
        ) from error
    with started:
        try:
            # Waiting for one submission shows a refused job now, and not as silence later.
            started.sync(_submit_one, started)
        except (OSError, RuntimeError) as error:
            raise InputError(
                f"{name} did not take a job: {error} Correct [queue] in the settings."
            ) from error
        # Jobs that run out of time are replaced, and idle ones are given back.
        started.adapt(minimum_jobs=1, maximum_jobs=jobs, target_duration="100ms")
        yield started


async def _submit_one(queued: Any) -> None:
    """Unlike `scale`, this raises what the queue answers."""
    from distributed import Status

    queued.worker_spec.update(queued.new_worker_spec())
    try:
        await queued
    except Exception:
        # Dask would ask for the refused job again while it closes.
        for job in queued.workers.values():
            job.status = Status.closed
        queued.workers.clear()
        queued.worker_spec.clear()
        raise
