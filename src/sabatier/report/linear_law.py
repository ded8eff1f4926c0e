"""The importance plot of `linear`: how much each descriptor moves each energy, and which way."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sabatier.learning.model import Model
from sabatier.learning.models.linear import Linear
from sabatier.report.figures.canvas import BLUE, ORANGE
from sabatier.report.plot import DOUBLE_COLUMN, SINGLE_COLUMN, PaperFigure, Plot, journal_style
from sabatier.report.typography import printable, typeset
from sabatier.screening.site_descriptors import title_of

MOST_LAWS, MOST_DESCRIPTORS = 6, 20
_LAW = ["target", "adsorbate"]


@journal_style()
def linear_law_plot(models: Sequence[Model]) -> Plot:
    """Draw a panel for each adsorbate and target, with the mean of the folds' laws and their range."""
    found = pd.concat(
        model.learner.coefficients(state, model.targets)
        for model in models
        for state in model.states
        if isinstance(model.learner, Linear)
    )
    of_folds = found.groupby([*_LAW, "feature"], sort=False)
    table = of_folds.mean()
    signed = (found["importance"] * np.sign(found["slope"])).groupby([found[n] for n in (*_LAW, "feature")])
    drawn = signed.agg(["mean", "min", "max"])
    order = table["importance"].groupby("feature").mean().nlargest(MOST_DESCRIPTORS).index
    laws = found[_LAW].drop_duplicates().to_numpy()[:MOST_LAWS]
    width = min(SINGLE_COLUMN + 1.3 * (len(laws) - 1), DOUBLE_COLUMN)
    figure = PaperFigure(figsize=(width, 0.17 * len(order) + 0.9), layout="constrained")
    panels = figure.subplots(1, len(laws), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (target, adsorbate) in zip(panels, laws, strict=True):
        mean, low, high = drawn.loc[target].loc[adsorbate].reindex(order).to_numpy().T
        axes.barh(range(len(order)), mean, 0.6, color=np.where(mean > 0, BLUE, ORANGE))
        axes.hlines(range(len(order)), low, high, color="black", linewidth=0.6)
        axes.axvline(0, color="0.55", linewidth=0.6)
        names = [printable(target, 16)] * (len(models[0].targets) > 1 or not adsorbate)
        axes.set_title(", ".join(names + [typeset(f"*{printable(adsorbate, 12)}")] * bool(adsorbate)))
    panels[0].set_yticks(range(len(order)), [printable(title_of(name), 30) for name in order])
    panels[0].set_ylim(len(order) - 0.4, -0.6)
    figure.supxlabel("Importance, with the sign of the slope", size=8)
    caption = (
        "Each descriptor's standardised coefficient, as a share of its law's. A bar to the right raises the "
        "target, which for an adsorption energy is weaker binding. The lines span the folds."
    )
    return Plot("importances", figure, table.reset_index(), caption)
