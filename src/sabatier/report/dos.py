"""Figures of the projected density of states, alone or beside the COHP of its bonds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sabatier.electronic import Cohp, Dos
from sabatier.electronic.band import Window
from sabatier.electronic.curves import Floats, broaden
from sabatier.electronic.dos import SPINS
from sabatier.electronic.projection import Projection
from sabatier.report.plot import DOUBLE_COLUMN, SINGLE_COLUMN, PaperFigure, Plot, journal_style

ENERGY_LABEL = "Energy − Fermi level (eV)"
DOS_LABEL = "DOS (states/eV)"
GREY = "0.55"
# The style's first seven colours are dark enough for a line. Further curves are dashed.
COLOURS = 7
# A curve lower than this share of the tallest would lie on the axis.
FAINT = 0.03


@dataclass(frozen=True)
class Curve:
    """The values [spin, energy] of one entry in the legend."""

    name: str
    legend: str
    energies: Floats
    values: Floats
    colour: str
    style: str = "-"


def dos_plot(dos: Dos, projections: Sequence[Projection], window: Window, broadening: float = 0.0) -> Plot:
    """Draw the projections against energy, with spin-down below the axis."""
    curves = _dos_curves(dos, projections, window, broadening)
    with journal_style():
        figure = PaperFigure(figsize=(1.45 * SINGLE_COLUMN, 2.8), layout="constrained")
        axes = figure.subplots()
        _draw_dos(axes, curves, upright=False)
        axes.set(xlim=window, xlabel=ENERGY_LABEL, ylabel=DOS_LABEL)
        axes.axvline(0, color="black", linewidth=0.6, linestyle="--")
        _legend(axes, "Band centre (eV)" if projections else "")
    return Plot("dos", figure, _numbers(curves, "dos"), _caption(dos, window, broadening))


def dos_and_cohp_plot(
    dos: Dos, projections: Sequence[Projection], cohp: Cohp, window: Window, broadening: float = 0.0
) -> Plot:
    """Draw the projections and the −COHP of each bond side by side, on one upright energy axis."""
    densities, bonds = (
        _dos_curves(dos, projections, window, broadening),
        _cohp_curves(cohp, window, broadening),
    )
    with journal_style():
        figure = PaperFigure(figsize=(DOUBLE_COLUMN, 3.6), layout="constrained")
        left, right = figure.subplots(ncols=2, sharey=True)
        _draw_dos(left, densities, upright=True)
        _draw_cohp(right, bonds)
        left.set(ylim=window, ylabel=ENERGY_LABEL, xlabel=DOS_LABEL)
        for axes, title in ((left, "Band centre (eV)" if projections else ""), (right, "ICOHP (eV)")):
            axes.axhline(0, color="black", linewidth=0.6, linestyle="--")
            _legend(axes, title)
    dashes = ", with spin-down dashed" if any(len(curve.values) == 2 for curve in bonds) else ""
    caption = f"{_caption(dos, window, broadening)} Beside it, −COHP of the strongest bonds{dashes}."
    numbers = pd.concat([_numbers(densities, "dos"), _numbers(bonds, "minus_cohp")], ignore_index=True)
    return Plot("dos", figure, numbers, caption)


def _dos_curves(
    dos: Dos, projections: Sequence[Projection], window: Window, broadening: float
) -> list[Curve]:
    spins = SPINS if dos.spin_count == 2 else (None,)
    shown = [
        _in_view(
            dos.energies, [dos.density(part.sites, part.orbital, spin=s) for s in spins], window, broadening
        )
        for part in projections
    ]
    peaks = np.array([np.nan_to_num(values).max() for _, values in shown])
    # The tallest curves get the plainest lines.
    tallest = [row for row in np.argsort(-peaks, kind="stable") if peaks[row] >= FAINT * peaks.max()]
    curves = []
    for row, place in sorted(zip(tallest, range(2 * COLOURS), strict=False)):
        part, style = projections[row], "-" if place < COLOURS else "--"
        legend = f"{part.label}: {_number(part.band.center)}"
        energies, values = shown[row]
        curves.append(Curve(part.label, legend, energies, values, f"C{place % COLOURS}", style))
    # The total of a whole cell would flatten the curves of a few of its sites.
    if dos.total is not None:
        energies, total = _in_view(dos.energies, list(dos.total), window, broadening)
        covered = sum(np.nansum(curve.values) for curve in curves)
        if not curves or np.nansum(total) / 3 < covered < 1.5 * np.nansum(total):
            curves.insert(0, Curve("total", "Total", energies, total, GREY))
    return curves


def _cohp_curves(cohp: Cohp, window: Window, broadening: float) -> list[Curve]:
    if cohp.energies is None or cohp.populations is None:
        return []
    shown = [_in_view(cohp.energies, list(-values), window, broadening) for values in cohp.populations]
    return [
        Curve(
            bond.label,
            f"{bond.label}, {bond.length:.2f} Å: {_number(bond.icohp)}",
            energies,
            values,
            f"C{place}",
        )
        for place, (bond, (energies, values)) in enumerate(zip(cohp.bonds, shown, strict=True))
    ]


def _in_view(
    energies: Floats, rows: list[Floats], window: Window, broadening: float
) -> tuple[Floats, Floats]:
    """Cut curves to the window and one point more, so that peaks outside it do not set the scale."""
    values = np.array([broaden(row, energies, broadening) if broadening else row for row in rows])
    low, high = np.searchsorted(energies, window)
    view = slice(max(low - 1, 0), high + 1)
    return energies[view], values[:, view]


def _draw_dos(axes: Axes, curves: Sequence[Curve], upright: bool) -> None:
    fill = axes.fill_betweenx if upright else axes.fill_between
    for curve in curves:
        for spin, density in enumerate(curve.values):
            values = -density if spin else density
            points = (values, curve.energies) if upright else (curve.energies, values)
            axes.plot(*points, curve.style, color=curve.colour, lw=0.9, label=None if spin else curve.legend)
            fill(curve.energies, values, color=curve.colour, alpha=0.15, linewidth=0)
    top = 1.08 * max((np.nan_to_num(curve.values).max() for curve in curves), default=0) or 1.0
    mirrored = any(len(curve.values) == 2 for curve in curves)
    (axes.set_xlim if upright else axes.set_ylim)(-top if mirrored else 0, top)
    if not mirrored:
        return
    (axes.axvline if upright else axes.axhline)(0, color="black", linewidth=0.6)
    # Spin-down is mirrored, not negative.
    (axes.xaxis if upright else axes.yaxis).set_major_formatter(lambda value, _: f"{abs(value):g}")
    if upright:
        axes.set_title("spin down", loc="left", fontsize=7)
        axes.set_title("spin up", loc="right", fontsize=7)
    else:
        axes.text(0.015, 0.975, "spin up", va="top", fontsize=7, transform=axes.transAxes)
        axes.text(0.015, 0.025, "spin down", va="bottom", fontsize=7, transform=axes.transAxes)


def _draw_cohp(axes: Axes, curves: Sequence[Curve]) -> None:
    for curve in curves:
        for spin, values in enumerate(curve.values):
            label = None if spin else curve.legend
            axes.plot(values, curve.energies, "--" if spin else "-", color=curve.colour, lw=0.9, label=label)
    reach = max(np.abs(axes.get_xlim()))
    axes.set(xlim=(-reach, reach), xlabel="−COHP")
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_title("antibonding", loc="left", fontsize=7)
    axes.set_title("bonding", loc="right", fontsize=7)


def _legend(axes: Axes, title: str) -> None:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(
            title=title,
            title_fontsize=7,
            handlelength=1.4,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            alignment="left",
        )


def _number(value: float) -> str:
    return "none" if np.isnan(value) else f"{value:z.2f}".replace("-", "−")


def _numbers(curves: Sequence[Curve], quantity: str) -> pd.DataFrame:
    rows = [
        (quantity, curve.name, spin, energy, value)
        for curve in curves
        for spin, values in zip(SPINS if len(curve.values) == 2 else ["both"], curve.values, strict=True)
        for energy, value in zip(curve.energies, values, strict=True)
    ]
    return pd.DataFrame(rows, columns=["quantity", "curve", "spin", "energy", "value"])


def _caption(dos: Dos, window: Window, broadening: float) -> str:
    return (
        f"Density of states{', with spin-down mirrored' if dos.spin_count == 2 else ''}. "
        f"Band centres are taken from {_number(window[0])} to {_number(window[1])} eV. "
        f"Curves below {FAINT:.0%} of the tallest are left out, and at most {2 * COLOURS} are drawn."
        + (f" The curves, but not the centres, are broadened by {broadening:g} eV." if broadening else "")
    )
