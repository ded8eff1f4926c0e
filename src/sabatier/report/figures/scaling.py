"""The scaling relations, one panel an adsorbate."""

import numpy as np
import pandas as pd

from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.canvas import BOTTOM, INK, LEFT, Canvas, energy_label, span
from sabatier.report.figures.points import (
    COMPUTED,
    ESTIMATED,
    PREDICTED,
    draw_points,
    point_keys,
    points_of,
    sample_note,
)
from sabatier.report.plot import DOUBLE_COLUMN, SINGLE_COLUMN, Plot, journal_style
from sabatier.report.typography import number, typeset
from sabatier.screening.scaling import Relation

_MAX_PANELS = 16
_ROOMY = 1.6  # inches


def drawable_relations(catalysts: Catalysts) -> list[Relation]:
    """List the relations that a listed catalyst took part in, the reaction's own first."""
    analysis, sound = catalysts.analysis, catalysts.sound.loc[catalysts.drawn.index]
    found = [r for r in analysis.scaling.values() if len(sound[[r.species, *r.slopes]].dropna())]
    return sorted(found, key=lambda relation: relation.species not in analysis.mechanism.species)


@journal_style()
def scaling_plot(catalysts: Catalysts, relations: list[Relation]) -> Plot:
    """Draw each adsorbate against its descriptor, or against the mix of two that fits best."""
    shown = relations[:_MAX_PANELS]
    columns = len(shown) if len(shown) <= 3 else 3 if len(shown) in (5, 6, 9) else 4
    rows = -(-len(shown) // columns)
    width = SINGLE_COLUMN if columns == 1 else DOUBLE_COLUMN
    across = (width - 0.1) / columns
    up = min(across, 2.7)
    canvas, tables = Canvas(width, rows * up + 0.12), []
    for index, relation in enumerate(shown):
        row, column = divmod(index, columns)
        box = (column * across + LEFT, (rows - 1 - row) * up + BOTTOM, across - LEFT, up - BOTTOM - 0.12)
        tables.append(_panel(canvas, box, catalysts, relation))
    points = pd.concat(tables)
    canvas.legend(point_keys(points))
    circular = ESTIMATED in set(points["standing"]) and any(relation.mae < 1e-6 for relation in shown)
    return canvas.plot(
        "scaling",
        points.rename(columns={"x": "descriptor", "y": "free_energy", "standing": "series"}),
        "Scaling relations.",
        "Lines are least-squares fits, and LOO is the mean error on a point that is left out of the fit.",
        "Two descriptors are mixed in the ratio that fits best; where their slopes differ in sign, the axis "
        "is the fitted energy."
        if len(shown[0].slopes) == 2
        else "",
        "An estimate fits its own source perfectly, by construction." if circular else "",
        "Implausible rows, and cells that were filled by scaling, are neither fitted nor drawn.",
        sample_note(catalysts, tables[0]) if len(catalysts.drawn) < len(catalysts.ranking) else "",
        f"The first {len(shown)} of {len(relations)} are shown." if len(relations) > len(shown) else "",
    )


def _panel(
    canvas: Canvas, box: tuple[float, float, float, float], catalysts: Catalysts, relation: Relation
) -> pd.DataFrame:
    sound = catalysts.sound.loc[catalysts.drawn.index]
    x, title = _abscissa(relation, sound)
    points = points_of(catalysts, x, sound[relation.species])
    # Here only the panel's own energies count, not the rest of the catalyst's route.
    own = [relation.species, *relation.slopes]
    marks = [cells.loc[points.index, own].any(axis=1) for cells in (catalysts.estimated, catalysts.predicted)]
    points = points.assign(
        standing=np.select(marks, [ESTIMATED, PREDICTED], COMPUTED), fit=relation.predict(sound)
    )
    axes = canvas.axes(box, title, energy_label(relation.species), ticks=5 if box[2] < _ROOMY else 7)
    axes.xaxis.label.set_fontsize(7)
    axes.yaxis.label.set_fontsize(7)
    axes.yaxis.set_label_coords(-0.3 / box[2], 0.5)
    low, high = span(points["y"], points["fit"])
    axes.set(xlim=span(points["x"]), ylim=(low, high + 0.2 * (high - low)))
    ends = points.loc[[points["x"].idxmin(), points["x"].idxmax()]]
    axes.plot(ends["x"].to_numpy(), ends["fit"].to_numpy(), color=INK, linewidth=0.8, zorder=4)
    draw_points(canvas, axes, points)
    quality = f"R² {number(relation.r2)}, LOO {number(relation.loo_mae)} eV"
    if len(relation.slopes) == 1:
        slope, sign = next(iter(relation.slopes.values())), "−" if relation.intercept < 0 else "+"
        quality = f"y = {number(slope)} x {sign} {number(abs(relation.intercept))}\n{quality}"
    axes.text(0.04, 0.96, quality, transform=axes.transAxes, size=6, va="top")
    return points.assign(species=relation.species, axis=title)[
        ["species", "catalyst", "standing", "axis", "x", "y", "fit"]
    ]


def _abscissa(relation: Relation, energies: pd.DataFrame) -> tuple[pd.Series, str]:
    """Return one quantity that the relation is a straight line in, and its label."""
    first, *others = relation.slopes
    if not others:
        return energies[first], energy_label(first)
    if np.isnan(share := relation.mixing_ratio):
        return relation.predict(energies), f"Fitted {energy_label(relation.species)}"
    mix = share * energies[first] + (1 - share) * energies[others[0]]
    return mix, typeset(f"{share:.2f} {first} + {1 - share:.2f} {others[0]} (eV)")
