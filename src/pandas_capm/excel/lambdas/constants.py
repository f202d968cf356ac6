"""The value of each `$NAME` in the formulas.

Whatever the Python implementation also uses is imported from it, so that the two cannot diverge.
"""

from __future__ import annotations

import string

from pandas_capm import excel
from pandas_capm.data import presets
from pandas_capm.estimators import inactivity
from pandas_capm.estimators.ols import OLS
from pandas_capm.estimators.shrinkage import BLUME
from pandas_capm.excel.cells import LONG_RANGE_ROW_COUNT
from pandas_capm.excel.lambdas.layouts import build_layout_constants
from pandas_capm.excel.lambdas.peer_constants import build_peer_constants
from pandas_capm.excel.return_cells import GENERIC_SUBHEADERS, MAX_HEADER_ROWS
from pandas_capm.io.classification import missing_codes, vendor_aliases
from pandas_capm.kernels.inference import SIGNIFICANCE_LEVEL
from pandas_capm.kernels.series_summary import MISSING_CODE_TOLERANCE
from pandas_capm.numeric import MISSING_VALUE_MARKERS
from pandas_capm.preprocessing import column_names
from pandas_capm.preprocessing.excess_returns import RETURN_ROUNDING_ERROR
from pandas_capm.preprocessing.period_groups import MAX_UNKNOWN_HOLIDAYS
from pandas_capm.preprocessing.returns import MIN_WEEKLY_STEP_DAYS
from pandas_capm.timeseries import date_fields, frequency, time_index, trading_calendar
from pandas_capm.timeseries.frequency import Frequency
from pandas_capm.timeseries.frequency_inference import INTERVAL_DAYS
from pandas_capm.timeseries.window_bounds import MIN_WINDOW_PERIODS
from pandas_capm.validation import thresholds
from pandas_capm.validation.kinds import EXCLUDABLE_KINDS, KINDS

_ERROR_MARKER = "#!"
# In the order of Excel's ERROR.TYPE. The last stands for every newer error value.
ERROR_DESCRIPTIONS = (
    "#NULL!",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#N/A",
    "an error value",
)

# Excel 2024 has no regular expressions, so these stand for the patterns in
# preprocessing/column_names.py. They are matched after ZCAPM_NORMALIZE_HEADER.
_LONG_SHORT_SUBSTRINGS = ("longshort", "long-short", "low-high", "high-low")
_NET_OF_RF_SUBSTRINGS = (
    "-rf",
    "minusrf",
    "mktrf",
    "marketrf",
    "rmrf",
    "excess",
    "exret",
    "xsret",
    "marketpremium",
    "mktpremium",
    "riskpremium",
)
_TOTAL_RETURN_SUBSTRINGS = ("+rf", "plusrf", "total")

# Constants that the Python implementation does not have, because its method differs or because
# they are mathematical facts.
_FORMULA_ONLY_CONSTANTS = {
    # Arithmetic.
    "PERCENT_SCALE": 100,
    "MIN_FIT_OBS": 2,  # Two points determine a line.
    "FISHER_LOST_DEGREES": 3,  # The variance of Fisher's transformation is 1 / (n - 3).
    "MIN_GROSS_RETURN": 1e-9,  # keeps the logarithm of a total loss finite
    "PREFIX_SUM_PRECISION": 1e-12,  # A window with less of the total variance has none.
    # Sentinels. MATCH finds a column's last number or text when it searches for a larger one.
    "LARGEST_NUMBER": 9e307,
    "LARGEST_TEXT": "zzzzzzzzz",
    "NO_CUTOFF": 99_999,  # later than every serial date
    "NEVER": 9_999_999,  # later than every serial date and every row
    # Text.
    "DIGITS": tuple(string.digits),
    "MIN_YEAR": 1904,  # the first year that both of Excel's date systems have
    "MAX_WORD_LENGTH": 40,  # in a preset
    "MAX_QUOTED_LENGTH": 40,
    "MAX_NOTE_LENGTH": 255,  # the limit for text in an array that the add-in returns
    "MAX_JOINED_LENGTH": 1000,  # CAPM_CHECK adds no further asset's message beyond this.
    "MESSAGE_SIGNIFICANT_DIGITS": 4,
    # Headers. A shorter suffix, as in ACME.L or ACME PI, is part of a ticker.
    "MIN_FIELD_SUFFIX_LENGTH": 4,
    # Columns without recognized headers are tested for being one stock's high and low.
    "MIN_OHLC_COLUMNS": 4,
    "MIN_HIGH_LOW_ROWS": 15,
    "MAX_HIGH_LOW_LOG_RATIO": 0.1,
    # Only Monday-to-Friday markets are supported. An asset may also trade on all seven days.
    "MAX_WEEKEND_SHARE": 0.05,
    "MIN_SEVEN_DAY_SHARE": 0.25,
}


def build_constants() -> dict[str, object]:
    """Return each constant by name: a number, text, a sequence for a column, or a list of rows."""
    groups = (
        _FORMULA_ONLY_CONSTANTS,
        _build_error_constants(),
        _build_validation_constants(),
        _build_valuation_constants(),
        _build_estimation_constants(),
        _build_calendar_constants(),
        _build_preset_constants(),
        _build_cell_constants(),
        _build_table_constants(),
        build_peer_constants(),
    )
    constants: dict[str, object] = {}
    for group in groups:
        duplicate_names = constants.keys() & group.keys()
        if duplicate_names:
            raise ValueError(f"Constants are defined twice: {sorted(duplicate_names)}.")
        constants.update(group)
    return constants


def get_error_type(error_value: str) -> int:
    """Return Excel's ERROR.TYPE of an error value such as "#N/A"."""
    return ERROR_DESCRIPTIONS.index(error_value) + 1


def _build_error_constants() -> dict[str, object]:
    return {
        "ERROR_MARKER": _ERROR_MARKER,
        "ERROR_DESCRIPTIONS": ERROR_DESCRIPTIONS,
        "DIV0_ERROR": f"{_ERROR_MARKER}{get_error_type('#DIV/0!')}",
        "VALUE_ERROR": f"{_ERROR_MARKER}{get_error_type('#VALUE!')}",
        "NA_ERROR": f"{_ERROR_MARKER}{get_error_type('#N/A')}",
    }


def _build_validation_constants() -> dict[str, object]:
    """Return every number in the thresholds module under its own name, and the kinds of finding."""
    numbers = {
        name: value for name, value in vars(thresholds).items() if isinstance(value, int | float)
    }
    return {
        **numbers,
        "PERCENT_RATE_ROUNDING_FACTOR": 10**thresholds.MAX_PERCENT_RATE_DECIMALS,
        "OTHER_FIXED_PRICES": thresholds.OTHER_FIXED_PRICES,
        "KINDS": KINDS,
        "KIND_NAMES": ", ".join(KINDS),
        "EXCLUDABLE_KINDS": EXCLUDABLE_KINDS,
        "EXCLUDABLE_KIND_NAMES": ", ".join(EXCLUDABLE_KINDS),
        # The kind of a very large move that matches no split ratio.
        "PROBABLY_REAL_SPLIT": "split??",
    }


def _build_valuation_constants() -> dict[str, object]:
    """Return the limits of each valuation input, such as MIN_TAX_RATE and MAX_TAX_RATE."""
    limits = {"beta": thresholds.DEFAULT_VALUATION_LIMITS} | thresholds.VALUATION_LIMITS
    constants: dict[str, object] = {}
    for name, (minimum, maximum) in limits.items():
        constants[f"MIN_{name.upper()}"] = minimum
        constants[f"MAX_{name.upper()}"] = maximum
    return constants


def _build_estimation_constants() -> dict[str, object]:
    blume_weight, blume_shift = BLUME.adjustment
    default_weight, default_shift = presets.ADJUSTMENTS["adjusted"]
    return {
        "BLUME_WEIGHT": blume_weight,
        "BLUME_SHIFT": blume_shift,
        "DEFAULT_ADJUSTMENT_WEIGHT": default_weight,
        "DEFAULT_ADJUSTMENT_SHIFT": default_shift,
        "MIN_WINDOW_PERIODS": MIN_WINDOW_PERIODS,
        "MAX_MISSING_ROWS": inactivity.MAX_MISSING_DAYS,
        "THIN_TRADING_MULTIPLE": inactivity.THIN_TRADING_MULTIPLE,
        "MIN_WINDOW_SHARE": OLS.min_window_share,
        "RETURN_ROUNDING_ERROR": RETURN_ROUNDING_ERROR,
        "SIGNIFICANCE_LEVEL": SIGNIFICANCE_LEVEL,
    }


def _to_excel_weekday(weekday: int) -> int:
    """Convert a weekday where Monday is 0 to the result of WEEKDAY(date, 2), where it is 1."""
    return weekday + 1


def _build_calendar_constants() -> dict[str, object]:
    trading_days_per_week = trading_calendar.FIVE_DAY_WEEKMASK.count("1")
    return {
        "MONDAY": _to_excel_weekday(frequency.MONDAY),
        "FRIDAY": _to_excel_weekday(frequency.FRIDAY),
        "SUNDAY": _to_excel_weekday(frequency.SUNDAY),
        "WEEKDAY_NAMES": [name.title() for name in frequency.WEEKDAYS],
        "DAYS_PER_WEEK": frequency.DAYS_PER_WEEK,
        "TRADING_DAYS_PER_YEAR": trading_calendar.TRADING_DAYS_PER_YEAR[trading_days_per_week],
        "WEEKS_PER_YEAR": time_index.WEEKLY.periods_per_year,
        "MONTHS_PER_YEAR": date_fields.MONTHS_PER_YEAR,
        "MAX_YEAR": date_fields.MAX_YEAR,
        "MIN_SERIAL": date_fields.MIN_SERIAL,
        "MAX_SERIAL": date_fields.MAX_SERIAL,
        "MAX_DAILY_INTERVAL": max(INTERVAL_DAYS["D"]),
        "MIN_WEEKLY_INTERVAL": min(INTERVAL_DAYS["W"]),
        "MAX_WEEKLY_INTERVAL": max(INTERVAL_DAYS["W"]),
        "MIN_MONTHLY_INTERVAL": min(INTERVAL_DAYS["M"]),
        "MAX_MONTHLY_INTERVAL": max(INTERVAL_DAYS["M"]),
        "MIN_WEEKLY_STEP_DAYS": MIN_WEEKLY_STEP_DAYS,
        "WEEK_START_DAYS": time_index.WEEK_START_DAYS,
        "MONTH_START_DAYS": time_index.MONTH_START_DAYS,
        "HOLIDAY_TOLERANCE_DAYS": time_index.HOLIDAY_TOLERANCE_DAYS,
        "MAX_CLOSURE_DAYS": trading_calendar.MAX_CLOSURE_DAYS,
        "MAX_UNKNOWN_WEEKLY_HOLIDAYS": MAX_UNKNOWN_HOLIDAYS["W"],
        "MAX_UNKNOWN_MONTHLY_HOLIDAYS": MAX_UNKNOWN_HOLIDAYS["M"],
    }


def _list_frequency_aliases() -> list[str]:
    """Return the aliases that a preset may contain, such as "d", "daily" and "w-wed"."""
    aliases = []
    for code in ("D", "W", "M"):
        aliases += [code.lower(), Frequency(code).description]
    for weekday in range(frequency.MONDAY, frequency.FRIDAY + 1):
        aliases.append(Frequency("W", weekday).alias.lower())
    return aliases


def _build_preset_constants() -> dict[str, object]:
    """Return the lookup tables of ZCAPM_PARSE_PRESET, whose keys end with a period."""
    vendors = presets.PRESETS.values()
    aliases = _list_frequency_aliases()
    frequencies = [Frequency.from_alias(alias) for alias in aliases]
    weekdays = [
        _to_excel_weekday(freq.week_end_day) if freq.code == "W" else 0 for freq in frequencies
    ]
    return {
        "VENDOR_NAMES": ", ".join(presets.PRESETS),
        "VENDOR_KEYS": [f"{vendor.name}." for vendor in vendors],
        "VENDOR_PRESETS": [
            f"{vendor.years}y {vendor.freq.lower()} {vendor.adjustment}" for vendor in vendors
        ],
        "VENDOR_MIN_OBS": [vendor.min_obs for vendor in vendors],
        # The first row is for a preset without a frequency.
        "FREQUENCY_KEYS": [f"{alias}." for alias in ["", *aliases]],
        "FREQUENCY_CODES": ["", *(freq.code.lower() for freq in frequencies)],
        "FREQUENCY_WEEKDAYS": [0, *weekdays],
        "ADJUSTMENT_NAMES": list(presets.ADJUSTMENTS),
        "ADJUSTMENT_WEIGHTS": [weight for weight, _ in presets.ADJUSTMENTS.values()],
        "ADJUSTMENT_SHIFTS": [shift for _, shift in presets.ADJUSTMENTS.values()],
        "MAX_YEAR_COUNT": 10**presets.MAX_YEAR_COUNT_DIGITS - 1,
        "MIN_WINDOW_COVERAGE": presets.MIN_WINDOW_COVERAGE,
    }


def _build_cell_constants() -> dict[str, object]:
    """Return the constants with which cells and headers are read."""
    # Python normalizes each of these symbols to "", but ZCAPM_NORMALIZE_HEADER keeps them.
    unit_symbols = ["%", "(%)", "$"]
    return {
        "LONG_RANGE_ROW_COUNT": LONG_RANGE_ROW_COUNT,
        "MAX_HEADER_ROWS": MAX_HEADER_ROWS,
        "MISSING_VALUE_MARKERS": sorted(MISSING_VALUE_MARKERS),
        "MISSING_CODES": missing_codes.MISSING_CODES,
        "MISSING_PRICE_CODES": missing_codes.NINES_CODES,
        "MISSING_CODE_TOLERANCE": MISSING_CODE_TOLERANCE,
        "GENERIC_SUBHEADERS": unit_symbols + [header for header in GENERIC_SUBHEADERS if header],
        "ADJUSTED_CLOSE_HEADERS": vendor_aliases.ADJUSTED_CLOSES,
        "CLOSE_HEADERS": vendor_aliases.CLOSES,
        "OTHER_FIELD_HEADERS": (
            vendor_aliases.OTHER_FIELDS + vendor_aliases.SPLIT_RATIOS + vendor_aliases.RETURNS
        ),
        "MAX_TICKER_LENGTH": vendor_aliases.MAX_SHORT_TICKER_LENGTH,
        "LONG_SHORT_FACTORS": sorted(column_names.LONG_SHORT_FACTORS),
        "FACTORS_OR_TICKERS": sorted(column_names.FACTORS_OR_TICKERS),
        "LONG_SHORT_SUBSTRINGS": _LONG_SHORT_SUBSTRINGS,
        "EXCESS_SUBSTRINGS": _NET_OF_RF_SUBSTRINGS + _LONG_SHORT_SUBSTRINGS,
        "TOTAL_RETURN_SUBSTRINGS": _TOTAL_RETURN_SUBSTRINGS,
    }


def _build_table_constants() -> dict[str, object]:
    """Return the row labels of the add-in's two summaries, and the layouts of the arrays."""
    prices = [[45293, 100], [45294, 104], [45295, 103]]
    price_summary = excel.CAPM_PRICE_SUMMARY(prices, prices)
    summary = excel.CAPM_SUMMARY([0.01, -0.01, 0.02], [0.01, -0.02, 0.01])
    summary_labels = [row[0] for row in summary]
    return {
        "SUMMARY_LABELS": summary_labels,
        "PRICE_SUMMARY_LABELS": [row[0] for row in price_summary],
        **build_layout_constants(summary_labels),
    }
