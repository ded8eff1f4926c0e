"""Whole-or-nothing writes that never replace an input or somebody else's file."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sabatier.core.errors import InputError
from sabatier.core.scratch import scratch_folder

StrPath = str | os.PathLike[str]

# Lists the files that we wrote in a folder, with their checksums.
MANIFEST = ".sabatier.json"
MANIFEST_FORMAT = 1


@contextmanager
def output_folder(folder: StrPath, inputs: Iterable[StrPath] = ()) -> Iterator[Path]:
    """Yield an empty folder whose content moves into `folder` if the block succeeds.

    The unedited results of an earlier run are replaced or removed. Any other file stays, and
    if one is in the way, nothing is written.
    """
    folder = Path(folder).resolve()
    with writing_to(folder), scratch_folder(folder) as scratch:
        (staged := scratch / "new").mkdir()
        yield staged
        _publish(staged, folder, {Path(path).resolve() for path in inputs})


def require_writable(out: StrPath) -> None:
    """Refuse a file or folder for results before the work is done, which would otherwise be lost."""
    path = Path(out).resolve()
    with writing_to(path), scratch_folder(path.parent if path.is_file() else path):
        pass


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn the system's refusal of a write that has left nothing behind into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot write results ({error.strerror or error}). "
            "Nothing was changed; choose another --out."
        ) from error


def _publish(staged: Path, folder: Path, inputs: set[Path]) -> None:
    new = {
        path.relative_to(staged).as_posix(): _checksum(path) for path in staged.rglob("*") if path.is_file()
    }
    (staged / MANIFEST).write_text(json.dumps({"format": MANIFEST_FORMAT, "files": new}, indent=1))
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        staged.rename(folder)
        return

    ours = {name for name in _unedited(folder) if (folder / name).resolve() not in inputs}
    incoming = [name for name in new if name in ours or _is_vacant(folder / name, new[name], inputs)]
    if (folder / MANIFEST).exists():
        ours.add(MANIFEST)
    with ExitStack() as undo:
        # Old files leave before new ones arrive, so even a kill cannot mix two runs. The
        # manifest leaves last and arrives first, so that whatever is there can be replaced.
        for name in sorted(ours, key=lambda name: name == MANIFEST):
            _move(folder / name, staged.with_name("old") / name, undo)
        for name in (MANIFEST, *incoming):
            _move(staged / name, folder / name, undo)
        undo.pop_all()
    for parent in sorted({parent for name in ours for parent in Path(name).parents[:-1]}, reverse=True):
        if not any((folder / parent).iterdir()):
            (folder / parent).rmdir()


def _is_vacant(path: Path, checksum: str, inputs: set[Path]) -> bool:
    """Tell a free path from one that already has this content, and refuse any other."""
    if not os.path.lexists(path):
        return True
    if path.is_file() and _checksum(path) == checksum:
        return False
    what = "is an input of this run" if path.resolve() in inputs else "was edited or not written by sabatier"
    raise InputError(f"{path} {what}, so it will not be replaced. Move it, or choose another --out.")


def _unedited(folder: Path) -> list[str]:
    """Name the files that an earlier run wrote in `folder` and that nobody has changed."""
    manifest = folder / MANIFEST
    if not manifest.exists():
        return []
    try:
        listed = dict(json.loads(manifest.read_bytes())["files"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{manifest} is damaged. Remove it, or choose another --out.") from error
    # A listed name counts only if it leads straight to a file inside the folder.
    paths = {name: folder / name for name in listed if (folder / name).resolve() == folder / name}
    return [
        name
        for name, path in paths.items()
        if path.is_relative_to(folder) and path.is_file() and _checksum(path) == listed[name]
    ]


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    undo.callback(_move_back, source, target)  # first, since Ctrl-C may come right after the move
    shutil.move(source, target)


def _move_back(source: Path, target: Path) -> None:
    if not source.exists():
        shutil.move(target, source)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
