"""An excluded return does not re-enter the fit as a lag or as part of a longer return."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.support import programs
from tests.support.data import as_long, as_prices, assert_close, fit_slope, simulate_returns
from tests.support.diagnostics import expect_error, expect_warning

RETURNS, MARKET = simulate_returns(700)
PRICES, MARKET_PRICES = as_prices(RETURNS), as_prices(MARKET)
DATES = MARKET.index
SPLIT_ROW = 400
SPLIT_DATE, NEXT_DATE = DATES[[SPLIT_ROW, SPLIT_ROW + 1]]

parametrize_layouts = pytest.mark.parametrize("layout", ["wide", "long"])


def build_accessor(prices, layout):
    if layout == "wide":
        return prices.capm
    return as_long(prices, MARKET_PRICES).drop(columns="mkt").capm.panel("id", "date", "ret")


def insert_split(prices, split_date=SPLIT_DATE):
    """Insert an unadjusted 4-for-1 split."""
    return prices.where(prices.index < split_date, prices / 4)


def fit_dimson_beta(asset, market):
    """Return the sum of the slopes on the current and the previous market return."""
    rows = pd.concat([asset, market, market.shift()], axis=1, sort=True).dropna().to_numpy()
    design = np.column_stack([rows[:, 1:], np.ones(len(rows))])
    return np.linalg.lstsq(design, rows[:, 0])[0][:2].sum()


@parametrize_layouts
@pytest.mark.parametrize("exclude", ["split", SPLIT_DATE])
@pytest.mark.parametrize("unmatched", [None, "compound"])
def test_excluded_market_return_is_not_used_as_a_lag(layout, exclude, unmatched):
    accessor, market_prices = build_accessor(PRICES, layout), insert_split(MARKET_PRICES)
    masked_market = MARKET.mask(DATES == SPLIT_DATE)[1:]
    options = {"units": "prices", "exclude": exclude, "unmatched": unmatched}
    betas = accessor.beta(market_prices, method="dimson", **options)
    assert_close(betas["s0"], fit_dimson_beta(RETURNS["s0"], masked_market))
    for method in ("scholes-williams", "welch"):
        betas = accessor.beta(market_prices, method=method, **options)
        assert_close(betas, RETURNS[1:].capm.beta(masked_market, method=method))


def test_market_anomaly_just_before_the_first_asset_return_is_not_used_as_a_lag():
    prices = PRICES["s0"].mask(DATES < SPLIT_DATE)
    beta = prices.capm.beta(insert_split(MARKET_PRICES), units="prices", method="dimson")
    assert_close(beta, fit_dimson_beta(RETURNS["s0"][NEXT_DATE:], MARKET[NEXT_DATE:]))


@parametrize_layouts
@pytest.mark.parametrize(
    "market_prices",
    [MARKET_PRICES.drop(SPLIT_DATE), MARKET_PRICES.mask(DATES == SPLIT_DATE)],
    ids=["absent", "nan"],
)
@pytest.mark.parametrize("unmatched", [None, "compound"])
def test_excluding_a_market_holiday_drops_the_price_return_that_spans_it(
    layout, market_prices, unmatched
):
    accessor = build_accessor(PRICES.assign(s0=insert_split(PRICES["s0"])), layout)
    common_prices = pd.concat([PRICES["s0"], market_prices], axis=1, sort=True).dropna()
    valid_returns = common_prices.pct_change()[1:].drop(NEXT_DATE)
    for exclude in (SPLIT_DATE, {"s0": SPLIT_DATE}, "split"):
        betas = accessor.beta(market_prices, units="prices", exclude=exclude, unmatched=unmatched)
        assert_close(betas["s0"], fit_slope(valid_returns["s0"], valid_returns["index"]))


def test_excluding_a_market_holiday_drops_the_compounded_return_that_spans_it():
    market = MARKET_PRICES.drop(SPLIT_DATE).pct_change()[1:]
    beta = RETURNS["s0"][1:].capm.beta(market, unmatched="compound", exclude=SPLIT_DATE)
    assert_close(beta, fit_slope(RETURNS["s0"].drop([DATES[0], SPLIT_DATE, NEXT_DATE]), MARKET))


@parametrize_layouts
def test_market_anomaly_is_detected_inside_a_compounded_return(layout):
    prices, market_prices = PRICES[["s0"]].drop(SPLIT_DATE), insert_split(MARKET_PRICES)
    accessor = build_accessor(prices, layout)
    options = {"units": "prices", "unmatched": "compound"}
    with expect_error(kind="split", contains=["4-for-1"]):
        accessor.beta(market_prices, **options)

    expected = fit_slope(RETURNS["s0"].drop([DATES[0], SPLIT_DATE, NEXT_DATE]), MARKET)
    for exclude in ("split", SPLIT_DATE):
        assert_close(accessor.beta(market_prices, exclude=exclude, **options)["s0"], expected)

    with expect_warning(kind="split", contains=["4-for-1"]):
        rolling_betas = prices["s0"].capm.rolling(60).beta(market_prices, **options)
    assert rolling_betas[NEXT_DATE : DATES[SPLIT_ROW + 60]].isna().all()
    assert rolling_betas[DATES[SPLIT_ROW + 61] :].notna().all()


@parametrize_layouts
def test_month_end_market_anomaly_affects_the_next_month_of_an_asset_that_closed_early(layout):
    months = DATES.to_period("M")
    split_month = months[SPLIT_ROW]
    month_end = DATES[months == split_month][-1]
    market_prices = insert_split(MARKET_PRICES, month_end)
    # s0 has no price on the split date, so its next monthly return starts before the split.
    prices = PRICES.assign(s0=PRICES["s0"].mask(month_end == DATES))
    invalid_months = {"s0": [split_month, split_month + 1], "s1": [split_month]}
    expected = []
    for name, asset_invalid_months in invalid_months.items():
        common_prices = pd.concat([prices[name], MARKET_PRICES], axis=1).dropna()
        monthly_prices = common_prices.groupby(common_prices.index.to_period("M")).last()
        valid_returns = monthly_prices.pct_change()[1:-1].drop(asset_invalid_months)
        expected.append(fit_slope(valid_returns[name], valid_returns["index"]))

    accessor = build_accessor(prices, layout)
    options = {"units": "prices", "unmatched": "compound", "freq": "M"}
    with expect_error(kind="split", contains=["4-for-1"]):
        accessor.beta(market_prices, **options)
    for exclude in ("split", month_end, str(split_month)):
        assert_close(accessor.beta(market_prices, exclude=exclude, **options)[:2], expected)


def test_nan_weekend_rows_do_not_extend_an_exclusion_to_monday():
    saturday = SPLIT_DATE + pd.offsets.Week(weekday=5)
    excluded_dates = DATES[(DATES >= SPLIT_DATE) & (saturday >= DATES)]
    prices = PRICES["s0"].asfreq("D")
    beta = prices.capm.beta(MARKET_PRICES, units="prices", exclude=(SPLIT_DATE, saturday))
    assert_close(beta, fit_slope(RETURNS["s0"][1:].drop(excluded_dates), MARKET))


def test_cli_exclude_applies_the_asset_name_to_every_listed_date(tmp_path):
    path = tmp_path / "prices.csv"
    PRICES.assign(mkt=MARKET_PRICES).to_csv(path)
    exclude = f"s0={SPLIT_DATE:%F},{NEXT_DATE:%F}"
    result = programs.run_capm(
        "beta", path, "--market", "mkt", "--format", "json", "--exclude", exclude
    )
    summary = pd.DataFrame(json.loads(result.stdout))
    assert summary["n"].tolist()[:2] == [len(DATES) - 3, len(DATES) - 1]


@pytest.mark.parametrize(
    ("exclude", "periods"),
    [
        ("2015-03-02..2015-04-15", [slice("2015-03-02", "2015-04-15")]),
        ("2015-03 .. 2015-04", [slice("2015-03", "2015-04")]),
        ({"s0": ["split", "2015-03..2015-04"]}, [slice("2015-03", "2015-04")]),
        (("2015-03..2015-04", "2015-08"), [slice("2015-03", "2015-04"), "2015-08"]),
        (("2015-03", "2015-07..2015-08"), ["2015-03", slice("2015-07", "2015-08")]),
    ],
)
def test_exclude_accepts_a_date_range_as_text(exclude, periods):
    remaining_returns = RETURNS["s0"].copy()
    for period in periods:
        remaining_returns.loc[period] = np.nan
    beta = RETURNS["s0"].capm.beta(MARKET, exclude=exclude)
    assert_close(beta, fit_slope(remaining_returns, MARKET))


@pytest.mark.parametrize("exclude", ["2015-04..2015-03", "2015-03..", "..2015", "2015..2016..2017"])
def test_invalid_date_range_text_raises(exclude):
    with expect_error(subject="exclude", contains=[exclude]):
        RETURNS["s0"].capm.beta(MARKET, exclude=exclude)
