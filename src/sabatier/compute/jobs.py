"""Turn the rows of a data set into jobs: a structure, its folder and its stages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

import numpy as np
from ase import Atoms

from sabatier.compute.folder import RUNS, digest
from sabatier.compute.settings import StageName
from sabatier.core.errors import InputError, suggest
from sabatier.io.dataset import LABELS, STRUCTURES, read_dataset
from sabatier.io.dft.structure import fixed_sites
from sabatier.structures.covered import ADSORBATE_TAG

# A bare surface's modes cancel against a covered one's. An approach image is meant to stay as it is.
STAGES_OF_ROLE: dict[str, set[StageName]] = {
    "molecule": {"relax", "frequencies", "dos"},
    "surface": {"relax", "dos"},
    "adsorbate": {"relax", "frequencies", "dos"},
    "approach": {"dos"},
    "support": {"relax"},
    "atom": {"relax"},
    "bulk": {"relax"},
}


@dataclass(frozen=True, eq=False)
class Job:
    id: str
    group: str
    role: str
    atoms: Atoms
    folder: Path
    stages: tuple[StageName, ...]

    @cached_property
    def fingerprint(self) -> str:
        """Changes when anything about the structure does that a result depends on."""
        atoms = self.atoms
        reals = (atoms.positions, atoms.cell.array, atoms.get_initial_magnetic_moments())
        counts = (atoms.numbers, atoms.pbc, atoms.get_tags() == ADSORBATE_TAG, np.array(fixed_sites(atoms)))
        rounded = [np.rint(array * 1e6).astype(int) for array in reals]
        return digest([array.tolist() for array in (*rounded, *counts)])


def read_jobs(root: Path, stages: Sequence[StageName], only: Collection[str]) -> list[Job]:
    """Return a job for each row whose id or group matches a pattern in `only`, or for all."""
    if not (root / LABELS).is_file() or not (root / STRUCTURES).is_file():
        raise InputError(
            f"{root} lacks {LABELS} or {STRUCTURES}. Give the folder that `sabatier build` wrote."
        )
    data = read_dataset(root)
    jobs, places = [], set()
    for line, (row, atoms) in enumerate(
        zip(data.labels.to_dict("records"), data.structures or (), strict=True), start=2
    ):
        where = f"{root / LABELS}, row {line}"
        name, group = row["id"], row.get("group") or row["id"]
        role = row.get("role", "adsorbate" if ADSORBATE_TAG in atoms.get_tags() else "surface")
        _check(where, name, role, atoms)
        folder = root / RUNS / _folder_name(group) / _folder_name(name)
        # Some file systems do not tell CO from Co.
        if (place := str(folder).casefold()) in places:
            raise InputError(f"{where}: the id {name!r} differs from another only by case. Rename it.")
        places.add(place)
        wanted = tuple(stage for stage in stages if stage in STAGES_OF_ROLE[role])
        jobs.append(Job(name, group, role, atoms, folder, wanted))
    for pattern in only:
        if not any(_matches(job, pattern) for job in jobs):
            groups = dict.fromkeys(job.group for job in jobs)
            raise InputError(
                f"No id or group in {root / LABELS} matches {pattern!r}. {suggest(pattern, groups)}"
            )
    return [
        job for job in jobs if job.stages and (not only or any(_matches(job, pattern) for pattern in only))
    ]


def _check(where: str, name: str, role: object, atoms: Atoms) -> None:
    if not name:
        raise InputError(f"{where}: the id is empty. Give it one.")
    if role not in STAGES_OF_ROLE:
        raise InputError(f"{where}: {role!r} is not a role. {suggest(str(role), STAGES_OF_ROLE)}")
    if not len(atoms) or atoms.cell.rank < 3 or not np.isfinite(atoms.positions).all():
        raise InputError(f"{where}: {name} lacks atoms, positions or a cell. Give it all three.")
    if role == "adsorbate" and ADSORBATE_TAG not in atoms.get_tags():
        raise InputError(f"{where}: no atom of {name} is marked as the adsorbate. Give those atoms tag 2.")


def _matches(job: Job, pattern: str) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for name in (job.id, job.group))


def _folder_name(text: str) -> str:
    """Keep a name as it is, since `collect` reads it back, unless it would leave or hide its folder."""
    name = "".join(c if c.isprintable() and c not in "/\\%" else quote(c, safe="") for c in text)
    name = "%2E" + name[1:] if name.startswith(".") else name
    return name if len(name.encode()) <= 200 else f"{name[:40]}-{digest(text)}"
