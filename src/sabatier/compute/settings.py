"""What a user may choose about the calculations, in the same terms for every code."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from ase.data import chemical_symbols
from pydantic import Field, JsonValue, PositiveFloat, PositiveInt, field_validator

from sabatier.core.errors import InputError, suggest
from sabatier.core.files import StrPath
from sabatier.core.toml_file import Strict, read_toml, validate

StageName = Literal["relax", "frequencies", "dos"]
# Divisions of each axis, or the least length in Å of the supercell that the mesh stands for.
Mesh = tuple[PositiveInt, PositiveInt, PositiveInt] | PositiveFloat
BULK_KPOINTS = 40.0  # Å

PRESETS: dict[str, dict[str, Any]] = {
    # Yang et al., arXiv:2402.03876, section 3.1, and the widest Gaussian of their augmentation.
    "single-atom-paper": {
        "functional": "PBE",
        "cutoff": 440,
        "kpoints": (2, 2, 1),
        "dos_kpoints": (3, 3, 1),
        "smearing": 0.1,
        "spin": "always",
        "fmax": 0.02,
    },
}


class RunSettings(Strict):
    """docs/run.md describes each. Energies are in eV and lengths in Å."""

    functional: Annotated[str, Field(pattern=r"^[\w+.-]+$")] = "PBE"
    cutoff: PositiveFloat | None = None
    kpoints: Mesh = 25.0
    smearing: PositiveFloat = 0.1
    spin: Literal["auto", "always", "never"] = "auto"
    dipole: bool = False
    fmax: PositiveFloat = 0.03
    steps: PositiveInt = 200
    displacement: PositiveFloat = 0.015
    dos_kpoints: Mesh | None = None
    dos_width: Annotated[float, Field(ge=0.01)] = 0.1
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    potentials: dict[str, str] = Field(default_factory=dict)
    queue: dict[str, JsonValue] = Field(default_factory=dict)

    @field_validator("potentials")
    @classmethod
    def _by_element(cls, potentials: dict[str, str]) -> dict[str, str]:
        # GPAW takes one setup for all other elements under this name.
        if fault := misspelt_element(potentials.keys() - {"default"}):
            raise ValueError(fault.removesuffix("."))
        return potentials

    def for_role(self, role: str) -> Self:
        """Give the small cell of a bulk metal a mesh of its own, since a sheet's would be eV out."""
        if role != "bulk":
            return self
        length = BULK_KPOINTS if isinstance(self.kpoints, tuple) else max(self.kpoints, BULK_KPOINTS)
        return self.model_copy(update={"kpoints": length})


def misspelt_element(names: Iterable[str]) -> str | None:
    """Describe a key that names no element, and would therefore be ignored in silence."""
    wrong = sorted(set(names).difference(chemical_symbols))
    return f"{wrong[0]!r} is not an element. Write its symbol, as in Fe." if wrong else None


# What only one stage depends on. A change repeats that stage and keeps the others.
OF_STAGE: dict[StageName, set[str]] = {
    "relax": set(),
    "frequencies": {"displacement"},
    "dos": {"dos_kpoints", "dos_width"},
}


def load_settings(source: StrPath | Mapping[str, Any] | None, preset: str | None = None) -> RunSettings:
    """Return a preset, with what a TOML file or a mapping states in its place."""
    if preset is not None and preset not in PRESETS:
        raise InputError(f"There is no preset {preset!r}. {suggest(preset, PRESETS)}")
    if source is None or isinstance(source, Mapping):
        stated = dict(source or {})
    else:
        stated = read_toml(source, RunSettings).model_dump(exclude_unset=True)
    return validate(PRESETS.get(preset or "", {}) | stated, RunSettings, "The settings")


def merged(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """Lay a user's parameters over ours, table by table."""
    result = dict(ours)
    for key, value in theirs.items():
        are_tables = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if are_tables else value
    return result
