"""Detect a benchmark that grows at a constant rate, so that its returns vary only by rounding."""

from __future__ import annotations

import numpy as np

from pandas_capm.data.findings import Finding, Severity
from pandas_capm.data.sample import Sample
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.validation import point_in_time, thresholds
from pandas_capm.validation.context import SampleContext
from pandas_capm.validation.kinds import CONSTANT_KIND
from pandas_capm.validation.unit_evidence import annualize_std

_FINDING = Finding(
    CONSTANT_KIND,
    None,
    "the market does not vary, apart from rounding, so beta is undefined",
    severity=Severity.UNDEFINED,
)


def detect_constant_market(context: SampleContext) -> list[Finding]:
    """Find a market, such as a hurdle rate, against which any beta would be rounding error."""
    sample = context.sample
    first_rows = slice(thresholds.MIN_CONSTANT_GROWTH_OBS)
    first_returns = (sample.data.x[0, first_rows] + sample.data.rf[first_rows]).tolist()
    if any(value < 0 for value in first_returns) and any(value > 0 for value in first_returns):
        return []
    returns = sample.layout.reduce_to_dates(sample.market_total_returns)
    rows = np.flatnonzero(~np.isnan(returns))
    returns = returns[rows]
    if not context.is_point_in_time:
        return [_FINDING] if _is_constant_growth(returns, sample) else []

    known_days = point_in_time.compute_known_days(sample.calendar, rows)
    counts = point_in_time.generate_doubling_counts(thresholds.MIN_CONSTANT_GROWTH_OBS, len(rows))
    return point_in_time.assign_known_ranges(
        (known_days[count - 1], [_FINDING] if _is_constant_growth(returns[:count], sample) else [])
        for count in counts
    )


def _is_constant_growth(returns: FloatArray, sample: Sample) -> bool:
    if len(returns) < thresholds.MIN_CONSTANT_GROWTH_OBS or returns.min() < 0 < returns.max():
        return False
    deviations = (returns - returns.mean()) / sample.units.apparent_unit.scale
    spread = np.ptp(deviations)
    if spread <= sample.data.noise:  # The regression detects this, unless rf makes it vary.
        return bool(np.ptp(np.nan_to_num(sample.data.rf)) > sample.data.noise)
    volatility = annualize_std(float(deviations.std()), sample.periods_per_year)
    # The rounding errors of prices cancel in a sum of returns, whereas real changes accumulate.
    return bool(
        volatility < thresholds.MAX_CONSTANT_GROWTH_VOLATILITY
        and np.ptp(deviations.cumsum()) <= thresholds.MAX_ROUNDING_DRIFT_RATIO * spread
    )
