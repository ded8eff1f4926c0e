"""Why a model may misread a row's DOS."""

import numpy as np

from sabatier.io.dataset import Densities, DosLayout
from sabatier.learning.dos.channels import curves_of
from sabatier.learning.dos.reading import (
    DosInput,
    atom_counts,
    cut_at,
    densities_of,
    extent,
    raw_blocks,
    refuse_negative,
    spin_excess,
)
from sabatier.learning.examples import Examples

MARGIN = 0.2  # eV


def dos_doubts(settings: DosInput, examples: Examples) -> dict[int, str]:
    """Return every reason that applies to a row, by the row's position."""
    dos, layout = densities_of(examples)
    common = []
    code = examples.provenance.method.get("code", "")
    if not _may_be_one_code(code, settings.code):
        common.append(f"its DOS is from {code}, and the model learned from {settings.code}")
    shells = set(curves_of(layout.channels)) & {"p", "d"}
    if settings.by_atom and shells - set(settings.curves):
        common.append("its DOS has whole shells, which are shared evenly among their orbitals")
    refuse_negative(examples)
    own = [reasons for block in raw_blocks(dos) for reasons in _of_rows(settings, block, layout)]
    return {row: "; ".join([*reasons, *common]) for row, reasons in enumerate(own) if reasons or common}


def _may_be_one_code(one: str, other: str) -> bool:
    """A user may write espresso for Quantum ESPRESSO, and a name that is not known cannot differ."""
    shorter, longer = sorted((one.lower(), other.lower()), key=len)
    return shorter in longer or "unknown" in (shorter, longer)


def _of_rows(settings: DosInput, raw: Densities, layout: DosLayout) -> list[list[str]]:
    dos, (low, high) = np.nan_to_num(raw, posinf=0, neginf=0), settings.window
    starts, ends = extent(dos, layout.energy)
    cut = cut_at(dos, layout.energy) > low + MARGIN
    short = cut | (ends < min(settings.reach, high) - MARGIN)
    inside = (layout.energy >= low) & (layout.energy <= high)
    has_gaps = np.asarray((~np.isfinite(raw) & inside).any(axis=(1, 2)))
    atoms = atom_counts(dos, layout)
    magnetic = np.zeros(len(dos), dtype=bool) if settings.polarised else spin_excess(dos, layout)
    found = []
    for row in range(len(dos)):
        checks = {
            f"its DOS covers {starts[row]:.1f} to {ends[row]:.1f} eV, and the model reads {low:g} to "
            f"{high:g} eV": short[row],
            "its DOS has missing values": has_gaps[row],
            f"its site has {atoms[row]} atoms, and the model knows up to {settings.most_atoms}": (
                atoms[row] > settings.most_atoms
            ),
            "its DOS is spin-polarised, and none in training was": magnetic[row],
        }
        found.append([text for text, holds in checks.items() if holds] if atoms[row] else ["it has no DOS"])
    return found
