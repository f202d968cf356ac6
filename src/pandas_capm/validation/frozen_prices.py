"""Find long sequences of unchanged prices that thin trading does not explain."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pandas_capm.data.findings import Finding, Severity
from pandas_capm.data.series_block import ASSETS
from pandas_capm.errors import Fix
from pandas_capm.kernels.arrays import BoolArray, IntArray, compute_prefix_sums
from pandas_capm.timeseries.trading_calendar import TRADING_DAYS_PER_YEAR
from pandas_capm.validation import thresholds
from pandas_capm.validation.price_moves import PriceMoves

_ADVICE = "If those values were filled in, make them missing values."
_FIXES = (
    Fix("exclude", "frozen", "if they are stale"),
    Fix("accept", "frozen", "if the asset held cash or really did not move"),
)


class _Sequences(NamedTuple):
    """The sequences of zero returns in one series, as indices into its moves."""

    starts: IntArray
    stops: IntArray

    @property
    def lengths(self) -> IntArray:
        return self.stops - self.starts


class _FrozenSequence(NamedTuple):
    """A sequence that is too long for the asset's trading."""

    position: int  # among all the sequences
    min_length: int  # the length from which it was too long
    known_index: int  # the first move at which that could be known; may follow the last move


def find_frozen_prices(moves: PriceMoves) -> list[Finding]:
    """Return a finding for each sequence of zero returns that is too long for this asset."""
    if not moves.log_returns.any():
        return _find_constant_series(moves)
    sequences = _find_sequences(moves)
    min_reference_count = thresholds.get_short_sample_size(moves.block.dates.frequency.code)
    frozen_sequences = _find_frozen_sequences(moves, sequences, min_reference_count)
    if not frozen_sequences or _detect_cash_fund(moves)[-1]:
        return []
    holds_cash = _detect_cash_periods(moves, sequences)[-1]

    findings = []
    for position, _, _ in frozen_sequences:
        start, stop = int(sequences.starts[position]), int(sequences.stops[position])
        description = f"{_describe_sequence(moves, str(stop - start))},"
        finding = _build_finding(moves, start, stop, description)
        if holds_cash:
            message = f"{finding.message}, as a strategy that moves in and out of cash would"
            finding = replace(finding, message=message, severity=Severity.NOTE)
        findings.append(replace(finding, fixes=_FIXES))
    return findings


def trace_frozen_prices(moves: PriceMoves) -> list[Finding]:
    """Like `find_frozen_prices`, with each finding dated and judged without later rows."""
    sequences = _find_sequences(moves)
    findings = _trace_constant_start(moves, sequences)
    frozen_sequences = _find_frozen_sequences(moves, sequences, thresholds.MIN_THIN_TRADING_ROWS)
    if not frozen_sequences:
        return findings
    holds_cash = _detect_cash_periods(moves, sequences)
    is_cash_fund = _detect_cash_fund(moves)

    for position, min_length, known_index in frozen_sequences:
        if known_index >= len(moves.log_returns) or is_cash_fund[known_index]:
            continue
        start, stop = int(sequences.starts[position]), int(sequences.stops[position])
        finding = _build_finding(moves, start, stop, "")
        # The message is the note of each window, so it must not mention a later row.
        first_date = moves.block.dates.format_location(moves.date_indices[start])
        description = _describe_sequence(moves, f"at least {min_length}")
        finding = replace(
            finding,
            message=f"{moves.series_label} {description}, starting {first_date}",
            fixes=_FIXES,
            known_day=moves.get_known_day(known_index),
        )
        later_cash_positions = position + np.flatnonzero(holds_cash[position:])
        if position > 0 and holds_cash[position - 1]:
            finding = replace(finding, severity=Severity.NOTE)
        elif len(later_cash_positions):
            resumed_index = int(sequences.stops[later_cash_positions[0]])
            finding = replace(finding, retracted_day=moves.get_known_day(resumed_index))
        findings.append(finding)
    return findings


def _build_finding(moves: PriceMoves, start: int, stop: int, description: str) -> Finding:
    """Return the finding for the zero returns from index `start` up to `stop`.

    Its dates include the next move, which after stale prices covers the whole sequence. Prices at
    the start of a series were filled backward instead, so their next move is valid.
    """
    finding = moves.build_finding("frozen", start, stop - 1, description, _ADVICE)
    if start == 0 or stop == len(moves.log_returns):
        return finding
    first_day, last_day = moves.block.dates.days[moves.date_indices[[start, stop]]].tolist()
    return replace(finding, day_range=(first_day, last_day))


def _find_constant_series(moves: PriceMoves) -> list[Finding]:
    """Return the finding for `moves` that are all zero, unless it is a money-market fund."""
    price = moves.first_value if moves.block.is_prices else None
    if moves.block.role != ASSETS or price == thresholds.TYPICAL_FIXED_PRICE:
        return []
    may_be_cash = price is None or price in thresholds.OTHER_FIXED_PRICES
    description = "has only zero returns" if price is None else f"has a constant price of {price:g}"
    first_date = moves.block.dates.format_location(moves.date_indices[0])
    finding = replace(
        moves.build_finding("frozen", 0, len(moves.log_returns) - 1, "", _ADVICE),
        message=f"{moves.series_label} {description}, starting {first_date}",
        fixes=(Fix("accept", "frozen", "if it is cash or a fund with a fixed price"),),
        severity=Severity.WARNING if may_be_cash else Severity.ERROR,
    )
    return [finding]


def _trace_constant_start(moves: PriceMoves, sequences: _Sequences) -> list[Finding]:
    """Like `_find_constant_series`, for the windows that end before the first nonzero move."""
    min_rows = thresholds.get_min_frozen_rows(moves.block.dates.frequency.code)
    if len(moves.log_returns) < min_rows or moves.log_returns[:min_rows].any():
        return []
    stop = int(sequences.stops[0])
    retracted_day = moves.get_known_day(stop) if stop < len(moves.log_returns) else None
    return [
        replace(finding, known_day=moves.get_known_day(min_rows - 1), retracted_day=retracted_day)
        for finding in _find_constant_series(moves.select_range(0, stop))
        if finding.severity is Severity.ERROR or retracted_day is None
    ]


def _describe_sequence(moves: PriceMoves, length_text: str) -> str:
    if moves.block.is_prices:
        return f"has an unchanged price for {length_text} consecutive rows"
    return f"has {length_text} consecutive zero returns"


def _detect_cash_fund(moves: PriceMoves) -> BoolArray:
    """Return, at each move, whether the series has only earned interest, which can really stop."""
    periods_per_year = moves.block.dates.periods_per_year or TRADING_DAYS_PER_YEAR[5]
    max_std = thresholds.MAX_CASH_VOLATILITY / periods_per_year**0.5
    sizes = np.abs(moves.log_returns)
    # The robust std is at most `max_std` if most of the nonzero moves are this small.
    is_large = sizes / thresholds.NORMAL_MEDIAN_ABS > max_std
    is_calm = 2 * np.cumsum(is_large) < np.cumsum(sizes != 0)
    return np.asarray(is_calm | np.logical_and.accumulate(moves.log_returns >= 0))


def _find_sequences(moves: PriceMoves) -> _Sequences:
    boundaries = np.flatnonzero(np.diff(moves.log_returns == 0, prepend=False, append=False))
    return _Sequences(boundaries[::2], boundaries[1::2])


def _find_frozen_sequences(
    moves: PriceMoves, sequences: _Sequences, min_reference_count: int
) -> list[_FrozenSequence]:
    """Compare each long sequence with the rows before it, or the first `min_reference_count`."""
    starts, lengths = sequences.starts, sequences.lengths
    min_rows = thresholds.get_min_frozen_rows(moves.block.dates.frequency.code)
    is_long = lengths >= min_rows

    # Each short sequence's length is stored at its first row. Long sequences are left out of the
    # reference rows, so that one cannot excuse another.
    is_zero = moves.log_returns == 0
    short_lengths = np.zeros(len(is_zero), np.int64)
    short_lengths[starts[~is_long]] = lengths[~is_long]
    is_in_long_sequence = is_zero.copy()
    is_in_long_sequence[is_zero] = np.repeat(is_long, lengths)
    reference_rows = np.flatnonzero(~is_in_long_sequence)
    nonzero_rows = np.append(np.flatnonzero(~is_zero), len(is_zero))

    reference_lengths = short_lengths[reference_rows]
    positions = np.flatnonzero(is_long)
    stops = np.maximum(np.searchsorted(reference_rows, starts[positions]), min_reference_count)

    frozen_sequences = []
    for position, stop in zip(positions.tolist(), stops.tolist(), strict=True):
        recent = slice(max(0, stop - thresholds.THIN_TRADING_ROWS), stop)
        expected_length = _estimate_sequence_length(reference_lengths[recent])
        if lengths[position] < thresholds.MIN_FROZEN_LENGTH_RATIO * expected_length:
            continue
        min_length = int(np.ceil(thresholds.MIN_FROZEN_LENGTH_RATIO * expected_length))
        min_length = max(min_length, min_rows)
        # A reference row within a short sequence is known to be one only when that sequence ends.
        reference_end = nonzero_rows[np.searchsorted(nonzero_rows, reference_rows[recent][-1])]
        known_index = max(starts[position] + min_length - 1, reference_end)
        frozen_sequences.append(_FrozenSequence(position, min_length, int(known_index)))
    return frozen_sequences


def _estimate_sequence_length(short_lengths: IntArray) -> float:
    """Return how long a sequence of zero returns the asset's recent trading would explain."""
    if len(short_lengths) < thresholds.MIN_THIN_TRADING_ROWS:
        return np.inf
    zero_share = int(short_lengths.sum()) / len(short_lengths)
    if zero_share >= 1:
        return np.inf
    mean_length = 1 / (1 - zero_share)
    if zero_share <= thresholds.MAX_ACTIVE_ZERO_SHARE:
        return mean_length
    return max(mean_length, float(short_lengths.max()))


def _detect_cash_periods(moves: PriceMoves, sequences: _Sequences) -> BoolArray:
    """Return, at the end of each sequence, whether the asset has moved in and out of cash so far.

    Such a strategy has several periods of zero returns but few single ones. Unlike a stale price,
    it resumes with an ordinary return, because it does not catch up on the moves that it missed.
    """
    sizes, lengths = np.abs(moves.log_returns), sequences.lengths
    if moves.block.role != ASSETS:
        return np.zeros(len(lengths), bool)
    min_rows = thresholds.get_min_frozen_rows(moves.block.dates.frequency.code)
    has_resumed = sequences.stops < len(sizes)
    is_period = has_resumed & (sequences.starts > 0)
    is_period &= lengths >= thresholds.MIN_CASH_PERIOD_SHARE * min_rows
    period_counts = np.cumsum(is_period)
    resuming_sizes = np.cumsum(is_period * sizes.take(sequences.stops, mode="clip"))

    nonzero_counts = np.maximum(sequences.stops - np.cumsum(lengths), 1)
    mean_sizes = compute_prefix_sums(sizes)[sequences.stops] / nonzero_counts
    holds_cash = (
        (period_counts >= thresholds.MIN_CASH_PERIOD_COUNT)
        & (np.cumsum(lengths == 1) <= thresholds.MAX_CASH_SINGLE_ZERO_SHARE * nonzero_counts)
        & (resuming_sizes < thresholds.MAX_CASH_RESUMING_RATIO * mean_sizes * period_counts)
    )
    if not has_resumed[-1]:  # A sequence that is still open adds no evidence.
        holds_cash[-1] = len(holds_cash) > 1 and holds_cash[-2]
    return np.asarray(holds_cash)
