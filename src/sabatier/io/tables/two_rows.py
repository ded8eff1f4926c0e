"""A header of two rows, as papers print it: `ΔE (eV)` spans the columns `OH*`, `O*` and `OOH*`."""

from collections import Counter
from collections.abc import Callable
from itertools import zip_longest


def joined_header(upper: list[str], lower: list[str], recognise: Callable[[str], object]) -> list[str]:
    """Return one name for each column, or none if `upper` is no row of spanning labels."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    # A title or a line of metadata starts at the left, above a header that is complete without it.
    corner, *others = [pair for pair in pairs if any(pair)] or [("", "")]
    if (all(corner) and len(set(corner)) == 2) or not any(above for above, _ in others):
        return []
    spans, span = [], ""
    for above, below in pairs:
        if above:
            span = above if below not in ("", above) else ""
        spans.append(span)
    # A label that was centred by hand does not show where its span begins.
    uses = Counter(lower)
    if any(below and uses[below] > 1 and not span for span, (_, below) in zip(spans, pairs, strict=True)):
        return []

    def name(span: str, above: str, below: str) -> str:
        if not below or below == above:
            return above
        return next(filter(recognise, (f"{below} {span}", f"{span} {below}")), below).strip()

    return [name(span, *pair) for span, pair in zip(spans, pairs, strict=True)]
