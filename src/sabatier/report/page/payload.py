"""The data that the page's script works on, cut down to a size limit if need be."""

import base64
import json
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from sabatier.report.catalysts import Catalysts
from sabatier.report.page.columns import Column, table_columns
from sabatier.report.page.pourbaix import pourbaix_data
from sabatier.report.plot import Plot
from sabatier.report.typography import FORMULA, printable, with_symbols
from sabatier.screening.mechanism import NERNST, Mechanism

# More rows than this would make the page slow to open, however well they compress.
MAX_ROWS = 200_000
_PLAIN_BYTES = 500_000
_SAMPLE_ROWS = 4000


@dataclass(frozen=True)
class Payload:
    """`text` is JSON or, if that is long, the base64 of its zlib stream. Either is safe within <script>."""

    text: str
    rows: int
    omitted_columns: int


def pack(catalysts: Catalysts, plots: list[Plot], gallery: dict[str, Any] | None, room: int) -> Payload:
    """Fit the data into `room` bytes. The input's own columns give way first, and then the last rows."""
    analysis = catalysts.analysis
    common = {
        "formula": FORMULA,
        "equilibrium": analysis.mechanism.equilibrium_potential,
        "sheShift": None if analysis.ph is None else -NERNST * analysis.ph,
        "routes": _routes(analysis.mechanism),
        "pourbaix": pourbaix_data(catalysts),
        "descriptors": analysis.descriptors,
        "gallery": gallery,
        "spots": {plot.name: plot.spots for plot in plots},
    }
    every, rows = table_columns(catalysts), min(len(catalysts.ranking), MAX_ROWS)
    columns = every
    if rows > _SAMPLE_ROWS:
        sizes = np.array([_compressed_size(column) for column in every]) * rows / _SAMPLE_ROWS
        fitting = sizes.cumsum() < 0.95 * room
        columns = [column for column, fits in zip(every, fitting, strict=True) if fits or not column.carried]
        rows = int(np.clip(rows * room / sizes[: len(columns)].sum(), 1, rows))
    while True:
        text = _text({**common, "size": rows, "columns": [column.encoded(rows) for column in columns]})
        if len(text) <= room or rows == 1:
            return Payload(text, rows, len(every) - len(columns))
        rows = max(1, int(0.95 * rows * room / len(text)))


def _routes(mechanism: Mechanism) -> dict[str, list[dict[str, Any]]]:
    """Describe each route's states. A level rises by `electrons` eV for each volt."""
    routes = {}
    for index, (name, steps) in enumerate(zip(mechanism.reaction.routes, mechanism.routes, strict=True)):
        electrons = [0.0, *mechanism.electrons[steps].cumsum().tolist()]
        routes[with_symbols(printable(name))] = [
            {"label": with_symbols(state), "species": state.split(" + "), "electrons": taken}
            for state, taken in zip(mechanism.states(index), electrons, strict=True)
        ]
    return routes


def _compressed_size(column: Column) -> int:
    return len(_compressed(_json(column.encoded(_SAMPLE_ROWS))))


def _text(data: dict[str, Any]) -> str:
    plain = _json(data)
    return plain.replace("<", "\\u003c") if len(plain) < _PLAIN_BYTES else _compressed(plain)


def _json(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":"), allow_nan=False)


def _compressed(text: str) -> str:
    # Higher levels take several times as long, and gain little on digits.
    return base64.b64encode(zlib.compress(text.encode(), 3)).decode()
