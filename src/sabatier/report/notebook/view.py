"""What to show of a result, and its forms as HTML and as text. Both stay small, whatever the result holds."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import fill

import pandas as pd

from sabatier.chemistry.table import Basis
from sabatier.core.words import counted
from sabatier.report.folder import stamped
from sabatier.report.notebook.figures import Figures, pictures
from sabatier.report.page.render import environment
from sabatier.report.plot import Plot
from sabatier.report.typography import printable
from sabatier.screening.findings import Finding

MOST_ROWS, MOST_COLUMNS, MOST_FINDINGS, MOST_FIGURES = 10, 12, 20, 3
_CELL_LENGTH, _TEXT_LENGTH, _LINE = 200, 1000, 110


@dataclass(frozen=True)
class Excerpt:
    """The start of a table as text. `caption` says how much there is."""

    caption: str
    header: list[str]
    is_number: list[bool]
    rows: list[list[str]]


@dataclass(frozen=True)
class View:
    """A result, ready to be shown.

    Attributes:
        facts: Short answers, by their question.
        tables: By caption, which names the attribute that holds all of the table.
        draw: Makes every figure. It is called only when one is needed.
        preferred: The names of the figures to show at once. Without them, the first are.
        basis: What the energies are measured against, for the captions.
    """

    title: str
    facts: Mapping[str, str] | Sequence[tuple[str, str]] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    findings: Sequence[Finding] = ()
    draw: Callable[[], list[Plot]] = list
    preferred: Sequence[str] = ()
    basis: Basis | None = None

    def figures(self) -> Figures:
        return Figures(stamped(self.draw(), self.basis))

    def html(self) -> str:
        plots = {plot.name: plot for plot in self.draw()}
        shown = [name for name in self.preferred if name in plots] or list(plots)
        return (
            environment()
            .get_template("notebook.html")
            .render(
                title=printable(self.title, _TEXT_LENGTH),
                facts=self._facts(),
                tables=self._excerpts(),
                warnings=self._messages("warning"),
                notes=self._messages("note"),
                pictures=pictures(plots[name] for name in shown[:MOST_FIGURES]),
                names=list(plots),
            )
        )

    def text(self) -> str:
        facts = [fill(f"{name}: {text}", _LINE, subsequent_indent="  ") for name, text in self._facts()]
        parts = ["\n".join([printable(self.title, _TEXT_LENGTH), *facts])]
        for table in self._excerpts():
            cells = pd.DataFrame(table.rows, columns=table.header)
            parts.append(f"{table.caption}\n{cells.to_string(index=False)}")
        return "\n\n".join([*parts, *(f"warning: {text}" for text in self._messages("warning"))])

    def _facts(self) -> list[tuple[str, str]]:
        facts = list(self.facts.items() if isinstance(self.facts, Mapping) else self.facts)
        if self.basis:
            facts.append(("Reference", f"{self.basis.reference}. Corrections: {self.basis.corrections}."))
        return [(printable(name, _CELL_LENGTH), printable(text, _TEXT_LENGTH)) for name, text in facts]

    def _excerpts(self) -> list[Excerpt]:
        return [_excerpt(caption, table) for caption, table in self.tables.items() if table.size]

    def _messages(self, level: str) -> list[str]:
        messages = [finding.message for finding in self.findings if finding.level == level]
        rest = [f"And {len(messages) - MOST_FINDINGS:,} more."] if len(messages) > MOST_FINDINGS else []
        return [printable(text, _TEXT_LENGTH) for text in messages[:MOST_FINDINGS]] + rest


def _excerpt(caption: str, table: pd.DataFrame) -> Excerpt:
    """Keep the first rows, and the first columns that hold anything there."""
    columns = [
        (printable(name, _CELL_LENGTH), column.dtype.kind in "iuf", list(map(_cell, column)))
        for name, column in table.head(MOST_ROWS).items()
    ]
    filled = [column for column in columns if any(column[2])] or columns
    cuts = [
        f"{most} of {counted(count, noun)}"
        for most, count, noun in ((MOST_ROWS, len(table), "row"), (MOST_COLUMNS, len(filled), "column"))
        if count > most
    ]
    header, is_number, cells = zip(*filled[:MOST_COLUMNS], strict=True)
    rows = [list(row) for row in zip(*cells, strict=True)]
    return Excerpt("; ".join([caption, *cuts]), list(header), list(is_number), rows)


def _cell(value: object) -> str:
    if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        # Below a billionth, a number here is round-off.
        return format(value, ".2e" if 1e-9 < abs(value) < 1e-4 or abs(value) >= 1e6 else "z.3f")
    return printable(value, _CELL_LENGTH)
