"""Resolve the price files and addresses of a peers template to its rows."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

import pandas as pd

from pandas_capm.errors import CapmError
from pandas_capm.io.address import add_filename_to_errors, is_remote_address, split_address
from pandas_capm.io.dataset.files import StatusCallback, is_file_address
from pandas_capm.io.dataset.study import StudyFiles, load_study_dataset
from pandas_capm.io.options import DownloadOptions, ReadOptions
from pandas_capm.io.peers_template import PeerRow
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.timeseries.trading_calendar import MAX_CLOSURE_DAYS
from pandas_capm.validation.options import parse_day_range


class Template(NamedTuple):
    """The rows of a peers template."""

    rows: list[PeerRow]
    valuation_date: date | None  # None if no figures were downloaded


class _PriceReader(NamedTuple):
    options: ReadOptions
    on_status: StatusCallback

    def read_prices(self, addresses: Sequence[str]) -> pd.DataFrame:
        """Return the prices, with the column names that a study gives them."""
        dataset = load_study_dataset(
            StudyFiles(addresses), read_options=self.options, on_status=self.on_status
        )
        prices: pd.DataFrame = dataset.arguments.get("prices", pd.DataFrame())
        return prices

    def list_symbols(self, address: str) -> Sequence[str]:
        """Return the symbols that a remote address selects."""
        from pandas_capm.io.remote.addresses import parse_remote_address

        _, selector = split_address(address)
        if selector:
            return list(map(str, self.read_prices([address])))
        with add_filename_to_errors(address):
            return parse_remote_address(address).symbols

    def list_market_names(self, market: str | None) -> Sequence[str]:
        """Return the name of the market's series, or nothing if `market` has several series."""
        if not market:
            return []
        if not is_file_address(market):
            return [market]
        if is_remote_address(market):
            names = self.list_symbols(market)
        else:
            names = list(map(str, self.read_prices([market])))
        return names if len(names) == 1 else []


def build_template(
    addresses: Sequence[str],
    market: str | None,
    as_of: str | None,
    *,
    read_options: ReadOptions,
    on_status: StatusCallback,
) -> Template:
    """Return a blank row for each asset in a file, and a filled row for each Yahoo symbol."""
    reader = _PriceReader(read_options, on_status)
    market_keys = {name.casefold() for name in reader.list_market_names(market)}
    yahoo_addresses = list(filter(_is_yahoo_address, addresses))
    all_symbols = (symbol for address in yahoo_addresses for symbol in reader.list_symbols(address))
    symbols = [name for name in dict.fromkeys(all_symbols) if name.casefold() not in market_keys]

    prices = reader.read_prices([item for item in addresses if item not in yahoo_addresses])
    omitted_keys = market_keys | {symbol.casefold() for symbol in symbols}
    names = [name for name in prices if str(name).casefold() not in omitted_keys]
    blank_rows = [PeerRow(str(name)) for name in names]
    if not symbols:
        return Template(blank_rows, None)

    from pandas_capm.io.remote.peer_rows import build_peer_rows, fetch_peer_data

    download_options = DownloadOptions(bool(read_options.get("refresh")), on_status)
    data_by_symbol = fetch_peer_data(symbols, download_options)
    if as_of is None:
        date_lists = [data.history.dates for data in data_by_symbol.values()]
        valuation_date = _find_last_common_date(date_lists, prices[names])
    else:
        valuation_date = date.fromisoformat(format_day(parse_day_range("as_of", as_of)[1]))
    filled_rows = build_peer_rows(data_by_symbol, valuation_date, download_options)
    return Template([*filled_rows, *blank_rows], valuation_date)


def _is_yahoo_address(address: str) -> bool:
    return is_remote_address(address) and address.lower().startswith("yahoo:")


def _find_last_common_date(date_lists: Sequence[Sequence[str]], file_prices: pd.DataFrame) -> date:
    """Return the last ISO date that is in every list, and not after the end of a file's series.

    A list that ends early, as after a delisting, is ignored. A file can have weekly or monthly
    prices, so it need not contain that date.
    """
    latest_date = date.fromisoformat(max(dates[-1] for dates in date_lists))
    earliest_end = (latest_date - timedelta(MAX_CLOSURE_DAYS)).isoformat()
    first_dates, *other_date_lists = (dates for dates in date_lists if dates[-1] >= earliest_end)
    common_dates = set(first_dates).intersection(*other_date_lists)
    file_end_dates = pd.DatetimeIndex(
        [series.last_valid_index() for _, series in file_prices.items()]
    ).dropna()
    if not file_end_dates.empty:
        end_date = f"{file_end_dates.min():%Y-%m-%d}"
        common_dates = {text for text in common_dates if text <= end_date}
    if not common_dates:
        raise CapmError(
            "is required, because the peers' prices have no date in common.",
            "Give the valuation date.",
            subject=("as_of", None),
        )
    return date.fromisoformat(max(common_dates))
