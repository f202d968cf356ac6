"""Array type aliases, and operations on sorted or cumulative arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.signedinteger[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]
RowSelector: TypeAlias = slice | BoolArray | IntArray


def find_asof_indices(keys: NDArray[Any], targets: NDArray[Any]) -> IntArray:
    """Return the index of the last of the sorted `keys` at or before each target, or -1."""
    return np.searchsorted(keys, targets, side="right") - 1


def match_keys(keys: IntArray, targets: IntArray) -> tuple[IntArray, BoolArray]:
    """Return each target's as-of index, with 0 in place of -1, and whether the match is exact."""
    indices = np.maximum(find_asof_indices(keys, targets), 0)
    return indices, keys[indices] == targets


def find_group_starts(keys: IntArray) -> IntArray:
    """Return the first index of each sequence of equal keys."""
    return np.flatnonzero(np.diff(keys, prepend=keys[:1] - 1))


def find_group_ends(keys: IntArray) -> IntArray:
    """Return the last index of each sequence of equal keys."""
    return np.flatnonzero(np.diff(keys, append=keys[-1:] + 1))


def compute_prefix_sums(values: Any) -> Any:
    """Return sums along the last axis, where `sums[b] - sums[a]` is the sum of `values[a:b]`."""
    sums = np.cumsum(values, axis=-1)
    return np.concatenate([np.zeros((*sums.shape[:-1], 1), sums.dtype), sums], axis=-1)


def compute_offsets(lengths: IntArray) -> IntArray:
    """Return where each segment starts if segments of these lengths are stored end to end."""
    return np.asarray(np.cumsum(lengths) - lengths)


def index_segments(starts: IntArray, lengths: IntArray) -> slice | IntArray:
    """Return an index that concatenates the segments. It is a slice if they are adjacent."""
    offsets = compute_offsets(lengths)
    shifts = starts - offsets
    total_length = int(lengths.sum())
    if len(shifts) and (shifts == shifts[0]).all():
        return slice(int(shifts[0]), int(shifts[0]) + total_length)
    return np.asarray(np.arange(total_length) + np.repeat(shifts, lengths))


def shift_values(values: FloatArray, lag: int) -> FloatArray:
    """Return each value from `lag` steps earlier on the last axis, or later if it is negative."""
    shifted = np.full(values.shape, np.nan)
    if lag > 0:
        shifted[..., lag:] = values[..., :-lag]
    else:
        shifted[..., :lag] = values[..., -lag:]
    return shifted
