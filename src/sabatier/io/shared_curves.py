"""A large data set's DOS, with each distinct curve held once.

An atom is part of many rows, so 35,000 rows that would fill 7 GB need a few hundred MB.
"""

import hashlib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

MOST_PLAIN_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class SharedCurves:
    """Reads like the array [row, channel, energy]. Any part of it that is small enough is a real array."""

    table: NDArray[np.float32]  # [curve, energy]
    index: NDArray[np.int32]  # [row, channel]

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.index.shape, self.table.shape[1])

    def __len__(self) -> int:
        return len(self.index)

    def __iter__(self) -> Iterator[NDArray[np.float32]]:
        return (self.table[row] for row in self.index)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple):
            return self.table[self.index[key[:2]]][(..., *key[2:])]
        index = self.index[key]
        is_large = index.ndim == 2 and index.size * self.table[0].nbytes > MOST_PLAIN_BYTES
        return SharedCurves(self.table, index) if is_large else self.table[index]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.table[self.index], dtype=dtype)


def read_curves(path: Path, name: str) -> NDArray[np.float32]:
    """Read an array from an .npz file. A large one comes as `SharedCurves`."""
    with zipfile.ZipFile(path) as archive:
        if f"{name}.npy" not in archive.namelist():
            raise KeyError(name)
        with archive.open(f"{name}.npy") as file:
            read_header = (
                npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            )
            shape, is_transposed, dtype = read_header(file)
            if (
                len(shape) == 3
                and not is_transposed
                and dtype.kind == "f"
                and 4 * np.prod(shape) > MOST_PLAIN_BYTES
            ):
                return cast("NDArray[np.float32]", _shared(file, shape, dtype))
            file.seek(0)
            return npy.read_array(file, allow_pickle=False).astype(np.float32, copy=False)


def _shared(file: IO[bytes], shape: tuple[int, ...], dtype: np.dtype[Any]) -> SharedCurves:
    index, table = np.empty(shape[:2], dtype=np.int32), bytearray()
    places: dict[bytes, int] = {}
    for row in index:
        content = file.read(shape[1] * shape[2] * dtype.itemsize)
        for channel, curve in enumerate(np.frombuffer(content, dtype).reshape(shape[1:]).astype(np.float32)):
            if (digest := hashlib.sha1(curve.data, usedforsecurity=False).digest()) not in places:
                places[digest] = len(places)
                table += curve.data
            row[channel] = places[digest]
    return SharedCurves(np.frombuffer(table, np.float32).reshape(-1, shape[2]), index)
