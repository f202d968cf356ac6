"""A windowed result is the same with or without later rows, even if the data are faulty."""

import itertools
import warnings
import zlib

import numpy as np
import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.cases import build_panel
from tests.support.data import as_prices, assert_close, fit_slope, read_dated_csv, simulate_returns

ROW_COUNT = 500


def insert_values(*values):
    def corrupt(returns, row, rng):
        returns[row : row + len(values)] = values

    return corrupt


def insert_crash(returns, row, rng):
    returns[row : row + 5] = [-0.8, *rng.normal(0, 0.2, 4).clip(-0.4, 0.4)]


def insert_zeros(returns, row, rng):
    returns[row : row + rng.integers(5, 80)] = 0


def hold_cash_repeatedly(returns, row, rng):
    for start in range(row, len(returns), 40):
        returns[start : start + rng.integers(3, 25)] = 0


def trade_thinly(returns, row, rng):
    returns[row:][rng.random(len(returns) - row) < 0.6] = 0


def shift_later_rows(returns, row, rng):
    returns[row:] = returns[row - 1 : -1].copy()


def shift_earlier_rows(returns, row, rng):
    returns[:row] = returns[1 : row + 1].copy()


def alternate_between_two_prices(returns, row, rng):
    levels = np.where(rng.random(41) < 0.5, 1, rng.uniform(3, 9, 41))
    returns[row : row + 40] = levels[1:] / levels[:-1] - 1


def convert_later_rows_to_percent(returns, row, rng):
    returns[row:] *= 100


def convert_earlier_rows_to_percent(returns, row, rng):
    returns[:row] *= 100


PRICE_FAULTS = [
    insert_values(-0.5),
    insert_values(-0.99),
    insert_values(9, 0.01, -0.9),
    insert_values(-0.99, 0.01, 0.01, 99),
    insert_crash,
    insert_zeros,
    hold_cash_repeatedly,
    trade_thinly,
    shift_later_rows,
    shift_earlier_rows,
    alternate_between_two_prices,
]
RETURN_FAULTS = [
    *PRICE_FAULTS,
    insert_values(-1.5),
    insert_values(-1),
    insert_values(1e10),
    convert_later_rows_to_percent,
    convert_earlier_rows_to_percent,
]
WINDOWS = [
    ("rolling", {"window": 20}),
    ("rolling", {"window": "6M", "step": "M"}),
    ("expanding", {}),
    ("ewm", {"halflife": 30}),
]


def simulate_faulty_data(rng, is_prices):
    """Return four assets, of which the last is valid, and a market that may have a fault."""
    returns, market = simulate_returns(ROW_COUNT, 4, seed=int(rng.integers(1 << 30)))
    faults = PRICE_FAULTS if is_prices else RETURN_FAULTS
    columns = [*(returns[name].to_numpy().copy() for name in returns), market.to_numpy().copy()]
    corrupted = [0, 0, 1, 1, 2]
    for index in corrupted:
        rng.choice(faults)(columns[index], int(rng.integers(1, ROW_COUNT - 45)), rng)
    if rng.random() < 0.2:
        rng.choice(PRICE_FAULTS[:6])(columns[4], int(rng.integers(30, ROW_COUNT - 45)), rng)
    table = pd.DataFrame(dict(zip([*returns, "market"], columns, strict=True)), market.index)
    if is_prices:
        table = table.apply(as_prices)
    table.iloc[: rng.choice([0, 50]), 1] = np.nan
    return table.drop(columns="market"), table["market"]


def to_rows(assets):
    rows = assets.rename_axis(index="date", columns="id").melt(ignore_index=False)
    return rows.rename(columns={"value": "ret"}).dropna().reset_index()


def run_windows(assets, market, window, method_name, *, is_long=False, **options):
    accessor = assets.capm
    if is_long:
        accessor = build_panel(to_rows(assets))
    windows = getattr(accessor, window[0])(**window[1])
    with warnings.catch_warnings(action="ignore", category=capm.CapmWarning):
        return getattr(windows, method_name)(market, **options)


def select_earlier_rows(result, cutoff):
    """Return the rows up to `cutoff`, with notes as text, since their categories differ."""
    dates = result.index.get_level_values(-1)
    if "note" in result:
        result = result.astype({"note": str})
    return result[dates <= cutoff]


def test_later_rows_change_no_earlier_window(seed):
    rng = np.random.default_rng(seed)
    is_prices = rng.random() < 0.5
    assets, market = simulate_faulty_data(rng, is_prices)
    window = WINDOWS[rng.integers(len(WINDOWS))]
    method_name = rng.choice(["summary", "summary", "hedged_returns"])
    options = {"units": "prices" if is_prices else None}
    options["is_long"] = method_name == "summary" and rng.random() < 0.3
    if method_name == "summary" and window[0] != "ewm":
        options["method"] = rng.choice(["ols", "ols", "dimson", "blume"])
    full = run_windows(assets, market, window, method_name, **options)

    cutoffs = assets.index[70:]
    if "step" in window[1]:
        cutoffs = cutoffs[cutoffs.isin(pd.date_range("2015", "2018", freq="BME"))]
    for cutoff in rng.choice(cutoffs, 4):
        truncated = run_windows(assets[:cutoff], market[:cutoff], window, method_name, **options)
        pd.testing.assert_frame_equal(
            select_earlier_rows(truncated, cutoff), select_earlier_rows(full, cutoff), rtol=1e-6
        )


def simulate_halts(rng, is_prices):
    """Return assets with NaN during halts, most of which span a month end, and their market."""
    assets, market = simulate_returns(ROW_COUNT, 8, seed=int(rng.integers(1 << 30)))
    if is_prices:
        assets, market = as_prices(assets), as_prices(market)
    month_ends = np.flatnonzero(np.diff(assets.index.month))
    for column in range(6):
        for row in rng.choice(month_ends[4:], 4):
            assets.iloc[row - rng.integers(15) : row + rng.choice([1, 3, 8, 40]), column] = np.nan
    assets.iloc[rng.integers(300, ROW_COUNT) :, 0] = np.nan
    return assets, market


@pytest.mark.parametrize("freq", ["W", "M"])
@pytest.mark.parametrize("is_prices", [True, False], ids=["prices", "returns"])
@pytest.mark.parametrize(
    ("layout", "method_name"),
    [
        *itertools.product(["wide", "panel"], ["summary", "hedged_returns", "sort"]),
        *itertools.product(["series"], ["summary", "hedged_returns"]),
    ],
)
def test_result_does_not_depend_on_whether_a_halt_ends(layout, method_name, is_prices, freq):
    """Halts are NaN rows in the wide layout, and absent rows in the others."""
    rng = np.random.default_rng(zlib.crc32(f"{layout}{method_name}{is_prices}{freq}".encode()))
    assets, market = simulate_halts(rng, is_prices)
    options = {"freq": freq, "units": "prices" if is_prices else None}
    options["unmatched"] = rng.choice([None, None, "compound"])
    options["period_close"] = rng.choice(["market", "market", "own"])
    if method_name == "sort":
        options["n"] = 2

    def compute_result(cutoff=None, **as_of):
        data = assets["s1"].dropna() if layout == "series" else assets
        window = ("rolling", {"window": 6, "min_periods": 3})
        result = run_windows(
            data[:cutoff],
            market[:cutoff],
            window,
            method_name,
            is_long=layout == "panel",
            **options,
            **as_of,
        )
        if layout == "panel" and method_name == "hedged_returns":
            result = result.set_axis(
                pd.MultiIndex.from_frame(to_rows(data[:cutoff])[["id", "date"]])
            )
        return pd.DataFrame(result)

    full = compute_result()
    period_ends = pd.date_range(*assets.index[[150, -1]], freq={"W": "W-FRI", "M": "ME"}[freq])
    is_halted = assets["s1"].isna().asof(period_ends).to_numpy(bool)
    for cutoff in [*period_ends[is_halted][:6], *period_ends[rng.choice(len(period_ends), 3)]]:
        expected = select_earlier_rows(full, cutoff)
        for truncated in (compute_result(cutoff), compute_result(as_of=cutoff)):
            actual = select_earlier_rows(truncated, cutoff)
            if layout == "series":  # The results end with the period of the last row.
                last_date = assets["s1"][:cutoff].last_valid_index()
                expected = select_earlier_rows(full, period_ends.freq.rollforward(last_date))
            pd.testing.assert_frame_equal(actual, expected, rtol=1e-6)


@pytest.mark.parametrize("resumes", [True, False])
@pytest.mark.parametrize("is_prices", [True, False], ids=["prices", "returns"])
def test_crash_before_a_halt_stays_in_the_holding_period(is_prices, resumes):
    returns, market = simulate_returns(ROW_COUNT)
    stock = returns["s0"].copy()
    stock["2016-03-23"] = -0.3
    month_returns = (1 + stock[:"2016-03-23"]).resample("ME").prod() - 1
    market_returns = (1 + market).resample("ME").prod() - 1
    window = slice("2015-09", "2016-02")
    beta = fit_slope(month_returns[window], market_returns[window])
    expected = month_returns["2016-03-31"] - beta * market_returns["2016-03-31"]
    if is_prices:
        stock, market = as_prices(stock), as_prices(market)
    stock = stock.drop(stock["2016-03-24" : "2016-04-20" if resumes else None].index)
    hedged_returns = stock.capm.rolling(6).hedged_returns(
        market, freq="M", units="prices" if is_prices else None
    )
    assert_close(hedged_returns["2016-03-31"], expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("panel_name", "market_name"),
    [("sp500_2000_2012", "SPY"), ("sp500_2013_2018", "SPY"), ("us_all_2000_2019", "GSPC")],
)
def test_later_rows_change_no_earlier_beta_or_sort_on_real_prices(panel_name, market_name):
    prices = read_dated_csv(f"panels/{panel_name}/prices.csv.gz").iloc[:, ::3]
    market = read_dated_csv(f"panels/{panel_name}/index.csv")[market_name].reindex(prices.index)
    window = ("rolling", {"window": 120})
    for method_name in ("beta", "sort"):
        full = run_windows(prices, market, window, method_name, units="prices")
        for cutoff in np.random.default_rng(0).choice(prices.index[130:], 3):
            truncated = run_windows(
                prices[:cutoff], market[:cutoff], window, method_name, units="prices"
            )
            pd.testing.assert_frame_equal(truncated, full[:cutoff], rtol=1e-8)
