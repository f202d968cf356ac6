"""The rates, the target capital structure and the methods that a study assumes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pandas_capm.argument_checks import build_value_error, parse_choice
from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.extraction.rates import is_spread_code, is_yield_code
from pandas_capm.numeric import is_number
from pandas_capm.timeseries.frequency import format_day
from pandas_capm.validation.thresholds import MAX_RISK_FREE_QUOTE_AGE_DAYS
from pandas_capm.valuation.arguments import (
    ADDED_PREMIUM_NAMES,
    check_rates_are_decimal,
    parse_bounded_argument,
)
from pandas_capm.valuation.labels import LABELS
from pandas_capm.valuation.leverage import LEVERAGE_METHODS
from pandas_capm.valuation.quotes import find_latest_quote
from pandas_capm.valuation.segments import parse_segment_weights

NO_UNLEVERING = "none"
UNLEVER_CHOICES = (*LEVERAGE_METHODS, NO_UNLEVERING)
STATISTICS = ("median", "mean")

# The options that can be a dated Series, with the maximum age of a quote in days. A published
# equity risk premium applies until it is replaced.
_MAX_QUOTE_AGE_BY_NAME = {
    "rf_annual": MAX_RISK_FREE_QUOTE_AGE_DAYS,
    "premium": np.inf,
    "cost_of_debt": MAX_RISK_FREE_QUOTE_AGE_DAYS,
    "credit_spread": MAX_RISK_FREE_QUOTE_AGE_DAYS,
}
_RATE_NAMES = (*_MAX_QUOTE_AGE_BY_NAME, *ADDED_PREMIUM_NAMES, "inflation", "target_inflation")
_NUMBER_NAMES = (*_RATE_NAMES, "tax_rate", "debt_to_equity", "debt_beta", "selected_beta")


class RateOrigin(NamedTuple):
    """The series from which a rate was read, and the day of its quote."""

    series_name: str  # "" if the Series has no name
    day: int


@dataclass(frozen=True)
class ValuationAssumptions:
    """The validated arguments of `study` with the same names. None means "not passed".

    Rates are annual decimals. A rate that was passed as a Series is in `rate_series`, and its own
    field is None until `read_rates_on` sets it and its entry in `rate_origins`.
    """

    rf_annual: float | None = None
    premium: float | None = None
    size_premium: float = 0.0
    country_premium: float = 0.0
    extra_premium: float = 0.0
    cost_of_debt: float | None = None
    credit_spread: float | None = None
    inflation: float | None = None
    target_inflation: float | None = None
    tax_rate: float | None = None
    debt_to_equity: float | None = None
    debt_beta: float = 0.0
    selected_beta: float | None = None
    unlever: str = "hamada"
    statistic: str = "median"
    segment_weights: Mapping[str, float] | None = None  # as passed, so not always summing to 1
    accepts_high_rates: bool = False
    rate_series: Mapping[str, pd.Series[Any]] = field(default_factory=dict)
    rate_origins: Mapping[str, RateOrigin] = field(default_factory=dict)

    @property
    def has_leverage(self) -> bool:
        """Whether betas are unlevered and relevered, so that the result is a WACC."""
        return self.unlever != NO_UNLEVERING


def parse_assumptions(
    arguments: Mapping[str, Any], *, accepts_high_rates: bool
) -> ValuationAssumptions:
    """Validate `arguments`, whose keys are fields of `ValuationAssumptions`."""
    _check_combinations(arguments)
    rate_series = {
        name: arguments[name]
        for name in _MAX_QUOTE_AGE_BY_NAME
        if isinstance(arguments[name], pd.Series)
    }
    for name, series in rate_series.items():
        _check_series_kind(name, str(series.name))
    numbers: dict[str, Any] = {
        name: _parse_number(name, arguments[name], accepts_high_rates=accepts_high_rates)
        for name in _NUMBER_NAMES
        if arguments[name] is not None and name not in rate_series
    }
    if numbers.get("tax_rate") == 1:
        raise CapmError("is 1, which means 100%.", "For 1%, use 0.01.", subject=("tax_rate", None))
    return ValuationAssumptions(
        **numbers,
        unlever=parse_choice("unlever", arguments["unlever"], UNLEVER_CHOICES),
        statistic=parse_choice("statistic", arguments["statistic"], STATISTICS),
        segment_weights=parse_segment_weights(arguments["segment_weights"]),
        accepts_high_rates=accepts_high_rates,
        rate_series=rate_series,
    )


def read_rates_on(assumptions: ValuationAssumptions, day: int) -> ValuationAssumptions:
    """Set each rate that has a Series to its quote on `day`. Without a quote, it is unchanged."""
    rates: dict[str, Any] = {}
    origins = {}
    for name, series in assumptions.rate_series.items():
        quote = find_latest_quote(series, day, f"the {LABELS[name].lower()}")
        if quote is not None and day - quote.day <= _MAX_QUOTE_AGE_BY_NAME[name]:
            rates[name] = _parse_number(
                name, quote.value, accepts_high_rates=assumptions.accepts_high_rates
            )
            origins[name] = RateOrigin("" if series.name is None else str(series.name), quote.day)
    return replace(assumptions, **rates, rate_origins=origins)


def require_rates_on(assumptions: ValuationAssumptions, valuation_day: int) -> ValuationAssumptions:
    """Return the result of `read_rates_on`, or raise a CapmError if a Series has no quote."""
    assumptions = read_rates_on(assumptions, valuation_day)
    for name in assumptions.rate_series:
        if name not in assumptions.rate_origins:
            max_age = _MAX_QUOTE_AGE_BY_NAME[name]
            period = f"in the {max_age} days up to" if np.isfinite(max_age) else "on or before"
            raise CapmError(
                f"the {LABELS[name].lower()} has no quote {period} the valuation date, "
                f"{format_day(valuation_day)}.",
                "Supply rates that cover that date, or a single annual rate.",
            )
    return assumptions


def _check_combinations(arguments: Mapping[str, Any]) -> None:
    if arguments["credit_spread"] is not None and arguments["cost_of_debt"] is not None:
        raise CapmError(
            "sets the cost of debt to the risk-free rate plus the spread, but a cost of debt was "
            "also passed.",
            "",
            Fix("cost_of_debt", None),
            Fix("credit_spread", None),
            subject=("credit_spread", None),
        )
    if arguments["target_inflation"] is not None and arguments["inflation"] is None:
        raise CapmError(
            "is required to convert the result to another currency, but only that currency's "
            "inflation was passed.",
            "Pass the expected inflation in the currency of the risk-free rate.",
            subject=("inflation", None),
        )


def _check_series_kind(name: str, series_name: str) -> None:
    """Raise a CapmError for a vendor's spread in place of a yield, or the reverse."""
    if name in ("rf_annual", "cost_of_debt") and is_spread_code(series_name):
        raise CapmError(
            f"is the series {series_name}, which is a spread and not a yield.",
            "Pass a series of yields, and use this one as the credit spread.",
            subject=(name, None),
        )
    if name == "credit_spread" and is_yield_code(series_name):
        raise CapmError(
            f"is the series {series_name}, which is a yield and so includes the risk-free rate.",
            "Pass a series of spreads, or use this one as the cost of debt.",
            subject=(name, None),
        )


def _parse_number(name: str, value: Any, *, accepts_high_rates: bool) -> float:
    if not (is_number(value) and np.isfinite(float(value))):
        raise build_value_error(name, value, "a finite number")
    number = float(parse_bounded_argument(name, value))
    if name in _RATE_NAMES and not accepts_high_rates:
        check_rates_are_decimal(**{name: number})
    return number
