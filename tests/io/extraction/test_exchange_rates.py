"""Tests of naming exchange rates after their currency pairs."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import read_fx
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning
from tests.support.sample_files import CLOSE, assert_frame_values, to_rows


def simulate_quotes_per_euro():
    levels = {"USD": 1.2, "JPY": 130, "GBP": 0.85, "CHF": 1.1, "SEK": 10, "NOK": 9.5}
    levels |= {"CAD": 1.5, "AUD": 1.6, "PLN": 4.3, "HUF": 320, "CZK": 26}
    changes = np.random.default_rng(0).normal(0, 0.004, (len(CLOSE), len(levels)))
    quotes = pd.DataFrame(np.exp(changes.cumsum(axis=0)), CLOSE.index, list(levels))
    return quotes.mul(pd.Series(levels)).assign(DKK=7.45 + changes[:, 0]).round(4)


PER_EURO = simulate_quotes_per_euro()


@pytest.mark.parametrize("currencies", [list(PER_EURO), ["USD", "DKK"]])
def test_pegged_currency_confirms_quotes_per_euro(currencies, write_rows):
    quotes = PER_EURO[currencies]
    assert_frame_values(read_fx(write_rows(to_rows(quotes))), quotes.add_prefix("EUR"))


@pytest.mark.parametrize(
    ("quotes", "file_name"),
    [
        (1 / PER_EURO, "rates.csv"),
        (1 / PER_EURO.drop(columns="DKK"), "eurofxref-hist.csv"),
        (PER_EURO.div(PER_EURO["USD"], axis=0).drop(columns="USD"), "rates.csv"),
        (PER_EURO.div(PER_EURO["CHF"], axis=0).drop(columns="CHF"), "eurofxref-hist.csv"),
        (PER_EURO.div(PER_EURO["GBP"], axis=0).drop(columns=["GBP", "DKK"]), "rates.csv"),
    ],
)
def test_inverted_quotes_or_another_base_raise_error(quotes, file_name, write_rows):
    with expect_error(contains=["'JPY'", "EURUSD", "USDEUR"]):
        read_fx(write_rows(to_rows(quotes), file_name))


@FAIL_ON_WARNING
@pytest.mark.parametrize("separator", ["-", " - ", "/", " / ", "_", ".", ":", " ", "\N{EN DASH}"])
def test_pair_can_have_a_separator(separator, write_rows):
    quotes = PER_EURO[["USD", "GBP"]]
    path = write_rows(to_rows(quotes, "Date", f"EUR{separator}USD", "EURGBP"))
    assert_frame_values(read_fx(path), quotes.add_prefix("EUR"))


def test_series_that_is_not_a_pair_is_skipped_with_a_warning(write_rows):
    path = write_rows(to_rows(PER_EURO[["USD", "GBP"]], "Date", "Dollar", "EURGBP"))
    with expect_warning(contains=["'Dollar' in B2", "EURUSD"]):
        rates = read_fx(path)
    assert_frame_values(rates, {"EURGBP": PER_EURO["GBP"]})
    assert "'Dollar'" in rates.attrs["set_aside"]
