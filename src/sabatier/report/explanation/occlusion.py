"""Occlusion beside the DOS and the COHP, on one upright energy axis."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sabatier.learning.explanations.bonding import Bonding
from sabatier.learning.explanations.response import ALL, Response, tabulated
from sabatier.learning.explanations.result import Evidence
from sabatier.report.dos import DOS_LABEL, ENERGY_LABEL
from sabatier.report.explanation.curves import change_label, look
from sabatier.report.explanation.words import definition, orbital_name, with_spread
from sabatier.report.figures.canvas import BLUE, BOTTOM, GREY, INK, LEFT, Canvas, Span, span
from sabatier.report.plot import DOUBLE_COLUMN, Plot, journal_style
from sabatier.report.typography import number, series

_HEIGHT = 2.6
# The axis holds every mask whose Δ or whose states reach this share of the most.
_VISIBLE = 0.02
_BANDS = "Bands are ± one standard deviation of the members."


@journal_style()
def occlusion_plot(found: Evidence) -> Plot:
    """Draw each shell's DOS, its Δ and, where there is one, the −COHP."""
    probe, shells = found.probe, [r for r in found.occlusions if r.part.shell is None]
    labels = [DOS_LABEL, change_label(found), *(["−COHP"] if found.bonding else [])]
    canvas, (densities, changes, *bonds) = _upright(found, labels, gap=0.16, top=0.36)
    tables = []
    for response in shells:
        colour, curve = look(response.part, probe.parts)[0], probe.curves[response.part.channels].sum(axis=0)
        densities.plot(curve, probe.grid, color=colour, lw=0.8)
        if response.part.name != ALL:
            densities.fill_betweenx(probe.grid, curve, color=colour, alpha=0.15, linewidth=0)
        _draw_change(changes, response, colour)
        tables.append(pd.DataFrame({"orbital": response.part.name, "energy": probe.grid, "dos": curve}))
    densities.set_xlim(0)
    reach = _reach(shells)
    changes.set_xlim(-reach, reach)
    if found.is_adsorption:
        _name_sides(changes, "stronger when masked", "weaker when masked")
    canvas.legend(changes.get_legend_handles_labels()[0], columns=7)
    numbers = [tabulated(shells, "energy").assign(series="occlusion"), pd.concat(tables).assign(series="dos")]
    if bonding := found.bonding:
        _draw_bonding(bonds[0], bonding, shells[0])
        raw = {"series": "cohp", "energy": bonding.energies, "minus_cohp": bonding.minus_cohp}
        averaged = {"series": "cohp under mask", "energy": shells[0].amounts, "minus_cohp": bonding.averaged}
        numbers += [pd.DataFrame(raw), pd.DataFrame(averaged).dropna()]
    table = pd.concat(numbers, ignore_index=True)
    return canvas.plot(
        "occlusion",
        table[["series", *table.columns.drop("series")]],
        "Occlusion beside the DOS.",
        _method(found, "shell"),
        _bonding_note(bonding) if bonding else "",
    )


@journal_style()
def orbitals_plot(found: Evidence) -> Plot:
    """Draw one narrow panel an orbital, all on the same scales."""
    probe, coarser = found.probe, {ALL, *(part.shell for part in found.probe.parts)}
    finest = [response for response in found.occlusions if response.part.name not in coarser]
    labels = [change_label(found) if place == len(finest) // 2 else "" for place in range(len(finest))]
    canvas, all_axes = _upright(found, labels, gap=0.05, top=0.22)
    reach, curves = _reach(finest), [probe.curves[r.part.channels].sum(axis=0) for r in finest]
    tallest, tick = np.max(curves), float(f"{0.55 * reach:.1g}")
    for axes, response, curve in zip(all_axes, finest, curves, strict=True):
        shadow = 1.9 * reach * curve / tallest - reach
        axes.fill_betweenx(probe.grid, -reach, shadow, color=GREY, alpha=0.3, linewidth=0)
        _draw_change(axes, response, BLUE)
        axes.set_title(orbital_name(response.part.name), pad=3, y=1)
        axes.set_xlim(-reach, reach)
        axes.set_xticks([-tick, tick], [f"−{tick:g}", f"{tick:g}"], size=6)
    return canvas.plot(
        "occlusion-orbitals",
        tabulated(finest, "energy"),
        "Occlusion, orbital by orbital.",
        _method(found, "orbital"),
        f"In grey is each orbital's DOS, from the left edge; the tallest peak is {tallest:.2f} states/eV.",
    )


def _upright(found: Evidence, labels: Sequence[str], gap: float, top: float) -> tuple[Canvas, list[Axes]]:
    canvas, panels = Canvas(DOUBLE_COLUMN, BOTTOM + _HEIGHT + top), []
    width = (DOUBLE_COLUMN - LEFT - 0.1 + gap) / len(labels) - gap
    for place, label in enumerate(labels):
        box = (LEFT + place * (width + gap), BOTTOM, width, _HEIGHT)
        axes = canvas.axes(box, label, "" if place else ENERGY_LABEL)
        axes.xaxis.get_major_locator().set_params(prune="upper")  # type: ignore[call-arg]
        axes.tick_params(labelleft=not place)
        axes.set_ylim(_energies(found.occlusions[0]))
        axes.axhline(0, color=INK, linewidth=0.6, linestyle="--")
        panels.append(axes)
    return canvas, panels


def _energies(whole: Response) -> Span:
    sizes = np.abs([whole.change, whole.details["states"]])
    visible = (sizes >= _VISIBLE * sizes.max(axis=1, keepdims=True)).any(axis=0)
    return span(whole.amounts[visible], [0], margin=0, least=2)


def _reach(responses: Sequence[Response]) -> float:
    return 1.08 * float(np.max([np.abs(r.change) + np.nan_to_num(r.spread) for r in responses])) or 0.1


def _draw_change(axes: Axes, response: Response, colour: str) -> None:
    change, spread, energies = response.change, response.spread, response.amounts
    axes.axvline(0, color=GREY, linewidth=0.5, zorder=0)
    axes.fill_betweenx(energies, change - spread, change + spread, color=colour, alpha=0.2, linewidth=0)
    axes.plot(change, energies, color=colour, lw=1, label=orbital_name(response.part.name))


def _draw_bonding(axes: Axes, bonding: Bonding, whole: Response) -> None:
    axes.fill_betweenx(bonding.energies, bonding.minus_cohp, color=GREY, alpha=0.45, linewidth=0)
    axes.plot(bonding.averaged, whole.amounts, color=INK, lw=1)
    reach = 2.5 * np.nanmax(np.abs(bonding.averaged))  # which cuts off the sharpest spikes
    axes.set_xlim(-reach or -1, reach or 1)
    axes.axvline(0, color=GREY, linewidth=0.5, zorder=0)
    _name_sides(axes, "antibonding", "bonding")
    axes.text(
        0.97,
        0.98,
        f"r = {number(bonding.agreement.correlation)}",
        ha="right",
        va="top",
        transform=axes.transAxes,
    )


def _name_sides(axes: Axes, left: str, right: str) -> None:
    axes.text(0, 1.012, left, size=6, ha="left", va="bottom", transform=axes.transAxes)
    axes.text(1, 1.012, right, size=6, ha="right", va="bottom", transform=axes.transAxes)


def _method(found: Evidence, what: str) -> str:
    assert found.masks is not None
    ends = getattr(found.probe.model.learner.settings, "window", None)
    reach = f" The model reads {number(ends[0], 1)} to {number(ends[1], 1)} eV." if ends else ""
    return (
        f"A window of {found.masks.width:.3g} eV around each energy is set to zero in that {what}, on all of "
        f"the site's atoms.{reach} {definition(found, spread=False)} "
        f"{_BANDS if found.probe.members > 1 else ''}"
    ).strip()


def _bonding_note(bonding: Bonding) -> str:
    r, bonds = bonding.agreement, [bond.label for bond in bonding.bonds]
    return (
        f"The −COHP is the sum over {series(bonds) if len(bonds) <= 4 else f'{len(bonds)} bonds'}, and the "
        "line is its mean under each mask. With that, Δ of all states has "
        f"r = {with_spread(r.correlation, r.spread, '')}, and in magnitude {number(r.size_correlation)}; "
        f"the DOS alone has {number(r.dos_correlation)} and {number(r.dos_size_correlation)}."
    )
