"""The measured costs as a Markdown table."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.speed.jobs import JOBS

_HEAD = (
    "| Job | Size | Command | Python call | Peer | Its script | Its call | Faster: command | Call | Growth |",
    "|---|--:|--:|--:|---|--:|--:|--:|--:|--:|",
)


def rewrite(page: Path, results: pd.DataFrame) -> None:
    text = "\n".join(["<!-- table -->", *_HEAD, *lines(results), "<!-- end -->"])
    page.write_text(
        re.sub("<!-- table -->.*?<!-- end -->", lambda _: text, page.read_text(), flags=re.DOTALL)
    )


def lines(results: pd.DataFrame) -> Iterator[str]:
    results = results.reindex(
        columns=[*results.columns.union(["call_s", "script_s", "script_mb", "peer_call_s"])]
    )
    for name, job in JOBS.items():
        rows = list(results[results["job"] == name].itertuples())
        for row in rows:
            is_first, is_tenfold = row is rows[0], row is rows[-1] and len(rows) > 1
            cells = (
                f"`{name}`" * is_first,
                f"{row.size:,} {job.unit}" * bool(job.unit),
                _cost(row.command_s, row.command_mb),
                _time(row.call_s),
                job.peer * is_first,
                _cost(row.script_s, row.script_mb),
                _time(row.peer_call_s) * bool(job.call),
                _ratio(row.script_s / row.command_s),
                _ratio(row.peer_call_s / row.call_s),
                _ratio(row.call_s / rows[-2].call_s) if is_tenfold else "",
            )
            yield f"| {' | '.join(cells)} |"


def _cost(seconds: float, megabytes: float) -> str:
    return "" if pd.isna(seconds) else f"{_time(seconds)}, {megabytes:,.0f} MB"


def _time(seconds: float) -> str:
    if pd.isna(seconds):
        return ""
    return f"{_two_digits(1000 * seconds)} ms" if seconds < 0.1 else f"{_two_digits(seconds)} s"


def _ratio(ratio: float) -> str:
    return "" if pd.isna(ratio) else f"{_two_digits(ratio)}×"


def _two_digits(number: float) -> str:
    return f"{number:.{0 if number >= 10 else 1 if number >= 1 else 2}f}"
