"""Write an explanation: the page, and the figures with their numbers and captions."""

from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup

from sabatier.learning.explanations.result import Evidence
from sabatier.report.explanation import words
from sabatier.report.explanation.bars import atoms_plot, importances_plot
from sabatier.report.explanation.curves import shifts_plot, widths_plot
from sabatier.report.explanation.features import feature_lines_plot, feature_maps_plot
from sabatier.report.explanation.occlusion import occlusion_plot, orbitals_plot
from sabatier.report.explanation.steering import potentials_plot, volcano_path_plot
from sabatier.report.folder import write_figures
from sabatier.report.page.render import asset, environment, inline
from sabatier.report.plot import Plot, checked_formats


def write_explanation(found: Evidence, folder: Path, figures: Iterable[str] = ("svg",)) -> None:
    """Write `report.html` and `figures/` into `folder`."""
    formats = checked_formats(figures)
    plots = write_figures(explanation_plots(found), None, folder, formats)
    page = (
        environment()
        .get_template("explanation.html")
        .render(
            found=found,
            words=words,
            figures={plot.name: inline(plot, plot.name) for plot in plots},
            formats=formats,
            style=Markup("\n".join(asset(f"{name}.css") for name in ("base", "summary", "explanation"))),
        )
    )
    (folder / "report.html").write_bytes(page.encode())


def explanation_plots(found: Evidence) -> list[Plot]:
    """Draw every figure that the model and the data allow."""
    plots: list[Plot | None] = []
    if found.steering:
        plots += [potentials_plot(found.steering), volcano_path_plot(found.steering)]
    if found.occlusions:
        has_orbitals = any(part.shell for part in found.probe.parts)
        plots += [occlusion_plot(found), orbitals_plot(found) if has_orbitals else None]
        plots += [shifts_plot(found), widths_plot(found) if found.widths else None]
    if len(found.atoms):
        plots.append(atoms_plot(found))
    if len(found.importances):
        plots.append(importances_plot(found))
    if features := found.features:
        plots.append(feature_maps_plot(found, features))
        plots.append(feature_lines_plot(found, features) if features.band else None)
    return [plot for plot in plots if plot]
