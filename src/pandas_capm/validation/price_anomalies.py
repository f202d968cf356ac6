"""Find the series that may have jumps or frozen prices, and examine only those."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from functools import partial

import numpy as np

from pandas_capm.data.findings import Finding
from pandas_capm.data.return_unit import PERCENT, ReturnUnit, get_return_unit
from pandas_capm.data.series_block import ASSETS, MARKET, SeriesBlock
from pandas_capm.data.statistics import SeriesStatistics
from pandas_capm.preprocessing.column_names import ADJUSTED_CLOSE_NAMES
from pandas_capm.validation import thresholds
from pandas_capm.validation.context import InputContext
from pandas_capm.validation.frozen_prices import find_frozen_prices, trace_frozen_prices
from pandas_capm.validation.jump_rules import can_have_small_splits
from pandas_capm.validation.jumps import find_jumps, trace_jumps
from pandas_capm.validation.price_moves import PriceMoves
from pandas_capm.validation.series_statistics import compute_block_statistics


def detect_price_anomalies(context: InputContext) -> list[Finding]:
    """Find splits, spikes, 100-fold jumps and frozen prices in the regressors and the assets."""
    inputs, statistics = context.inputs, context.statistics
    declared = context.options.units

    def get_unit(declared_name: str | None) -> ReturnUnit:
        return PERCENT if context.units.looks_like_percent else get_return_unit(declared_name)

    find_anomalies = partial(
        find_block_anomalies,
        adjusted_names=inputs.adjusted_names,
        is_point_in_time=context.is_point_in_time,
    )
    findings = []
    regressors = (inputs.market, *inputs.factors)
    regressor_statistics = (statistics.market, *statistics.factors)
    for block, block_statistics in zip(regressors, regressor_statistics, strict=True):
        # A factor's returns, such as changes in volatility, can really jump or stay constant.
        is_examined = block.role == MARKET or block.is_prices
        if not (is_examined and len(block_statistics.suspect_indices)):
            continue
        if block.layout.is_long:
            block = block.reduce_to_dates(strict=False)
            block_statistics = compute_block_statistics(block)
        findings += find_anomalies(block, block_statistics, get_unit(declared.market))
    if len(statistics.assets.suspect_indices):
        findings += find_anomalies(inputs.assets, statistics.assets, get_unit(declared.assets))
    return findings


def find_block_anomalies(
    block: SeriesBlock,
    statistics: SeriesStatistics,
    return_unit: ReturnUnit,
    adjusted_names: Collection[Hashable],
    *,
    is_point_in_time: bool = False,
) -> list[Finding]:
    """Find the anomalies in each selected series of one block."""
    summaries = statistics.summaries
    jump_threshold = thresholds.get_jump_threshold(block.is_prices)
    if not block.is_prices:
        jump_threshold *= return_unit.scale
    min_frozen_rows = thresholds.get_min_frozen_rows(block.dates.frequency.code)
    may_jump = np.asarray(summaries.max_abs_return > jump_threshold)
    if can_have_small_splits(block):
        split_threshold = thresholds.get_jump_threshold(True, includes_small_splits=True)
        for index in np.flatnonzero(summaries.max_abs_return > split_threshold).tolist():
            may_jump[index] |= not _is_adjusted(block, index, adjusted_names)
    may_be_frozen = np.asarray(summaries.max_unchanged_count >= min_frozen_rows)
    examine_jumps = trace_jumps if is_point_in_time else find_jumps
    examine_zero_returns = trace_frozen_prices if is_point_in_time else find_frozen_prices

    findings = []
    for index in np.flatnonzero(may_jump | may_be_frozen).tolist():
        moves = PriceMoves.from_series(block, statistics, index, return_unit)
        unit_moves = moves
        if is_point_in_time:
            unit_moves = moves.select_range(0, thresholds.SETTLED_UNIT_COUNT)
        if len(moves.log_returns) == 0 or _has_other_units(unit_moves):
            continue
        if may_jump[index]:
            findings += examine_jumps(moves, is_adjusted=_is_adjusted(block, index, adjusted_names))
        if may_be_frozen[index]:
            findings += examine_zero_returns(moves)
    return findings


def _has_other_units(moves: PriceMoves) -> bool:
    """Return whether returns look like percent or prices, which `detect_wrong_units` reports."""
    if moves.block.is_prices:
        return False
    # A high volatility alone does not excuse an asset, or more errors would hide them all.
    min_return = moves.gross_returns.min() - 1
    if moves.block.role == ASSETS and thresholds.IMPOSSIBLE_LOSS <= min_return <= 0:
        return False
    return not moves.robust_std < thresholds.MAX_RETURN_ROBUST_STD


def _is_adjusted(block: SeriesBlock, index: int, adjusted_names: Collection[Hashable]) -> bool:
    """Return whether the source of a series should already have removed splits from it."""
    if not block.is_prices:
        return True
    name = block.names[index]
    return name in adjusted_names or str(name).lower() in ADJUSTED_CLOSE_NAMES
