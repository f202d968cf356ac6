"""Timing cases for operations that no peer offers. Each is compared with a simpler operation."""

from functools import partial

from benchmarks import simulated
from benchmarks.timing import Case
from pandas_capm.estimators.registry import ESTIMATORS
from tests.support.data import PANELS, as_prices, read_panel_prices


def generate_estimator_cases():
    """Compare each estimator, the forecast and the backtest with least squares, on real prices."""
    asset_prices, market_prices = read_panel_prices(PANELS[0])
    returns = asset_prices.capm.returns()
    market = market_prices.capm.returns()
    calls = {
        f'`beta`, `method="{method}"`': partial(returns.capm.beta, market, method=method)
        for method in ESTIMATORS
        if method != "ols"
    }
    calls["`forecast`"] = lambda: returns.capm.forecast(market)
    size = f"{len(returns.columns)} stocks"
    for operation, call in calls.items():
        yield Case(
            f"{operation}, {size}",
            call,
            {"our least-squares `beta`": lambda: returns.capm.beta(market)},
            target_speedup=0.1,
            extract_values=None,
        )
    yield Case(
        f"`backtest`, {size}",
        lambda: returns.capm.backtest(market),
        {"our rolling `beta`": lambda: returns.capm.rolling(252).beta(market)},
        target_speedup=0.01,
        extract_values=None,
    )


def generate_cases_without_peer():
    """Compare the remaining public methods with one pass over their input."""
    returns, market = simulated.generate_returns(3000, 1500)
    prices = as_prices(returns)
    market_prices = as_prices(market)
    fit = returns.capm.fit(market)
    daily_windows = returns.capm.rolling(252)
    monthly_windows = returns.capm.rolling(252, step="M")

    def compute_beta_from_prices(**options):
        return prices.capm.beta(market_prices, units="prices", **options)

    calls = {
        "`alpha` with `rf_annual`": lambda: returns.capm.alpha(market, rf_annual=0.04),
        "`residuals`": lambda: returns.capm.residuals(market),
        "`fit`": lambda: returns.capm.fit(market),
        "`fit.coefficients`": fit.coefficients,
        "`fit.performance`": fit.performance,
        "`fit.influence`": fit.influence,
        "`fit.attribution`": fit.attribution,
        "`fit.covariance`": fit.covariance,
        "rolling `sort`, monthly": lambda: monthly_windows.sort(market),
        "rolling `coefficients`, monthly": lambda: monthly_windows.coefficients(market),
        "`returns`": prices.capm.returns,
        "`beta` from prices": compute_beta_from_prices,
        "`beta` from prices, monthly": lambda: compute_beta_from_prices(freq="M"),
        "`beta`, resampled to weekly returns": lambda: returns.capm.beta(market, freq="W"),
        "`beta` with a preset": lambda: compute_beta_from_prices(preset="bloomberg"),
        "`sensitivity`": lambda: prices.capm.sensitivity(market_prices, units="prices"),
        "rolling `alpha`": lambda: daily_windows.alpha(market),
        "expanding `beta`": lambda: returns.capm.expanding().beta(market),
        "rolling `summary`, monthly": lambda: monthly_windows.summary(market),
    }
    baseline_calls = {"NumPy `sum` of the returns": returns.to_numpy().sum}
    for label, call in calls.items():
        yield Case(label, call, baseline_calls, extract_values=None)
