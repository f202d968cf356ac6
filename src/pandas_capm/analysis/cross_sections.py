"""Arrange returns by date, each with the betas that are to explain it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.layout import DateOrder
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.results import FitResult
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.kernels.arrays import FloatArray, IntArray
from pandas_capm.validation.analysis_policy import exclude_rejected_holding_returns


@dataclass(frozen=True, eq=False)
class CrossSections:
    """The observations of a sample in date order, for Fama-MacBeth regressions and sorts."""

    sample: Sample
    validation: ValidationResult
    order: DateOrder
    returns: FloatArray  # one per observation, before rf is subtracted
    betas: FloatArray  # shape (term_count, observation_count)
    # The first date index of each holding period, within which an asset's betas are constant.
    holding_period_starts: IntArray
    has_look_ahead: bool  # whether the betas were estimated from the returns that they explain


def build_full_sample_cross_sections(result: FitResult) -> CrossSections:
    """Pair each return with its asset's full-sample betas."""
    sample = result.sample
    order = sample.layout.sort_by_date(sample.data)
    return CrossSections(
        sample=sample,
        validation=result.validation,
        order=order,
        returns=sample.data.y.ravel()[order.y_indices],
        betas=result.slopes.take(order.asset_indices, axis=1),
        holding_period_starts=np.zeros(1, np.int64),
        has_look_ahead=True,
    )


def build_rolling_cross_sections(result: RollingFitResult) -> CrossSections:
    """Pair each return with the betas of the last window before it.

    `result` must come from `fit_rolling` with `is_for_next_period=True`.
    """
    windows = result.windows
    sample, validation = exclude_rejected_holding_returns(
        result.unfiltered_sample, result.validation
    )
    order = sample.layout.sort_by_date(sample.data)
    betas = result.compute_slopes().take(
        windows.find_fit_indices(order.asset_indices, order.date_indices), axis=1
    )
    return CrossSections(
        sample=sample,
        validation=validation,
        order=order,
        returns=sample.data.y.ravel()[order.y_indices],
        betas=betas,
        holding_period_starts=np.append(0, windows.bounds.result_indices[:-1] + 1),
        has_look_ahead=False,
    )
