"""Tests on real downloads from the optional public data. The betas were computed with NumPy."""

import json

import pytest

from pandas_capm import read_prices, read_rates, read_returns
from tests.support.data import require_public_data
from tests.support.diagnostics import expect_error
from tests.support.programs import run_capm

RATE_FILE_STEMS = ("DTB3", "TB3MS", "USTB3month", "^IRX", "DGS3MO")


def test_every_download_is_read_except_the_month_grid():
    paths = sorted(
        path
        for path in require_public_data("downloads").glob("*/*")
        if path.parent.name != "workbooks"
    )
    for path in paths:
        if path.stem == "Evolucao_Diaria":
            with expect_error(contains=["grid"]):
                read_prices(path)
        elif path.stem in RATE_FILE_STEMS:
            assert 0 < read_rates(path).max() < 0.2, path
        elif path.parent.name.startswith(("french", "crsp")):
            assert 0 < read_returns(path).select_dtypes(float).abs().median().min() < 0.1, path
        else:
            prices = read_prices(path)
            assert prices.pct_change(fill_method=None).abs().median().max() < 0.1, path
    assert len(paths) == 40


@pytest.mark.parametrize(
    ("directory", "arguments", "asset", "beta"),
    [
        ("yahoo_daily", ["MSFT.csv", "^GSPC.csv"], "MSFT", 1.080745),
        (
            "yahoo_daily",
            ["MSFT.csv", "^GSPC.csv", "--preset=yahoo", "--as-of=2018-12-31"],
            "MSFT",
            1.249771,
        ),
        ("yfinance_price_first", ["stock_data_raw.csv", "SPY"], "AAPL", 1.192821),
        ("yfinance_ticker_first", ["multi_stock_data.csv", "SPY"], "NVDA", 2.148644),
        (
            "investing_us",
            ["Apple Stock Price History.csv", "S&P 500 Historical Data.csv"],
            "Apple",
            1.192459,
        ),
        ("nasdaq", ["HistoricalData_AMD.csv", "HistoricalData_SPX.csv"], "AMD", 1.471813),
        ("bloomberg_formulas", ["Bloomberg Data.xlsx", "SPX Index"], "CRM US Equity", 1.256808),
        ("crsp_daily", ["CRSP.csv", "sprtrn"], 93436, 1.269708),
    ],
)
def test_command_gives_reference_betas(directory, arguments, asset, beta, monkeypatch):
    monkeypatch.chdir(require_public_data(f"downloads/{directory}"))
    result = run_capm("beta", arguments[0], "--market", *arguments[1:], "--format", "json")
    assert {row["asset"]: round(row["beta"], 6) for row in json.loads(result.stdout)}[asset] == beta


@pytest.mark.parametrize(
    ("name", "market", "count", "asset", "beta"),
    [
        ("sheet_per_stock.xlsx", "Market Return", 10, "TVEL", -0.093248),
        ("price_and_return_pairs.xlsx", "S&P 500", 11, "COIN", 2.8485),
        ("price_and_return_pairs.xlsx::Monthly", "S&P 500", 11, "IBKR", 1.1396),
    ],
)
def test_workbooks_give_their_authors_betas(name, market, count, asset, beta):
    path = f"{require_public_data('downloads/workbooks')}/{name}"
    actual = json.loads(run_capm("beta", path, "--market", market, "--format", "json").stdout)
    assert len(actual) == count
    assert {row["asset"]: row["beta"] for row in actual}[asset] == pytest.approx(beta, abs=5e-5)


def test_workbook_layouts_give_expected_assets():
    directory = require_public_data("downloads/workbooks")
    assert read_prices(directory / "msci.xls").loc["1970-01-30"].to_dict() == {
        "WORLD Standard (Large+Mid Cap)": 94.249
    }
    stacked = read_prices(directory / "stacked_blocks.xlsx")
    assert (stacked.shape, stacked.loc["2021-09-20", "abbv"]) == ((64, 22), 91.54)
    returns = read_returns(directory / "returns_with_side_tables.xlsx::Sheet1")
    assert list(returns) == ["MSFT", "JPM", "APPLE", "AMAZON"]
