"""The catalyst behind an explained row, as `screen --model` finds it, so that the two commands agree."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import numpy as np

from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath
from sabatier.core.scratch import scratch_folder
from sabatier.io.dataset import write_dataset
from sabatier.learning.dos.reading import densities_of
from sabatier.learning.examples import Examples
from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.steering import Catalyst
from sabatier.learning.model import Model
from sabatier.screening.analysis import Analysis
from sabatier.screening.estimates import parse_estimate
from sabatier.screening.mechanism import Mechanism
from sabatier.screening.scaling import Relation
from sabatier.workflows.prepare_predicted import PEROXIDE_RELATION
from sabatier.workflows.screen import Screening, screen


class ReactionOptions(TypedDict, total=False):
    """Those of `screen` that bear on a limiting potential or on its volcano."""

    reaction: StrPath | None
    estimate: str | Sequence[str] | None
    terms: str | Sequence[str] | None
    corrections: StrPath | None
    descriptors: str | Sequence[str] | None
    ph: float | None


def catalyst_of(
    probe: Probe, examples: Examples, folder: Path | None, options: ReactionOptions
) -> tuple[Catalyst, Analysis]:
    """Screen `examples`, which were read from the data set `folder` if there is one."""
    name = probe.example.labels["group"].iloc[0]
    screening = _screened(probe.model, examples, folder, options)
    analysis, table, sites = screening.analysis, screening.analysis.review.table, screening.sites
    assert sites is not None
    # A site outside the domain counts only if the screening chose it.
    sites = sites[(sites["group"] == name) & (sites["in_domain"] | sites["chosen"])]
    relations = _relations(screening, set(sites["adsorbate"]))
    known = [*sites["adsorbate"], *(relation.species for relation in relations)]
    reaction = analysis.mechanism.reaction
    if lacking := reaction.lacking(known):
        raise InputError(
            f"{examples.source}: {reaction.name} needs {listing(lacking)} on {name}, which has no such row "
            "that the model can predict. Add the rows, or state a relation with --estimate."
        )
    mechanism = Mechanism.of(reaction.covered_by(known), table.molecules, analysis.ph)
    needed, used = set(mechanism.species), list[Relation]()
    for relation in reversed(relations):
        if relation.species in needed:
            needed, used = needed | {*relation.slopes}, [relation, *used]
    probes = {
        str(species): [Probe(probe.model, examples[np.array([examples.row_of(row)])]) for row in ids]
        for species, ids in sites[sites["adsorbate"].isin(needed)].groupby("adsorbate")["id"]
    }
    return Catalyst(name, mechanism, table.energies[table.names == name].iloc[0], probes, used), analysis


def _screened(model: Model, examples: Examples, folder: Path | None, options: ReactionOptions) -> Screening:
    if folder is not None:
        return screen(folder, model=model, **options)
    dos, layout = densities_of(examples)
    with scratch_folder() as scratch:
        write_dataset(scratch, examples.labels, {}, examples.structures, (layout, dos))
        try:
            return screen(scratch, model=model, **options)
        except InputError as error:
            raise InputError(str(error).replace(str(scratch), examples.source)) from error


def _relations(screening: Screening, predicted: set[str]) -> list[Relation]:
    """Return the stated relations that fill a gap, in the order in which the screening applied them."""
    known, found = set(predicted), []
    for relation in (
        parse_estimate(t).relation for t in (*screening.study.settings.estimate, PEROXIDE_RELATION)
    ):
        is_used = relation.species in screening.analysis.review.table.species
        if is_used and relation.species not in known and known.issuperset(relation.slopes):
            known.add(relation.species)
            found.append(relation)
    return found
