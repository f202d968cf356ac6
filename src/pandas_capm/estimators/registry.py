"""The estimators that the `method` option names.

docs/methodology/estimators.md gives their formulas.
"""

from __future__ import annotations

from pandas_capm.argument_checks import parse_choice
from pandas_capm.data.options import FitOptions
from pandas_capm.data.presets import ADJUSTMENTS
from pandas_capm.estimators.base import Estimator
from pandas_capm.estimators.frazzini_pedersen import FRAZZINI_PEDERSEN
from pandas_capm.estimators.huber import HUBER
from pandas_capm.estimators.lagged import DIMSON, SCHOLES_WILLIAMS
from pandas_capm.estimators.ols import DOWNSIDE, OLS, UPSIDE
from pandas_capm.estimators.shrinkage import BLUME, VASICEK, build_adjusted_estimator
from pandas_capm.estimators.welch import WELCH

ESTIMATORS = {
    estimator.name: estimator
    for estimator in (
        OLS,
        BLUME,
        VASICEK,
        DIMSON,
        SCHOLES_WILLIAMS,
        WELCH,
        FRAZZINI_PEDERSEN,
        UPSIDE,
        DOWNSIDE,
        HUBER,
    )
}


def get_estimator(options: FitOptions) -> Estimator:
    """Return the estimator of the preset's adjustment, or else of `method`."""
    preset = options.preset
    if preset is not None and preset.adjustment != "raw":
        return build_adjusted_estimator(preset.name, *ADJUSTMENTS[preset.adjustment])
    if options.method is OLS.name:  # The default needs no parsing.
        return OLS
    return ESTIMATORS[parse_choice("method", options.method, ESTIMATORS)]
