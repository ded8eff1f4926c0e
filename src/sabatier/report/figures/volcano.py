"""The activity, limiting-step and selectivity volcanoes: curves in one descriptor, maps in two."""

from dataclasses import replace

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from sabatier.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    POTENTIAL,
    SELECTIVITY,
    Canvas,
    activity_colours,
    banded,
    bands,
    span,
)
from sabatier.report.figures.terrain import Terrain
from sabatier.report.figures.volcano_parts import (
    colour_span,
    draw_apex,
    draw_catalysts,
    fill,
    frame,
    left_out_note,
    numbers_of,
    sources_note,
)
from sabatier.report.plot import Plot, journal_style
from sabatier.report.typography import brief_step, number, printable, series, typeset
from sabatier.screening.mechanism import Floats

_NAMED = 3
# Paul Tol's light colours, which stay apart for colour-blind readers and behind points.
_STEP_COLOURS = "#77AADD #EE8866 #44BB99 #EEDD88 #FFAABB #99DDFF #BBCC33 #AAAA00 #DDDDDD #CC99CC".split()  # noqa: SIM905
_LONG_STEP = 24
# The region of a step can be a sliver, which a coarse grid would tear.
_BORDER_DETAIL = 241


def volcano_plots(terrain: Terrain) -> list[Plot]:
    plots = [activity_volcano(terrain), step_volcano(terrain)]
    return [*plots, selectivity_volcano(terrain)] if terrain.margins else plots


@journal_style()
def activity_volcano(terrain: Terrain) -> Plot:
    """Draw the limiting potential that the relations give, under the catalysts' own."""
    potential, mechanism = terrain.limits.potential, terrain.volcano.mechanism
    canvas, axes = frame(terrain, "limiting_potential", potential, bar=terrain.is_map)
    face = draw_activity(canvas, axes, terrain)
    points, keys = draw_catalysts(canvas, axes, terrain, "limiting_potential", face, _NAMED)
    canvas.legend(keys + draw_apex(axes, terrain))
    return canvas.plot(
        "volcano-activity",
        numbers_of(terrain, points, "limiting_potential", potential),
        f"Activity volcano for {mechanism.reaction.title}.",
        sources_note(terrain, "limiting potential"),
        _apex_note(terrain),
        left_out_note(terrain, points),
    )


def draw_activity(canvas: Canvas, axes: Axes, terrain: Terrain) -> str | ScalarMappable:
    """Draw the curve or the map, and return what colours the catalysts on it."""
    potential, sign = terrain.limits.potential, terrain.volcano.mechanism.sign
    if not terrain.is_map:
        axes.plot(terrain.nodes[0], potential, color=INK)
        return BLUE
    edges = bands(colour_span(terrain, "limiting_potential", potential, -sign), 18)
    return fill(canvas, axes, terrain, potential, banded(activity_colours(sign), edges), POTENTIAL)


@journal_style()
def step_volcano(terrain: Terrain) -> Plot:
    """Draw which step limits where."""
    limits, steps = terrain.limits, terrain.volcano.mechanism.steps
    fine = replace(terrain, detail=_BORDER_DETAIL)
    # A step that only touches the apex has no region to show.
    limiting = np.flatnonzero(np.bincount(fine.limits.step) > (10 if terrain.is_map else 1)).tolist()
    texts = [printable(typeset(brief_step(steps[step].equation)), 2 * _LONG_STEP) for step in limiting]
    columns = 2 if max(map(len, texts)) <= _LONG_STEP else 1
    rows = -(-len(limiting) // columns)
    canvas, axes = frame(terrain, "limiting_potential", limits.potential, legend_rows=rows)
    keys: list[Artist] = []
    for index, (step, text) in enumerate(zip(limiting, texts, strict=True)):
        colour = _STEP_COLOURS[index % len(_STEP_COLOURS)]
        keys.append(Patch(facecolor=colour, alpha=0.8, label=text))
        if terrain.is_map:
            axes.contourf(
                *fine.nodes, fine.as_map(_depth(fine, step)), [0, np.inf], colors=[colour], alpha=0.8
            )
        else:
            x, y = terrain.nodes[0], terrain.step_potentials[step]
            axes.plot(x, y, color=colour, linewidth=0.8, linestyle="--")
            # One more node closes the gap to the next step's stretch.
            stretch = np.convolve(limits.step == step, [0, 1, 1], "same") > 0
            axes.plot(
                x, np.where(stretch, limits.potential, np.nan), color=colour, lw=5, solid_capstyle="butt"
            )
    points, _ = draw_catalysts(canvas, axes, terrain, "limiting_potential", "white")
    draw_apex(axes, terrain)
    canvas.legend(keys, columns)
    numbers = numbers_of(terrain, points, "limiting_potential", limits.potential)
    own: list[str] = (
        list(terrain.catalysts.ranking["limiting_step"][points.index]) if terrain.catalysts else []
    )
    return canvas.plot(
        "volcano-step",
        numbers.assign(limiting_step=[*own, *(steps[step].equation for step in limits.step)]),
        "The step that limits, according to the scaling relations.",
        "" if terrain.is_map else "Each dashed line is the potential at which one step is level.",
        "H+ and e- are left out of the equations. Symbols are those of the activity volcano.",
        left_out_note(terrain, points),
    )


@journal_style()
def selectivity_volcano(terrain: Terrain) -> Plot:
    """Draw by how much the reaction starts before its strongest rival."""
    margin = np.min([*terrain.margins.values()], axis=0)
    canvas, axes = frame(terrain, "selectivity", margin, bar=terrain.is_map)
    face: str | ScalarMappable = BLUE
    if terrain.is_map:
        edges = bands(span(colour_span(terrain, "selectivity", margin, 1), [0], margin=0))
        # White stays at zero, however lopsided the range is.
        middles = (edges[1:] + edges[:-1]) / 2
        shades = 0.5 + np.sign(middles) * (0.08 + 0.37 * np.abs(middles) / np.abs(middles).max())
        colours = banded(ListedColormap(colormaps["RdBu"](shades)), edges)
        face = fill(canvas, axes, terrain, margin, colours, SELECTIVITY)
        if margin.min() < 0 < margin.max():
            axes.contour(*terrain.nodes, terrain.as_map(margin), [0], colors=INK, linewidths=0.6)
    else:
        axes.axhline(0, color=GREY, linewidth=0.6)
        axes.plot(terrain.nodes[0], margin, color=INK)
    points, keys = draw_catalysts(canvas, axes, terrain, "selectivity", face)
    if terrain.is_map:
        keys += draw_apex(axes, terrain)
    elif terrain.summit is not None:
        keys.append(axes.axvline(terrain.summit[0], color=ORANGE, lw=0.8, ls=":", label="apex"))
    canvas.legend(keys)
    return canvas.plot(
        "volcano-selectivity",
        numbers_of(terrain, points, "selectivity", margin),
        f"Selectivity over {series(terrain.margins)}.",
        "The margin is the difference in limiting potential; where it is positive, "
        "the wanted reaction starts first.",
        sources_note(terrain, "margin"),
        left_out_note(terrain, points),
    )


def _depth(terrain: Terrain, step: int) -> Floats:
    """Return a field that is positive where `step` limits, and linear across the border of that region."""
    gaps = {i: np.abs(own - terrain.limits.potential) for i, own in terrain.step_potentials.items()}
    outside = gaps.pop(step)
    inside = np.min([np.ones_like(outside), *gaps.values()], axis=0)
    return np.where(terrain.limits.step == step, inside + 1e-9, -outside - 1e-9)


def _apex_note(terrain: Terrain) -> str:
    if (apex := terrain.volcano.apex) is None:
        return "There is no apex: the limiting potential improves without end."
    place = series(f"{name} = {number(x)} eV" for name, x in apex.descriptors.items())
    return (
        f"The apex{', one point on a ridge,' if apex.ridge else ''} is {number(apex.limiting_potential)} V "
        f"at {place}{', outside the data' if apex.outside_data else ''}."
    )
