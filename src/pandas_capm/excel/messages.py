"""Format errors, findings and assumptions in terms of worksheet arguments and cells."""

from __future__ import annotations

import textwrap
import warnings
from typing import Any

import numpy as np
import pandas as pd

from pandas_capm.errors import CapmDiagnostic, CapmError, Fix
from pandas_capm.excel.cells import format_count
from pandas_capm.excel.inputs import AssetName, WorksheetInputs

# Excel rejects an array result that contains a longer string.
MAX_ARRAY_TEXT_LENGTH = 255
MAX_MESSAGE_LENGTH = 2000
# Maps a library option to the worksheet argument that sets it. A worksheet cannot set an option
# that is missing here, so messages omit the fixes that need one.
_ARGUMENT_BY_OPTION = {
    "accept": "accept",
    "as_of": "as_of",
    "cov": "cov",
    "exclude": "exclude",
    "freq": "preset",
    "method": "method",
    "preset": "preset",
    "rf": "rf",
}
# In `Fit.summary`, this starts the note for a market of constant returns or of constant growth.
CONSTANT_MARKET_NOTE = "the market does not vary"
# Overlapping returns of an unknown span require `lags`, which no worksheet argument sets.
_UNKNOWN_SPAN_TEXT = "overlap, each covering several rows"
# In `Fit.check`, this ends the detail of a finding that causes no Python warning.
_NOTE_SUFFIX = "; computed"
_MAX_NOTES_PER_KIND = 3
_NOTE_ADVICE_BY_KIND = {
    "frozen": "If those values were filled in, clear them.",
    "short": "Use a longer history.",
    "thin": "Use returns over longer periods.",
}


def truncate_text(value: object, max_length: int = MAX_ARRAY_TEXT_LENGTH) -> str:
    """Convert `value` to one line of at most `max_length` characters, cut between words."""
    # The slice bounds the work for very long text, and leaves room for repeated whitespace.
    text = " ".join(str(value)[: 4 * max_length].split())
    if len(text) <= max_length:
        return text
    return textwrap.shorten(text, max_length, placeholder=" ...")


def format_problem(error: CapmDiagnostic) -> str:
    """Return the message that CAPM_CHECK displays for `error`."""
    return _join_sentences("Problem:", _format_diagnostic(error))


def describe_invalid_asset(inputs: WorksheetInputs, name: AssetName) -> str:
    """Return the cause and the remedy for one of `inputs.invalid_assets`."""
    error = inputs.invalid_assets[name]
    return f"for {name}, {error.problem} {error.advice}"


def describe_inputs(inputs: WorksheetInputs, options: dict[str, Any]) -> str:
    """Like `describe_fit`, but report the assets with an invalid cell first."""
    try:
        message = describe_fit(inputs, options)
    except CapmError as error:
        message = format_problem(error)
    if not inputs.invalid_assets:
        return message
    causes = [describe_invalid_asset(inputs, name) for name in sorted(inputs.invalid_assets)]
    other_problems = "" if message.startswith("OK:") else message.removeprefix("Problem:")
    return _join_sentences("Problem:", *causes, other_problems)


def describe_fit(inputs: WorksheetInputs, options: dict[str, Any], statistic: str = "beta") -> str:
    """Fit the model, and return a message that starts with "OK:", "Warning:" or "Problem:".

    It is a problem if `statistic`, a column of `Fit.summary`, is undefined for any asset.
    """
    with warnings.catch_warnings(record=True, action="always") as records:
        fit = inputs.call_accessor("fit", options)
    warning_text = " ".join(
        _format_diagnostic(record.message)
        for record in records
        if isinstance(record.message, CapmDiagnostic)
    )
    try:
        summary = fit.summary()
    except CapmError as error:  # Alpha or the standard errors are rejected, but beta is not.
        values = zip(inputs.asset_names, np.ravel(getattr(fit, statistic)()), strict=True)
        sentences = [f"{name} has no {statistic}." for name, value in values if np.isnan(value)]
        return _join_sentences("Problem:", *sentences, warning_text, _format_diagnostic(error))
    if not summary[statistic].isna().any():
        note_text = _describe_notes(fit.check(), options)
        if warning_text or note_text:
            return _join_sentences("Warning:", warning_text, note_text)
        return _describe_sample(inputs, summary["n"], fit.assumptions)

    asset_sentences = _describe_undefined_values(inputs, summary, statistic, warning_text)
    if not asset_sentences:
        return _join_sentences("Problem:", warning_text)
    remedy = warning_text or _suggest_other_sample(summary["note"], options)
    return _join_sentences("Problem:", *asset_sentences, remedy, inputs.notes)


def _describe_notes(findings: pd.DataFrame, options: dict[str, Any]) -> str:
    """Describe the findings that cause no Python warning, with the remedy for each kind."""
    messages_by_kind: dict[str, dict[object, str]] = {}
    rows = zip(findings["asset"], findings["kind"], findings["detail"], strict=True)
    for name, kind, detail in rows:
        if detail.endswith(_NOTE_SUFFIX):
            messages = messages_by_kind.setdefault(kind, {})
            messages.setdefault(name, f"{detail.removesuffix(_NOTE_SUFFIX)}.")

    diagnostics = []
    for kind, messages in messages_by_kind.items():
        sentences = list(messages.values())[:_MAX_NOTES_PER_KIND]
        if len(messages) > len(sentences):
            sentences.append(f"as_table lists {len(messages) - len(sentences)} more.")
        fixes = [Fix("accept", [*(options.get("accept") or []), kind], "if the data are correct")]
        if kind == "outlier" and not options.get("exclude"):
            fixes.insert(0, Fix("exclude", kind, "to exclude it"))
        advice = _NOTE_ADVICE_BY_KIND.get(kind, "")
        diagnostics.append(CapmDiagnostic(" ".join(sentences), advice, *fixes))
    return " ".join(map(_format_diagnostic, diagnostics))


def _describe_undefined_values(
    inputs: WorksheetInputs, summary: pd.DataFrame, statistic: str, warning_text: str
) -> list[str]:
    """Return a sentence for each asset that lacks `statistic`, unless the warning explains it."""
    rows = zip(inputs.asset_names, summary[statistic], summary["n"], summary["note"], strict=True)
    return [
        f"{name} has no {statistic} from {format_count(count, 'observation')}: {note}."
        for name, value, count, note in rows
        if pd.isna(value) and note not in warning_text
    ]


def _suggest_other_sample(notes: pd.Series[str], options: dict[str, Any]) -> str:
    if notes.str.startswith(CONSTANT_MARKET_NOTE).all():
        return "Select a market whose returns vary."
    if options.get("preset"):
        return "Select a longer price history, or pass a preset with a shorter estimation period."
    return "Select more periods in which the asset and market returns are both present and vary."


def _describe_sample(
    inputs: WorksheetInputs, observation_counts: pd.Series[int], assumptions: Any
) -> str:
    """Describe the sample and the assumptions of a fit that has no findings."""
    min_count, max_count = observation_counts.min(), observation_counts.max()
    count_text = f"{min_count}" if min_count == max_count else f"{min_count} to {max_count}"
    if isinstance(inputs.assets.index, pd.DatetimeIndex):
        pairing = f"{get_frequency_name(assumptions)}, {assumptions['Dates']}"
        rf_sentence = ""
    else:
        pairing = "paired row by row"
        rf_sentence = f"Risk-free rate: {assumptions['Risk-free']}."
    # Saved workbooks search for the first sentence, so its format must not change.
    return _join_sentences(
        f"OK: {count_text} pairs, {pairing}.",
        f"Omitted rows: {assumptions['Rows left out']}.",
        f"Units: {assumptions['Units']}.",
        rf_sentence,
        inputs.notes,
    )


def get_frequency_name(assumptions: Any) -> str:
    """Return the frequency in `Fit.assumptions` without its details, such as "daily"."""
    return str(assumptions["Frequency"]).partition(",")[0]


def _join_sentences(*sentences: str) -> str:
    return truncate_text(" ".join(sentences), MAX_MESSAGE_LENGTH)


def _format_diagnostic(diagnostic: CapmDiagnostic) -> str:
    """Format a message whose fixes are arguments of a worksheet function or edits to the cells.

    A fix that is neither is omitted.
    """
    argument_fixes = [fix for fix in diagnostic.fixes if fix.option in _ARGUMENT_BY_OPTION]
    advice = diagnostic.advice
    if _UNKNOWN_SPAN_TEXT in diagnostic.problem:
        argument_fixes = [fix for fix in argument_fixes if fix.option != "cov"]
        advice = "Use returns that do not overlap."
    if diagnostic.fixes:
        advice = f"{advice} {_describe_cell_edit(diagnostic.fixes[0])}".strip()
    problem = diagnostic.problem
    if diagnostic.subject:
        problem = f"{_format_subject(*diagnostic.subject)} {problem}"
    return CapmDiagnostic(problem, advice, *argument_fixes).format_message(_format_fix_argument)


def _format_subject(option: str, value: Any) -> str:
    """Format an option as the subject of a sentence, such as 'preset "5Y M"'."""
    name = _ARGUMENT_BY_OPTION.get(option, option)
    return name if value is None else f'{name} "{value}"'


def _format_fix_argument(option: str, value: Any) -> str:
    """Format an option as the object of "pass", such as '"5Y M" as preset'."""
    name = _ARGUMENT_BY_OPTION.get(option, option)
    if isinstance(value, dict):  # A worksheet function cannot exclude a date for only one asset.
        value = list(value.values())
    if isinstance(value, list):
        value = ",".join(value)
    return name if value is None else f'"{value}" as {name}'


def _describe_cell_edit(fix: Fix) -> str:
    """Describe the edit to the cells that is equivalent to `fix`, or return "" if there is none."""
    if fix.option == "units":
        units = fix.value.values() if isinstance(fix.value, dict) else [fix.value]
        if "prices" in units:
            return "Select returns, or pass dates and prices to CAPM_PRICE_BETA."
        if "percent" in units:
            return "Divide the values in percent by 100."
    if fix.option == "market_is_excess" and fix.value:
        return 'If the market is an excess return, add "excess" to its header.'
    if fix.option == "excess":
        return 'If the assets are excess returns, add "excess" to their headers.'
    if fix.option == "rf_annual":
        return "For an annual rate of 4% and monthly returns, pass (1+4%)^(1/12)-1."
    return ""
