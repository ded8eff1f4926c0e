"""`sabatier check`."""

from pathlib import Path

from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working
from sabatier.cli.screening_options import ScreeningOptions
from sabatier.cli.screening_output import print_findings

_MOST_ROWS = 20


def check(
    input: Path | None = None,
    /,
    *,
    options: ScreeningOptions = ScreeningOptions(),  # noqa: B008
    json: JsonFlag = False,
) -> None:
    """Audit a table of energies without ranking it.

    Example: sabatier check energies.csv --reaction oer --energies free

    Args:
        input: A table (CSV, TSV, xlsx; wide, long or CatMAP's), a study.toml, a tree of DFT runs or,
            with --model, what build wrote. Without it, a model of alloys takes all those of its metals.
    """
    from sabatier.workflows import screen as workflow

    with options.keywords() as keywords, working("Checking") as progress:
        audit = workflow.check(input, progress=progress, **keywords)
    if json:
        print_json(audit.summary)
        return
    print_text(audit.headline, style="bold")
    if audit.set_apart:
        print_table(["catalyst", "reason"], (list(row.values()) for row in audit.set_apart[:_MOST_ROWS]))
    if len(audit.set_apart) > _MOST_ROWS:
        print_text("--json lists the rest.")
    print_findings(audit.basis.statements, audit.findings)
