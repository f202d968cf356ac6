"""Collect the market, the factors and rf on the assets' rows."""

from __future__ import annotations

from dataclasses import dataclass

from pandas_capm.data.options import FitOptions
from pandas_capm.data.return_unit import ReturnUnit
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.preprocessing.alignment import AlignedReturns, align_to_asset_rows
from pandas_capm.preprocessing.excess_inputs import (
    NO_EXCESS_ASSETS,
    ExcessAssets,
    find_excess_assets,
)
from pandas_capm.preprocessing.risk_free import AlignedRate, align_risk_free_rate


@dataclass(frozen=True, eq=False)
class Regressors:
    """The regressors on the assets' rows, before rf is subtracted from anything."""

    market: FloatArray  # shape (1, row_count)
    factors: list[FloatArray]  # each of shape (series_count, row_count)
    rf: AlignedRate | None
    excess_assets: ExcessAssets  # the assets from which rf must not be subtracted


def align_regressors(
    aligned: AlignedReturns, return_unit: ReturnUnit, options: FitOptions
) -> Regressors:
    """Put the market, rf and the factors on the assets' rows."""
    inputs = aligned.inputs
    assets = inputs.assets
    market = align_to_asset_rows(inputs.market, assets, return_unit)
    rf = align_risk_free_rate(aligned, return_unit, options)
    factors = [align_to_asset_rows(factor, assets, return_unit) for factor in inputs.factors]

    has_excess_market = rf is not None or inputs.market_was_excess
    if options.preset and options.preset.uses_rf and not has_excess_market:
        raise CapmError(
            "uses excess returns, but no risk-free rate was passed.",
            "Pass the risk-free rate, either per period or annual.",
            subject=("preset", options.preset.name),
        )
    excess_assets = NO_EXCESS_ASSETS
    if has_excess_market or options.excess is not None:
        excess_assets = find_excess_assets(assets, options)
        if len(excess_assets.indices) and options.units.assets == "prices":
            raise CapmError(
                "the assets are declared as prices, which cannot be excess returns.",
                "",
                Fix("excess", None),
            )
    return Regressors(market, factors, rf, excess_assets)
