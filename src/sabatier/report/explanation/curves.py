"""Δ against a shift or a width: solid inside the model's domain, dotted outside, with its spread."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from sabatier.learning.examples import Floats
from sabatier.learning.explanations.response import ALL, Part, Response, tabulated
from sabatier.learning.explanations.result import Evidence
from sabatier.report.explanation.words import definition, orbital_name
from sabatier.report.figures.canvas import BLUE, BOTTOM, GREY, INK, LEFT, LEGEND_ROW, ORANGE, Canvas, span
from sabatier.report.plot import DOUBLE_COLUMN, SINGLE_COLUMN, Plot, journal_style

SHIFT = "Shift (eV), upward positive"
LINES = (
    "Bands are ± one standard deviation of the members. A line is dotted once it has left the model's domain."
)
_OF_SHELLS = {ALL: INK, "d": BLUE, "p": ORANGE, "s": "#009E73"}
# Orbitals of one shell often coincide by symmetry, so each has a width that shows under the next.
_OF_ORBITALS = (("#56B4E9", 1.7), ("#E69F00", 1.45), ("#009E73", 1.2), ("#CC79A7", 0.95), ("#332288", 0.7))
_GAP, _HEIGHT = 0.14, 1.9


def change_label(found: Evidence) -> str:
    return "Δ (eV)" if found.is_adsorption else "Δ"


def look(part: Part, parts: Sequence[Part]) -> tuple[str, float]:
    """Return the colour and the width of a part's line, which are the same in every figure."""
    place = [other.name for other in parts if other.shell == part.shell].index(part.name)
    if part.shell is not None:
        return _OF_ORBITALS[place % len(_OF_ORBITALS)]
    return _OF_SHELLS.get(part.name, f"C{(place - 1) % 6}"), 1.2


def panels(parts: Sequence[Part], xlabel: str, ylabel: str) -> tuple[Canvas, dict[str | None, Axes]]:
    """Return one panel for the shells, and one for the orbitals of each. They share the vertical axis."""
    shells = list(dict.fromkeys(part.shell for part in parts))
    whole = DOUBLE_COLUMN if len(shells) > 1 else SINGLE_COLUMN
    rows = -(-max(sum(part.shell == shell for part in parts) for shell in shells) // 3)
    canvas = Canvas(whole, BOTTOM + _HEIGHT + 0.1 + rows * LEGEND_ROW)
    width, found = (whole - LEFT) / len(shells) - _GAP, dict[str | None, Axes]()
    for place, shell in enumerate(shells):
        box = (LEFT + place * (width + _GAP), BOTTOM, width, _HEIGHT)
        found[shell] = canvas.axes(box, xlabel, "" if place else ylabel, ticks=5)
        if place:
            found[shell].sharey(found[shells[0]])
            found[shell].tick_params(labelleft=False)
    return canvas, found


def draw_response(axes: Axes, response: Response, values: Floats, parts: Sequence[Part]) -> None:
    x, inside, (colour, width) = response.amounts, response.in_domain, look(response.part, parts)
    low, high = values - response.spread, values + response.spread
    axes.fill_between(x, low, high, inside.tolist(), color=colour, alpha=0.16, linewidth=0)
    axes.plot(x, values, color=colour, lw=0.7, ls=(0, (1, 1.6)))
    axes.plot(
        x, np.where(inside, values, np.nan), color=colour, lw=width, label=orbital_name(response.part.name)
    )
    axes.set_xlim(x[0], x[-1])


def finish(axes: Axes, x: float, y: float) -> None:
    """Cross the axes at the unaltered case, and put a legend above them."""
    axes.axvline(x, color=GREY, lw=0.5, zorder=0)
    axes.axhline(y, color=GREY, lw=0.5, zorder=0)
    spacing = {"handletextpad": 0.4, "columnspacing": 1.1, "handlelength": 1.3, "labelspacing": 0.3}
    columns = 4 if len(axes.get_legend_handles_labels()[0]) == 4 else 3
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=columns, borderaxespad=0, **spacing)
    # The outermost labels of neighbouring panels would touch.
    axes.xaxis.get_major_locator().set_params(prune="both")  # type: ignore[call-arg]


def shifts_plot(found: Evidence) -> Plot:
    return _sweep_plot(
        found,
        found.shifts,
        ("shifts", "shift", SHIFT, 0.0),
        "The prediction as the DOS is shifted. Each line moves that orbital or shell on all of the site's "
        "atoms; the Fermi level stays, so the filling changes.",
    )


def widths_plot(found: Evidence) -> Plot:
    return _sweep_plot(
        found,
        found.widths,
        ("widths", "factor", "Width, as a multiple of its own", 1.0),
        "The prediction as a band is narrowed or widened. Each curve keeps its centre and its area.",
    )


@journal_style()
def _sweep_plot(
    found: Evidence, responses: Sequence[Response], axis: tuple[str, str, str, float], caption: str
) -> Plot:
    name, column, label, unaltered = axis
    canvas, of_shell = panels([response.part for response in responses], label, change_label(found))
    for response in responses:
        draw_response(of_shell[response.part.shell], response, response.change, found.probe.parts)
    bands = [(r.change + side * r.spread)[r.in_domain] for r in responses for side in (-1, 1)]
    for axes in of_shell.values():
        axes.set_ylim(span(*(r.change for r in responses), *bands, least=0.02))
        finish(axes, unaltered, 0)
    return canvas.plot(name, tabulated(responses, column), caption, definition(found, spread=False), LINES)
