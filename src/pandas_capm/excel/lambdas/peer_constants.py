"""The constants and the array layouts of the formulas behind the peers sheets of capm.xlsx."""

from __future__ import annotations

from pandas_capm.validation import thresholds
from pandas_capm.valuation import summary_rows

# The label of each row at the top of a results table, as in peer_betas.lambda.
RESULT_LABELS = {
    "name": "Name",
    "raw_beta": "Raw beta",
    "raw_beta_se": "Standard error",
    "n": "Observations",
    "r2": "R²",
    "message": "Error or warning",
    "valuation_date": "Valuation date",
    "description": "Sample",
}
# The columns of the table on the Peers sheet.
INPUT_FIELDS = ("name", "debt", "cash", "equity", "tax", "include", "supplied_beta")
_STACKED_FIELDS = ("peer_index", "date")  # followed by the price
_COLUMN_RATIO_LIMITS = {
    "DEBT_RATIO": thresholds.MIN_COLUMN_DEBT_RATIOS,
    "DEBT_RATIO_WITH_CASH": thresholds.MIN_COLUMN_DEBT_RATIOS_WITH_CASH,
    "CASH_RATIO": thresholds.MIN_COLUMN_CASH_RATIOS,
}


def build_peer_constants() -> dict[str, object]:
    """Return each constant by name."""
    constants: dict[str, object] = {
        "RESULT_LABELS": list(RESULT_LABELS.values()),
        "MIN_SUPPLIED_BETA": thresholds.BETA_OVERRIDE_LIMITS[0],
        "MAX_SUPPLIED_BETA": thresholds.BETA_OVERRIDE_LIMITS[1],
        "MAX_PEER_TAX_RATE": 0.999999,  # A peer's rate must be below 1.
        # A column of dates is recognized by its top rows, in which most steps are whole days in
        # one direction.
        "TOP_ROW_COUNT": 60,
        "MIN_ORDERED_DATE_SHARE": 0.8,
        "DATE_STEP_TOLERANCE": 1e-6,
        "MIN_TEXT_DATE_COUNT": 10,
        "STATISTIC_WORDS": summary_rows.STATISTIC_WORDS,
        "EXTREME_WORDS": summary_rows.EXTREME_WORDS,
        "SUM_WORDS": summary_rows.SUM_WORDS,
        "MEAN_WORDS": summary_rows.MEAN_WORDS,
        "COMPANY_WORDS": summary_rows.COMPANY_WORDS,
        "SUMMARY_TOLERANCE": summary_rows.SUMMARY_TOLERANCE,
    }
    for prefix, fields in (("INPUT", INPUT_FIELDS), ("STACKED", _STACKED_FIELDS)):
        for position, field in enumerate(fields, start=1):
            constants[f"{prefix}_{field.upper()}"] = position
    for name, (min_median, min_maximum) in _COLUMN_RATIO_LIMITS.items():
        constants[f"MIN_MEDIAN_{name}"] = min_median
        constants[f"MIN_MAXIMUM_{name}"] = min_maximum
    return constants
