"""What a campaign takes each site's energy to be, given its model and all results."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.random import Generator

from sabatier.core.errors import InputError, listing
from sabatier.learning.campaign.pool import Pool, Results
from sabatier.learning.campaign.posterior import Posterior
from sabatier.learning.campaign.surrogate import Surrogate
from sabatier.learning.examples import Floats
from sabatier.screening.estimates import Estimate, parse_estimate
from sabatier.screening.findings import Finding, note
from sabatier.workflows.campaign.folder import Campaign
from sabatier.workflows.campaign.record import Record
from sabatier.workflows.campaign.results import Computed
from sabatier.workflows.prepare import Wishes
from sabatier.workflows.prepare_predicted import PEROXIDE_RELATION, is_same_method

CELL = ["group", "adsorbate"]
SURVEY = 5  # results of an adsorbate without a model, before its predictions are acted on
_LEAST_ERROR = 0.5  # of the model's own


@dataclass(frozen=True, eq=False)
class Belief:
    """
    Attributes:
        sites: Those of the campaign that are still in play, in the order of the `posterior`, with their
            computed `energy`, whether that is `foreign`, whether they are `tried` or `failed`, and the
            number of `failures` of their adsorbate. A failed site keeps its prediction, or a catalyst that
            binds too strongly would rise in the ranking because its most stable site failed.
        estimates: Relations for the adsorbates that nothing predicts. For one of these the posterior holds
            the departure from its relation, whose value is the site's `base`.
    """

    sites: pd.DataFrame
    posterior: Posterior
    estimates: list[Estimate]
    like_model: bool

    @classmethod
    def of(
        cls, campaign: Campaign, record: Record, earlier: Computed, runs: Computed, random: Generator
    ) -> Self:
        is_foreign = bool(len(runs.energies)) and not is_same_method(earlier.method or {}, runs.method or {})
        sites, ids = campaign.sites, campaign.sites["id"]
        sites = sites.assign(
            energy=ids.map(runs.energies).fillna(ids.map(earlier.energies)).astype(float),
            foreign=ids.isin(earlier.energies.index) & is_foreign,
            failed=ids.isin(runs.problems.index),
            tried=ids.isin([*(s.id for s in record.suggestions), *earlier.energies.index]),
        )[~ids.isin(earlier.passed_over)]
        sites["failures"] = sites.groupby("adsorbate")["failed"].transform("sum")
        estimates = _estimates(campaign, earlier)
        sites = _with_relations(sites.assign(base=0.0), estimates)

        catalysts, (species, names) = pd.factorize(sites["group"])[0], pd.factorize(sites["adsorbate"])
        priors = (sites[name].to_numpy(float) for name in ("expected", "errors"))
        pool = Pool(campaign.features[sites.index], catalysts, species, *priors)
        values = (sites["energy"] - sites["base"]).to_numpy()
        known = np.flatnonzero(~np.isnan(values))
        method = (runs if len(runs.energies) else earlier).method
        # Without a result, the answer is sought on the model's own scale.
        like_model = not len(known) or is_same_method(record.method, method or {})
        unshifted = like_model | names.isin([estimate.relation.species for estimate in estimates])
        results = Results(
            known, values[known], sites["foreign"].to_numpy()[known], np.flatnonzero(unshifted).tolist()
        )
        posterior = Surrogate.learn(pool, results, random).given(results).no_surer_than(_floors(sites))
        return cls(sites.reset_index(drop=True), posterior, estimates, like_model)

    @property
    def species(self) -> list[str]:
        return list(self.sites["adsorbate"].unique())

    @cached_property
    def catalysts(self) -> pd.Index:
        names: pd.Index = pd.Index(self.sites["group"].unique())
        return names

    @cached_property
    def evidence(self) -> pd.Series:
        """For each site, the number of results of its adsorbate; infinite if a model predicts it."""
        counts = self.sites.groupby("adsorbate")["energy"].transform("count")
        return counts.where(self.sites["expected"].isna(), np.inf)

    @property
    def is_estimated(self) -> pd.Series:
        return self.sites["adsorbate"].isin([estimate.relation.species for estimate in self.estimates])

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each site's `free_energy` and `error` in eV, before any terms, and whether it is `computed`."""
        sites = self.sites
        computed = sites["energy"].notna() & ~sites["foreign"]
        means = (self.posterior.means + sites["base"]).where(self.evidence > 0)
        return sites[["id", *CELL, "site"]].assign(
            free_energy=sites["energy"].where(computed, means),
            error=pd.Series(self.posterior.errors).mask(computed, 0.0).where(computed | means.notna()),
            computed=computed,
            in_domain=sites["energy"].notna() | (~sites["outside"] & (self.evidence >= SURVEY)),
        )

    @cached_property
    def offsets(self) -> dict[str, dict[str, dict[str, float]]]:
        """How far the `model` and the `study`'s energies are moved, in eV, to the method of the results."""
        sites, posterior = self.sites[~self.is_estimated], self.posterior
        is_fitted = sites["expected"].notna() & ~sites["adsorbate"].isin(self._unjoined)
        sources = {
            "model": sites.loc[is_fitted & (not self.like_model), "expected"],
            "study": sites.loc[sites["foreign"], "energy"],
        }
        return {
            source: {
                str(species): {
                    "value": float((posterior.means[own.index] - own).mean()),
                    "error": float(np.linalg.norm(posterior.loads[own.index].mean(axis=0) @ posterior.root)),
                }
                for species, own in energies.groupby(sites["adsorbate"])
            }
            for source, energies in sources.items()
        }

    @cached_property
    def _unjoined(self) -> list[str]:
        """The predicted adsorbates that no result ties to the method of the others."""
        sites = self.sites[~self.is_estimated & self.sites["expected"].notna()]
        joined = set(sites.loc[sites["energy"].notna() & ~sites["foreign"], "adsorbate"])
        return [] if self.like_model else [s for s in sites["adsorbate"].unique() if s not in joined]

    @property
    def findings(self) -> list[Finding]:
        findings = []
        for source, offsets in self.offsets.items():
            if moves := [f"{s} by {o['value']:+.2f} ± {o['error']:.2f} eV" for s, o in offsets.items()]:
                cause = f"The {source} is not known to share the DFT method of the results"
                findings.append(note("offset", f"{cause}, so fitted offsets move its {listing(moves, 20)}."))
        if self._unjoined:
            message = (
                f"No result gives an offset for {listing(self._unjoined, 20)} yet. Those predictions stay on "
                "the model's DFT method, with the size of the other offsets added to their error."
            )
            findings.append(Finding("warning", "offset", message))
        return findings


def _floors(sites: pd.DataFrame) -> Floats:
    """Return the least error of each prediction, which is a share of the model's own.

    Results that the model was trained on agree with it far better than new ones will. And those inside its
    domain say nothing of its error outside.
    """
    explored = (sites["outside"] & sites["energy"].notna()).groupby(sites["adsorbate"]).transform("sum")
    shares = np.where(sites["outside"] & (explored < SURVEY), 1, _LEAST_ERROR)
    return np.asarray(shares * sites["errors"].fillna(0).to_numpy(float))


def _estimates(campaign: Campaign, earlier: Computed) -> list[Estimate]:
    """Return the relations in use, and refuse candidates that even so cannot cover the reaction."""
    sites, wishes = campaign.sites, Wishes.of(campaign.study)
    built, predicted = set(sites["adsorbate"]), set(sites.loc[sites["expected"].notna(), "adsorbate"])
    estimates = [estimate for estimate in wishes.estimates if estimate.relation.species not in predicted]
    given = predicted | {estimate.relation.species for estimate in estimates}
    if "*OOH" in wishes.wanted and "*OOH" not in given and "*OH" in (predicted if "*OOH" in built else built):
        estimates.append(parse_estimate(PEROXIDE_RELATION))
    known = set(built)
    for relation in (estimate.relation for estimate in estimates):
        known |= {relation.species} if known.issuperset(relation.slopes) else set()
    unmet = [s for estimate in estimates for s in estimate.relation.slopes if s not in known]
    if lacking := campaign.reaction.lacking(known) or unmet:
        raise InputError(
            f"{campaign.reaction.name} needs {listing(lacking)}, and the candidates have only "
            f"{listing(sorted(built), 20)}. Build them with the --reaction, or give an --estimate."
        )
    return estimates


def _with_relations(sites: pd.DataFrame, estimates: list[Estimate]) -> pd.DataFrame:
    """Leave an estimated adsorbate one site on each catalyst: that where its descriptor is most stable.

    Its `base` is NaN until the descriptors are computed, since only then does a result show a departure.
    """
    for estimate in estimates:
        relation = estimate.relation
        own = sites["adsorbate"] == relation.species
        if not own.any():
            continue
        lowest = sites[~sites["foreign"]].groupby(CELL)["energy"].min().unstack()
        bases = relation.predict(lowest.reindex(columns=list(relation.slopes)))
        guides = sites[sites["adsorbate"].isin(list(relation.slopes)[:1])].sort_values(["energy", "expected"])
        guide = sites["group"].map(guides.drop_duplicates("group").set_index("group")["site"])
        merit = 2 * sites["tried"] - 4 * sites["failed"] + (sites["site"] == guide)
        kept = sites["tried"] | sites.index.isin(merit[own].groupby(sites["group"]).idxmax())
        sites = sites.assign(
            base=sites["base"].mask(own, sites["group"].map(bases).mask(sites["foreign"])),
            expected=sites["expected"].mask(own, 0.0),
            errors=sites["errors"].mask(own, max(estimate.scatter, 0.01)),
        )[~own | kept]
    return sites
