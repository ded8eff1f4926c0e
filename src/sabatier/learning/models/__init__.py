"""The models, one a file. Each is imported when it is named, since most need PyTorch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sabatier.core.errors import InputError, suggest

if TYPE_CHECKING:
    from sabatier.learning.learner import Learner

# The module that each name stands for is the name with underscores; this is its class.
MODELS = {
    "mean": "Mean",
}


def learner_named(name: str) -> "type[Learner[Any, Any]]":
    if name not in MODELS:
        raise InputError(f"There is no model named {name}. {suggest(name, MODELS)}")
    try:
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise InputError(
            f'The model {name} needs PyTorch. Run `pip install ".[learn]"` in the folder of sabatier.'
        ) from error
    learner: type[Learner[Any, Any]] = getattr(module, MODELS[name])
    return learner
