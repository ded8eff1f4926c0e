"""From DFT energies to a shortlist of catalysts that you can defend."""

from importlib import import_module
from typing import TYPE_CHECKING

from sabatier.core.display import Displayed
from sabatier.core.errors import InputError

__version__ = "0.3.0.dev0"
__all__ = [
    "InputError",
    "build_alloy",
    "build_perovskite",
    "build_single_atom",
    "build_surface",
    "check",
    "collect",
    "evaluate",
    "explain",
    "formula",
    "load_model",
    "local_environment",
    "predict",
    "read",
    "read_dos",
    "run",
    "screen",
    "site_descriptors",
    "stability",
    "suggest",
    "train",
    "volcano",
]

if TYPE_CHECKING:
    from sabatier.io.dft import read
    from sabatier.io.dos import read_dos
    from sabatier.workflows.build import build_alloy, build_perovskite, build_single_atom, build_surface
    from sabatier.workflows.collect import collect
    from sabatier.workflows.environment import local_environment
    from sabatier.workflows.evaluate import evaluate
    from sabatier.workflows.explain import explain
    from sabatier.workflows.formula import formula
    from sabatier.workflows.predict import predict
    from sabatier.workflows.run import run
    from sabatier.workflows.screen import check, screen
    from sabatier.workflows.site_descriptors import site_descriptors
    from sabatier.workflows.stability import stability
    from sabatier.workflows.suggest import suggest
    from sabatier.workflows.train import load_model, train
    from sabatier.workflows.volcano import volcano

# Loaded on first use, so that the command line starts without numpy or pandas.
_HOMES = {
    "build_alloy": "workflows.build",
    "build_perovskite": "workflows.build",
    "build_single_atom": "workflows.build",
    "build_surface": "workflows.build",
    "check": "workflows.screen",
    "collect": "workflows.collect",
    "evaluate": "workflows.evaluate",
    "explain": "workflows.explain",
    "formula": "workflows.formula",
    "local_environment": "workflows.environment",
    "load_model": "workflows.train",
    "predict": "workflows.predict",
    "read": "io.dft",
    "read_dos": "io.dos",
    "run": "workflows.run",
    "screen": "workflows.screen",
    "site_descriptors": "workflows.site_descriptors",
    "stability": "workflows.stability",
    "suggest": "workflows.suggest",
    "train": "workflows.train",
    "volcano": "workflows.volcano",
}


def _view(result: Displayed) -> object:
    from sabatier.workflows.display import view_of

    return view_of(result)


Displayed._view = _view


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'sabatier' has no attribute {name!r}")
    return getattr(import_module(f"sabatier.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
