"""Run many fits: side by side, with progress, and each kept on disk so that an interruption loses little."""

import hashlib
import inspect
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save
from threadpoolctl import threadpool_limits

from sabatier.core.disk import is_lack_of_room
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress, parallel_map, usable_workers
from sabatier.core.scratch import scratch_folder
from sabatier.learning.examples import Rows, points_of
from sabatier.learning.learner import Features, Fitting, Learner, State
from sabatier.learning.problem import Problem

LONG_ROWS = 2000  # a fit on more outlasts the start of a worker
_STEPS = 1000  # of the progress bar
_POLL_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class Fit:
    learner: Learner[Any, Any]
    rows: Rows
    seed: int
    start: State | None = field(default=None, repr=False)
    effort: float = 1.0


@dataclass(frozen=True)
class Runner:
    """Does fits, and keeps each in `folder` under a name that follows from all that settles it."""

    folder: Path
    workers: int | None = None
    progress: Progress | None = None

    def states(self, problem: Problem, fits: Sequence[Fit]) -> Iterator[State]:
        for fit in fits:
            _check_labels(problem, fit.rows)
        jobs = [(fit, self.folder / _name(problem, fit)) for fit in fits]
        waiting = [job for job in jobs if _kept(job[1]) is None]
        are_long = not problem.learner.quick and all(len(fit.rows) * fit.effort > LONG_ROWS for fit in fits)
        # A worker is sent only arrays, since the structures take far longer to pack.
        work = partial(_fit, problem.features, Fitting(problem.values, problem.point_counts, problem.groups))
        with _watching(jobs, self.progress):
            done = list(parallel_map(work, waiting, workers=usable_workers(self.workers), are_long=are_long))
        fresh = {path: state for (_, path), state in zip(waiting, done, strict=True)}
        return (fresh[path] if path in fresh else load(path.read_bytes()) for _, path in jobs)

    def in_rounds(self, count: int) -> Iterator["Runner"]:
        """Yield so many runners, whose work fills one progress bar between them."""

        def show(earlier: int, done: int, total: int) -> object:
            return self.progress and self.progress(earlier * total + done, count * total)

        return (replace(self, progress=self.progress and partial(show, index)) for index in range(count))


def unfinished(out: StrPath) -> Path:
    path = Path(out).resolve()
    return path.parent / f".{path.name}.unfinished"


@contextmanager
def work_folder(out: StrPath | None) -> Iterator[Path]:
    """Yield a folder beside `out` that outlives an interruption, and is removed once the block succeeds."""
    if out is None:
        with scratch_folder() as scratch:
            yield scratch
        return
    folder = unfinished(out)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{out}: cannot write beside it ({error.strerror}). Choose another --out."
        ) from error
    try:
        yield folder
    except BaseException as error:
        with suppress(OSError):
            folder.rmdir()  # only if there is nothing to resume
        kept = f" The same command goes on from the work kept in {folder}." * folder.exists()
        if is_lack_of_room(error):
            raise InputError(f"{out}: cannot write beside it ({error.strerror}). Make room.{kept}") from error
        if isinstance(error, KeyboardInterrupt) and kept:
            error.add_note(kept.strip())
        raise
    shutil.rmtree(folder)


def packed(state: State) -> bytes:
    return save({name: np.asarray(array, order="C") for name, array in state.items()})


def _name(problem: Problem, fit: Fit) -> str:
    learner = fit.learner
    settled_by = (version("sabatier"), problem.name, problem.checksum, learner.settings, fit.seed, fit.effort)
    digest = hashlib.sha256(repr(settled_by).encode() + fit.rows.tobytes() + packed(fit.start or {}))
    digest.update(Path(inspect.getfile(type(learner))).read_bytes())
    return digest.hexdigest()[:32]


def _kept(path: Path) -> State | None:
    try:
        return load(path.read_bytes())
    except (OSError, SafetensorError):  # absent, or cut short
        return None


def _check_labels(problem: Problem, rows: Rows) -> None:
    lacking = np.isnan(problem.values[problem.points(rows)]).all(axis=0)
    if lacking.any():
        raise InputError(
            f"{problem.examples.source}: too few groups have a value of "
            f"{problem.examples.targets[lacking.argmax()]} to hold some out. "
            "Label more, or leave this target out."
        )


def _fit(features: Features, whole: Fitting, job: tuple[Fit, Path]) -> State:
    fit, path = job
    path.parent.mkdir(parents=True, exist_ok=True)  # a cluster's worker may have another disk
    fitting = Fitting(
        whole.values[points_of(fit.rows, whole.point_counts)],
        whole.point_counts[fit.rows],
        whole.groups[fit.rows],
        seed=fit.seed,
        start=fit.start,
        effort=fit.effort,
        checkpoint=path.with_suffix(".checkpoint"),
        advance=_Marker(path.with_suffix(".progress")),
    )
    with threadpool_limits(1):
        content = packed(fit.learner.fit(features[fit.rows], fitting))
    path.write_bytes(content)
    path.with_suffix(".checkpoint").unlink(missing_ok=True)
    return load(content)


@dataclass
class _Marker:
    """Shows a fit's progress to another process, as a file with a byte for each hundredth."""

    path: Path
    shown: int = 0

    def __call__(self, share: float, /) -> None:
        if (done := int(100 * share)) > self.shown:
            self.shown = self.path.write_bytes(b"." * done)


@contextmanager
def _watching(jobs: Sequence[tuple[Fit, Path]], progress: Progress | None) -> Iterator[None]:
    if progress is None or not jobs:
        yield
        return
    sizes = [len(fit.rows) * fit.effort for fit, _ in jobs]
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(_POLL_SECONDS):
            progress(int(_STEPS * np.average([_share(path) for _, path in jobs], weights=sizes)), _STEPS)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
    progress(_STEPS, _STEPS)


def _share(path: Path) -> float:
    marker = path.with_suffix(".progress")
    return 1.0 if path.exists() else marker.stat().st_size / 100 if marker.exists() else 0.0
