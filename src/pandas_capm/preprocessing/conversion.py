"""Convert every series to the assets' return unit and the market's currency."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.return_unit import get_return_unit
from pandas_capm.data.series_block import FACTOR, SeriesBlock
from pandas_capm.data.units import DeclaredUnits


def convert_units(inputs: ModelInputs, declared_units: DeclaredUnits) -> ModelInputs:
    """Convert regressors to the assets' unit, and the assets' prices to the market's currency."""
    if declared_units.is_per_role:
        inputs = _convert_regressors(inputs, declared_units)
    assets = inputs.assets
    if assets.auxiliary.exchange_rates is None:
        return inputs
    converted_assets = replace(
        assets,
        values=assets.values * assets.auxiliary.exchange_rates,
        auxiliary=replace(assets.auxiliary, local_prices=assets.values),
    )
    return replace(inputs, assets=converted_assets)


def _convert_regressors(inputs: ModelInputs, declared_units: DeclaredUnits) -> ModelInputs:
    target_unit = get_return_unit(declared_units.assets)
    market_unit = get_return_unit(declared_units.market)
    factor_unit = get_return_unit(declared_units.factors)

    def convert_block(block: SeriesBlock) -> SeriesBlock:
        source_unit = factor_unit if block.role == FACTOR else market_unit
        if block.is_prices or source_unit == target_unit:
            return block
        return block.replace_values(target_unit.convert_from(block.values, source_unit))

    inputs = inputs.map_regressors(convert_block)
    if isinstance(inputs.rf, float):
        rf = target_unit.convert_from(np.array(inputs.rf), market_unit)
        inputs = replace(inputs, rf=float(rf))
    return inputs
