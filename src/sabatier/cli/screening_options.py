"""The options that `screen`, `check` and `suggest` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from cyclopts import Parameter

from sabatier.cli.options import Many, QueueSettings, Scheduler, Workers


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ScreeningOptions:
    reaction: str | None = None
    """her, oer, orr, orr-h2o2, co2rr-co, co2rr-formate, co2rr-methanol, co2rr-ch4, nrr, or a .toml file."""
    model: str | None = None
    """A model that predicts the candidates of a build: alloys, or a folder that train wrote."""
    computed: Path | None = None
    """With --model, a table of computed energies or a folder of runs. They win over predictions."""
    energies: Literal["free", "electronic", "binding", "total"] | None = None
    """What the numbers are. Needed unless the column names settle it."""
    references: Many = None
    """Molecules that free or electronic energies are measured against, if not H2 H2O CO2 N2."""
    molecules: Path | None = None
    """Energies of molecules: a table, or a folder of runs. Total and binding energies need them."""
    corrections: str | None = None
    """Zero-point and entropy corrections: standard (the default), oc22, frequencies, none, or a table."""
    zpe: Path | None = None
    """Table of the zero-point energy of each adsorbate on each catalyst."""
    minus_ts: Path | None = None
    """Table of -TS of each adsorbate on each catalyst; goes with --zpe."""
    terms: Many = None
    """Terms to switch on: solvation, and one of gas-pbe, gas-beef and gas-measured."""
    estimate: list[str] | None = None
    """A relation among free energies for a missing species, such as "*OOH = *OH + 3.2". Repeatable."""
    descriptors: Many = None
    """One or two adsorbates to fit the others to. Chosen by leave-one-out error if not given."""
    where: list[str] | None = None
    """Keep only the catalysts that pass, such as "support == g-C3N4" or "overpotential < 0.6". Repeatable."""
    ph: float | None = None
    """The pH, for potentials against SHE and for dissolution."""
    uncertainty: float | None = None
    """Standard deviation of one computed energy, in eV; 0.15 if not given."""
    potential: float | None = None
    """The working potential for stability, in V against RHE; each limiting potential if not given."""
    sintering_temperature: float | None = None
    """Of the lifetime against sintering, in K; 298.15 if not given."""
    lifetime: str | None = None
    """How long a single atom must stay put, such as 12h or 1y; a day if not given."""
    cohesive: Literal["computed", "measured"] | None = None
    """Which built-in cohesive energies fill in for Ec; computed, where there is one, if not given."""
    concentration: float | None = None
    """Of the dissolved metal, in mol/L; 1 if not given."""
    hull_limit: float | None = None
    """The energy above the hull, in eV/atom, from which a material is unstable; 0.3 if not given."""
    overpotential_limit: float | None = None
    """The overpotential, in V, under which a stable catalyst is promising; for oer, 0.6 if not given."""
    activity_over: Many = None
    """Two numeric columns of the input to draw the activity over, such as o2p_center bader_charge."""
    sheet: str | None = None
    """The sheet to read, in a workbook that has several tables."""
    workers: Workers = None
    scheduler: Scheduler = None
    settings: QueueSettings = None

    @contextmanager
    def keywords(self) -> Iterator[dict[str, Any]]:
        """Open the cluster, if one is named, and yield the options as the workflows take them."""
        from sabatier.workflows.engine import engine

        given = asdict(self)
        with engine(given.pop("scheduler"), self.workers, given.pop("settings")) as workers:
            yield given | {"workers": workers}
