"""Conversion, compounding and annualization of decimal, percent and log returns."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pandas_capm.kernels.arrays import FloatArray, IntArray

# Substitutes for the logarithm of a total loss, so that cumulative sums stay finite.
_MIN_LOG_RETURN = -50.0


@dataclass(frozen=True)
class ReturnUnit:
    """The unit in which returns are expressed."""

    scale: float = 1.0  # the value of a 100% return: 1 for decimals and 100 for percent
    is_log: bool = False

    def to_log(self, returns: FloatArray) -> FloatArray:
        """Convert returns in this unit to log returns."""
        if self.is_log:
            return returns
        with np.errstate(all="ignore"):
            return np.log1p(returns / self.scale)

    def from_log(self, log_returns: FloatArray) -> FloatArray:
        """Convert log returns to this unit."""
        if self.is_log:
            return log_returns
        with np.errstate(all="ignore"):
            return np.expm1(log_returns) * self.scale

    def to_simple(self, returns: FloatArray) -> FloatArray:
        """Convert to simple returns, which unlike log returns can be averaged across assets."""
        return np.expm1(returns) if self.is_log else returns

    def from_simple(self, returns: FloatArray) -> FloatArray:
        """Invert `to_simple`."""
        return DECIMAL.to_log(returns) if self.is_log else returns

    def convert_from(self, returns: FloatArray, source_unit: ReturnUnit) -> FloatArray:
        """Convert returns in `source_unit` to this unit."""
        if self.is_log == source_unit.is_log:
            return returns * (self.scale / source_unit.scale)
        return self.from_log(source_unit.to_log(returns))

    def to_finite_log(self, returns: FloatArray) -> FloatArray:
        """Convert to log returns that can be accumulated: NaN becomes 0 and -100% is finite."""
        return np.where(np.isnan(returns), 0.0, np.fmax(self.to_log(returns), _MIN_LOG_RETURN))

    def compound_periods(self, returns: FloatArray, period_count: float) -> FloatArray:
        """Return (1 + r) ** period_count - 1."""
        return self.from_log(self.to_log(returns) * period_count)

    def from_annual_decimal(self, annual_rates: FloatArray, periods_per_year: float) -> FloatArray:
        """Convert annual decimal rates to rates per period in this unit."""
        return self.from_log(np.log1p(annual_rates) / periods_per_year)

    def to_annual_decimal(self, rate: float, periods_per_year: float) -> float:
        """Convert a rate per period in this unit to an annual decimal rate."""
        return float(DECIMAL.from_log(self.to_log(np.array(rate)) * periods_per_year))

    def compound_groups(self, returns: FloatArray, group_starts: IntArray) -> FloatArray:
        """Compound each group of consecutive columns. A group that contains NaN gives NaN."""
        if self.is_log:
            return np.asarray(np.add.reduceat(returns, group_starts, axis=1))
        with np.errstate(all="ignore"):
            growth = returns + 1 if self.scale == 1 else returns / self.scale + 1
            group_growth = np.multiply.reduceat(growth, group_starts, axis=1)
            return np.asarray((group_growth - 1) * self.scale)


DECIMAL = ReturnUnit()
PERCENT = ReturnUnit(scale=100.0)
LOG = ReturnUnit(is_log=True)


def get_return_unit(unit_name: str | None) -> ReturnUnit:
    """Return the unit for a value of the `units` option. Prices yield decimal returns."""
    if unit_name == "percent":
        return PERCENT
    if unit_name == "log":
        return LOG
    return DECIMAL
