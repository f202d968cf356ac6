"""Handle dates that only the asset or only the market has.

After such a date, the next asset return and the next market return cover different spans.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.layout import Layout
from pandas_capm.data.long_layout import build_row_keys
from pandas_capm.data.return_unit import ReturnUnit
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.data.units import InferredUnits
from pandas_capm.kernels.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_prefix_sums,
    find_asof_indices,
    find_group_starts,
    match_keys,
)

# The market row of an asset-only date. It is not -1, so that market row 0 does not follow it.
_NO_MARKET_ROW = -2


@dataclass(frozen=True, eq=False)
class UnmatchedPairs:
    """The pairs of returns whose two sides cover different spans."""

    assets: SeriesBlock  # before they were moved onto the calendar
    mask: BoolArray  # has the shape of `assets.values`
    counts: IntArray  # per asset
    pair_counts: IntArray  # per asset: all of its pairs

    def describe_count(self, asset_index: int) -> str:
        """Return a phrase that gives one asset's count."""
        return (
            f"{self.counts[asset_index]} of {self.pair_counts[asset_index]} pairs follow a date "
            "that only the asset or only the market has"
        )

    def format_first_date(self, asset_index: int) -> str:
        """Return the date of one asset's first such pair."""
        layout = self.assets.layout
        value_offsets, first_rows, _ = layout.locate_series(self.assets.selected_series)
        row = self.mask.ravel()[value_offsets[asset_index] :].argmax()
        return layout.dates.format_row(layout.date_indices[first_rows[asset_index] + row])


@dataclass(frozen=True, eq=False)
class _Interruptions:
    """The asset rows whose market row does not directly follow that of the previous row.

    Except for `asset_only_rows`, each array has one value per such row.
    """

    rows: IntArray
    market_rows: IntArray  # the market's row on the same date
    first_market_rows: IntArray  # the first market row since the previous shared date
    asset_only_rows: IntArray  # every asset row whose date the market lacks
    # The slice of `asset_only_rows` that lies between the previous shared date and the row.
    asset_only_starts: IntArray
    asset_only_stops: IntArray
    is_first_shared_date: BoolArray


def resolve_unmatched_dates(
    inputs: ModelInputs, units: InferredUnits, *, compounds: bool
) -> tuple[ModelInputs, UnmatchedPairs | None]:
    """Set the asset returns of unmatched pairs to NaN or, if `compounds`, extend their spans."""
    assets, market = inputs.assets, inputs.market
    market_indices, is_market_date = match_keys(market.dates.ordinals, assets.dates.ordinals)
    market_row_by_date = np.where(is_market_date, market_indices, _NO_MARKET_ROW).astype(np.int32)
    market_rows = assets.layout.broadcast_to_rows(market_row_by_date)
    interruptions = _find_interruptions(assets, market, market_rows)
    is_unmatched = _mark_unmatched_pairs(assets, market, interruptions)
    if not is_unmatched.any():
        return inputs, None

    mask = np.zeros(assets.values.shape, bool)
    mask[:, interruptions.rows] = is_unmatched
    pairs = UnmatchedPairs(
        assets,
        mask,
        counts=assets.count_per_series(mask),
        pair_counts=assets.count_per_series((market_rows >= 0) & ~np.isnan(assets.values)),
    )
    if pairs.counts.any():
        inputs = inputs.add_note(_build_note(pairs, compounds))
    if not compounds:
        values = np.where(mask, np.nan, assets.values)
        return replace(inputs, assets=assets.replace_values(values)), pairs
    units.require_known_scale("compounding")
    assets = _compound_asset_returns(assets, market, interruptions, is_unmatched, units.return_unit)
    return replace(inputs, assets=assets, has_per_asset_spans=True), pairs


def extend_returns(
    returns: FloatArray, earlier_log_returns: FloatArray, return_unit: ReturnUnit
) -> FloatArray:
    """Compound `returns` with the log returns before them, leaving them exact where those are 0."""
    extended = return_unit.from_log(return_unit.to_log(returns) + earlier_log_returns)
    return np.where(earlier_log_returns == 0, returns, extended)


def _find_interruptions(
    assets: SeriesBlock, market: SeriesBlock, market_rows: IntArray
) -> _Interruptions:
    layout = assets.layout
    rows = np.flatnonzero(market_rows[1:] != market_rows[:-1] + 1) + 1
    segment_starts = _find_segment_starts(layout, rows)
    has_previous_rows = (market_rows[rows] > 0) & (rows > segment_starts)
    rows, segment_starts = rows[has_previous_rows], segment_starts[has_previous_rows]
    asset_only_rows = np.flatnonzero(market_rows < 0)

    if layout.has_per_asset_calendar:
        first_asset_rows = _find_first_preceding_rows(rows, asset_only_rows)
        # Before an asset's first shared date, only the last step on each side is known.
        is_first_shared_date = first_asset_rows <= segment_starts
        first_asset_rows = np.where(is_first_shared_date, rows - 1, first_asset_rows)
        previous_market_rows = market_rows[first_asset_rows - 1]
        first_market_rows = np.where(
            is_first_shared_date, market_rows[rows] - 1, previous_market_rows + 1
        )
    else:
        # An absent row is a missing value, so a return runs only from the market's previous date.
        is_first_shared_date = np.zeros(len(rows), bool)
        first_market_rows = market_rows[rows]
        previous_ordinals = market.dates.ordinals[first_market_rows - 1]
        first_date_indices = find_asof_indices(assets.dates.ordinals, previous_ordinals) + 1
        asset_only_keys = build_row_keys(
            _find_segment_starts(layout, asset_only_rows), layout.date_indices[asset_only_rows]
        )
        next_asset_only = np.searchsorted(
            asset_only_keys, build_row_keys(segment_starts, first_date_indices)
        )
        next_asset_only_rows = np.append(asset_only_rows, len(market_rows))[next_asset_only]
        first_asset_rows = np.minimum(next_asset_only_rows, rows)

    return _Interruptions(
        rows=rows,
        market_rows=market_rows[rows],
        first_market_rows=first_market_rows,
        asset_only_rows=asset_only_rows,
        asset_only_starts=np.searchsorted(asset_only_rows, first_asset_rows),
        asset_only_stops=np.searchsorted(asset_only_rows, rows),
        is_first_shared_date=is_first_shared_date,
    )


def _find_segment_starts(layout: Layout, rows: IntArray) -> IntArray:
    """Return the first row of the segment that contains each of `rows`."""
    return layout.segment_offsets[find_asof_indices(layout.segment_offsets, rows)]


def _find_first_preceding_rows(rows: IntArray, asset_only_rows: IntArray) -> IntArray:
    """Return the first of the consecutive asset-only rows just before each row, or that row."""
    if len(asset_only_rows) == 0:
        return rows
    # Consecutive rows have a constant difference from their index in `asset_only_rows`.
    sequence_starts = asset_only_rows[
        find_group_starts(asset_only_rows - np.arange(len(asset_only_rows)))
    ]
    _, follows_asset_only_row = match_keys(asset_only_rows, rows - 1)
    sequence_indices, _ = match_keys(sequence_starts, rows - 1)
    return np.where(follows_asset_only_row, sequence_starts[sequence_indices], rows)


def _mark_unmatched_pairs(
    assets: SeriesBlock, market: SeriesBlock, interruptions: _Interruptions
) -> BoolArray:
    """Mark, for each series and interruption, a complete pair that follows a one-sided return."""
    asset_counts = compute_prefix_sums(~np.isnan(assets.values[:, interruptions.asset_only_rows]))
    skips_asset_return = (
        asset_counts[:, interruptions.asset_only_stops]
        > asset_counts[:, interruptions.asset_only_starts]
    )
    market_counts = compute_prefix_sums(~np.isnan(market.values[0]))
    skips_market_return = (
        market_counts[interruptions.market_rows] > market_counts[interruptions.first_market_rows]
    )
    has_asset_return = ~np.isnan(assets.values[:, interruptions.rows])
    has_market_return = ~np.isnan(market.values[0, interruptions.market_rows])
    is_complete_pair = has_asset_return & has_market_return
    return np.asarray((skips_asset_return | skips_market_return) & is_complete_pair)


def _compound_asset_returns(
    assets: SeriesBlock,
    market: SeriesBlock,
    interruptions: _Interruptions,
    is_unmatched: BoolArray,
    return_unit: ReturnUnit,
) -> SeriesBlock:
    """Extend each return back to the previous shared date, and record that date."""
    rows = interruptions.rows
    log_sums = compute_prefix_sums(
        return_unit.to_finite_log(assets.values[:, interruptions.asset_only_rows])
    )
    skipped_log_returns = (
        log_sums[:, interruptions.asset_only_stops] - log_sums[:, interruptions.asset_only_starts]
    )
    extended = extend_returns(assets.values[:, rows], skipped_log_returns, return_unit)
    values = assets.values.copy()
    values[:, rows] = np.where(interruptions.is_first_shared_date & is_unmatched, np.nan, extended)

    # A row's own ordinal means that the regressors need no extension on that row.
    start_ordinals = assets.layout.broadcast_to_rows(assets.dates.ordinals).astype(float)
    start_ordinals[rows] = np.where(
        interruptions.is_first_shared_date,
        start_ordinals[rows],
        market.dates.ordinals[interruptions.first_market_rows - 1],
    )
    auxiliary = replace(assets.auxiliary, start_ordinals=start_ordinals[None])
    return replace(assets, values=values, auxiliary=auxiliary)


def _build_note(pairs: UnmatchedPairs, compounds: bool) -> str:
    description = pairs.describe_count(int(pairs.counts.argmax()))
    if pairs.counts.min() < pairs.counts.max():
        description = f"Up to {description}"
    return f"{description}, and were {'compounded across it' if compounds else 'excluded'}."
