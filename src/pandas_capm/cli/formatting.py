"""Format options, findings and warnings as text for the command line."""

from __future__ import annotations

import os
import re
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from pandas_capm import CapmWarning

# A label and a text, which are printed side by side below the results.
Detail = tuple[object, str]

_NEGATED_FLAGS = {"dayfirst": "--monthfirst", "market_is_excess": "--market-is-total"}
# A value that matches this pattern needs no quotes in a shell.
_UNQUOTED_VALUE_PATTERN = re.compile(r"[\w.-][\w.,=-]*")
# The characters that each shell interprets even between double quotes.
_POSIX_SPECIAL_CHARACTERS = frozenset('$`"!\\')
_POWERSHELL_SPECIAL_CHARACTERS = frozenset("$`")


def format_flag(option: str, value: Any) -> str:
    """Format a library option and its value as the user would type them in a shell."""
    if option == "file":  # A file is a positional argument.
        return quote_argument(str(value))
    if option == "prices":
        return "a price file after the peers table"
    if option == "sources":  # The flag takes one source, and is repeated.
        if isinstance(value, dict):
            return " ".join(format_flag("source", f"{key}={text}") for key, text in value.items())
        option = "source"
    flag = f"--{option.replace('_', '-')}"
    if value is None or value is True:
        return flag
    if value is False:
        return _NEGATED_FLAGS.get(option, f"{flag} none")
    if isinstance(value, tuple):
        return " ".join([flag, *map(str, value)])
    if isinstance(value, list):
        value = ",".join(value)
    if isinstance(value, dict):
        value = ",".join(f"{key}={item}" for key, item in value.items())
    if _UNQUOTED_VALUE_PATTERN.fullmatch(str(value)):
        return f"{flag} {value}"
    return f"{flag} {quote_argument(str(value))}"


def quote_argument(text: str) -> str:
    """Quote `text` so that the platform's shell passes it unchanged as one argument."""
    if sys.platform != "win32":
        return f'"{text}"' if _POSIX_SPECIAL_CHARACTERS.isdisjoint(text) else shlex.quote(text)
    # cmd.exe has only double quotes. It defines PROMPT, and PowerShell does not.
    if "PROMPT" in os.environ or _POWERSHELL_SPECIAL_CHARACTERS.isdisjoint(text):
        return '"' + text.replace('"', '""') + '"'
    return "'" + text.replace("'", "''") + "'"


def describe_record_file(address: str, content: str, records: pd.DataFrame) -> dict[str, str]:
    """Map the name of a peers or events file to a description of how it was read."""
    clauses = [f"{content} with {len(records):,} rows", *records.attrs["notes"]]
    return {Path(address).name: "; ".join(clauses)}


def sanitize_text(value: object) -> str:
    """Replace control characters by spaces, so that a name in a file cannot control a terminal."""
    return "".join(character if character.isprintable() else " " for character in str(value))


def format_findings(findings: pd.DataFrame) -> list[Detail]:
    """Return a detail for each row of a `check()` table, labeled with its asset."""
    details: list[Detail] = []
    for finding in findings.to_dict("records"):
        text = f"{finding['kind']}: {finding['detail']}."
        if pd.notna(finding["beta_without"]):
            text += f" Excluding these observations, beta is {finding['beta_without']:.4f}."
        details.append((finding["asset"], text))
    return details


def format_notes(results: pd.DataFrame) -> list[Detail]:
    """Return a detail for each asset that has a text in the "note" column of `results`."""
    return [(asset, note) for asset, note in results["note"].items() if note]


def format_remark(remark: str) -> list[Detail]:
    """Return a detail for a remark about the data, or no details if `remark` is empty."""
    return [("Data", remark)] if remark else []


@contextmanager
def capture_suggestions() -> Iterator[list[Detail]]:
    """Suppress warnings, and on exit fill the yielded list with the remedies of each CapmWarning.

    The problems themselves are omitted, because the findings and notes already describe them.
    """
    suggestions: list[Detail] = []
    with warnings.catch_warnings(record=True, action="always", category=CapmWarning) as records:
        yield suggestions
    for record in records:
        if isinstance(record.message, CapmWarning):
            remedy = CapmWarning("", record.message.advice, *record.message.fixes)
            if text := remedy.format_message(format_flag):
                suggestions.append(("Suggestion", text))
