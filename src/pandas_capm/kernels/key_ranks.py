"""Rank the distinct integers of a long column, such as its dates, faster than by hashing.

Each key has a bucket. One pass stores a key in each bucket that is used, and a second pass looks
up each key's rank and checks that the bucket holds that key.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pandas_capm.kernels.arrays import BoolArray, IntArray
from pandas_capm.kernels.backend import Kernel, jitable
from pandas_capm.kernels.parallel import run_in_parallel

_BUCKET_COUNT = 1 << 17  # about three centuries of days
_EMPTY_BUCKET = np.iinfo(np.int64).max
_ROWS_PER_CHUNK = 1 << 15


def rank_keys(keys: IntArray, min_spacing: int) -> tuple[IntArray, IntArray] | None:
    """Return the distinct keys in order, and each row's index among them.

    Keys that differ by `min_spacing` or more fall into different buckets, unless they are very far
    apart. The result is None if two distinct keys share a bucket.
    """
    shift = max(0, min_spacing.bit_length() - 1)
    chunk_count = -(-len(keys) // _ROWS_PER_CHUNK)
    bucket_keys = np.full(_BUCKET_COUNT, _EMPTY_BUCKET)
    if _FILL_KERNEL.is_selected(len(keys)):
        _FILL_KERNEL.run_tasks(chunk_count, len(keys), keys, shift, bucket_keys)
    else:
        run_in_parallel(
            lambda start, stop: _fill_buckets_numpy(start, stop, keys, shift, bucket_keys),
            chunk_count,
            len(keys),
        )

    # A key that equals the marker for an empty bucket keeps the rank -1, and counts as a collision.
    used_buckets = np.flatnonzero(bucket_keys != _EMPTY_BUCKET)
    used_buckets = used_buckets[np.argsort(bucket_keys[used_buckets])]
    bucket_ranks = np.full(_BUCKET_COUNT, -1, np.int32)
    bucket_ranks[used_buckets] = np.arange(len(used_buckets))

    ranks, has_collision = np.empty(len(keys), np.int32), np.zeros(chunk_count, bool)
    arguments = keys, shift, bucket_keys, bucket_ranks, ranks, has_collision
    if _LOOKUP_KERNEL.is_selected(len(keys)):
        _LOOKUP_KERNEL.run_tasks(chunk_count, len(keys), *arguments)
    else:
        run_in_parallel(
            lambda start, stop: _look_up_ranks_numpy(start, stop, *arguments),
            chunk_count,
            len(keys),
        )
    return None if has_collision.any() else (bucket_keys[used_buckets], ranks)


@jitable
def _find_bucket(keys: Any, shift: int) -> Any:
    return (keys >> shift) & (_BUCKET_COUNT - 1)


# --- NumPy versions


def _fill_buckets_numpy(start: int, stop: int, keys: IntArray, shift: int, out: IntArray) -> None:
    for chunk in range(start, stop):
        chunk_keys = keys[chunk * _ROWS_PER_CHUNK : (chunk + 1) * _ROWS_PER_CHUNK]
        buckets = _find_bucket(chunk_keys, shift)
        # Threads slow each other down if they write to the same buckets.
        is_new = out.take(buckets, mode="wrap") == _EMPTY_BUCKET
        out[buckets[is_new]] = chunk_keys[is_new]


def _look_up_ranks_numpy(
    start: int,
    stop: int,
    keys: IntArray,
    shift: int,
    bucket_keys: IntArray,
    bucket_ranks: IntArray,
    out_ranks: IntArray,
    out_has_collision: BoolArray,
) -> None:
    for chunk in range(start, stop):
        rows = slice(chunk * _ROWS_PER_CHUNK, (chunk + 1) * _ROWS_PER_CHUNK)
        buckets = _find_bucket(keys[rows], shift)
        ranks = bucket_ranks.take(buckets, mode="wrap", out=out_ranks[rows])
        is_different = bucket_keys.take(buckets, mode="wrap") != keys[rows]
        out_has_collision[chunk] = is_different.any() or ranks.min() < 0


# --- numba versions


def _fill_buckets_loop(start: int, stop: int, keys: IntArray, shift: int, out: IntArray) -> None:
    for key in keys[start * _ROWS_PER_CHUNK : stop * _ROWS_PER_CHUNK]:
        bucket = np.uint64(_find_bucket(key, shift))
        if out[bucket] == _EMPTY_BUCKET:
            out[bucket] = key


def _look_up_ranks_loop(
    start: int,
    stop: int,
    keys: IntArray,
    shift: int,
    bucket_keys: IntArray,
    bucket_ranks: IntArray,
    out_ranks: IntArray,
    out_has_collision: BoolArray,
) -> None:
    for chunk in range(start, stop):
        rows = slice(chunk * _ROWS_PER_CHUNK, (chunk + 1) * _ROWS_PER_CHUNK)
        chunk_keys, ranks = keys[rows], out_ranks[rows]
        has_collision = False
        for row in range(len(chunk_keys)):
            bucket = np.uint64(_find_bucket(chunk_keys[row], shift))
            rank = bucket_ranks[bucket]
            has_collision |= (bucket_keys[bucket] != chunk_keys[row]) | (rank < 0)
            ranks[row] = rank
        out_has_collision[chunk] = has_collision


_FILL_KERNEL = Kernel(_fill_buckets_loop, numpy_nanoseconds_per_value=3)
_LOOKUP_KERNEL = Kernel(_look_up_ranks_loop, numpy_nanoseconds_per_value=3)
