"""The text of each plot states its units, stays inside the figure, and covers no data."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import pandas_capm as capm
from tests.support.data import assert_close, simulate_returns

RETURNS, MARKET = simulate_returns(300, 8)
LONG_NAME = " International Consolidated Holdings Group plc, Class A Ordinary Shares (USD)"
LONG_RETURNS = RETURNS.add_suffix(LONG_NAME)
LONG_STOCK = LONG_RETURNS.iloc[:, 0]
LONG_MARKET = MARKET.rename(f"Index of{LONG_NAME}")

PLOTS_WITH_LEGEND = {
    "rolling": lambda ax: LONG_RETURNS.capm.rolling(60).plot(LONG_MARKET, ax=ax),
    "sml": lambda ax: LONG_RETURNS.capm.fit(LONG_MARKET).plot(ax=ax),
}
PLOTS = {
    **PLOTS_WITH_LEGEND,
    "scatter": lambda ax: LONG_STOCK.capm.fit(LONG_MARKET).plot(ax=ax),
    "residuals": lambda ax: LONG_STOCK.capm.fit(LONG_MARKET).plot("residuals", ax=ax),
    "sensitivity": lambda ax: capm.plot_sensitivity(LONG_STOCK.capm.sensitivity(LONG_MARKET), ax),
}


def is_inside(box, outer_box):
    return outer_box.contains(*box.min) and outer_box.contains(*box.max)


@pytest.mark.parametrize("plot_name", PLOTS)
def test_long_names_are_not_clipped(plot_name):
    ax = PLOTS[plot_name](None)
    ax.figure.draw_without_rendering()
    for text in [ax.title, ax.xaxis.label, ax.yaxis.label]:
        assert not text.get_text() or is_inside(text.get_window_extent(), ax.figure.bbox)
    assert ax.bbox.width > 0.75 * ax.figure.bbox.width


@pytest.mark.parametrize("has_own_axes", [False, True])
@pytest.mark.parametrize("plot_name", PLOTS_WITH_LEGEND)
def test_legend_is_inside_the_axes_and_above_the_data(plot_name, has_own_axes):
    ax = PLOTS[plot_name](plt.subplots()[1] if has_own_axes else None)
    ax.figure.draw_without_rendering()
    legend_box = ax.get_legend().get_window_extent()
    y_values = [line.get_ydata() for line in ax.lines]
    y_values += [markers.get_offsets()[:, 1] for markers in ax.collections]
    _, data_top = ax.transData.transform((0, np.nanmax(np.concatenate(y_values))))
    assert is_inside(legend_box, ax.bbox)
    assert legend_box.y0 > data_top


def test_names_that_differ_only_in_the_middle_are_not_shortened():
    names = [LONG_NAME, LONG_NAME.replace("Class A", "Class B")]
    ax = RETURNS.iloc[:, :2].set_axis(names, axis=1).capm.rolling(60).plot(MARKET)
    assert ax.get_legend_handles_labels()[1] == names


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Mean return per day"),
        ({"rf": 1e-4}, "Mean excess return per day"),
        ({"excess": True}, "Mean excess return per day"),
        ({"freq": "W", "rf_annual": 0.03}, "Mean excess return per week"),
    ],
)
def test_axis_label_names_the_return_and_its_period(options, expected):
    assert RETURNS.capm.fit(MARKET, **options).plot().get_ylabel() == expected


@pytest.mark.parametrize(("scale", "units"), [(1, "decimal"), (100, "percent")])
def test_residuals_match_statsmodels_and_are_labeled_in_percent(scale, units):
    ax = (scale * RETURNS["s0"]).capm.fit(scale * MARKET, units=units).plot("residuals")
    expected = sm.OLS(RETURNS["s0"], sm.add_constant(MARKET)).fit().resid
    assert_close(ax.collections[0].get_offsets()[:, 1], scale * expected)
    assert float(ax.yaxis.get_major_formatter()(0.02 * scale).removesuffix("%")) == 2


def test_scatter_title_of_an_asset_without_a_beta_says_so():
    ax = RETURNS.assign(s0=np.nan).capm.fit(MARKET).plot(asset="s0")
    assert ax.get_title().startswith("s0: no beta")


def get_x_tick_texts(ax):
    ax.figure.draw_without_rendering()
    return [label.get_text() for label in ax.get_xticklabels()]


@pytest.mark.parametrize("plot_name", ["rolling", "residuals"])
def test_times_are_labeled_in_the_time_zone_of_the_data(plot_name):
    times = pd.date_range("2024-01-02 09:30", periods=300, freq="min", tz="America/New_York")
    stock, market = RETURNS["s0"].set_axis(times), MARKET.set_axis(times)
    if plot_name == "rolling":
        ax = stock.capm.rolling(30).plot(market)
    else:
        ax = stock.capm.fit(market).plot("residuals")
    assert "11:00" in get_x_tick_texts(ax)


def test_dates_stay_correct_on_axes_that_pandas_drew_on():
    returns, market = simulate_returns(60, 1, freq="ME")
    ax = returns["s0"].capm.rolling(24).plot(market, ax=market.plot())
    assert "2017" in get_x_tick_texts(ax)
