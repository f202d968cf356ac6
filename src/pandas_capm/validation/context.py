"""The data that detectors receive. Detectors of a fit receive the `FitResult` itself."""

from __future__ import annotations

from dataclasses import dataclass

from pandas_capm.data.inputs import AlignmentPlan, ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.sample import Sample
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.data.statistics import InputStatistics
from pandas_capm.data.units import InferredUnits
from pandas_capm.preprocessing.alignment import AlignedReturns
from pandas_capm.preprocessing.regressors import Regressors


@dataclass(frozen=True, eq=False)
class InputContext:
    """The series as the caller passed them: prices are still prices, on their own dates."""

    inputs: ModelInputs
    statistics: InputStatistics
    units: InferredUnits
    options: FitOptions
    requires_scale: bool  # False if the result would be the same for percent and decimals

    @property
    def is_point_in_time(self) -> bool:
        """Whether findings must be dated and judged without later rows; see point_in_time.py."""
        return self.inputs.is_for_windows


@dataclass(frozen=True, eq=False)
class SampleContext:
    """The aligned sample, and the intermediate values that show how it was built."""

    sample: Sample
    source_inputs: ModelInputs  # before returns were computed and any date was dropped
    source_market: SeriesBlock  # in the sample's unit, but at its original frequency
    plan: AlignmentPlan
    aligned: AlignedReturns
    regressors: Regressors

    @property
    def is_point_in_time(self) -> bool:
        """As for `InputContext`."""
        return self.source_inputs.is_for_windows
