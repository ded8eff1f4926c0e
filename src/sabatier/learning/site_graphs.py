"""The graphs that the per-site models read, of structures that they can take."""

from sabatier.core.errors import InputError
from sabatier.learning.examples import Examples
from sabatier.structures.graphs import Graphs, build_graphs

MOST_ATOMS = 100_000  # in one structure
SHORTEST = 0.4  # Å, about half the bond of H2


def site_graphs(examples: Examples, cutoff: float, nearest: int | None, margin: float = 0.01) -> Graphs:
    for name, count in zip(examples.labels["id"], examples.point_counts, strict=True):
        if count > MOST_ATOMS:
            raise InputError(
                f"{examples.source}: {name} has {count:,} atoms, and this model takes up to "
                f"{MOST_ATOMS:,}. Give a smaller cell."
            )
    try:
        return build_graphs(
            examples.structures or (), cutoff, nearest=nearest, margin=margin, shortest=SHORTEST
        )
    except InputError as error:
        raise InputError(f"{examples.source}: {error}") from error
