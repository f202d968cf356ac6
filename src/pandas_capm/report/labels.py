"""Labels and sentences that several workbooks use."""

from __future__ import annotations

import math

FREQUENCY_NAMES = {"D": "Daily", "W": "Weekly", "M": "Monthly"}
CONFIDENCE_BOUND_HEADERS = ("95% lower bound", "95% upper bound")


def format_years(years: int) -> str:
    """Return a duration such as "1 year" or "5 years"."""
    return "1 year" if years == 1 else f"{years} years"


def capitalize_first(text: str) -> str:
    """Capitalize the first letter. Unlike `str.capitalize`, leave the other letters unchanged."""
    return text[:1].upper() + text[1:]


def describe_finding(detail: str, beta_without: float) -> str:
    """Return sentences for the columns "detail" and "beta_without" of a findings table."""
    detail = detail.removesuffix("; computed")  # A workbook's results are evidently computed.
    if math.isnan(beta_without):
        return f"{detail}."
    return f"{detail}. Without the flagged observations, beta is {beta_without:.2f}."
