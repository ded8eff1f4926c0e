"""Carry each shift through to the limiting potential, and find the move that gains most."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sabatier.learning.examples import Floats
from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.response import ALL, Mask, Part, Response, reach
from sabatier.learning.explanations.sweeps import shift
from sabatier.screening.analysis import Analysis
from sabatier.screening.flags import SLOW_CHEMICAL_STEP
from sabatier.screening.mechanism import Mechanism
from sabatier.screening.scaling import Relation

LEAST_GAIN = 0.01  # V
GOOD_SHARE = 2 / 3
_SAME_SHARE = 0.1  # by which two moves may differ and still count as one
# A site is followed in fine steps if, at one of a few shifts, it comes this near the lowest (in eV).
_SCOUTS, _NEAR = 9, 0.1


@dataclass(frozen=True, eq=False)
class Catalyst:
    """A catalyst as a screening found it.

    Attributes:
        energies: Its free energies, by adsorbate.
        sites: The rows on which each adsorbate is predicted.
        relations: Those that give its other adsorbates, in order.
    """

    name: str
    mechanism: Mechanism
    energies: pd.Series
    sites: Mapping[str, Sequence[Probe]] = field(repr=False)
    relations: Sequence[Relation] = ()

    def changed(self, changes: pd.DataFrame) -> pd.DataFrame:
        """Return the free energies after `changes` to the predicted ones. Corrections are constants."""
        for relation in self.relations:
            changes[relation.species] = relation.predict(changes) - relation.intercept
        return changes + self.energies[changes.columns]


@dataclass(frozen=True)
class Move:
    """The best shift of one part. Potentials are in V, and a positive `gain` is a smaller overpotential.

    Attributes:
        spread: Of the gain, between members.
        at_edge: Whether the next step has left the domain or the shifts that were tried.
    """

    orbital: str
    shift: float
    limiting_potential: float
    gain: float
    spread: float
    limiting_step: str
    at_edge: bool


@dataclass(frozen=True, eq=False)
class Path:
    """One catalyst as one part is shifted.

    Attributes:
        gains: Each member's gain in V, and whether all adsorbates are `in_domain`.
        table: By shift, from the ensemble's mean energies: the limit, and each free energy.
    """

    gains: Response
    table: pd.DataFrame = field(repr=False)

    @property
    def move(self) -> Move | None:
        """The peak of gain, inside the domain, on which all members agree. Of equal peaks, the nearest."""
        table, inside = self.table, self.gains.in_domain
        # Potential cannot drive a chemical step, so a gain that is bought with a slow one is none.
        slowest = np.fmax(SLOW_CHEMICAL_STEP, table["chemical_step_energy"][len(table) // 2])
        sound = inside & (self.gains.changes > 0).all(axis=0) & ~(table["chemical_step_energy"] > slowest)
        gains = table["gain"].where(sound & (table["gain"] >= LEAST_GAIN)).round(6)
        if not gains.count():
            return None
        peaks = ~(gains.shift(1) > gains) & ~(gains.shift(-1) > gains)
        high = gains >= gains.max() - np.fmax(1e-3, table["spread"].iloc[gains.argmax()])
        best = int(table["shift"][peaks & high].abs().idxmin())
        ahead = best + (1 if table["shift"][best] > 0 else -1)
        row, at_edge = table.iloc[best], not (0 <= ahead < len(table) and inside[ahead])
        amount, potential, gain, spread = map(float, row[["shift", "limiting_potential", "gain", "spread"]])
        return Move(self.gains.part.name, amount, potential, gain, spread, row["limiting_step"], at_edge)


@dataclass(frozen=True, eq=False)
class Steering:
    """The paths of one catalyst, and the screening that it is part of."""

    catalyst: Catalyst
    analysis: Analysis
    paths: list[Path] = field(repr=False)

    @property
    def start(self) -> pd.Series:
        table = self.paths[0].table
        return table.iloc[len(table) // 2]

    @property
    def moves(self) -> list[Move]:
        """The move of each part that has one. The first is recommended.

        A small shift is easier to make and safer to predict. So of the moves that give a good share of
        the largest gain, less its spread, that with the most gain for each eV comes first.
        """
        moves = list(filter(None, (path.move for path in self.paths)))
        enough = GOOD_SHARE * max((move.gain - np.nan_to_num(move.spread) for move in moves), default=0)
        return sorted(
            moves, key=lambda m: (m.gain < enough, -round(m.gain / abs(m.shift), 2), m.orbital == ALL)
        )

    def twins(self, move: Move) -> list[str]:
        """Name the other orbitals of its shell that give the same, as symmetry makes dxz and dyz do."""
        shells = {path.gains.part.name: path.gains.part.shell for path in self.paths}
        return [
            other.orbital
            for other in self.moves
            if other.orbital != move.orbital
            and shells[other.orbital] is not None
            and shells[other.orbital] == shells[move.orbital]
            and abs(other.shift - move.shift) <= _SAME_SHARE * abs(move.shift)
            and abs(other.gain - move.gain) <= _SAME_SHARE * move.gain
        ]

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat([path.table for path in self.paths], ignore_index=True)


def follow(catalyst: Catalyst, part: Part, shifts: Floats) -> Path:
    """Shift one part at all of a catalyst's sites, and predict every adsorbate again."""
    mechanism, count = catalyst.mechanism, len(shifts)
    lowest = {name: _lowest(probes, part, shifts) for name, probes in catalyst.sites.items()}
    changes = {name: (rows - rows[0, count // 2]).ravel() for name, (rows, _) in lowest.items()}
    energies = catalyst.changed(pd.DataFrame(changes))
    limits = mechanism.limits(energies)
    costs = limits.cost.reshape(-1, count)
    gains = costs[:, [count // 2]] - costs
    in_domain = reach(np.all([inside for _, inside in lowest.values()], axis=0), count // 2)
    response = Response(part, shifts, gains[1:], {"in_domain": in_domain})
    columns = {
        "orbital": part.name,
        "shift": shifts,
        "limiting_potential": limits.potential[:count],
        "gain": gains[0],
        "spread": response.spread,
        "in_domain": in_domain,
        "limiting_step": [mechanism.steps[step].equation for step in limits.step[:count]],
        "chemical_step_energy": limits.chemical_energy[:count],
    }
    return Path(response, pd.DataFrame(columns).join(energies[:count]))


def _lowest(probes: Sequence[Probe], part: Part, shifts: Floats) -> tuple[Floats, Mask]:
    """Return the energy on the most stable site at each shift, and whether that site is in the domain.

    The first row is from the ensemble's mean. Then comes each member, with its own choice of site.
    """
    if len(probes) > 1:
        scouts = np.linspace(shifts[0], shifts[-1], _SCOUTS)
        rough = np.array([probe.prediction + shift(probe, part, scouts).change for probe in probes])
        near = (rough <= rough.min(axis=0) + _NEAR).any(axis=1)
        probes = [probe for probe, is_near in zip(probes, near, strict=True) if is_near]
    responses = [shift(probe, part, shifts) for probe in probes]
    energies = np.array([p.predictions[:, None] + r.changes for p, r in zip(probes, responses, strict=True)])
    means = energies.mean(axis=1)
    in_domain = np.array([r.in_domain for r in responses])[means.argmin(axis=0), np.arange(len(shifts))]
    return np.vstack([means.min(axis=0), energies.min(axis=0)]), in_domain
