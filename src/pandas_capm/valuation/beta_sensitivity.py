"""Re-estimate the peers' raw betas on other samples: by frequency and length, and by end date."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.analysis import sensitivity
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.options import Exclusion, FitOptions
from pandas_capm.data.presets import MIN_WINDOW_COVERAGE, Preset
from pandas_capm.errors import CapmError, CapmWarning
from pandas_capm.kernels.arrays import BoolArray, FloatArray
from pandas_capm.pipeline import build_sample, fit_rolling
from pandas_capm.timeseries.time_index import DateRange
from pandas_capm.timeseries.window_bounds import WindowSpec
from pandas_capm.validation.exclusions import map_exclusions
from pandas_capm.valuation.group_beta import MAX_PEERS_IN_MESSAGE, GroupBeta
from pandas_capm.valuation.index_groups import compute_closing_days
from pandas_capm.valuation.paired_returns import (
    PairedReturns,
    build_period_end_index,
    extract_paired_returns,
    merge_paired_returns,
)
from pandas_capm.valuation.peer_betas import GroupFit, PeerBetas, check_exchange_rate_jumps
from pandas_capm.valuation.sample_periods import (
    LONG_SAMPLE_YEARS,
    MAX_DAYS_PER_YEAR,
    ROLLING_YEARS,
    clip_dates,
    get_valuation_day,
)

# The frequency code of the mean of the weekly betas for weeks that end on each weekday.
WEEKDAY_MEAN_CODE = "W5"
_CODE_ORDER = ("D", "W", WEEKDAY_MEAN_CODE, "M")
# Extra history, so that the first monthly return of a sample has an earlier price.
_LEAD_DAYS = 45
_MIN_DAYS_PER_YEAR = 364  # 52 weeks
_HISTORY_TOLERANCE_DAYS = 16


@dataclass(frozen=True)
class SensitivityGrid:
    """Results with a row for each (frequency code, years) pair. Tables have a column per peer."""

    raw_betas: pd.DataFrame
    is_complete: pd.DataFrame  # whether the peer has a beta, and prices for the full sample
    standard_errors: pd.Series[float]  # of the group's beta


class _SampleFit(NamedTuple):
    """The regressions of one `IndexGroup` at one frequency and sample length."""

    alias: str
    years: int
    table: pd.DataFrame  # a row per peer, with the columns "beta" and "is_complete"
    returns: PairedReturns


class _GridRow(NamedTuple):
    """One row of `SensitivityGrid`."""

    raw_betas: FloatArray
    is_complete: BoolArray
    standard_error: float


def estimate_sensitivity_grid(group: GroupBeta, *, has_weekday_mean: bool) -> SensitivityGrid:
    """Estimate the raw betas for each common frequency and sample length that the prices allow."""
    peer_names, preset_alias = group.peers.index, group.peer_betas.preset.freq
    weekly_alias = preset_alias if preset_alias.startswith("W-") else "W-FRI"
    weekday_aliases = sensitivity.WEEKLY_ALIASES if has_weekday_mean else ()
    weekly_aliases = list(dict.fromkeys([weekly_alias, *weekday_aliases]))

    fits_by_sample = defaultdict(list)
    for fit in group.peer_betas.fits:
        for lengths in _list_sample_lengths(fit):
            with suppress(CapmError):  # The group's peers then have no betas in these samples.
                for sample_fit in _iter_sample_fits(fit, weekly_aliases, lengths):
                    # Weekly prices have the alias "W", because they are not resampled.
                    alias = weekly_alias if sample_fit.alias == "W" else sample_fit.alias
                    fits_by_sample[alias, sample_fit.years].append(sample_fit)

    row_by_sample = {key: _summarize_sample(group, fits) for key, fits in fits_by_sample.items()}
    rows = {}
    for (alias, years), row in row_by_sample.items():
        if alias in ("D", weekly_alias, "M"):
            rows[alias[0], years] = row
        weekday_keys = [(name, years) for name in weekday_aliases]
        if alias == weekly_alias and weekday_keys and row_by_sample.keys() >= set(weekday_keys):
            weekday_rows = [row_by_sample[key] for key in weekday_keys]
            rows[WEEKDAY_MEAN_CODE, years] = _compute_weekday_mean(weekday_rows)

    samples = sorted(rows, key=lambda sample: (_CODE_ORDER.index(sample[0]), sample[1]))
    index = pd.MultiIndex.from_tuples(samples, names=["freq", "years"])
    return SensitivityGrid(
        pd.DataFrame([rows[key].raw_betas for key in samples], index, peer_names, dtype=float),
        pd.DataFrame([rows[key].is_complete for key in samples], index, peer_names, dtype=bool),
        pd.Series([rows[key].standard_error for key in samples], index, dtype=float),
    )


def _list_sample_lengths(fit: GroupFit) -> list[Sequence[int]]:
    """Return the years of each sample. The longest is apart, so its faults affect no other."""
    last_day = get_valuation_day(fit.result.sample.options)
    price_days = compute_closing_days(fit.group.prices)[fit.group.prices.notna().any(axis=1)]
    history_years = (last_day - price_days.min(initial=last_day)) / MAX_DAYS_PER_YEAR
    if history_years < MIN_WINDOW_COVERAGE * LONG_SAMPLE_YEARS:
        return [sensitivity.SAMPLE_YEARS]
    return [sensitivity.SAMPLE_YEARS, [LONG_SAMPLE_YEARS]]


def _iter_sample_fits(
    fit: GroupFit, weekly_aliases: Sequence[str], lengths: Sequence[int]
) -> Iterator[_SampleFit]:
    inputs, options = _resolve_extended_inputs(fit, max(lengths))
    check_exchange_rate_jumps(fit.group, options, max(lengths))
    for alias, validated in sensitivity.iter_resampled_samples(inputs, options, weekly_aliases):
        returns = extract_paired_returns(validated.sample)
        for years in lengths:
            preset = Preset("", years, alias)
            table, _ = sensitivity.fit_preset(validated, preset)
            table["is_complete"] = sensitivity.has_full_history(table) & table["beta"].notna()
            if alias == "D":  # Its tolerance allows for years of 252 rows, and so is too wide.
                table["is_complete"] &= _has_prices_for_years(fit, years)
            period_count = preset.count_periods(validated.sample.calendar.periods_per_year)
            window = PairedReturns(*(frame.tail(period_count) for frame in returns))
            yield _SampleFit(alias, years, table, window)


def _has_prices_for_years(fit: GroupFit, years: int) -> BoolArray:
    """Return whether each peer has a price at least about `years` before the valuation date."""
    ages = get_valuation_day(fit.result.sample.options) - compute_closing_days(fit.group.prices)
    is_early = ages >= _MIN_DAYS_PER_YEAR * years - _HISTORY_TOLERANCE_DAYS
    return np.asarray(fit.group.prices[is_early].notna().any())


def _summarize_sample(group: GroupBeta, fits: Sequence[_SampleFit]) -> _GridRow:
    table = pd.concat([fit.table for fit in fits]).reindex(group.peers.index)
    returns = merge_paired_returns([fit.returns for fit in fits], table["beta"].notna())
    return _GridRow(
        table["beta"].to_numpy(float),
        table["is_complete"].eq(True).to_numpy(),
        group.estimate_standard_error(returns),
    )


def _compute_weekday_mean(rows: Sequence[_GridRow]) -> _GridRow:
    """Average the weekdays. The mean of their standard errors is an upper bound of the mean's."""
    return _GridRow(
        np.mean([row.raw_betas for row in rows], axis=0),
        np.all([row.is_complete for row in rows], axis=0),
        float(np.mean([row.standard_error for row in rows])),
    )


def estimate_rolling_betas(peer_betas: PeerBetas) -> pd.DataFrame:
    """Estimate the raw betas with the study's preset at each period end in `ROLLING_YEARS`."""
    dates, preset = peer_betas.returns.peers.index, peer_betas.preset
    frames = [pd.DataFrame(index=dates[:0])]
    if not peer_betas.fits:
        return peer_betas.returns.peers
    for fit in peer_betas.fits:
        inputs, options = _resolve_extended_inputs(fit, ROLLING_YEARS + preset.years)
        with suppress(CapmError):  # The group's peers then have no rolling betas.
            frames.append(_fit_rolling_betas(inputs, options, preset))
    table = pd.concat(frames, axis=1, sort=True).reindex(columns=peer_betas.table.index)
    table = table.astype(float).loc[: dates[-1]].dropna(how="all")
    return table.set_axis(clip_dates(table.index, peer_betas.valuation_day))


def find_missing_betas(raw_betas: pd.DataFrame, group: GroupBeta) -> pd.DataFrame:
    """Mark the included peers that have no beta in a row where another included peer has one."""
    peers = group.included_peers
    fitted_names = peers.index[peers["beta_override"].isna()]
    is_missing = raw_betas[raw_betas.columns.intersection(fitted_names)].isna()
    return is_missing.where(~is_missing.all(axis=1), False, axis=0)


def build_missing_betas_warning(raw_betas: pd.DataFrame, group: GroupBeta) -> CapmWarning | None:
    """Return a warning if the rows of `raw_betas` do not all have betas for the same peers."""
    has_missing_beta = find_missing_betas(raw_betas, group).any()
    if not has_missing_beta.any():
        return None
    names = has_missing_beta.index[has_missing_beta][:MAX_PEERS_IN_MESSAGE]
    return CapmWarning(
        "some of these betas include fewer peers, because some samples have no beta for "
        f"{', '.join(map(repr, names))}.",
        "To compare the same peers throughout, exclude those peers from the study.",
    )


def _resolve_extended_inputs(fit: GroupFit, years: int) -> tuple[ModelInputs, FitOptions]:
    """Return the inputs and options of `fit` for the last `years` years, without its preset."""

    def drop_outlier_exclusion(exclusion: Exclusion) -> Exclusion | None:
        # An outlier is defined relative to one sample, so it does not apply to the others.
        return None if exclusion.kind == "outlier" else exclusion

    options = fit.result.sample.options
    last_day = get_valuation_day(options)
    date_range = DateRange(last_day - MAX_DAYS_PER_YEAR * years - _LEAD_DAYS, last_day)
    options = replace(options, preset=None, date_range=date_range)
    return fit.group.resolve_inputs(map_exclusions(options, drop_outlier_exclusion))


def _fit_rolling_betas(inputs: ModelInputs, options: FitOptions, preset: Preset) -> pd.DataFrame:
    validated = build_sample(inputs, options)
    sample = validated.sample
    periods_per_year = sample.calendar.periods_per_year
    min_obs = int(np.min(sample.subtract_excluded(preset.compute_min_obs(periods_per_year))))
    window = WindowSpec.from_arguments(preset.count_periods(periods_per_year), min_obs, None)
    betas = fit_rolling(validated, window).compute_beta().reshape(sample.asset_count, -1)
    frame = pd.DataFrame(betas.T, build_period_end_index(sample), sample.asset_labels)
    return frame.tail(round(ROLLING_YEARS * (periods_per_year or 0)) + 1)
