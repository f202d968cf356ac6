"""Find the date column of each table on a sheet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.date_cells import DateColumn, parse_date_cells
from pandas_capm.io.formats.numerals import is_numeric_text, is_text
from pandas_capm.io.formats.sheet import Row, Sheet, cell_to_text

MAX_TABLES_PER_SHEET = 5000
_MAX_NEIGHBOR_DISTANCE = 12
_MAX_SETTLEMENT_DAYS = 7
_MIN_UNIQUE_FRACTION = 0.75


def find_date_columns(sheet: Sheet, dayfirst: bool | None) -> list[DateColumn]:
    """Return one date column for each table, from left to right and then from top to bottom."""
    if len(sheet.line_numbers) == 0:
        return []
    candidates: list[DateColumn] = []
    for position, column_index in enumerate(sorted(sheet.columns)):
        column = parse_date_cells(
            sheet, column_index, is_first_column=position == 0, dayfirst=dayfirst
        )
        if column is not None:
            candidates += _split_stacked_tables(sheet, column)
    if len(candidates) > MAX_TABLES_PER_SHEET:
        raise CapmError(
            f"a sheet has {len(candidates):,} tables, and the limit is {MAX_TABLES_PER_SHEET:,}.",
            "Divide them among several sheets or files.",
        )
    return _select_date_columns(sheet, candidates)


def _split_stacked_tables(sheet: Sheet, column: DateColumn) -> Iterator[DateColumn]:
    """Split a column of dates at each new header, or at a title where the dates restart."""
    rows = column.rows
    timestamps = column.dates.to_numpy()
    column_indices = [column.column_index, *_find_adjacent_columns(sheet, column)]
    header = list(sheet.find_rows_above(rows[0], column_indices, max_count=2).values())
    start = scanned_count = 0
    earliest = latest = timestamps[0]
    for position in (np.flatnonzero(np.diff(rows) > 1) + 1).tolist():
        previous_line = sheet.line_numbers[rows[position - 1]]
        rows_between = sheet.find_rows_above(rows[position], column_indices, 3, previous_line)
        if not rows_between:
            continue
        new_timestamps = timestamps[scanned_count:position]
        scanned_count = position
        earliest = min(earliest, new_timestamps.min())
        latest = max(latest, new_timestamps.max())
        dates_restart = bool(earliest <= timestamps[position] <= latest)
        if _starts_new_table(list(rows_between.values()), header, dates_restart):
            yield _slice_date_column(column, slice(start, position), header)
            start = position
            header = list(rows_between.values())
            earliest = latest = timestamps[position]
    yield _slice_date_column(column, slice(start, None), header)


def _starts_new_table(
    rows_between: Sequence[Row], header: Sequence[Row], dates_restart: bool
) -> bool:
    """Return whether undated rows start a table, rather than interrupt the one under `header`."""
    label, *other_cells = rows_between[-1]
    has_only_words = any(map(is_text, other_cells)) and not any(map(is_numeric_text, other_cells))
    if has_only_words or _find_date_heading(rows_between):
        # A printout repeats the same header on each page.
        header_texts = _list_texts(header[-1]) if header else []
        return len(rows_between) > 1 or _list_texts(rows_between[-1]) != header_texts
    return is_text(label) and dates_restart


def _find_adjacent_columns(sheet: Sheet, column: DateColumn) -> list[int]:
    """Return the contiguous columns on each side that have a cell in a dated row."""
    indices = []
    for direction in (1, -1):
        for distance in range(1, _MAX_NEIGHBOR_DISTANCE):
            index = column.column_index + direction * distance
            if not sheet.get_filled_mask(index)[column.rows].any():
                break
            indices.append(index)
    return indices


def _list_texts(row: Row) -> list[str]:
    return [text for text in map(cell_to_text, row) if text]


def _find_date_heading(header: Sequence[Row]) -> str:
    """Return the lowest date heading among the first cells of the rows, or an empty string."""
    texts = (cell_to_text(row[0]) for row in reversed(header))
    return next(filter(vendor_aliases.is_date_heading, texts), "")


def _slice_date_column(column: DateColumn, positions: slice, header: Sequence[Row]) -> DateColumn:
    return replace(
        column,
        rows=column.rows[positions],
        dates=column.dates[positions],
        heading=_find_date_heading(header),
    )


def _select_date_columns(sheet: Sheet, candidates: list[DateColumn]) -> list[DateColumn]:
    """Keep only the best date column of a table that has several."""
    selected: list[DateColumn] = []
    for candidate in candidates:
        left_column = next(filter(candidate.overlaps, reversed(selected)), None)
        if left_column is None or _is_separate_table(sheet, left_column, candidate):
            selected.append(candidate)
        elif _score_date_column(candidate, left_column) > _score_date_column(
            left_column, candidate
        ):
            selected[selected.index(left_column)] = candidate
    return selected


def _is_separate_table(sheet: Sheet, left: DateColumn, right: DateColumn) -> bool:
    """Return whether `right` dates a table of its own, rather than belonging to that of `left`."""
    if len(right.rows) < 2:
        return False
    indices_between = range(left.column_index + 1, right.column_index)
    if not indices_between:
        return False
    if _is_settlement_date(right, left) and _has_headings(sheet, left, indices_between):
        return False
    if not all(sheet.get_filled_mask(index)[left.rows].any() for index in indices_between[-3:]):
        return True
    is_filled = sheet.get_filled_mask(right.column_index)[right.rows[0] : right.rows[-1] + 1]
    if 2 * len(right.rows) < np.count_nonzero(is_filled):
        return False
    return all(
        column.dates.nunique() > _MIN_UNIQUE_FRACTION * len(column.dates)
        for column in (right, left)
    )


def _has_headings(sheet: Sheet, date_column: DateColumn, column_indices: range) -> bool:
    """Return whether the header of `date_column` continues over all of these columns."""
    indices = [date_column.column_index, *column_indices]
    rows = sheet.find_rows_above(date_column.rows[0], indices, max_count=1)
    return any(None not in cells for cells in rows.values())


def _is_settlement_date(column: DateColumn, trade_dates: DateColumn) -> bool:
    """Return whether `column` is a second date of each trade, such as its settlement date.

    Its dates are then all a few days after those in the same rows, or all equal to them.
    """
    if not column.heading or vendor_aliases.is_standard_date_heading(column.heading):
        return False
    if not np.isin(column.rows, trade_dates.rows).all():
        return False
    delays = (column.dates - trade_dates.dates[trade_dates.rows.searchsorted(column.rows)]).days
    if delays.min() > 0:
        return bool(delays.max() <= _MAX_SETTLEMENT_DAYS)
    # "Stock date" and "Index date" may have the same dates, but belong to two tables.
    return bool((delays == 0).all()) and vendor_aliases.is_standard_date_heading(
        trade_dates.heading
    )


def _score_date_column(column: DateColumn, other: DateColumn) -> tuple[int, ...]:
    """Return a sort key that is greater for the better of a table's two date columns."""
    dates = column.dates
    has_enough_dates = 2 * len(dates) >= len(other.dates)
    has_enough_unique_dates = 2 * dates.nunique() >= other.dates.nunique()
    heading_score = -vendor_aliases.rank_date_heading(column.heading)
    is_sorted = dates.is_monotonic_increasing or dates.is_monotonic_decreasing
    return (
        has_enough_dates,
        has_enough_unique_dates,
        heading_score,
        not column.is_numeric,
        is_sorted,
    )
