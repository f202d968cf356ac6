"""Fit the forecast's coefficients on half of the tickers, and score it on the other half.

Run: python -m benchmarks.forecast. It prints the tables in docs/methodology/forecast.md. With
--training it scores the training half instead, which is the only half to use while changing the
formula.
"""

import argparse
import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, stats

from benchmarks import forecast_samples as samples
from benchmarks.forecast_samples import MARKET_PANEL
from pandas_capm.analysis import forecast_formula as formula
from pandas_capm.analysis.forecast_features import ForecastFeatures
from tests.support.data import PANELS

# Each forecast's weight in the fit. The last panel is small, but has no survivorship bias.
PANEL_WEIGHTS = {MARKET_PANEL: 1.0, PANELS[0]: 0.5, PANELS[1]: 1.5}
PANEL_LABELS = {PANELS[0]: "S&P 500, 2000 to 2012", PANELS[1]: "S&P 500, 2013 to 2018"}
VOLUME_LABELS = ("Lowest", "Second", "Middle", "Fourth", "Highest")
R2_EDGES = (0, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 1)
BETA_EDGES = (-np.inf, 0, 0.5, 1, 1.5, 2, np.inf)
SIMULATED_BETAS = (-4, -3, -1, 0, 1, 2, 3, 5)
SIMULATED_NOISE_RATIOS = (0.5, 1, 2, 5, 10)
MIN_FORECASTS_PER_TICKER = 12
QUARTERS_PER_YEAR = 4


class Era(NamedTuple):
    """An inclusive range of calendar years."""

    first_year: int
    last_year: int


ERAS = (Era(2002, 2005), Era(2006, 2009), Era(2010, 2013), Era(2014, 2018))


def extract_features(table):
    return ForecastFeatures(*(table[name].to_numpy() for name in ForecastFeatures._fields))


def fit_forecast_coefficients(table):
    """Minimize the squared forecast errors, weighted by `PANEL_WEIGHTS`."""
    features = extract_features(table)
    weights = table["panel"].map(PANEL_WEIGHTS).to_numpy() ** 0.5
    outcomes = table["outcome"].to_numpy()

    def compute_residuals(values):
        forecasts = formula.compute_forecast(features, formula.ForecastCoefficients(*values))
        return weights * (forecasts - outcomes)

    solution = optimize.least_squares(compute_residuals, [0.5, 0.2, 1, 1, 5, 0, 0])
    return formula.ForecastCoefficients(*solution.x.tolist())


def fit_error_coefficients(table):
    """Maximize the likelihood of the forecast errors."""
    features = extract_features(table)
    forecasts = formula.compute_forecast(features)
    errors = table["outcome"] - forecasts

    def compute_negative_log_likelihood(log_values):
        coefficients = formula.ErrorCoefficients(*np.exp(log_values))
        scale = formula.compute_error_scale(features, forecasts, coefficients)
        return -stats.t.logpdf(errors, formula.ERROR_DEGREES_OF_FREEDOM, scale=scale).mean()

    return np.exp(optimize.minimize(compute_negative_log_likelihood, np.log([0.1, 0.1])).x)


def add_forecasts(table, interval=0.8):
    """Return a copy with the columns "forecast" and "is_covered"."""
    features = extract_features(table)
    forecasts = formula.compute_forecast(features)
    low, high = formula.compute_prediction_interval(features, forecasts, interval)
    return table.assign(forecast=forecasts, is_covered=table["outcome"].between(low, high))


def compute_out_of_era_forecasts(training, scored):
    """Forecast each era with coefficients fitted without that era and its adjacent years."""
    forecasts = pd.Series(np.nan, scored.index)
    for era in ERAS:
        is_in_era = scored["year"].between(era.first_year, era.last_year)
        is_near_era = training["year"].between(era.first_year - 1, era.last_year + 1)
        coefficients = fit_forecast_coefficients(training[~is_near_era])
        features = extract_features(scored[is_in_era])
        forecasts[is_in_era] = formula.compute_forecast(features, coefficients)
    return forecasts


def compute_rmse(table, column):
    return ((table[column] - table["outcome"]) ** 2).mean() ** 0.5


def compute_rmse_ratio(table, column="forecast"):
    return compute_rmse(table, column) / compute_rmse(table, "welch")


def format_coverage(table):
    return f"{table['is_covered'].mean():.1%}"


def print_table(headers, rows):
    """Print a Markdown table whose columns after the first are right-aligned."""
    print(f"\n| {' | '.join(headers)} |")
    print("|---|" + "--:|" * (len(headers) - 1))
    for row in rows:
        print(f"| {' | '.join(row)} |")


def print_accuracy_table(scored, market_rows):
    """Print the scores of the market panel, of its subsets, and of the other panels."""
    subsets = {"The whole market": market_rows}
    for label, (_, rows) in zip(VOLUME_LABELS, market_rows.groupby("volume"), strict=True):
        subsets[f"{label} volume quintile"] = rows
    for era in ERAS:
        is_in_era = market_rows["year"].between(era.first_year, era.last_year)
        subsets[f"{era.first_year} to {era.last_year}"] = market_rows[is_in_era]
    for panel, label in PANEL_LABELS.items():
        subsets[label] = scored[scored["panel"] == panel]
    print_table(
        ["Stocks", "Forecasts", "Welch's RMSE", "RMSE ratio", "Out of era", "80% coverage"],
        [
            [
                label,
                f"{len(rows):,}",
                f"{compute_rmse(rows, 'welch'):.3f}",
                f"{compute_rmse_ratio(rows):.3f}",
                f"{compute_rmse_ratio(rows, 'out_of_era'):.3f}",
                format_coverage(rows),
            ]
            for label, rows in subsets.items()
        ],
    )


def format_band(lower, upper):
    if np.isinf(lower):
        return f"Below {upper}"
    if np.isinf(upper):
        return f"Above {lower}"
    return f"{lower} to {upper}"


def split_into_bands(table, column, edges):
    """Return the rows whose `column` lies between each two adjacent edges, by label."""
    return {
        format_band(lower, upper): table[table[column].between(lower, upper, inclusive="left")]
        for lower, upper in itertools.pairwise(edges)
    }


def print_coverage_table(title, subsets):
    print_table(
        [title, *subsets],
        [
            ["Forecasts", *(f"{len(rows):,}" for rows in subsets.values())],
            ["80% coverage", *map(format_coverage, subsets.values())],
        ],
    )


def print_simulation_table():
    """Print the bias and the coverage for constant betas, over many simulated markets."""
    rng = np.random.default_rng(0)
    betas = np.repeat(SIMULATED_BETAS, 10)
    rows = []
    for noise_ratio in SIMULATED_NOISE_RATIOS:
        table = pd.concat(
            samples.simulate_constant_betas(rng, betas, noise_ratio) for _ in range(40)
        )
        table["is_covered"] = table["outcome"].between(table["low"], table["high"])
        cells = [
            f"{group['forecast'].mean():z.2f} ({group['is_covered'].mean():.0%})"
            for _, group in table.groupby("beta")
        ]
        rows.append([str(noise_ratio), *cells])
    print_table(["Noise", *(f"β = {beta}" for beta in SIMULATED_BETAS)], rows)


def simulate_low_coverage_fraction(forecast_counts):
    """Return the fraction of tickers whose coverage a calibrated 80% interval leaves under 50%.

    Adjacent quarters' outcomes share three quarters of their days, and so do the simulated errors.
    """
    rng = np.random.default_rng(0)
    fractions = []
    for count in forecast_counts:
        shocks = rng.normal(size=(1000, count + QUARTERS_PER_YEAR - 1))
        windows = np.lib.stride_tricks.sliding_window_view(shocks, QUARTERS_PER_YEAR, axis=1)
        errors = windows.sum(axis=2) / np.sqrt(QUARTERS_PER_YEAR)
        coverages = (np.abs(errors) < stats.norm.ppf(0.9)).mean(axis=1)
        fractions.append((coverages < 0.5).mean())
    return np.mean(fractions)


def print_market_panel_details(market_rows):
    """Print the figures that docs/methodology/forecast.md quotes outside its tables."""
    tickers = market_rows.groupby("ticker")["is_covered"].agg(["mean", "size"])
    tickers = tickers[tickers["size"] >= MIN_FORECASTS_PER_TICKER]
    is_low = tickers["mean"] < 0.5
    print(
        f"\nCoverage under 50%: {is_low.sum()} of {len(tickers)} tickers ({is_low.mean():.1%}), "
        f"against {simulate_low_coverage_fraction(tickers['size']):.1%} by chance: "
        f"{', '.join(tickers.index[is_low])}"
    )
    for interval in (0.5, 0.9, 0.95, 0.99):
        coverage = format_coverage(add_forecasts(market_rows, interval))
        print(f"Coverage of the {interval:.0%} interval: {coverage}")
    for year, rows in market_rows.groupby("year"):
        ratio = compute_rmse_ratio(rows)
        print(f"{year}: RMSE ratio {ratio:.3f}, coverage {format_coverage(rows)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training", action="store_true", help="score the training half")
    arguments = parser.parse_args()

    training, test = samples.build_training_and_test_tables()
    print("Forecast coefficients:", np.round(fit_forecast_coefficients(training), 2))
    print("Error coefficients:", np.round(fit_error_coefficients(training), 3))
    scored = add_forecasts(training if arguments.training else test)
    scored["out_of_era"] = compute_out_of_era_forecasts(training, scored)
    market_rows = scored[scored["panel"] == MARKET_PANEL]

    print_accuracy_table(scored, market_rows)
    print_coverage_table("R²", split_into_bands(market_rows, "r2", R2_EDGES))
    print_coverage_table("Forecast", split_into_bands(market_rows, "forecast", BETA_EDGES))
    leveraged_tables = samples.build_leveraged_tables(market_rows)
    print_coverage_table(
        "Leverage", {str(key): add_forecasts(table) for key, table in leveraged_tables.items()}
    )
    print_simulation_table()
    print_market_panel_details(market_rows)


if __name__ == "__main__":
    main()
