"""Made-up sites, whose energy follows from their DOS by a known rule."""

import numpy as np
import pandas as pd

from sabatier.collection.site_curves import ORBITALS, channel_names, site_curves
from sabatier.electronic import Dos
from sabatier.io.dataset import DosLayout
from sabatier.learning.examples import Examples
from sabatier.learning.learner import Fitting
from sabatier.learning.problem import pose

GRID = np.linspace(-14, 6, 201)
SLOPES = {"O": -0.8, "OH": -0.4}  # of the energy in the mean centre of the site's d bands


def surface(centers, grid=GRID, width=1.0):
    """Each atom has a flat sp band, and ten d states in a Gaussian. There is no spin."""
    densities = np.full((len(centers), 1, 9, len(grid)), 0.02) * (grid > -9)
    for atom, center in enumerate(centers):
        densities[atom, 0, 4:] = (
            2 * np.exp(-0.5 * ((grid - center) / width) ** 2) / (width * np.sqrt(2 * np.pi))
        )
    return Dos(grid, densities, ORBITALS, tuple(range(len(centers))), ("Pt",) * len(centers))


def sites(count=30, seed=0, slopes=SLOPES):
    """Return a row for each adsorbate on sites of one to three atoms."""
    random, rows, curves = np.random.default_rng(seed), [], []
    for site in range(count):
        centers = random.uniform(-4, -1) + random.normal(0, 0.3, 1 + site % 3)
        for adsorbate, slope in slopes.items():
            rows.append((f"s{site}-{adsorbate}", f"s{site}", adsorbate, slope * centers.mean()))
            curves.append(site_curves(surface(centers), range(len(centers)), 3, ORBITALS))
    labels = pd.DataFrame(rows, columns=["id", "group", "adsorbate", "energy_ads"])
    layout = DosLayout(GRID, channel_names(3, ORBITALS))
    values = labels[["energy_ads"]].to_numpy()
    return Examples(labels, dos=np.array(curves), layout=layout, targets=("energy_ads",), values=values)


class Fitted:
    """One member on all rows."""

    def __init__(self, examples, model, start=None, preset=None, **settings):
        problem = pose(examples, model, preset, settings, start and start.learner.settings.model_dump())
        fitting = Fitting(problem.values, problem.point_counts, problem.groups, start=start and start.state)
        self.learner, self.state = problem.learner, problem.learner.fit(problem.features, fitting)

    def __call__(self, examples):
        return self.learner.predict(self.state, self.learner.featurise(examples))[:, 0]

    def error(self, examples):
        return np.abs(self(examples) - examples.values[:, 0]).mean()
