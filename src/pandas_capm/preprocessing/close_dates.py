"""Build periods that run between the dates of a series, such as each month's first trading day."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.long_layout import LongLayout
from pandas_capm.data.options import FitOptions
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.errors import CapmError
from pandas_capm.preprocessing.calendar_checks import has_shared_dates, sort_by_frequency
from pandas_capm.preprocessing.target_periods import is_finer
from pandas_capm.timeseries.time_index import DAILY, TimeIndex
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS


def find_close_dates(inputs: ModelInputs, options: FitOptions) -> TimeIndex | None:
    """Return the dates between which a daily series is to be compounded, or None.

    They are those of the assets or of the market, if `unmatched` declares them to be closing days.
    """
    if options.unmatched not in ("compound", "pair"):
        return None
    coarser, finer = sort_by_frequency(inputs.assets, inputs.market)
    frequency = coarser.dates.frequency
    if finer.dates.frequency != DAILY or not frequency.is_coarser_than(DAILY):
        return None
    if options.unmatched == "pair":
        is_close_dated = coarser.is_prices and has_shared_dates(coarser, finer)
    else:  # Returns on irregular dates count as daily, and preprocessing/unmatched.py extends them.
        is_close_dated = coarser.is_prices or frequency.periods_per_year is not None
    return coarser.dates if is_close_dated else None


def plan_close_periods(inputs: ModelInputs, dates: TimeIndex) -> tuple[ModelInputs, TimeIndex]:
    """Return the inputs with `dates` as closing days, and the periods for the finer series."""

    def mark_closes(block: SeriesBlock) -> SeriesBlock:
        if is_finer(block, dates.frequency):
            return block
        _check_same_closes(block, dates)
        block = block.relabel_dates(replace(block.dates, is_close_dated=True))
        if block.is_prices or dates.frequency.periods_per_year is None:
            return block
        has_start_date = np.isin(block.dates.ordinals - 1, dates.ordinals)
        is_known = block.layout.broadcast_to_rows(has_start_date)
        return block.replace_values(np.where(is_known, block.values, np.nan))

    periods = _build_periods(dates, inputs.list_blocks())
    inputs = replace(inputs, assets=mark_closes(inputs.assets)).map_regressors(mark_closes)
    note = (
        f"Each period runs between two consecutive {dates.frequency.description} dates, so it "
        "requires the previous row."
    )
    return inputs.add_note(note), periods


def _check_same_closes(block: SeriesBlock, dates: TimeIndex) -> None:
    if isinstance(block.layout, LongLayout) and block.layout.has_merged_dates:
        raise CapmError(
            "the periods close on their own dates, but the table has several dates in one "
            f"{dates.frequency.description} period.",
            "Fit each group of assets that shares its dates separately.",
        )
    row = block.dates.find_different_date(dates)
    if row is not None:
        raise CapmError(
            f"the periods close on their own dates, such as {dates.format_row(0)}, but a row of "
            f"{block.role} is dated {block.dates.format_row(row)}, which is not one of them.",
            f"Use daily data for {block.role}.",
        )


def _build_periods(dates: TimeIndex, blocks: list[SeriesBlock]) -> TimeIndex:
    """Extend `dates` with periods before and after them, so that they cover every block."""
    frequency = dates.frequency
    days = np.concatenate([block.dates.days[[0, -1]] for block in blocks])
    outer_days = np.array([days.min() - 1, days.max() + MAX_CLOSURE_DAYS])
    first, last = frequency.compute_ordinals(outer_days)
    if frequency.periods_per_year is None:
        close_days = np.concatenate([outer_days[:1], dates.days, outer_days[1:]])
        return TimeIndex(close_days, close_days, frequency)
    ordinals = np.arange(first - 1, last + 2)
    days_early = frequency.compute_end_days(dates.ordinals[:1]) - dates.days[0]
    close_days = frequency.compute_end_days(ordinals) - days_early
    close_days[dates.ordinals - ordinals[0]] = dates.days
    return TimeIndex(ordinals, close_days, frequency, is_close_dated=True)
