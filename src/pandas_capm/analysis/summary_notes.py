"""The summary's "note" column, which explains why a fit has missing statistics.

A note is an integer code until the table is built, since a rolling fit can have millions of rows.
"""

from __future__ import annotations

from enum import IntEnum

import numpy as np
import pandas as pd

from pandas_capm.data.findings import Action, ValidationResult
from pandas_capm.data.sample import Sample
from pandas_capm.estimators.registry import get_estimator
from pandas_capm.estimators.rolling_results import RollingFitResult
from pandas_capm.kernels.arrays import BoolArray, FloatArray, IntArray
from pandas_capm.kernels.ols_results import OLSResults

# The values of `OLSResults.dropped` for the first two regressors.
_DROPPED_MARKET = 1
_DROPPED_FIRST_FACTOR = 2


class _NoteCode(IntEnum):
    """The fixed codes. One code per factor follows them, and then one per rejecting finding."""

    COMPLETE = 0
    NO_OBSERVATIONS = 1
    TOO_FEW_OBSERVATIONS = 2
    CONSTANT_MARKET = 3
    ESTIMATOR_UNDEFINED = 4
    NO_DEGREES_OF_FREEDOM = 5
    CONSTANT_ASSET = 6
    ERRORS_UNDEFINED = 7
    INACTIVE = 8


_FIRST_FACTOR_CODE = len(_NoteCode)
_CODES_WITH_BETA = (
    _NoteCode.COMPLETE,
    _NoteCode.NO_DEGREES_OF_FREEDOM,
    _NoteCode.CONSTANT_ASSET,
    _NoteCode.ERRORS_UNDEFINED,
)


def compute_note_codes(ols: OLSResults, beta: FloatArray, lacks_ols_error: BoolArray) -> IntArray:
    """Return, for each fit, the code of the first condition that applies to it.

    `beta` is the estimator's beta, which can be NaN where that of `ols` is not. `lacks_ols_error`
    is where the least-squares standard error of alpha or beta is NaN.
    """
    has_enough_rows = ols.rows_used > ols.k
    factor_codes = _FIRST_FACTOR_CODE + ols.dropped - _DROPPED_FIRST_FACTOR
    conditions: list[tuple[BoolArray, int | FloatArray]] = [
        (ols.rows_used == 0, _NoteCode.NO_OBSERVATIONS),
        (has_enough_rows & (ols.dropped == _DROPPED_MARKET), _NoteCode.CONSTANT_MARKET),
        (has_enough_rows & (ols.dropped >= _DROPPED_FIRST_FACTOR), factor_codes),
        (np.isnan(ols.beta), _NoteCode.TOO_FEW_OBSERVATIONS),
        (np.isnan(beta), _NoteCode.ESTIMATOR_UNDEFINED),
        (ols.n <= ols.k + 1, _NoteCode.NO_DEGREES_OF_FREEDOM),
        (np.isnan(ols.r2), _NoteCode.CONSTANT_ASSET),
        (lacks_ols_error, _NoteCode.ERRORS_UNDEFINED),
    ]
    codes = np.full(len(beta), _NoteCode.COMPLETE, np.int32)
    for mask, code in reversed(conditions):
        np.copyto(codes, code, casting="unsafe", where=mask)
    return codes


def format_asset_notes(sample: Sample, validation: ValidationResult, codes: IntArray) -> list[str]:
    """Return each asset's note in a full-sample fit, followed by the findings about the asset."""
    codes, messages = _add_rejections(codes, _build_messages(sample), validation)
    notes = [messages[code] for code in codes.tolist()]
    first_notes = {
        (finding.asset_index, finding.kind): finding
        for finding in reversed(validation.select_findings(Action.NOTE))
    }
    for finding in (*validation.warnings, *reversed(first_notes.values())):
        if finding.asset_index is None:
            notes = [_join_notes(note, finding.message) for note in notes]
        else:
            notes[finding.asset_index] = _join_notes(notes[finding.asset_index], finding.message)
    return notes


def build_window_notes(result: RollingFitResult, codes: IntArray) -> pd.Categorical:
    """Return each rolling window's note. `codes` is overwritten."""
    codes[result.windows.row_windows.find_inactive_fits()] = _NoteCode.INACTIVE
    codes, messages = _add_rejections(codes, _build_messages(result.sample), result.validation)
    # Categories must be unique, but two codes can have the same message.
    category_indices, categories = pd.factorize(np.array(messages, dtype=object))
    index_type = np.int16 if len(messages) <= np.iinfo(np.int16).max else np.int32
    category_by_code: IntArray = category_indices.astype(index_type)
    return pd.Categorical.from_codes(category_by_code[codes], pd.Index(categories))


def describe_missing_annual_alpha(sample: Sample) -> str:
    """Return the reason that alpha cannot be annualized, or "" if it can."""
    if sample.units.looks_like_percent:
        return "no annual alpha: the data look like percent, and their units are not declared"
    if not sample.periods_per_year:
        return "no annual alpha: the number of periods per year is unknown"
    return ""


def _build_messages(sample: Sample) -> list[str]:
    """Return the messages of the fixed codes and the factors' codes, indexed by code."""
    estimator = get_estimator(sample.options)
    too_few_message = "too few observations"
    if sample.options.preset:
        too_few_message = f"too few observations: the preset requires {sample.min_obs}"
    no_error_message = "no HC3 standard error: one observation has a leverage of 1"
    if sample.options.cov == "newey-west":
        no_error_message = "no Newey-West standard error: there are no more observations than lags"
    message_by_code = {
        _NoteCode.COMPLETE: "",
        _NoteCode.NO_OBSERVATIONS: "no observations with both the asset and the market",
        _NoteCode.TOO_FEW_OBSERVATIONS: too_few_message,
        _NoteCode.INACTIVE: "no recent return",
        _NoteCode.CONSTANT_MARKET: "the market does not vary",
        _NoteCode.ESTIMATOR_UNDEFINED: estimator.nan_reason,
        _NoteCode.NO_DEGREES_OF_FREEDOM: "no degrees of freedom for standard errors",
        _NoteCode.CONSTANT_ASSET: "the asset does not vary",
        _NoteCode.ERRORS_UNDEFINED: no_error_message,
    }

    common_notes = [describe_missing_annual_alpha(sample)]
    if not estimator.has_standard_errors:
        common_notes.append(f"{estimator.name} has no standard error")
    for code in _CODES_WITH_BETA:
        message_by_code[code] = _join_notes(message_by_code[code], *common_notes)

    factor_messages = [
        f"the factor {name!r} is collinear on these observations" for name in sample.term_names[1:]
    ]
    return [message_by_code[code] for code in _NoteCode] + factor_messages


def _add_rejections(
    codes: IntArray, messages: list[str], validation: ValidationResult
) -> tuple[IntArray, list[str]]:
    """Append the rejecting findings' messages, and give each rejected fit its finding's code."""
    rejection_indices = validation.rejection_indices
    if rejection_indices is not None:
        codes = np.where(rejection_indices < 0, codes, len(messages) + rejection_indices)
    return codes, messages + [finding.message for finding in validation.rejections]


def _join_notes(*notes: str) -> str:
    return "; ".join(note for note in notes if note)
