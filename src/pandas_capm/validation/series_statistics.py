"""Summarize each series in one pass, and reject values that cannot be data."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.series_block import ASSETS, SeriesBlock
from pandas_capm.data.statistics import InputStatistics, SeriesStatistics
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.kernels.series_summary import SuspectLimits, score_missing_code, summarize_series
from pandas_capm.validation import thresholds

_SINGLE_SERIES_OFFSETS = np.zeros(1, np.int64)
_MIN_LOSSES_PER_GAIN = 0.1  # Returns have this many, and prices with a few errors do not.


def compute_input_statistics(inputs: ModelInputs) -> InputStatistics:
    """Summarize the assets, the market, the factors and rf."""
    return InputStatistics(
        assets=compute_block_statistics(inputs.assets),
        market=_compute_market_statistics(inputs),
        factors=tuple(map(compute_block_statistics, inputs.factors)),
        rf=compute_block_statistics(inputs.rf) if isinstance(inputs.rf, SeriesBlock) else None,
    )


def _compute_market_statistics(inputs: ModelInputs) -> SeriesStatistics:
    """Summarize the market. If it seems to have returns beside prices, an error gets that fix."""
    try:
        return compute_block_statistics(inputs.market)
    except CapmError as error:
        values = inputs.market.values
        has_returns = np.sum(values < 0) > _MIN_LOSSES_PER_GAIN * np.sum(values > 0)
        if not (inputs.assets.is_prices and inputs.market.is_prices and has_returns):
            raise
        fix = Fix("units", {"assets": "prices"}, "if only the assets have prices")
        raise CapmError(error.problem, error.advice, fix) from None


def compute_block_statistics(block: SeriesBlock) -> SeriesStatistics:
    """Summarize each selected series. A column of a long table counts as one series."""
    layout = block.layout
    series_count, row_count = block.values.shape
    has_segment_per_series = layout.is_long and block.role == ASSETS
    if series_count == 1 and not has_segment_per_series:
        offsets, lengths = _SINGLE_SERIES_OFFSETS, np.array([row_count])
    else:
        offsets, _, lengths = layout.locate_series(block.selected_series)

    def format_position(position: int) -> str:
        return layout.dates.format_row(layout.date_indices[position % row_count])

    return compute_series_statistics(
        block.values.ravel(),
        offsets,
        lengths,
        block.format_name,
        format_position,
        is_prices=block.is_prices,
        min_frozen_rows=thresholds.get_min_frozen_rows(layout.dates.frequency.code),
    )


def compute_series_statistics(
    values: FloatArray,
    offsets: IntArray,
    lengths: IntArray,
    format_name: Callable[[int], str],
    format_position: Callable[[int], str],
    *,
    is_prices: bool = False,
    min_frozen_rows: int = thresholds.MIN_FROZEN_DAYS,
) -> SeriesStatistics:
    """Summarize series that are stored end to end in `values`.

    Raise CapmError for an infinity, a missing-value code, or a price that is not positive.
    """
    limits = _build_limits(is_prices, min_frozen_rows)
    table, suspect_indices = summarize_series(values, offsets, lengths, is_prices, limits)
    statistics = SeriesStatistics(
        values, offsets, lengths, table, suspect_indices, format_name, format_position
    )
    if len(suspect_indices):
        _check_finite_values(statistics)
        _check_missing_value_codes(statistics)
        if is_prices:
            _check_positive_prices(statistics)
    return statistics


def select_first_values(
    statistics: SeriesStatistics, series_index: int, count: int
) -> SeriesStatistics:
    """Summarize only the first `count` values of one series of returns, which gets index 0."""
    rows = np.flatnonzero(~np.isnan(statistics.get_values(series_index)))[:count]
    offsets = statistics.offsets[series_index : series_index + 1]
    lengths = np.array([rows.max(initial=-1) + 1])
    limits = _build_limits(False, thresholds.MIN_FROZEN_DAYS)
    values = statistics.get_values(series_index)[: lengths[0]]
    table, suspect_indices = summarize_series(
        values, _SINGLE_SERIES_OFFSETS, lengths, False, limits
    )
    return replace(
        statistics,
        offsets=offsets,
        lengths=lengths,
        table=table,
        suspect_indices=suspect_indices,
        format_name=lambda _: statistics.format_name(series_index),
    )


def _build_limits(is_prices: bool, min_frozen_rows: int) -> SuspectLimits:
    return SuspectLimits(
        thresholds.MIN_PERCENT_MEAN_ABS,
        thresholds.get_jump_threshold(is_prices, includes_small_splits=True),
        min_frozen_rows,
        thresholds.IMPOSSIBLE_LOSS,
    )


def _check_finite_values(statistics: SeriesStatistics) -> None:
    has_infinity = np.isinf(statistics.summaries.mean_abs_value)
    if np.any(has_infinity):
        index = int(np.argmax(has_infinity))
        row = np.nanargmax(np.abs(statistics.get_values(index)))
        raise CapmError(
            f"{statistics.format_name(index)} contains {statistics.format_value(index, row)}.",
            "Correct that value, or make it a missing value.",
        )


def _check_missing_value_codes(statistics: SeriesStatistics) -> None:
    has_code = statistics.summaries.missing_code_count >= 1
    if np.any(has_code):
        index = int(np.argmax(has_code))
        values = statistics.get_values(index).tolist()
        row = next(row for row, value in enumerate(values) if score_missing_code(value))
        raise CapmError(
            f"{statistics.format_name(index)} contains the missing-value code "
            f"{statistics.format_value(index, row)}.",
            "Replace such codes with missing values.",
        )


def _check_positive_prices(statistics: SeriesStatistics) -> None:
    has_nonpositive = statistics.summaries.nonpositive_count > 0
    if np.any(has_nonpositive):
        index = int(np.argmax(has_nonpositive))
        raise CapmError(
            f"{statistics.format_name(index)} has a price at or below zero "
            f"({statistics.format_minimum(index)}).",
            "Correct it or make it a missing value. If these are returns, pass them as returns.",
        )
