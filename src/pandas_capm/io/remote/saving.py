"""Save downloads as a CSV file or a workbook."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pandas_capm.errors import CapmError
from pandas_capm.io.address import add_filename_to_errors, is_remote_address
from pandas_capm.io.atomic_write import check_output_path, write_atomically
from pandas_capm.io.options import DownloadOptions
from pandas_capm.io.plain_workbook import write_plain_workbook
from pandas_capm.io.remote.addresses import RemoteAddress, parse_remote_address
from pandas_capm.io.remote.tables import fetch_table

_NUMBER_PATTERN = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")


def save_downloads(
    address_texts: Sequence[str], path: Path, options: DownloadOptions, *, force: bool
) -> list[RemoteAddress]:
    """Save one table per vendor, and return their addresses. A workbook has a sheet for each."""
    addresses = _merge_addresses(address_texts)
    suffix = ".xlsx" if path.suffix.lower() == ".xlsx" else ".csv"
    check_output_path(path, suffix, force=force)
    _check_output_format(addresses, suffix)
    text_by_prefix = {}
    for address in addresses:
        with add_filename_to_errors(str(address)):
            text_by_prefix[address.prefix] = fetch_table(address, options).format_text()
    with write_atomically(path, suffix, force=force) as temporary_path:
        if suffix == ".xlsx":
            sheets = {prefix: _parse_rows(text) for prefix, text in text_by_prefix.items()}
            write_plain_workbook(temporary_path, sheets)
        else:
            temporary_path.write_text(text_by_prefix[addresses[0].prefix], encoding="utf-8")
    return addresses


def _merge_addresses(texts: Sequence[str]) -> list[RemoteAddress]:
    """Return one address for each vendor, with all of its symbols."""
    symbols_by_prefix: dict[str, list[str]] = {}
    for text in texts:
        if not is_remote_address(text) or "::" in text:
            raise CapmError(
                f"{text!r} is not the address of a whole table at a vendor.",
                "Write an address such as yahoo:MSFT,SPY, fred:DGS10, french:NAME or ecb:.",
            )
        with add_filename_to_errors(text):
            address = parse_remote_address(text)
        symbols_by_prefix.setdefault(address.prefix, []).extend(address.symbols)
    return [
        parse_remote_address(str(RemoteAddress(prefix, tuple(symbols))))
        for prefix, symbols in symbols_by_prefix.items()
    ]


def _check_output_format(addresses: Sequence[RemoteAddress], suffix: str) -> None:
    prefixes = [address.prefix for address in addresses]
    if "french" in prefixes and (suffix != ".csv" or len(prefixes) > 1):
        # The readers recognize its stacked tables and its percentages only in a text file.
        raise CapmError(
            "a file of French's library cannot be saved in a workbook or with other data.",
            "Save it in its own .csv file.",
        )
    if suffix == ".csv" and len(prefixes) > 1:
        raise CapmError(
            f"a .csv file has one table, but the addresses are of {len(prefixes)} vendors.",
            "Save each vendor's data in its own file, or all of them in an .xlsx file.",
        )


def _parse_rows(text: str) -> Iterator[Sequence[str | float]]:
    """Yield the cells of each line. Only a row that starts with a date has numbers."""
    for row in csv.reader(text.splitlines()):
        if row and row[0][:1].isdigit():
            yield [float(cell) if _NUMBER_PATTERN.fullmatch(cell) else cell for cell in row]
        else:
            yield row
