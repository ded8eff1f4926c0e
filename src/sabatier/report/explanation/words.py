"""What an explanation says, in sentences: on the page's first screen and on the command line."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sabatier.core.words import counted
from sabatier.learning.dos.reading import DosInput, extent
from sabatier.learning.explanations.neighbours import REMOVED
from sabatier.learning.explanations.response import ALL
from sabatier.learning.explanations.result import Evidence
from sabatier.learning.explanations.steering import LEAST_GAIN, Move, Steering
from sabatier.report.page.verdict import Remark
from sabatier.report.typography import brief_step, number, percent, printable, series

_SQUARED = {"dz2": "dz²", "dx2-y2": "dx²−y²"}


@dataclass(frozen=True)
class Answer:
    """One question, its answer in `short`, the rest of that `sentence`, and what qualifies it."""

    question: str
    short: str
    sentence: str
    remarks: list[Remark]

    @property
    def text(self) -> str:
        return " ".join([f"{self.question}: {self.short} {self.sentence}.", *(r.text for r in self.remarks)])


def orbital_name(name: str) -> str:
    return _SQUARED.get(name, printable(name, 20))


def unit(found: Evidence) -> str:
    return " eV" if found.is_adsorption else ""


def definition(found: Evidence, *, spread: bool = True) -> str:
    positive = "weaker binding" if found.is_adsorption else f"a higher {found.target}"
    text = f"Δ is the altered prediction less the unaltered one, so a positive Δ is {positive}."
    if (members := found.probe.members) == 1:
        return f"{text} The model has one member, and so no spread."
    return f"{text} ± is the standard deviation of the model's {members} members." if spread else text


def answers(found: Evidence) -> list[Answer]:
    given = [_prediction(found)]
    if found.occlusions:
        given += [_occlusion(found), _shift(found)]
    if len(found.atoms):
        given.append(_atoms(found))
    if len(found.importances) and not found.occlusions:
        given.append(_importances(found))
    return given + ([_steering(found, found.steering)] if found.steering else [])


def leading(found: Evidence) -> Answer:
    """Return the answer that makes the headline."""
    return answers(found)[-1 if found.steering else 1]


def notes(found: Evidence) -> list[str]:
    """Return what limits the explanation as a whole."""
    probe, said = found.probe, list(found.notes)
    settings = probe.model.learner.settings
    if found.shifts and probe.model.reach is None:
        said.append("This model cannot tell how far a DOS is from its training data, so no shift is trusted.")
    if found.shifts and probe.model.learner.reads_geometry and probe.example.structures is not None:
        said.append(
            "This model reads the structure too. That is held fixed, so only the DOS's own part shows."
        )
    if found.shifts and isinstance(settings, DosInput):
        end, top = extent(probe.curves[None].astype(np.float32), probe.grid)[1][0], settings.window[1]
        if (room := max(end - top, 0)) < found.shifts[0].amounts[-1] - 0.05:
            said.append(
                f"The DOS ends at {end:.1f} eV and the model reads up to {top:g} eV. A shift down by over "
                f"{room:.1f} eV leaves the top of that window empty, which no real DOS would."
            )
    return said


def with_spread(value: float, spread: float, sign: str = "+") -> str:
    return number(value, 2, sign) + (f" ± {number(spread)}" if np.isfinite(spread) else "")


def _prediction(found: Evidence) -> Answer:
    probe, row, verdict = found.probe, found.row, found.probe.verdict
    what = f"*{row['adsorbate']} on {row['group']}" if row["adsorbate"] else row["id"]
    if probe.model.per_site:
        what = f"{verdict['element']}{probe.site} of {row['id']}"
    remarks = [
        Remark(f"Its 90 % interval is {number(verdict['low'])} to {number(verdict['high'])}{unit(found)}.")
    ]
    if mae := probe.model.errors[found.target].get("mae"):
        remarks.append(
            Remark(f"On materials that it had not seen, the model's MAE is {number(mae)}{unit(found)}.")
        )
    if not probe.in_domain:
        remarks.append(Remark(f"The row is out of domain, so trust none of this: {verdict['reason']}.", True))
    short = number(verdict["prediction"]) + unit(found)
    return Answer("Prediction", short, f"for {found.target} of {printable(what, 60)}", remarks)


def _ranked(found: Evidence, shell: str | None, column: str) -> list[dict[Hashable, Any]]:
    """Return the rows of one shell's orbitals, or else of the shells, with the largest of `column` first."""
    table = found.orbitals[[part.shell == shell and part.name != ALL for part in found.probe.parts]]
    return table.sort_values(column, key=lambda values: -values.abs()).to_dict("records")


def _doubts(value: float, spread: float) -> list[Remark]:
    return (
        [Remark("The spread is so large that even the sign is unsure.", True)] if spread > abs(value) else []
    )


def _occlusion(found: Evidence) -> Answer:
    assert found.masks is not None
    best = _ranked(found, None, "occlusion")[0]
    if not best["occlusion"]:
        return Answer("What matters", "No mask", "changes the prediction", [])
    change = with_spread(best["occlusion"], best["occlusion_spread"])
    remarks = [Remark(f"Masking {found.masks.width:.3g} eV of them gives Δ = {change}{unit(found)}.")]
    remarks += _doubts(best["occlusion"], best["occlusion_spread"])
    if orbitals := _ranked(found, best["orbital"], "occlusion"):
        least = 0.95 * abs(orbitals[0]["occlusion"]) - np.nan_to_num(orbitals[0]["occlusion_spread"])
        names = [orbital_name(row["orbital"]) for row in orbitals if abs(row["occlusion"]) >= least]
        leaders = f"{series(names)} {'leads' if len(names) == 1 else 'lead alike'}"
        remarks.append(
            Remark(f"Of its orbitals, {'none stands out' if len(names) == len(orbitals) else leaders}.")
        )
    if found.bonding:
        r = found.bonding.agreement
        remarks.append(
            Remark(
                f"Δ follows the −COHP with r = {with_spread(r.correlation, r.spread, '')}; the DOS alone "
                f"has r = {number(r.dos_correlation)}."
            )
        )
    short = f"The {orbital_name(best['orbital'])} states"
    return Answer("What matters", short, f"near {number(best['occlusion_energy'], 1)} eV count most", remarks)


def _shift(found: Evidence) -> Answer:
    best = _ranked(found, None, "shift_slope")[0]
    low, high = best["lowest_shift_in_domain"], best["highest_shift_in_domain"]
    remarks = _doubts(best["shift_slope"], best["shift_slope_spread"])
    if high > low:
        remarks.append(Remark(f"Shifts from {number(low)} to {number(high, 2, '+')} eV stay in the domain."))
    moved = next(response for response in found.shifts if response.part.name == best["orbital"])
    if moved.amounts[0] <= -0.1:
        added = np.interp(-0.1, moved.amounts, moved.details["electrons_added"])
        remarks.append(Remark(f"The Fermi level stays, so 0.1 eV down adds {number(added)} electrons."))
    if np.isfinite(best.get("width_slope", np.nan)):
        change = with_spread(best["width_slope"] / 10, best["width_slope_spread"] / 10)
        remarks.append(Remark(f"A band that is 10 % wider gives Δ = {change}{unit(found)}."))
    short = with_spread(best["shift_slope"], best["shift_slope_spread"]) + unit(found)
    return Answer(
        "If the band moves",
        short,
        f"for each eV that the {orbital_name(best['orbital'])} states rise",
        remarks,
    )


def _steering(found: Evidence, steering: Steering) -> Answer:
    start, question = steering.start, "Which way to tune"
    title, now = steering.catalyst.mechanism.reaction.title, number(start["limiting_potential"])
    estimates = [Remark(f"It rests on the estimate {relation}.") for relation in steering.catalyst.relations]
    if not (moves := steering.moves):
        why = f"None in the domain gains {LEAST_GAIN} V with all members agreeing and no slow chemical step."
        if not start["in_domain"]:
            why = "Even unshifted, an adsorbate on it is not known to be in the model's domain."
        stays = Remark(f"The limiting potential is {now} V, set by {brief_step(start['limiting_step'])}.")
        return Answer(
            question, "No shift", f"can be recommended for {title}", [Remark(why, True), stays, *estimates]
        )
    best = moves[0]
    remarks = [Remark(f"The limiting potential goes from {now} to {number(best.limiting_potential)} V.")]
    if twins := steering.twins(best):
        remarks.append(Remark(f"Moving {' or '.join(map(orbital_name, twins))} instead does the same."))
    if best.limiting_step != start["limiting_step"]:
        remarks.append(Remark(f"{brief_step(best.limiting_step)} then limits."))
    if (most := max(moves, key=lambda move: move.gain)).gain >= best.gain + LEAST_GAIN:
        gain = with_spread(most.gain, most.spread, "")
        remarks.append(Remark(f"A larger shift could give {gain} V: {_movement(most)}."))
    if best.at_edge:
        remarks.append(Remark("Larger shifts leave the domain, or the range that was tried.", True))
    if best.gain < found.probe.model.errors[found.target].get("mae", 0):
        remarks.append(Remark("The gain is below the model's own error.", True))
    sentence = f"to gain {with_spread(best.gain, best.spread, '')} V for {title}"
    return Answer(question, f"Move {_movement(best)}", sentence, remarks + estimates)


def _movement(move: Move) -> str:
    states = "all states" if move.orbital == ALL else f"the {orbital_name(move.orbital)} states"
    return f"{states} {'up' if move.shift > 0 else 'down'} by {abs(move.shift):.2f} eV"


def _atoms(found: Evidence) -> Answer:
    table = found.atoms.sort_values("change", key=lambda d: -d.abs(), kind="stable")
    removed, remarks = table["becomes"] == REMOVED, []
    for row in table.groupby(removed).head(1).to_dict("records"):
        how = "Without" if row["becomes"] == REMOVED else f"With {row['becomes']} in place of"
        change = with_spread(row["change"], row["spread"]) + unit(found)
        end = "" if row["in_domain"] else ", out of domain"
        remarks.append(Remark(f"{how} {row['element']}{row['atom']}, Δ = {change}{end}.", bool(end)))
    best = table.iloc[0]
    sentence = (
        f"at {number(best['distance'])} Å counts most of {counted(table['atom'].nunique(), 'near atom')}"
    )
    return Answer("Which atom matters", f"{best['element']}{best['atom']}", sentence, remarks)


def _importances(found: Evidence) -> Answer:
    best, *others = found.importances.head(3).to_dict("records")
    remarks = [Remark("This describes the whole model, and not this row.")]
    if others:
        remarks.insert(0, Remark(f"Then come {series(printable(o['feature'], 40) for o in others)}."))
    sentence = f"carries {percent(best['importance'])} of the model's importance"
    return Answer("Which feature matters", printable(best["feature"], 40), sentence, remarks)
