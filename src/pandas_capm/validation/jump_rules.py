"""Classify a very large move as a spike, a change of scale, a split, or a real return."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np

from pandas_capm.data.findings import Severity
from pandas_capm.data.series_block import ASSETS, SeriesBlock
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.timeseries.time_index import DAILY, INTRADAY
from pandas_capm.timeseries.trading_calendar import infer_weekmask
from pandas_capm.validation import thresholds
from pandas_capm.validation.price_moves import PriceMoves, compute_nonzero_std

_LOG_HUNDRED = math.log(100)
_LOG_JUMP_RATIO = math.log(thresholds.MIN_JUMP_RATIO)
_LOG_SMALL_SPLIT_RATIO = math.log(thresholds.SMALL_SPLIT_RATIO)


class JumpError(NamedTuple):
    """A jump that is more likely a data error than a real return."""

    kind: str
    first_index: int
    last_index: int  # of the move that reverses it, if there is one
    cause: str = ""  # a clause for the message
    severity: Severity = Severity.ERROR
    is_probably_real: bool = False


def find_jump_indices(moves: PriceMoves) -> list[int]:
    """Return the indices of the moves that multiply or divide the price by over MIN_JUMP_RATIO."""
    indices: list[int] = np.flatnonzero(np.abs(moves.log_returns) > _LOG_JUMP_RATIO).tolist()
    return indices


def can_have_small_splits(block: SeriesBlock) -> bool:
    """Return whether a 3-for-2 split is distinguishable from the ordinary moves in `block`."""
    return block.is_prices and block.dates.frequency == DAILY


def find_small_split_candidates(moves: PriceMoves, is_adjusted: bool) -> list[int]:
    """Return the indices of the falls that are close to that of a 3-for-2 split."""
    if is_adjusted or not can_have_small_splits(moves.block):
        return []
    distances = np.abs(moves.log_returns + _LOG_SMALL_SPLIT_RATIO)
    return [int(index) for index in np.flatnonzero(distances < thresholds.MIN_SPLIT_TOLERANCE)]


def find_repeated_jumps(moves: PriceMoves, jump_indices: list[int]) -> dict[int, int]:
    """Map the index of each jump that recurs too often to that of the jump that shows this."""
    limits = [(thresholds.MIN_REPEATED_JUMP_RATIO, thresholds.MIN_REPEATED_JUMP_COUNT)]
    if _is_daily_or_finer(moves):
        limits = [
            (thresholds.MIN_REPEATED_DAILY_JUMP_RATIO, thresholds.MIN_REPEATED_JUMP_COUNT),
            (thresholds.MIN_JUMP_RATIO, thresholds.MIN_FREQUENT_JUMP_COUNT),
        ]
    known_indices: dict[int, int] = {}
    for min_ratio, count in limits:
        min_size = math.log(min_ratio)
        indices = [index for index in jump_indices if abs(moves.log_returns.item(index)) > min_size]
        indices = _drop_continued_jumps(moves, indices)
        for first, last_index in enumerate(indices[count - 1 :]):
            if last_index - indices[first] >= thresholds.REPEATED_JUMP_ROWS:
                continue
            nearby_indices = indices[first : first + count]
            rise_count = np.count_nonzero(moves.log_returns[nearby_indices] > 0)
            if rise_count >= thresholds.MIN_REPEATED_RISE_SHARE * count:
                for index in nearby_indices:
                    known_indices[index] = min(known_indices.get(index, last_index), last_index)
    return known_indices


def _drop_continued_jumps(moves: PriceMoves, indices: list[int]) -> list[int]:
    """Count consecutive jumps in one direction once, as overlapping returns repeat a real move."""
    is_rise = {index: moves.log_returns.item(index) > 0 for index in indices}
    return [index for index in indices if is_rise.get(index - 1) != is_rise[index]]


def classify_jumps(
    moves: PriceMoves, indices: Iterable[int], repeated_indices: Container[int], is_adjusted: bool
) -> list[JumpError]:
    """Return the errors among the jumps at `indices`.

    If `is_adjusted`, the source should have removed splits, so a possible one is only a warning.
    """
    errors: list[JumpError] = []
    for index in indices:
        if errors and index <= errors[-1].last_index:
            continue
        error = _classify_jump(moves, index, index in repeated_indices, is_adjusted)
        if error is not None:
            errors.append(error)
    return errors


def _classify_jump(
    moves: PriceMoves, index: int, is_repeated: bool, is_adjusted: bool
) -> JumpError | None:
    has_enough_moves = len(moves.log_returns) >= thresholds.MIN_OBS_FOR_ANOMALIES
    if abs(moves.log_returns.item(index)) <= _LOG_JUMP_RATIO:
        if has_enough_moves and _is_small_split(moves, index):
            return JumpError("split", index, index, "as a 3-for-2 split would", Severity.WARNING)
        return None
    gross_return = moves.gross_returns.item(index)
    if gross_return > thresholds.MAX_JUMP_RATIO:
        return JumpError("spike", index, index)
    if gross_return < 1 - thresholds.TOTAL_LOSS:
        if _is_impossible_loss(moves, index, has_enough_moves):
            return JumpError("spike", index, index)
        return None
    if not (has_enough_moves or moves.block.is_prices):
        return None

    is_hundredfold = _is_hundredfold(moves.log_returns.item(index))
    reversal = _find_reversal(moves, index)
    if reversal is not None:
        return JumpError("scale" if is_hundredfold else "spike", index, reversal)
    # A return of -99% can be real, unless the series also rises 100-fold.
    if is_hundredfold and (moves.block.is_prices or _is_hundredfold(moves.log_returns.max())):
        return JumpError("scale", index, index, "as a change between pence and pounds would")
    if not moves.block.is_prices and _is_implausible_rise(moves, index):
        return JumpError("spike", index, index, "which looks like a price among the returns")
    if is_repeated:
        return JumpError("spike", index, index, "one of too many such moves to be real")
    return _check_for_split(moves, index, is_adjusted) if has_enough_moves else None


def _is_daily_or_finer(moves: PriceMoves) -> bool:
    return moves.block.dates.frequency.code in (DAILY.code, INTRADAY.code)


def _is_impossible_loss(moves: PriceMoves, index: int, has_enough_moves: bool) -> bool:
    """Only an asset can lose everything, and only as its last move. Nothing can lose more."""
    if moves.gross_returns[index] < 1 + thresholds.IMPOSSIBLE_LOSS:
        return has_enough_moves
    if moves.block.role != ASSETS:
        return True
    if moves.robust_std >= thresholds.MAX_RETURN_ROBUST_STD:  # Options often expire worthless.
        return False
    return has_enough_moves and bool(moves.log_returns[index + 1 :].any())


def _is_implausible_rise(moves: PriceMoves, index: int) -> bool:
    if moves.block.role == ASSETS and not _is_daily_or_finer(moves):
        return False
    return bool(moves.gross_returns[index] > thresholds.MAX_PLAUSIBLE_JUMP_RATIO)


def _is_hundredfold(log_return: float) -> bool:
    return bool(abs(abs(log_return) - _LOG_HUNDRED) < thresholds.HUNDREDFOLD_TOLERANCE)


def _get_neighbors(moves: PriceMoves, first: int, last: int) -> tuple[FloatArray, FloatArray]:
    """Return the log returns just before index `first` and just after index `last`."""
    row_count = thresholds.LOCAL_WINDOW_ROWS
    before = moves.log_returns[max(first - row_count, 0) : first]
    return before, moves.log_returns[last + 1 : last + 1 + row_count]


def _find_reversal(moves: PriceMoves, index: int) -> int | None:
    """Return the index of a move that undoes this one, if both are far larger than those nearby."""
    jump = moves.log_returns.item(index)
    tolerance = thresholds.SPIKE_REVERSAL_TOLERANCE * abs(jump)
    later_moves = moves.log_returns[index + 1 : index + 1 + thresholds.MAX_SPIKE_ROWS].tolist()
    for reversal, move in enumerate(later_moves, start=index + 1):
        if abs(move + jump) < tolerance:
            return reversal if _is_spike_size(moves, index, reversal) else None
    return None


def _is_spike_size(moves: PriceMoves, index: int, reversal: int) -> bool:
    size = abs(moves.log_returns.item(index))
    if size <= thresholds.MIN_SPIKE_STDS * moves.robust_std:
        return False
    local_std = compute_nonzero_std(np.concatenate(_get_neighbors(moves, index, reversal)))
    return size > thresholds.MIN_SPIKE_STDS * local_std


def _check_for_split(moves: PriceMoves, index: int, is_adjusted: bool) -> JumpError | None:
    jump = moves.log_returns.item(index)
    ratio = _find_split_ratio(moves, index)
    if ratio is not None:
        terms = f"1-for-{ratio}" if jump > 0 else f"{ratio}-for-1"
        is_unsplit = is_adjusted or _is_cryptocurrency(moves)
        may_be_real = is_unsplit and not _is_implausible_rise(moves, index)
        severity = Severity.WARNING if may_be_real else Severity.ERROR
        return JumpError("split", index, index, f"as a {terms} split would", severity)
    if not is_adjusted and abs(jump) > thresholds.MIN_POSSIBLE_SPLIT_STDS * moves.robust_std:
        cause = "which may be a split"
        return JumpError("split", index, index, cause, Severity.WARNING, is_probably_real=True)
    return None


def _is_cryptocurrency(moves: PriceMoves) -> bool:
    """Return whether the series moves on all seven weekdays. Such assets do not split."""
    dates = moves.block.dates
    if dates.frequency != DAILY:
        return False
    active_days = dates.days[moves.date_indices[moves.log_returns != 0]]
    return "0" not in infer_weekmask(active_days)


def _find_split_ratio(moves: PriceMoves, index: int) -> int | None:
    """Return the integer ratio that a move matches, if the days around it are ordinary."""
    jump = moves.log_returns.item(index)
    size = abs(jump)
    ratio = round(math.exp(size))
    distance = abs(size - math.log(ratio))
    if distance >= thresholds.MAX_SPLIT_TOLERANCE and ratio < thresholds.MIN_SPIN_OFF_RATIO:
        return None
    before, after = _get_neighbors(moves, index, index)

    local_std = _compute_local_std(moves, np.concatenate([before, after]))
    is_doubling = jump > 0 and ratio <= thresholds.MAX_DOUBLING_RATIO
    min_stds = thresholds.MIN_DOUBLING_STDS if is_doubling else thresholds.MIN_SPLIT_STDS
    if size < min_stds * local_std:
        return None

    if _may_be_crash(moves, before, after) and ratio < thresholds.MIN_CERTAIN_SPLIT_RATIO:
        return ratio if distance < thresholds.POST_CRASH_SPLIT_TOLERANCE else None

    tolerance = max(thresholds.SPLIT_TOLERANCE_STDS * local_std, thresholds.MIN_SPLIT_TOLERANCE)
    tolerance = min(tolerance, thresholds.MAX_SPLIT_TOLERANCE)
    may_be_spin_off = (
        ratio >= thresholds.MIN_SPIN_OFF_RATIO and size > thresholds.MIN_SPIN_OFF_STDS * local_std
    )
    return ratio if distance < tolerance or may_be_spin_off else None


def _is_small_split(moves: PriceMoves, index: int) -> bool:
    """Return whether a fall matches a 3-for-2 split, and the days around it are ordinary."""
    size = -moves.log_returns[index]
    before, after = _get_neighbors(moves, index, index)
    local_std = _compute_local_std(moves, np.concatenate([before, after]))
    tolerance = max(
        thresholds.SMALL_SPLIT_TOLERANCE_STDS * local_std, thresholds.MIN_SMALL_SPLIT_TOLERANCE
    )
    reverses_rise = before[-thresholds.MAX_SPIKE_ROWS :].max(initial=0) > size / 2
    return bool(
        abs(size - _LOG_SMALL_SPLIT_RATIO) < tolerance
        and size > thresholds.MIN_SMALL_SPLIT_STDS * local_std
        and not (reverses_rise or _may_be_crash(moves, before, after))
    )


def _may_be_crash(moves: PriceMoves, before: FloatArray, after: FloatArray) -> bool:
    """Return whether the moves `after` a jump are much larger than those `before` it."""
    later_size = np.abs(after[: thresholds.POST_CRASH_ROWS]).sum() / thresholds.POST_CRASH_ROWS
    return bool(later_size > thresholds.MIN_POST_CRASH_STDS * _compute_local_std(moves, before))


def _compute_local_std(moves: PriceMoves, neighbors: FloatArray) -> float:
    return max(compute_nonzero_std(neighbors) or moves.robust_std, thresholds.MIN_LOCAL_STD)
