"""Tests of decoding and parsing text files."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_prices, read_returns
from tests.support.data import as_prices, simulate_returns
from tests.support.diagnostics import expect_error
from tests.support.sample_files import PRICES, assert_frame_values


@pytest.mark.parametrize(
    ("encoding", "header", "name"),
    [
        ("cp1252", "Datum;Münchener Rück", "Münchener Rück"),
        ("cp1252", "Date;Société Générale", "Société Générale"),
        ("cp1251", "Дата;Газпром нефть", "Газпром нефть"),
        ("cp932", "日付;トヨタ自動車", "トヨタ自動車"),
        ("utf-16", "Date;Ørsted", "Ørsted"),
        ("utf-8", "Date;Ørsted", "Ørsted"),
    ],
)
def test_non_ascii_name_is_decoded(encoding, header, name, tmp_path):
    rows = "".join(f"{date:%Y-%m-%d};{price}\n" for date, price in PRICES["AAA"].items())
    (tmp_path / "a.csv").write_bytes(f"{header}\n{rows}".encode(encoding))
    assert_frame_values(read_prices(tmp_path / "a.csv"), PRICES["AAA"].rename(name))


def test_euro_signs_in_cp1252_file_are_stripped(tmp_path):
    rows = "".join(
        f"{date:%d.%m.%Y};{price} €\n".replace(".", ",").replace(",", ".", 2)
        for date, price in PRICES["AAA"].items()
    )
    (tmp_path / "AAA.csv").write_bytes(f"Datum;Schlusskurs\n{rows}".encode("cp1252"))
    assert_frame_values(read_prices(tmp_path / "AAA.csv"), PRICES["AAA"])


def test_id_column_has_one_type_throughout_large_file(tmp_path):
    ids = [*(f"0{number}" for number in range(100, 200)), "A1"]
    dates = pd.bdate_range("1990", periods=3000).strftime("%Y-%m-%d").tolist()
    format_lines = "".join(f"{date},{name},0.01\n" for name in ids for date in dates)
    (tmp_path / "long.csv").write_text("date,ticker,ret\n\n\n\n\n" + format_lines)
    assert read_returns(tmp_path / "long.csv")["ticker"].unique().tolist() == ids


def test_extra_cell_at_pandas_chunk_boundary_raises_error(tmp_path):
    dates = pd.bdate_range("1990", periods=2100).strftime("%Y-%m-%d")
    lines = [
        "Date" + "".join(f",S{index}" for index in range(300)),
        *(d + ",10.25" * 300 for d in dates),
    ]
    lines[2049] = lines[2049].replace("10.25", "1,234.50", 1)
    (tmp_path / "wide.csv").write_text("\n".join(lines))
    with expect_error(contains=["line 2050 has more values"]):
        read_prices(tmp_path / "wide.csv")


def simulate_wide_prices():
    """Return prices with missing values that are wide enough to be parsed as one matrix."""
    returns, _ = simulate_returns(40, 80)
    prices = as_prices(returns).round(4).set_axis([f"S{index}" for index in range(80)], axis=1)
    prices.iloc[:7, 0] = prices.iloc[5:9, -1] = prices.iloc[-1, -2:] = np.nan
    return prices


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("missing_marker", ["", "null", ".", "n/a", " "])
@pytest.mark.parametrize("last_line_end", ["", "\n", "\r\n\r\n"])
def test_wide_table_is_read_exactly(separator, missing_marker, last_line_end, write_text):
    prices = simulate_wide_prices()
    text = prices.to_csv(sep=separator, na_rep=missing_marker, lineterminator="\n")
    actual = read_prices(write_text(text.removesuffix("\n") + last_line_end))
    assert_frame_values(actual, prices)
    np.testing.assert_array_equal(actual, prices)


@pytest.mark.parametrize("missing_marker", ["", "n/a"])
def test_table_parsed_on_several_threads_is_read_exactly(missing_marker, write_text):
    """The text marker occurs only in the last batch, which then invalidates the fast path."""
    prices = as_prices(simulate_returns(1500, 300)[0]).round(4)
    prices.iloc[-3, 7] = np.nan
    np.testing.assert_array_equal(
        read_prices(write_text(prices.to_csv(na_rep=missing_marker, lineterminator="\n"))), prices
    )


@pytest.mark.parametrize("asset_count", [3, 60])
@pytest.mark.parametrize("missing_marker", ["NA", "#N/A", "NaN", "-"])
@pytest.mark.parametrize(
    ("separator", "decimal"), [(",", "."), (";", ","), (" ", "."), ("\t", ",")]
)
def test_notation_does_not_change_the_numbers(
    separator, decimal, missing_marker, asset_count, write_text
):
    prices = as_prices(simulate_returns(150, asset_count)[0]).round(4)
    prices.iloc[:40, 1] = np.nan
    text = prices.to_csv(sep=separator, decimal=decimal, na_rep=missing_marker, index_label="Date")
    np.testing.assert_array_equal(read_prices(write_text(text.replace("\r", ""))), prices)


@pytest.mark.parametrize("cell", ["12.5", "1,2,3", "True", "inf"])
def test_invalid_cell_in_wide_table_with_decimal_commas_is_located(cell, write_text):
    prices = as_prices(simulate_returns(150, 60)[0]).round(4)
    lines = prices.to_csv(sep=";", decimal=",").splitlines()
    lines[20] = f"{lines[20].rpartition(';')[0]};{cell}"
    with expect_error(contains=[f"line 21 has {cell!r}", "decimal comma"]):
        read_prices(write_text("\n".join(lines)), column=prices.columns[-1])


def test_short_and_long_rows_do_not_cancel_in_wide_table(write_text):
    lines = simulate_wide_prices().to_csv().splitlines()
    lines[20] = lines[20].rpartition(",")[0]
    lines[21] += ",5.5"
    with expect_error(contains=["line 22 has more values"]):
        read_prices(write_text("\n".join(lines)))


@pytest.mark.parametrize("date_index", [45, 60])
@pytest.mark.parametrize(
    ("heading", "date_format"), [("Date", "%Y-%m-%d"), ("Date", "%Y%m%d"), ("when", "%d %b %Y")]
)
def test_dates_can_be_in_any_column_of_a_wide_table(date_index, heading, date_format, write_text):
    prices = as_prices(simulate_returns(30, 60)[0]).round(4)
    table = prices.copy()
    table.insert(date_index, heading, prices.index.strftime(date_format))
    assert_frame_values(read_prices(write_text(table.to_csv(index=False))), prices)
