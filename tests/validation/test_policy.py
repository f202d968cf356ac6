"""Which assets and windows a finding invalidates, when it is neither accepted nor excluded."""

import numpy as np
import pandas as pd
import pytest

from tests.support.data import as_long, assert_close, fit_slope
from tests.support.diagnostics import FAIL_ON_WARNING, expect_error, expect_warning
from tests.validation.anomalies import (
    ANOMALIES,
    ANOMALY_DATE,
    DATES,
    MARKET,
    MARKET_PRICES,
    PRICES,
    RETURNS,
    insert_anomaly,
)

pytestmark = FAIL_ON_WARNING


@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize("anomaly_name", ANOMALIES)
def test_asset_anomaly_invalidates_only_that_asset(anomaly_name, is_long):
    anomaly = ANOMALIES[anomaly_name]
    prices = PRICES.assign(s0=anomaly.insert(PRICES["s0"]), s1=anomaly.insert(PRICES["s1"]))
    if is_long:
        accessor = as_long(prices, MARKET_PRICES).capm.panel("id", "date", "ret")
    else:
        accessor = prices.capm
    with expect_warning(kind=anomaly.kind, contains=["'s0'"]) as records:
        summary = accessor.summary(MARKET_PRICES, units="prices")
    # There is one warning for both assets, attributed to the caller.
    assert [record.filename for record in records] == [__file__]
    expected = [np.nan, np.nan, fit_slope(RETURNS["s2"][1:], MARKET)]
    assert_close(summary.loc[["s0", "s1", "s2"], "beta"], expected)
    assert summary["note"].ne("").sum() == 2


@pytest.mark.parametrize("anomaly_name", ["2-for-1 split", "three-day scale change"])
def test_market_anomaly_affects_every_asset(anomaly_name):
    anomaly = ANOMALIES[anomaly_name]
    market_prices = anomaly.insert(MARKET_PRICES)
    with expect_error(kind=anomaly.kind, contains=["market", "'index'"]):
        PRICES.capm.beta(market_prices, units="prices")
    valid_returns = RETURNS.drop(DATES[[0, *anomaly.invalid_rows]])
    expected = [fit_slope(valid_returns[name], MARKET) for name in valid_returns]
    assert_close(PRICES.capm.beta(market_prices, units="prices", exclude=anomaly.kind), expected)


def test_anomaly_invalidates_only_the_windows_that_contain_it():
    prices = insert_anomaly(PRICES["s0"], "2-for-1 split")
    with expect_warning(kind="split"):
        summary = prices.capm.rolling(100).summary(MARKET_PRICES, units="prices").loc["s0"]
    expected = PRICES["s0"].capm.rolling(100).beta(MARKET_PRICES, units="prices")
    expected[ANOMALY_DATE : DATES[799]] = np.nan
    assert_close(summary["beta"], expected)
    assert summary["note"].astype(str).str.contains("split").sum() == 100


def test_out_of_sample_or_immaterial_anomaly_does_not_raise():
    split_prices = insert_anomaly(PRICES["s0"], "2-for-1 split")
    for options in ({"as_of": DATES[699]}, {"start": DATES[701]}, {"preset": "bloomberg"}):
        expected = PRICES["s0"].capm.beta(MARKET_PRICES, units="prices", **options)
        assert_close(split_prices.capm.beta(MARKET_PRICES, units="prices", **options), expected)

    # Twelve frozen prices barely change beta, but check() still lists them.
    frozen_prices = PRICES["s0"].copy()
    frozen_prices.iloc[700:712] = frozen_prices.iloc[699]
    expected = fit_slope(frozen_prices.pct_change(), MARKET)
    assert_close(frozen_prices.capm.beta(MARKET_PRICES, units="prices"), expected)
    assert frozen_prices.capm.check(MARKET_PRICES, units="prices")["kind"].tolist() == ["frozen"]


def test_split_invalidates_its_month_but_a_mid_month_spike_does_not():
    options = {"units": "prices", "freq": "M"}
    monthly_returns, monthly_market = (
        PRICES["s0"].capm.returns("M"),
        MARKET_PRICES.capm.returns("M"),
    )
    spike_prices = insert_anomaly(PRICES["s0"], "price spike")
    expected = fit_slope(monthly_returns, monthly_market)
    assert_close(spike_prices.capm.beta(MARKET_PRICES, **options), expected)

    split_prices = insert_anomaly(PRICES["s0"], "7-for-1 split")
    with expect_error(kind="split", contains=["7-for-1"]):
        split_prices.capm.beta(MARKET_PRICES, **options)
    expected = fit_slope(monthly_returns.drop(ANOMALY_DATE + pd.offsets.MonthEnd()), monthly_market)
    assert_close(split_prices.capm.beta(MARKET_PRICES, exclude="split", **options), expected)
