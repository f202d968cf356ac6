"""The public Python objects, under the names that users type, grouped by task."""

import inspect
from typing import Any, NamedTuple

import pandas_capm
from pandas_capm.analysis.grs import Grs
from pandas_capm.analysis.portfolios.portfolio import Portfolio
from pandas_capm.kernels.gradient_descent import Descent
from pandas_capm.valuation.bottom_up import BottomUp
from pandas_capm.valuation.equity_cost import CostRange

ACCESSOR_NAME = "DataFrame.capm"
# Functions return these types, which the package does not export.
_RESULT_TYPES = [Grs, Portfolio, BottomUp, CostRange, Descent]

# ".name" is a member of the accessor, and "Class.*" is a class followed by all its members.
_NAMES_BY_TASK = {
    "Read data": "read_prices read_returns read_rates read_fx example_file .returns",
    "Estimate beta and alpha": "CapmAccessor .beta .alpha .r2 .residuals .summary .fit fit",
    "Check the data and the estimate": ".check .sensitivity plot_sensitivity .reconcile",
    "Analyze a fit, a fund or a portfolio": "Fit.* Grs Portfolio.*",
    "Estimate over time and run backtests": ".rolling .expanding .ewm Rolling.*",
    "Forecast beta": ".forecast .backtest",
    "Use long tables": ".panel Panel",
    "Estimate a cost of capital": (
        "study Study.* unlever relever bottom_up_beta BottomUp cost_of_equity CostRange"
    ),
    "Run an event study": ".events Events.*",
    "Fit a simple regression": (
        "capm_alpha_beta ols_fit r_squared residuals gradient_descent Descent plot_costs"
    ),
    "Handle errors": "CapmError CapmWarning Fix.*",
}


class ApiEntry(NamedTuple):
    """A function, class, method or property, and the name under which the reference lists it."""

    name: str
    value: Any

    @property
    def docstring(self) -> str:
        return inspect.getdoc(self.value)

    @property
    def summary(self) -> str:
        return self.docstring.partition("\n")[0]


def list_entries_by_task() -> dict[str, list[ApiEntry]]:
    return {
        task: [entry for name in names.split() for entry in _resolve_name(name)]
        for task, names in _NAMES_BY_TASK.items()
    }


def list_entries() -> list[ApiEntry]:
    return [entry for entries in list_entries_by_task().values() for entry in entries]


def list_members(cls: type) -> list[ApiEntry]:
    """Return the methods and properties that users call, each of which has an example."""
    # A panel's methods are those of the accessor.
    is_accessor = cls in (pandas_capm.CapmAccessor, pandas_capm.Panel)
    prefix = ACCESSOR_NAME if is_accessor else cls.__name__
    return [
        ApiEntry(f"{prefix}.{name}", member)
        for name, member in inspect.getmembers(cls)
        if not name.startswith("_")
        and (inspect.isfunction(member) or isinstance(member, property))
        and "Examples" in (member.__doc__ or "")
    ]


def _resolve_name(name: str) -> list[ApiEntry]:
    if name.startswith("."):
        return [ApiEntry(ACCESSOR_NAME + name, getattr(pandas_capm.CapmAccessor, name[1:]))]
    if name == "CapmAccessor":
        return [ApiEntry(ACCESSOR_NAME, pandas_capm.CapmAccessor)]
    base_name = name.removesuffix(".*")
    result_types = {cls.__name__: cls for cls in _RESULT_TYPES}
    value = result_types.get(base_name) or getattr(pandas_capm, base_name)
    if not inspect.isclass(value):
        return [ApiEntry(f"pandas_capm.{name}", value)]
    return [ApiEntry(base_name, value), *(list_members(value) if name.endswith(".*") else ())]
