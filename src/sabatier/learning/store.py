"""A model's folder: JSON, Markdown and safetensors, so that loading one never runs code."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load

from sabatier.core.errors import InputError, listing
from sabatier.core.files import MANIFEST, StrPath
from sabatier.core.json_text import to_json
from sabatier.core.toml_file import validate
from sabatier.io.dataset import DOS, LABELS, STRUCTURES
from sabatier.learning.card import model_card
from sabatier.learning.fits import packed
from sabatier.learning.learner import State
from sabatier.learning.record import Record

FORMAT = 2  # Format 1 lacks some tests of the domain, and is read with none in their place.
RECORD, CARD, DOMAIN, ROWS = "model.json", "README.md", "domain.safetensors", "rows.safetensors"
SHIPPED = Path(__file__).parents[1] / "data" / "models"
_AGAIN = "Copy the folder again, or train the model anew."
# An array is stored in the shorter type if that loses nothing, with its own type after its name.
_SHORTER = {"float32": np.float16, "float64": np.float32}
_AS = "@"


def shipped_models() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{RECORD}"))


def find_model(model: StrPath) -> Path:
    """Return the folder that a path or a shipped model's name stands for."""
    path = Path(model)
    if path.name == RECORD and path.is_file():
        return path.parent
    if (path / RECORD).is_file():
        return path
    if (name := str(model).lower()) in shipped_models():
        return SHIPPED / name
    what = f"holds no {RECORD}" if path.exists() else "does not exist"
    others = f", or one of these names: {listing(shipped_models())}" if shipped_models() else ""
    raise InputError(f"The model {model} {what}. Give a folder that `sabatier train` wrote{others}.")


def check_out(out: StrPath | None, *, is_model: bool, inputs: Iterable[object] = ()) -> None:
    """Refuse a folder before the work begins. Results would replace the data or model of an earlier run."""
    if out is None:
        return
    if Path(out).is_file():
        raise InputError(f"{out} is a file. Give --out a folder.")
    others = dict.fromkeys((LABELS, STRUCTURES, DOS), "a data set")
    if not is_model:
        others[RECORD] = "a model"
    elif not Path(out, RECORD).exists():
        others[CARD] = f"a {CARD} of yours"
    for name, what in others.items():
        if Path(out, name).exists():
            raise InputError(f"{out} holds {what}, which will not be replaced. Choose another --out.")
    for path in (Path(given).resolve() for given in inputs if isinstance(given, str | os.PathLike)):
        # New results replace the earlier ones in their folder, of which an input may be one.
        is_at_risk = Path(out, MANIFEST).exists() and path.is_relative_to(Path(out).resolve())
        if is_at_risk or path == Path(out).resolve():
            raise InputError(f"{out} holds the input {path.name}, so it is left alone. Choose another --out.")


def write_files(folder: Path, record: Record, states: Sequence[State], extras: Mapping[str, State]) -> None:
    """`extras` are the files DOMAIN and ROWS, where the model has them."""
    content = record.model_dump(mode="json")
    checksums = {RECORD: _checksum(content)}
    for name, state in (*zip(_member_files(record), states, strict=True), *extras.items()):
        stored = packed(dict(_shortened(*item) for item in state.items()))
        (folder / name).write_bytes(stored)
        checksums[name] = hashlib.sha256(stored).hexdigest()
    described = {"format": FORMAT, **content, "checksums": checksums}
    (folder / RECORD).write_text(to_json(described) + "\n", encoding="utf-8")
    (folder / CARD).write_text(model_card(record), encoding="utf-8")


def read_folder(folder: Path) -> tuple[Record, tuple[State, ...], dict[str, State]]:
    path = folder / RECORD
    try:
        content = json.loads(path.read_bytes())
        stated = int(content.pop("format"))
        checksums = dict(content.pop("checksums")) if 1 <= stated <= FORMAT else {}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is damaged ({type(error).__name__}: {error}). {_AGAIN}") from error
    if not 1 <= stated <= FORMAT:
        cure = "Upgrade sabatier." if stated > FORMAT else _AGAIN
        raise InputError(f"{path} has format {stated}, and this release reads 1 to {FORMAT}. {cure}")
    record = validate(content, Record, f"{path} is damaged")
    if checksums.get(RECORD, _checksum(content)) != _checksum(content):
        raise InputError(f"{path} is damaged: its settings no longer match their checksum. {_AGAIN}")
    states = tuple(_read_arrays(folder / name, checksums.get(name)) for name in _member_files(record))
    extras = {
        name: _read_arrays(folder / name, checksums[name]) for name in (DOMAIN, ROWS) if name in checksums
    }
    return record, states, extras


def _checksum(content: dict[str, Any]) -> str:
    """Cover what the arrays must fit. The rest, such as a reference, is the user's to correct."""
    fixed = [content.get(key) for key in ("model", "settings", "members", "per_site")]
    return hashlib.sha256(json.dumps([*fixed, len(content["targets"])], sort_keys=True).encode()).hexdigest()


def _member_files(record: Record) -> list[str]:
    return [f"member-{member}.safetensors" for member in range(record.members)]


def _shortened(name: str, array: NDArray[Any]) -> tuple[str, NDArray[Any]]:
    with np.errstate(over="ignore"):
        short = array.astype(_SHORTER.get(array.dtype.name, array.dtype))
    return f"{name}{_AS}{array.dtype.name}", short if np.array_equal(short, array) else array


def _read_arrays(path: Path, checksum: str | None) -> State:
    try:
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != checksum:
            raise SafetensorError(f"its checksum is not the one in {RECORD}")
        stored = {key.rpartition(_AS): array for key, array in load(content).items()}
        return {name: array.astype(dtype) for (name, _, dtype), array in stored.items()}
    except (OSError, SafetensorError, TypeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{path} is missing or damaged ({cause}). {_AGAIN}") from error
