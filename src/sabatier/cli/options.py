"""The kinds of option that several commands take."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

Many = Annotated[list[str] | None, Parameter(consume_multiple=True)]
Numbers = Annotated[list[int] | None, Parameter(consume_multiple=True)]
FigureFormats = Annotated[
    tuple[Literal["svg", "pdf", "png"], ...], Parameter(consume_multiple=True, help="Formats of the figures.")
]

# These three go to `workflows.engine`.
Workers = Annotated[
    int | None, Parameter(help="The number of processes. The default uses several only for a long job.")
]
Scheduler = Annotated[
    str | None,
    Parameter(
        help="Send a long job to the Dask scheduler at this address, or to slurm or pbs as up to "
        "--workers jobs."
    ),
]
QueueSettings = Annotated[Path | None, Parameter(help="The settings file of `run`, for its table [queue].")]
SheetName = Annotated[str | None, Parameter(help="The sheet to read, in a workbook that has several tables.")]
