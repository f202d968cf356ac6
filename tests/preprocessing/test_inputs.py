"""The accepted forms of the asset and market data, and the detection of columns by name."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.support.data import (
    as_prices,
    assert_close,
    fit_slope,
    require_public_data,
    simulate_rates,
    simulate_returns,
)

RETURNS, MARKET = simulate_returns(80, missing_fraction=0.05)
EXPECTED_BETAS = [fit_slope(RETURNS[name], MARKET) for name in RETURNS]

FRAME_CONVERTERS = {
    "date column": lambda frame: frame.reset_index(),
    "ISO string column": lambda frame: frame.reset_index().astype({"date": str}),
    "ISO string index": lambda frame: frame.set_axis(frame.index.strftime("%Y-%m-%d")),
    "US string index": lambda frame: frame.set_axis(frame.index.strftime("%m/%d/%Y")),
    "integer index": lambda frame: frame.set_axis(frame.index.strftime("%Y%m%d").astype(int)),
    "date object index": lambda frame: frame.set_axis(frame.index.date),
    "index in seconds": lambda frame: frame.set_axis(frame.index.as_unit("s")),
    "Arrow index": lambda frame: frame.set_axis(pd.Index(frame.index.date, "date32[pyarrow]")),
    "nullable values": lambda frame: frame.astype("Float64"),
    "Arrow values": lambda frame: frame.astype("double[pyarrow]"),
    "object values": lambda frame: frame.astype(object),
    "Decimal values": lambda frame: frame.map(lambda v: None if np.isnan(v) else Decimal(v)),
    "sparse values": lambda frame: frame.astype(pd.SparseDtype(float)),
    "duplicate column names": lambda frame: frame.set_axis(["a", "a", "b"], axis=1),
    "MultiIndex columns": lambda frame: pd.concat({"ret": frame}, axis=1),
}


@pytest.mark.parametrize("converter_name", FRAME_CONVERTERS)
def test_index_type_and_dtype_do_not_change_betas(converter_name):
    frame = FRAME_CONVERTERS[converter_name](RETURNS)
    assert_close(frame.capm.beta(MARKET), EXPECTED_BETAS)
    assert_close(frame.capm.summary(MARKET)["beta"], EXPECTED_BETAS)
    expanding_betas = frame.capm.expanding().summary(MARKET)["beta"].to_numpy().reshape(3, -1)
    assert_close(expanding_betas[:, -1], EXPECTED_BETAS)


@pytest.mark.parametrize(
    "convert", [pd.Series.to_frame, pd.Series.to_numpy, pd.Series.tolist, pd.Series.reset_index]
)
def test_market_can_be_a_frame_an_array_or_a_list(convert):
    assert_close(RETURNS.capm.beta(convert(MARKET)), EXPECTED_BETAS)


def test_market_array_aligns_by_position_before_sorting():
    assert_close(RETURNS[::-1].capm.beta(MARKET.to_numpy()[::-1]), EXPECTED_BETAS)


def test_non_date_labels_align_by_equality():
    labels = [f"day {row_index}" for row_index in range(80)]
    reversed_market = MARKET.set_axis(labels)[::-1]
    assert_close(RETURNS.set_axis(labels).capm.beta(reversed_market), EXPECTED_BETAS)


def test_market_and_rf_columns_are_detected_and_are_not_assets():
    rf = simulate_rates(MARKET)
    frame = RETURNS.assign(Market=MARKET, CASH=rf)
    excess_betas = [fit_slope(RETURNS[name] - rf, MARKET - rf) for name in RETURNS]
    assert frame.capm.beta().index.tolist() == ["s0", "s1", "s2"]
    assert_close(frame.capm.beta(), excess_betas)
    # Explicit arguments override the detection.
    assert_close(frame.capm.beta(rf=0)[:3], EXPECTED_BETAS)
    assert_close(frame.capm.beta("s0", 0)["s1"], fit_slope(RETURNS["s1"], RETURNS["s0"]))


def test_stock_with_ticker_rf_is_an_asset():
    returns = RETURNS.rename(columns={"s1": "RF"})
    assert_close(returns.capm.beta(MARKET), EXPECTED_BETAS)
    assert "RF" in as_prices(returns).capm.beta(as_prices(MARKET), units="prices")


def test_ticker_rf_is_an_asset_before_its_listing_and_in_overlapping_returns():
    returns = RETURNS.rename(columns={"s1": "RF"})
    assert np.isnan(returns.assign(RF=np.nan).capm.beta(MARKET)["RF"])
    overlapping, market = (as_prices(table).pct_change(21) for table in (returns, MARKET))
    assert_close(overlapping.capm.beta(market)["RF"], fit_slope(overlapping["RF"], market))


def test_trending_stock_with_ticker_rf_is_not_the_risk_free_rate():
    returns, market = simulate_returns(36, freq="ME")
    percent_returns = [-4, -12, -2, -25, -26, 18, 5, 5, 21, 10, 15, 2]
    trending_stock = pd.Series(percent_returns, market.index[:12]) / 100
    betas = returns[:12].assign(RF=trending_stock).capm.beta(market)
    assert_close(betas["s0"], fit_slope(returns["s0"][:12], market))


def test_download_with_several_price_fields_uses_adjusted_close():
    returns, market = simulate_returns(1826)
    closes = as_prices(returns).assign(SPY=as_prices(market))
    fields = {
        "Open": closes.shift(),
        "Close": closes + 5,
        "Adj Close": closes,
        "Volume": pd.DataFrame(0.0, closes.index, closes.columns),
    }
    download = pd.concat(fields, axis=1)
    expected = [fit_slope(returns[name][1:], market) for name in returns]
    for frame in (download, download.swaplevel(axis=1)):
        assert_close(frame.capm.beta("SPY", units="prices"), expected)
    asset_fields = download.xs("s0", axis=1, level=1)
    market_fields = download.xs("SPY", axis=1, level=1)
    assert_close(asset_fields.capm.beta(market_fields, units="prices"), expected[:1])


def test_ken_french_table_in_percent_needs_no_arguments():
    path = require_public_data("downloads/french_factors/F-F_Research_Data_Factors.CSV")
    table = pd.read_csv(path, skiprows=3, index_col=0, nrows=1146)
    assert_close(table.capm.beta()["SMB"], np.polyfit(table["Mkt-RF"], table["SMB"], 1)[0])
