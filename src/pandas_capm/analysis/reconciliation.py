"""Find the presets that reproduce a published beta."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.analysis.sensitivity import build_sensitivity_table
from pandas_capm.argument_checks import build_value_error
from pandas_capm.data.inputs import ModelInputs
from pandas_capm.data.options import FitOptions
from pandas_capm.data.presets import ADJUSTMENTS, PRESETS
from pandas_capm.errors import CapmError, CapmWarning
from pandas_capm.numeric import is_number

# Differences in vendors' data and rounding change a beta by about this much.
_MATCH_TOLERANCE = 0.02

# The vendor that uses each (freq, years, adjustment).
_VENDOR_NAMES = {
    **{(preset.freq, preset.years, preset.adjustment): name for name, preset in PRESETS.items()},
    ("W-FRI", 2, "raw"): "bloomberg (raw)",
}
_COLUMN_ORDER = [
    "preset",
    "beta",
    "gap",
    "fits",
    "vendor",
    "freq",
    "years",
    "adjustment",
    "beta_se",
    "n",
    "start",
    "end",
    "note",
]


def reconcile_beta(
    inputs: ModelInputs, options: FitOptions, quoted: Any
) -> tuple[pd.DataFrame, CapmWarning | None]:
    """Return the table of `reconcile`, and the warning about any rejected fits."""
    if not (is_number(quoted) and np.isfinite(float(quoted))):
        raise build_value_error("quoted", quoted, "the published beta, as a finite number")
    asset_count = len(inputs.assets.names)
    if asset_count != 1:
        raise CapmError(
            f"reconcile() requires one asset, but the data have {asset_count:,}.",
            "Select the asset's column first.",
        )
    raw_betas, warning = build_sensitivity_table(inputs, options)
    if raw_betas["beta"].isna().all():
        raise CapmError(
            "reconcile() has no beta to compare, even for the one-year sample; the largest sample "
            f"has {raw_betas['n'].max():,} observations.",
            "Pass at least a year of history.",
        )

    table = _apply_adjustments(raw_betas.dropna(subset="beta"))
    table = table.assign(gap=table["beta"] - float(quoted))
    table = table.sort_values("gap", key=abs, kind="stable")
    distances = table["gap"].abs()
    table["fits"] = distances <= _MATCH_TOLERANCE
    note = _describe_matches(int(table["fits"].sum()), len(table))
    table["note"] = np.where(table["fits"] | (distances == distances.min()), note, "")
    return table[_COLUMN_ORDER].reset_index(drop=True), warning


def _apply_adjustments(raw_betas: pd.DataFrame) -> pd.DataFrame:
    """Repeat the rows of a sensitivity table for each adjustment, and name each preset."""
    table = pd.concat(
        raw_betas.assign(
            adjustment=name,
            beta=weight * raw_betas["beta"] + shift,
            beta_se=weight * raw_betas["beta_se"],
        )
        for name, (weight, shift) in ADJUSTMENTS.items()
    )
    settings = list(zip(table["freq"], table["years"], table["adjustment"], strict=True))
    table["vendor"] = [_VENDOR_NAMES.get(setting, "") for setting in settings]
    table["preset"] = [f"{years}Y {freq} {adjustment}" for freq, years, adjustment in settings]
    # Value Line's adjustment occurs only with Value Line's own frequency and sample length.
    return table[(table["adjustment"] != "value-line") | (table["vendor"] != "")]


def _describe_matches(match_count: int, preset_count: int) -> str:
    if match_count == 0:
        return "no preset matches; this is the closest"
    if match_count == 1:
        return "the only preset that matches"
    return f"{match_count} of {preset_count} presets match within {_MATCH_TOLERANCE}"
