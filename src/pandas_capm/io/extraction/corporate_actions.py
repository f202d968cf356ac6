"""Adjust a price column for the splits and distributions that its table's other columns reveal."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pandas_capm.io.classification import action_aliases, vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo
from pandas_capm.io.detection.table import Column
from pandas_capm.io.extraction import distributions
from pandas_capm.io.extraction.price_history import (
    PriceHistory,
    estimate_volatility,
    list_asset_rows,
)
from pandas_capm.io.extraction.related_columns import RelatedColumns, format_field
from pandas_capm.io.extraction.reported_changes import find_reported_actions
from pandas_capm.io.formats.numerals import parse_number
from pandas_capm.io.skipped_items import format_list
from pandas_capm.kernels.arrays import BoolArray, FloatArray

_RATIO_PATTERN = re.compile(r"\s*(\d+)\s*(?:[:/]|-?for-?)\s*(\d+)")
# An ordinary move must not be taken for a small stock dividend that is already applied.
_MIN_SPLIT_VOLATILITIES = 4
_MAX_EVENTS_IN_NOTE = 3

# The notes, in which {} stands for the heading of the column that shows the actions.
_REPORTED_NOTE = "adjusted for the corporate actions that {} shows"
_UNEXPLAINED_NOTE = "not adjusted where {} differs from the prices for an unknown reason"
_SPLIT_NOTE = "adjusted for the splits in {}"
_DISTRIBUTION_NOTE = "adjusted for the distributions in {}"
_UNAPPLIED_NOTE = "not adjusted for the distributions in {}, which the prices may already include"


class ActionEvent(NamedTuple):
    """One date on which prices were adjusted, or might have needed an adjustment."""

    note: str
    asset: str  # empty if the table has a single asset
    date: np.datetime64


class _Source(NamedTuple):
    label: str  # the heading without the ticker, in quotes
    values: FloatArray


@dataclass(frozen=True)
class _Sources:
    """The columns that can reveal the actions of one price column."""

    reference: _Source | None
    is_reference_from_vendor: bool
    factors: _Source | None
    split_ratios: _Source | None
    dividends: _Source | None
    gains: _Source | None
    raw_closes: _Source | None  # set only beside an adjusted close
    is_adjusted: bool  # whether the heading or the vendor implies that distributions are included


def apply_corporate_actions(
    info: ColumnInfo, prices: FloatArray, related: RelatedColumns
) -> tuple[FloatArray, list[ActionEvent]]:
    """Return the adjusted `prices` of `info`, and the events for `describe_actions`."""
    if not (related.by_field or related.linked_returns):
        return prices, []
    sources = _find_sources(info, related)
    if not any(
        (sources.reference, sources.factors, sources.split_ratios, sources.dividends, sources.gains)
    ):
        return prices, []
    table = info.table
    adjusted_prices = prices.copy()
    events = []
    for rows in list_asset_rows(table):
        history = PriceHistory.from_rows(table, rows, prices)
        if len(history.closes) < 2:
            continue
        corrections = np.zeros(len(history.log_returns))
        for note, is_event in _add_corrections(history, sources, corrections):
            if is_event.any():
                asset = _format_asset(info, int(rows[0]))
                events += [ActionEvent(note, asset, date) for date in history.dates[1:][is_event]]
        if corrections.any():
            adjusted_prices[rows] *= history.compute_multipliers(corrections)
    return adjusted_prices, events


def describe_actions(events: Iterable[ActionEvent]) -> list[str]:
    """Return a note for each kind of event, with their count and the first few of them."""
    events_by_note: dict[str, list[str]] = {}
    for note, asset, date in events:
        events_by_note.setdefault(note, []).append(f"{asset} {date.astype('M8[D]')}".lstrip())
    return [
        f"{note}: {format_list(texts, _MAX_EVENTS_IN_NOTE)}"
        for note, texts in events_by_note.items()
    ]


def _format_asset(info: ColumnInfo, row: int) -> str:
    if info.table.id_column is None:
        return "" if info.has_fallback_name else info.name
    asset_codes, asset_ids = info.table.id_column.cells.asset_ids
    return str(asset_ids[asset_codes[row]])


def _find_sources(info: ColumnInfo, related: RelatedColumns) -> _Sources:
    is_adjusted_close = info.field in vendor_aliases.ADJUSTED_CLOSES
    # A close that was chosen instead of its adjusted close is meant to omit the distributions.
    needs_distributions = is_adjusted_close or not related.find_column(
        vendor_aliases.ADJUSTED_CLOSES
    )

    def read_source(fields: Sequence[str], is_needed: bool) -> _Source | None:
        column = related.find_column(fields) if is_needed else None
        return None if column is None else _Source(format_field(column), column.values)

    def read_amounts(fields: Sequence[str]) -> _Source | None:
        source = read_source(fields, needs_distributions)
        return source if source and (source.values > 0).any() else None

    needs_reference = needs_distributions and not is_adjusted_close
    vendor_reference = read_source(action_aliases.ADJUSTED_REFERENCES, needs_reference)
    reference = vendor_reference or read_source(action_aliases.OTHER_REFERENCES, needs_reference)
    if needs_reference and reference is None and (returns := related.linked_returns):
        reference = _Source(format_field(returns), returns.values)
    ratio_column = None if is_adjusted_close else related.find_column(vendor_aliases.SPLIT_RATIOS)
    return _Sources(
        reference=reference,
        is_reference_from_vendor=vendor_reference is not None,
        factors=read_source(vendor_aliases.ADJUSTMENT_FACTORS, needs_reference),
        split_ratios=None if ratio_column is None else _read_split_ratios(ratio_column),
        dividends=read_amounts(vendor_aliases.DIVIDENDS),
        gains=read_amounts(vendor_aliases.CAPITAL_GAINS),
        raw_closes=read_source(vendor_aliases.CLOSES, is_adjusted_close),
        is_adjusted=is_adjusted_close or action_aliases.YFINANCE_SPLITS in related.by_field,
    )


def _add_corrections(
    history: PriceHistory, sources: _Sources, corrections: FloatArray
) -> Iterator[tuple[str, BoolArray]]:
    """Add each source's corrections to `corrections`. Yield each note, and a mask of its steps.

    Each source sees the corrections of the previous ones, so that no action is applied twice.
    """
    dividends = history.sum_by_step(sources.dividends and sources.dividends.values)
    gains = history.sum_by_step(sources.gains and sources.gains.values)
    is_unexplained = np.zeros(len(corrections), bool)
    if reference := sources.reference:
        actions = find_reported_actions(
            history,
            reference.values,
            dividends + gains,
            is_from_vendor=sources.is_reference_from_vendor,
        )
        if actions is not None:
            corrections += actions.corrections
            is_unexplained = actions.is_unexplained
            yield _REPORTED_NOTE.format(reference.label), corrections != 0
    if factors := sources.factors:
        changes = np.where(corrections == 0, _compute_factor_changes(history, factors.values), 0)
        corrections += changes
        yield _REPORTED_NOTE.format(factors.label), changes != 0
    dividends, gains = np.where(corrections == 0, [dividends, gains], 0)

    if ratios := sources.split_ratios:
        log_returns = history.log_returns + corrections
        splits = _find_unapplied_splits(history, log_returns, ratios.values, sources.is_adjusted)
        corrections += splits
        yield _SPLIT_NOTE.format(ratios.label), splits != 0

    if (dividends + gains).any():
        omitted = _find_omitted_distributions(history, sources, corrections, dividends, gains)
        corrections += omitted
        labels = " and ".join(item.label for item in (sources.dividends, sources.gains) if item)
        yield _DISTRIBUTION_NOTE.format(labels), omitted != 0
        if not sources.is_adjusted:
            yield _UNAPPLIED_NOTE.format(labels), (dividends + gains > 0) & (omitted == 0)
    if reference:
        yield _UNEXPLAINED_NOTE.format(reference.label), is_unexplained & (corrections == 0)


def _compute_factor_changes(history: PriceHistory, factors: FloatArray) -> FloatArray:
    """Return the corrections for the reading of `factors` that leaves the smallest returns.

    A factor is cumulative, or is 1 except on the date of an action. It multiplies or divides the
    close, or the close already includes it.
    """
    with np.errstate(all="ignore"):
        log_factors = np.log(factors[history.priced_rows])
    log_factors = np.where(np.isfinite(log_factors), log_factors, np.nan)
    is_event = np.abs(log_factors) > 0
    is_cumulative = (is_event[1:] & is_event[:-1]).any()
    changes = np.nan_to_num(np.diff(log_factors) if is_cumulative else log_factors[1:])
    candidates = np.array([np.zeros(len(changes)), changes, -changes])
    return np.asarray(candidates[((history.log_returns + candidates) ** 2).sum(axis=1).argmin()])


def _find_omitted_distributions(
    history: PriceHistory,
    sources: _Sources,
    corrections: FloatArray,
    dividends: FloatArray,
    gains: FloatArray,
) -> FloatArray:
    if sources.raw_closes is not None:
        raw_closes = sources.raw_closes.values[history.priced_rows]
        if ((raw_closes > 0) & np.isfinite(raw_closes)).all():
            return distributions.find_omitted_from_adjusted(history, raw_closes, dividends, gains)
    log_returns = history.log_returns + corrections
    return distributions.find_omitted_from_closes(
        history, log_returns, dividends, gains, is_adjusted=sources.is_adjusted
    )


def _find_unapplied_splits(
    history: PriceHistory, log_returns: FloatArray, ratios: FloatArray, is_adjusted: bool
) -> FloatArray:
    """Return the corrections for the splits at which the price jumps, in either direction.

    yfinance also lists splits that it has already applied.
    """
    corrections = np.zeros(len(log_returns))
    min_jump = _MIN_SPLIT_VOLATILITIES * estimate_volatility(log_returns) if is_adjusted else 0
    for step, ratio in zip(*history.list_events(ratios), strict=True):
        jump, size = log_returns[step] + corrections[step], abs(np.log(ratio))
        if abs(jump) > max(size / 2, min_jump):
            corrections[step] -= np.sign(jump) * size
    return corrections


def _read_split_ratios(column: Column) -> _Source | None:
    """Read a column of ratios, with 0 where there is no split. Return None if there is none."""
    if column.cells.is_float:
        ratios = column.values
    else:
        codes, cells = column.cells.factorized
        # The appended 0 is for the code -1 of an empty cell.
        ratios = np.array([*(_parse_ratio(cell, column.decimal) for cell in cells), 0.0])[codes]
    is_split = (ratios > 0) & (ratios != 1) & np.isfinite(ratios)
    return _Source(format_field(column), np.where(is_split, ratios, 0)) if is_split.any() else None


def _parse_ratio(cell: object, decimal: str) -> float:
    """Parse a split ratio such as 4, "4:1" or "4-for-1". Any other cell gives 0."""
    if match := _RATIO_PATTERN.match(str(cell)):
        return int(match[1]) / max(1, int(match[2]))
    return parse_number(cell, decimal) or 0.0
