"""pandas' window arguments give pandas' result, or an error with a remedy."""

import pytest

from tests.support.cases import build_panel
from tests.support.data import as_long, assert_close, simulate_returns
from tests.support.diagnostics import expect_error

RETURNS, MARKET = simulate_returns(200)
STOCK = RETURNS["s0"].mask(RETURNS.index.day == 10)


def compute_pandas_betas(method_name, options):
    """Return the slopes from pandas' own window means, over the rows that both series have."""

    def compute_means(values):
        return getattr(values.where(STOCK.notna()), method_name)(**options).mean()

    market_means = compute_means(MARKET)
    covariances = compute_means(STOCK * MARKET) - compute_means(STOCK) * market_means
    return covariances / (compute_means(MARKET**2) - market_means**2)


@pytest.mark.parametrize(
    ("method_name", "options"),
    [
        ("rolling", {"window": 20, "center": False, "closed": "right", "on": None}),
        ("rolling", {"window": "30D", "win_type": None, "closed": None, "method": "single"}),
        ("expanding", {"method": "single"}),
        ("ewm", {"span": 20, "adjust": True, "ignore_na": False, "times": None}),
        ("ewm", {"halflife": "20D", "times": STOCK.index, "method": "single"}),
    ],
)
def test_supported_values_give_the_result_of_pandas(method_name, options):
    options = {**options, "min_periods": 5}
    betas = getattr(STOCK.capm, method_name)(**options).beta(MARKET)
    assert_close(betas[30:], compute_pandas_betas(method_name, options)[30:])


def test_times_may_be_the_date_column_of_a_panel():
    table = as_long(RETURNS, MARKET)
    panel = build_panel(table)
    assert_close(panel.ewm("20D", times=table["date"]).beta("mkt"), panel.ewm("20D").beta("mkt"))


@pytest.mark.parametrize(
    ("method_name", "options", "remedy"),
    [
        ("rolling", {"window": 20, "center": True}, ".shift(-"),
        ("rolling", {"window": 20, "closed": "left"}, ".shift()"),
        ("rolling", {"window": 20, "on": "date"}, ".set_index()"),
        ("rolling", {"window": 20, "on": STOCK.index}, ".set_index()"),
        ("rolling", {"window": 20, "win_type": "gaussian"}, "ewm()"),
        ("rolling", {"window": 20, "axis": 1}, "Transpose"),
        ("rolling", {"window": 20, "freq": "M"}, ".beta()"),
        ("expanding", {"method": "dimson"}, ".beta(method="),
        ("ewm", {"span": 20, "adjust": False}, "Omit it"),
        ("ewm", {"span": 20, "ignore_na": True}, "Omit it"),
        ("ewm", {"halflife": 20, "times": STOCK.index}, 'halflife="20D"'),
        ("ewm", {"halflife": "20D", "times": STOCK.index.shift(1, "D")}, "Index the data"),
        ("ewm", {"halflife": "20D", "times": "date"}, "Index the data"),
    ],
)
def test_other_values_raise_an_error_with_a_remedy(method_name, options, remedy):
    with expect_error(contains=[list(options)[-1], remedy]):
        getattr(STOCK.capm, method_name)(**options)
