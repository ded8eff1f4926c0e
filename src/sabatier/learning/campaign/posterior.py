"""What is known of every site's energy, and joint draws from that."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri, stdtrit

from sabatier.learning.campaign.pool import Pool, Singles
from sabatier.learning.examples import Floats, Rows

# Now and then a surface reconstructs or an adsorbate moves, so errors follow Student's t and not a normal
# law. With normal ones a campaign rules out such surprises, and stops too early.
FREEDOM = 4
# The t is scaled to the 90 % interval of a standard normal number, which is how a model states its error.
_WIDTH = float(ndtri(0.95) / stdtrit(FREEDOM, 0.95))
MEDIAN_MISS = _WIDTH * float(stdtrit(FREEDOM, 0.75))  # in errors


@dataclass(frozen=True, eq=False)
class Posterior:
    """A computed site has its energy, and no error.

    Attributes:
        means: [site], in eV.
        loads: [site, weight], by which a site follows the weights.
        root: [weight, weight], which turns standard normal numbers into errors of the weights.
        shared, own: [site], the errors of a catalyst's part and of a site's own.
    """

    pool: Pool
    means: Floats
    loads: Singles
    root: Singles
    shared: Floats
    own: Floats

    @property
    def errors(self) -> Floats:
        """The half-width of each 90 % interval over 1.645."""
        smooth = np.square(self.loads @ self.root).sum(axis=1)
        return np.asarray(np.sqrt(smooth + self.shared**2 + self.own**2))

    def no_surer_than(self, floors: Floats) -> Self:
        """Raise the errors of the sites that are not computed to at least these, in eV."""
        lacking = (floors**2 - self.errors**2).clip(0) * (self.own > 0)
        return replace(self, own=np.sqrt(self.own**2 + lacking))

    def draw(self, sites: Rows, count: int, random: Generator) -> Singles:
        """Return [site, draw] energies that are drawn jointly, in mirrored pairs."""

        def normal(rows: int) -> Singles:
            return random.standard_normal((rows, count // 2), np.float32)

        cells, of_sites = np.unique(self.pool.cells[sites], return_inverse=True)
        errors = self.loads[sites] @ (self.root @ normal(len(self.root)))
        errors += self.shared[sites, None].astype(np.float32) * normal(len(cells))[of_sites]
        errors += self.own[sites, None].astype(np.float32) * normal(len(sites))
        # One factor for all sites of an adsorbate on a catalyst: a surface that surprises does so everywhere.
        gammas = random.standard_gamma(FREEDOM / 2, (len(cells), count // 2), np.float32)
        errors *= (_WIDTH * np.sqrt(FREEDOM / 2 / gammas))[of_sites]
        means = self.means[sites, None].astype(np.float32)
        return np.hstack([means + errors, means - errors])
