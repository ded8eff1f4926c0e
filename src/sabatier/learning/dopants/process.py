"""The Gaussian process of one target over all adsorbates, from its fit to its stored arrays."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from sabatier.learning.dopants.kernel import Kernel
from sabatier.learning.dopants.places import likely_weights, twins
from sabatier.learning.dopants.search import Observed, search
from sabatier.learning.examples import Floats, Rows
from sabatier.learning.learner import Stored

_STILL = 0.01  # atoms; a place whose counts spread less is the same in all rows


class Counted(NamedTuple):
    """Some rows as a process reads them."""

    adsorbates: Rows  # [row], -1 for one that training lacked
    sites: Floats  # [row, property]
    counts: Floats  # [row, place, element]
    elements: Floats  # [element, property]


@dataclass(frozen=True, eq=False)
class Process(Stored):
    """Training rows with the same adsorbate and site, a *case*, are summed into one.

    Attributes:
        parameters: The `Kernel`, end to end.
        labelled: The adsorbates that had a label. The other arrays number only these.
        scales: [mean or spread, adsorbate], of the labels.
        places: Those whose atoms varied in training, as indices.
        usual: [adsorbate, place, element], the mean counts.
        amounts: [case], of the covariance of `f`.
        shifts: [case, place, element], of that of `g`.
    """

    parameters: Floats
    labelled: Rows
    scales: Floats
    places: Rows
    likely: Floats
    elements: Floats
    usual: Floats
    adsorbates: Rows
    sites: Floats
    amounts: Floats
    shifts: NDArray[np.float32]

    @classmethod
    def fit(cls, rows: Counted, places: Floats, groups: Rows, y: Floats, steps: int) -> Self:
        labelled, adsorbates = np.unique(rows.adsorbates, return_inverse=True)
        of_each = pd.Series(y).groupby(adsorbates)
        # A few labels say little of their spread, so the pooled one has a vote.
        pooled = (y - of_each.transform("mean")).var(ddof=0) or 1.0
        spreads = np.sqrt((of_each.var(ddof=0) * of_each.size() + pooled) / (of_each.size() + 1))
        scales = np.array([of_each.mean(), spreads])
        usual = np.array([rows.counts[adsorbates == each].mean(axis=0) for each in range(len(labelled))])
        counts = rows.counts - usual[adsorbates]
        varied = np.flatnonzero(counts.std(axis=0).max(axis=1) > _STILL)
        distinct, cases = np.unique(np.c_[adsorbates, rows.sites], axis=0, return_inverse=True)
        slabs = np.unique(np.c_[groups, rows.counts.sum(axis=1).round(1)], axis=0, return_inverse=True)[1]
        likely, own, sites = likely_weights(places[varied]), distinct[:, 0].astype(np.intp), distinct[:, 1:]
        wanted = (y - scales[0, adsorbates]) / scales[1, adsorbates]
        parts = (cases, slabs, own, sites, counts[:, varied], rows.elements, likely, twins(places[varied]))
        observed = Observed(*map(torch.tensor, (*parts, wanted)))
        kernel, amounts = search(observed, steps)
        summed = torch.zeros(len(own), *observed.counts.shape[1:], dtype=torch.float64)
        summed.index_add_(0, observed.cases, amounts[:, None, None] * observed.counts)
        shifts = kernel.between_places(observed.twins) @ (
            summed * kernel.weights(observed.likely)[own, :, None]
        )
        parameters = torch.cat([part.flatten() for part in kernel]).numpy()
        totals = np.bincount(cases, amounts.numpy()).astype(float)
        kept = (varied, likely, rows.elements, usual[:, varied], own, sites, totals, shifts.float().numpy())
        return cls(parameters, labelled, scales, *kept)

    def predict(self, rows: Counted) -> Floats:
        """An adsorbate that had no label gets the mean of those that had."""
        kernel, known = self._kernel(), torch.tensor(self.elements)
        counts = (
            rows.counts[:, self.places] @ kernel.between_elements(torch.tensor(rows.elements), known).numpy()
        )
        usual = self.usual @ kernel.between_elements(known, known).numpy()
        weights = kernel.weights(torch.tensor(self.likely)).numpy()
        cases = torch.tensor(self.adsorbates), torch.tensor(self.sites)
        is_new, found = ~np.isin(rows.adsorbates, self.labelled), np.zeros(len(counts))
        for place, adsorbate in enumerate(self.labelled):
            own = (rows.adsorbates == adsorbate) | is_new
            asked = torch.full((int(own.sum()),), place), torch.tensor(rows.sites[own])
            alike, factors = kernel.between_sites(asked, cases).numpy()
            weighted = (counts[own] - usual[place]) * weights[place, :, None]
            shifts = np.tensordot(weighted, self.shifts.astype(float), ([1, 2], [1, 2]))
            standard = alike @ self.amounts + (factors * shifts).sum(axis=1)
            found[own] += self.scales[0, place] + self.scales[1, place] * standard
        return np.asarray(found / np.where(is_new, len(self.labelled), 1))

    def _kernel(self) -> Kernel:
        blank = Kernel.likeliest(
            len(self.labelled), len(self.places), self.sites.shape[1], self.elements.shape[1]
        )
        parts = torch.split(torch.tensor(self.parameters), [part.numel() for part in blank])
        return Kernel(*(part.view_as(shape) for part, shape in zip(parts, blank, strict=True)))
