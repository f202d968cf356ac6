"""The flags that several commands share, with their help texts and checks."""

import functools
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from pandas_capm import CapmError, Fix
from pandas_capm.cli.flags import declare_argument, declare_flag
from pandas_capm.io.atomic_write import check_output_path
from pandas_capm.literals import Method, Preset

_PERCENTAGE_PATTERN = re.compile(r"-?[\d.]+\s*(%|bps?)", re.IGNORECASE)


class OutputFormat(StrEnum):
    """The values of `--format`."""

    TABLE = "table"
    CSV = "csv"
    JSON = "json"


EXAMPLE_REMARK = "The example data are simulated."
ADDRESS_HELP = "An address such as yahoo:MSFT,AAPL downloads the data instead."
SELECTOR_HELP = "To read part of a file, append ::SHEET, ::COLUMN or ::SHEET!A5:F300."
PRESET_HELP = (
    "Sample length, return frequency and beta adjustment, such as '5Y M' or '2Y W adjusted', or "
    f"a vendor's preset: {', '.join(get_args(Preset))}."
)

_declare_model_flag = functools.partial(declare_flag, section="Estimation")
_declare_findings_flag = functools.partial(
    declare_flag, section="Findings (suspected problems in the data)"
)
_declare_reader_flag = functools.partial(declare_flag, section="File reading")


def declare_units_flag(rate_flag: str) -> Any:
    """Return the Typer option that gives the units of the file in `rate_flag`."""
    help_text = f"Units of the rates in {rate_flag}: percent, decimal or bp (basis points)."
    return _declare_reader_flag(help_text, metavar="UNITS")


MarketFlag = Annotated[
    str | None,
    declare_flag(
        "Market index: a file, an address such as yahoo:SPY, or a column in FILES.",
        metavar="FILE_OR_COLUMN",
    ),
]
FormatFlag = Annotated[
    OutputFormat,
    declare_flag(
        "Output format: table (default), csv or json. With csv or json, the results go to "
        "standard output and everything else to standard error.",
        "--format",
        metavar="FORMAT",
    ),
]
OutputFlag = Annotated[
    Path, typer.Option("--output", "-o", help="Workbook to write.", metavar="FILE")
]
ForceFlag = Annotated[bool, declare_flag("Overwrite the output file if it exists.", "--force")]
ExcludeFlag = Annotated[
    list[str] | None,
    _declare_findings_flag(
        "Observations to exclude: a kind of finding such as split, a date, or a date range "
        "FROM..TO. For one asset, write ASSET=split. Can be repeated.",
        metavar="ITEMS",
    ),
]
AcceptFlag = Annotated[
    list[str] | None,
    _declare_findings_flag(
        "Kinds of finding to treat as correct data, such as frozen, or all. Can be repeated.",
        metavar="KINDS",
    ),
]
RfUnitsFlag = Annotated[str | None, declare_units_flag("--rf")]
DayfirstFlag = Annotated[
    bool | None,
    _declare_reader_flag(
        "Read an ambiguous date such as 01/02/2024 as 1 February, or as January 2.",
        "--dayfirst/--monthfirst",
    ),
]
DecimalFlag = Annotated[
    str | None,
    _declare_reader_flag("Decimal separator, if it is ambiguous: '.' or ','.", metavar="CHAR"),
]
RefreshFlag = Annotated[
    bool,
    _declare_reader_flag("Download vendors' data again, even if cached today.", "--refresh"),
]
EncodingFlag = Annotated[
    str | None,
    _declare_reader_flag(
        "Encoding of the text files, such as cp1252 or cp932. Default: detected.", metavar="NAME"
    ),
]


@dataclass(frozen=True)
class EstimationArguments:
    """The unparsed flags of the commands that fit the CAPM: beta, check, report and events."""

    files: Annotated[
        list[str] | None,
        declare_argument(
            "Text files, workbooks or Parquet files with the assets' prices or returns, which may "
            f"be in a .gz or .zip file. {ADDRESS_HELP} {SELECTOR_HELP}",
            "FILES",
        ),
    ] = None
    market: MarketFlag = None
    rf: Annotated[
        str | None,
        declare_flag(
            "Risk-free rate: a file of annual rates, a Ken French factor file, an address "
            "such as fred:DTB3, or a column in FILES.",
            metavar="FILE_OR_COLUMN",
        ),
    ] = None
    rf_annual: Annotated[
        float | None,
        declare_flag("Constant annual risk-free rate. Write 4% as 0.04 or 4%.", metavar="RATE"),
    ] = None
    freq: Annotated[
        str | None,
        declare_flag(
            "Return frequency: D, W, M, Q or Y, or a week with another last day, such as W-WED. "
            "Default: the frequency of the data.",
            metavar="FREQUENCY",
        ),
    ] = None
    example: Annotated[
        bool, declare_flag("Use the bundled simulated data instead of files.", "--example")
    ] = False
    method: Annotated[
        str | None,
        _declare_model_flag(
            f"Estimator of beta: {', '.join(get_args(Method))}. Default: ols.", metavar="NAME"
        ),
    ] = None
    preset: Annotated[str | None, _declare_model_flag(PRESET_HELP, metavar="NAME")] = None
    start: Annotated[
        str | None, _declare_model_flag("First date to use, such as 2014-01-01.", metavar="DATE")
    ] = None
    as_of: Annotated[
        str | None, _declare_model_flag("Last date to use, such as 2018-12-31.", metavar="DATE")
    ] = None
    factors: Annotated[
        list[str] | None,
        _declare_model_flag("Columns of additional factors, such as SMB,HML.", metavar="COLUMNS"),
    ] = None
    cov: Annotated[
        str | None,
        _declare_model_flag(
            "Type of standard errors: classical (default), hc1, hc3 or newey-west.", metavar="TYPE"
        ),
    ] = None
    lags: Annotated[
        int | None,
        _declare_model_flag(
            "Number of lags for --cov newey-west or --method dimson.", metavar="COUNT"
        ),
    ] = None
    prior: Annotated[
        tuple[float, float] | None,
        _declare_model_flag(
            "Mean and standard deviation of the prior beta for --method vasicek.", metavar="MEAN SD"
        ),
    ] = None
    unmatched: Annotated[
        str | None,
        _declare_model_flag(
            "How to treat the returns after a date on which only the asset or only the market "
            "traded: drop, compound, or pair (use them unchanged).",
            metavar="RULE",
        ),
    ] = None
    period_close: Annotated[
        str | None,
        _declare_model_flag(
            "Whose last trading day closes a week or month of prices: market (default), or own "
            "for each asset's own, as in capm study.",
            metavar="RULE",
        ),
    ] = None
    min_obs: Annotated[
        int | None,
        _declare_model_flag("Minimum number of observations for a result.", metavar="COUNT"),
    ] = None
    periods_per_year: Annotated[
        float | None,
        _declare_model_flag(
            "Number of return periods per year, such as 252. Default: inferred from the dates.",
            metavar="N",
        ),
    ] = None
    market_is_excess: Annotated[
        bool | None,
        _declare_model_flag(
            "Whether the risk-free rate has already been subtracted from the market's returns. "
            "Default: inferred from a name such as Mkt-RF.",
            "--market-is-excess/--market-is-total",
        ),
    ] = None
    excess: Annotated[
        list[str] | None,
        _declare_model_flag(
            "Assets from which the risk-free rate has already been subtracted: their names, all "
            "or none. Without a value, it means all.",
            metavar="[ASSETS]",
        ),
    ] = None
    exclude: ExcludeFlag = None
    accept: AcceptFlag = None
    units: Annotated[
        str | None,
        _declare_reader_flag(
            "What the files contain: prices, or returns as decimal, percent or log. To set each "
            "input separately, write assets=prices,market=percent.",
            metavar="UNITS",
        ),
    ] = None
    rf_units: RfUnitsFlag = None
    column: Annotated[
        list[str] | None,
        _declare_reader_flag("Column to read from FILES. Can be repeated.", metavar="NAME"),
    ] = None
    sheet: Annotated[
        str | None,
        _declare_reader_flag("Sheet to read from FILES, by name or number.", metavar="NAME"),
    ] = None
    table: Annotated[
        str | None,
        _declare_reader_flag(
            "Table to read from a file that has several, by title or number.", metavar="NAME"
        ),
    ] = None
    cells: Annotated[
        str | None,
        _declare_reader_flag("Cell range to read from FILES, such as A5:F300.", metavar="RANGE"),
    ] = None
    asset: Annotated[
        str | None,
        _declare_reader_flag(
            "Column that identifies the assets in a long table, which has one row per asset "
            "and date.",
            metavar="COLUMN",
        ),
    ] = None
    dayfirst: DayfirstFlag = None
    decimal: DecimalFlag = None
    encoding: EncodingFlag = None
    refresh: RefreshFlag = False


def check_files_or_example(files: list[str] | None, use_example: bool, advice: str) -> None:
    """Raise CapmError unless exactly one of `files` and `--example` is present.

    `advice` says what to pass if neither is.
    """
    if files and use_example:
        raise CapmError(
            f"cannot be combined with input files; got {files[0]}.",
            "Remove the files.",
            Fix("example", None),
            subject=("example", True),
        )
    if not files and not use_example:
        raise CapmError(
            "no files were given.", advice, Fix("example", True, "to use simulated data")
        )


def check_risk_free_flags(rf: str | None, rf_annual: float | None) -> None:
    """Raise CapmError if `--rf` is a percentage, or if `--rf-annual` is present too."""
    if rf is not None and _PERCENTAGE_PATTERN.fullmatch(rf):
        raise CapmError(
            "does not say which period it is for.",
            "For a rate per period, write it as a number in the units of the returns.",
            Fix("rf_annual", rf, "if it is annual", replaces="rf"),
            subject=("rf", rf),
        )
    if rf is not None and rf_annual is not None:
        raise CapmError(
            f"cannot be combined with --rf-annual {rf_annual}, since both set the risk-free rate.",
            "",
            Fix("rf", None),
            Fix("rf_annual", None),
            subject=("rf", rf),
        )


def check_output_file(
    path: Path, suffix: str, input_addresses: list[str | None], *, force: bool
) -> None:
    """Raise CapmError if `path` is an input file or cannot be written, before any work is done."""
    from pandas_capm.io.dataset import list_existing_paths

    check_output_path(path, suffix, force=force, inputs=list_existing_paths(input_addresses))
