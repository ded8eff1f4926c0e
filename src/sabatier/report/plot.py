"""A figure with its numbers and caption, and how it is styled and saved."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure

from sabatier.core.errors import InputError, suggest
from sabatier.io.csv_output import write_csv

# The widths of one and two journal columns, in inches.
SINGLE_COLUMN = 3.5
DOUBLE_COLUMN = 7.2
_SCREEN_DPI = 96

# Each format, with the metadata that keeps the date out of the file.
_FORMATS: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}

# A catalyst's row in the ranking, and where it is drawn, in shares of the figure from its top left.
Spot = tuple[int, float, float]


class PaperFigure(Figure):
    """A figure that keeps our style when its user saves it, and that a notebook shows without pyplot."""

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        with journal_style(), warnings.catch_warnings():
            # A name may be in any script. An SVG keeps it as text, for the reader's own fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        png, width = screen_picture(self)
        return png, {"width": width}


@dataclass(frozen=True)
class Plot:
    """A figure, the file name (without suffix) that it takes, and the numbers that it shows."""

    name: str
    figure: Figure
    numbers: pd.DataFrame
    caption: str
    spots: tuple[Spot, ...] = ()

    @cached_property
    def svg(self) -> bytes:
        """The figure as SVG, drawn once for both the file and the page."""
        return self._render("svg")

    def save(self, folder: Path, formats: Iterable[str] = ("svg",)) -> None:
        """Write the figure in each format, and its numbers as CSV."""
        for suffix in checked_formats(formats):
            content = self.svg if suffix == "svg" else self._render(suffix)
            (folder / f"{self.name}.{suffix}").write_bytes(content)
        write_csv(self.numbers, folder / f"{self.name}.csv")

    def _render(self, suffix: str) -> bytes:
        content = BytesIO()
        self.figure.savefig(content, format=suffix, metadata=_FORMATS[suffix])
        return content.getvalue()


def screen_picture(figure: Figure) -> tuple[bytes, int]:
    """Return a PNG that is sharp on a dense screen, and the width to show it at, in CSS pixels."""
    content = BytesIO()
    figure.savefig(content, format="png", dpi=2 * _SCREEN_DPI)
    return content.getvalue(), round(_SCREEN_DPI * figure.get_figwidth())


def checked_formats(formats: Iterable[str]) -> list[str]:
    """Return each format once, or refuse one that we do not write."""
    chosen = list(dict.fromkeys([formats] if isinstance(formats, str) else formats))
    for suffix in (suffix for suffix in chosen if suffix not in _FORMATS):
        raise InputError(f"Figures cannot be written as {suffix!r}. {suggest(suffix, _FORMATS)}")
    return chosen


@contextmanager
def journal_style() -> Iterator[None]:
    """Apply our style sheet. Use it around, or as a decorator of, anything that draws."""
    # A user's own settings, such as LaTeX or tight cropping, would upset the layout.
    with matplotlib.style.context(Path(__file__).with_name("journal.mplstyle"), after_reset=True):
        yield
