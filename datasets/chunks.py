"""The committed files: each holds the DOS of some structures of one set, and is never rewritten."""

import io
import json
from pathlib import Path

import numpy as np

from sabatier.core.disk import replace_file
from sabatier.core.json_text import to_json
from sabatier.electronic import Dos
from sabatier.io.dft import Calculation

HOME = Path(__file__).parent
GRID = np.linspace(-14, 6, 401)  # eV from the Fermi level
# Values are stored as whole steps of their square root, which is fine near zero and still spans sharp peaks.
STEPS = 256


def files(name: str, home: Path = HOME) -> list[Path]:
    return sorted((home / name).glob("chunk-*.npz"))


def write_chunk(
    name: str, runs: dict[str, Calculation], kept: slice, settings: dict, home: Path = HOME
) -> Path:
    about, arrays = {}, {}
    for catalyst, run in runs.items():
        dos = run.dos.select(run.dos.sites[kept])
        # The cell of each point must lie within the computed bands.
        covered = GRID[dos.energies[-1] + 0.03 >= GRID]
        stored = np.rint(STEPS * np.sqrt(dos.resample(covered).densities.clip(0)))
        # Differences of a smooth curve compress far better than the curve.
        arrays[catalyst] = np.diff(stored, prepend=0).astype(np.int16)
        about[catalyst] = {
            "sites": dos.sites,
            "elements": dos.elements,
            "orbitals": dos.orbitals,
            "fermi_level": round(dos.fermi_level, 4),
            "energy": round(run.energy, 4),
            "moment": None if run.total_magnetization is None else round(run.total_magnetization, 3),
            "moments": None if run.magnetic_moments is None else run.magnetic_moments.round(3),
            "gpaw": run.version,
            "symbols": " ".join(run.atoms.symbols),
            "positions": run.atoms.positions.round(4),
            "cell": run.atoms.cell.array.round(4),
        }
    text = json.dumps(json.loads(to_json({"settings": settings, "structures": about})))
    np.savez_compressed(content := io.BytesIO(), about=np.frombuffer(text.encode(), np.uint8), **arrays)
    number = max((int(path.stem.removeprefix("chunk-")) for path in files(name, home)), default=0) + 1
    (home / name).mkdir(exist_ok=True)
    replace_file(path := home / name / f"chunk-{number:03}.npz", content.getvalue())
    return path


def read_about(path: Path) -> dict:
    """Return a chunk's `settings`, and what it states of each of its `structures`."""
    with np.load(path, allow_pickle=False) as arrays:
        return json.loads(arrays["about"].tobytes())


def load(name: str, home: Path = HOME) -> dict[str, Dos]:
    """Return the DOS of each structure of a set, by its name."""
    found = {}
    for path in files(name, home):
        with np.load(path, allow_pickle=False) as arrays:
            for catalyst, about in read_about(path)["structures"].items():
                densities = (arrays[catalyst].cumsum(axis=-1) / STEPS) ** 2
                found[catalyst] = Dos(
                    GRID[: densities.shape[-1]],
                    densities,
                    *(tuple(about[key]) for key in ("orbitals", "sites", "elements")),
                    fermi_level=about["fermi_level"],
                    source=f"{path}: {catalyst}",
                )
    return found


def site_atoms(dos: Dos, site: str, a: str, b: str) -> list[int]:
    """Return the atoms of an alloy at a site of Mamun et al., such as `hollow|A_A_B|FCC`.

    In a 2 × 2 layer, any two atoms span a bridge and any three a hollow, so the elements settle it.
    """
    free, chosen = dict(zip(dos.sites, dos.elements, strict=True)), []
    for letter in site.split("|")[1].split("_"):
        chosen.append(next(atom for atom, element in free.items() if element == {"A": a, "B": b}[letter]))
        del free[chosen[-1]]
    return chosen
