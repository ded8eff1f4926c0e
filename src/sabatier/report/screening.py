"""Write the report of a screening: the page, and the figures with their numbers and captions."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sabatier.chemistry.table import Basis
from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.activity import activity_plots
from sabatier.report.figures.correlation import correlation_plots
from sabatier.report.figures.diagram import diagram_plots
from sabatier.report.figures.network import network_plots
from sabatier.report.figures.oxygen import oxygen_plots
from sabatier.report.figures.periodic import periodic_plots
from sabatier.report.figures.ranking import pareto_plot, shortlist_plot
from sabatier.report.figures.scaling import drawable_relations, scaling_plot
from sabatier.report.figures.terrain import Terrain
from sabatier.report.figures.volcano import volcano_plots
from sabatier.report.folder import write_figures
from sabatier.report.page.render import render_page
from sabatier.report.plot import Plot, checked_formats
from sabatier.report.portraits import Portraits
from sabatier.report.sites import Sites
from sabatier.report.stability import stability_plots
from sabatier.screening.analysis import Analysis
from sabatier.screening.mechanism import Mechanism
from sabatier.screening.volcano import Volcano


def write_report(
    analysis: Analysis,
    folder: Path,
    figures: Iterable[str] = ("svg",),
    links: Mapping[str, str] | None = None,
    portraits: Portraits | None = None,
) -> None:
    """Write `report.html` and `figures/` into `folder`. `links` maps titles to related reports."""
    formats = checked_formats(figures)
    catalysts = Catalysts(analysis)
    plots = write_figures(screening_plots(catalysts), analysis.review.table.basis, folder, formats)
    page = render_page(catalysts, plots, formats, links or {}, portraits)
    (folder / "report.html").write_bytes(page.encode())


def write_volcano_figures(
    volcano: Volcano,
    rivals: Sequence[Mechanism],
    basis: Basis,
    kind: str,
    folder: Path,
    figures: Iterable[str] = ("svg",),
) -> None:
    """Write `figures/` for a volcano without catalysts, whose descriptors are in `kind` energies."""
    formats = checked_formats(figures)
    write_figures(volcano_plots(Terrain(volcano, rivals, kind=kind)), basis, folder, formats)


def screening_plots(catalysts: Catalysts) -> list[Plot]:
    """Draw every figure that the data allow."""
    analysis, ranked, plots = catalysts.analysis, catalysts.ranked, []
    if len(ranked):
        plots += [shortlist_plot(catalysts), *diagram_plots(catalysts)]
    if ranked["pareto"].any():
        plots.append(pareto_plot(catalysts))
    if analysis.stability.tests:
        plots += stability_plots(Sites.of_ranking(catalysts))
    if analysis.volcano:
        plots += volcano_plots(Terrain(analysis.volcano, analysis.rivals, catalysts))
    if relations := drawable_relations(catalysts):
        plots.append(scaling_plot(catalysts, relations))
    plots += oxygen_plots(catalysts) + activity_plots(catalysts) + network_plots(catalysts)
    return plots + periodic_plots(catalysts) + correlation_plots(catalysts)
