"""`sabatier suggest`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working
from sabatier.cli.screening_options import ScreeningOptions
from sabatier.cli.screening_output import print_findings
from sabatier.core.words import counted

if TYPE_CHECKING:
    from sabatier.workflows.campaign.outcome import Suggestions

_ROWS, _MOST_SUGGESTIONS = 10, 20


def suggest(
    study: Path | None = None,
    /,
    *,
    out: Path | None = None,
    count: int | None = None,
    top: int | None = None,
    tolerance: float | None = None,
    seed: int | None = None,
    options: ScreeningOptions = ScreeningOptions(),  # noqa: B008
    json: JsonFlag = False,
) -> None:
    """Choose the calculations that are most likely to change the top of the shortlist.

    Example: sabatier suggest candidates --reaction her --model alloys --count 10 --out campaign

    Then `sabatier run campaign`, and the same command again: it takes in the results and chooses anew.

    Args:
        study: The study.toml of a screen with a model, what build wrote, or a campaign to go on with.
        out: The campaign's folder, which run takes.
        count: How many calculations are to await run, besides bare surfaces and molecules; 10 at first.
        top: The length of the shortlist; 10, or a quarter of the catalysts if that is less.
        tolerance: A difference in V that is too small to matter, for when to stop; 0.05 at first.
        seed: Of the random draws.
    """
    from sabatier.workflows import suggest as workflow

    with options.keywords() as keywords, working("Choosing") as progress:
        result = workflow.suggest(
            study,
            out=out,
            count=count,
            top=top,
            tolerance=tolerance,
            seed=seed,
            progress=progress,
            **keywords,
        )
    if json:
        shown = {"suggestions": result.pending, "ranking": result.ranking.head(_ROWS)}
        tables = {name: table.to_dict("records") for name, table in shown.items()}
        print_json({**result.summary, **tables, "out": result.folder})
        return
    _print_ranking(result)
    pending = result.pending
    if len(pending):
        print_text(f"\n{len(pending):,} to compute", style="bold")
        rows = pending.head(_MOST_SUGGESTIONS)[["id", "batch", "reason"]]
        print_table(["calculation", "batch", "reason"], rows.to_numpy())
    print_findings([], result.findings)
    print_text(result.verdict, style="bold")
    print_text(f"Wrote {result.folder / 'suggestions.csv'}")
    if len(pending):
        print_text(
            f"Next: sabatier run {shlex.quote(str(result.folder))} --code CODE, and then this command again."
        )


def _print_ranking(result: "Suggestions") -> None:
    if result.analysis is None:
        return
    ranking, counts = result.ranking, result.summary
    title = result.analysis.mechanism.reaction.title
    possible = counted(len(result.sites), "calculation")
    print_text(f"{title}, after {counts['done']:,} of {possible}", style="bold")
    # Those that have just left the top are shown too.
    was_high = (ranking["previous_rank"] <= len(result.shortlist)).fillna(False)
    rows = ranking[(ranking.index < _ROWS) | was_high].head(2 * _ROWS)
    rows = rows.astype(object).where(rows.notna(), None)
    names = {
        "rank": "#",
        "previous_rank": "was",
        "catalyst": "catalyst",
        "limiting_potential": "U_L / V",
        "previous_limiting_potential": "was / V",
        "shortlist_chance": "shortlist",
        "predicted": "predicted",
        "estimated": "estimated",
        "flags": "flags",
    }
    rows["shortlist_chance"] = rows["shortlist_chance"].map("{:.0%}".format, na_action="ignore")
    shown = [name for name in names if name in rows and rows[name].fillna("").ne("").any()]
    print_table([names[name] for name in shown], rows[shown].to_numpy())
