"""Seeded random combinations of simulated data and options, for the tests in tests/rules."""

import os
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import pandas_capm as capm

# The number of seeds for each property test. Raise CAPM_CASES for a longer search.
CASE_COUNT = int(os.environ.get("CAPM_CASES", "240"))
# The seeds from this one on are marked as slow.
QUICK_CASE_COUNT = 32
RESULT_COLUMNS = ["beta", "beta_se", "alpha", "alpha_se", "r2", "n"]
METHODS = [
    "blume",
    "vasicek",
    "dimson",
    "scholes-williams",
    "welch",
    "upside",
    "downside",
    "huber",
]
# For each value of `units`, a function that converts prices to those units.
PRICE_CONVERTERS = {
    "decimal": lambda prices: prices.pct_change().iloc[1:],
    "percent": lambda prices: 100 * prices.pct_change().iloc[1:],
    "log": lambda prices: np.log(prices).diff().iloc[1:],
    "prices": lambda prices: prices,
}


@dataclass
class Case:
    """The data and the arguments of one call to `summary`."""

    assets: dict  # A Series for each asset name. Their dates may differ.
    market: pd.Series
    rf: object
    options: dict
    window: tuple | None  # A window method's name and its arguments, such as ("rolling", 12).

    def run_summary(self, accessor, market=None, rf=None):
        """Return the `RESULT_COLUMNS` of the summary, or the CapmError if the call raises one.

        The result is indexed by asset, and also by date if the case has a window.
        `market` and `rf` override those of the case.
        """
        if self.window:
            method_name, *window_arguments = self.window
            accessor = getattr(accessor, method_name)(*window_arguments)
        if market is None:
            market = self.market
        if rf is None:
            rf = self.rf
        try:
            with warnings.catch_warnings(action="ignore", category=capm.CapmWarning):
                return accessor.summary(market, rf, **self.options)[RESULT_COLUMNS]
        except capm.CapmError as error:
            return error

    def to_wide_table(self):
        return pd.concat(self.assets, axis=1, sort=True).rename_axis("date")

    def to_long_table(self, seed=0):
        """Return the assets as a long table, with shuffled rows if `seed` is odd."""
        table = pd.concat(self.assets, names=["id", "date"]).rename("ret").reset_index()
        if seed % 2:
            return table.sample(frac=1, random_state=seed)
        return table

    def to_panel(self, seed=0):
        """Return the panel accessor of `to_long_table(seed)`."""
        return build_panel(self.to_long_table(seed))

    def with_shared_dates(self):
        """Reindex each asset to the union of the assets' dates, so absent rows become NaN."""
        return replace(self, assets=dict(self.to_wide_table().items()))

    def map_series(self, transform):
        """Apply `transform` to every Series in the case, including `rf` and `rf_annual`."""

        def transform_if_series(value):
            return transform(value) if isinstance(value, pd.Series) else value

        assets = {name: transform(series) for name, series in self.assets.items()}
        options = {name: transform_if_series(value) for name, value in self.options.items()}
        rf = transform_if_series(self.rf)
        return Case(assets, transform(self.market), rf, options, self.window)


def build_panel(long_table):
    return long_table.capm.panel(asset="id", date="date", returns="ret")


def generate_case(seed, *, with_anomalies=True):
    """Generate three assets, a market and the options of a call.

    Every value comes from one generator, so adding or reordering a draw changes every case.
    """
    rng = np.random.default_rng(seed)

    def draw_choice(*choices):
        return choices[rng.integers(len(choices))]

    def draw_bool(probability):
        return rng.random() < probability

    is_monthly = draw_bool(0.15)
    if is_monthly:
        freq = draw_choice(None, None, "Q")
        row_count = 80
    else:
        freq = draw_choice(None, None, None, "W", "W-WED", "M")
        row_count = {None: 140, "M": 420}.get(freq, 240)
    first_date = pd.Timestamp("2015-01-01") + pd.Timedelta(days=int(rng.integers(400)))
    dates = pd.date_range(
        first_date, periods=row_count, freq="BME" if is_monthly else "B", name="date"
    )
    volatility = 0.04 if is_monthly else 0.01
    market_returns = rng.normal(volatility / 20, volatility, row_count)
    asset_units = draw_choice("decimal", "decimal", "percent", "log", "prices", "prices")
    market_units = draw_choice("decimal", "percent", "prices") if draw_bool(0.2) else asset_units

    def build_series(returns, units, holiday_fraction, missing_fraction):
        """Convert `returns` to `units`. A holiday is an absent row; a missing value is NaN."""
        prices = pd.Series(50 * np.cumprod(1 + returns), dates)
        series = PRICE_CONVERTERS[units](prices[rng.random(row_count) >= holiday_fraction])
        return series.mask(rng.random(len(series)) < missing_fraction)

    market = build_series(
        market_returns,
        market_units,
        holiday_fraction=draw_choice(0, 0, 0.02),
        missing_fraction=draw_choice(0, 0, 0.01),
    ).rename("index")
    assets = {}
    for name, beta in zip("ABC", (1.4, 0.9, 0.6), strict=True):
        returns = beta * market_returns + rng.normal(0, 0.7 * volatility, row_count)
        if with_anomalies and draw_bool(0.12):
            anomaly_row = int(rng.integers(10, row_count - 40))
            # An unadjusted split, a temporary change of price scale, or a frozen price.
            anomaly = draw_choice([-0.5], [-0.99, 0.01, 99], [0.0] * 35)
            returns[anomaly_row : anomaly_row + len(anomaly)] = anomaly
        series = build_series(
            returns,
            asset_units,
            holiday_fraction=draw_choice(0, 0, 0.03, 0.03, 0.25),
            missing_fraction=draw_choice(0, 0, 0.01),
        )
        start_row = draw_choice(0, 0, row_count // 6)
        stop_row = draw_choice(None, None, None, -row_count // 8)
        assets[name] = series.iloc[start_row:stop_row]

    options = {"freq": freq, "unmatched": draw_choice(None, None, "drop", "compound", "pair")}
    if market_units != asset_units:
        options["units"] = {"assets": asset_units, "market": market_units}
    elif asset_units != "decimal":
        options["units"] = asset_units

    annual_rates = pd.Series(rng.uniform(0.02, 0.04, row_count), dates)
    periodic_rates = annual_rates / (12 if is_monthly else 252)
    if market_units == "percent":
        periodic_rates *= 100
    rf = draw_choice(None, None, float(periodic_rates.iloc[0]), periodic_rates)
    if rf is None:
        quote_dates = pd.date_range("2014-10", periods=400, freq="W")
        annual_quotes = pd.Series(np.linspace(0.01, 0.05, 400), quote_dates)
        options["rf_annual"] = draw_choice(None, 0.03, annual_quotes)

    if draw_bool(0.4):
        last_date = dates[int(row_count * rng.uniform(0.6, 0.99))]
        options["as_of"] = last_date + pd.Timedelta(days=draw_choice(0, 1))
    if draw_bool(0.2):
        options["start"] = dates[int(row_count * rng.uniform(0, 0.3))]
    if draw_bool(0.5):
        options["method"] = draw_choice(*METHODS)
        options["prior"] = (1.0, 0.4) if options["method"] == "vasicek" else None
    elif draw_bool(0.3):
        options["cov"] = draw_choice("hc1", "hc3", "newey-west")
    if with_anomalies and draw_bool(0.3):
        options |= draw_choice({"exclude": ["split", "scale", "frozen"]}, {"accept": "all"})

    if is_monthly:
        window_duration = "3Y"
    elif freq:
        window_duration = "8M"
    else:
        window_duration = "2M"
    windows = [("rolling", 12), ("rolling", window_duration), ("expanding", 6), ("ewm", 9)]
    window = draw_choice(None, None, None, *windows)
    if window is None and freq and not options.get("method") and draw_bool(0.4):
        options |= {"preset": f"{4 if is_monthly else 1}Y {freq} adjusted", "min_obs": 8}
    if freq and draw_bool(0.3):
        options["period_close"] = "own"
    return Case(assets, market, rf, options, window)


def is_error(result):
    return isinstance(result, capm.CapmError)


def select_asset_rows(result, asset_name):
    """Return the rows of a `run_summary` result where the asset has a beta; none for an error."""
    if is_error(result) or asset_name not in result.index.get_level_values(0):
        return pd.DataFrame(columns=RESULT_COLUMNS, dtype=float)
    rows = result.loc[asset_name] if result.index.nlevels > 1 else result.loc[[asset_name]]
    return rows.dropna(subset="beta")


def assert_same_estimates(left, right, asset_name, dates=None):
    """Assert that two `run_summary` results agree for one asset, on `dates` only if given."""
    left_rows = select_asset_rows(left, asset_name)
    right_rows = select_asset_rows(right, asset_name)
    if dates is not None:
        left_rows = left_rows[left_rows.index.isin(dates)]
        right_rows = right_rows[right_rows.index.isin(dates)]
    assert left_rows.index.tolist() == right_rows.index.tolist()
    np.testing.assert_allclose(
        left_rows.to_numpy(float), right_rows.to_numpy(float), rtol=1e-6, atol=1e-11
    )
