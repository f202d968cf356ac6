"""Rates, exchange rates and factors from addresses, and from the files that save them."""

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.data import assert_close, require_public_data
from tests.support.diagnostics import expect_error
from tests.support.downloads import EURO_RATES, PRICES, YIELDS, run_successfully
from tests.support.http_server import HttpReply
from tests.support.programs import convert_with_libreoffice, run_capm

QUOTES = YIELDS[:60]


@pytest.fixture
def assert_saved_file_matches(tmp_path):
    """Return a function that compares what a reader gives for an address and for its copies."""

    def compare_results(reader, address, suffixes=(".csv", ".xlsx")):
        expected = reader(address)
        for path in (tmp_path / f"saved{suffix}" for suffix in suffixes):
            run_successfully("download", address, "-o", path, "--force")
            actual = reader(path)
            pd.testing.assert_frame_equal(
                pd.DataFrame(actual), pd.DataFrame(expected), check_exact=True
            )
            assert_same_provenance(actual, expected)

    return compare_results


def assert_same_provenance(actual, expected):
    (actual_note,), (expected_note,) = actual.attrs["downloads"], expected.attrs["downloads"]
    assert actual_note.partition(" was ")[2] == expected_note.partition(" was ")[2]
    assert actual.attrs.get("currency") == expected.attrs.get("currency")


def convert_bill_quotes(quotes):
    return (1 - quotes / 100 * 91 / 360) ** (-365 / 91) - 1


@pytest.mark.parametrize(
    ("address", "quotes", "expected"),
    [
        ("yahoo:^TNX", QUOTES, QUOTES / 100),
        ("yahoo:^IRX", QUOTES, convert_bill_quotes(QUOTES)),
        ("fred:DGS10", QUOTES.mask(QUOTES.index.day == 5), QUOTES[QUOTES.index.day != 5] / 100),
        ("fred:DTB3", QUOTES, convert_bill_quotes(QUOTES)),
        ("fred:GS10", QUOTES.set_axis(pd.date_range("2015", periods=60, freq="MS")), QUOTES / 100),
        ("fred:BAA10Y", QUOTES, QUOTES / 100),
        ("fred:BAMLC0A1CAAA", (QUOTES / 5).round(2), (QUOTES / 5).round(2) / 100),
    ],
)
def test_rates(address, quotes, expected, yahoo, http_server, assert_saved_file_matches):
    symbol = address.partition(":")[2]
    yahoo.add_chart(symbol, quotes, instrument_type="INDEX")
    http_server.add_fred_series(symbol, quotes)
    rates = capm.read_rates(address)
    assert rates.name == symbol
    assert_close(rates, expected)
    assert_saved_file_matches(capm.read_rates, address)


@pytest.mark.parametrize(
    "path", ["fred_daily/DGS3MO.csv", "fred_monthly/TB3MS.csv", "yahoo_daily/DTB3.csv"]
)
def test_real_fred_file(path, http_server):
    path = require_public_data(f"downloads/{path}")
    http_server.add_replies("fred", path.stem, HttpReply(path.read_bytes()))
    pd.testing.assert_series_equal(capm.read_rates(f"fred:{path.stem}"), capm.read_rates(path))


def test_several_rates_require_a_choice(http_server):
    http_server.add_fred_series("DGS10", QUOTES)
    http_server.add_fred_series("DGS2", (QUOTES[10:] - 1).round(2))
    with expect_error(contains=["'DGS10'", "'DGS2'"]):
        capm.read_rates("fred:DGS10,DGS2")
    assert_close(capm.read_rates("fred:DGS10,DGS2::DGS2"), (QUOTES[10:] - 1) / 100)


@pytest.mark.parametrize(
    ("address", "pairs"),
    [
        ("yahoo:EURUSD=X", ["EURUSD"]),
        ("yahoo:JPY=X", ["USDJPY"]),
        ("yahoo:GBPUSD=X,JPY=X", ["GBPUSD", "USDJPY"]),
        ("fred:DEXUSEU", ["EURUSD"]),
        ("fred:DEXUSUK,DEXJPUS", ["GBPUSD", "USDJPY"]),
        ("ecb:", ["EURUSD", "EURGBP", "EURDKK"]),
    ],
)
def test_exchange_rates(address, pairs, yahoo, http_server, assert_saved_file_matches):
    quotes = EURO_RATES[:60]
    for symbol, (_, values) in zip(address.split(":")[1].split(","), quotes.items(), strict=False):
        yahoo.add_chart(symbol, values, time_zone="Europe/London", instrument_type="CURRENCY")
        http_server.add_fred_series(symbol, values)
    http_server.add_ecb_rates(quotes)
    rates = capm.read_fx(address)
    assert list(rates) == pairs
    assert_close(rates, quotes.iloc[:, : len(pairs)])
    assert_saved_file_matches(capm.read_fx, address)


def test_recorded_exchange_rate(yahoo):
    yahoo.add_recordings("EURUSD=X")
    assert capm.read_fx("yahoo:EURUSD=X").loc["2020-01-03", "EURUSD"] == pytest.approx(1.1171437)


def test_real_ecb_file(http_server, assert_saved_file_matches):
    path = require_public_data("downloads/ecb/eurofxref-hist.csv")
    http_server.add_ecb_rates(path.read_bytes())
    pd.testing.assert_frame_equal(capm.read_fx("ecb:"), capm.read_fx(path))
    assert http_server.requested_paths == ["/stats/eurofxref/eurofxref-hist.zip"]
    assert_saved_file_matches(capm.read_fx, "ecb:")


@pytest.mark.parametrize(
    "path",
    [
        "french_factors/F-F_Research_Data_Factors.CSV",
        "french_factors/F-F_Research_Data_5_Factors_2x3_daily.CSV",
        "french_industries/49_Industry_Portfolios.CSV",
    ],
)
def test_real_french_file(path, http_server, assert_saved_file_matches):
    path = require_public_data(f"downloads/{path}")
    http_server.add_french_file(path.stem, path.read_bytes())
    for table in (None, "all" if "daily" in path.stem else 2):
        actual = capm.read_returns(f"french:{path.stem}_CSV.zip", table=table)
        pd.testing.assert_frame_equal(actual, capm.read_returns(path, table=table))
    assert_saved_file_matches(capm.read_returns, f"french:{path.stem}", [".csv"])


@pytest.fixture
def save_prices(yahoo, tmp_path):
    def save_file(suffix):
        yahoo.add_charts(PRICES[:40] / 7, currency="GBp")
        run_successfully("download", "yahoo:AAA,BBB", "-o", tmp_path / f"saved{suffix}")
        return tmp_path / f"saved{suffix}"

    return save_file


def assert_prices_match_address(path):
    actual, expected = capm.read_prices(path), capm.read_prices("yahoo:AAA,BBB")
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)
    assert_same_provenance(actual, expected)


@pytest.mark.parametrize("options", [{}, {"sep": ";", "encoding": "utf-8-sig"}, {"quoting": 1}])
def test_workbook_resaved_by_pandas(options, save_prices):
    path = save_prices(".xlsx")
    cells = pd.read_excel(path, header=None, engine="openpyxl")
    cells.to_excel(path, header=False, index=False)
    cells.to_csv(path.with_suffix(".csv"), header=False, index=False, **options)
    assert_prices_match_address(path)
    assert_prices_match_address(path.with_suffix(".csv"))


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "extension"), [(".csv", "xlsx"), (".xlsx", "csv")])
def test_file_resaved_by_libreoffice(suffix, extension, save_prices):
    assert_prices_match_address(convert_with_libreoffice(save_prices(suffix), extension))


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["prices.csv", "-o", "out.csv"], "not the address"),
        (["yahoo:AAA", "fred:DGS10", "-o", "out.csv"], "2 vendors"),
        (["french:Factors", "-o", "out.xlsx"], "its own .csv"),
        (["yahoo:AAA", "-o", "out.txt"], "does not end in"),
        (["yahoo:AAA", "-o", "old.csv"], "--force"),
    ],
)
def test_invalid_download_sends_nothing(arguments, problem, yahoo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").touch()
    result = run_capm("download", *arguments)
    assert result.exit_code == 1
    assert problem in result.stderr
    assert yahoo.requests == []
