"""Each plot draws the estimates of its fit, and rejects input that it cannot show."""

import sys

import numpy as np
import pytest

import pandas_capm as capm
from tests.support.data import as_long, assert_close, fit_slope, simulate_factors, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(missing_fraction=0.05)
RETURNS["s0"] = RETURNS["s0"].fillna(0)  # The long table then has every date.
FACTORS = simulate_factors(MARKET)
EXPECTED_BETAS = [fit_slope(RETURNS[name], MARKET) for name in RETURNS]


@pytest.fixture(params=["wide", "long"])
def accessor(request):
    """The same returns and market, in each layout."""
    if request.param == "wide":
        return RETURNS.assign(mkt=MARKET).capm
    return as_long(RETURNS, MARKET).capm.panel("id", "date", "ret")


def compute_line_slope(line):
    x, y = line.get_data()
    return np.diff(y) / np.diff(x)


def get_last_values(lines):
    return [line.get_ydata()[-1] for line in lines]


def test_regression_line_has_the_slope_beta(accessor):
    ax = accessor.fit().plot("scatter", "s1")
    assert_close(compute_line_slope(ax.lines[-1]), EXPECTED_BETAS[1])


def test_residual_plot_has_one_point_per_observation(accessor):
    points = accessor.fit().plot("residuals", "s1").collections[0].get_offsets()
    residuals = np.ma.compress_rows(np.ma.masked_invalid(points))[:, 1]
    assert len(residuals) == RETURNS["s1"].count()
    assert_close(residuals.sum(), 0)


@pytest.mark.parametrize("method", ["ols", "blume", "huber", "downside"])
def test_security_market_line_shows_each_beta_and_mean_excess_return(accessor, method):
    fit = accessor.fit(rf=1e-4, method=method)
    betas, mean_returns = fit.plot().collections[-1].get_offsets().T
    assert_close(betas, fit.beta())
    assert_close(mean_returns, RETURNS.mean() - 1e-4)


def test_distance_from_security_market_line_equals_alpha_on_common_dates():
    returns, market = simulate_returns(120, 5)
    returns.iloc[:30] = np.nan
    fit = returns.capm.fit(market)
    ax = fit.plot()
    betas, mean_returns = ax.collections[-1].get_offsets().T
    assert_close(mean_returns - betas * compute_line_slope(ax.lines[0]), fit.alpha())
    assert ax.get_title() == "Security market line"


def test_regression_line_of_a_factor_model_fits_the_plotted_points(accessor):
    ax = accessor.fit(factors=FACTORS).plot("scatter", "s1")
    x, y = np.ma.compress_rows(np.ma.masked_invalid(ax.collections[0].get_offsets())).T
    line_x, line_y = ax.lines[-1].get_data()
    assert_close(line_y, np.polyval(np.polyfit(x, y, 1), line_x))


def test_rolling_plot_without_standard_errors_mentions_no_band():
    ax = RETURNS.capm.rolling(60).plot(MARKET, method="scholes-williams")
    assert ax.get_title() == "Rolling beta (scholes-williams)"


def test_security_market_line_plot_includes_the_cross_sectional_fit():
    returns, market = simulate_returns(120, 5)
    ax = returns.capm.fit(market).plot()
    expected_slope = fit_slope(returns.mean(), returns.apply(fit_slope, x=market))
    assert_close(compute_line_slope(ax.lines[1]), expected_slope)


def test_security_market_line_labels_do_not_overlap():
    returns, market = simulate_returns(120, 50)
    texts = returns.capm.fit(market).plot().texts
    boxes = [label.get_window_extent() for label in texts if label.get_text()]
    assert len(boxes) > 20
    # Each box overlaps only itself.
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_scatter_plot_requires_one_asset():
    with expect_error(subject="kind", contains=["3"], fixes=[("asset", "s0")]):
        RETURNS.capm.fit(MARKET).plot("scatter")


def test_security_market_line_rejects_an_asset():
    with expect_error(subject="asset", fixes=[("asset", None)]):
        RETURNS.capm.fit(MARKET).plot("sml", "s0")


def test_rolling_plot_has_one_line_and_band_per_asset(accessor):
    ax = accessor.expanding(60).plot()
    _, legend_labels = ax.get_legend_handles_labels()
    assert_close(get_last_values(ax.lines[:3]), EXPECTED_BETAS)
    assert len(ax.collections) == 3
    assert legend_labels == list(RETURNS)


def test_rolling_plot_of_one_asset_shows_all_loadings():
    estimates = RETURNS.capm.fit(MARKET, factors=FACTORS).coefficients()["estimate"]
    ax = RETURNS["s0"].capm.expanding(60).plot(MARKET, factors=FACTORS)
    assert_close(get_last_values(ax.lines[:3]), estimates["s0"].drop("alpha"))


def test_rolling_plot_shows_the_selected_term():
    estimates = RETURNS.capm.fit(MARKET, factors=FACTORS).coefficients()["estimate"]
    ax = RETURNS.capm.expanding(60).plot(MARKET, factors=FACTORS, term="HML")
    assert_close(get_last_values(ax.lines[:3]), estimates.xs("HML", level="term"))


def test_event_plot_shows_the_mean_car():
    events = RETURNS["s0"].capm.events(MARKET.index[[200, 250]], MARKET)
    assert_close(events.plot().lines[0].get_ydata(), events.abnormal.mean().cumsum())


def test_cost_plot_shows_every_iteration():
    descent = capm.gradient_descent(MARKET, RETURNS["s0"])
    assert_close(capm.plot_costs(descent).lines[0].get_ydata(), descent.costs)


def test_sensitivity_heat_map_starts_with_the_one_year_daily_beta():
    ax = capm.plot_sensitivity(RETURNS["s0"].capm.sensitivity(MARKET))
    assert_close(ax.images[0].get_array()[0, 0], fit_slope(RETURNS["s0"][-252:], MARKET))


def test_sensitivity_heat_map_requires_one_asset():
    with expect_error(subject="table", contains=["3"]):
        capm.plot_sensitivity(RETURNS.capm.sensitivity(MARKET))


def test_dollar_signs_in_asset_names_are_escaped():
    ax = RETURNS["s0"].rename("US$ to A$").capm.fit(MARKET).plot()
    assert r"US\$ to A\$" in ax.get_title()


def test_missing_matplotlib_raises_an_error_with_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with expect_error(contains=["pip install matplotlib"]):
        RETURNS.capm.fit(MARKET).plot()
