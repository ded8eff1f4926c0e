"""The figures of a result, by name."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from sabatier.core.errors import listing, suggest
from sabatier.report.page.render import environment
from sabatier.report.plot import Plot, screen_picture
from sabatier.report.typography import printable, typeset

_CAPTION_LENGTH = 1000


class Figures(Mapping[str, Figure]):
    """Matplotlib figures, named as their files are. A notebook shows them all."""

    def __init__(self, plots: Iterable[Plot]) -> None:
        self._plots = {plot.name: plot for plot in plots}

    @property
    def captions(self) -> dict[str, str]:
        return {name: typeset(plot.caption) for name, plot in self._plots.items()}

    @property
    def numbers(self) -> dict[str, pd.DataFrame]:
        """What each figure plots."""
        return {name: plot.numbers for name, plot in self._plots.items()}

    def __getitem__(self, name: str) -> Figure:
        if name not in self._plots:
            others = suggest(str(name), self._plots) if self._plots else "This result has none."
            raise KeyError(f"There is no figure {name}. {others}")
        return self._plots[name].figure

    def __iter__(self) -> Iterator[str]:
        return iter(self._plots)

    def __len__(self) -> int:
        return len(self._plots)

    def __repr__(self) -> str:
        return f"Figures({listing(self, most=len(self))})"

    def _repr_html_(self) -> str:
        return (
            environment()
            .get_template("notebook.html")
            .render(
                title="",
                facts=(),
                tables=(),
                warnings=(),
                notes=(),
                pictures=pictures(self._plots.values()),
                names=(),
            )
        )


@dataclass(frozen=True)
class Picture:
    """A figure as a PNG in base 64, whose size, unlike an SVG's, does not grow with its points."""

    name: str
    png: str
    width: int
    caption: str


def pictures(plots: Iterable[Plot]) -> list[Picture]:
    drawn = ((plot, *screen_picture(plot.figure)) for plot in plots)
    return [
        Picture(plot.name, b64encode(png).decode(), width, printable(typeset(plot.caption), _CAPTION_LENGTH))
        for plot, png, width in drawn
    ]
