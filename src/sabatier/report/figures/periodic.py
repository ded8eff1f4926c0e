"""Limiting potentials on the periodic table, one table a support."""

from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
from ase.data import chemical_symbols
from matplotlib.cm import ScalarMappable

from sabatier.io.tables.sites import metals_and_supports
from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.canvas import GREY, Canvas, Style, activity_colours, banded, bands, span
from sabatier.report.figures.cells import EMPTY, draw_cells
from sabatier.report.plot import Plot, journal_style
from sabatier.report.typography import label, number, printable

MAX_SUPPORTS = 12
_CELL = 0.36  # inches
_NOBLE_GASES = (0, 2, 10, 18, 36, 54, 86, 118)


def periodic_plots(catalysts: Catalysts) -> list[Plot]:
    """Draw the supports with the best catalysts first, all on one scale. There may be none to draw."""
    sites = _sites(catalysts.ranking)
    # The ranking is best first, so this keeps the best catalyst of each metal on each support.
    best = sites.drop_duplicates(["support", "metal"]).join(
        catalysts.ranking[["catalyst", "rank", "limiting_potential", "estimated"]].assign(
            predicted=catalysts.on_prediction
        )
    )
    supports = best.loc[best["rank"].notna(), "support"].unique()
    if best["metal"].nunique() < 2 or not len(supports):
        return []
    shown = best[best["support"].isin(supports[:MAX_SUPPORTS])]
    potentials = shown.loc[shown["rank"].notna(), "limiting_potential"]
    colours = banded(
        activity_colours(catalysts.analysis.mechanism.sign), bands(span(potentials, margin=0), 20)
    )
    frame = _frame(shown["metal"])
    notes = [
        "Each cell shows the best catalyst with that metal." if len(best) < len(sites) else "",
        f"Of {len(supports):,} supports, the {MAX_SUPPORTS} with the best catalysts are drawn."
        if len(supports) > MAX_SUPPORTS
        else "",
    ]
    return [
        # Files are numbered, because a support's name may not be fit for a path.
        periodic_plot(f"periodic-table-{i}", shown[shown["support"] == support], frame, colours, notes)
        for i, support in enumerate(supports[:MAX_SUPPORTS], 1)
    ]


@journal_style()
def periodic_plot(
    name: str, sites: pd.DataFrame, frame: pd.DataFrame, colours: ScalarMappable, notes: list[str]
) -> Plot:
    """Draw one support's `sites` on the elements of `frame`."""
    support = sites["support"].iloc[0]
    cells = frame.join(sites.reset_index(names="row").set_index("metal"))
    ranked = cells["rank"].notna().to_numpy()
    (left, top), (right, bottom) = frame.min() - 0.5, frame.max() + 0.5
    width, height = _CELL * (right - left), _CELL * (bottom - top)
    canvas = Canvas(width + 0.8, height + 0.3)
    axes = canvas.place(0.05, 0.08, width, height)
    axes.set(xlim=(left, right), ylim=(bottom, top))
    fills = colours.to_rgba(cells["limiting_potential"].where(ranked, 0).to_numpy(float))
    inks = draw_cells(axes, cells["x"], cells["y"], np.where(ranked[:, None], fills, EMPTY))
    for (symbol, cell), ink, has_rank in zip(cells.to_dict("index").items(), inks, ranked, strict=True):
        x, y = cell["x"], cell["y"]
        centred: Style = {"ha": "center", "color": ink if has_rank else GREY}
        axes.text(x, y - 0.03, str(symbol), size=7.5, weight="bold" if has_rank else "normal", **centred)
        if has_rank:
            mark = "‡" if cell["predicted"] else "†" if cell["estimated"] else ""
            value = number(cell["limiting_potential"]) + mark
            axes.text(x, y + 0.3, value, size=6, **centred)
        elif pd.notna(cell["row"]):
            axes.text(x, y + 0.3, "×", size=6, **centred)
    title = label(support, round(width / 0.08)) or "Limiting potential"
    axes.text(left + 0.03, top - 0.15, title, weight="bold")
    canvas.colour_bar(axes, colours, "V vs RHE")
    filled = cells.dropna(subset="row")
    canvas.remember(axes, filled["row"], filled["x"], filled["y"])
    return canvas.plot(
        name,
        sites,
        f"Limiting potential of each metal{f' on {printable(support, 60)}' if support else ''}.",
        "Darker is better.",
        "† uses an estimate." if (sites["estimated"] != "").any() else "",
        "‡ uses a prediction." if sites["predicted"].any() else "",
        "× is set apart." if sites["rank"].isna().any() else "",
        *notes,
    )


def _sites(ranking: pd.DataFrame) -> pd.DataFrame:
    sites = metals_and_supports(ranking)
    return sites[sites["metal"].isin(_places().index)]


def _frame(metals: pd.Series) -> pd.DataFrame:
    """Cut the periodic table down to the block that holds `metals`, and at least the d block."""
    places = _places()
    used = places.loc[[*metals.unique(), "Sc", "Hg"]]
    inside = ((places >= used.min()) & (places <= used.max())).all(axis=1)
    # Lanthanides do not call for the seventh period, which lies between them and the rest.
    frame = places[inside & (places["y"].isin(used["y"]) | (places["y"] <= 6))]
    return frame.assign(y=frame["y"].rank(method="dense"))


@cache
def _places() -> pd.DataFrame:
    """Return each element's group `x` and row `y`, with the f block in rows 8 and 9."""
    places = {}
    for period, (before, last) in enumerate(pairwise(_NOBLE_GASES), 1):
        for z in range(before + 1, last + 1):
            nth = z - before
            if period >= 6 and 3 < nth <= 17:
                places[chemical_symbols[z]] = (nth, period + 2)
            else:
                from_left = nth <= (1 if period == 1 else 2 if period < 4 else 3)
                places[chemical_symbols[z]] = (nth if from_left else 18 - (last - z), period)
    return pd.DataFrame.from_dict(places, orient="index", columns=["x", "y"])
