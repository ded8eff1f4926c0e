"""Set plain text as a chemist would print it: subscripts, charges, arrows and minus signs."""

import math
import re
from collections.abc import Iterable

from ase.data import chemical_symbols
from markupsafe import Markup

_COUNT = r"[0-9]+(?:\.[0-9]+)?"
_ATOMS = f"(?:{'|'.join(chemical_symbols[1:])})(?:{_COUNT})?"
# One element and a number is more often a label (S1, B12) than a formula, but for gases, the N4 of
# Fe-N4 and sheets of carbon. The page's script uses this pattern too, so it keeps to JavaScript's syntax.
_LONE = "[HO]2|N[0-9]|C[0-9][0-9]+"
FORMULA = rf"(?<![A-Za-z0-9])(?:(?:{_ATOMS}|\((?:{_ATOMS})+\){_COUNT}){{2,}}|{_LONE})(?![A-Za-z0-9])"

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_CHARGE = re.compile(
    r"(?:(?<=[A-Z0-9])|(?<=\be)|(?<=[A-Z][a-z)])(?=[+^]))\^?((?<=\^)\d)?([+-])(?=$|[\s,;.)])"
)
_MINUS = re.compile(r"(?<![^\s(])-(?=[\d ])")
# XML allows none of these.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: object, most: int | None = None) -> str:
    """Return text without control characters, cut in the middle if it is longer than `most`."""
    clean = _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", str(text))
    if most is None or len(clean) <= most:
        return clean
    # Long names tend to differ at their ends.
    return f"{clean[: most - most // 3 - 1]}…{clean[-(most // 3) :]}"


def with_symbols(text: str) -> str:
    """Set the arrows, charges and minus signs of our own equations and sentences."""
    charged = _CHARGE.sub(lambda found: ((found[1] or "") + found[2]).translate(_SUPERSCRIPTS), text)
    return _MINUS.sub("−", charged.replace(" -> ", " → "))


def with_subscripts(text: str) -> str:
    return re.sub(FORMULA, lambda formula: formula[0].translate(_SUBSCRIPTS), text)


def typeset(text: str) -> str:
    """Set an equation or a sentence in Unicode alone, for figures and for text that is copied."""
    return with_subscripts(with_symbols(printable(text)))


def label(name: object, most: int = 26) -> str:
    """Set a name that the user gave, for a figure."""
    return with_subscripts(printable(name, most))


def as_html(text: str) -> Markup:
    """Escape text and lower its formulas' counts with <sub>, so that a search for CO2 still finds them."""
    # Odd pieces of each split are what the pattern matched.
    return Markup().join(
        Markup("<sub>{}</sub>").format(part) if i % 2 and j % 2 else part
        for i, piece in enumerate(re.split(f"({FORMULA})", printable(text)))
        for j, part in enumerate(re.split(f"({_COUNT})", piece))
    )


def brief_step(equation: str) -> str:
    """Leave out the proton and electron that nearly every step has."""
    return re.sub(r" \+ H\+ \+ e-", "", equation)


def number(value: float, decimals: int = 2, sign: str = "") -> str:
    """Format a number with a true minus sign, and an unknown one as a dash."""
    if not math.isfinite(value):
        return "–"
    return format(value, f"{sign}z.{decimals}f" if abs(value) < 1e6 else ".2e").replace("-", "−")


def percent(share: float) -> str:
    """Format a chance that was found by sampling, and so is never exactly none or all."""
    return ("< 1" if share < 0.005 else "> 99" if share > 0.995 else f"{100 * share:.0f}") + "\u00a0%"


def series(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last
