"""Estimate CAPM beta and alpha, with checks on dates, missing values and units.

Importing the package adds the `.capm` accessor to every DataFrame and Series. Start with
`CapmAccessor` for estimates, `read_prices` for files, and `study` for a cost of capital.

Examples
--------
The examples in all docstrings use these variables, which hold the bundled simulated data:

>>> from pandas_capm import *
>>> paths = [example_file(f"{name}.csv") for name in ("TECH", "BANK", "POWER", "INDEX")]
>>> prices = read_prices(*paths).rename(columns={"INDEX": "market"})
>>> returns = prices.capm.returns()
>>> stock, market = returns["TECH"], returns["market"]
>>> round(stock.capm.beta(market), 2)
1.31
"""

import importlib
from typing import TYPE_CHECKING, Any

from pandas_capm.api.accessor import CapmAccessor, Panel  # This import registers `.capm`.

if TYPE_CHECKING:
    from pandas_capm.api.events import Events
    from pandas_capm.api.fit import Fit
    from pandas_capm.api.functions import (
        capm_alpha_beta,
        fit,
        gradient_descent,
        ols_fit,
        r_squared,
        residuals,
    )
    from pandas_capm.api.rolling import Rolling
    from pandas_capm.api.study import Study, study
    from pandas_capm.errors import CapmError, CapmWarning, Fix
    from pandas_capm.examples import example_file
    from pandas_capm.io.readers import read_fx, read_prices, read_rates, read_returns
    from pandas_capm.plotting.gradient_descent import plot_costs
    from pandas_capm.plotting.sensitivity import plot_sensitivity
    from pandas_capm.valuation.bottom_up import bottom_up_beta
    from pandas_capm.valuation.equity_cost import cost_of_equity
    from pandas_capm.valuation.leverage import relever, unlever

__version__ = "0.3.0"
__all__ = [
    "CapmAccessor",
    "CapmError",
    "CapmWarning",
    "Events",
    "Fit",
    "Fix",
    "Panel",
    "Rolling",
    "Study",
    "bottom_up_beta",
    "capm_alpha_beta",
    "cost_of_equity",
    "example_file",
    "fit",
    "gradient_descent",
    "ols_fit",
    "plot_costs",
    "plot_sensitivity",
    "r_squared",
    "read_fx",
    "read_prices",
    "read_rates",
    "read_returns",
    "relever",
    "residuals",
    "study",
    "unlever",
]

# These names are imported on first access, which keeps `import pandas_capm` fast.
_LAZY_NAMES_BY_MODULE = {
    "valuation.bottom_up": ["bottom_up_beta"],
    "valuation.equity_cost": ["cost_of_equity"],
    "valuation.leverage": ["relever", "unlever"],
    "api.events": ["Events"],
    "api.fit": ["Fit"],
    "api.functions": [
        "capm_alpha_beta",
        "fit",
        "gradient_descent",
        "ols_fit",
        "r_squared",
        "residuals",
    ],
    "api.rolling": ["Rolling"],
    "api.study": ["Study", "study"],
    "errors": ["CapmError", "CapmWarning", "Fix"],
    "examples": ["example_file"],
    "io.readers": ["read_fx", "read_prices", "read_rates", "read_returns"],
    "plotting.gradient_descent": ["plot_costs"],
    "plotting.sensitivity": ["plot_sensitivity"],
}

# Type checkers must not see `__getattr__`, or they would accept any misspelled name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module_name, lazy_names in _LAZY_NAMES_BY_MODULE.items():
            if name in lazy_names:
                module = importlib.import_module(f"{__name__}.{module_name}")
                globals()[name] = getattr(module, name)  # Later lookups bypass `__getattr__`.
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
