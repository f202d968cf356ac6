"""A rolling plot has the values of pandas and statsmodels, for any number of assets."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from matplotlib.dates import date2num
from statsmodels.regression.rolling import RollingOLS

from tests.support.data import as_long, assert_close, simulate_returns
from tests.support.diagnostics import expect_error

WINDOW = 60
RETURNS, MARKET = simulate_returns(200, 12)
EXPECTED_BETAS = RETURNS.rolling(WINDOW).cov(MARKET).div(MARKET.rolling(WINDOW).var(), axis=0)


def extract_band_bounds(band):
    """Return the lower and upper bounds of a shaded band, with a row for each x."""
    vertices = pd.DataFrame(band.get_paths()[0].vertices, columns=["x", "y"])
    return vertices.groupby("x")["y"].agg(["min", "max"])


def get_legend_texts(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_confidence_band_matches_statsmodels():
    ax = RETURNS["s0"].capm.rolling(WINDOW).plot(MARKET)
    fit = RollingOLS(RETURNS["s0"], sm.add_constant(MARKET), WINDOW).fit(use_t=True)
    expected = fit.conf_int().iloc[:, 2:].dropna()
    bounds = extract_band_bounds(ax.collections[0])
    assert_close(bounds.to_numpy(), expected.to_numpy())
    assert_close(bounds.index.to_numpy(), date2num(expected.index))


@pytest.mark.parametrize(("asset_count", "band_count"), [(1, 1), (3, 3), (4, 0), (10, 0)])
def test_each_asset_has_a_line_and_only_a_few_have_bands(asset_count, band_count):
    ax = RETURNS.iloc[:, :asset_count].capm.rolling(WINDOW).plot(MARKET)
    lines = ax.lines[:asset_count]
    betas = np.column_stack([line.get_ydata() for line in lines])
    assert_close(betas, EXPECTED_BETAS.to_numpy()[:, :asset_count])
    assert len({line.get_color() for line in lines}) == asset_count
    assert len(ax.collections) == band_count
    assert ("confidence" in ax.get_title()) == (band_count > 0)


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_many_assets_are_shown_as_percentiles(layout):
    accessor = RETURNS.assign(mkt=MARKET).capm
    if layout == "long":
        accessor = as_long(RETURNS, MARKET).capm.panel("id", "date", "ret")
    ax = accessor.rolling(WINDOW).plot()
    betas = EXPECTED_BETAS.dropna().to_numpy()
    assert ax.get_title() == "Rolling beta of 12 assets"
    assert_close(ax.lines[0].get_ydata()[WINDOW - 1 :], np.median(betas, axis=1))
    for band, percentiles in zip(ax.collections, [(25, 75), (5, 95)], strict=True):
        expected = np.percentile(betas, percentiles, axis=1).T
        assert_close(extract_band_bounds(band).to_numpy(), expected)


def test_single_window_has_a_marker_and_an_interval():
    ax = RETURNS["s0"][:WINDOW].capm.rolling(WINDOW).plot(MARKET)
    assert ax.lines[0].get_marker() == "o"
    assert len(ax.collections[-1].get_segments()) == 1


def test_fit_without_estimates_raises_an_error():
    with expect_error(contains=["no window has an estimate"]):
        RETURNS["s0"][: WINDOW - 1].capm.rolling(WINDOW).plot(MARKET)


def test_line_does_not_connect_a_long_gap_in_a_panel():
    returns = RETURNS[["s0", "s1"]].copy()
    returns.iloc[100:150, 1] = np.nan
    panel = as_long(returns, MARKET).dropna().capm.panel("id", "date", "ret")
    dates, betas = panel.expanding(20).plot().lines[1].get_data()
    assert pd.Timestamp(dates[100]) == MARKET.index[100]
    assert np.isnan(betas[99:102]).tolist() == [False, True, False]


def test_first_windows_of_an_expanding_fit_do_not_set_the_y_limits():
    ax = RETURNS["s0"].capm.expanding(3).plot(MARKET)
    bounds = extract_band_bounds(ax.collections[0])
    bottom, top = ax.get_ylim()
    assert top < bounds["max"].max()
    assert bottom < bounds["min"].iloc[10:].min() < bounds["max"].iloc[10:].max() < top


def test_second_plot_on_the_same_axes_keeps_the_first_visible():
    ax = (3 * RETURNS["s0"]).capm.rolling(WINDOW).plot(MARKET)
    RETURNS["s1"].capm.rolling(WINDOW).plot(MARKET, ax=ax)
    assert ax.get_ylim()[1] > 3 * EXPECTED_BETAS["s0"].max()
    assert get_legend_texts(ax) == ["s0", "s1"]


def test_y_limits_of_the_caller_are_kept():
    _, ax = plt.subplots()
    ax.set_ylim(0, 5)
    RETURNS["s0"].capm.rolling(WINDOW).plot(MARKET, ax=ax)
    assert ax.get_ylim() == (0, 5)


def test_legend_lists_every_asset_and_marks_those_without_estimates():
    returns = RETURNS[["s0"]].assign(_hedge=RETURNS["s1"], new=RETURNS["s2"][-5:])
    ax = returns.capm.rolling(WINDOW).plot(MARKET)
    assert get_legend_texts(ax) == ["s0", " _hedge", "new (no estimate)"]


@pytest.mark.parametrize(
    ("method_name", "arguments", "expected"),
    [
        ("rolling", {"window": 60}, "End of window (60 daily returns)"),
        ("rolling", {"window": "90D"}, "End of window (90D of daily returns)"),
        ("expanding", {}, "End of expanding window (daily returns)"),
        ("ewm", {"halflife": 20}, "End of window (daily returns, half-life 20 periods)"),
        ("ewm", {"halflife": "30D"}, "End of window (daily returns, half-life 30D)"),
    ],
)
def test_x_label_describes_the_window(method_name, arguments, expected):
    windows = getattr(RETURNS["s0"].capm, method_name)(**arguments)
    assert windows.plot(MARKET).get_xlabel() == expected
