"""The series of one call, and the plan for putting them on a common calendar."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from pandas_capm.data.row_levels import ConstantLevels
from pandas_capm.data.series_block import SeriesBlock
from pandas_capm.kernels.arrays import FloatArray
from pandas_capm.timeseries.time_index import TimeIndex


@dataclass(frozen=True, eq=False)
class ModelInputs:
    """The assets and their regressors. Each preprocessing stage returns a new value."""

    assets: SeriesBlock
    market: SeriesBlock
    factors: tuple[SeriesBlock, ...] = ()
    rf: SeriesBlock | float | None = None  # per period
    rf_annual: SeriesBlock | float | None = None
    is_rf_explicit: bool = False  # False if rf is absent or was found by its column name
    is_single_asset: bool = False  # if True, results are floats instead of a value per asset
    constant_levels: ConstantLevels | None = None  # of the index of the caller's wide table
    adjusted_names: frozenset[Hashable] = frozenset()  # prices that their file calls adjusted
    market_was_excess: bool = False  # the caller's market is an excess return
    is_market_net_of_rf: bool = False  # False again once rf has been added back to such a market
    # If True, returns on the same date can cover different spans for different assets.
    has_per_asset_spans: bool = False
    # If True, the rows were selected from a table, so their dates do not imply a period length.
    has_selected_rows: bool = False
    # If True, neither a return nor a finding may depend on the rows that follow it.
    is_for_windows: bool = False
    notes: tuple[str, ...] = ()  # sentences on what preprocessing did, for `Fit.assumptions`

    @property
    def has_prices(self) -> bool:
        """Whether any series holds prices rather than returns."""
        if self.assets.is_prices or self.market.is_prices:
            return True
        return any(factor.is_prices for factor in self.factors)

    def map_regressors(self, transform: Callable[[SeriesBlock], SeriesBlock]) -> ModelInputs:
        """Apply `transform` to the market, to each factor, and to rf if it is a series."""
        return replace(
            self,
            market=transform(self.market),
            factors=tuple(transform(factor) for factor in self.factors),
            rf=transform(self.rf) if isinstance(self.rf, SeriesBlock) else self.rf,
        )

    def list_blocks(self) -> list[SeriesBlock]:
        """Return the assets, the market, rf if it is a series, and the factors."""
        rates = [self.rf] if isinstance(self.rf, SeriesBlock) else []
        return [self.assets, self.market, *rates, *self.factors]

    def add_note(self, note: str) -> ModelInputs:
        """Return the inputs with one more note."""
        return replace(self, notes=(*self.notes, note))


@dataclass(frozen=True, eq=False)
class BarPlan:
    """The bars of an intraday `freq`. Lengths are in nanoseconds."""

    calendar: TimeIndex  # the bars for which the market has a return, each dated at its end
    bar_length: int
    close_tolerance: int  # how long before a bar's end the row that closes it may be


@dataclass(frozen=True, eq=False)
class AlignmentPlan:
    """The calendar decisions of a call."""

    # The periods into which finer series are grouped, or None if no series is finer than `freq`.
    target_periods: TimeIndex | None = None
    # Asset prices on any other date are ignored. None if no price is.
    trading_days: TimeIndex | None = None
    # The periods per year of the assets' returns before compounding, if they are compounded.
    source_periods_per_year: float | None = None
    # Shape (7, asset_count), Monday first. None unless daily data include weekends.
    asset_weekday_shares: FloatArray | None = None
    bars: BarPlan | None = None  # set for an intraday `freq`, which has no `target_periods`


NO_ALIGNMENT = AlignmentPlan()
