"""Tests of sheets that repeat the assets' names over statistics or volumes."""

import numpy as np
import pytest

from pandas_capm import read_prices, read_returns
from tests.support.sample_files import (
    MARKET,
    PRICES,
    RETURNS,
    assert_frame_values,
    to_rows,
    write_workbook,
)

pytestmark = pytest.mark.filterwarnings("error::pandas_capm.CapmWarning")

NAMES = ["Alder", "Birch", "CCC", "DDD"]
NAMED_PRICES = PRICES.set_axis(NAMES, axis=1)
NAMED_RETURNS = RETURNS.set_axis(NAMES, axis=1).round(6)
BETAS = NAMED_RETURNS.rolling(20).cov(MARKET).div(MARKET.rolling(20).var(), axis=0).dropna()
VOLUMES = 0 * NAMED_PRICES + np.random.default_rng(0).integers(10**5, 10**7, PRICES.shape)
AUXILIARY_SHEETS = {
    "betas": {"Sheet2": to_rows(BETAS, title="20-day rolling beta")},
    "betas around zero": {"Rolling": to_rows(BETAS - BETAS.mean())},
    "suffixed betas": {"Betas": to_rows(BETAS.add_suffix(" beta"))},
    "volumes": {"Volume": to_rows(VOLUMES)},
}


@pytest.mark.parametrize("content", AUXILIARY_SHEETS)
@pytest.mark.parametrize(
    ("read", "frame"), [(read_prices, NAMED_PRICES), (read_returns, NAMED_RETURNS)]
)
def test_auxiliary_sheet_is_not_read(content, read, frame, tmp_path):
    sheets = {"Data": to_rows(frame), **AUXILIARY_SHEETS[content]}
    assert_frame_values(read(write_workbook(tmp_path / "a.xlsx", sheets)), frame)


def test_rebased_sheet_beside_prices_and_returns_is_not_read(tmp_path):
    frames = {"Prices": PRICES, "Rebased": 100 * PRICES / PRICES.iloc[0], "Returns": RETURNS}
    sheets = {name: to_rows(frame) for name, frame in frames.items()}
    assert_frame_values(read_prices(write_workbook(tmp_path / "a.xlsx", sheets)), PRICES)


def test_sheet_per_field_gives_the_adjusted_closes(tmp_path):
    fields = {"Open": 1.01, "Close": 1.02, "Adj Close": 1, "Market Cap": 1e6}
    sheets = {field: to_rows(scale * NAMED_PRICES) for field, scale in fields.items()}
    assert_frame_values(read_prices(write_workbook(tmp_path / "a.xlsx", sheets)), NAMED_PRICES)


@pytest.mark.parametrize("names", [("Beta", "Data"), ("Data", "Rolling beta")])
def test_sheet_name_alone_does_not_skip_prices_or_returns(names, tmp_path):
    returns = NAMED_PRICES.pct_change().dropna()
    sheets = dict(zip(names, [to_rows(NAMED_PRICES), to_rows(returns)], strict=True))
    path = write_workbook(tmp_path / "a.xlsx", sheets)
    assert_frame_values(read_prices(path), NAMED_PRICES)
    assert_frame_values(read_returns(path), returns)


def test_names_that_two_sheets_share_are_qualified_by_the_sheet(tmp_path):
    first, second = PRICES[["AAA", "BBB"]], PRICES[["CCC", "DDD"]]
    sheets = {
        "Europe": to_rows(first, "Date", "Growth", "Value"),
        "Asia": to_rows(second, "Date", "Growth", "Value"),
    }
    names = ["Europe Growth", "Europe Value", "Asia Growth", "Asia Value"]
    actual = read_prices(write_workbook(tmp_path / "a.xlsx", sheets))
    assert_frame_values(actual, PRICES.set_axis(names, axis=1))
