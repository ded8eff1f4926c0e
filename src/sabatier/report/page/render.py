"""Fill the page's templates, and put its figures, styles and script inside the one file."""

import base64
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sabatier.core.words import counted
from sabatier.report import typography
from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.canvas import span
from sabatier.report.figures.pourbaix import state_name
from sabatier.report.page.gallery import gallery
from sabatier.report.page.methods import VERSION, methods_paragraph
from sabatier.report.page.payload import pack
from sabatier.report.page.survival import fate
from sabatier.report.page.verdict import verdict_on
from sabatier.report.plot import Plot
from sabatier.report.portraits import Portraits
from sabatier.screening.stability.sintering import format_duration
from sabatier.screening.uncertainty import COVERAGE, TOP

MAX_BYTES = 14_500_000
# Kept free for the page's own words, styles and script.
_FRAME_BYTES = 500_000
# The first of these that exists is also shown beside the shortlist.
_LEAD_FIGURES = ("volcano-activity", "free-energy")
_ASSETS = Path(__file__).with_name("assets")
# Each uses only those before it.
_SCRIPTS = ("text", "data", "table", "diagram", "pourbaix", "viewer", "portrait", "figures", "main")
_STYLES = ("base", "summary", "explorer", "portrait")


@dataclass(frozen=True)
class InlineFigure:
    """A plot as the page shows it. `title` is its caption's first sentence, and `width` is in inches."""

    name: str
    svg: Markup
    title: str
    caption: str
    width: float


def render_page(
    catalysts: Catalysts,
    plots: list[Plot],
    formats: list[str],
    links: Mapping[str, str],
    portraits: Portraits | None = None,
) -> str:
    # The script draws the Pourbaix diagram of any catalyst, so the page needs none of the files.
    figures = {plot.name: inline(plot, plot.name) for plot in plots if not plot.name.startswith("pourbaix")}
    has_diagrams = len(figures) < len(plots)
    if leads := [plot for name in _LEAD_FIGURES for plot in plots if plot.name == name]:
        figures["lead"] = inline(leads[0], "lead")
    pictured = gallery(portraits, catalysts.ranking["catalyst"].tolist()) if portraits else None
    viewer = _viewer() if pictured and pictured["elements"] else ""
    room = MAX_BYTES - _FRAME_BYTES - len(viewer) - sum(len(f.svg.encode()) for f in figures.values())
    script = '"use strict";\n' + "\n".join(asset(f"{name}.js") for name in _SCRIPTS)
    top = catalysts.ranked.head(TOP)
    return (
        environment()
        .get_template("page.html")
        .render(
            catalysts=catalysts,
            analysis=catalysts.analysis,
            verdict=verdict_on(catalysts),
            top=top.to_dict("records"),
            scale=span(top[["limiting_potential_low", "limiting_potential_high"]]) if len(top) else None,
            figures=figures,
            has_diagrams=has_diagrams,
            formats=formats,
            links=links,
            methods=methods_paragraph(catalysts),
            payload=pack(catalysts, plots, pictured, room),
            gallery=pictured,
            style=Markup("\n".join(asset(f"{name}.css") for name in _STYLES)),
            script=Markup(script),
            viewer=Markup(viewer),
            script_hashes=[_hash(text) for text in (viewer, script) if text],
        )
    )


def _viewer() -> str:
    from plotly.offline import get_plotlyjs  # only a page with structures pays for the import

    return str(get_plotlyjs())


def _hash(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def inline(plot: Plot, prefix: str) -> InlineFigure:
    """Strip an SVG of what belongs to a file, and start its ids with `prefix`, to keep them unique."""
    svg = plot.svg.decode()
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)

    def tidy(tag: re.Match[str]) -> str:
        # The page's own font takes over, and inside HTML an SVG needs no namespaces.
        text = re.sub(r'font-family: [^;"]*;? ?| xmlns(?::\w+)?="[^"]*"', "", tag[0])
        return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{prefix}-", text)

    title, stop, caption = plot.caption.partition(". ")
    # Only tags are touched, so a name that looks like an attribute stays as it is.
    svg = re.sub(r"<[^>]*>", tidy, re.sub(r">\s+<", "><", svg))
    return InlineFigure(plot.name, Markup(svg), title + stop, caption, plot.figure.get_figwidth())


def asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
    )
    templates.globals |= {"version": VERSION, "coverage": typography.percent(COVERAGE)}
    templates.tests |= {"starting_with": str.startswith, "known": pd.notna}
    templates.filters |= {
        "prose": lambda text: typography.as_html(typography.with_symbols(text)),
        "name": lambda text, most=60: typography.as_html(typography.printable(text, most)),
        "printable": typography.printable,
        "typeset": typography.typeset,
        "brief": typography.brief_step,
        "number": typography.number,
        "percent": typography.percent,
        "counted": counted,
        "duration": format_duration,
        "fate": fate,
        "state": state_name,
        "thousands": "{:,}".format,
    }
    return templates
