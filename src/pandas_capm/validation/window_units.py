"""Detect assets in the wrong units for rolling windows, from only the first rows of each."""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cache

import numpy as np

from pandas_capm.data.findings import Finding
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.validation import point_in_time, thresholds, units
from pandas_capm.validation.context import InputContext
from pandas_capm.validation.series_statistics import select_first_values
from pandas_capm.validation.unit_evidence import annualize_std


def detect_wrong_units(context: InputContext) -> list[Finding]:
    """Find the factors and assets whose units differ from the market's, and since when."""
    findings = units.find_wrong_units(context)
    if not (context.is_point_in_time and units.needs_asset_unit_checks(context)):
        return findings
    tracer = _UnitTracer(context)
    traced_findings = []
    flagged_assets = {finding.asset_index for finding in findings}
    for asset_index in tracer.find_candidates(flagged_assets):
        traced_findings += point_in_time.assign_known_ranges(
            tracer.generate_checkpoints(asset_index)
        )
    return traced_findings + [
        finding
        if finding.asset_index is None
        else point_in_time.mark_hindsight(
            finding, had_valid_start=finding.asset_index in tracer.valid_assets
        )
        for finding in findings
    ]


class _UnitTracer:
    """Tests each asset's first values, at doubling counts, until its units are clearly right."""

    def __init__(self, context: InputContext) -> None:
        self._context = context
        self._assets = context.statistics.assets
        self._get_market = cache(lambda count: units.build_market_reference(context, count))
        self.valid_assets: set[int] = set()
        # Beside a decimal market, an asset whose values are all smaller than this is not tested.
        self._min_size = 0.0
        market = self._get_market(thresholds.MARKET_UNIT_COUNT)
        if not market.percent_evidence:
            unit_volatility = annualize_std(1.0, market.asset_periods_per_year)
            min_std = thresholds.PERCENT_VOLATILITY / unit_volatility
            self._min_size = min(min_std * thresholds.NORMAL_MEDIAN_ABS, thresholds.MIN_PRICE_LEVEL)

    def find_candidates(self, flagged_assets: Container[int | None]) -> list[int]:
        """Return the indices of the assets whose first values may be in the wrong units.

        `flagged_assets` have a finding about all their rows, so `valid_assets` must cover them.
        """
        indices = np.flatnonzero(self._assets.summaries.max_abs_return > self._min_size).tolist()
        first_values = np.full((len(indices), thresholds.SETTLED_UNIT_COUNT), np.nan)
        for row, index in zip(first_values, indices, strict=True):
            values = self._assets.get_valid_values(index)[: len(row)]
            row[: len(values)] = values
        return [
            index
            for index, is_suspect in zip(indices, self._screen_values(first_values), strict=True)
            if is_suspect or index in flagged_assets
        ]

    def _screen_values(self, first_values: FloatArray) -> BoolArray:
        """Return whether `units.check_asset` could flag each row's values at any checkpoint."""
        is_suspect = np.zeros(len(first_values), bool)
        for count in point_in_time.generate_doubling_counts(
            thresholds.FIRST_UNIT_CHECKPOINT, thresholds.SETTLED_UNIT_COUNT
        ):
            values = first_values[:, :count]
            sizes = np.abs(values)
            is_tested = (sizes > self._min_size).any(axis=1)
            if is_tested.any() and not self._get_market(count).percent_evidence:
                may_be_prices = (values > 0).all(axis=1)
                # A median is at most twice the mean.
                may_be_percent = 2 * sizes.mean(axis=1) >= self._min_size
                has_impossible_loss = (values < thresholds.IMPOSSIBLE_LOSS).any(axis=1)
                is_tested &= may_be_prices | may_be_percent | has_impossible_loss
            is_suspect |= is_tested
        return is_suspect

    def generate_checkpoints(self, asset_index: int) -> Iterator[tuple[float, list[Finding]]]:
        """Yield the day and the findings of each checkpoint of one asset."""
        block, assets = self._context.inputs.assets, self._assets
        values = assets.get_values(asset_index)
        rows = np.flatnonzero(~np.isnan(values))
        first_sizes = np.abs(values[rows[: thresholds.SETTLED_UNIT_COUNT]])
        if first_sizes.max() <= self._min_size:
            self.valid_assets.add(asset_index)
            return
        first_row = assets.offsets[asset_index] % block.values.shape[1]
        known_days = point_in_time.compute_known_days(
            block.dates, block.layout.date_indices[first_row + rows]
        )

        findings: list[Finding] = []
        for count in point_in_time.generate_doubling_counts(
            thresholds.FIRST_UNIT_CHECKPOINT, len(rows)
        ):
            if first_sizes[:count].max() <= self._min_size:
                continue
            first_values = select_first_values(assets, asset_index, count)
            # Values that are impossible as decimals stay in the history, so their finding stays.
            if findings and first_values.get_summary(0).impossible_loss_count > 1:
                return
            findings = units.check_asset(first_values, asset_index, self._get_market(count))
            yield known_days[count - 1], findings
            if not findings and count >= thresholds.SETTLED_UNIT_COUNT:
                self.valid_assets.add(asset_index)
                return
