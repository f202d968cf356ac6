"""Select and validate the figures of each peer for an estimation window."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.formats.numerals import is_numeric_text
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.validation.thresholds import BETA_OVERRIDE_LIMITS
from pandas_capm.valuation.arguments import get_valid_range
from pandas_capm.valuation.peer_cells import NumberColumn, format_cell
from pandas_capm.valuation.peer_headings import is_percent_field
from pandas_capm.valuation.peer_table import PeerTable
from pandas_capm.valuation.peer_units import Amounts, check_amount_units

_MIN_AMBIGUOUS_TAX = 0.01  # A smaller value is a rate below 1% under either reading.
_AMOUNT_ADVICE = "Enter a positive number, or 0 if the peer has none."


@dataclass(frozen=True)
class PeerFinancials:
    """The rows of the peers table that one valuation date uses, and each peer's figures.

    `rows` has at least one row per peer, sorted by peer and date. Its columns are "peer", "day",
    "date_text" (a cell that is not a date), "source", "debt", "cash", "equity" and
    "debt_to_equity", which is net of cash. Negative net debt appears as cash.

    `debt_components` has the same index, and a column for each of `debt_columns`. They sum to debt.

    `peers` has the index of `PeerTable.data`. Its columns are "debt_to_equity" (the mean over its
    rows), "tax", "beta_override", "is_dated" (it has several rows up to the window's end) and
    "is_missing" (it has several rows, and all are dated after the window).

    A figure of the balance sheet is NaN only if the peer is excluded or missing, or if no balance
    sheet is needed.
    """

    rows: pd.DataFrame
    debt_components: pd.DataFrame
    peers: pd.DataFrame

    def compute_ages(self, day: int) -> pd.Series[float]:
        """Return the days from each peer's last row to `day`, or 0 if that row has no date."""
        return (day - self.rows.groupby("peer", sort=False)["day"].max()).fillna(0)


class _Rows:
    """A selection from `PeerTable.rows`. Its numbers are NaN where `is_known` is False."""

    def __init__(self, table: PeerTable, row_indices: IntArray, is_known: BoolArray) -> None:
        self.peer_indices = table.rows["peer_index"].to_numpy()[row_indices]
        self.days = np.where(is_known, table.rows["day"].to_numpy()[row_indices], np.nan)
        self.is_known = is_known
        self.is_required = is_known & table.data["include"].to_numpy()[self.peer_indices]
        self._cell_indices = table.rows["cell_index"].to_numpy()[row_indices]
        self._table = table

    def describe_row(self, row: int) -> str:
        """Return the row's peer, with its date if the peer has several rows."""
        peer_index = self.peer_indices[row]
        name = repr(self._table.data.index.tolist()[peer_index])
        is_dated = (self._table.rows["peer_index"] == peer_index).sum() > 1
        return f"{name} on {format_day(int(self.days[row]))}" if is_dated else name

    def select_cells(self, column: NumberColumn) -> NumberColumn:
        """Return these rows of a column."""
        indices = self._cell_indices
        return NumberColumn(
            column.label, column.cells[indices], column.values[indices], column.is_blank[indices]
        )

    def fill_blank_amounts(
        self, column: NumberColumn, is_optional: BoolArray | bool = True
    ) -> None:
        """Set blank cells to 0. Raise a CapmError if the peer has an amount on another date."""
        has_amount = np.bincount(self.peer_indices, column.values > 0)[self.peer_indices] > 0
        incomplete_rows = np.flatnonzero(column.is_blank & has_amount & self.is_required)
        if len(incomplete_rows):
            raise CapmError(
                f"{column.label} is blank for {self.describe_row(incomplete_rows[0])} in the peers "
                "table, but has an amount on another date.",
                "Debt to equity is averaged over the dates, so enter the amount on each, or 0.",
            )
        column.values[column.is_blank & is_optional] = 0

    def validate_values(self, column: NumberColumn, is_valid: BoolArray, advice: str) -> FloatArray:
        """Return the values. An invalid one raises a CapmError if required, and else is NaN."""
        is_valid = is_valid & np.isfinite(column.values)
        invalid_rows = np.flatnonzero(self.is_required & ~is_valid)
        if len(invalid_rows):
            row = invalid_rows[0]
            if np.isnan(column.values[row]) and is_numeric_text(column.cells[row]):
                advice = "Write the numbers with a decimal point and no thousands separator."
            text = format_cell(column.cells[row]) or "missing"
            raise CapmError(
                f"{column.label} is {text} for {self.describe_row(row)} in the peers table.", advice
            )
        return np.where(is_valid & self.is_known, column.values, np.nan)


def select_financials(table: PeerTable, first_day: int, last_day: int) -> PeerFinancials:
    """Return the figures for the window from `first_day` through `last_day`.

    A peer with several rows uses those in the window, or else its last earlier one. A peer with
    one row uses it, whatever its date.
    """
    peer_indices, days = table.rows["peer_index"].to_numpy(), table.rows["day"].to_numpy()
    row_counts = np.bincount(peer_indices)
    is_undated = row_counts[peer_indices] == 1
    is_known = is_undated | (days <= last_day)
    _check_unique_dates(table, is_known)
    last_rows, has_known_row = _find_last_rows(peer_indices, is_known)
    is_used = is_known & (days >= first_day)
    is_used[last_rows] = True
    row_indices = np.flatnonzero(is_used)
    rows = _Rows(table, row_indices, is_known[row_indices])

    figures = dict.fromkeys(
        ["debt", "cash", "equity", "debt_to_equity"], np.full(len(row_indices), np.nan)
    )
    components: list[FloatArray] = []
    tax_rates = np.full(len(row_counts), np.nan)
    if table.debt_columns:
        figures, components = _parse_amounts(table, rows)
        tax_rates = np.where(has_known_row, _select_tax_rates(table, is_known), np.nan)

    labels = {
        "peer": table.data.index.take(rows.peer_indices),
        "day": rows.days,
        "date_text": table.rows["date_text"].to_numpy(object)[row_indices],
        "source": np.where(rows.is_known, table.rows["source"].to_numpy(object)[row_indices], ""),
    }
    ratio_sums = np.bincount(rows.peer_indices, figures["debt_to_equity"])
    peers = {
        "debt_to_equity": ratio_sums / np.bincount(rows.peer_indices),
        "tax": tax_rates,
        "beta_override": _select_beta_overrides(table, is_known),
        "is_dated": np.bincount(peer_indices, is_known) > 1,
        "is_missing": ~has_known_row,
    }
    headings = [column.heading for column in table.debt_columns]
    component_by_heading = (
        dict(zip(headings, components, strict=True)) if table.lists_debt_components else {}
    )
    return PeerFinancials(
        rows=pd.DataFrame({**labels, **figures}),
        debt_components=pd.DataFrame(component_by_heading, pd.RangeIndex(len(row_indices))),
        peers=pd.DataFrame(peers, table.data.index),
    )


def _find_last_rows(peer_indices: IntArray, is_candidate: BoolArray) -> tuple[IntArray, BoolArray]:
    """Return each peer's last candidate row, or else its first row, and whether it has any."""
    rows = np.flatnonzero(np.diff(peer_indices, prepend=-1))
    np.maximum.at(rows, peer_indices[is_candidate], np.flatnonzero(is_candidate))
    return rows, is_candidate[rows]


def _check_unique_dates(table: PeerTable, is_known: BoolArray) -> None:
    is_repeat = (np.diff(table.rows["peer_index"]) == 0) & (np.diff(table.rows["day"]) == 0)
    repeated_rows = np.flatnonzero(is_repeat & is_known[1:])
    if len(repeated_rows):
        rows = _Rows(table, repeated_rows, is_known[repeated_rows])
        raise CapmError(
            f"{rows.describe_row(0)} is in the peers table twice.",
            f"Keep one row for each peer and each date in the column {table.headings['date']!r}.",
        )


def _parse_amounts(table: PeerTable, rows: _Rows) -> tuple[dict[str, FloatArray], list[FloatArray]]:
    """Return debt, cash, equity and their ratio, and the components of debt."""
    columns = [rows.select_cells(column.numbers) for column in table.debt_columns]
    has_any_debt = ~np.all([column.is_blank for column in columns], axis=0)
    components = []
    cash = np.where(rows.is_known, 0.0, np.nan)
    for (_, kind, _), column in zip(table.debt_columns, columns, strict=True):
        if kind == "net debt":
            net_debt = rows.validate_values(
                column, rows.is_known, "Enter debt less cash, as a number."
            )
            components.append(np.maximum(net_debt, 0))
            cash = components[-1] - net_debt
            continue
        if not kind:
            rows.fill_blank_amounts(column, has_any_debt)
        components.append(rows.validate_values(column, column.values >= 0, _AMOUNT_ADVICE))
    debt = np.sum(components, axis=0)
    if "cash" in table.numbers:
        column = rows.select_cells(table.numbers["cash"])
        rows.fill_blank_amounts(column)
        cash = rows.validate_values(column, column.values >= 0, _AMOUNT_ADVICE)
    column = rows.select_cells(table.numbers["equity"])
    equity = rows.validate_values(
        column, column.values > 0, "Enter its market value, which must be positive."
    )

    with np.errstate(over="ignore"):
        ratios = _validate_ratios((debt - cash) / equity, rows)
    required = np.flatnonzero(rows.is_required)
    if len(required):
        amounts = Amounts(
            peer_indices=rows.peer_indices[required],
            debt=debt[required],
            cash=cash[required],
            equity=equity[required],
            debt_components={
                column.label: values[required]
                for column, values in zip(columns, components, strict=True)
            },
            is_net=any(column.kind == "net debt" for column in table.debt_columns),
        )
        check_amount_units(amounts, lambda row: rows.describe_row(required[row]))
    return {"debt": debt, "cash": cash, "equity": equity, "debt_to_equity": ratios}, components


def _validate_ratios(ratios: FloatArray, rows: _Rows) -> FloatArray:
    """Return net debt to equity, with NaN for an excluded peer's out-of-range ratio."""
    low, high = get_valid_range("debt_to_equity")
    is_out_of_range = (ratios < low) | (ratios > high)
    invalid_rows = np.flatnonzero(is_out_of_range & rows.is_required)
    if len(invalid_rows):
        row = invalid_rows[0]
        raise CapmError(
            f"net debt to equity is {ratios[row]:g} for {rows.describe_row(row)} in the peers "
            f"table, outside the range {low:g} to {high:g}.",
            "State debt, cash and equity in the same units, or exclude the peer.",
        )
    return np.where(is_out_of_range, np.nan, ratios)


def _select_tax_rates(table: PeerTable, is_known: BoolArray) -> FloatArray:
    """Return each peer's last known tax rate, or the only one that its rows have."""
    if "tax" not in table.numbers:
        if table.default_tax_rate is None:
            raise CapmError(
                "is required, because the column 'tax' of the peers table is absent or blank.",
                "Give one rate for all the peers, or fill in that column.",
                subject=("tax_rate", None),
            )
        return np.full(len(table.data), table.default_tax_rate)

    peer_indices = table.rows["peer_index"].to_numpy()
    is_filled = ~table.numbers["tax"].is_blank[table.rows["cell_index"]]
    is_only_value = np.bincount(peer_indices, is_filled)[peer_indices] == 1
    row_indices, _ = _find_last_rows(peer_indices, is_filled & (is_known | is_only_value))
    rows = _Rows(table, row_indices, np.bincount(peer_indices, is_known) > 0)
    column = rows.select_cells(table.numbers["tax"])
    heading = table.headings["tax"]
    has_sign = np.array(["%" in str(cell) for cell in column.cells])
    is_percent = (column.values >= 1) & ~has_sign
    is_ambiguous = np.zeros(len(has_sign), bool)
    advice = "Enter a decimal, such as 0.35 for 35%."
    if is_percent_field(heading) and (is_percent & rows.is_known).any():
        # Here 0.35 can be a rate of 0.35%, or a cell that is formatted to show 35%.
        is_ambiguous = ~has_sign & (column.values >= _MIN_AMBIGUOUS_TAX) & (column.values < 1)
        advice = "The column is in percent, so enter 35 for 35%, and add % to a rate below 1%."
    if is_percent_field(heading) or "%" in str(heading):
        column.values[is_percent] /= 100
    is_valid = (column.values >= 0) & (column.values < 1) & ~is_ambiguous
    return rows.validate_values(column, is_valid, advice)


def _select_beta_overrides(table: PeerTable, is_known: BoolArray) -> FloatArray:
    """Return each peer's last known supplied beta, or NaN."""
    if "beta_override" not in table.numbers:
        return np.full(len(table.data), np.nan)
    is_filled = ~table.numbers["beta_override"].is_blank[table.rows["cell_index"]]
    rows = _Rows(table, *_find_last_rows(table.rows["peer_index"].to_numpy(), is_filled & is_known))
    column = rows.select_cells(table.numbers["beta_override"])
    low, high = BETA_OVERRIDE_LIMITS
    # A spreadsheet displays a reference to a blank cell as 0.
    is_valid = (column.values >= low) & (column.values <= high) & (column.values != 0)
    advice = (
        f"Enter a nonzero equity beta from {low:g} to {high:g}, or leave the cell blank to "
        "estimate it from prices."
    )
    return rows.validate_values(column, is_valid, advice)
