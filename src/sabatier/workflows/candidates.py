"""What every builder returns, and how adsorbates and molecules join its catalysts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from ase import Atoms

from sabatier.chemistry.reaction import BUILT_IN, Reaction, built_in_reaction, read_reaction
from sabatier.chemistry.references import balance
from sabatier.core.display import Displayed
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath, output_folder
from sabatier.core.parallel import Progress
from sabatier.core.source import Source
from sabatier.io.dataset import write_dataset
from sabatier.structures.builders.candidates import (
    APPROACH,
    Candidate,
    molecule_candidate,
    surface_candidates,
)
from sabatier.structures.builders.molecules import boxed, molecules_for
from sabatier.structures.builders.shapes import Shape, shape_from, shape_of
from sabatier.structures.builders.slab import VACUUM, Family
from sabatier.structures.covered import Covered

SHEET = "contact-sheet.png"
SHEET_TILES = 24
APPROACH_VACUUM = 20.0  # Å; keeps the highest image nearer to its own surface than to the next
BOX = 12.0  # Å


@dataclass(frozen=True, eq=False, repr=False)
class Build(Displayed):
    """Starting structures. Each is made when asked for, so that half a million fit in memory."""

    candidates: Sequence[Candidate] = field(repr=False)
    notes: Sequence[str]
    inputs: Sequence[Path] = ()

    def __len__(self) -> int:
        return len(self.candidates)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """One row for each structure: `id`, `group`, `role`, `adsorbate`, `site`, then metadata."""
        rows = self.candidates
        columns: dict[str, list[Any]] = {
            "id": [row.id for row in rows],
            "group": [row.catalyst.name for row in rows],
            "role": [row.role for row in rows],
            "adsorbate": [row.shape and row.shape.name for row in rows],
            "site": [row.site for row in rows],
        }
        for name in rows[0].catalyst.metadata:
            columns[name] = [row.catalyst.metadata.get(name) for row in rows]
        columns["site_atoms"] = [row.site_atoms for row in rows]
        if any(row.height for row in rows):
            columns["height"] = [row.height for row in rows]
        return pd.DataFrame(columns)

    def structures(self) -> Iterator[Atoms]:
        """Yield a new structure for each row of `labels`."""
        return (candidate.atoms() for candidate in self.candidates)

    def summary(self) -> dict[str, Any]:
        labels = self.labels
        return {
            "candidates": len(self),
            "roles": labels["role"].value_counts(sort=False).to_dict(),
            "adsorbates": labels.loc[labels["role"] == "adsorbate", "adsorbate"]
            .value_counts(sort=False)
            .to_dict(),
            "molecules": labels.loc[labels["role"] == "molecule", "group"].tolist(),
            "notes": list(self.notes),
        }

    def write(self, folder: StrPath, *, sheet: bool = True, progress: Progress | None = None) -> None:
        """Write the data-set folder, with a contact sheet of a sample that is spread over it."""
        with output_folder(folder, self.inputs) as staged:
            write_dataset(staged, self.labels, {}, self._frames(progress))
            if sheet:
                from sabatier.report.contact_sheet import contact_sheet

                shown = self.sample(SHEET_TILES)
                figure = contact_sheet([row.atoms() for row in shown], [row.id for row in shown])
                figure.savefig(staged / SHEET, dpi=120)

    def sample(self, count: int) -> list[Candidate]:
        """Draw candidates at random, since even steps could fall into step with the sites of a surface."""
        # The first approach image stands for the others.
        pool = [candidate for candidate in self.candidates if candidate.height in (None, APPROACH[0])]
        return [pool[row] for row in np.sort(np.random.default_rng(0).permutation(len(pool))[:count])]

    def _frames(self, progress: Progress | None) -> Iterator[Covered]:
        for done, candidate in enumerate(self.candidates):
            if progress and done % 1000 == 0:
                progress(done, len(self))
            yield candidate.frame()


@dataclass(frozen=True, kw_only=True)
class Request:
    """What goes with the catalysts. Every builder takes these as keywords.

    Attributes:
        adsorbates: Names such as `OH`, or structures (files or `Atoms`) whose first atom binds.
        reaction: A name or a TOML file. Adds its adsorbates and molecules, and its competitors'.
        approach: Add images of each adsorbate from 6.5 to 4 Å above its site.
        free_adsorbates: Add each adsorbate alone in a box.
        vacuum: Between slabs, in Å. The default is 15, or 20 with `approach`.
        progress: Is told how many catalysts are done.
    """

    adsorbates: Sequence[StrPath | Atoms] = ()
    reaction: StrPath | None = None
    approach: bool = False
    free_adsorbates: bool = False
    vacuum: float | None = None
    progress: Progress | None = None

    @property
    def gap(self) -> float:
        if self.vacuum is None:
            return APPROACH_VACUUM if self.approach else VACUUM
        return self.vacuum

    def build(
        self,
        family: Family,
        inputs: Sequence[StrPath | Atoms] = (),
        *,
        extras: Iterable[Candidate] = (),
        advice: Sequence[str] = (),
    ) -> Build:
        """Cover a family of catalysts. `extras` follow its molecules, and `advice` its notes."""
        reactions = self._reactions()
        named = [*several(self.adsorbates), *(name for reaction in reactions for name in reaction.adsorbates)]
        # A user's own shape comes first, and so replaces the built-in one.
        shapes: dict[str, Shape] = {}
        for shape in map(_shape, named):
            shapes.setdefault(shape.name, shape)
        if not shapes and (self.approach or self.free_adsorbates):
            raise InputError(
                "--approach and --free-adsorbates need adsorbates. Give --adsorbates or --reaction."
            )
        references = molecules_for(shapes.values(), reactions)
        free: dict[str, str | Shape] = {name: name for name in references}
        if self.free_adsorbates:
            free |= {name[1:]: shape for name, shape in shapes.items() if name.count("*") == 1}
        boxes = [molecule_candidate(name, boxed(what, min(BOX, self.gap))) for name, what in free.items()]
        found, notes = surface_candidates(
            family, list(shapes.values()), approach=self.approach, progress=self.progress
        )
        if loose := [name for name in shapes if balance(name, references) is None]:
            notes.append(f"No reference molecule is built for {listing(loose)}. Compute one yourself.")
        if not shapes:
            notes.append("These surfaces are bare. Give --adsorbates or --reaction to cover them.")
        files = [Path(str(item)) for item in (*inputs, *named, self.reaction or "") if is_file(item)]
        return Build([*found, *boxes, *extras], [*notes, *advice], files)

    def _reactions(self) -> list[Reaction]:
        if self.reaction is None:
            return []
        is_own = str(self.reaction).lower() not in BUILT_IN and is_file(self.reaction)
        reaction = (
            read_reaction(Source.read(self.reaction)) if is_own else built_in_reaction(str(self.reaction))
        )
        return [reaction, *reaction.rivals]


def several(items: Any) -> list[Any]:
    """Take one name, path or structure as a list of one."""
    return [items] if isinstance(items, str | Path | Atoms) else list(items)


def is_file(item: Any) -> bool:
    """Tell a path from the name of something built in."""
    if isinstance(item, Atoms):
        return False
    return (
        not isinstance(item, str)
        or bool(Path(item).suffix)
        or Path(item).name != item
        or Path(item).is_file()
    )


def read_structure(item: StrPath | Atoms) -> Atoms:
    if isinstance(item, Atoms):
        return item
    from sabatier.io.dft import read

    atoms = read(item).atoms
    if atoms is None:
        raise InputError(f"{item} holds no structure. Give a POSCAR, CIF or extxyz file, or a finished run.")
    return atoms


def _shape(item: Any) -> Shape:
    if isinstance(item, Atoms) or is_file(item):
        return shape_from(
            read_structure(item), item.get_chemical_formula() if isinstance(item, Atoms) else str(item)
        )
    return shape_of(item)
