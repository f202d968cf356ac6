"""Timing cases for whole Python processes: short scripts and the `capm` command.

Each time includes starting Python, the imports and reading the files. Nothing is precompiled.
"""

import tempfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import simulated
from benchmarks.pandas_study import MARKET_NAME, RATES
from benchmarks.price_files import VENDOR_COLUMNS, write_csv_per_series, write_wide_csv
from benchmarks.study_cases import STUDY_DESCRIPTION, generate_peer_group
from benchmarks.timing import Case, run_python

DAYS_PER_YEAR = 252


class _ScriptPair(NamedTuple):
    """Two scripts that compute the same result from the variables `returns` and `market`."""

    our_code: str
    pandas_code: str
    target_speedup: float


_READ_RETURNS_TEMPLATE = (
    "import pandas as pd; returns = pd.read_csv({path!r}, index_col=0, parse_dates=True); "
    "market = returns.pop('mkt'); "
)
# The pandas scripts use the market's variance on each asset's dates, as the functions in
# benchmarks/peers.py do.
_SCRIPT_PAIRS = {
    "`beta`": _ScriptPair(
        our_code="import pandas_capm; returns.capm.beta(market)",
        pandas_code="returns.apply(lambda y: y.cov(market) / market[y.notna()].var())",
        target_speedup=1 / 1.05,
    ),
    "rolling `beta`": _ScriptPair(
        our_code="import pandas_capm; returns.capm.rolling(252, 126).beta(market)",
        pandas_code=(
            "x = (0 * returns).add(market, axis=0); "
            "mean_x, mean_y, mean_xx, mean_xy = "
            "(table.rolling(252, 126).mean() for table in (x, returns, x * x, x * returns)); "
            "(mean_xy - mean_x * mean_y) / (mean_xx - mean_x * mean_x)"
        ),
        target_speedup=1,
    ),
}


def _build_script_call(code):
    return partial(run_python, "-c", code)


def _build_command_call(*arguments):
    return partial(run_python, "-m", "pandas_capm", *arguments)


_IMPORT_PANDAS_CALLS = {"`import pandas`": _build_script_call("import pandas")}


def _generate_script_cases(directory):
    for asset_count in (10, 100, 1000):
        returns, market = simulated.generate_returns(5 * DAYS_PER_YEAR, asset_count)
        path = directory / f"returns_{asset_count}.csv"
        returns.assign(mkt=market).round(6).to_csv(path)
        read_code = _READ_RETURNS_TEMPLATE.format(path=str(path))
        for operation, scripts in _SCRIPT_PAIRS.items():
            yield Case(
                f"{operation} script, 1,260 days by {asset_count:,} assets",
                _build_script_call(read_code + scripts.our_code),
                {"pandas": _build_script_call(read_code + scripts.pandas_code)},
                target_speedup=scripts.target_speedup,
                extract_values=None,
                is_published=asset_count != 100,
            )


def _generate_six_series_cases(directory):
    """Yield `capm report` and `capm beta` on one file for each of five assets and an index."""
    returns, market = simulated.generate_returns(15 * DAYS_PER_YEAR, 5, missing_fraction=0)
    paths = write_csv_per_series(
        directory / "six_series", returns.assign(INDEX=market), ["Adj Close"], "date"
    )
    *asset_paths, market_path = paths
    input_arguments = [*asset_paths, "--market", market_path]
    export_code = (
        "import pandas as pd; "
        f"tables = [pd.read_csv(path, index_col=0, parse_dates=True) for path in {paths}]; "
        f"pd.concat(tables, axis=1).to_excel({str(directory / 'export.xlsx')!r})"
    )
    yield Case(
        "`capm report`, six 15-year daily series",
        _build_command_call("report", *input_arguments, "--force", "-o", directory / "beta.xlsx"),
        {"`read_csv` and `to_excel`": _build_script_call(export_code)},
        target_speedup=0.5,
        extract_values=None,
        is_published=True,
    )
    yield Case(
        "`capm beta`, six 15-year daily series",
        _build_command_call("beta", *input_arguments),
        _IMPORT_PANDAS_CALLS,
        target_speedup=0.5,
        extract_values=None,
        is_published=True,
    )


def _build_wide_beta_case(directory):
    path = write_wide_csv(directory, 5040, 500)
    read_code = f"import pandas; pandas.read_csv({str(path)!r}, index_col=0, parse_dates=True)"
    return Case(
        "`capm beta`, 5,040 days by 500 assets",
        _build_command_call("beta", path),
        {"`read_csv` script": _build_script_call(read_code)},
        extract_values=None,
    )


def _build_study_case(directory):
    """Compare `capm study` with a script that saves the same WACC, with no formulas or charts."""
    peers, returns = generate_peer_group()
    price_paths = write_csv_per_series(directory / "study", returns, VENDOR_COLUMNS, "Date")
    peers_path, output_path = directory / "peers.csv", directory / "wacc.xlsx"
    peers.to_csv(peers_path)
    flags = [f"--{name.replace('_', '-')}={rate}" for name, rate in RATES.items()]
    flags += ["--market", MARKET_NAME, "--force", "-o", output_path]
    script_arguments = ["-m", "benchmarks.pandas_study", peers_path, output_path, *price_paths]
    return Case(
        f"`capm study`, {STUDY_DESCRIPTION}",
        _build_command_call("study", peers_path, *price_paths, *flags),
        {"pandas": partial(run_python, *script_arguments)},
        target_speedup=0.5,
        extract_values=None,
        is_published=True,
    )


def generate_process_cases():
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        yield from _generate_script_cases(directory)
        yield from _generate_six_series_cases(directory)
        yield _build_wide_beta_case(directory)
        yield _build_study_case(directory)
    yield Case(
        "`capm --help`", _build_command_call("--help"), _IMPORT_PANDAS_CALLS, extract_values=None
    )
