"""The free-energy diagram of the leading catalyst."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.canvas import BLUE, GREY, LEFT, ORANGE, Canvas, Style, span
from sabatier.report.plot import SINGLE_COLUMN, Plot, journal_style
from sabatier.report.typography import number, printable, typeset

_HALF = 0.3  # of a level's width, in steps
_UPRIGHT_STATES = 5
_DASHED, _DOTTED = (0, (1, 0.6)), (0, (0.35, 0.6))


@journal_style()
def diagram_plot(catalysts: Catalysts) -> Plot:
    """Draw the leader's route at 0 V and at its limiting potential."""
    mechanism, leader = catalysts.analysis.mechanism, catalysts.ranked.iloc[0]
    route = list(mechanism.reaction.routes).index(leader["route"])
    states, energies = mechanism.states(route), catalysts.energies.head(1)
    estimated, predicted = (
        [bool(cells.iloc[0].filter(state.split(" + ")).any()) for state in states]
        for cells in (catalysts.estimated, catalysts.predicted)
    )
    limiting = leader["limiting_potential"]
    at_zero, at_limit = (mechanism.levels(energies, route, potential)[0] for potential in (0, limiting))

    slanted = len(states) > _UPRIGHT_STATES
    bottom = 0.62 if slanted else 0.3
    canvas = Canvas(SINGLE_COLUMN, 3.0)
    axes = canvas.axes((LEFT, bottom, SINGLE_COLUMN - LEFT - 0.12, 2.77 - bottom), "", "Free energy (eV)")
    x = np.arange(len(states))
    axes.set(xlim=(-0.6, len(states) - 0.4), ylim=span(at_zero, at_limit))
    slant: Style = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks(x, [printable(typeset(state), 14) for state in states], **slant)
    axes.spines[["right", "top"]].set_visible(False)
    kinds = zip(estimated, predicted, strict=True)
    dashes: Style = {"linestyles": [_DASHED if e else _DOTTED if p else "solid" for e, p in kinds]}
    keys: list[Artist] = []
    for levels, colour, potential in ((at_zero, GREY, "0"), (at_limit, BLUE, number(limiting, 3))):
        ends = np.column_stack([x - _HALF, x + _HALF]).ravel()
        axes.plot(ends, levels.repeat(2), color=colour, linewidth=0.5)
        axes.hlines(levels, x - _HALF, x + _HALF, color="white", linewidth=1.8, zorder=3)
        axes.hlines(levels, x - _HALF, x + _HALF, color=colour, linewidth=1.8, zorder=3, **dashes)
        keys.append(Line2D([], [], color=colour, linewidth=1.8, label=f"U = {potential} V"))
    step = int(leader["limiting_step_number"])
    for levels in (at_zero, at_limit):
        link = axes.plot([step - 1 + _HALF, step - _HALF], levels[step - 1 : step + 1], color=ORANGE, lw=1.4)
    link[0].set_label("limiting step")
    canvas.legend(keys + link)
    numbers = {"state": states, "free_energy_at_0_V": at_zero, "free_energy_at_limiting_potential": at_limit}
    return canvas.plot(
        "free-energy",
        pd.DataFrame(
            {"catalyst": leader["catalyst"], **numbers, "estimated": estimated, "predicted": predicted}
        ),
        f"Free-energy diagram of {printable(leader['catalyst'], 60)}.",
        f"Levels are at 0 V and at the limiting potential, {number(limiting, 3)} V against RHE.",
        "A dashed level is an estimate." if any(estimated) else "",
        "A dotted level is a prediction." if any(predicted) else "",
    )
