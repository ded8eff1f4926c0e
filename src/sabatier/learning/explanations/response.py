"""The answer of each member of an ensemble to a series of alterations."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.learning.examples import Floats, Rows

Mask = NDArray[np.bool_]
ALL = "all"


@dataclass(frozen=True, eq=False)
class Part:
    """Channels that are altered together: an orbital on all of a site's atoms and spins, a shell, or all.

    `shell` names the part that an orbital belongs to.
    """

    name: str
    channels: Rows = field(repr=False)
    shell: str | None = None


@dataclass(frozen=True, eq=False)
class Response:
    """How a prediction follows one kind of alteration of one part.

    Attributes:
        amounts: Each case's mask centre, shift or factor on the width.
        changes: Δ, as [member, case].
        details: What else is known of each case, by name.
    """

    part: Part
    amounts: Floats = field(repr=False)
    changes: Floats = field(repr=False)
    details: dict[str, Floats | Mask] = field(default_factory=dict, repr=False)

    @property
    def change(self) -> Floats:
        return np.asarray(self.changes.mean(axis=0))

    @property
    def spread(self) -> Floats:
        return spread_of(self.changes)

    @property
    def in_domain(self) -> Mask:
        return np.asarray(self.details["in_domain"], dtype=bool)

    @property
    def peak(self) -> int:
        """The case that changes the prediction most."""
        return int(np.abs(self.change).argmax())


def spread_of(members: Floats) -> Floats:
    """Return the standard deviation over the first axis. One member has none, which is NaN and not 0."""
    if len(members) == 1:
        return np.full(members.shape[1:], np.nan)
    return np.asarray(members.std(axis=0, ddof=1))


def tabulated(responses: Iterable[Response], amount: str) -> pd.DataFrame:
    """Lay responses out with one case a row. `amount` names the column of their amounts."""
    tables = [
        pd.DataFrame(
            {"orbital": r.part.name, amount: r.amounts, "change": r.change, "spread": r.spread, **r.details}
        )
        for r in responses
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def reach(in_domain: Mask, origin: int) -> Mask:
    """Keep the cases that `origin` leads to without leaving the domain.

    A DOS that has left it can come near other training rows again, but nothing backs the way there.
    """
    outside = np.cumsum(~in_domain)
    return np.asarray(in_domain & (outside == outside[origin]) & in_domain[origin])
