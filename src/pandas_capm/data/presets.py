"""Presets, which set the frequency, the window length and the beta adjustment together."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from pandas_capm.argument_checks import build_value_error, parse_choice
from pandas_capm.timeseries.frequency import Frequency

# Each adjustment is (weight, shift), and the reported beta is weight * beta + shift.
ADJUSTMENTS = {"raw": (1.0, 0.0), "adjusted": (0.67, 0.33), "value-line": (0.67, 0.35)}
# The share of a window's periods that a custom preset requires.
MIN_WINDOW_COVERAGE = 0.8
# The number of digits that the years of a custom preset may have.
MAX_YEAR_COUNT_DIGITS = 2


@dataclass(frozen=True)
class Preset:
    """A vendor's settings for estimating beta, or a custom preset such as "5Y M"."""

    name: str
    years: int
    freq: str
    adjustment: str = "raw"
    min_obs: int | None = None  # None for a custom preset, which uses MIN_WINDOW_COVERAGE
    uses_rf: bool | None = None  # None if the caller decides

    def count_periods(self, periods_per_year: float | None) -> int:
        """Return the window length in periods."""
        return round(self.years * (periods_per_year or 0))

    def compute_min_obs(self, periods_per_year: float | None) -> int:
        """Return the number of observations that the preset requires."""
        if self.min_obs:
            return self.min_obs
        return math.ceil(MIN_WINDOW_COVERAGE * self.count_periods(periods_per_year))


PRESETS = {
    preset.name: preset
    for preset in (
        Preset("yahoo", 5, "M", min_obs=60, uses_rf=False),
        Preset("bloomberg", 2, "W-FRI", "adjusted", min_obs=104, uses_rf=False),
        Preset("value-line", 5, "W-FRI", "value-line", min_obs=104, uses_rf=False),
        Preset("morningstar", 3, "M", min_obs=36, uses_rf=True),
    )
}
_CUSTOM_PRESET_PATTERN = re.compile(
    rf"\s*(?P<years>[1-9]\d{{0,{MAX_YEAR_COUNT_DIGITS - 1}}}) ?y[\s,]+(?P<freq>[a-z-]+)"
    rf"(?:[\s,]+(?P<adjustment>{'|'.join(ADJUSTMENTS)}))?\s*"
)


def parse_preset(value: object) -> Preset:
    """Parse a vendor's name, or a custom preset in the form that `reconcile` prints."""
    if isinstance(value, str) and (match := _CUSTOM_PRESET_PATTERN.fullmatch(value.lower())):
        frequency = Frequency.from_alias(match["freq"], "preset")
        if frequency.bar_nanoseconds or frequency.months_early:
            raise build_value_error("preset", value, "years and one of D, W, W-WED, M, Q or Y")
        adjustment = match["adjustment"] or "raw"
        return Preset(value.strip(), int(match["years"]), match["freq"].upper(), adjustment)
    custom_hint = ", or a custom preset such as 5Y M or 2Y W adjusted"
    return PRESETS[parse_choice("preset", value, PRESETS, custom_hint)]
