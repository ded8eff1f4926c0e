"""How fast replayed campaigns find the best catalysts."""

import numpy as np
import pandas as pd

from sabatier.report.figures.canvas import BLUE, GREY, ORANGE
from sabatier.report.plot import DOUBLE_COLUMN, PaperFigure, Plot, journal_style

_STYLES = {"suggest": (BLUE, "-"), "greedy": (ORANGE, "--"), "random": (GREY, ":")}
_COLUMNS = 3
_WIDEST = 32  # % of all calculations


@journal_style()
def replay_plot(curves: pd.DataFrame) -> Plot:
    """Draw one panel a `task`, and in it one curve a `policy`.

    A row holds a share of the best that is `found`, and the `least`, `median` and `most` calculations that
    this took, out of all `sites`. One that was never reached is infinite.
    """
    tasks = curves.groupby("task", sort=False)
    rows, columns = -(-len(tasks) // _COLUMNS), min(len(tasks), _COLUMNS)
    figure = PaperFigure(figsize=(DOUBLE_COLUMN, 0.5 + 1.6 * rows), layout="constrained")
    panels = [figure.add_subplot(rows, columns, place + 1) for place in range(len(tasks))]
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
    figure.supylabel("Best catalysts found (%)", size=8)
    figure.supxlabel("Calculations (% of all)", size=8)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(_STYLES))
    return Plot("replay", figure, curves, "The median over the seeds, and their whole range.")
