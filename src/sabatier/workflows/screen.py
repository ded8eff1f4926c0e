"""`screen` and `check`: from a table of energies to a shortlist, or to its audit alone."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from sabatier.chemistry.reaction import BUILT_IN
from sabatier.chemistry.table import Basis
from sabatier.core.display import Displayed
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath, output_folder
from sabatier.core.json_text import to_json
from sabatier.core.parallel import Progress
from sabatier.core.words import counted
from sabatier.io.csv_output import write_csv
from sabatier.io.study import FILE_NAME
from sabatier.report.reasons import why_it_wins
from sabatier.screening.analysis import Analysis, analyse
from sabatier.screening.findings import Finding, about_rows
from sabatier.screening.scaling import Relation
from sabatier.screening.summary import summarise
from sabatier.screening.volcano import Apex
from sabatier.workflows.prepare import prepare
from sabatier.workflows.study import OpenStudy, Options, Table, open_study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sabatier.report.portraits import Portraits
    from sabatier.workflows.prepare_predicted import Forecast


@dataclass(frozen=True, repr=False)
class Screening(Displayed):
    """The result of `screen`. `forecast` is what a model added, if there was one."""

    analysis: Analysis
    study: OpenStudy
    forecast: "Forecast | None" = None

    @property
    def ranking(self) -> pd.DataFrame:
        """One catalyst a row, best first; those that the audit set apart come last, with no rank."""
        return self.analysis.ranking

    @property
    def free_energies(self) -> pd.DataFrame:
        """Adsorption free energies in eV, each with its uncertainty and origin, in the input's order."""
        return self.analysis.review.table.to_frame()

    @property
    def sites(self) -> pd.DataFrame | None:
        """A model's prediction for each site; `chosen` marks the most stable of each adsorbate."""
        return self.forecast.sites if self.forecast else None

    @property
    def stability(self) -> pd.DataFrame:
        """What the table allows of each catalyst's stability, in the input's order."""
        return self.analysis.review.table.catalysts[["catalyst"]].join(self.analysis.stability.table)

    @property
    def scaling(self) -> dict[str, Relation]:
        """Each adsorbate's fit to the descriptors, with its `slopes`, `intercept` and errors."""
        return dict(self.analysis.scaling)

    @property
    def apex(self) -> Apex | None:
        """The top of the volcano, if it has one."""
        return self.analysis.volcano.apex if self.analysis.volcano else None

    @property
    def findings(self) -> list[Finding]:
        """The audit's warnings and notes."""
        return self.analysis.findings

    @property
    def why(self) -> list[str]:
        """Why the leader wins: the energy that parts it from the next best, and what holds back the rest."""
        return why_it_wins(self.analysis)

    @property
    def to_repeat(self) -> pd.DataFrame | None:
        """For a tree of runs, the broken ones that bear on the shortlist, those of the best first."""
        if self.study.runs is None:
            return None
        from sabatier.workflows.repairs import runs_to_repeat

        return runs_to_repeat(self.study.runs, self.ranking)

    @property
    def summary(self) -> dict[str, Any]:
        """The content of summary.json."""
        model = {"model": self.forecast.summary} if self.forecast else {}
        return summarise(self.analysis) | {"why": self.why} | model

    def diagram(self, *catalysts: str, potential: float | None = None) -> "Figure":
        """Draw the free-energy diagram of the leader, or of any catalyst, or of up to six together.

        One is drawn at 0 V, at its limiting potential and at equilibrium, and several at equilibrium.
        A `potential`, in V against RHE, replaces those.
        """
        from sabatier.report.catalysts import Catalysts
        from sabatier.report.figures.diagram import comparison_plot, diagram_plot

        rows = [self.analysis.place_of(name) for name in catalysts or self.ranking["catalyst"].head(1)]
        if len(rows) == 1 and potential is None:
            return diagram_plot(Catalysts(self.analysis), rows[0]).figure
        return comparison_plot(Catalysts(self.analysis), rows, potential).figure

    def levels(self, catalyst: str, potential: float = 0.0) -> pd.DataFrame:
        """Return the free-energy diagram of one catalyst's route, at a potential in V against RHE."""
        return self.analysis.levels(catalyst, potential)

    def write(self, folder: StrPath, *, report: bool = True, figures: Sequence[str] = ("svg",)) -> None:
        """Write the results into `folder`, whole or not at all. `figures` are of svg, pdf and png."""
        with output_folder(folder, self.study.paths) as staged:
            self.fill(staged, report=report, figures=figures)
            origin = None if self.study.overridden else self.study.origin
            if origin and origin.path and origin.path.resolve() == Path(folder, FILE_NAME).resolve():
                # A study that is run again in its own folder stays as the user left it.
                (staged / FILE_NAME).write_bytes(origin.content)

    def fill(
        self,
        folder: Path,
        *,
        report: bool = True,
        figures: Sequence[str] = ("svg",),
        links: Mapping[str, str] | None = None,
    ) -> None:
        """Write every result straight into an empty folder. The report `links` to others, by title."""
        write_csv(self.ranking, folder / "ranking.csv")
        write_csv(self.free_energies, folder / "free-energies.csv")
        if self.analysis.stability.tests:
            write_csv(self.stability, folder / "stability.csv")
        if self.forecast:
            write_csv(self.forecast.sites, folder / "site-predictions.csv")
        (folder / "summary.json").write_text(to_json(self.summary) + "\n")
        self.study.write(folder)
        if report:
            from sabatier.report.screening import write_report

            write_report(self.analysis, folder, figures, links, self._portraits())

    def _portraits(self) -> "Portraits | None":
        if not (self.study.tree or self.forecast):
            return None
        from sabatier.workflows.portraits import portraits

        return partial(portraits, self.study.tree, self.forecast)


@dataclass(frozen=True, repr=False)
class Audit(Displayed):
    """The result of `check`. `set_apart` gives the reason for each catalyst that would have no rank."""

    energies: str
    catalysts: int
    species: list[str]
    basis: Basis
    set_apart: list[dict[str, str]]
    findings: list[Finding]

    @property
    def headline(self) -> str:
        return (
            f"{counted(self.catalysts, 'catalyst')} with {self.energies} energies of "
            f"{', '.join(self.species)}: {len(self.set_apart):,} set apart"
        )

    @property
    def summary(self) -> dict[str, Any]:
        content = asdict(self)
        return {**content.pop("basis"), **content}


def screen(
    table: Table | None = None,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Screening:
    """Rank for a `reaction` the catalysts of a table, a `study.toml`, a tree of DFT runs or a build.

    The options are those of `sabatier screen`. Any table may be a DataFrame, and `model` a loaded one.
    """
    study = open_study(table, options, workers, progress)
    if study.reaction is None:
        raise InputError(
            f"Say which reaction to screen for: --reaction {listing(BUILT_IN, 20)}, or a .toml file."
        )
    prepared = prepare(study, workers, progress)
    analysis = analyse(prepared.review, study.reaction, prepared.choices)
    if study.files.keys() & {"input", "computed"}:
        study = replace(study, settings=study.settings.model_copy(update={"energies": prepared.kind}))
    if study.runs is not None:
        from sabatier.workflows.repairs import repeat_findings

        repeats = repeat_findings(study.runs, analysis.ranking)
        analysis = replace(analysis, findings=[*repeats, *analysis.findings])
    return Screening(analysis, study, prepared.forecast)


def check(
    table: Table | None = None,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Audit:
    """Audit a table as `screen` would. Without a `reaction`, every adsorbate counts."""
    study = open_study(table, options, workers, progress)
    prepared = prepare(study, workers, progress)
    review, names = prepared.review, prepared.review.table.names
    if study.reaction:
        analysis = analyse(review, study.reaction, prepared.choices)
        apart = analysis.ranking[analysis.ranking["rank"].isna()]
        reasons = pd.DataFrame(
            {"catalyst": apart["catalyst"], "reason": apart["flags"].str.removeprefix("set apart: ")}
        )
        findings = analysis.findings
    else:
        doubts = review.doubts[(review.doubts != "").any(axis=1)]
        reasons = pd.DataFrame(
            {
                "catalyst": names[doubts.index],
                "reason": ["; ".join(filter(None, row)) for row in doubts.to_numpy()],
            }
        )
        or_outside = ", or outside the model's domain" if prepared.forecast else ""
        findings = [
            *about_rows("warning", "set apart", "Rows are implausible" + or_outside, reasons["catalyst"]),
            *review.findings,
        ]
    set_apart = [{"catalyst": name, "reason": reason} for name, reason in reasons.itertuples(index=False)]
    return Audit(prepared.kind, len(names), review.table.species, review.table.basis, set_apart, findings)
