"""The folder `runs` of a data set: its one method, and the locks that let many processes share it."""

import errno
import fcntl
import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from sabatier.core.disk import replace_file
from sabatier.core.errors import InputError, listing
from sabatier.core.json_text import to_json
from sabatier.io.dft.record import RECORD, read_notes

RUNS, METHOD = "runs", "method.json"
_IN_USE, _CHANGING = ".runs.lock", ".runs-method.lock"


class BusyError(Exception):
    """Another process holds the lock."""


@contextmanager
def lock(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[int]:
    """Hold a lock, and yield its descriptor.

    The system frees it when the last process that has the descriptor ends, so none goes stale.
    """
    with path.open("ab+") as file:
        try:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError as error:
            raise BusyError from error
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            raise InputError(
                f"{path.parent} is on a file system without locks, so two workers could do one run. "
                "Use another, or have it mounted with flock."
            ) from error
        yield file.fileno()


def hold(root: Path) -> AbstractContextManager[int]:
    """Return a lock that keeps the method of the data set `root` from changing."""
    return lock(root / _IN_USE, shared=True)


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def shelf(folder: Path, name: str) -> Path:
    """Return a free place in `folder` that `collect` does not look into."""
    return next(path for number in count(1) if not (path := folder / f".{name}-{number}").exists())


def has_runs(root: Path) -> bool:
    return any((root / RUNS).glob(f"*/*/*/{RECORD}"))


def read_method(runs: Path) -> dict[str, Any] | None:
    try:
        return dict(json.loads((runs / METHOD).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, TypeError) as error:
        raise InputError(f"{runs / METHOD} is damaged. Restore it, or move {runs} away.") from error


@contextmanager
def use_method(root: Path, method: Mapping[str, Any], *, switch: bool) -> Iterator[None]:
    """Make `runs` the folder of `method`, and keep it so during the block."""
    with ExitStack() as stack:
        with lock(root / _CHANGING):
            _adopt(root, json.loads(to_json(method)), switch)
            stack.enter_context(hold(root))
        yield


def _adopt(root: Path, wanted: dict[str, Any], switch: bool) -> None:
    runs = root / RUNS
    present = read_method(runs)
    if present is None and runs.exists() and (runs.is_file() or any(runs.glob("[!.]*"))):
        raise InputError(f"{runs} was not made by `sabatier run`. Move it away.")
    if present is not None and (changes := _differences(present, wanted)):
        if not switch and _has_results(runs):
            raise InputError(
                f"{runs} holds results of another method: {listing(changes)}. Energies of two methods "
                "cannot be compared. Restore those settings, or give --switch to set the results aside."
            )
        _set_aside(root)
    if not runs.exists():
        _bring_back(root, wanted)
    # Another element adds its potential, and changes nothing for the rest.
    if not wanted.keys() <= (stated := read_method(runs) or {}).keys():
        runs.mkdir(exist_ok=True)
        replace_file(runs / METHOD, to_json(stated | wanted).encode())


def _differences(present: Mapping[str, Any], wanted: Mapping[str, Any]) -> list[str]:
    names = ["code"] if present.get("code") != wanted["code"] else wanted
    return [
        f"{name} was {json.dumps(present[name])} and is now {json.dumps(wanted[name])}"
        for name in names
        if name in present and present[name] != wanted[name]
    ]


def _has_results(runs: Path) -> bool:
    return any(read_notes(path)["problem"] is None for path in runs.glob(f"*/*/[!.]*/{RECORD}"))


def _set_aside(root: Path) -> None:
    try:
        with lock(root / _IN_USE, wait=False):
            (root / RUNS).rename(shelf(root, RUNS))
    except BusyError as error:
        raise InputError(
            f"{root} is being computed with other settings. Stop that run, or wait for it to end."
        ) from error


def _bring_back(root: Path, wanted: Mapping[str, Any]) -> None:
    """Restore the runs of this method, if they were set aside."""
    for old in sorted(root.glob(f".{RUNS}-*/")):
        if (stated := read_method(old)) and not _differences(stated, wanted):
            old.rename(root / RUNS)
            return
