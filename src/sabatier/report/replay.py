"""How fast replayed campaigns find the best catalysts."""

import numpy as np
import pandas as pd

from sabatier.report.figures.canvas import BLUE, GREY, ORANGE
from sabatier.report.plot import DOUBLE_COLUMN, PaperFigure, Plot, journal_style

_STYLES = {"suggest": (BLUE, "-"), "greedy": (ORANGE, "--"), "random": (GREY, ":")}
_WIDEST = 32  # % of all calculations


@journal_style()
def replay_plot(curves: pd.DataFrame) -> Plot:
    """Draw one panel a `task`, and in it one curve a `policy`.

    A row holds a share of the best that is `found`, and the `least`, `median` and `most` calculations that
    this took, out of all `sites`. One that was never reached is infinite.
    """
    tasks = curves.groupby("task", sort=False)
    figure = PaperFigure(figsize=(DOUBLE_COLUMN, 2.1), layout="constrained")
    panels = figure.subplots(1, len(tasks), sharey=True, squeeze=False)[0]
    for axes, (title, task) in zip(panels, tasks, strict=True):
        for policy, curve in task.groupby("policy", sort=False):
            colour, line = _STYLES[str(policy)]
            found = np.append(0, 100 * curve["found"])
            least, median, most = (
                np.append(0, (100 * curve[name] / curve["sites"]).clip(upper=100))
                for name in ("least", "median", "most")
            )
            axes.fill_betweenx(found, least, most, color=colour, alpha=0.15, linewidth=0)
            axes.plot(median, found, line, color=colour, label=policy)
        axes.set(title=title, xlim=(0, _WIDEST), ylim=(0, 85))
    panels[0].set_ylabel("Best catalysts found (%)")
    figure.supxlabel("Calculations (% of all)", size=8)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(_STYLES))
    return Plot("replay", figure, curves, "The median over the seeds, and their whole range.")
