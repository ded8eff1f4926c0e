"""Free-energy diagrams: one catalyst at several potentials, or several catalysts at one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from sabatier.core.errors import InputError
from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.canvas import BLUE, GREY, INK, LEFT, LEGEND_ROW, ORANGE, Canvas, Style, span
from sabatier.report.plot import SINGLE_COLUMN, Plot, journal_style
from sabatier.report.typography import label, number, printable, typeset
from sabatier.screening.mechanism import Floats

_GREEN = "#009E73"
_COLOURS = (BLUE, _GREEN, "#CC79A7", INK, "#56B4E9", GREY)
_COMPARED = 4
_HALF = 0.3  # of a level's width, in steps
_UPRIGHT_STATES = 5
_DASHED, _DOTTED = (0, (1, 0.6)), (0, (0.35, 0.6))
# Two potentials closer than this, in V, would draw one line over the other.
_SAME = 0.02


@dataclass(frozen=True)
class _Path:
    """The route of one row of the ranking."""

    catalysts: Catalysts
    row: int

    @property
    def entry(self) -> pd.Series:
        return self.catalysts.ranking.iloc[self.row]

    @property
    def route(self) -> int:
        return list(self.catalysts.analysis.mechanism.reaction.routes).index(self.entry["route"])

    @property
    def states(self) -> list[str]:
        return self.catalysts.analysis.mechanism.states(self.route)

    @property
    def marks(self) -> dict[str, list[bool]]:
        cells = {"estimated": self.catalysts.estimated, "predicted": self.catalysts.predicted}
        return {
            origin: [bool(table.iloc[self.row].filter(state.split(" + ")).any()) for state in self.states]
            for origin, table in cells.items()
        }

    def levels(self, potential: float) -> Floats:
        energies = self.catalysts.energies.iloc[[self.row]]
        return np.asarray(self.catalysts.analysis.mechanism.levels(energies, self.route, potential)[0])


def diagram_plots(catalysts: Catalysts) -> list[Plot]:
    """Draw the leader, and beside it the next best that take its route."""
    routes = catalysts.ranked["route"]
    alike = routes.index[routes == routes.iloc[0]][:_COMPARED].tolist()
    return [diagram_plot(catalysts), *([comparison_plot(catalysts, alike)] if len(alike) > 1 else [])]


@journal_style()
def diagram_plot(catalysts: Catalysts, row: int = 0) -> Plot:
    """Draw the route of one row of the ranking at 0 V, at its limiting potential and at equilibrium."""
    path = _Path(catalysts, row)
    name, limiting = path.entry["catalyst"], path.entry["limiting_potential"]
    equilibrium = catalysts.analysis.mechanism.equilibrium_potential
    lines = [(0.0, GREY, "0"), (limiting, BLUE, number(limiting))]
    if is_apart := min(abs(equilibrium), abs(equilibrium - limiting)) > _SAME:
        lines.append((equilibrium, _GREEN, number(equilibrium)))
    canvas = _draw([(path, volts, colour, f"U = {text} V") for volts, colour, text in lines], 2, name)
    at = {"0_V": 0.0, "limiting_potential": limiting, "equilibrium": equilibrium}
    numbers = {f"free_energy_at_{key}": path.levels(volts) for key, volts in at.items()}
    return canvas.plot(
        "free-energy",
        pd.DataFrame({"catalyst": name, "state": path.states, **numbers, **path.marks}),
        f"Free-energy diagram of {printable(name, 60)}.",
        f"Levels are at 0 V and at the limiting potential, {number(limiting, 3)} V against RHE.",
        f"The third set is at equilibrium, {number(equilibrium, 3)} V." if is_apart else "",
        *_origins([path]),
    )


@journal_style()
def comparison_plot(catalysts: Catalysts, rows: Sequence[int], potential: float | None = None) -> Plot:
    """Draw rows that share a route at one potential. The default is that of equilibrium."""
    paths = [_Path(catalysts, row) for row in rows]
    if len(paths) > len(_COLOURS):
        raise InputError(f"One diagram holds up to {len(_COLOURS)} catalysts. Name fewer.")
    first = paths[0].entry
    for other in (path.entry for path in paths if path.route != paths[0].route):
        raise InputError(
            f"{first['catalyst']} takes the route {first['route']}, and {other['catalyst']} "
            f"the route {other['route']}. Draw a diagram for each route."
        )
    volts = catalysts.analysis.mechanism.equilibrium_potential if potential is None else potential
    lines = [
        (p, volts, colour, label(p.entry["catalyst"], 20)) for p, colour in zip(paths, _COLOURS, strict=False)
    ]
    longest = max(len(text) for *_, text in lines)
    canvas = _draw(lines, 3 if longest <= 11 else 2, f"U = {number(volts)} V")
    tables = [
        pd.DataFrame(
            {"catalyst": p.entry["catalyst"], "state": p.states, "free_energy": p.levels(volts), **p.marks}
        )
        for p in paths
    ]
    return canvas.plot(
        "free-energy-compared",
        pd.concat(tables).assign(potential=volts),
        f"Free-energy diagrams at {number(volts, 3)} V against RHE.",
        "That is equilibrium, so a limiting step rises by the overpotential for each electron."
        if potential is None
        else "",
        *_origins(paths),
    )


def _draw(lines: Sequence[tuple[_Path, float, str, str]], columns: int, title: object) -> Canvas:
    """Draw each path at its potential, in its colour and with its entry in the legend."""
    states = lines[0][0].states
    slanted = len(states) > _UPRIGHT_STATES
    bottom, legend = 0.62 if slanted else 0.3, LEGEND_ROW * -(-(len(lines) + 1) // columns)
    canvas = Canvas(SINGLE_COLUMN, 2.86 + legend)
    axes = canvas.axes((LEFT, bottom, SINGLE_COLUMN - LEFT - 0.12, 2.77 - bottom), "", "Free energy (eV)")
    low, high = span(*(path.levels(volts) for path, volts, *_ in lines))
    axes.set(xlim=(-0.6, len(states) - 0.4), ylim=(low, high + 0.06 * (high - low)))
    slant: Style = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    axes.set_xticks(range(len(states)), [printable(typeset(state), 14) for state in states], **slant)
    axes.spines[["right", "top"]].set_visible(False)
    axes.text(0.03, 0.99, label(title, 36), transform=axes.transAxes, va="top", weight="bold", size=7)
    keys: list[Artist] = []
    # The first lies on top.
    for path, volts, colour, text in reversed(lines):
        _draw_path(axes, path, path.levels(volts), colour)
        keys.insert(0, Line2D([], [], color=colour, linewidth=1.8, label=text))
    canvas.legend([*keys, Line2D([], [], color=ORANGE, linewidth=1.4, label="limiting step")], columns)
    return canvas


def _draw_path(axes: Axes, path: _Path, levels: Floats, colour: str) -> None:
    x, step = np.arange(len(levels)), int(path.entry["limiting_step_number"])
    kinds = zip(*path.marks.values(), strict=True)
    dashes: Style = {"linestyles": [_DASHED if e else _DOTTED if p else "solid" for e, p in kinds]}
    axes.plot(np.column_stack([x - _HALF, x + _HALF]).ravel(), levels.repeat(2), color=colour, linewidth=0.5)
    axes.hlines(levels, x - _HALF, x + _HALF, color="white", linewidth=1.8, zorder=3)
    axes.hlines(levels, x - _HALF, x + _HALF, color=colour, linewidth=1.8, zorder=3, **dashes)
    axes.plot([step - 1 + _HALF, step - _HALF], levels[step - 1 : step + 1], color=ORANGE, linewidth=1.4)


def _origins(paths: Sequence[_Path]) -> list[str]:
    sentences = {
        "estimated": "A dashed level is an estimate.",
        "predicted": "A dotted level is a prediction.",
    }
    return [text for origin, text in sentences.items() if any(any(path.marks[origin]) for path in paths)]
