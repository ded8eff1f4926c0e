"""The one error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Refused input. The message names the file, the place in it, the cause and the cure."""

    def _render_traceback_(self) -> list[str]:
        # A notebook shows this in place of the frames, which say nothing about the input.
        return [f"InputError: {self}"]


def suggest(name: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest of `choices`, or else lists them."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.75):
        return f"Did you mean {by_lower_case[nearest[0]]}?"
    return f"Choose from: {listing(by_lower_case.values(), most=20)}."


def listing(items: Iterable[object], most: int = 8, separator: str = ", ") -> str:
    """Join items for a message, counting those past `most`."""
    names = list(items)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(map(str, names[:most])) + rest
