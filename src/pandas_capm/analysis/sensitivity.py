"""Estimate beta for each common combination of return frequency and sample length."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pandas_capm.analysis.summary import compute_term_errors
from pandas_capm.data.findings import Finding
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.labels import build_asset_index, label_dates
from pandas_capm.data.options import FitOptions
from pandas_capm.data.presets import Preset
from pandas_capm.data.sample import ValidatedSample
from pandas_capm.errors import CapmError, CapmWarning
from pandas_capm.estimators.windows import FullSampleWindow
from pandas_capm.kernels.arrays import BoolArray
from pandas_capm.kernels.ols import fit_ols
from pandas_capm.pipeline import build_sample
from pandas_capm.timeseries.frequency import WEEKDAYS, Frequency
from pandas_capm.validation.evaluation import evaluate_findings
from pandas_capm.validation.reporting import build_warning

SAMPLE_YEARS = (1, 2, 3, 5)
WEEKLY_ALIASES = tuple(f"W-{weekday}" for weekday in WEEKDAYS[:5])

# How much shorter than its nominal length a complete sample can be. Its first return is dated one
# period after the sample starts.
_TOLERANCE_DAYS_BY_FREQUENCY = {"W": 16, "M": 45}
_DAILY_TOLERANCE_FRACTION = 0.05
_CALENDAR_DAYS_PER_YEAR = 365
_DAYS_IN_52_WEEKS = 364


def build_sensitivity_table(
    inputs: ModelInputs, options: FitOptions
) -> tuple[pd.DataFrame, CapmWarning | None]:
    """Return the table of `sensitivity`, and the warning about any rejected fits."""
    tables = []
    rejections_by_message: dict[str, Finding] = {}
    for alias, validated in iter_resampled_samples(inputs, options, WEEKLY_ALIASES):
        for years in SAMPLE_YEARS:
            table, rejections = fit_preset(validated, Preset("", years, alias))
            tables.append(table)
            rejections_by_message |= {finding.message: finding for finding in rejections}

    combined_table = pd.concat(tables)
    unique_rejections = list(rejections_by_message.values())
    if unique_rejections and combined_table["beta"].isna().all():
        raise unique_rejections[0].to_error()
    asset_indices = np.tile(np.arange(len(tables[0])), len(tables))
    rows_by_asset = np.argsort(asset_indices, kind="stable")
    return combined_table.iloc[rows_by_asset], build_warning(unique_rejections)


def iter_resampled_samples(
    inputs: ModelInputs, options: FitOptions, weekly_aliases: Sequence[str]
) -> Iterator[tuple[str, ValidatedSample]]:
    """Yield each frequency's alias and sample. Daily data give one for each of `weekly_aliases`."""
    for alias in _select_frequencies(inputs, weekly_aliases):
        resampled_options = replace(
            options, freq=Frequency.from_alias(alias), allows_any_weekday=alias == "W"
        )
        yield alias, build_sample(inputs, resampled_options)


def has_full_history(table: pd.DataFrame) -> BoolArray:
    """Return, for each row of a sensitivity table, whether its data span all of its `years`."""
    actual_days = (table["end"].to_numpy() - table["start"].to_numpy()) / np.timedelta64(1, "D")
    codes = np.array([alias[0] for alias in table["freq"].tolist()])
    days_per_year = np.where(codes == "W", _DAYS_IN_52_WEEKS, _CALENDAR_DAYS_PER_YEAR)
    nominal_days = days_per_year * table["years"].to_numpy()
    tolerance_days = _DAILY_TOLERANCE_FRACTION * nominal_days
    for code, days in _TOLERANCE_DAYS_BY_FREQUENCY.items():
        tolerance_days[codes == code] = days
    return np.asarray(actual_days + tolerance_days >= nominal_days)


def _select_frequencies(inputs: ModelInputs, weekly_aliases: Sequence[str]) -> list[str]:
    """Return the aliases of the frequencies at which these inputs are compared."""
    codes = {inputs.assets.dates.frequency.code, inputs.market.dates.frequency.code}
    if "undated" in codes:
        raise CapmError(
            "comparing frequencies requires dates, but the index of the data has none.",
            "Give the data a date index.",
        )
    if codes <= {"D", "intraday"}:
        return ["D", *weekly_aliases, "M"]
    return ["W"] if "W" in codes else ["M"]


def fit_preset(
    validated: ValidatedSample, preset: Preset
) -> tuple[pd.DataFrame, Sequence[Finding]]:
    """Fit the last `preset.years` years. Return a row per asset, and the rejecting findings."""
    sample = validated.sample
    periods_per_year = sample.calendar.periods_per_year
    preset_min_obs = sample.subtract_excluded(preset.compute_min_obs(periods_per_year))
    min_obs = np.maximum(preset_min_obs, sample.min_obs)
    window = FullSampleWindow(sample, min_obs, preset.count_periods(periods_per_year))
    validation = evaluate_findings(window, validated.validation)

    data = window.select_rows(sample.data)
    rejections: Sequence[Finding] = ()
    if validation.rejected_mask is not None:
        data = replace(data, length=np.where(validation.rejected_mask, 0, data.length))
        rejections = validation.rejections
    ols = fit_ols(data, min_obs)
    first_rows, last_rows = data.find_complete_bounds()
    columns = {
        "freq": preset.freq,
        "years": preset.years,
        "beta": ols.beta,
        "beta_se": compute_term_errors(sample, ols, data)[1],  # row 0 is alpha's
        "n": ols.n.astype(np.int64),
        "start": label_dates(sample, sample.layout.find_date_indices(data, first_rows)),
        "end": label_dates(sample, sample.layout.find_date_indices(data, last_rows)),
    }
    return pd.DataFrame(columns, build_asset_index(sample)), rejections
