"""The covariance of a law in which each atom around a site adds its own shift to the site's energy.

    energy = f(site) + Σ over places of weight(place) × g(element there, place, site) + noise

`f` and `g` are smooth in the elements' properties. Part of `g` is the same at all places, as when a dopant
gives its electrons to the whole slab, and part is the same for all sites. Each adsorbate has its own
weights, and its `f` and `g` are correlated with the others', as in a scaling relation.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor

# The likeliest values, for labels of unit spread.
_WEIGHT, _LENGTH, _NOISE, _SLAB_ERROR = 0.2, 5.0, 0.01, 0.07
_SIZES = {"any site": 0.1, "this site": 0.1, "any place": 0.3, "twin place": 2.0, "rough": 0.05}
_ROUGH = 5  # times shorter is the reach of the term that tells one element from its like
_LEAST_NOISE = 1e-4
# How firmly each part of a `Kernel` is held to its likeliest value.
_BELIEFS = (4.0, 8.0, 1.0, 1.0, 0.3, 0.3, 0.5)


class Kernel(NamedTuple):
    """What the search settles. All zeros is the likeliest kernel."""

    of_places: Tensor  # [place]
    of_own_places: Tensor  # [adsorbate, place]
    of_site: Tensor  # [property], by which distances between sites are measured
    of_elements: Tensor  # [property]
    sizes: Tensor  # as in `_SIZES`
    own_sizes: Tensor  # [f, g, noise or the error of the bare slab, adsorbate]
    links: Tensor  # [f or g, adsorbate, 2]

    @classmethod
    def likeliest(cls, adsorbates: int, places: int, site: int, element: int) -> Self:
        shapes = (places,), (adsorbates, places), (site,), (element,), (len(_SIZES),), (4, adsorbates)
        return cls(*map(torch.zeros, (*shapes, (2, adsorbates, 2))))

    def penalty(self) -> Tensor:
        return torch.stack([b * part.square().sum() for b, part in zip(_BELIEFS, self, strict=True)]).sum()

    def between_sites(self, first: tuple[Tensor, Tensor], second: tuple[Tensor, Tensor]) -> Tensor:
        """Return the covariance of `f`, and the factor on that of `g`. Each pair is adsorbates and sites."""
        alike, sizes = self._matern(first[1], second[1], self.of_site), self.own_sizes[:2].exp()
        linked = (self._correlations() * sizes[:, :, None] * sizes[:, None])[:, first[0]][:, :, second[0]]
        levels = first[0][:, None] == second[0]
        factors = self._size("any site") + self._size("this site") * alike
        return torch.stack([linked[0] * alike + levels, linked[1] * factors])

    def between_elements(self, first: Tensor, second: Tensor) -> Tensor:
        return self._matern(first, second, self.of_elements)

    def between_places(self, twins: Tensor) -> Tensor:
        return torch.eye(len(twins)) + self._size("twin place") * twins + self._size("any place")

    def weights(self, likely: Tensor) -> Tensor:
        """Return [adsorbate, place]."""
        return _WEIGHT * likely * (self.of_places + self.of_own_places).exp()

    def noises(self) -> Tensor:
        """Return each adsorbate's variance."""
        return _NOISE * self.own_sizes[2].exp() + _LEAST_NOISE

    def slab_errors(self) -> Tensor:
        """Return the spread of the error that all adsorbates of one slab share, as each feels it."""
        return _SLAB_ERROR * self.own_sizes[3].exp()

    def _size(self, name: str) -> Tensor:
        return _SIZES[name] * self.sizes[list(_SIZES).index(name)].exp()

    def _correlations(self) -> Tensor:
        count = self.links.shape[1]
        # Adsorbates start out alike, and each a little differently, so that the search can part them.
        shared = self.links + torch.stack(
            [torch.full((count,), 1.3), torch.linspace(-0.3, 0.3, count)], dim=1
        )
        products = shared @ shared.mT + 0.5 * torch.eye(count)
        lengths = products.diagonal(dim1=1, dim2=2).sqrt()
        return products / (lengths[:, :, None] * lengths[:, None])

    def _matern(self, first: Tensor, second: Tensor, gains: Tensor) -> Tensor:
        first, second = (x * gains.exp() / _LENGTH for x in (first, second))
        squares = first.square().sum(dim=1)[:, None] + second.square().sum(dim=1) - 2 * first @ second.T
        # The floor rounds off the rough term's cusp, which would magnify the noise in a file's last digits.
        distances = (3 * squares.clamp(min=0) + 1e-4).sqrt()
        return (1 + distances) * (-distances).exp() + self._size("rough") * (-_ROUGH * distances).exp()
