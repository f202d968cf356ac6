"""Every threshold that decides whether data have a finding, or whether a finding matters.

benchmarks/findings.py and benchmarks/unit_checks.py measure them on real data. The LAMBDA formulas
refer to the numbers in this module by name.
"""

# --- General

# The median absolute value of a standard normal variable. A "robust std" is a series' median
# absolute value divided by this, which a few extreme values do not change.
NORMAL_MEDIAN_ABS = 0.6745
# With fewer observations than this, no single return can be called anomalous.
MIN_OBS_FOR_ANOMALIES = 20
# A simple return cannot be below -1. An excess return can, by one period's interest.
IMPOSSIBLE_LOSS = -1.02

# --- Units (units.py)

# Returns whose annual volatility as decimals exceeds this look like percent.
PERCENT_VOLATILITY = 3.0
# Beside a decimal market, a percent series is also at least this many times as volatile.
MIN_PERCENT_VOLATILITY_RATIO = 25.0
# Beside a percent market, a decimal series has at most this share of the market's volatility. The
# second share applies if the series is declared to be percent.
MAX_DECIMAL_VOLATILITY_RATIO = 1 / 15
MAX_DECLARED_DECIMAL_VOLATILITY_RATIO = 1 / 40
# A series with a smaller mean absolute value is never percent, so it need not be read in full.
MIN_PERCENT_MEAN_ABS = 0.05
# Above this robust std, a loss of over 100% indicates percent rather than one bad value.
MIN_PERCENT_ROBUST_STD = 0.2
# Assumed for undated data: monthly cryptocurrency returns pass, and daily percent is detected.
UNDATED_PERIODS_PER_YEAR = 25.0
# Assumed for undated data when a rate per period is converted to an annual rate.
UNDATED_RATE_PERIODS_PER_YEAR = 12
# The annual volatility assumed for a market that is passed as prices.
DEFAULT_MARKET_VOLATILITY = 0.15
# If a larger share of the assets has the wrong units, the others are likely to as well.
MAX_WRONG_UNITS_SHARE = 0.5
# A series with at most this share of negative returns may be a cash fund, calm in any unit.
MAX_CASH_NEGATIVE_SHARE = 0.1
# A positive series looks like prices if its median change is below this share of its level...
MAX_PRICE_CHANGE_SHARE = 0.25
# ...or if its level is above this, which returns over less than a year never sustain.
MIN_PRICE_LEVEL = 0.5
# A positive series is a cash fund's returns if it sums to less than this per year.
MAX_CASH_ANNUAL_DECIMAL = 1.0
MAX_CASH_ANNUAL_PERCENT = 25.0
# Fewer percent returns than this can all be positive by chance.
MIN_OBS_FOR_POSITIVE_PERCENT = 12
# For windows, an asset's units are judged from this many values, then from twice as many, and so
# on, until they pass with at least the second count. The market's are judged from the third count.
FIRST_UNIT_CHECKPOINT = 4
SETTLED_UNIT_COUNT = 64
MARKET_UNIT_COUNT = 252

# --- Jumps in prices (jumps.py). Sizes are of log returns, and STDS are robust stds.

# The smallest ratio between consecutive prices that is a jump. The outlier check covers the rest.
MIN_JUMP_RATIO = 1.75
# A loss above this counts as losing everything.
TOTAL_LOSS = 0.9999
# No price rises by a larger factor in one period. A value such as 1e20 is a missing-value code.
MAX_JUMP_RATIO = 1e10
# No market rises by a larger factor in one period, and no asset in one day.
MAX_PLAUSIBLE_JUMP_RATIO = 100.0
# A flagged rise by this factor is removed from a portfolio's returns, as a change of scale.
MIN_RESCALING_RATIO = 50.0
# Jumps are errors if this many of this ratio lie within these rows, however volatile the series is.
# Beyond daily data, the second ratio applies. In daily data, so many jumps of any size are too.
REPEATED_JUMP_ROWS = 250
MIN_REPEATED_JUMP_COUNT = 3
MIN_REPEATED_DAILY_JUMP_RATIO = 4.0
MIN_REPEATED_JUMP_RATIO = 10.0
MIN_FREQUENT_JUMP_COUNT = 20
# At least this share of them are rises, since a failing company can really fall repeatedly.
MIN_REPEATED_RISE_SHARE = 0.3
# Returns with a higher robust std may be in other units, in which case no jump is examined.
MAX_RETURN_ROBUST_STD = 2 * MIN_PERCENT_ROBUST_STD
# The number of rows on each side of a jump from which its local robust std is computed.
LOCAL_WINDOW_ROWS = 20
MIN_LOCAL_STD = 0.005
# The largest distance from log(100) that counts as a change between pence and pounds.
HUNDREDFOLD_TOLERANCE = 0.25
# A spike is reversed within this many rows, to within this share of its size.
MAX_SPIKE_ROWS = 5
SPIKE_REVERSAL_TOLERANCE = 0.1
MIN_SPIKE_STDS = 12.0
MIN_SPLIT_STDS = 9.0
# Prices double or triple on news far more often than in a reverse split, so these need more.
MIN_DOUBLING_STDS = 20.0
MAX_DOUBLING_RATIO = 3
# A jump of this size and ratio need not match an integer ratio, as with a spin-off.
MIN_SPIN_OFF_STDS = 40.0
MIN_SPIN_OFF_RATIO = 3
# The largest distance from an integer ratio, and the bounds on that distance.
SPLIT_TOLERANCE_STDS = 2.5
MIN_SPLIT_TOLERANCE = 0.05
MAX_SPLIT_TOLERANCE = 0.10
# A real crash is followed by volatile days: over these rows, a mean size of this many earlier stds.
POST_CRASH_ROWS = 5
MIN_POST_CRASH_STDS = 1.6
# A jump that is followed by such days must match an integer ratio more closely.
POST_CRASH_SPLIT_TOLERANCE = MIN_SPLIT_TOLERANCE / 2
# A ratio this large is a split, however volatile the following days are.
MIN_CERTAIN_SPLIT_RATIO = 8.0
# A jump this large that matches no ratio gets a warning.
MIN_POSSIBLE_SPLIT_STDS = 5.0
# A smaller fall in daily prices that are not labeled as adjusted gets a warning if it matches this
# ratio, within this many local stds and within MIN_SPLIT_TOLERANCE, and has this size.
SMALL_SPLIT_RATIO = 1.5
SMALL_SPLIT_TOLERANCE_STDS = 2.0
MIN_SMALL_SPLIT_TOLERANCE = 0.02
MIN_SMALL_SPLIT_STDS = 12.0
# For windows, a jump is compared with this many earlier rows.
JUMP_HISTORY_ROWS = 500
# A series' robust standard deviation is estimated from at most this many evenly spaced moves.
MAX_MOVES_FOR_MEDIAN = 500
# At most this many nearby jumps are judged together, which keeps the work linear in their number.
MAX_JUMP_GROUP_SIZE = 8

# --- Unchanged prices (frozen_prices.py, fit_diagnostics.py)

MIN_FROZEN_DAYS = 10
MIN_FROZEN_PERIODS = 4  # for weekly and longer periods
# A frozen sequence is this many times as long as the asset's thin trading explains.
MIN_FROZEN_LENGTH_RATIO = 4.0
# The number of earlier rows from which an asset's thin trading is measured.
THIN_TRADING_ROWS = 250
MIN_THIN_TRADING_ROWS = MIN_OBS_FOR_ANOMALIES // 2
# Up to this share of zero returns, an asset counts as actively traded.
MAX_ACTIVE_ZERO_SHARE = 0.1
# A series with a lower annual volatility is a cash fund, whose price can really be constant.
MAX_CASH_VOLATILITY = 0.02
# A money-market fund can have a fixed price. A price that never changes is valid at the first
# value, gets a warning at the others, and is otherwise an error.
TYPICAL_FIXED_PRICE = 1.0
OTHER_FIXED_PRICES = (10.0, 100.0, 1000.0)
# Above this share of zero returns on days when the market moved, an asset is thinly traded.
MIN_THIN_ZERO_SHARE = 0.25
# Thin trading gives a warning if the slope on the market's previous row has this t-statistic.
MIN_THIN_LAG_T = 2.0
# A strategy that moves in and out of cash has this many sequences of zero returns, each with this
# share of the length of a frozen one. It has at most this many single zeros per nonzero return, and
# its first returns after those sequences are at most this multiple of its mean size.
MIN_CASH_PERIOD_COUNT = 3
MIN_CASH_PERIOD_SHARE = 0.5
MAX_CASH_SINGLE_ZERO_SHARE = 0.06
MAX_CASH_RESUMING_RATIO = 2.0

# --- A market of constant growth (constant_market.py)

MIN_CONSTANT_GROWTH_OBS = 16
MAX_CONSTANT_GROWTH_VOLATILITY = 0.01  # annual
# The range of the cumulative deviations is at most this multiple of the range of the returns.
MAX_ROUNDING_DRIFT_RATIO = 2.0

# --- Overlapping returns (overlap.py)

# The market's autocorrelation exceeds this level and this many standard errors.
MIN_OVERLAP_AUTOCORRELATION = 0.35
MIN_OVERLAP_Z = 4.0
# At some lag, the autocorrelation of the changes in its returns is below minus this.
MIN_OVERLAP_REVERSAL = 0.25
# Above this autocorrelation, that test is required only of a sample with this many spans.
MIN_HIDDEN_SPAN_AUTOCORRELATION = 0.7
MIN_SPANS_TO_SHOW_OVERLAP = 40
# Changes whose variance is below this share of that of the returns are rounding error.
MIN_OVERLAP_CHANGE_SHARE = 1e-12

# --- Shifted dates (date_shifts.py). Z is the difference of two correlations in standard errors.

MIN_SHIFT_OBS = 12
MAX_SHIFT_CORRELATION = 0.9999  # keeps Fisher's transformation finite
# The correlation one row apart must exceed this multiple of the same-row one, this level, which
# thin trading alone does not reach, and this Z.
MIN_SHIFT_CORRELATION_RATIO = 2.0
MIN_SHIFT_CORRELATION = 0.15
MIN_SHIFT_Z = 2.5
MIN_AMBIGUOUS_SHIFT_Z = 1.5  # where the dates themselves can be read in two ways
# If more than this share of the assets is shifted, any better neighboring row counts as a shift.
MIN_SHIFTED_TABLE_SHARE = 0.5
MIN_PARTIAL_SHIFT_OBS = 20
MIN_PARTIAL_SHIFT_CORRELATION = 0.3
MIN_PARTIAL_SHIFT_Z = 4.0
# Returns are clipped to this multiple of the market's mean size, so that one day cannot decide.
SHIFT_CLIP_MULTIPLE = 5.0
# Screening reads each end of a series until the same row is better by the first Z. If another row
# is better by the second, that end is examined for a partial shift.
ALIGNED_SCREENING_Z = 0.6
SHIFTED_SCREENING_Z = 3.5
# So is an end at which another row has this correlation, even if the same row is better.
MIN_PARTIAL_SHIFT_SCREENING_CORRELATION = 0.2
# For windows, a history is tested at this many rows, then at twice as many, and so on, until the
# same row is better by this screening Z.
FIRST_SHIFT_CHECKPOINT = 24
CLEARLY_ALIGNED_Z = 2.0
# The latest rows are also screened at this interval. If another row is better by this Z, this many
# rows are examined for a partial shift.
SHIFT_CHECKPOINT_INTERVAL = 63
SHIFTED_CHECKPOINT_Z = 2.5
SHIFT_HISTORY_ROWS = 504
# A sparse series is weekly or monthly if more than this share of its periods are consecutive.
MIN_CONSECUTIVE_PERIOD_SHARE = 0.9

# --- Coverage (coverage.py, fit_diagnostics.py)

# The share of an asset's pairs that may be dropped for following unmatched dates.
MAX_UNMATCHED_SHARE = 0.15
# A sample is short below these counts, and below this share of the market's rows.
SHORT_SAMPLE_DAYS = 60
SHORT_SAMPLE_WEEKS = 26
SHORT_SAMPLE_PERIODS = 12
SHORT_SAMPLE_SHARE = 0.5
# A preset's window may end this many days before the market does.
MAX_EARLY_END_DAYS = 92

# --- The risk-free rate (risk_free.py). Rates are annual decimals unless stated otherwise.

MAX_PLAUSIBLE_RATE = 0.25
MAX_PLAUSIBLE_SCALAR_RATE = 0.10  # for one number passed as a rate per period
MIN_SUGGESTED_RATE = 0.002  # a message never proposes a lower `rf_annual`
# `rf_annual` outside these bounds is an error that cannot be accepted.
MIN_ANNUAL_RATE = -0.1
MAX_ANNUAL_RATE = 1.0
# Without dates, a rate per period is too high above both a level and a share of the market's std.
# The second pair applies to more rows than monthly data usually have.
MAX_UNDATED_RATE = 0.02
MAX_UNDATED_RATE_STD_SHARE = 0.5
MAX_UNDATED_DAILY_RATE = 0.002
MAX_UNDATED_DAILY_RATE_STD_SHARE = 0.3
MAX_UNDATED_MONTHLY_ROWS = 250
# Beside percent returns, a rate per period below this share of the market's std looks decimal.
MIN_PERCENT_RATE_STD_SHARE = 0.0015
# Ken French's percent rates are as small in some years, but have at most this many decimals.
MAX_PERCENT_RATE_DECIMALS = 3
RATE_ROUNDING_ERROR = 1e-12
# A jump is a change between monthly means of more than this size and this share of the level.
MIN_RATE_JUMP = 0.08
MIN_RATE_JUMP_SHARE = 0.5
MAX_RATE_JUMP_COUNT = 2

# --- Daily data, for the methods that require them (requirements.py)

MIN_DAILY_PERIODS_PER_YEAR = 240
MAX_DAILY_PERIODS_PER_YEAR = 366
# Undated returns are daily if there are this many and the market's median size is below this.
MIN_UNDATED_DAILY_OBS = 120
MAX_DAILY_MEDIAN_ABS_RETURN = 0.015

# --- Materiality (impact.py, fit_diagnostics.py)

# Flagged rows matter if they change beta or annual alpha by this much, or residual volatility by
# this share.
MATERIAL_BETA_CHANGE = 0.03
MATERIAL_ALPHA_CHANGE = 0.02
MATERIAL_VOLATILITY_SHARE = 0.10
# An outlier changes beta by more than this, and by more than beta's standard error.
MIN_OUTLIER_BETA_CHANGE = 0.1
# It dominates the estimate, and so gives a warning, if that change also exceeds this share of beta
# without it, and if the other observations miss it by this many standard errors.
MIN_DOMINANT_OUTLIER_SHARE = 0.25
MIN_DOMINANT_OUTLIER_T = 8.0


def get_jump_threshold(is_prices: bool, *, includes_small_splits: bool = False) -> float:
    """Return the smallest move that is examined, in the terms of `SeriesSummary.max_abs_return`."""
    if is_prices and includes_small_splits:
        return SMALL_SPLIT_RATIO * (1 - MIN_SPLIT_TOLERANCE) - 1
    return MIN_JUMP_RATIO - 1 if is_prices else 1 - 1 / MIN_JUMP_RATIO


def get_min_frozen_rows(frequency_code: str) -> int:
    """Return the length of the shortest sequence of unchanged prices that can be a finding."""
    return MIN_FROZEN_PERIODS if frequency_code in ("W", "M", "Q", "Y") else MIN_FROZEN_DAYS


def get_short_sample_size(frequency_code: str) -> int:
    """Return the number of observations below which a sample can be short."""
    if frequency_code in ("D", "intraday"):
        return SHORT_SAMPLE_DAYS
    return SHORT_SAMPLE_WEEKS if frequency_code == "W" else SHORT_SAMPLE_PERIODS


# Valid range of each valuation input. A value outside it is probably a percentage.
VALUATION_LIMITS = {
    "tax_rate": (0.0, 1.0),
    "debt_to_equity": (-0.99, 20.0),
    "cash_to_firm_value": (0.0, 0.99),
    "rf": (-0.1, 1.0),
    "premium": (-0.5, 0.5),
    "cost_of_debt": (-0.1, 1.0),
    "extra_premium": (-0.5, 0.5),
    "size_premium": (-0.5, 0.5),
    "country_premium": (-0.5, 0.5),
    "credit_spread": (-0.1, 0.5),
    "inflation": (-0.1, 1.0),
    "selected_beta": (-5.0, 10.0),
    "beta_se": (0.0, 100.0),
}
DEFAULT_VALUATION_LIMITS = (-1e6, 1e6)

# --- The study (valuation/)

MAX_PEER_COUNT = 1000
MAX_PEER_ROW_COUNT = 50_000  # 50 balance sheets for each peer
BETA_OVERRIDE_LIMITS = (-2.0, 6.0)
# The next limits are on debt or cash divided by equity, and detect units that differ by a factor
# of 1,000 or more. Ratios from the first two values upward are ordinary.
MIN_ORDINARY_DEBT_RATIO = 2e-3
MIN_ORDINARY_CASH_RATIO = 1e-3
# A lower ratio is implausible by itself.
MIN_PLAUSIBLE_DEBT_RATIO = 1e-5
MIN_PLAUSIBLE_CASH_RATIO = 1e-6
MIN_PLAUSIBLE_DEBT_RATIO_WITH_CASH = 1e-6  # Ordinary cash confirms the units of equity.
# A whole column is implausible if its median and its maximum are below these.
MIN_COLUMN_DEBT_RATIOS = (2e-3, 5e-3)
MIN_COLUMN_DEBT_RATIOS_WITH_CASH = (1e-3, 2e-3)
MIN_COLUMN_CASH_RATIOS = (2e-4, 1e-3)
# An outlier is below the median ordinary ratio by the first factor, and below the next larger ratio
# by the second. In a large group, real ratios decrease to zero without such a gap.
MIN_OUTLIER_RATIO_FACTOR = 300
MIN_OUTLIER_GAP_FACTOR = 10
# Ratios are compared only with a ratio of at least this size.
MIN_MATERIAL_AMOUNT_RATIO = 0.02
# A quotient within this factor of a power of 1,000 indicates a change of units.
UNIT_CHANGE_TOLERANCE = 3
# An unknown heading that is this similar to a missing column's name is treated as a misspelling.
MIN_MISSPELLED_HEADING_SIMILARITY = 0.8
MAX_SEGMENT_COUNT = 12
# Fractional segment weights must sum to 1 within this, which allows 0.33 three times.
SEGMENT_WEIGHT_TOLERANCE = 0.011
# A target's debt to equity is a finding above this multiple of the highest peer's, or of 1 if that
# is higher. It is then rejected if it also reaches the second value, as a probable percentage.
MAX_TARGET_LEVERAGE_MULTIPLE = 2
MIN_AMBIGUOUS_DEBT_TO_EQUITY = 5
# An input outside these bounds is a finding.
TYPICAL_PREMIUM_RANGE = (0.02, 0.15)
MAX_TYPICAL_RISK_FREE_RATE = 0.15
# A positive value below these is probably a decimal that was divided by 100 again.
MIN_TYPICAL_SPREAD = 0.001  # of the cost of debt, and of each premium added to the cost of equity
MIN_TYPICAL_TAX_RATE = 0.01
# A size, country or company-specific premium is a finding from the first value. Above the second,
# it is rejected as a probable percentage.
HIGH_ADDED_PREMIUM = 0.10
MAX_PLAUSIBLE_ADDED_PREMIUM = 0.15
MIN_PEER_COUNT = 3
# A peer group is a finding if its median net debt to equity is above the first value and its
# unlevered beta is below the second. Regulated utilities, at up to about 1.5, pass.
MAX_TYPICAL_PEER_DEBT_TO_EQUITY = 2.0
MIN_TYPICAL_UNLEVERED_BETA = 0.5
# One peer is a finding if it is above that first value, and above this multiple of the median.
MAX_PEER_LEVERAGE_MULTIPLE = 10
# So is a component of debt above this share of equity and this multiple of its column's median.
MAX_TYPICAL_COMPONENT_RATIO = 0.5
MAX_COMPONENT_RATIO_MULTIPLE = 100
MAX_PEER_DATA_AGE_DAYS = 550
# A peer's beta is flagged as not significant if its p-value exceeds this.
PEER_BETA_SIGNIFICANCE_LEVEL = 0.05
# The maximum age of the risk-free quote on the valuation date. It allows for a monthly series.
MAX_RISK_FREE_QUOTE_AGE_DAYS = 45
# An exchange rate has been inverted if its logarithm changes by more than the first value, and
# the logarithms before and after sum to less than the second.
MIN_INVERTED_QUOTE_LOG_CHANGE = 0.08
INVERTED_QUOTE_LOG_TOLERANCE = 0.02
