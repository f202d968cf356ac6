"""An asset's estimates depend neither on the other assets nor on later data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tests.support.cases import assert_same_estimates, generate_case, is_error


def test_panel_asset_does_not_depend_on_other_assets(seed):
    case = generate_case(seed)
    combined = case.run_summary(case.to_panel(seed))
    for name, series in case.assets.items():
        single = case.run_summary(replace(case, assets={name: series}).to_panel())
        if is_error(combined) and not is_error(single):
            # The one exception: the risk-free rate must cover the dates of all the assets.
            assert "rf" in combined.problem
        else:
            assert_same_estimates(single, combined, name)


def test_column_does_not_depend_on_other_columns(seed):
    case = generate_case(seed)
    frame = case.to_wide_table()
    combined = case.run_summary(frame.capm)
    for name in frame:
        single = case.run_summary(frame[name].capm)
        common_dates = None
        if case.window and not (is_error(single) or is_error(combined)):
            common_dates = single.loc[name].index.intersection(combined.loc[name].index)
        assert_same_estimates(single, combined, name, common_dates)


def test_data_after_as_of_do_not_change_results(seed):
    case = generate_case(seed)
    as_of = case.options.setdefault("as_of", case.market.index[-len(case.market) // 5])
    rng = np.random.default_rng(seed)

    def corrupt_later_rows(series):
        """Replace the rows after `as_of` with invalid values, and duplicate the last date."""
        later_dates = series.index[series.index > as_of]
        invalid_values = rng.choice([-1.5, 0, np.inf, -999, 250], len(later_dates))
        invalid_rows = pd.Series(invalid_values, later_dates)
        return pd.concat([series[:as_of], invalid_rows, invalid_rows[-1:]]).rename(series.name)

    def run_series_and_panel(variant):
        series_result = variant.run_summary(variant.assets["A"].rename("A").capm)
        return series_result, variant.run_summary(variant.to_panel(seed))

    expected_results = run_series_and_panel(case)
    corrupted_case = case.map_series(corrupt_later_rows)
    truncated_case = case.map_series(lambda series: series[:as_of])
    for variant in (corrupted_case, truncated_case):
        for expected, actual in zip(expected_results, run_series_and_panel(variant), strict=True):
            assert is_error(expected) == is_error(actual)
            if is_error(expected):
                assert str(expected) == str(actual)
            else:
                pd.testing.assert_frame_equal(expected, actual)


def test_late_anomaly_does_not_change_earlier_windows(seed):
    case = generate_case(seed, with_anomalies=False)
    case = replace(case, window=case.window or ("rolling", 12))
    case.options |= {"preset": None, "as_of": None}
    anomaly_date = case.market.index[-8]
    units = case.options.get("units")
    asset_units = units["assets"] if isinstance(units, dict) else units

    def insert_anomaly(series):
        if asset_units == "prices":
            return series.where(series.index < anomaly_date, series / 100)
        impossible_return = -150.0 if asset_units == "percent" else -1.5
        return series.mask(series.index == anomaly_date, impossible_return)

    anomalous_assets = {name: insert_anomaly(series) for name, series in case.assets.items()}
    anomalous_case = replace(case, assets=anomalous_assets)
    expected = case.run_summary(case.to_panel())
    actual = anomalous_case.run_summary(anomalous_case.to_panel())
    earlier_dates = pd.date_range("2014", anomaly_date - pd.Timedelta(days=1))
    for name in case.assets:
        assert_same_estimates(expected, actual, name, earlier_dates)
