"""Read a TOML file into a strict model, with errors in plain words."""

import re
import tomllib
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from sabatier.core.errors import InputError, suggest
from sabatier.core.files import StrPath
from sabatier.core.source import Source

MAX_BYTES = 2**20
MAX_DEPTH = 50
# Brackets, or the parts of a dotted key, for which the parser's time grows with the square.
_TOO_DEEP = re.compile(rf"(?:\[\s*){{{MAX_DEPTH + 1}}}|(?:\.[\w-]+){{{MAX_DEPTH}}}")


class Strict(BaseModel):
    """A model that refuses unknown keys, since a mistyped key would silently keep its default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


Model = TypeVar("Model", bound=BaseModel)


def read_toml(file: StrPath | Source, model: type[Model]) -> Model:
    source = file if isinstance(file, Source) else Source.read(file, MAX_BYTES)
    if len(source.content) > MAX_BYTES:
        raise InputError(f"{source.name} is over {MAX_BYTES >> 20} MB. Give a TOML file of settings.")
    if _TOO_DEEP.search(text := source.text()):
        raise InputError(f"{source.name} is nested over {MAX_DEPTH} levels deep. Flatten it.")
    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid TOML: {error}. {_cure(text, str(error))}") from error
    return validate(content, model, source.name)


def _cure(text: str, fault: str) -> str:
    """Quote the line with its odd characters spelled out, since a no-break space cannot be seen."""
    if not (number := re.search(r"at line (\d+)", fault)):
        return "Close the last quote or bracket." if "end of document" in fault else "Simplify it."
    line = text.split("\n")[int(number[1]) - 1].strip("\r")[:80]
    hint = " A path with backslashes needs single quotes." if "\\" in line else ""
    return f"Correct the line {line!a}.{hint}"


def validate(content: dict[str, Any], model: type[Model], where: str) -> Model:
    """Build `model` from `content`, or say which key at `where` is wrong."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        # An unknown key usually explains a missing one, so it is named first.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            cure = suggest(key, model.model_fields) if len(fault["loc"]) == 1 else "Remove it."
            raise InputError(f"{where}: unknown key {key!r}. {cure}") from error
        if fault["type"] == "missing":
            raise InputError(f"{where}: the key {key!r} is missing. Add it.") from error
        raise InputError(f"{where}: {key}: {fault['msg'].removeprefix('Value error, ')}.") from error
