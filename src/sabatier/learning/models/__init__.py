"""The models, one a file. Each is imported when it is named, since most need PyTorch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sabatier.core.errors import InputError, suggest

if TYPE_CHECKING:
    from sabatier.learning.examples import Examples
    from sabatier.learning.learner import Learner

# The module that each name stands for is the name with underscores; this is its class.
MODELS = {
    "mean": "Mean",
    "element-mean": "ElementMean",
    "bond-valence": "BondValence",
    "site-cgcnn": "SiteCgcnn",
    "site-painn": "SitePainn",
    "band-center": "BandCenter",
    "dos-kernel": "DosKernel",
    "dosnet": "Dosnet",
    "orbital-cnn": "OrbitalCnn",
    "graph": "Graph",
    "lern": "Lern",
    "linear": "Linear",
    "binding-cgcnn": "BindingCgcnn",
    "dopant-kernel": "DopantKernel",
    "trees": "Trees",
}

# For each kind of data, the best first.
PREFERRED = {
    "sites": ("site-cgcnn", "bond-valence", "element-mean"),
    "dos": ("dos-kernel", "trees"),
    "structures": ("graph", "trees"),
    "table": ("trees",),
    "doped oxide": ("dopant-kernel", "trees"),
    "predicted descriptors": ("binding-cgcnn", "linear"),
}


def default_model(examples: "Examples") -> tuple[str, list[str]]:
    """Return the best model for these examples, and a note on each better one that cannot be used."""
    from sabatier.learning.site_descriptors import are_predicted, is_doped_oxide

    kind = "table" if examples.structures is None else "structures"
    if examples.dos is not None and (kind == "table" or examples.has_dos.all()):
        kind = "dos"
    if is_doped_oxide(examples) and kind == "structures":
        kind = "doped oxide"
    elif are_predicted(examples):
        kind = "predicted descriptors"
    notes = []
    for name in PREFERRED["sites" if examples.per_site else kind]:
        try:
            objection = learner_named(name).objection(examples.unlabelled())
        except InputError as error:
            notes.append(str(error))
            continue
        if objection is None:
            return name, [f"{note} The model {name} is used instead." for note in notes[:1]]
        notes.append(f"The model {name} {objection}.")
    raise InputError(f"No model suits {examples.source}. {notes[0]} Give other data, or name a --model.")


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
