"""Gather what the report shows of each catalyst: from finished runs, from a model, or from both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING

from sabatier.chemistry.species import BARE
from sabatier.collection import Collection
from sabatier.collection.descriptors import Site
from sabatier.collection.training import structure_of
from sabatier.report.portraits import Portrait, State

if TYPE_CHECKING:
    from sabatier.workflows.prepare_predicted import Forecast

# Each DOS is read from its files again, which can take a second.
MOST_DOS = 50


def portraits(
    tree: Collection | None, forecast: "Forecast | None", names: Sequence[str]
) -> Iterator[Portrait]:
    """Yield a portrait for each name. What was computed takes the place of what was predicted."""
    if forecast is None:
        yield from _of_runs(tree, names) if tree else ()
        return
    from sabatier.workflows.portraits_predicted import predicted_portraits
    from sabatier.workflows.study_of_candidates import group_names

    collected = {group: name for name, group in group_names(tree, forecast.predictor).items()} if tree else {}
    runs = _of_runs(tree, [collected.get(name, "") for name in names]) if tree else repeat(Portrait())
    for predicted, computed in zip(predicted_portraits(forecast, names), runs, strict=False):
        states = dict(predicted.states)
        for species, state in computed.states.items():
            states[species] = replace(state, sites=states.get(species, state).sites)
        yield Portrait(states, computed.dos or predicted.dos)


def _of_runs(tree: Collection, names: Sequence[str]) -> Iterator[Portrait]:
    """Yield each catalyst's lowest structure of every adsorbate, and the DOS of the first that have one."""
    training, densities = tree.training, 0
    found = {c.name: (c, d) for c, d in zip(training.catalysts, training.descriptions, strict=True)}
    for name in names:
        if name not in found:
            yield Portrait()
            continue
        catalyst, description = found[name]
        bare = catalyst.surface.bare.atoms.copy()
        bare.set_tags(0)
        states = {BARE: State(f"Computed in {catalyst.bare.name}.", bare)}
        for species, choice in catalyst.best.items():
            caption = f"Computed in {choice.run.name}, and bound at {choice.state.adsorbate.site}."
            states[species] = State(caption, structure_of(choice))
        source = description.dos_source if densities < MOST_DOS else None
        densities += source is not None
        yield Portrait(states, source.dos(Site.of(catalyst).atoms) if source else None)
