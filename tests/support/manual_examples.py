"""Run the examples on a page of the manual, in order and in the current directory.

| Block | Requirement |
|---|---|
| pycon | It passes as a doctest. A page has one namespace. |
| console | Each `$ capm` command prints the output shown. `$ cd` changes the directory. |
| sh | Each `capm` command succeeds. Other commands are ignored. |
"""

import doctest
import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from rich.console import Console

from pandas_capm.examples import list_example_files
from tests.support.http_server import serve_public_files
from tests.support.manual import get_page_name, list_code_blocks, list_commands
from tests.support.programs import CAPM_SCRIPT, TIMEOUT_SECONDS, call_capm_main
from tests.support.yahoo import YahooReplay

DOCTEST_FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
TERMINAL_WIDTH = 100
ERROR_PREFIX = "Error:"
# The bundled file that substitutes for each file that the manual assumes the reader has.
SUBSTITUTE_FILES = {
    "MSFT.csv": "TECH.csv",
    "AAPL.csv": "BANK.csv",
    "SPY.csv": "INDEX.csv",
    "^GSPC.csv": "INDEX.csv",
    "DTB3.csv": "RATES.csv",
}
_VENDOR_ADDRESS = re.compile(r"\b(yahoo|fred|ecb|french):([\w,.^=-]*)")
_VENDOR_DATES = pd.bdate_range("2018-12-31", "2026-05-29")


def copy_example_files(directory, text=""):
    """Copy the bundled files, and the substitutes for the other files that `text` names."""
    for path in list_example_files():
        shutil.copy(path, directory)
    for name, source_name in SUBSTITUTE_FILES.items():
        if name in text:
            shutil.copy(directory / source_name, directory / name)


def run_in_process(arguments):
    """Return the exit code of `capm`, and its stdout and stderr in the order of writing."""
    output = io.StringIO()
    return call_capm_main(arguments, output, output), output.getvalue()


def run_in_new_process(arguments):
    """Like `run_in_process`, but through the installed script unless a vendor is simulated."""
    if _VENDOR_ADDRESS.search(" ".join(arguments)):
        return run_in_process(arguments)
    process = subprocess.run(
        [CAPM_SCRIPT, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
    )
    return process.returncode, process.stdout


def run_page_examples(page, run_command):
    """Run every example on `page`, and return a description of each failure."""
    blocks = [
        block for block in list_code_blocks(page) if block.language in ("pycon", "console", "sh")
    ]
    source = "".join(block.text for block in blocks)
    copy_example_files(Path.cwd(), source)
    namespace = {"__name__": "__main__"}
    failures = []
    with _isolate_display_settings(), _simulate_vendors(source):
        for block in blocks:
            if block.language == "pycon":
                failures += _run_doctest(page, block, namespace)
            for command in list_commands(block):
                if problem := _check_command(command, run_command):
                    location = f"{get_page_name(page)}:{block.line_number}"
                    failures.append(f"{location}: {command.line}\n{problem}")
    return failures


def _run_doctest(page, block, namespace):
    name = get_page_name(page)
    test = doctest.DocTestParser().get_doctest(block.text, {}, name, name, block.line_number)
    test.globs = namespace  # The parser would copy it.
    reports = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=DOCTEST_FLAGS)
    runner.run(test, out=reports.append, clear_globs=False)
    return reports


def _check_command(command, run_command):
    """Run `command`, and describe any difference from the page."""
    program, *arguments = command.words
    if program == "cd":
        os.chdir(*arguments)
        return None
    if Path(program).name != "capm":
        return "A console block can run only capm and cd."
    exit_code, output = run_command(list(takewhile(lambda word: word != ">", arguments)))
    expected_output = command.expected_output
    expected_exit_code = int((expected_output or "").startswith(ERROR_PREFIX))
    if exit_code != expected_exit_code:
        return f"Expected exit code {expected_exit_code}, got {exit_code}:\n{output}"
    if expected_output is not None and not _matches_output(expected_output, output):
        return f"Expected:\n{expected_output}Got:\n{output}"
    return None


def _matches_output(expected_output, actual_output):
    """Compare as doctest does. A path may have the separators of either system."""
    texts = [text.replace("\\", "/") for text in (expected_output, actual_output)]
    return doctest.OutputChecker().check_output(*texts, DOCTEST_FLAGS)


@contextmanager
def _isolate_display_settings():
    """Fix the terminal's width, and afterwards restore pandas' options and close any figures."""
    # Rich leaves the last column of a legacy Windows console unused.
    unused_width = TERMINAL_WIDTH - Console(_environ={"COLUMNS": str(TERMINAL_WIDTH)}).width
    option_names = ("width", "max_columns", "max_colwidth", "max_rows", "precision", "float_format")
    options = {f"display.{name}": pd.get_option(f"display.{name}") for name in option_names}
    with (
        mock.patch.dict(os.environ, COLUMNS=str(TERMINAL_WIDTH + unused_width)),
        pd.option_context(*(part for item in options.items() for part in item)),
    ):
        yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@contextmanager
def _simulate_vendors(source):
    """Serve simulated data for every vendor address in `source`."""
    addresses = {
        (vendor, symbol): None
        for vendor, symbols in _VENDOR_ADDRESS.findall(source)
        for symbol in symbols.split(",")
    }
    with ExitStack() as stack:
        if addresses:
            yahoo = stack.enter_context(YahooReplay().install())
            server = stack.enter_context(serve_public_files())
            _register_replies(addresses, yahoo, server)
        yield


def _register_replies(addresses, yahoo, server):
    generator = np.random.default_rng(0)
    market_returns = pd.Series(generator.normal(3e-4, 0.01, len(_VENDOR_DATES)), _VENDOR_DATES)
    for vendor, symbol in addresses:
        if vendor == "yahoo":
            returns = market_returns + generator.normal(0, 0.004, len(market_returns))
            _register_company(yahoo, symbol, (100 * (1 + returns).cumprod()).round(2))
        elif vendor == "fred":
            server.add_fred_series(symbol, pd.Series(4.25, _VENDOR_DATES))
        elif vendor == "french":
            is_daily = "daily" in symbol.lower()
            server.add_french_file(symbol, _build_french_file(market_returns, is_daily, generator))
    server.add_ecb_rates(pd.DataFrame({"USD": 1.1, "GBP": 0.85, "DKK": 7.45}, _VENDOR_DATES))


def _register_company(yahoo, symbol, closes):
    share_count = 8e6
    balance_sheet = {
        "TotalDebt": 9e8,
        "CashCashEquivalentsAndShortTermInvestments": 1.2e7,
        "OrdinarySharesNumber": share_count,
    }
    yahoo.add_chart(symbol, closes)
    yahoo.add_balance_sheets(symbol, {"2025-12-31": balance_sheet}, freq="annual")
    yahoo.add_quote(symbol, marketCap=100 * share_count, regularMarketPrice=100)


def _build_french_file(market_returns, is_daily, generator):
    """Return a CSV file of three factors and rf in percent, in the layout of French's library."""
    periods = market_returns.index.strftime("%Y%m%d" if is_daily else "%Y%m")
    table = (100 * market_returns.groupby(periods).sum()).to_frame("Mkt-RF")
    table[["SMB", "HML"]] = generator.normal(0, table["Mkt-RF"].std() / 2, (len(table), 2))
    table["RF"] = 0.01 if is_daily else 0.25
    return table.to_csv(float_format="%.2f", lineterminator="\n").encode()
