"""Count the valid series that the unit checks reject, and the wrong units that they detect.

Run: python -m benchmarks.unit_checks. It prints the figures in docs/methodology/checks.md.
"""

from dataclasses import asdict, dataclass, field
from functools import partial

import numpy as np
import pandas as pd

import pandas_capm as capm
from tests.support.data import PANELS, PUBLIC_DATA_DIRECTORY, read_dated_csv, read_panel_prices

SAMPLES_PER_SCENARIO = 200
# A shorter series is not tested in wrong units.
MIN_RETURN_COUNT = 12
# These are accepted, so that only units can cause an error. benchmarks/findings.py measures them.
OTHER_FINDING_KINDS = ["spike", "shift", "frozen", "split", "rate", "outlier", "thin", "short"]


@dataclass(frozen=True)
class ReturnSample:
    """The returns of one asset and the market, and the keyword arguments of their fit."""

    asset: pd.Series
    market: pd.Series
    options: dict = field(default_factory=dict)


@dataclass(frozen=True)
class DetectionCounts:
    """The number of valid and of mis-scaled samples, and how many of each were rejected."""

    valid: int
    false_positives: int
    mis_scaled: int
    detected: int


def simulate_market_and_noise(rng, is_daily):
    """Return 500 daily or 60 monthly market returns, and as many heavy-tailed random numbers."""
    if is_daily:
        dates = pd.date_range("2018", periods=500, freq="B")
        returns = rng.normal(0.0004, 0.01, len(dates))
    else:
        dates = pd.date_range("2018", periods=60, freq="ME")
        returns = rng.normal(0.008, 0.045, len(dates))
    return pd.Series(returns, dates), rng.standard_t(4, len(dates))


def simulate_cryptocurrency(seed, is_daily):
    market, noise = simulate_market_and_noise(np.random.default_rng(seed), is_daily)
    noise_scale = 0.04 if is_daily else 0.25
    return ReturnSample(np.expm1(1.5 * market + noise_scale * noise), market)


def simulate_penny_stock(seed):
    """Simulate a very volatile stock whose return is zero on 30% of days."""
    rng = np.random.default_rng(seed)
    market, noise = simulate_market_and_noise(rng, is_daily=True)
    is_traded = rng.random(len(market)) > 0.3
    return ReturnSample(np.expm1(market + 0.12 * noise).where(is_traded, 0), market)


def simulate_treasury_bill_fund(seed):
    """Simulate a fund that earns a slowly varying rate: daily for odd seeds, otherwise monthly."""
    rng = np.random.default_rng(seed)
    is_daily = seed % 2 == 1
    market, noise = simulate_market_and_noise(rng, is_daily)
    annual_rates = rng.uniform(0.002, 0.15) * np.exp(0.02 * noise.cumsum())
    periods_per_year = 252 if is_daily else 12
    return ReturnSample(pd.Series(annual_rates / periods_per_year, market.index), market)


def simulate_high_interest_market(seed):
    """Simulate monthly returns in a country whose risk-free rate is 50% a year."""
    base_market, noise = simulate_market_and_noise(np.random.default_rng(seed), is_daily=False)
    market = 2 * base_market + 0.034
    options = {"rf_annual": 0.5, "accept": "rate"}
    return ReturnSample(np.expm1(market + 0.07 * noise), market, options)


# Valid data that resemble wrong units. Each function maps a seed to a ReturnSample.
SCENARIOS = {
    "cryptocurrencies, daily": partial(simulate_cryptocurrency, is_daily=True),
    "cryptocurrencies, monthly": partial(simulate_cryptocurrency, is_daily=False),
    "penny stocks": simulate_penny_stock,
    "T-bill funds": simulate_treasury_bill_fund,
    "50% interest": simulate_high_interest_market,
}


def simulate_samples(scenario, sample_count):
    """Return `sample_count` samples of one of `SCENARIOS`, with seeds from 0."""
    return [SCENARIOS[scenario](seed) for seed in range(sample_count)]


def is_rejected_for_units(sample):
    options = sample.options | {"accept": OTHER_FINDING_KINDS}
    try:
        sample.asset.capm.alpha(sample.market, **options)
    except capm.CapmError:
        return True
    return False


def generate_mis_scaled_samples(valid_samples):
    """Yield each sample with the asset in percent, the market in percent, and asset prices."""
    for sample in valid_samples:
        if sample.asset.count() >= MIN_RETURN_COUNT:
            yield ReturnSample(sample.asset * 100, sample.market)
            yield ReturnSample(sample.asset, sample.market * 100)
            yield ReturnSample(50 * (1 + sample.asset).cumprod(), sample.market)


def count_rejections(valid_samples, mis_scaled_samples=None):
    """Fit both groups of samples. By default the second is derived from the first."""
    if mis_scaled_samples is None:
        mis_scaled_samples = generate_mis_scaled_samples(valid_samples)
    false_positive_flags = [is_rejected_for_units(sample) for sample in valid_samples]
    detection_flags = [is_rejected_for_units(sample) for sample in mis_scaled_samples]
    return DetectionCounts(
        valid=len(false_positive_flags),
        false_positives=sum(false_positive_flags),
        mis_scaled=len(detection_flags),
        detected=sum(detection_flags),
    )


def split_into_samples(returns, market, **options):
    """Return one sample for each column of `returns`."""
    return [ReturnSample(column, market, options) for _, column in returns.items()]


def count_french_industry_rejections(table_title, factor_table_number):
    """Fit the 49 industries in percent, as published, and with only the assets as decimals."""
    directory = PUBLIC_DATA_DIRECTORY / "downloads" / "french_industries"
    industries_path = directory / "49_Industry_Portfolios.CSV"
    factors_path = directory / "F-F_Research_Data_Factors.CSV"
    industries = 100 * capm.read_returns(industries_path, table=table_title)
    factors = 100 * capm.read_returns(factors_path, table=factor_table_number)
    return count_rejections(
        split_into_samples(industries, factors["Mkt-RF"], rf=factors["RF"]),
        split_into_samples(industries / 100, factors["Mkt-RF"]),
    )


def build_count_table(counts_by_dataset):
    rows = {name: asdict(counts) for name, counts in counts_by_dataset.items()}
    return pd.DataFrame.from_dict(rows, orient="index")


def count_real_data_rejections():
    """Return a table with the `DetectionCounts` of each public data set."""
    counts = {}
    for panel in PANELS:
        asset_prices, market_prices = read_panel_prices(panel)
        for freq in ("D", "W", "M"):
            returns = asset_prices.capm.returns(freq)
            samples = split_into_samples(returns, market_prices.capm.returns(freq))
            counts[f"{panel}, {freq}"] = count_rejections(samples)
    managers = read_dated_csv("reference/managers.csv")
    risk_free = managers.pop("US 3m TR")
    manager_samples = split_into_samples(managers, managers["SP500 TR"], rf=risk_free)
    counts["managers"] = count_rejections(manager_samples)
    counts["French industries in percent, monthly"] = count_french_industry_rejections("Monthly", 1)
    counts["French industries in percent, annual"] = count_french_industry_rejections("Annual", 2)
    return build_count_table(counts)


def count_simulated_data_rejections():
    """Return a table with the `DetectionCounts` of each of `SCENARIOS`."""
    counts = {
        f"simulated {scenario}": count_rejections(simulate_samples(scenario, SAMPLES_PER_SCENARIO))
        for scenario in SCENARIOS
    }
    return build_count_table(counts)


def main():
    print(pd.concat([count_real_data_rejections(), count_simulated_data_rejections()]).to_string())


if __name__ == "__main__":
    main()
