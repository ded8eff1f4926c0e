"""Which catalyst leads, how sure that is, and why: the words of the first screen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sabatier.core.words import counted
from sabatier.report.catalysts import Catalysts
from sabatier.report.page.survival import fate, reasons
from sabatier.report.reasons import CLEARLY, NAME_LENGTH, why_it_wins
from sabatier.report.typography import brief_step, number, percent, printable, series
from sabatier.screening.analysis import Analysis
from sabatier.screening.sensitivity import Sensitivity
from sabatier.screening.stability.assessment import MARGINS
from sabatier.screening.uncertainty import TOP

_MEANINGS = {
    "slow chemical step": "A chemical step is so far uphill that it would be slow.",
    "negative overpotential": "An uphill chemical step makes the overpotential negative.",
    "off scaling": "It departs from scaling: a discovery or an error.",
    "lower site predicted": "The model expects a more stable site than any that was computed.",
    "duplicate": "Another row has the same name or the same energies.",
}


@dataclass(frozen=True)
class Remark:
    """A sentence, and whether it speaks against the leader."""

    text: str
    caution: bool = False


@dataclass(frozen=True)
class Verdict:
    """`standing` ends the headline that starts with the leader's `name`.

    `survival` is empty if no catalyst's stability was assessed.
    """

    name: str
    standing: str
    which: list[Remark]
    how_sure: list[Remark]
    why: list[Remark]
    survival: str
    will_it_last: list[Remark]

    @property
    def headline(self) -> str:
        return f"{self.name} {self.standing}."

    @property
    def paragraphs(self) -> dict[str, str]:
        """The answers as running text, for a terminal or a notebook."""
        cautions = [remark for remark in (*self.which, *self.will_it_last) if remark.caution]
        parts = {"Why": self.why, "How sure": self.how_sure, "Take care": cautions}
        return {title: " ".join(r.text for r in remarks) for title, remarks in parts.items() if remarks}


def verdict_on(catalysts: Catalysts) -> Verdict | None:
    """Sum up the ranking, if anything is ranked."""
    if catalysts.ranked.empty:
        return None
    leader = catalysts.ranked.iloc[0]
    standing, how_sure = _standing(catalysts.ranked), _how_sure(catalysts, leader)
    if doom := fate(catalysts.stability.iloc[0]):
        # That the leader does not last matters more than its ties.
        how_sure.insert(0, Remark(f"It {standing}."))
        standing = f"{'leads' if len(catalysts.ranked) > 1 else standing}, but it {doom}"
    survival, will_it_last = _survival(catalysts)
    return Verdict(
        name=printable(leader["catalyst"], NAME_LENGTH),
        standing=standing,
        which=_which(catalysts, leader) + ([] if survival else [Remark("Stability was not assessed.")]),
        how_sure=how_sure,
        why=_why(catalysts, leader),
        survival=survival,
        will_it_last=will_it_last,
    )


def subject(analysis: Analysis) -> str:
    """Say what was screened, in one line."""
    mechanism, ranks = analysis.mechanism, analysis.ranking["rank"]
    return (
        f"{mechanism.reaction.title}: {ranks.count():,} of {counted(len(ranks), 'catalyst')} ranked, "
        f"equilibrium at {mechanism.equilibrium_potential:z.3f} V against RHE"
    )


def ties(ranked: pd.DataFrame) -> int:
    """Count the catalysts that lie in the leader's interval, or whose own interval holds the leader."""
    value, low, high = (ranked[f"limiting_potential{end}"].to_numpy() for end in ("", "_low", "_high"))
    inside = ((low[0] <= value) & (value <= high[0])) | ((low <= value[0]) & (value[0] <= high))
    return int(np.count_nonzero(inside[1:]))


def _standing(ranked: pd.DataFrame) -> str:
    if len(ranked) == 1:
        return "is the only ranked catalyst"
    if not (tied := ties(ranked)):
        return "leads, and no other ties with it within the uncertainty"
    return f"leads, but {counted(tied, 'other ties', 'others tie')} with it within the uncertainty"


def _which(catalysts: Catalysts, leader: pd.Series) -> list[Remark]:
    ranked, flags = catalysts.ranked, [flag for flag in leader["flags"].split("; ") if flag]
    remarks = []
    if blockers := [flag.removeprefix("blocked by ") for flag in flags if flag.startswith("blocked by ")]:
        remarks.append(Remark(f"At that potential {series(blockers, 'or')} would block the site.", True))
    remarks += [
        Remark(_MEANINGS.get(flag, f"Flagged: {flag}."), True)
        for flag in flags
        if not flag.startswith("blocked by ") and flag not in MARGINS
    ]
    if not flags:
        return [Remark("It carries no flag.")]
    clean = ranked[ranked["flags"] == ""].head(1)
    for name, rank in clean[["catalyst", "rank"]].to_numpy():
        remarks.append(Remark(f"Best without a flag: {printable(name, NAME_LENGTH)}, at rank {rank:,}."))
    if clean.empty and len(ranked) > 1:
        remarks.append(Remark("Every ranked catalyst carries a flag."))
    return remarks


def _survival(catalysts: Catalysts) -> tuple[str, list[Remark]]:
    """Give the leader's verdict with its reasons, and the best stable catalyst if that is another."""
    stability, site = catalysts.analysis.stability, catalysts.stability.iloc[0]
    if not stability.tests:
        return "", []
    remarks = [Remark(*reason) for reason in reasons(site, stability.service)]
    if remarks and not fate(site):
        return "Stable", remarks
    verdict = f"It {fate(site)}" if remarks else "Not assessed"
    stable = catalysts.ranked[catalysts.ranked["stable"].fillna(False)].head(1)
    for name, rank, volts in stable[["catalyst", "rank", "limiting_potential"]].to_numpy():
        best = (
            f"Best stable catalyst: {printable(name, NAME_LENGTH)}, at rank {rank:,} with {number(volts)} V."
        )
        return verdict, [*remarks, Remark(best)]
    return verdict, [*remarks, Remark("No ranked catalyst is known to be stable.", True)]


def _how_sure(catalysts: Catalysts, leader: pd.Series) -> list[Remark]:
    remarks = []
    if len(catalysts.ranked) > TOP:
        remarks.append(Remark(f"Its chance of being in the top ten is {percent(leader['top_ten_chance'])}."))
    origins = {"a prediction": leader["predicted"] if catalysts.has_predictions else ""}
    origins["an estimate"] = leader["estimated"]
    if grounds := [f"{origin} of {series(names.split())}" for origin, names in origins.items() if names]:
        remarks.append(Remark(f"It rests on {', and '.join(grounds)}.", True))
    else:
        remarks.append(Remark("Its potential rests on no estimate."))
    if any(f.topic == "solvent" and f.level == "warning" for f in catalysts.analysis.findings):
        remarks.append(Remark("The model knows no solvent.", True))
    terms = catalysts.analysis.sensitivity
    # The terms move the whole ranking, so they say nothing of a leader that a filter made.
    if terms and leader["rank"] == 1 and len(catalysts.ranked) > 1:
        upsets = [term for term in terms if term.ranks[0] != 1]
        outcome = f"It {'loses' if upsets else 'keeps'} the lead {_switched(upsets or terms)}."
        remarks.append(Remark(outcome, bool(upsets)))
    return remarks


def _switched(terms: list[Sensitivity]) -> str:
    groups = {
        "with": [term.term for term in terms if not term.applied],
        "without": [term.term for term in terms if term.applied],
    }
    return ", or ".join(f"{word} {series(names, 'or')}" for word, names in groups.items() if names)


def _why(catalysts: Catalysts, leader: pd.Series) -> list[Remark]:
    analysis = catalysts.analysis
    remarks = [Remark(text) for text in why_it_wins(analysis)]
    if not analysis.mechanism.electrons.all() and (uphill := leader["chemical_step_energy"]) > 0:
        step = brief_step(leader["chemical_step"])
        remarks.append(Remark(f"{step} stays {number(uphill)} eV uphill at any potential."))
    if np.isfinite(margin := leader["selectivity"]):
        starts = {r.reaction.title: leader[f"limiting_potential_{r.reaction.name}"] for r in analysis.rivals}
        rival = min(starts, key=lambda title: analysis.mechanism.sign * starts[title])
        close = leader["limiting_potential_low"] <= starts[rival] <= leader["limiting_potential_high"]
        lead = f"It starts {number(abs(margin))} V {'after' if margin < 0 else 'before'} {rival}"
        remarks.append(Remark(lead + (", too close to call." if close else "."), bool(margin < 0 or close)))
    apex = analysis.volcano.apex if analysis.volcano else None
    if apex and analysis.mechanism.sign * (apex.limiting_potential - leader["limiting_potential"]) > CLEARLY:
        remarks.append(
            Remark(f"It beats the {number(apex.limiting_potential)} V that scaling allows at best.")
        )
    elif apex and (direction := leader.get("direction")):
        where = ", which is outside the data," if apex.outside_data else ""
        reach = f"To reach the apex{where} it should {direction.replace(', bind', ' and')}."
        there = (
            "It lies at the apex of the volcano."
            if direction == "at the apex"
            else "It is as good as the apex."
        )
        remarks.append(Remark(reach if direction.startswith("bind") else there))
    return remarks
