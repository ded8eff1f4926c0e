"""An input file, read once, so that what is analysed is also what is kept with the results."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from sabatier.core.errors import InputError
from sabatier.core.files import StrPath

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 500 * 2**20


@dataclass(frozen=True)
class Worksheet:
    """The path of a workbook, with the name of the sheet to read. It goes wherever a path does."""

    path: Path
    name: str

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__


@dataclass(frozen=True)
class Source:
    """The content of an input, under the name that messages use for it."""

    name: str
    content: bytes = field(repr=False)
    path: Path | None = None

    @classmethod
    def read(cls, path: StrPath, max_bytes: int = MAX_BYTES) -> "Source":
        path = Path(path)
        try:
            if path.stat().st_size > max_bytes or not path.is_file():
                raise InputError(
                    f"{path} is not a file of at most {max_bytes >> 20} MB. Check the path, or split it."
                )
            # The name goes into the results as text, whatever the locale made of its bytes.
            return cls(os.fsencode(path).decode(errors="replace"), path.read_bytes(), path)
        except OSError as error:
            raise InputError(f"{path}: cannot read it ({error.strerror}). Check the path.") from error

    @classmethod
    def of_table(cls, name: str, table: "pd.DataFrame") -> "Source":
        """Turn a DataFrame into CSV, so that it is read by the rules of a file and can be kept like one."""
        names_rows = any(table.index.names) or table.index.dtype.kind not in "iu"
        return cls(name, table.to_csv(index=names_rows).encode())

    def text(self) -> str:
        try:
            return self.content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.content.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{self.name}, line {line}: this is not UTF-8 text. Save the file as UTF-8."
            ) from error
