"""The form that exports take: named columns of equal length."""

from datetime import UTC
from typing import NamedTuple

import numpy as np

from ...models.primitives.arrays import numbered
from ...models.primitives.strings import Strings

TEXT = np.dtypes.StringDType()  # A quarter of the memory of Python's strings.
MISSING = -1


class Column(NamedTuple):
    """One column of an export. With `codes`, each row names its place in `values`, or is MISSING.

    Without codes, a missing number is NaN and a missing time is NaT. Text may be `Strings`.
    """

    values: np.ndarray | Strings
    codes: np.ndarray | None = None

    @classmethod
    def with_gaps(cls, values: np.ndarray, given: np.ndarray) -> Column:
        """Make a column that has the values, in turn, in the rows where `given` is true."""
        return cls(values, np.where(given, given.cumsum() - 1, MISSING))

    @classmethod
    def of_probabilities(cls, values: np.ndarray, digits: int) -> Column:
        """Make a column of rounded numbers that are not negative. NaN is missing."""
        steps = np.fmax(np.rint(values.astype(float) * 10**digits), MISSING).astype(np.int32)
        return cls(np.arange(steps.max(initial=0) + 1) / 10**digits, steps)

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.values if self.codes is None else self.codes)

    def take(self, rows: np.ndarray | slice) -> Column:
        """Return the column with only these rows."""
        if self.codes is None:
            return Column(self.values[rows])
        return Column(self.values, self.codes[rows])

    def without_unused(self) -> Column:
        """Return the column with no value that no row names, such as a closed account's id."""
        if self.codes is None:
            return self
        codes, present = self.codes.copy(), self.codes != MISSING
        used, codes[present] = numbered(codes[present], len(self.values))
        return Column(self.values[used], codes)

    def cells(self) -> list:
        """Return the rows as Python values, with None for what is missing."""
        if self.codes is not None:
            cells, present = np.full(self.size, None), self.codes != MISSING
            values = self.values[self.codes[present]]
            cells[present] = np.array(values.tolist(), object)
            return cells.tolist()
        if isinstance(self.values, Strings):
            return self.values.tolist()
        if self.values.dtype.kind == "f":
            return np.where(np.isnan(self.values), np.array(None), self.values).tolist()
        if self.values.dtype.kind == "M":
            return [time and time.replace(tzinfo=UTC) for time in self.values.tolist()]
        return self.values.tolist()


Columns = dict[str, Column]
