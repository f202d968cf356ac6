"""The constant levels of a row MultiIndex, which inputs lose and per-date results regain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.timeseries.index_labels import find_date_levels


@dataclass(frozen=True, eq=False)
class ConstantLevels:
    """A MultiIndex of which only one level varies, as in a group of a stacked table."""

    first_row: pd.MultiIndex
    varying_level: int

    @classmethod
    def from_index(cls, index: pd.Index[Any]) -> ConstantLevels | None:
        """Return the constant levels, or None unless they are all but one of a MultiIndex."""
        if not isinstance(index, pd.MultiIndex) or len(index) == 0:
            return None
        levels = [level for level, codes in enumerate(index.codes) if (codes != codes[0]).any()]
        levels = levels or find_date_levels(index)[-1:]
        return cls(index[:1], levels[0]) if len(levels) == 1 else None

    def restore(self, labels: pd.Index[Any]) -> pd.MultiIndex:
        """Return a MultiIndex like the original, with `labels` as its varying level."""
        repeated = self.first_row.take(np.zeros(len(labels), np.intp))
        arrays = [repeated.get_level_values(level) for level in range(repeated.nlevels)]
        arrays[self.varying_level] = labels
        return pd.MultiIndex.from_arrays(arrays, names=repeated.names)
