"""Scratch folders that go away, even if the process that made them is killed."""

import hashlib
import os
import platform
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

# Nobody can tell from here whether a process on another host lives, but none writes for this long.
ABANDONED_DAYS = 7
_NAME = re.compile(r"\.sabatier-(?P<host>[0-9a-f]{8})-(?P<process>\d{1,9})-\w+")


@contextmanager
def scratch_folder(near: Path | None = None) -> Iterator[Path]:
    """Yield an empty hidden folder, after removing those that killed processes left in the same place.

    It lies in the system's temporary folder, or else as `near` to that path as exists, so that
    moving its content there is a rename.
    """
    near = Path(near or gettempdir()).resolve()
    parent = next(place for place in (near, *near.parents) if place.exists())
    for path in parent.glob(".sabatier-*"):
        with suppress(OSError):  # somebody else's, or removed meanwhile
            if _is_abandoned(path):
                shutil.rmtree(path)
    with TemporaryDirectory(prefix=f".sabatier-{_host()}-{os.getpid()}-", dir=parent) as scratch:
        yield Path(scratch)


def _is_abandoned(path: Path) -> bool:
    if not (owner := _NAME.fullmatch(path.name)):
        return False
    if owner["host"] != _host():
        return time.time() - path.stat().st_mtime > ABANDONED_DAYS * 86_400
    import psutil

    return not psutil.pid_exists(int(owner["process"]))


def _host() -> str:
    return hashlib.sha256(platform.node().encode()).hexdigest()[:8]
