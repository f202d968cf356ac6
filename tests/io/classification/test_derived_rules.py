"""Working columns are recognized by their values, whatever their headings say."""

import numpy as np
import pandas as pd
import pytest

from pandas_capm import excel, read_prices, read_returns
from tests.support.data import as_prices, simulate_returns
from tests.support.sample_files import assert_frame_values, to_rows

pytestmark = pytest.mark.filterwarnings("error::pandas_capm.CapmWarning")

ASSET_RETURNS, MARKET_RETURNS = simulate_returns(300, 2)
RETURNS = ASSET_RETURNS.set_axis(["AAA", "BBB"], axis=1).assign(MKT=MARKET_RETURNS).round(6)
PRICES = as_prices(RETURNS).mul([0.4, 2, 30]).round(2)
CLOSE, STOCK, MARKET = PRICES["AAA"], RETURNS["AAA"], RETURNS["MKT"]
SLOPE, INTERCEPT = np.polyfit(MARKET, STOCK, 1)

FROM_PRICES = {
    "moving average": CLOSE.rolling(50).mean(),
    "short moving average": CLOSE.rolling(5).mean(),
    "moving average filled backward": CLOSE[::-1].rolling(20).mean()[::-1],
    "exponential average": CLOSE.ewm(span=20).mean(),
    "running maximum": CLOSE.cummax(),
    "running minimum": CLOSE.cummin(),
    "rolling maximum": CLOSE.rolling(60).max(),
    "logarithm": np.log(CLOSE),
    "base-10 logarithm": np.log10(PRICES["MKT"]),
    "price relative": CLOSE / CLOSE.shift(),
    "change": CLOSE.diff(),
    "gain": CLOSE / CLOSE.iloc[100] - 1,
    "drawdown": CLOSE / CLOSE.cummax() - 1,
}
FROM_RETURNS = {
    "square": STOCK**2,
    "growth factor": 1 + STOCK,
    "compounded return": (1 + STOCK).cumprod() - 1,
    "summed return": STOCK.cumsum(),
}
HINTED_FROM_PRICES = {
    "AAA rebased": 100 * CLOSE / CLOSE.iloc[0],
    "Average": PRICES.mean(axis=1),
    "Lagged price": CLOSE.shift(),
    "SMA 2": CLOSE.rolling(2).mean(),
    "MA20": (1.1 * CLOSE).rolling(20).mean(),
    "30d vol": STOCK.rolling(30).std() * 16,
    "Rolling beta": STOCK.rolling(60).cov(MARKET) / MARKET.rolling(60).var(),
}
HINTED_FROM_RETURNS = {
    "Residual": STOCK - INTERCEPT - SLOPE * MARKET,
    "Abnormal return": 100 * (STOCK - MARKET),
    "Predicted": INTERCEPT + SLOPE * MARKET,
    "Deviation": STOCK - STOCK.mean(),
    "Mean": 0 * STOCK + STOCK.mean(),
    "(x - m) * (y - n)": (STOCK - STOCK.mean()) * (MARKET - MARKET.mean()),
    "Growth of $1": (1 + STOCK).cumprod(),
}


def assert_column_is_skipped(read, frame, heading, values, write_rows):
    actual = read(write_rows(to_rows(frame.assign(**{heading: values.round(9)}))))
    assert_frame_values(actual, frame)
    assert repr(heading) in actual.attrs["set_aside"]


@pytest.mark.parametrize("heading", ["ZZZ", "Helper"])
@pytest.mark.parametrize("formula", FROM_PRICES)
def test_function_of_prices_is_skipped_under_any_heading(formula, heading, write_rows):
    assert_column_is_skipped(read_prices, PRICES, heading, FROM_PRICES[formula], write_rows)


@pytest.mark.parametrize("formula", FROM_RETURNS)
def test_function_of_returns_is_skipped_under_any_heading(formula, write_rows):
    assert_column_is_skipped(read_returns, RETURNS, "ZZZ", FROM_RETURNS[formula], write_rows)


@pytest.mark.parametrize("heading", HINTED_FROM_PRICES)
def test_hinted_function_of_prices_is_skipped(heading, write_rows):
    assert_column_is_skipped(read_prices, PRICES, heading, HINTED_FROM_PRICES[heading], write_rows)


@pytest.mark.parametrize("heading", HINTED_FROM_RETURNS)
def test_hinted_function_of_returns_is_skipped(heading, write_rows):
    values = HINTED_FROM_RETURNS[heading]
    assert_column_is_skipped(read_returns, RETURNS, heading, values, write_rows)


@pytest.mark.parametrize("heading", [*HINTED_FROM_PRICES, "Residual", "Predicted", "x * y"])
def test_heading_alone_does_not_skip_a_series(heading, write_rows):
    for read, frame in ((read_prices, PRICES), (read_returns, RETURNS)):
        renamed = frame.rename(columns={"BBB": heading})
        assert_frame_values(read(write_rows(to_rows(renamed))), renamed)


def test_smooth_stale_and_similar_assets_are_kept(write_rows):
    frame = PRICES.assign(
        Cash=(100 * 1.0002 ** np.arange(len(PRICES))).round(4),
        Illiquid=PRICES["BBB"].iloc[::9].reindex(PRICES.index).ffill() * 0.9,
        ClassB=(1.5 * CLOSE).round(2),
        Portfolio=PRICES.mean(axis=1).round(2),
    ).round(4)
    assert_frame_values(read_prices(write_rows(to_rows(frame))), frame)


def test_skipped_column_can_be_requested(write_rows):
    path = write_rows(to_rows(PRICES.assign(Peak=CLOSE.cummax())))
    assert_frame_values(read_prices(path, column="Peak"), {"Peak": CLOSE.cummax()})


def test_spill_has_a_cell_for_each_input_column():
    volumes = np.random.default_rng(0).integers(10**5, 10**7, len(PRICES))
    table = pd.DataFrame(
        {"AAA": CLOSE, "Volume": volumes, "BBB": PRICES["BBB"], "Peak": CLOSE.cummax()}
    )
    (cells,) = excel.CAPM_PRICE_BETA(to_rows(table), to_rows(PRICES["MKT"]))
    returns = PRICES.pct_change().dropna()
    assert cells[::2] == pytest.approx(np.polyfit(returns["MKT"], returns[["AAA", "BBB"]], 1)[0])
    assert [cell[0] for cell in cells[1::2]] == ["#", "#"]


def test_frozen_returns_are_not_a_moving_average(write_rows):
    returns = RETURNS.assign(AAA=STOCK.mask(STOCK.index > STOCK.index[200], 0))
    assert_frame_values(read_returns(write_rows(to_rows(returns))), returns)


@pytest.mark.parametrize("names", [["AAA", "BBB", "CCC"], ["Alder", "Birch", "Cedar"]])
def test_short_histories_of_similar_prices_are_kept(names, write_rows):
    for seed in range(60):
        returns = np.random.default_rng(seed).normal(0, 0.01, (24, 3))
        prices = pd.DataFrame(100 * (1 + returns).cumprod(axis=0), PRICES.index[:24], names).round(
            2
        )
        assert_frame_values(read_prices(write_rows(to_rows(prices))), prices)
