"""How the screening commands print their results."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from sabatier.cli.output import print_table, print_text

if TYPE_CHECKING:
    import pandas as pd

    from sabatier.screening.findings import Finding
    from sabatier.workflows.screen import Screening

# Those that look best, which a reader would otherwise miss in the shortlist.
_MOST_SET_APART = 3


def as_json(result: "Screening", rows: int = 10) -> dict[str, Any]:
    return {**result.summary, "shortlist": result.ranking.head(rows).to_dict("records")}


def print_shortlist(result: "Screening", rows: int = 10) -> None:
    from sabatier.report.catalysts import Catalysts
    from sabatier.report.page.verdict import subject

    catalysts = Catalysts(result.analysis)
    print_text(subject(result.analysis), style="bold")
    if len(catalysts.ranked):
        _print_ranked(catalysts.ranked.head(rows))
    if len(apart := catalysts.set_apart.head(_MOST_SET_APART)):
        shown = apart[["catalyst", "limiting_potential", "overpotential", "reason"]]
        print_text("")
        print_table(["set apart", "U_L / V", "overpot.", "reason"], shown.itertuples(index=False))


def print_verdict(result: "Screening") -> None:
    from sabatier.report.catalysts import Catalysts
    from sabatier.report.page.verdict import verdict_on

    if verdict := verdict_on(Catalysts(result.analysis)):
        print_text(f"\n{verdict.headline}", style="bold")
        for title, text in verdict.paragraphs.items():
            print_text(f"{title}: {text}")


def _print_ranked(top: "pd.DataFrame") -> None:
    from sabatier.report.typography import brief_step

    ends = zip(top["limiting_potential_low"], top["limiting_potential_high"], strict=True)
    columns = {
        "#": top["rank"],
        "catalyst": top["catalyst"],
        "U_L / V": top["limiting_potential"],
        "90 % interval": [f"{low:z.2f} to {high:z.2f}" for low, high in ends],
        "overpot.": top["overpotential"],
        "top ten": top["top_ten_chance"].map("{:.0%}".format),
        "limiting step": top["limiting_step"].map(brief_step),
    }
    if top["selectivity"].notna().any():
        columns["selectivity"] = top["selectivity"]
    marks = top.loc[:, "estimated":"flags"]
    columns |= {str(name): column for name, column in marks.items() if (column != "").any()}
    print_table(list(columns), zip(*columns.values(), strict=True))


def print_findings(statements: Iterable[str], findings: Iterable["Finding"]) -> None:
    print_text("\n" + " ".join(statements), style="dim")
    for finding in findings:
        print_text(
            f"{finding.level}: {finding.message}", style="yellow" if finding.level == "warning" else ""
        )
