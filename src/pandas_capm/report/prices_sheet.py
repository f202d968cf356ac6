"""The Prices sheet, and the formulas with which other sheets compute returns from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pandas_capm.analysis.price_history import ClosingPrices, PriceHistory
from pandas_capm.io.address import format_column_letters
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.report.tables import Column
from pandas_capm.report.writer import (
    DATE_FORMAT,
    UNIX_EPOCH_SERIAL,
    WorkbookWriter,
)

PRICES_SHEET = "Prices"
_FIRST_ROW = 4
_MAX_PRICE_WITH_FOUR_DECIMALS = 20
_RETURN_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class PriceSeries:
    """The prices of one asset or index in a `PriceHistory`."""

    name: object
    history: PriceHistory
    closes: ClosingPrices  # `history.assets` or `history.market`
    series_index: int = 0  # within `closes`
    exchange_rate_header: str = ""  # "" unless the prices are converted to another currency

    @property
    def factors(self) -> list[tuple[str, FloatArray]]:
        """The header and the values of each column whose product is the converted price."""
        factors = [(str(self.name), self.closes.prices[self.series_index])]
        rates = self.closes.exchange_rates
        if self.exchange_rate_header and rates is not None:
            factors.append((self.exchange_rate_header, rates[self.series_index]))
        return factors

    @property
    def price_days(self) -> FloatArray:
        """The day number of each price, or NaN where there is no price."""
        is_missing = np.isnan(self.closes.prices[self.series_index])
        return np.where(is_missing, np.nan, self.closes.days[self.series_index])


@dataclass(frozen=True)
class PricesTable:
    """The contents of the Prices sheet, with a row for each of `period_end_days`."""

    period_end_days: IntArray
    headers: Sequence[str]
    columns: Sequence[Column]
    first_column_by_series: Mapping[PriceSeries, int]

    def iter_return_formulas(self, series: PriceSeries, returns: FloatArray) -> Iterator[str]:
        """Yield a formula for each date of the series' sample, whose returns are `returns`.

        The formula is "" where the prices do not reproduce the return, as after an exclusion.
        """
        end_indices = series.history.period_indices
        prices = np.prod([values for _, values in series.factors], axis=0)
        with np.errstate(all="ignore"):
            price_returns = prices[end_indices] / prices[end_indices - 1] - 1
            is_reproduced = np.abs(price_returns - returns) < _RETURN_TOLERANCE
        period_rows = self.period_end_days.searchsorted(series.history.period_end_days)
        row_numbers = _FIRST_ROW + 1 + period_rows
        template = self._build_return_template(series)
        for has_formula, end_row, start_row in zip(
            is_reproduced.tolist(),
            row_numbers[end_indices].tolist(),
            row_numbers[end_indices - 1].tolist(),
            strict=True,
        ):
            yield template.format(end=end_row, start=start_row) if has_formula else ""

    def _build_return_template(self, series: PriceSeries) -> str:
        """Return the series' return formula, with the fields {end} and {start} for row numbers."""
        first_column = self.first_column_by_series[series]
        column_references = [
            f"{PRICES_SHEET}!{format_column_letters(first_column + offset)}"
            for offset in range(len(series.factors))
        ]
        end_cells = [f"{reference}{{end}}" for reference in column_references]
        start_cells = [f"{reference}{{start}}" for reference in column_references]
        cells = end_cells + start_cells
        is_complete = f"COUNT({','.join(cells)})={len(cells)}"
        return f'=IF({is_complete},{"*".join(end_cells)}/{"/".join(start_cells)}-1,"")'


def build_prices_table(
    all_series: Iterable[PriceSeries], last_day: int | None = None
) -> PricesTable | None:
    """Lay out the series side by side, or return None if there are none.

    A series is preceded by a column of dates if its prices are not on the dates of the nearest
    such column to its left. A period that ends after `last_day` is shown as ending on it.
    """
    all_series = list(all_series)
    if not all_series:
        return None
    period_end_days = np.unique(
        np.concatenate([series.history.period_end_days for series in all_series])
    )

    def align_to_rows(series: PriceSeries, values: FloatArray) -> FloatArray:
        aligned = np.full(len(period_end_days), np.nan)
        aligned[period_end_days.searchsorted(series.history.period_end_days)] = values
        return aligned

    headers = ["Period ending"]
    label_days = period_end_days if last_day is None else np.minimum(period_end_days, last_day)
    columns = [Column(label_days + UNIX_EPOCH_SERIAL, (DATE_FORMAT, "left"))]
    first_column_by_series = {}
    displayed_days: FloatArray = label_days.astype(float)
    for series in all_series:
        days = align_to_rows(series, series.price_days)
        if ((days != displayed_days) & ~np.isnan(days)).any():
            displayed_days = days
            headers.append("Price date")
            columns.append(Column(days + UNIX_EPOCH_SERIAL, (DATE_FORMAT, "muted")))
        first_column_by_series[series] = len(columns)
        for header, values in series.factors:
            headers.append(header)
            columns.append(Column(align_to_rows(series, values), (_select_format(values), "input")))
    return PricesTable(period_end_days, headers, columns, first_column_by_series)


def write_prices_sheet(book: WorkbookWriter, table: PricesTable) -> None:
    """Add the Prices sheet."""
    sheet = book.add_sheet(PRICES_SHEET, gridlines=True)
    subtitle = "The last price of each period. Its date is in the nearest date column to its left."
    book.write_title(sheet, "Prices", subtitle)
    book.write_header(sheet, _FIRST_ROW - 1, table.headers)
    book.format_long_table(sheet, _FIRST_ROW, len(table.columns))
    book.write_table(sheet, _FIRST_ROW, table.columns)


def _select_format(prices: FloatArray) -> str:
    median = np.nanmedian(np.append(prices, 0))  # The 0 avoids a warning if all prices are NaN.
    return "#,##0.00" if median > _MAX_PRICE_WITH_FOUR_DECIMALS else "0.0000"
