"""The parsed options of a call. `validation/options.py` parses them."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

from pandas_capm.data.presets import Preset
from pandas_capm.data.units import DeclaredUnits
from pandas_capm.timeseries.frequency import Frequency
from pandas_capm.timeseries.time_index import UNBOUNDED, DateRange

Unmatched = Literal["drop", "compound", "pair"]
UNDECLARED_UNITS = DeclaredUnits()


@dataclass(frozen=True)
class Exclusion:
    """One item of the `exclude` option: either a finding kind or an inclusive range of days."""

    asset_name: Hashable = None  # None applies it to every asset
    kind: str = ""
    first_day: int = 0
    last_day: int = 0


@dataclass(frozen=True)
class FitOptions:
    """The options of a call, without its data. Most fields have the public parameter's name."""

    units: DeclaredUnits = UNDECLARED_UNITS
    freq: Frequency | None = None
    # True for freq="W" without a weekday, in which case weekly data keep their own weeks.
    allows_any_weekday: bool = False
    # True for period_close="own": each series closes a period on its own last trading day.
    uses_own_period_close: bool = False
    date_range: DateRange = UNBOUNDED  # `start` and `as_of`
    market_is_excess: bool | None = None
    excess: Any = None
    unmatched: str | None = None
    exclude: tuple[Exclusion, ...] = ()
    accept: tuple[str, ...] = ()
    min_obs: int | None = None
    periods_per_year: float | None = None
    cov: str = "classical"
    lags: int | None = None
    method: str = "ols"
    prior: tuple[float, float] | None = None
    preset: Preset | None = None

    @property
    def ignores_rf(self) -> bool:
        """Whether the preset regresses total returns, as most vendors do."""
        return self.preset is not None and self.preset.uses_rf is False

    @property
    def covariance_lags(self) -> int | None:
        """`lags` if it applies to the standard errors rather than to Dimson's beta."""
        return self.lags if self.cov == "newey-west" else None


DEFAULT_OPTIONS = FitOptions()
