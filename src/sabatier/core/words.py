"""Counts in the words of a message."""


def counted(count: int, one: str, many: str = "") -> str:
    """Write a count with its noun: `1 row`, `1,200 rows`.

    Give `many` where an `s` does not make the plural, as in `counted(n, "row has", "rows have")`.
    """
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
