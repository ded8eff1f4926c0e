"""What makes a catalyst good, as a function of its adsorption energies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sabatier.learning.campaign.pool import Mask, Singles
from sabatier.learning.examples import Floats, Rows
from sabatier.screening.flags import SLOW_CHEMICAL_STEP
from sabatier.screening.mechanism import Mechanism
from sabatier.screening.scaling import Relation

HOPELESS = 100.0  # the cost, in V, of a catalyst that could have no rank


@dataclass(frozen=True)
class Goal:
    """The cost of `Mechanism.limits`, for many draws at once. Lower is better.

    Attributes:
        coefficients, constants: [step, adsorbate] and [step], for one electron.
        routes, chemical: The electrochemical steps of each route, and its others.
        equilibrium: The cost of a catalyst with no overpotential.
    """

    coefficients: Floats
    constants: Floats
    routes: Sequence[Rows]
    chemical: Sequence[Rows]
    equilibrium: float

    @classmethod
    def of(
        cls,
        mechanism: Mechanism,
        species: Sequence[str],
        relations: Sequence[Relation] = (),
        shifts: Mapping[str, float] | None = None,
    ) -> Self:
        """Take the energies of `species`, before the `shifts` of any terms.

        An adsorbate that one of the `relations` gives stands for its departure from that relation.
        """
        columns = dict(zip(mechanism.species, mechanism.coefficients.T, strict=True))
        constants = mechanism.constants + sum(c * (shifts or {}).get(s, 0.0) for s, c in columns.items())
        zeros = np.zeros(len(constants))
        for relation in reversed(relations):
            own = columns.get(relation.species, zeros)
            constants = constants + own * relation.intercept
            columns |= {s: columns.get(s, zeros) + slope * own for s, slope in relation.slopes.items()}
        electrons = np.where(mechanism.electrons == 0, 1, np.abs(mechanism.electrons))
        return cls(
            np.column_stack([columns.get(name, zeros) for name in species]) / electrons[:, None],
            constants / electrons,
            [mechanism.electrochemical(route) for route in mechanism.routes],
            [route[mechanism.electrons[route] == 0] for route in mechanism.routes],
            mechanism.sign * mechanism.equilibrium_potential,
        )

    @classmethod
    def near(cls, energy: float) -> Self:
        """Seek the one adsorbate's energy that is nearest to a value, in eV."""
        sides = np.array([1.0, -1.0])
        return cls(sides[:, None], -energy * sides, [np.arange(2)], [np.arange(0)], 0.0)

    @property
    def uses(self) -> Mask:
        """[route, adsorbate]."""
        return np.array([self.coefficients[route].any(axis=0) for route in self.routes])

    def costs(self, energies: Singles) -> tuple[Singles, NDArray[np.int16]]:
        """Return the cost and route of [adsorbate, ...] energies. An infinite energy closes its routes."""
        best = np.full(energies.shape[1:], HOPELESS, np.float32)
        routes, stalled = np.zeros(best.shape, np.int16), np.zeros(best.shape, bool)
        with np.errstate(invalid="ignore"):
            for index, (route, uses) in enumerate(zip(self.routes, self.uses, strict=True)):
                cost = self._highest(route, energies)
                better = (cost < best) & np.isfinite(energies[uses]).all(axis=0)
                np.copyto(best, cost, where=better)
                np.copyto(routes, index, where=better)
                np.copyto(
                    stalled, self._highest(self.chemical[index], energies) > SLOW_CHEMICAL_STEP, where=better
                )
        # As in the ranking, a site that never lets go must not win by beating the equilibrium.
        best[stalled & (best < self.equilibrium - 1e-6)] = HOPELESS
        return best, routes

    def _highest(self, steps: Rows, energies: Singles) -> Singles:
        highest = np.full(energies.shape[1:], -np.inf, np.float32)
        for step in steps:
            row = self.coefficients[step].tolist()
            energy = sum((c * energies[s] for s, c in enumerate(row) if c), float(self.constants[step]))
            np.maximum(highest, energy, out=highest)
        return highest
