"""Read the numbers of columns, and replace the codes for a missing value with NaN."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from pandas_capm.errors import CapmError
from pandas_capm.io.classification import missing_codes, vendor_aliases
from pandas_capm.io.classification.column_info import ColumnInfo
from pandas_capm.io.detection.table import Column, DetectedTable
from pandas_capm.io.extraction.return_units import convert_to_decimals
from pandas_capm.kernels.arrays import BoolArray, FloatArray

# Where real losses reach this percentage, a loss of exactly 99% is no longer surprising.
_EXTREME_LOSS = -90


def read_values(
    table: DetectedTable, columns: Sequence[Column], missing_markers: Collection[str] = ()
) -> FloatArray:
    """Return a new array with a row per column."""
    return np.array([table.read_numbers(column, missing_markers) for column in columns])


def read_levels(columns: Sequence[ColumnInfo]) -> tuple[FloatArray, list[str]]:
    """Return prices or rates with a row per column, and a note on any missing-value codes."""
    numbers = read_values(columns[0].table, [info.column for info in columns])
    values = missing_codes.mask_missing_codes(numbers, missing_codes.NINES_CODES)
    if values is numbers:
        return values, []
    for position, info in enumerate(columns):
        if info.field in vendor_aliases.UNADJUSTED_CLOSES:  # -99 is a bid-ask midpoint of 99.
            values[position] = missing_codes.mask_missing_codes(
                numbers[position], missing_codes.CERTAIN_CODES
            )
    return values, _describe_codes(numbers[np.isnan(values) & ~np.isnan(numbers)])


def read_decimal_returns(
    columns: Sequence[ColumnInfo], units: str | None
) -> tuple[FloatArray, list[str]]:
    """Return decimal returns with a row per column, and notes on their units and codes."""
    table = columns[0].table
    may_be_crsp = table.id_column is not None
    missing_markers = vendor_aliases.CRSP_MISSING_LETTERS if may_be_crsp else ()
    numbers = read_values(table, [info.column for info in columns], missing_markers)
    possible_losses: tuple[float, ...] = missing_codes.AMBIGUOUS_CODES
    if may_be_crsp:
        possible_losses += missing_codes.CRSP_MISSING_CODES
    # The units are inferred without the codes, which would look like percent.
    masked = missing_codes.mask_missing_codes(
        numbers, missing_codes.CERTAIN_CODES + possible_losses
    )
    values, is_percent, notes = convert_to_decimals(columns, masked, units)
    if masked is numbers:
        return values, notes

    is_code = np.isnan(masked) & ~np.isnan(numbers)
    is_loss = is_code & is_percent[:, np.newaxis]
    is_loss[is_loss] = np.isin(numbers[is_loss], possible_losses)
    if is_loss.any():
        is_loss &= ~_mark_percent_codes(columns, numbers, masked, is_loss)
        values[is_loss] = numbers[is_loss] / 100
    return values, notes + _describe_codes(numbers[is_code & ~is_loss])


def _mark_percent_codes(
    columns: Sequence[ColumnInfo], numbers: FloatArray, masked: FloatArray, is_candidate: BoolArray
) -> BoolArray:
    """Mark the cells of `is_candidate` that are codes rather than losses in percent.

    A code recurs more often than all the other extreme losses, which are in `masked`.

    Raises
    ------
    CapmError
        If the value is the table's only extreme loss, and its series continues after it.
    """
    extreme_loss_count = np.count_nonzero(masked < _EXTREME_LOSS)
    is_code = np.zeros(numbers.shape, bool)
    for code in missing_codes.AMBIGUOUS_CODES:
        is_match = is_candidate & (numbers == code)
        match_count = np.count_nonzero(is_match)
        if match_count > 1 + extreme_loss_count:
            is_code |= is_match
        elif match_count == 1 and extreme_loss_count == 0:
            position, row = np.argwhere(is_match)[0].tolist()
            _check_is_last_return(columns[position], numbers[position], row)
    return is_code


def _check_is_last_return(info: ColumnInfo, numbers: FloatArray, row: int) -> None:
    """Raise an error unless the loss in `row` ends its series, as a bankruptcy does."""
    table = info.table
    is_later = (table.dates > table.dates[row]) & ~np.isnan(numbers)
    if table.id_column is not None:
        asset_codes = table.id_column.cells.asset_ids.codes
        is_later &= asset_codes == asset_codes[row]
    if is_later.any():
        raise CapmError(
            f"{table.format_cell_location(row, info.column.index)} has {numbers[row]:g} in column "
            f"{info.column.label!r}, which can be a missing-value code or a loss in percent.",
            f"If it is a code, clear the cell. If it is a loss, write {numbers[row] - 1e-6:.6f}.",
        )


def _describe_codes(codes: FloatArray) -> list[str]:
    """Return a note on `codes`, which has an element for each cell that was replaced."""
    if len(codes) == 0:
        return []
    listing = " or ".join(f"{code:.15g}" for code in np.unique(codes)[::-1])
    return [f"cells of {listing} treated as missing: {len(codes):,}"]
