"""Measure how often the event study tests reject at the 5% level on random dates.

Run: python -m benchmarks.placebo. It prints the table in docs/methodology/events.md.
"""

import warnings

import numpy as np
import pandas as pd

from pandas_capm import CapmWarning
from tests.support.data import PANELS, read_panel_prices

STUDY_COUNT = 1000
EVENTS_PER_STUDY = 50
SIGNIFICANCE_LEVEL = 0.05
# The default estimation period starts this many rows before an event.
FIRST_EVENT_ROW = 260


def compute_eligibility_mask(returns):
    """Mark the cells with a return on that day, on both adjacent days, and 200 days earlier."""
    return sum(returns.shift(lag) for lag in (-1, 0, 1, 200)).notna().to_numpy()


def draw_events(returns, is_eligible, rng, *, has_shared_date):
    """Return a table of random events, all on one date or each on an independent date."""
    eligible_counts = is_eligible[FIRST_EVENT_ROW:-2].sum(axis=1)
    candidate_rows = FIRST_EVENT_ROW + np.flatnonzero(eligible_counts >= EVENTS_PER_STUDY)
    if has_shared_date:
        row_indices = np.repeat(rng.choice(candidate_rows), EVENTS_PER_STUDY)
        candidate_assets = np.flatnonzero(is_eligible[row_indices[0]])
        asset_indices = rng.choice(candidate_assets, EVENTS_PER_STUDY, replace=False)
    else:
        row_indices = rng.choice(candidate_rows, EVENTS_PER_STUDY)
        asset_indices = [rng.choice(np.flatnonzero(is_eligible[row])) for row in row_indices]
    return pd.DataFrame(
        {"asset": returns.columns[asset_indices], "date": returns.index[row_indices]}
    )


def compute_rejection_rates(returns, market, *, has_shared_date):
    """Return the rejection rate of the single-event t-test, then of each test across events."""
    rng = np.random.default_rng(0)
    is_eligible = compute_eligibility_mask(returns)
    rejections = []
    for _ in range(STUDY_COUNT):
        event_table = draw_events(returns, is_eligible, rng, has_shared_date=has_shared_date)
        events = returns[event_table["asset"].unique()].capm.events(event_table, market)
        single_event_rate = (events.cars["p"].dropna() < SIGNIFICANCE_LEVEL).mean()
        is_test_significant = events.summary()["p"] < SIGNIFICANCE_LEVEL
        rejections.append([single_event_rate, *is_test_significant])
    return np.mean(rejections, axis=0)


def main():
    warnings.simplefilter("ignore", CapmWarning)
    print("| Panel | Dates | One event's t | Cross-sectional t | Patell | BMP | Kolari-Pynnönen |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for panel in PANELS:
        asset_prices, market_prices = read_panel_prices(panel)
        returns = asset_prices.capm.returns()
        market = market_prices.capm.returns()
        _, first_year, last_year = panel.split("_")
        for date_label, has_shared_date in {"Scattered": False, "Shared": True}.items():
            rates = compute_rejection_rates(returns, market, has_shared_date=has_shared_date)
            rate_cells = " | ".join(f"{rate:.1%}" for rate in rates)
            print(f"| {first_year} to {last_year} | {date_label} | {rate_cells} |")


if __name__ == "__main__":
    main()
