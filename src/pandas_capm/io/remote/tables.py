"""Convert an address to a table, which the readers analyze and `capm download` saves."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from pandas_capm.io.formats.sheet import Sheet
from pandas_capm.io.formats.text import read_text_sheet
from pandas_capm.io.options import DownloadOptions
from pandas_capm.io.provenance import format_provenance_lines
from pandas_capm.io.remote.addresses import RemoteAddress
from pandas_capm.io.remote.cache import Reply, fetch_cached
from pandas_capm.io.remote.progress import fetch_each
from pandas_capm.io.remote.public_files import ECB_FILE_NAME, download_public_file
from pandas_capm.io.remote.yahoo_history import fetch_yahoo_history
from pandas_capm.io.remote.yahoo_table import YahooTable


class TextTable(NamedTuple):
    """A vendor's CSV file."""

    name: str  # as of a file without its extension
    text: str

    def format_text(self) -> str:
        """Return the table as CSV text."""
        return self.text

    def load_sheet(self) -> Sheet:
        """Parse the table."""
        return read_text_sheet(self.text.encode(), ".")


def fetch_table(address: RemoteAddress, options: DownloadOptions) -> TextTable | YahooTable:
    """Return the whole history of every symbol, below lines that state its source."""
    if address.prefix == "yahoo":
        fetch_history = partial(fetch_yahoo_history, refresh=options.refresh)
        return YahooTable(fetch_each(address.symbols, fetch_history, options))

    def fetch_file(symbol: str) -> Reply:
        return fetch_cached(
            address.prefix,
            symbol,
            lambda: download_public_file(address.prefix, symbol),
            refresh=options.refresh,
        )

    replies = fetch_each(address.symbols or [ECB_FILE_NAME], fetch_file, options)
    retrieval_time = min(reply.retrieval_time for reply in replies.values())
    lines = format_provenance_lines(address.vendor_name, retrieval_time, {})
    if address.prefix != "fred":
        ((name, reply),) = replies.items()
        return TextTable(name, "\n".join([*lines, "", *reply.payload.splitlines(), ""]))

    columns = [_parse_fred_values(reply.payload) for reply in replies.values()]
    lines += ["", ",".join(["observation_date", *replies]), *_join_columns(columns), ""]
    return TextTable(address.prefix, "\n".join(lines))


def _parse_fred_values(text: str) -> dict[str, str]:
    """Return the text of each value by date. The first line is the header."""
    rows = (line.partition(",") for line in text.strip().splitlines()[1:])
    return {date: value for date, _, value in rows}


def _join_columns(columns: Sequence[Mapping[str, str]]) -> Iterable[str]:
    """Yield a line for each ISO date of any column."""
    for date in sorted(set().union(*columns)):
        yield ",".join([date, *[column.get(date, "") for column in columns]])
