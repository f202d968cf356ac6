"""The worksheet functions of the Excel add-in.

They can also be called from Python. A range is then a list of rows, a blank cell is None, and an
Excel error value is a string such as "#VALUE!", which is returned instead of raised.
"""

from pandas_capm.excel.functions.check import CAPM_CHECK
from pandas_capm.excel.functions.linest import OLS_LINEST
from pandas_capm.excel.functions.ols import (
    OLS_CORREL,
    OLS_FORECAST,
    OLS_INTERCEPT,
    OLS_RESIDUALS,
    OLS_RSQ,
    OLS_SLOPE,
    OLS_STEYX,
)
from pandas_capm.excel.functions.prices import CAPM_PRICE_BETA, CAPM_PRICE_SUMMARY
from pandas_capm.excel.functions.returns import (
    CAPM_ALPHA,
    CAPM_BETA,
    CAPM_FACTORS,
    CAPM_R2,
    CAPM_RESIDUALS,
    CAPM_ROLLING_BETA,
    CAPM_SUMMARY,
)
from pandas_capm.excel.functions.valuation import CAPM_COST_OF_EQUITY, CAPM_RELEVER, CAPM_UNLEVER

__all__ = [
    "CAPM_ALPHA",
    "CAPM_BETA",
    "CAPM_CHECK",
    "CAPM_COST_OF_EQUITY",
    "CAPM_FACTORS",
    "CAPM_PRICE_BETA",
    "CAPM_PRICE_SUMMARY",
    "CAPM_R2",
    "CAPM_RELEVER",
    "CAPM_RESIDUALS",
    "CAPM_ROLLING_BETA",
    "CAPM_SUMMARY",
    "CAPM_UNLEVER",
    "OLS_CORREL",
    "OLS_FORECAST",
    "OLS_INTERCEPT",
    "OLS_LINEST",
    "OLS_RESIDUALS",
    "OLS_RSQ",
    "OLS_SLOPE",
    "OLS_STEYX",
]
