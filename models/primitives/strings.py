"""Many short strings in one run of bytes, which spares an object for each."""

from collections.abc import Sequence
from functools import reduce
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .arrays import Indices, run_starts


class Strings(Struct, frozen=True):
    """Holds strings as ranges of UTF-8, each after a NUL. It is indexed as an array of text is."""

    data: bytes
    starts: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        """Encode the strings."""
        data = "\0".join(["", *strings]).encode()
        starts = np.flatnonzero(np.frombuffer(data, np.uint8) == 0) + 1
        if len(starts) > len(strings):  # Some hold a NUL themselves.
            starts = np.cumsum([1, *(len(string.encode()) + 1 for string in strings[:-1])])
        sizes = np.diff(starts, append=len(data) + 1) - 1
        return cls(data, _narrowed(starts), _narrowed(sizes))

    @classmethod
    def join(cls, parts: Sequence[Strings]) -> Self:
        """Return the strings of all the parts, in order."""
        offsets, nothing = np.cumsum([0, *(len(p.data) for p in parts)]), np.empty(0, np.int8)
        starts = [_narrowed(p.starts + offset) for p, offset in zip(parts, offsets, strict=False)]
        return cls(
            b"".join(part.data for part in parts),
            np.concatenate([nothing, *starts]),
            np.concatenate([nothing, *(part.sizes for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, rows: np.ndarray | slice) -> Strings:
        rows = rows if isinstance(rows, slice) else rows.astype(np.intp, copy=False)
        return Strings(self.data, self.starts[rows], self.sizes[rows])

    def tolist(self) -> list[str]:
        """Return the strings as Python's own."""
        data, pairs = self.data, zip(self.starts.tolist(), self.sizes.tolist(), strict=True)
        return [data[start : start + size].decode() for start, size in pairs]

    def compacted(self) -> Strings:
        """Return the same strings, in order in bytes that hold nothing else."""
        ends = np.cumsum(self.sizes.astype(np.intp) + 1)
        data = np.zeros(ends[-1] if len(ends) else 0, np.uint8)
        self.copy_to(data, ends - self.sizes)
        return Strings(data.tobytes(), _narrowed(ends - self.sizes), self.sizes)

    def containing(self, marks: bytes) -> NDArray[np.bool_]:
        """Tell which strings have any of these bytes. It reads all the data that lies between."""
        ends = self.starts.astype(np.intp) + self.sizes
        first = int(self.starts.min(initial=len(self.data)))
        span = self.data[first : ends.max(initial=0)]
        if not (present := [mark for mark in marks if mark in span]):
            return np.zeros(len(self), bool)
        codes = np.frombuffer(span, np.uint8)
        places = first + np.flatnonzero(reduce(np.bitwise_or, (codes == m for m in present)))
        return places.searchsorted(ends) > places.searchsorted(self.starts)

    def first_bytes(self) -> NDArray[np.uint8]:
        """Return each string's first byte, or 0 if it is empty."""
        return np.frombuffer(self.data, np.uint8).take(self.starts - (self.sizes == 0))

    def replaced(self, rows: Indices, others: Strings) -> Strings:
        """Return the strings, with the others in these rows."""
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(rows))
        return Strings.join([self, others])[order]

    def copy_to(self, target: np.ndarray, places: Indices) -> None:
        """Copy each string to its place in an array of bytes, all those of one size at a time."""
        order = np.argsort(self.sizes, kind="stable")
        for rows in np.split(order, run_starts(self.sizes.take(order))[1:]):
            if len(rows) and (size := int(self.sizes[rows[0]])):
                strings = _windows(self.data, size)[self.starts.take(rows)]
                _windows(target, size)[places.take(rows)] = strings


def _narrowed(numbers: Indices) -> np.ndarray:
    """Narrow numbers take less memory, and sort faster."""
    return numbers.astype(np.min_scalar_type(-1 - numbers.max(initial=0)))


def _windows(data: bytes | np.ndarray, size: int) -> np.ndarray:
    """View the bytes as overlapping items of this size, one from each byte on."""
    return np.ndarray(len(data) - size + 1, f"V{size}", data, strides=(1,))
