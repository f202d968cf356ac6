"""Pair a series whose rows were selected from a table at the other series' frequency."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.preprocessing.calendar_checks import may_be_selected_rows, sort_by_frequency
from pandas_capm.timeseries.time_index import TimeIndex


def match_selected_rows(inputs: ModelInputs, options: FitOptions) -> ModelInputs:
    """Give returns the frequency of the series from whose periods their rows were selected.

    Returns on irregular dates have no frequency of their own. Other dates, such as all Mondays, can
    also label longer periods, so they count as a selection only with unmatched="pair".
    """
    is_paired = options.unmatched == "pair"
    _, reference = sort_by_frequency(inputs.assets, inputs.market)
    if is_paired and _has_same_periodic_dates(inputs.assets, inputs.market):
        # Only rf or a factor can show the frequency from which both were selected.
        for block in inputs.list_blocks():
            _, reference = sort_by_frequency(block, reference)
        if not may_be_selected_rows(inputs.assets, reference):
            return replace(inputs, has_selected_rows=True)
    elif inputs.assets.dates.frequency == inputs.market.dates.frequency:
        return inputs

    def match_block(block: SeriesBlock) -> SeriesBlock:
        dates, frequency = block.dates, reference.dates.frequency
        is_selection = is_paired or dates.frequency.code == "irregular"
        if not is_selection or not may_be_selected_rows(block, reference):
            return block
        ordinals = frequency.compute_ordinals(dates.days)
        return block.relabel_dates(TimeIndex(ordinals, dates.days, frequency, dates.source_labels))

    return replace(inputs, assets=match_block(inputs.assets)).map_regressors(match_block)


def _has_same_periodic_dates(assets: SeriesBlock, market: SeriesBlock) -> bool:
    """Return whether both are returns on the same dates, which are a week or more apart."""
    dates = assets.dates
    if assets.is_prices or market.is_prices or isinstance(dates.source_labels, pd.PeriodIndex):
        return False
    if dates.frequency.periods_per_year is None or dates.frequency != market.dates.frequency:
        return False
    return dates.find_different_date(market.dates) is None
