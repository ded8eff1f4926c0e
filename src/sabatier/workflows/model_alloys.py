"""The candidates of a screen that names a model and no input: every ordered alloy of the model's metals."""

import weakref
from contextlib import ExitStack

from sabatier.chemistry.elements import NONMETALS
from sabatier.chemistry.reaction import Reaction
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress
from sabatier.core.scratch import scratch_folder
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
    reactions = [reaction, *reaction.rivals]
    known = [s for each in reactions for s in each.adsorbates if s.removeprefix("*") in loaded.adsorbates]
    if set(known).isdisjoint(reaction.adsorbates):
        raise InputError(
            f"{reaction.name} needs {listing(reaction.adsorbates)}, but the model knows only "
            f"{listing(loaded.adsorbates, 20)}. Use another model."
        )
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        build_alloy(metals, adsorbates=known, progress=progress).write(scratch / "alloys", sheet=False)
        predictor = Predictor.open(scratch / "alloys", loaded, reference)
        weakref.finalize(predictor, stack.pop_all().close)
    return predictor
