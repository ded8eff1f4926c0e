"""What the report shows of a predicted catalyst: its most stable sites, their rivals, and the reasons."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from ase import Atoms

from sabatier.chemistry.species import BARE
from sabatier.electronic import Dos
from sabatier.electronic.selection import SHELLS
from sabatier.learning.dos.channels import parse_channel
from sabatier.learning.examples import Examples
from sabatier.learning.explanations.contributions import contributions
from sabatier.learning.model import Model
from sabatier.report.portraits import Explanation, Portrait, SiteEnergy, State
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.workflows.portraits import MOST_DOS
from sabatier.workflows.prepare_predicted import Forecast

# Each explanation takes a prediction for every atom near the adsorbate.
MOST_EXPLAINED = 20
_MOST_PARTS = 8


def predicted_portraits(forecast: Forecast, names: Sequence[str]) -> Iterator[Portrait]:
    sites = forecast.sites[forecast.sites["group"].isin(names)]
    best = sites[sites["chosen"]]
    explained = set(best.loc[best["group"].isin(names[:MOST_EXPLAINED]), "id"])
    structures: dict[str, Atoms] = {}
    explanations: dict[str, Explanation] = {}
    densities: dict[str, Dos | None] = {}
    for examples in forecast.predictor.examples(best["id"]):
        structures |= zip(examples.labels["id"], examples.structures or (), strict=False)
        explanations |= _explained(forecast.predictor.model, examples, explained)
        for row in np.flatnonzero(examples.has_dos & examples.labels["group"].isin(names[:MOST_DOS])):
            densities.setdefault(examples.labels["group"].iloc[row], _site_dos(examples, int(row)))

    rivals: dict[tuple[str, str], list[SiteEnergy]] = defaultdict(list)
    shift, labels = sites["free_energy"] - sites["prediction"], sites.get("site", sites["id"]).fillna("")
    columns = (labels, sites["free_energy"], sites["low"] + shift, sites["high"] + shift)
    marks = (sites["in_domain"], sites["chosen"])
    for group, species, *site in zip(sites["group"], sites["adsorbate"], *columns, *marks, strict=True):
        rivals[group, species].append(SiteEnergy(*site))

    states: dict[str, dict[str, State]] = defaultdict(dict)
    for name, group, species, reason in best[["id", "group", "adsorbate", "reason"]].to_numpy():
        atoms = structures.get(name)
        if atoms is not None and not states[group]:
            states[group][BARE] = State("As built, and not relaxed.", _bare(atoms))
        caption = f"Predicted for {name}, as built." + (f" Out of domain: {reason}." if reason else "")
        if name not in explained:
            caption += f" Past rank {MOST_EXPLAINED}, ask `sabatier explain` for the explanation."
        states[group][species] = State(caption, atoms, rivals[group, species], explanations.get(name))
    return (Portrait(states[name], densities.get(name)) for name in names)


def _explained(model: Model, examples: Examples, ids: Collection[str]) -> dict[str, Explanation]:
    some = examples[np.flatnonzero(examples.labels["id"].isin(ids))]
    removed = "each orbital's DOS" if some.dos is not None else "each atom near the adsorbate"
    caption = (
        f"How the prediction moves without {removed}. Where it rises, that part strengthens the bond. "
        "The changes do not add up, and they describe the model, not the physics."
    )
    return {
        name: Explanation(caption, [(str(part), change) for part, change in found.head(_MOST_PARTS).items()])
        for name, found in zip(some.labels["id"], contributions(model, some), strict=True)
        if len(found)
    }


def _site_dos(examples: Examples, row: int) -> Dos | None:
    """Gather one row's curves by atom, spin and shell, if their names tell those."""
    assert examples.dos is not None
    assert examples.layout is not None
    curves = zip(map(parse_channel, examples.layout.channels), examples.dos[row], strict=True)
    own = [(c, curve) for c, curve in curves if c.part == "site" and c.orbital[0] in SHELLS and curve.any()]
    if not own:
        return None
    atoms, shells = list({c.atom: 0 for c, _ in own}), tuple({c.orbital[0]: 0 for c, _ in own})
    summed = np.zeros((len(atoms), 1 + any(c.spin for c, _ in own), len(shells), len(examples.layout.energy)))
    for c, curve in own:
        summed[atoms.index(c.atom), int(c.spin == "down"), shells.index(c.orbital[0])] += curve
    return Dos(examples.layout.energy, summed, shells, tuple(range(len(atoms))))


def _bare(atoms: Atoms) -> Atoms:
    slab = atoms.get_tags() != ADSORBATE_TAG
    return Atoms(atoms.numbers[slab], atoms.positions[slab], cell=atoms.cell, pbc=atoms.pbc)
