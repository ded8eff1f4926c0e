"""What the audit has to say about a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from sabatier.core.errors import listing

MAX_NAMES = 1000


@dataclass(frozen=True)
class Finding:
    """One remark. `catalysts` names those that it is about, up to `MAX_NAMES` of them."""

    level: Literal["warning", "note"]
    topic: str
    message: str
    catalysts: tuple[str, ...] = ()


def note(topic: str, message: str) -> Finding:
    return Finding("note", topic, message)


def notes(messages: Iterable[str]) -> list[Finding]:
    return [note("input", message) for message in messages]


def about_rows(
    level: Literal["warning", "note"], topic: str, message: str, names: pd.Series
) -> list[Finding]:
    """Return a finding that ends with the catalysts' names, or none if there are no catalysts."""
    every = list(dict.fromkeys(names.tolist()))
    return [Finding(level, topic, f"{message}: {listing(every)}.", tuple(every[:MAX_NAMES]))] if every else []
