"""The public readers: `read_prices`, `read_returns`, `read_rates` and `read_fx`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, Unpack

import pandas as pd

from pandas_capm.docstrings import insert_shared_docs, parse_parameter_entries
from pandas_capm.errors import CapmError
from pandas_capm.io.address import FileSource, format_file_name, is_file_object, remove_lock_files
from pandas_capm.io.extraction.exchange_rates import extract_exchange_rates
from pandas_capm.io.extraction.long_returns import extract_long_returns, has_long_returns
from pandas_capm.io.extraction.merge import disambiguate_names, merge_frames
from pandas_capm.io.extraction.prices import extract_prices
from pandas_capm.io.extraction.rates import extract_rates
from pandas_capm.io.extraction.result import Extraction
from pandas_capm.io.extraction.returns import extract_returns
from pandas_capm.io.extraction.roles import skip_yields
from pandas_capm.io.formats.numerals import ANY_DECIMAL_SEPARATOR
from pandas_capm.io.options import ReadOptions
from pandas_capm.io.read_reports import FileData, report_files
from pandas_capm.io.selection import TableSelection
from pandas_capm.io.steps import read_file

Columns = str | Sequence[str] | None

_SELECTOR_ADVICE = "To read one, append :: and its name or range to the path; see capm inspect."
_RENAME_ADVICE = "To read a column, give it a heading such as EURUSD."

_SHARED_PARAMETERS = """
*paths : str, path-like or file object
    One or more text files, workbooks (.xlsx, .xlsm, .xlsb, .xls or .ods) or Parquet files, which
    may be in a .gz or .zip file. A suffix such as "::Sheet", "::Column" or "::Sheet!A5:F300"
    selects part of a file, and "prices.zip/AAPL.csv" selects one file of an archive. A string such
    as "yahoo:MSFT,SPY" or "ecb:" downloads the data; see docs/guide/downloads.md.
path : str, path-like or file object
    A text file, a workbook (.xlsx, .xlsm, .xlsb, .xls or .ods) or a Parquet file, which may be in
    a .gz or .zip file. A suffix such as "::Sheet", "::Column" or "::Sheet!A5:F300" selects part of
    the file, and "prices.zip/AAPL.csv" selects one file of an archive. A string such as
    "fred:DGS10" or "french:F-F_Research_Data_Factors" downloads the data; see
    docs/guide/downloads.md.
column : str or list of str, optional
    Names of the columns or assets to read. By default they are detected from the headers and
    the values.
units : {"percent", "decimal"}, optional
    Units of the values in the file. It is required only if the file does not determine them.
**options : keyword arguments
    The location and the format of the data; see Other Parameters.
"""
_SHARED_FRAGMENTS = {
    "format_parameters": """
Other Parameters
----------------
sheet : str or int, optional
    Name of the sheet to read, or its number, starting at 1. The default is all visible sheets.
cells : str, optional
    Range of cells to read, such as "A5:F300" or "A:F".
table : str or int, optional
    Title of the table to read, or its number, starting at 1.
asset : str, optional
    Name of the column that identifies the assets in a long table.
dayfirst : bool, optional
    Whether 01/02/2024 means 1 February. It is required only if the dates are ambiguous.
decimal : {".", ","}, optional
    Decimal separator. It is required only if the numbers are ambiguous.
encoding : str, optional
    Encoding of a text file without a byte order mark, such as "cp1252". By default it is detected.
    ``attrs["encoding"]`` of the result maps each file that is not UTF-8 to its encoding.
refresh : bool, default False
    Whether to download a vendor's data again, even if they were cached today.
""",
    "read_errors": """
Raises
------
CapmError
    If a file cannot be read, has no data of the requested kind, or is ambiguous. Its `fixes`
    attribute lists the options that resolve an ambiguity.

Warns
-----
CapmWarning
    If a table or a column that may contain relevant data is skipped, or if a name depends on a
    guessed encoding.
""",
}
_complete_docstring = insert_shared_docs(
    parse_parameter_entries(_SHARED_PARAMETERS), _SHARED_FRAGMENTS
)


@_complete_docstring
def read_prices(
    *paths: FileSource, column: Columns = None, **options: Unpack[ReadOptions]
) -> pd.DataFrame:
    """Read prices from text files or workbooks.

    Every price table in each file is read, and the results are joined by date. The adjusted close
    is preferred to other price columns. For the layouts, see docs/guide/reading-data.md.

    Returns
    -------
    DataFrame
        Prices with a row per date and a column per asset.
        ``attrs["set_aside"]`` lists what was skipped, and ``attrs["notes"]`` any corrections.

    $format_parameters

    $read_errors

    Examples
    --------
    >>> read_prices(example_file("TECH.csv"), example_file("INDEX.csv")).columns.tolist()
    ['TECH', 'INDEX']
    """
    files = _read_files("read_prices", paths, options, column, _extract_price_frame)
    frames = disambiguate_names([file.data for file in files], [file.asset_name for file in files])
    return report_files(merge_frames(frames), files, _SELECTOR_ADVICE)


@_complete_docstring
def read_returns(
    path: FileSource,
    *,
    column: Columns = None,
    units: str | None = None,
    **options: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Read returns from a text file or a workbook, and convert them to decimals.

    Every table of returns in the file is read. For the layouts, see docs/guide/reading-data.md.

    Returns
    -------
    DataFrame
        Returns as decimals, with a row per date and a column per asset. A long table, such as
        CRSP's, keeps its row per asset and date for `.capm.panel()`, unless columns or assets are
        selected.
        ``attrs["set_aside"]`` lists what was skipped, and ``attrs["notes"]`` any corrections.

    $format_parameters

    $read_errors

    Examples
    --------
    >>> read_returns(example_file("funds.csv")).columns.tolist()
    ['GROWTH', 'INCOME', 'market', 'rf']
    """
    extract = partial(_extract_return_frame, units=units)
    files = _read_files("read_returns", [path], options, column, extract)
    returns: pd.DataFrame = files[0].data
    return report_files(returns, files, _SELECTOR_ADVICE)


@_complete_docstring
def read_rates(
    path: FileSource,
    *,
    column: str | None = None,
    units: str | None = None,
    **options: Unpack[ReadOptions],
) -> pd.Series[float]:
    """Read annual interest rates from a text file or a workbook, for use as `rf_annual`.

    A Treasury bill that is quoted at the discount rate d with t days to maturity (DTB3, TB3MS,
    ^IRX) is converted to the effective annual yield, ``(1 - d * t / 360) ** (-365 / t) - 1``.

    Parameters
    ----------
    column : str, optional
        Name of the column to read, if the file contains several rates.
    units : {"percent", "decimal", "bp"}, optional
        Units of the values in the file, where "bp" means basis points. It is required only if the
        file does not determine them.

    Returns
    -------
    Series
        Annual rates as decimals, indexed by date: 0.04 means 4%.
        ``attrs["set_aside"]`` lists what was skipped, and ``attrs["notes"]`` any corrections.

    $format_parameters

    $read_errors

    Examples
    --------
    >>> float(read_rates(example_file("RATES.csv")).round(3).iloc[-1])
    0.037
    """
    options["decimal"] = options.get("decimal") or ANY_DECIMAL_SEPARATOR
    files = _read_files("read_rates", [path], options, column, partial(extract_rates, units=units))
    rates: pd.Series[float] = files[0].data
    return report_files(rates, files, _SELECTOR_ADVICE)


@_complete_docstring
def read_fx(*paths: FileSource, **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read exchange rates from text files or workbooks, for the `fx` argument of `study`.

    It recognizes the European Central Bank's history file, FRED's DEX series, Yahoo's currency
    pairs, and columns with names such as "EURUSD".

    Returns
    -------
    DataFrame
        Exchange rates with a row per date and a column per currency pair. "EURUSD" is the price of
        one euro in US dollars.
        ``attrs["set_aside"]`` lists what was skipped, and ``attrs["notes"]`` any corrections.

    $format_parameters

    Raises
    ------
    CapmError
        If a file cannot be read or has no recognized exchange rates, or an option is invalid.

    Warns
    -----
    CapmWarning
        If a series is skipped because its heading is not a currency pair.

    Examples
    --------
    >>> read_fx(example_file("FX.csv")).columns.tolist()
    ['GBPUSD']
    """
    files = _read_files("read_fx", paths, options, None, extract_exchange_rates)
    return report_files(merge_frames([file.data for file in files]), files, _RENAME_ADVICE)


def _read_files(
    function_name: str,
    paths: Sequence[FileSource],
    options: ReadOptions,
    column: Columns,
    extract: Callable[[TableSelection], Extraction[Any]],
) -> list[FileData]:
    def extract_file_data(file_name: str, selection: TableSelection) -> FileData:
        result = extract(selection)
        encoding = selection.tables[0].table.sheet.encoding
        return FileData(
            result.data,
            file_name,
            selection.default_name,
            result.skipped_items,
            result.notes,
            encoding,
            selection.retrieval_note,
        )

    _check_paths(function_name, paths)
    files = []
    for path in remove_lock_files(paths):
        extract_file = partial(extract_file_data, format_file_name(path))
        files.append(read_file(path, options, _list_column_names(column), extract_file))
    return files


def _extract_price_frame(selection: TableSelection) -> Extraction[Any]:
    prices: Extraction[Any] = extract_prices(skip_yields(selection, needs_warning=True))
    return replace(prices, data=merge_frames(prices.data))


def _extract_return_frame(selection: TableSelection, units: str | None) -> Extraction[Any]:
    if selection.requested is None and has_long_returns(selection):
        long_returns: Extraction[Any] = extract_long_returns(selection, units)
        return replace(long_returns, data=long_returns.data.frame)
    returns: Extraction[Any] = extract_returns(selection, units)
    return replace(returns, data=merge_frames(returns.data))


def _check_paths(function_name: str, paths: Sequence[object]) -> None:
    if not paths:
        raise CapmError(f"{function_name}() needs one or more paths.", "Pass a file's path.")
    for path in paths:
        if not isinstance(path, str | PathLike) and not is_file_object(path):
            raise CapmError(
                f"{function_name}() needs a path or a file object, not a {type(path).__name__}.",
                "Unpack a list with *, or wrap bytes in io.BytesIO.",
            )


def _list_column_names(column: Columns) -> list[str]:
    if column is None:
        return []
    return [column] if isinstance(column, str) else list(map(str, column))
