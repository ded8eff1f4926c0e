"""What `suggest` returns and writes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from sabatier.core.display import Displayed
from sabatier.core.errors import listing
from sabatier.io.csv_output import write_csv
from sabatier.learning.campaign.contest import SMALL_RISK
from sabatier.screening.analysis import Analysis
from sabatier.screening.findings import Finding
from sabatier.workflows.campaign.batch import Batch, Status
from sabatier.workflows.campaign.belief import Belief
from sabatier.workflows.campaign.folder import Campaign
from sabatier.workflows.campaign.reasons import chance
from sabatier.workflows.campaign.record import Record, Suggestion
from sabatier.workflows.campaign.results import Computed

_SUMMARY_FORMAT = 1
# The audit's remarks on the volcano and on scaling belong to a report. They do not bear on the choice.
_TOPICS = ("estimate", "set apart", "out of domain", "equilibrium potential", "lower site predicted")


@dataclass(frozen=True, eq=False, repr=False)
class Suggestions(Displayed):
    """Where a campaign stands.

    Attributes:
        calculations: All that were ever suggested, each with its `batch`, `reason` and `status`.
        ranking: That of `screen`, with `previous_rank` and `shortlist_chance`. Empty until there is one.
        sites: Each site's free energy and error in eV, before any terms.
        status: `surveying`, `searching`, `settled` or `exhausted`; the `verdict` says it in words.
        risk: The chance that a catalyst off the `shortlist` beats one on it by more than the tolerance.
    """

    folder: Path
    calculations: pd.DataFrame
    ranking: pd.DataFrame
    sites: pd.DataFrame
    shortlist: list[str]
    status: Status
    risk: float | None
    verdict: str
    offsets: dict[str, dict[str, dict[str, float]]]
    findings: list[Finding]
    analysis: Analysis | None

    @classmethod
    def of(
        cls,
        campaign: Campaign,
        record: Record,
        belief: Belief,
        earlier: Computed,
        runs: Computed,
        analysis: Analysis | None,
        batch: Batch,
    ) -> Self:
        calculations = _calculations(campaign, record, runs)
        findings = [
            *(
                Finding("warning" if level == "warning" else "note", code, text)
                for level, code, text in record.notes
            ),
            *earlier.findings,
            *runs.findings,
            *_failures(calculations),
            *belief.findings,
            *(finding for finding in (analysis.findings if analysis else ()) if finding.topic in _TOPICS),
        ]
        return cls(
            folder=campaign.folder,
            calculations=calculations,
            ranking=_ranking(analysis, record, batch),
            sites=belief.table,
            shortlist=batch.shortlist,
            status=batch.status,
            risk=batch.risk,
            verdict=_verdict(batch, record.choices.tolerance),
            offsets=belief.offsets,
            findings=findings,
            analysis=analysis,
        )

    @property
    def pending(self) -> pd.DataFrame:
        """The calculations that await `run`."""
        return self.calculations[self.calculations["status"] == "pending"]

    @property
    def summary(self) -> dict[str, Any]:
        counts = {
            name: int((self.calculations["status"] == name).sum()) for name in ("done", "failed", "pending")
        }
        stated = {name: getattr(self, name) for name in ("status", "verdict", "risk", "shortlist", "offsets")}
        return {
            "format": _SUMMARY_FORMAT,
            **stated,
            **counts,
            "findings": [vars(finding) for finding in self.findings],
        }

    def fill(self, folder: Path) -> None:
        write_csv(self.calculations, folder / "suggestions.csv")
        if self.analysis:
            write_csv(self.ranking, folder / "ranking.csv")
            write_csv(self.analysis.review.table.to_frame(), folder / "free-energies.csv")
            write_csv(self.sites, folder / "site-predictions.csv")

    def __repr__(self) -> str:
        return f"{self.verdict}\n{self.pending[['id', 'chance', 'reason']]!r}"


def _calculations(campaign: Campaign, record: Record, runs: Computed) -> pd.DataFrame:
    rows = pd.DataFrame([s.model_dump() for s in record.suggestions], columns=list(Suggestion.model_fields))
    sites = campaign.sites.set_index("id").loc[rows["id"], ["group", "adsorbate", "site"]].reset_index()
    energies, problems = sites["id"].map(runs.energies).astype(float), sites["id"].map(runs.problems)
    status = pd.Series("pending", sites.index).mask(energies.notna(), "done").mask(problems.notna(), "failed")
    return sites.rename(columns={"group": "catalyst"}).assign(
        batch=rows["batch"],
        status=status,
        chance=rows["chance"].astype(float),
        reason=rows["reason"],
        free_energy=energies,
        problem=problems,
    )


def _ranking(analysis: Analysis | None, record: Record, batch: Batch) -> pd.DataFrame:
    if analysis is None:
        return pd.DataFrame(columns=["rank", "catalyst", "previous_rank", "limiting_potential"])
    ranking = analysis.ranking
    before = pd.DataFrame.from_dict(record.before.places, "index", float, ["rank", "limiting_potential"])
    added = before.reindex(ranking["catalyst"]).astype({"rank": "Int64"}).add_prefix("previous_")
    added["shortlist_chance"] = batch.chances.reindex(added.index)
    first = ranking.loc[:, :"limiting_potential"]
    return pd.concat([first, added.set_axis(ranking.index), ranking.drop(columns=first.columns)], axis=1)


def _failures(calculations: pd.DataFrame) -> list[Finding]:
    failed = calculations[calculations["status"] == "failed"]
    causes = [f"{name} ({problem.rstrip('.')})" for name, problem in failed[["id", "problem"]].to_numpy()]
    message = (
        f"These gave no energy, and are not suggested again: {listing(causes, 3)}. "
        "`sabatier run --retry` repeats those that failed."
    )
    return [Finding("warning", "failed", message, tuple(failed["catalyst"].unique()))] if causes else []


def _verdict(batch: Batch, tolerance: float) -> str:
    if batch.status == "surveying":
        return "There are too few results to predict from, so the first calculations are spread widely."
    if batch.risk is None:
        return "No catalyst can be ranked, and no calculation is left that could change that."
    several = len(batch.shortlist) > 1
    top, them = (f"the top {len(batch.shortlist)}", "one of them") if several else ("the leader", "it")
    state = {
        "searching": f"More runs may change {top}"
        if batch.risk > SMALL_RISK
        else f"Some energies of {top} are not computed yet",
        "settled": f"More runs are unlikely to change the answer, and the energies of {top} are computed",
        "exhausted": f"No calculation is left that could change {top}",
    }[batch.status]
    return f"{state}. Another catalyst beats {them} by over {tolerance:g} V with {chance(batch.risk)}."
