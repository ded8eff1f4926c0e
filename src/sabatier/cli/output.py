"""What every command prints: a short table, progress, or one JSON object."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter
from rich import box
from rich.console import Console
from rich.table import Table

from sabatier.core.json_text import to_json
from sabatier.core.parallel import Progress

if TYPE_CHECKING:
    import pandas as pd

JsonFlag = Annotated[bool, Parameter(name="--json", help="Print one JSON object instead of a table.")]


def print_json(result: Mapping[str, Any]) -> None:
    print(to_json(result))


def print_text(text: str, style: str = "") -> None:
    _console().print(_printable(text), style=style, soft_wrap=True)


def print_error(message: str) -> None:
    print(f"sabatier: {_printable(message)}", file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows under a header, with numbers to three decimals and missing values blank."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(_printable(name), overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console = _console()
    with console.capture() as drawn:
        console.print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))


def print_head(title: str, table: "pd.DataFrame", rows: int = 15) -> None:
    """Print the first rows of a table, under a title that says how many there are."""
    print_text(title + (f" ({rows} of {len(table):,})" if len(table) > rows else ""), "bold")
    print_table(list(table.columns), table.head(rows).itertuples(index=False))


@contextmanager
def working(message: str) -> Iterator[Progress]:
    """Show a bar on a terminal while a block runs. It pulses until the callback is given a total."""
    from rich.progress import Progress as Bar

    console = Console(stderr=True)
    with Bar(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(message, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _console() -> Console:
    # Users' names are text, never markup. A pipe has no width to wrap to.
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200)


def _cell(value: object) -> str:
    if value is None or value != value:
        return ""
    return f"{value:z.3f}" if isinstance(value, float) else _printable(str(value))


def _printable(text: str) -> str:
    """Blank out control codes, and escape what the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    return (
        re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
        .encode(encoding, "backslashreplace")
        .decode(encoding)
    )
