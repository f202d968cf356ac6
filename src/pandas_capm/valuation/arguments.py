"""Convert the numeric arguments of the valuation functions, and check their ranges."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmError, Fix
from pandas_capm.numeric import convert_array, convert_series, format_value, is_number
from pandas_capm.validation import thresholds

ADDED_PREMIUM_NAMES = ("size_premium", "country_premium", "extra_premium")
# The parameters that are often written in percent by mistake.
_FRACTION_QUANTITIES = (
    "rf",
    "premium",
    *ADDED_PREMIUM_NAMES,
    "inflation",
    "cost_of_debt",
    "tax_rate",
    "debt_to_equity",
    "cash_to_firm_value",
)
_NUMBER_TEXT_PATTERN = re.compile(r"\s*([+-]?\d*\.?\d+)\s*(%?)\s*")


def get_valid_range(name: str) -> tuple[float, float]:
    """Return the inclusive bounds of a parameter, such as `tax_rate` or `target_tax_rate`."""
    return thresholds.VALUATION_LIMITS.get(_get_quantity(name), thresholds.DEFAULT_VALUATION_LIMITS)


def parse_bounded_argument(name: str, value: Any) -> Any:
    """Return `value` as a float, a Series or a flat array in the valid range. NaN is allowed."""
    value = _convert_argument(name, value)
    low, high = get_valid_range(name)
    values = np.atleast_1d(value)
    invalid_positions = np.flatnonzero((values < low) | (values > high))
    if len(invalid_positions):
        position = int(invalid_positions[0])
        raise CapmError(
            f"is {values[position]:g}{format_element_location(value, position)}, outside the "
            f"range {low:g} to {high:g}.",
            _suggest_value_in_range(name, values[position]),
            subject=(name, None),
        )
    return value


def format_element_location(values: Any, position: int) -> str:
    """Return a phrase such as " for 'HD'" that identifies an element, or "" for a scalar."""
    if isinstance(values, pd.Series):
        return f" for {format_value(values.index[position])}"
    if np.size(values) > 1:
        return f" (element {position + 1:,} of {np.size(values):,})"
    return ""


def parse_elementwise_arguments(**arguments: Any) -> list[Any]:
    """Parse arguments that are combined element by element, and return them in the same order.

    Those that are not scalars must have the same length, and Series must have the same labels.
    """
    values = {name: parse_bounded_argument(name, value) for name, value in arguments.items()}
    _check_same_length(values)
    _check_same_labels(values)
    return list(values.values())


def get_max_plausible_rate(name: str) -> float:
    """Return the magnitude above which the rate `name` requires ``accept="rate"``."""
    if name in ADDED_PREMIUM_NAMES:
        return thresholds.MAX_PLAUSIBLE_ADDED_PREMIUM
    return thresholds.MAX_PLAUSIBLE_RATE


def check_rates_are_decimal(**rates: Any) -> None:
    """Raise a CapmError if an annual rate is so large that it is probably a percentage."""
    for name, rate in rates.items():
        values = np.atleast_1d(rate)
        implausible_positions = np.flatnonzero(np.abs(values) > get_max_plausible_rate(name))
        if len(implausible_positions):
            position = int(implausible_positions[0])
            value, location = values[position], format_element_location(rate, position)
            raise CapmError(
                f"is {value:g}{location}, which means {value:.0%} a year.",
                f"For {value:g}%, use {value / 100:g}.",
                Fix("accept", "rate", "if the rate is correct"),
                subject=(name, None),
            )


def _get_quantity(name: str) -> str:
    """Return the key of a parameter in `VALUATION_LIMITS`."""
    return name.removeprefix("target_").removesuffix("_annual")


def _convert_argument(name: str, value: Any) -> Any:
    """Return `value` as a float, a Series or a flat array.

    A table must have one row or one column. If it is a DataFrame, it keeps its labels.
    """
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if is_number(value):
        return float(value)
    try:
        shape = np.shape(value)
    except ValueError:  # The nested sequences differ in length.
        shape = ()
    if not shape:
        raise CapmError(
            f"must be a number, a Series or a list of numbers, not {format_value(value)}.",
            _suggest_conversion(name, value),
            subject=(name, None),
        )
    if len(shape) > 2 or (len(shape) == 2 and min(shape) > 1):
        raise CapmError(
            f"has the shape {shape}, but must be one-dimensional.",
            "Pass one row or one column per call.",
            subject=(name, None),
        )
    if isinstance(value, pd.DataFrame) and not value.empty:
        value = value.iloc[:, 0] if value.shape[1] == 1 else value.iloc[0]
    if isinstance(value, pd.Series):
        return pd.Series(convert_series(value, name), value.index)
    return convert_array(value, name).ravel()


def _suggest_conversion(name: str, value: Any) -> str:
    """Return advice on converting a non-numeric `value`, or "" if there is none."""
    if isinstance(value, str) and (match := _NUMBER_TEXT_PATTERN.fullmatch(value)):
        digits, percent_sign = match.groups()
        number = float(digits) / 100 if percent_sign else float(digits)
        return f"Pass the number {number:.15g}."
    if isinstance(value, Mapping):
        return "Convert it with pandas.Series."
    if name == "beta" and is_number(getattr(value, "beta", None)):
        return "Pass its attribute .beta if the equity beta is required."
    return ""


def _suggest_value_in_range(name: str, value: float) -> str:
    """Return advice for a `value` outside the range of the parameter `name`."""
    quantity = _get_quantity(name)
    low, high = get_valid_range(name)
    if quantity == "beta_se" and value < 0:
        return "Pass the standard error of beta, which cannot be negative."
    if quantity == "debt_to_equity" and value < 0:
        return (
            "Net cash must be less than the market value of equity, so check that debt, cash and "
            "equity are in the same units."
        )
    if quantity == "credit_spread":
        return "Pass a decimal: 0.015 for 1.5%, or 150 basis points."
    if quantity in _FRACTION_QUANTITIES and low <= value / 100 <= high:
        return f"If it is in percent, divide it by 100: {value:g}% is {value / 100:g}."
    return "Pass a value in that range."


def _check_same_length(values: Mapping[str, Any]) -> None:
    lengths = {name: np.size(value) for name, value in values.items() if np.ndim(value)}
    if len(set(lengths.values())) > 1:
        length_text = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise CapmError(
            f"the arguments have different numbers of values: {length_text}.",
            "Pass sequences of the same length, or single numbers.",
        )


def _check_same_labels(values: Mapping[str, Any]) -> None:
    labels = {name: value.index for name, value in values.items() if isinstance(value, pd.Series)}
    first_name = next(iter(labels), "")
    for name, index in labels.items():
        unmatched_labels = index[~index.isin(labels[first_name])].tolist()
        if unmatched_labels:
            raise CapmError(
                f"{name} has the label {unmatched_labels[0]!r}, which {first_name} does not have.",
                "Pass Series with the same labels.",
            )
