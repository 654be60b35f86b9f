"""Cuts many texts into chunks, which are runs with no spaces, without making a string of any."""

import secrets
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..primitives.arrays import Indices, ranges

LINK_START = "https://"  # Nearly every link is a new chunk, so each is cut down to this.
_STEP = 16  # Bytes that are hashed at once.
_SHORT = 48  # Longer runs of bytes are rare, and are hashed one at a time.
_FIRST_BYTES = (np.tri(_STEP + 1, _STEP, -1, np.uint8) * np.uint8(255)).view("<u8")
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SECRET = np.uint64(secrets.randbits(64))  # So that no text can be written to pass for another.


class Chunks:
    """Holds texts as one run of UTF-8, and where each chunk lies. A chunk may be empty."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self._data = b" ".join([b"", *texts, b"." * _STEP])
        self._windows = np.ndarray(len(self._data) - _STEP + 1, f"V{_STEP}", self._data, 0, (1,))
        codes = np.frombuffer(self._data, np.uint8)
        spaces = np.flatnonzero(codes <= ord(" "))
        self.starts, self.sizes = spaces[:-1] + 1, np.diff(spaces) - 1
        bounds = np.zeros(len(texts) + 1, np.intp)
        np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1, out=bounds[1:])
        bounds = spaces.searchsorted(bounds)
        self.firsts, self.counts = bounds[:-1], np.diff(bounds)  # For each text, of its chunks.
        self.heads = self.bytes_at(self.starts)
        links = self.heads[:, 0] == np.frombuffer(LINK_START.encode(), "<u8")[0]
        # A link that runs into another script's space may have words after it.
        links[spaces.searchsorted(np.flatnonzero(codes >= 0xC0)) - 1] = False
        self.sizes[np.flatnonzero(links)] = len(LINK_START)

    def bytes_at(self, starts: Indices) -> NDArray[np.uint64]:
        """Return the sixteen bytes from each of these places, as two numbers."""
        return self._windows[starts].view("<u8").reshape(-1, 2)

    def texts(self, chosen: Indices) -> list[str]:
        """Return the chosen chunks as strings."""
        sizes = self.sizes.take(chosen) + 1
        codes = np.frombuffer(self._data, np.uint8).take(ranges(self.starts.take(chosen), sizes))
        codes[sizes.cumsum() - 1] = ord(" ")
        return codes.tobytes().decode().split(" ")[:-1]

    def hashes(self, salts: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """Return a hash of each chunk together with a small number. It holds in this process."""
        starts, sizes = self.starts, self.sizes
        hashes = _absorbed(salts * _MIXER + _SECRET, self.heads, sizes)
        longer = np.flatnonzero(sizes > _STEP)
        for done in range(_STEP, _SHORT, _STEP):
            words = self.bytes_at(starts[longer] + done)
            hashes[longer] = _absorbed(_mixed(hashes[longer]), words, sizes[longer] - done)
            longer = longer[sizes[longer] > done + _STEP]
        rests = (self._data[starts[n] : starts[n] + sizes[n]] for n in longer.tolist())
        hashes[longer] ^= np.fromiter(map(xxh3_64_intdigest, rests), np.uint64)
        return hashes


def _absorbed(hashes: np.ndarray, words: np.ndarray, sizes: Indices) -> NDArray[np.uint64]:
    kept = _FIRST_BYTES.take(sizes, axis=0, mode="clip")
    kept &= words
    kept[:, 0] ^= hashes
    return _mixed(kept[:, 0]) ^ kept[:, 1]


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values = values * _MIXER
    values ^= values >> np.uint64(32)
    values *= _MIXER
    return values
