"""Validate the options of `study` without its data, so that the command can fail early."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pandas_capm.validation.options import parse_day_range, parse_options
from pandas_capm.validation.policy import is_accepted
from pandas_capm.valuation.assumptions import ValuationAssumptions, parse_assumptions
from pandas_capm.valuation.documentation import parse_documentation

_FIT_OPTIONS = ("preset", "as_of", "exclude", "accept")


def validate_study_options(options: Mapping[str, Any]) -> ValuationAssumptions:
    """Raise any CapmError that `study` would raise for these keyword arguments with any data."""
    fit_options = parse_options({name: options.get(name) for name in _FIT_OPTIONS})
    if "compare_to" in options:
        parse_day_range("compare_to", options["compare_to"])
    parse_documentation(options.get("title"), options.get("sources"))
    return parse_assumptions(
        {**asdict(ValuationAssumptions()), **options},
        accepts_high_rates=is_accepted("rate", fit_options),
    )
