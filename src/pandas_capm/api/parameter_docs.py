"""The parameter entries and other text that the public docstrings share.

`@complete_docstring` inserts an entry for each parameter in a function's signature. A function
describes a parameter in its own Parameters section only if the meaning is specific to it.
"""

import json
from collections.abc import Iterable
from typing import get_args

from pandas_capm.data.options import Unmatched
from pandas_capm.data.units import Role, Unit
from pandas_capm.docstrings import insert_shared_docs, parse_parameter_entries
from pandas_capm.kernels.inference import Covariance
from pandas_capm.literals import Method, PeriodClose, Preset
from pandas_capm.validation.kinds import EXCLUDABLE_KINDS, KINDS


def _format_choices(choices: Iterable[str]) -> str:
    return ", ".join(map(json.dumps, choices))


_DATA_PARAMETERS = f"""
market : column label, Series, DataFrame or array-like, optional
    Returns of the market, or its prices with ``units="prices"``. A column that is used as
    the market, the risk-free rate or a factor is not an asset. The default is the column named
    "market", "mkt" or "mkt-rf", in any letter case. A Ken French table supplies the
    market, the risk-free rate and the factors that `factors` names.
rf : float, column label, Series or array-like, optional
    Risk-free rate per period, in the market's units: with monthly decimal returns,
    0.003 means 0.3% a month. The default is the column named "rf" or "cash", or 0 if there
    is none. Use `rf_annual` for an annual rate.
rf_annual : float, column label or Series, optional
    Annual risk-free rate as a decimal: 0.04 means 4%. It is converted to
    ``(1 + rf_annual) ** (1 / periods_per_year) - 1``. With a dated Series, each period uses
    the last quote known at its start. Cannot be combined with `rf`.
units : {{{_format_choices(get_args(Unit))}}} or dict, optional
    What the data contain: simple returns as decimals or in percent, log returns, or
    prices. A dict with any of the keys {_format_choices(get_args(Role))} declares each
    input separately. By default the data are treated as returns, and data that look like
    prices or mixed units are rejected. Results are in the units of the assets' returns,
    which are decimals if the assets are prices.
start : str or date, optional
    Use only periods that lie entirely on or after this date, such as "2020-01-01".
as_of : str or date, optional
    Last date to use, such as "2023-12-31". Later data do not affect the result.
unmatched : {{{_format_choices(get_args(Unmatched))}}}, optional
    How to treat the returns that follow a date on which only the asset or only the market
    traded, since they cover different intervals. "drop" omits them, "compound" compounds
    returns over the extra dates, and "pair" uses them unchanged. By default they are
    omitted, but a choice is required if that removes over 15% of an asset's observations.
    Pass "pair" for rows that were filtered or sampled from a longer table. Without `freq`,
    "compound" also compounds a daily series between the dates of a weekly or monthly one.
market_is_excess : bool, optional
    Whether the risk-free rate has already been subtracted from the market. The default is
    True for a name such as "Mkt-RF" or "mkt_excess", and False otherwise.
excess : bool, column label or list of column labels, optional
    The assets from which the risk-free rate has already been subtracted: True for all,
    False for none, or their labels. The default is inferred from names such as
    "ret_excess", "Food-RF" or "SMB".
exclude : str, date, tuple, list or dict, optional
    Observations to omit: a date, a month such as "2020-04", a range of dates as
    "2020-03-02..2020-04-15" or ``(first, last)``, a kind of finding, or a list of these.
    A dict such as ``{{"AAPL": "split"}}`` applies them to individual assets. A finding is
    a suspected data problem that `.capm.check()` lists. The kinds that can be excluded are
    {_format_choices(EXCLUDABLE_KINDS)}.
accept : str or list of str, optional
    Kinds of finding to treat as correct data, so that they cause no error or warning:
    "all", or any of
    {_format_choices(KINDS)}.
"""

_MODEL_PARAMETERS = f"""
min_obs : int, optional
    Minimum number of observations for a result; with fewer, the result is NaN. The default
    is the number of coefficients (2 without factors), or the number that a preset requires.
cov : {{{_format_choices(get_args(Covariance))}}}, optional
    Type of standard errors. The default is "classical". "hc1" and "hc3" allow for changing
    volatility, and "newey-west" also allows for autocorrelation.
lags : int, optional
    Number of lags for ``cov="newey-west"``, where the default for n observations is
    ``floor(4 * (n / 100) ** (2 / 9))``, or number of lagged market returns for Dimson's
    beta, where the default is 1. Exactly one of the two must be in use.
periods_per_year : float, optional
    Number of return periods in a year, such as 252, 52 or 12. By default it is inferred
    from the dates. Data without dates need it to annualize and to convert `rf_annual`.
freq : str, timedelta or offset, optional
    Frequency of the returns to fit: "D", "W" (weeks ending on Friday, unless an input is
    already weekly), "M", "Q", "Y", an anchored period such as "W-WED" or "Q-NOV", or
    intraday bars such as "5min". Returns of a higher frequency are compounded. Incomplete
    first and last periods are dropped, and so is the first bar of each session. The
    default is the frequency of the data.
period_close : {{{_format_choices(get_args(PeriodClose))}}}, optional
    Which daily price closes an asset's week, month or longer period. The default, "market",
    takes its last price on a day when the market traded. "own" takes its last price on any
    day, as `study` and data vendors do. The two differ only for daily prices from an exchange
    whose trading days are not the market's.
factors : column label, list, dict, Series, DataFrame or array-like, optional
    Returns of additional regressors, such as ``["SMB", "HML"]``. The risk-free rate is not
    subtracted from them. They require the default `method`.
method : {{{_format_choices(get_args(Method))}}}, optional
    Estimator of beta. The default is "ols", ordinary least squares. For the formula and
    the data requirements of each, see docs/methodology/estimators.md.
prior : tuple of (float, float), optional
    Mean and standard deviation of the prior beta for ``method="vasicek"``, such as
    ``(1.0, 0.5)``. By default both are estimated from the betas of three or more assets.
preset : {{{_format_choices(get_args(Preset))}}} or str, optional
    A named combination of the sample length, the frequency and the adjustment of beta.
    Pass a vendor's name to approximate its published beta, or years and a frequency, such
    as "5Y M" or "2Y W adjusted", where "adjusted" means ``0.67 * beta + 0.33``. Cannot be
    combined with a different `freq` or `method`.
annualize : bool, default False
    If True, compound alpha to an annual rate, ``(1 + alpha) ** periods_per_year - 1``.
    Log returns are multiplied by the number of periods per year instead.
"""

_WINDOW_PARAMETERS = """
missing_returns : {"nan", "cash"}, default "nan"
    The treatment of a holding that has no return in a period, as after a delisting. "nan"
    makes the portfolio's return NaN, with a warning. "cash" assumes that the holding's
    weight earns the risk-free rate and is not hedged.
min_periods : int, optional
    Minimum number of observations in a window; with fewer, the result is NaN. The default
    is the number of coefficients (2 without factors), or 20 for the methods `residuals`,
    `hedged_returns` and `portfolio`.
step : int, str, timedelta or offset, optional
    Report every nth window, or the last window of each period, such as "M", "2W" or
    "30min". By default every window is reported.
"""

_REGRESSION_PARAMETERS = """
x : Series or array-like
    Values of the independent variable.
y : Series or array-like
    Values of the dependent variable. Two Series are aligned on the index of `y`; other
    inputs are paired by position. A pair with a missing value is omitted.
"""

_OUTPUT_PARAMETERS = """
ax : matplotlib.axes.Axes, optional
    Axes to draw on. By default a new figure is created.
path : str or path-like
    Path of the workbook. It must end in ".xlsx", and its directory must exist.
force : bool, default False
    If True, overwrite an existing file.
remark : str, default ""
    A note about the data, which is listed with the workbook's assumptions.
sources : mapping of str to str, optional
    The name and a description of each data source, which the workbook lists.
"""

_FRAGMENTS = {
    "fit_errors": """
Raises
------
CapmError
    If an argument is invalid, the inputs cannot be aligned, or findings invalidate the
    result for every asset. Its `fixes` attribute lists arguments that resolve the error.

Warns
-----
CapmWarning
    If a finding makes a result unreliable, or makes only some of the results NaN.
""",
    "regression_errors": """
Raises
------
CapmError
    If `x` and `y` cannot be paired, have several columns, or contain text or infinity.
""",
    "workbook_errors": """
Raises
------
CapmError
    If `path` is invalid or cannot be written, if it exists and `force` is False, or if the
    data exceed the size limit of the workbook.
""",
    "window_result": """
A DataFrame with a row per date and a column per asset, or a Series for a Series. For a
panel, a Series on the rows of the long table. With `step`, only the rows that end a
reported window are included. A window is NaN if it has too few observations, or if the
asset has had no recent return, as after a delisting.
""",
    "per_date_result": """
A DataFrame with a row per date and a column per asset, or a Series for a Series. For a
panel, a Series on the rows of the long table. Omitted observations are NaN.
""",
    "summary_columns": """
- ``beta``, ``beta_se``, ``beta_t``, ``beta_p``: beta, its standard error, and the t
  statistic and two-sided p-value of the test that it is zero.
- ``beta_low``, ``beta_high``: the 95% confidence interval of beta.
- ``alpha``, ``alpha_se``, ``alpha_t``, ``alpha_p``: the same statistics for alpha per
  period, in the units of the returns.
- ``alpha_annual``: alpha compounded to an annual rate.
- ``r2``, ``adj_r2``: R-squared and adjusted R-squared.
- ``corr``, ``vol_ratio``: the asset's correlation with the market, and its volatility
  divided by the market's.
- ``resid_vol``: the standard deviation of the residuals per period.
- ``n``, ``start``, ``end``: the number of observations and their first and last dates.
- ``beta_<factor>``, ``beta_<factor>_t``: the loading on each of `factors`, and its t
  statistic.
- ``raw_beta``, ``raw_beta_se``: the least-squares beta and its standard error, present
  only if `method` or `preset` adjusts or replaces that estimate.
- ``note``: the reason for a missing value, or a finding that affects the result.
""",
    "finding_columns": f"""
- ``asset``: the name of the affected asset, market or risk-free rate.
- ``kind``: "dates" if the data do not cover the requested period, or one of
  {_format_choices(KINDS)}.
  For their meanings, see docs/guide/findings.md.
- ``start``, ``end``: the first and last affected dates, missing if the finding applies
  to the entire series.
- ``detail``: a description of the finding and of the action taken.
- ``beta_without``: the least-squares beta without the affected observations, with the
  Blume or preset adjustment if there is one.
""",
    "coefficient_columns": """
- ``estimate``, ``se``: the coefficient and its standard error. Alpha is per period.
- ``t``, ``p``: the t statistic and two-sided p-value of the test that it is zero.
- ``low``, ``high``: the 95% confidence interval.
""",
    "fama_macbeth_result": """
One row each for "intercept", the market and every factor. ``attrs["assumptions"]``
describes the calculation. The columns are:

- ``premium``: the mean cross-sectional coefficient, per period.
- ``se``, ``t``, ``p``: its standard error according to `cov`, its t statistic and its
  two-sided p-value.
- ``shanken_se``: the standard error with Shanken's correction for estimated betas.
- ``predicted``: the premium that the model predicts, which is 0 for the intercept and
  the mean return of each factor.
- ``n``: the number of dates.
""",
    "study_example": """
>>> peer_prices = read_prices(example_file("peer_prices.csv"), example_file("INDEX.csv"))
>>> result = study(
...     example_file("peers.csv"), peer_prices, "INDEX",
...     fx=read_fx(example_file("FX.csv")), currency="USD", compare_to="2023-12-31",
...     rf_annual=0.04, premium=0.055, cost_of_debt=0.06,
... )
""",
}

_PARAMETER_ENTRIES = {
    **parse_parameter_entries(_DATA_PARAMETERS),
    **parse_parameter_entries(_MODEL_PARAMETERS),
    **parse_parameter_entries(_WINDOW_PARAMETERS),
    **parse_parameter_entries(_REGRESSION_PARAMETERS),
    **parse_parameter_entries(_OUTPUT_PARAMETERS),
}

complete_docstring = insert_shared_docs(_PARAMETER_ENTRIES, _FRAGMENTS)
