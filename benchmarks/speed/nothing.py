"""A calculator that takes no time, so that all that is measured of `run` is overhead."""

import numpy as np
from ase.calculators.calculator import Calculator


class Nothing(Calculator):
    implemented_properties = ("energy", "forces")

    def calculate(self, atoms, properties, system_changes):
        super().calculate(atoms)
        self.results = {"energy": 0.0, "forces": np.zeros((len(atoms), 3))}
