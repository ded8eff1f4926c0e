"""The candidates of a screen that names a model and no input: every ordered alloy of the model's metals."""

import shutil
import tempfile
import weakref
from pathlib import Path

from sabatier.chemistry.elements import NONMETALS
from sabatier.chemistry.reaction import Reaction, built_in_reaction
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress
from sabatier.learning.model import Model
from sabatier.workflows.build import build_alloy
from sabatier.workflows.predictor import Predictor


def model_alloys(
    model: StrPath | Model, reaction: Reaction | None, reference: str | None, progress: Progress | None
) -> Predictor:
    """Build those adsorbates of a reaction that the model knows, in a folder that goes with the result."""
    loaded = Model.load(model)
    metals = loaded.record.data.elements
    if not metals or not NONMETALS.isdisjoint(metals) or reaction is None:
        raise InputError(
            "Only a model of metal alloys can do without INPUT, and only with a --reaction. "
            "Give the folder that `sabatier build` wrote."
        )
    reactions = [reaction, *map(built_in_reaction, reaction.competitors)]
    known = [s for each in reactions for s in each.adsorbates if s.removeprefix("*") in loaded.adsorbates]
    if set(known).isdisjoint(reaction.adsorbates):
        raise InputError(
            f"{reaction.name} needs {listing(reaction.adsorbates)}, but the model knows only "
            f"{listing(loaded.adsorbates, 20)}. Use another model."
        )
    scratch = Path(tempfile.mkdtemp(prefix="sabatier-"))
    try:
        build_alloy(metals, adsorbates=known, progress=progress).write(scratch / "alloys", sheet=False)
        predictor = Predictor.open(scratch / "alloys", loaded, reference)
    except BaseException:
        shutil.rmtree(scratch)
        raise
    weakref.finalize(predictor, shutil.rmtree, scratch, ignore_errors=True)
    return predictor
