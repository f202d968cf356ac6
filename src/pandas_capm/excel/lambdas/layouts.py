"""The layouts of the arrays that the LAMBDAs pass to each other.

Excel has no records, so each of these is an array whose fields have fixed positions. The formulas
refer to the 1-based position of a field by its prefix and its name, as in `$FIT_BETA`. To add a
field, list it here and in the VSTACK or HSTACK that builds the array.
"""

from __future__ import annotations

_FIELDS_BY_PREFIX = {
    # The first row of an asset's block in a sample. A message is "" if there is none.
    "STATUS": (
        "FIT_ERROR",  # why there is no full-sample fit
        "ALPHA_ERROR",  # an error that invalidates only alpha or the standard errors
        "WARNING",
        "ASSET_NAME",
        "EXCLUDED_COUNT",  # the number of observations that exclude removed
    ),
    # The second row of a block.
    "SETTING": (
        "IS_HORIZONTAL",  # 1 if time runs along the rows of the asset range
        "HEADER_ROW_COUNT",
        "HEADER",
        "FREQUENCY",  # such as "weekly to Fri", or "" for undated returns
        "MIN_OBS",  # what the preset requires, or 0
        "DATE_AMBIGUITY",  # see ZCAPM_CHECK_DATE_SHIFT
        "ANNUAL_FACTOR",  # converts alpha to an annual decimal
        "UNIT_SCALE",  # 1 for decimals and 100 for percent
    ),
    # Each further row of a block. A label is a date or a row number.
    "DATA": ("Y", "X", "IS_USED", "LABEL"),
    "ROLLING": ("BETA",),  # in place of the $DATA_ fields, in a sample for rolling windows
    # A period's returns before validation. The total return is the asset's, before subtracting rf.
    # The two ends are the closes between which the returns are measured. If the market's can
    # differ from the asset's, they follow as two more columns.
    "PAIR": ("Y", "X", "TOTAL_RETURN", "LABEL", "PREVIOUS_END", "END"),
    # The magnitude is the return of a jump, or the number of rows for which a price is frozen.
    # A finding holds in the windows that end at or after the label KNOWN, and before RETRACTED.
    "FINDING": ("START", "END", "KIND", "IS_MARKET", "MAGNITUDE", "KNOWN", "RETRACTED"),
    "MOVE": ("LABEL", "GROSS_RETURN", "LOG_RETURN"),
    # The flags of a series are 1 or 0, and its periods per year are 0 if it is undated.
    # The first price of a series of returns is 0.
    "TRAIT": ("IS_PRICES", "IS_ADJUSTED", "IS_MARKET", "PERIODS_PER_YEAR", "FIRST_PRICE"),
    # A sequence of zero returns. Its rank is its first index if earlier long sequences are removed.
    "SEQUENCE": ("FIRST_INDEX", "LENGTH", "REFERENCE_RANK", "HOLDS_CASH"),
    "LAG": ("Y", "X", "PREVIOUS_X", "NEXT_X", "MASK", "IS_PAIRED"),
    "OUTLIER": ("INDEX", "BETA_CHANGE"),
    "COMPARISON": ("Z", "FIELD"),
    "CHECKPOINT": ("ROW_COUNT", "VERDICT"),
    "FIT": ("BETA", "ALPHA", "RESIDUAL_SS"),
    # The first row of a policy, whose fields are word lists, and each of its further rows.
    "POLICY": ("ACCEPTED", "EXCLUDED"),
    "SPAN": ("FIRST_DAY", "LAST_DAY"),
    "DATE_PART": ("YEAR", "MONTH", "DAY"),
    # USES_OWN_CLOSES is 1 for period_close="own", with which capm.study() fits its peers.
    "PRESET": ("YEAR_COUNT", "FREQ", "WEEKDAY", "WEIGHT", "SHIFT", "MIN_OBS", "USES_OWN_CLOSES"),
    "PLAN": (
        "FREQ",
        "CLOSING_WEEKDAY",
        "CUTOFF",
        "ASSET_FREQ",
        "MARKET_FREQ",
        "ARE_BOTH_DAILY",
        "HAS_WEEKLY_CLOSES",  # 1 if a weekly table sets the days on which a daily one is sampled
        "USES_OWN_CLOSES",  # 1 if each table closes a week or a month on its own last date
    ),
    # The columns of a price history, and those of a return table that precede the assets.
    "HISTORY": ("PERIOD_END", "DATE", "FIRST_PRICE"),
    "RETURNS": ("MARKET", "RF"),
    # Enumerations. The formulas rely on the order of the fields, the severities and the verdicts.
    "CELL": ("MISSING", "NUMBER", "HEADER", "INVALID"),
    "FIELD": ("ADJUSTED_CLOSE", "CLOSE", "OTHER"),
    "SEVERITY": ("WARNING", "ERROR"),
    "VERDICT": ("UNDECIDED", "INVALID", "ALWAYS_INVALID", "ALWAYS_VALID"),
    # What a sample is for. R² does not depend on units, and only inference needs standard errors.
    "PURPOSE": ("R2", "ESTIMATES", "INFERENCE", "ROLLING"),
}


def build_layout_constants(summary_labels: list[str]) -> dict[str, object]:
    """Return the position of every field, and the dimensions of the arrays.

    `summary_labels` are the row labels of CAPM_SUMMARY. Those between the asset's name and the
    number of observations are the $STATISTIC_ fields.
    """
    statistics = tuple(label.upper() for label in summary_labels[1 : summary_labels.index("n")])
    positions = {
        f"{prefix}_{field}": position
        for prefix, fields in (_FIELDS_BY_PREFIX | {"STATISTIC": statistics}).items()
        for position, field in enumerate(fields, start=1)
    }
    placeholder_finding = ["" if field == "KIND" else 0 for field in _FIELDS_BY_PREFIX["FINDING"]]
    return {
        **positions,
        "STATISTIC_COUNT": len(statistics),
        "BLOCK_WIDTH": len(_FIELDS_BY_PREFIX["SETTING"]),
        "TABLE_HEADER_ROWS": 2,  # in a block, a price table and a return table
        "NO_FINDINGS": [placeholder_finding],
        "NO_SPANS": [[1, 1]],  # a day before every date
    }
