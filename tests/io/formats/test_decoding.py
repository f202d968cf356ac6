"""Tests of the `encoding` option, and of how a detected encoding is reported."""

import codecs
import warnings

import numpy as np
import pandas as pd
import pytest

from pandas_capm import CapmWarning, read_prices, read_returns
from tests.support.diagnostics import expect_error
from tests.support.sample_files import PRICES, assert_frame_values

NAME_BY_ENCODING = {"cp1252": "Itaú", "cp1250": "ČEZ", "cp932": "任天堂", "cp874": "ปตท"}


def format_prices(name):
    return PRICES.rename(columns={"AAA": name}).to_csv(lineterminator="\r\n")


@pytest.mark.parametrize(("encoding", "name"), NAME_BY_ENCODING.items())
def test_guess_warns_once_and_the_option_gives_the_name(encoding, name, write_text):
    path = write_text(format_prices(name), encoding=encoding)
    with pytest.warns(CapmWarning, match="encoding was guessed") as caught:
        np.testing.assert_allclose(read_prices(path), PRICES)
    assert len(caught) == 1
    with warnings.catch_warnings(action="error"):
        prices = read_prices(path, encoding=encoding)
    assert prices.columns[0] == name
    assert prices.attrs["encoding"] == {path.name: encoding}


def test_guess_that_affects_no_name_is_only_recorded(write_text):
    text = "Données de la société\n" + PRICES["AAA"].rename("Close").to_csv(lineterminator="\n")
    with warnings.catch_warnings(action="error"):
        prices = read_prices(write_text(text, "Itaú.csv", "cp1252"))
    assert list(prices.attrs["encoding"]) == ["Itaú.csv"]


def test_guessed_id_of_a_long_table_warns(write_text):
    lines = [f"{date},{name},0.01\n" for name in ("Itaú", "AAA") for date in PRICES.index.date]
    with pytest.warns(CapmWarning, match="encoding was guessed"):
        read_returns(write_text("date,ticker,ret\n" + "".join(lines), encoding="cp1252"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_utf_needs_no_warning(encoding, write_text):
    with warnings.catch_warnings(action="error"):
        prices = read_prices(write_text(format_prices("Itaú"), encoding=encoding))
    assert prices.columns[0] == "Itaú"
    assert ("encoding" in prices.attrs) == encoding.startswith("utf-16")


def test_utf8_name_far_into_a_file_is_decoded(write_text):
    dates = pd.bdate_range("1960", periods=15_000).date
    lines = [f"{date},{name},0.01\n" for name in ("AAA", "Itaú") for date in dates]
    returns = read_returns(write_text("date,ticker,ret\n" + "".join(lines)))
    assert set(returns["ticker"]) == {"AAA", "Itaú"}


def test_byte_order_mark_overrides_the_option(tmp_path):
    (tmp_path / "a.csv").write_bytes(codecs.BOM_UTF8 + format_prices("Itaú").encode())
    prices = read_prices(tmp_path / "a.csv", encoding="cp1252")
    assert_frame_values(prices, PRICES.rename(columns={"AAA": "Itaú"}))


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "utf-32", "cp99", "hex", 1252])
def test_wrong_or_unknown_encoding_raises_error(encoding, write_text):
    with expect_error(contains=["encoding", str(encoding)]):
        read_prices(write_text(format_prices("Itaú"), encoding="cp1252"), encoding=encoding)


def test_error_that_quotes_a_guessed_name_says_so(write_text):
    with expect_error(contains=["encoding was guessed", "encoding="]):
        read_prices(write_text(format_prices("ปตท"), encoding="cp874"), column="ปตท")
