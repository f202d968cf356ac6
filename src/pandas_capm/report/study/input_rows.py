"""The rows of the build-up that hold an option of the study, with its source and its date."""

from __future__ import annotations

from pandas_capm.report.study.row_types import InputRow
from pandas_capm.valuation.arguments import ADDED_PREMIUM_NAMES, get_valid_range
from pandas_capm.valuation.labels import LABELS
from pandas_capm.valuation.study import StudyResult

NO_SOURCE = "Source not stated"
NOT_APPLIED = "None assumed"
NOT_SELECTED = "None selected"
_DEBT_BETA_RANGE = (-1, 3)


def build_input_row(
    result: StudyResult, option: str, defined_name: str, number_format: str
) -> InputRow:
    """Return the row of a field of `ValuationAssumptions`."""
    value = getattr(result.assumptions, option)
    origin = result.assumptions.rate_origins.get(option)
    source = result.documentation.sources.get(option, "")
    if origin is not None and origin.series_name:
        series = f"Series {origin.series_name}"
        source = f"{series}; {source}" if source else series
    if value is None:
        source = NOT_SELECTED if option == "selected_beta" else "To be entered"
    elif not source:
        is_default = value == 0 and option in (*ADDED_PREMIUM_NAMES, "debt_beta")
        source = NOT_APPLIED if is_default else NO_SOURCE
    return InputRow(
        label=LABELS[option],
        defined_name=defined_name,
        value=value,
        number_format=number_format,
        valid_range=_DEBT_BETA_RANGE if option == "debt_beta" else get_valid_range(option),
        source=source,
        day=None if origin is None else origin.day,
    )
