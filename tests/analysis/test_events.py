"""Event studies, against a regression with one dummy variable per day of the event window.

CAR is the cumulative abnormal return over the event window.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from tests.support.data import (
    as_long,
    as_prices,
    assert_close,
    read_panel_prices,
    simulate_factors,
    simulate_rates,
    simulate_returns,
)
from tests.support.diagnostics import expect_error, expect_warning

RETURNS, MARKET = simulate_returns(500, 6, missing_fraction=0.01)
RF, FACTORS = simulate_rates(MARKET), simulate_factors(MARKET)
DATES = MARKET.index
WINDOW_OPTIONS = {"estimation": (-100, -6), "window": (-2, 3)}


class ReferenceEvent(NamedTuple):
    car: float = np.nan
    car_se: float = np.nan
    residual_df: float = np.nan
    estimation_residuals: pd.Series | None = None


def fit_reference_event(asset_name, date, factors=None, returns=RETURNS):
    """Estimate one event with `WINDOW_OPTIONS`. The result is NaN if there are too few returns."""
    event_row = DATES.searchsorted(date)
    estimation_dates = DATES[max(event_row - 100, 0) : max(event_row - 5, 0)]
    window_dates = DATES[event_row - 2 : event_row + 4]
    response = (returns[asset_name] - RF)[estimation_dates.append(window_dates)]
    if response[window_dates].count() < 6 or response[estimation_dates].count() < 47:
        return ReferenceEvent()
    regressors = sm.add_constant(pd.concat([MARKET - RF, factors], axis=1).loc[response.index])
    dummies = pd.DataFrame(np.eye(6), window_dates, list("abcdef"))
    design = regressors.join(dummies.reindex(response.index, fill_value=0))
    fit = sm.OLS(response, design, missing="drop").fit()
    dummy_sum = fit.t_test(np.concatenate([np.zeros(regressors.shape[1]), np.ones(6)]))
    return ReferenceEvent(
        dummy_sum.effect[0], dummy_sum.sd[0, 0], fit.df_resid, fit.resid.drop(window_dates)
    )


def generate_events(seed, event_count=40):
    """Return random events. Some fall on weekends or outside the sample."""
    rng = np.random.default_rng(seed)
    dates = DATES[0] + pd.to_timedelta(rng.integers(-10, 720, event_count), "D")
    return pd.DataFrame({"asset": rng.choice(RETURNS.columns, event_count), "date": dates})


@pytest.mark.parametrize("seed", range(4))
def test_cars_match_the_dummy_regression_in_every_layout(seed):
    events = generate_events(seed).sample(frac=1, random_state=0)
    factors = FACTORS if seed % 2 else None
    references = [fit_reference_event(name, date, factors) for name, date in events.to_numpy()]
    car, car_se, residual_df = np.array([reference[:3] for reference in references]).T
    p_values = 2 * stats.t.sf(np.abs(car / car_se), residual_df)
    expected = np.column_stack([car, car_se, car / car_se, p_values])
    assert 20 < np.isfinite(car).sum() < 40

    shuffled_table = as_long(RETURNS, MARKET).sample(frac=1, random_state=0)
    table_with_nan = as_long(RETURNS, MARKET, keep_missing=True).drop(columns="mkt")
    for accessor, market in (
        (RETURNS.capm, MARKET),
        (shuffled_table.capm.panel("id", "date", "ret"), "mkt"),
        (table_with_nan.capm.panel("id", "date", "ret"), MARKET),
    ):
        with expect_warning(contains=[f"{np.isnan(car).sum()} of 40", "CAR"]):
            study = accessor.events(events, market, RF, factors=factors, **WINDOW_OPTIONS)
        assert_close(study.cars[["car", "se", "t", "p"]], expected)
        assert_close(study.abnormal.sum(axis=1, min_count=1), car)
        assert study.cars.index.equals(events.index)
        assert study.cars["note"][np.isnan(car)].ne("").all()


def test_cars_match_reference_values_for_nflx_and_amzn():
    prices, market_prices = read_panel_prices("sp500_2013_2018")
    events = [("NFLX", "2014-10-16"), ("AMZN", "2015-04-24")]
    cars = prices.capm.events(events, market_prices, units="prices").cars
    expected = [[-0.214910, 0.042048], [0.125586, 0.032380]]
    assert_close(cars[["car", "se"]], expected, rtol=0, atol=5e-7)


def test_cross_event_statistics_adjust_for_overlapping_windows():
    returns, _ = simulate_returns(500, 6)
    common_shock = np.random.default_rng(5).normal(0, 0.01, 500)
    returns = returns.add(common_shock, axis=0)
    event_rows = np.array([200, 200, 200, 202, 300, 400])
    events = list(zip(returns.columns, DATES[event_rows], strict=True))
    references = [fit_reference_event(name, date, returns=returns) for name, date in events]
    car, car_se, residual_df = np.array([reference[:3] for reference in references]).T
    study = returns.capm.events(events, MARKET, RF, **WINDOW_OPTIONS)
    summary = study.summary()

    # The cross-sectional t test, Patell's test and the Boehmer-Musumeci-Poulsen test.
    t_test = stats.ttest_1samp(car, 0)
    patell_z = (car / car_se).sum() / (residual_df / (residual_df - 2)).sum() ** 0.5
    bmp_test = stats.ttest_1samp(car / car_se, 0)
    expected = [t_test[:2], [patell_z, 2 * stats.norm.sf(abs(patell_z))], bmp_test[:2]]
    assert_close(summary[["statistic", "p"]][:3], expected)

    # The last test adjusts for the residual correlation, weighted by the overlap of the windows.
    overlap_fractions = np.maximum(1 - np.abs(event_rows - event_rows[:, None]) / 6, 0)
    residuals = pd.concat([event.estimation_residuals for event in references], axis=1, sort=True)
    correlations = (residuals.corr().fillna(0) * overlap_fractions).to_numpy()
    mean_correlation = correlations[np.triu_indices(6, 1)].mean()
    se_inflation = ((1 + 5 * mean_correlation) / (1 - mean_correlation)) ** 0.5
    assert se_inflation > 1.4
    assert_close(summary["statistic"].iloc[3], bmp_test.statistic / se_inflation, rtol=0.01)
    margin = stats.t.isf(0.025, 5) * stats.sem(car) * se_inflation
    assert_close(study.path().iloc[-1] - car.mean(), [0, -margin, margin], rtol=0.01)


def test_same_date_adjustment_is_exact_and_a_single_event_uses_its_own_standard_error():
    returns, _ = simulate_returns(500, 6)
    event_date = DATES[200]
    references = [fit_reference_event(name, event_date, returns=returns) for name in returns]
    residuals = pd.concat([reference.estimation_residuals for reference in references], axis=1)
    mean_correlation = residuals.corr().to_numpy()[np.triu_indices(6, 1)].mean()
    adjustment = ((1 - mean_correlation) / (1 + 5 * mean_correlation)) ** 0.5
    events = [(name, event_date) for name in returns]
    statistics = returns.capm.events(events, MARKET, RF, **WINDOW_OPTIONS).summary()["statistic"]
    assert_close(statistics.iloc[3], statistics["bmp"] * adjustment)

    reference = references[0]
    margin = stats.t.isf(0.025, reference.residual_df) * reference.car_se
    path = returns["s0"].capm.events(event_date, MARKET, RF, **WINDOW_OPTIONS).path()
    assert_close(path.iloc[-1], reference.car + np.array([0, -margin, margin]))


def test_all_nan_rows_are_non_trading_days():
    returns, market = simulate_returns(400, 2)
    holiday = returns.index[300]
    events = [("s0", holiday)]
    expected = returns.drop(holiday).capm.events(events, market.drop(holiday)).cars
    assert expected["day0"][0] == returns.index[301]
    for freq in ("B", "D"):
        padded_returns = returns.assign(mkt=market).drop(holiday).asfreq(freq)
        actual = padded_returns.capm.events(events).cars
        pd.testing.assert_frame_equal(actual, expected, check_dtype=False)

    # If only the market is missing, the date is a trading day without an abnormal return.
    cars = returns.capm.events(events, market.mask(market.index == holiday)).cars
    assert "market" in cars["note"][0]

    # pct_change() across a NaN price also loses the next return, so there is no CAR.
    padded_prices = as_prices(returns.assign(mkt=market)).drop(holiday).asfreq("B")
    assert padded_prices.pct_change(fill_method=None).capm.events(events).cars["car"].isna().all()


@pytest.mark.parametrize("freq", ["W-FRI", "W-SUN"])
def test_weekend_event_belongs_to_the_next_week(freq):
    weekly_prices = as_prices(RETURNS.fillna(0).assign(mkt=MARKET)).resample(freq).last()
    saturday_of_week_9 = "2016-03-05"
    events = [("s0", saturday_of_week_9)]
    study = weekly_prices.capm.events(events, units="prices", estimation=(-52, -3))
    assert study.cars["day0"][0].isocalendar().week == 10


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_event_tolerates_one_absent_market_price_but_not_three(layout):
    prices, market_prices = map(as_prices, simulate_returns(500, 2))
    if layout == "wide":
        accessor = prices.capm
    else:
        accessor = (
            as_long(prices, market_prices).drop(columns="mkt").capm.panel("id", "date", "ret")
        )
    events = [("s1", date) for date in DATES[[300, 350, 400]]]
    incomplete_market = market_prices.drop(DATES[[300, 350, 351, 352]])
    cars = accessor.events(events, incomplete_market, units="prices").cars
    assert cars["car"].isna().tolist() == [False, True, False]
    assert ["market" in note for note in cars["note"]] == [True, True, False]


def test_possible_split_is_kept_in_an_event_window_and_excluded_from_an_estimation_period():
    returns, market = simulate_returns(900, 2)
    prices, market_prices = as_prices(returns), as_prices(market)
    events = [("s0", date) for date in returns.index[[280, 400, 500, 800]]]
    prices.iloc[400:, 0] /= 4
    with expect_warning(kind="split"):
        cars = prices.capm.events(events, market_prices, units="prices").cars
    kept_cars = prices.capm.events(events, market_prices, units="prices", accept="split").cars
    masked_returns = returns.copy()
    masked_returns.iloc[400, 0] = np.nan
    expected = masked_returns[1:].capm.events(events, market).cars["car"].fillna(kept_cars["car"])
    assert_close(cars["car"], expected)
    assert cars["car"][1] < -0.7
    assert cars["note"].str.contains("split").tolist() == [False, True, True, False]


def test_no_car_after_a_change_of_scale_offers_the_fixes_of_the_finding():
    prices = as_prices(RETURNS["s0"].fillna(0))
    prices[DATES[300] :] /= 100
    with expect_error(kind="scale"):
        prices.capm.events(DATES[[400]], as_prices(MARKET), units="prices").summary()


@pytest.mark.parametrize(("window", "estimation"), [(None, (-61, -2)), ((-6, 6), (-66, -7))])
def test_monthly_returns_are_estimated_on_the_five_years_before_the_window(window, estimation):
    returns, market = simulate_returns(100, 1, freq="ME")
    accessor, table = returns["s0"].capm, [returns.index[80]]
    actual = accessor.events(table, market, window=window).cars
    assert actual["n"].tolist() == [60]
    assert actual.equals(accessor.events(table, market, window=window, estimation=estimation).cars)
