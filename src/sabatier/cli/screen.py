"""`sabatier screen`."""

from pathlib import Path

from sabatier.cli.options import FigureFormats
from sabatier.cli.output import JsonFlag, print_json, print_text, working
from sabatier.cli.screening_options import ScreeningOptions
from sabatier.cli.screening_output import as_json, print_findings, print_shortlist, print_verdict


def screen(
    input: Path | None = None,
    /,
    *,
    options: ScreeningOptions = ScreeningOptions(),  # noqa: B008
    out: Path | None = None,
    figures: FigureFormats = ("svg",),
    no_report: bool = False,
    json: JsonFlag = False,
) -> None:
    """Rank catalysts for a reaction, and write the report.

    Example: sabatier screen energies.csv --reaction oer --energies free

    With no DFT: sabatier screen --model alloys --reaction her

    Args:
        input: A table (CSV, TSV, xlsx; wide, long or CatMAP's), a study.toml, a tree of DFT runs or,
            with --model, what build wrote. Without it, a model of alloys takes all those of its metals.
        out: Folder for the results; INPUT-REACTION if not given.
        no_report: Write the tables, but no page and no figures.
    """
    from sabatier.workflows import screen as workflow

    with options.keywords() as keywords, working("Screening") as progress:
        result = workflow.screen(input, progress=progress, **keywords)
        stem = (input or Path(str(options.model))).resolve().stem
        out = out or Path(f"{stem}-{Path(str(result.study.settings.reaction)).stem}")
        result.write(out, report=not no_report, figures=figures)
    if json:
        print_json({**as_json(result), "out": out})
        return
    print_shortlist(result)
    print_verdict(result)
    print_findings([*result.summary["statements"], *result.analysis.stability.statements], result.findings)
    print_text(f"\nWrote {out / ('ranking.csv' if no_report else 'report.html')}")
