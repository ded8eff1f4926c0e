"""The one parallel map. Dask is imported only for a job that is long enough to repay it."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager
from itertools import islice
from threading import Thread
from typing import Any, Generic, TypeVar
from uuid import uuid4

from sabatier.core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
# Is told how many items are done, and how many there are.
Progress = Callable[[int, int], object]

TRIAL_SECONDS = 1.0  # spent in this process, to learn what an item costs
WORTH_SECONDS = 6.0  # less work than this ends before the workers have repaid their start
TASK_SECONDS = 0.2  # quick items travel in batches of about this much work
MOST_WORKERS = 8  # by default, since a cluster's login node is shared
_TASKS_PER_WORKER = 8  # in flight at once, which bounds the memory
_LONG_TASKS = 2000  # in flight at once; more than any cluster has workers
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def parallel_map(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    are_long: bool = False,
) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order, holding only a few results at a time.

    By default a short job runs here and a long one moves to local processes, or to the Dask
    scheduler that the caller has set up. `workers` fixes the number of local processes; 1 is this
    one. An exception in `function` reaches the caller. If the items `are_long`, the first is not
    tried here while the workers wait.
    """
    check_workers(workers)
    at_once = are_long and workers != 1 and len(items) > 1
    results = _on_dask(function, items, workers, 1) if at_once else _results(function, items, workers)
    for done, result in enumerate(results, start=1):
        if progress:
            progress(done, len(items))
        yield result


def map_long_tasks(
    function: Callable[[Item], Result], items: Sequence[Item], client: Any = None
) -> Iterator[tuple[Item, Result | None]]:
    """Yield each item with `function(item)` as soon as it is done, on the `client` of `cluster` or here.

    This is for work of minutes or days, where no item may wait for another. Dask gives the task of a
    dead worker to the next. None stands for the result of one that killed several.
    """
    if client is None:
        yield from ((item, function(item)) for item in items)
        return
    from distributed import KilledWorker, as_completed

    waiting, finished = iter(items), as_completed(loop=client.loop)
    running: dict[Any, Item] = {}
    while True:
        for item in islice(waiting, _LONG_TASKS - len(running)):
            future = client.submit(_Batch(function, [item]), key=f"sabatier-{uuid4().hex}")
            running[future] = item
            finished.add(future)
        if not running:
            return
        future = next(finished)
        try:
            (result,) = future.result()
        except KilledWorker:
            result = None
        except CancelledError as error:
            raise InputError("The Dask scheduler is gone. Start it, and give the command again.") from error
        yield running.pop(future), result


def check_workers(workers: int | None) -> None:
    if workers is not None and workers < 1:
        raise InputError(f"{workers} workers cannot do the work. Give 1 or more.")


def default_workers() -> int:
    import loky  # type: ignore[import-untyped]

    return int(min(loky.cpu_count(), MOST_WORKERS))


def usable_workers(workers: int | None) -> int | None:
    """Turn the default into this process alone where there is one core and no cluster."""
    has_cluster = "dask" in sys.modules and sys.modules["dask"].config.get("scheduler", None)
    return 1 if workers is None and not has_cluster and default_workers() == 1 else workers


def _results(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int | None
) -> Iterator[Result]:
    spent = 0.0
    for done, item in enumerate(items):
        each = spent / max(done, 1)
        is_long = spent > TRIAL_SECONDS and each * (len(items) - done) > WORTH_SECONDS
        # The first item always runs here, so that there is a cost to size the batches by.
        if done and workers != 1 and (workers or is_long):
            yield from _on_dask(function, items[done:], workers, int(TASK_SECONDS / max(each, 1e-3)))
            return
        start = time.perf_counter()
        result = function(item)
        spent += time.perf_counter() - start
        yield result


def _on_dask(
    function: Callable[[Item], Result], items: Sequence[Item], workers: int | None, batch: int
) -> Iterator[Result]:
    from dask import config
    from dask.base import compute
    from dask.delayed import delayed

    count = min(len(items), workers or max(default_workers(), _cluster_size()))
    size = max(1, min(batch, len(items) // count))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    window = count * _TASKS_PER_WORKER
    with ExitStack() as stack:
        options = {}
        if workers or not config.get("scheduler", None):
            options = {"scheduler": stack.enter_context(_local_pool(count)), "chunksize": 1}
        for start in range(0, len(batches), window):
            tasks = [
                delayed(_Batch(function, part), pure=False)() for part in batches[start : start + window]
            ]
            for results in compute(*tasks, **options):
                yield from results


@contextmanager
def _local_pool(count: int) -> Iterator[Executor]:
    # Unlike multiprocessing's, loky's workers do not run the user's script again, so it needs
    # no `__main__` guard. They talk through pipes, so nothing listens on a port.
    import loky

    pool = loky.ProcessPoolExecutor(count, initializer=_follow, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        yield pool
    except loky.process_executor.TerminatedWorkerError as error:
        raise InputError(
            "A worker was killed, most likely for lack of memory. Give fewer --workers."
        ) from error
    except BaseException:
        pool.shutdown(kill_workers=True)  # else it waits for their tasks, which may take hours
        raise
    finally:
        pool.shutdown()


def _follow(driver: int) -> None:
    """Leave Ctrl-C to the driver, which ends its workers. If it is killed, a worker ends itself."""

    def watch() -> None:
        while os.getppid() == driver:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()


def _cluster_size() -> int:
    from dask import config

    client = config.get("scheduler", None)
    if client == "dask.distributed":  # the user's own default client
        from distributed import default_client

        client = default_client()
    return sum(client.nthreads().values()) if hasattr(client, "nthreads") else 0


class _Batch(Generic[Item, Result]):
    """Keeps the items out of Dask's sight, which would search them for tasks and keys."""

    def __init__(self, function: Callable[[Item], Result], items: Sequence[Item]) -> None:
        self.function, self.items = function, items

    def __call__(self) -> list[Result]:
        return [self.function(item) for item in self.items]
