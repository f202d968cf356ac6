"""The signatures that the public functions share.

Each dataclass declares a parameter list and is never instantiated. `accepts_arguments` applies one
to a function. `parameter_docs` describes the parameters.
"""

import datetime as dt
import functools
import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeVar

from pandas_capm.argument_checks import suggest_names
from pandas_capm.data.options import DEFAULT_OPTIONS, FitOptions, Unmatched
from pandas_capm.data.units import Role, Unit
from pandas_capm.errors import CapmError, Fix
from pandas_capm.kernels.inference import Covariance
from pandas_capm.literals import Method, MissingReturns, PeriodClose, Preset
from pandas_capm.numeric import format_value
from pandas_capm.timeseries.intervals import IntervalLike
from pandas_capm.validation.kinds import Kind
from pandas_capm.validation.options import check_estimator_options, parse_options

_P = ParamSpec("_P")
_First = TypeVar("_First")
_Result = TypeVar("_Result")

_MISSING = object()


@dataclass(eq=False, repr=False)
class DataArguments:
    """The parameters that select and interpret the data."""

    market: Any = None
    rf: Any = None
    _: KW_ONLY
    rf_annual: Any = None
    units: Unit | Mapping[Role, Unit] | None = None
    start: str | dt.date | None = None
    as_of: str | dt.date | None = None
    unmatched: Unmatched | None = None
    market_is_excess: bool | None = None
    excess: bool | Hashable | Iterable[Hashable] | None = None
    exclude: Any = None
    accept: Kind | Literal["all"] | Iterable[Kind] | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class BacktestArguments(DataArguments):
    interval: float = 0.8


@dataclass(kw_only=True, eq=False, repr=False)
class ForecastArguments(DataArguments):
    interval: float | None = None
    min_obs: int | None = None
    periods_per_year: float | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class GridArguments(DataArguments):
    """The parameters of `sensitivity`, which chooses the frequencies and the estimator itself."""

    min_obs: int | None = None
    cov: Covariance | None = None
    lags: int | None = None
    period_close: PeriodClose | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class ReconcileArguments(GridArguments):
    quoted: float


@dataclass(kw_only=True, eq=False, repr=False)
class WindowArguments(GridArguments):
    """The parameters of a rolling, expanding or exponentially weighted fit."""

    periods_per_year: float | None = None
    freq: IntervalLike | None = None
    factors: Any = None
    method: Method | None = None
    prior: tuple[float, float] | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class FitArguments(WindowArguments):
    """The parameters of a full-sample fit."""

    preset: Preset | str | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class WindowAlphaArguments(WindowArguments):
    annualize: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class AlphaArguments(FitArguments):
    annualize: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class PlotArguments(WindowArguments):
    term: Hashable = None
    ax: Any = None


@dataclass(kw_only=True, eq=False, repr=False)
class SortArguments(WindowArguments):
    n: int = 5
    weights: Any = None


@dataclass(eq=False, repr=False)
class _WeightsArgument:
    """A separate base class, so that `weights` precedes `market` in `PortfolioArguments`."""

    weights: Any


@dataclass(kw_only=True, eq=False, repr=False)
class PortfolioArguments(WindowArguments, _WeightsArgument):
    """The parameters of `Rolling.portfolio`."""

    missing_returns: MissingReturns = "nan"


@dataclass(eq=False, repr=False)
class _EventTableArgument:
    """A separate base class, so that `table` precedes `market` in `EventArguments`."""

    table: Any


@dataclass(kw_only=True, eq=False, repr=False)
class EventArguments(DataArguments, _EventTableArgument):
    estimation: tuple[int, int] | None = None
    window: tuple[int, int] = (-1, 1)
    market_close: str | dt.time | None = None
    min_obs: int | None = None
    periods_per_year: float | None = None
    freq: IntervalLike | None = None
    period_close: PeriodClose | None = None
    factors: Any = None


# The shared keyword arguments. Each function accepts a subset of them.
_OPTION_NAMES = frozenset(inspect.signature(FitArguments).parameters)
# The others hold data, and stay in `ParsedArguments.extra`.
_PARSED_NAMES = _OPTION_NAMES - {"rf_annual", "factors"}


class ParsedArguments(NamedTuple):
    """The arguments of one call, as `accepts_arguments` passes them to the implementation."""

    market: Any
    rf: Any
    options: FitOptions
    # The other arguments that the caller passed, unparsed and without defaults. The implementation
    # reads the ones that are specific to it, such as `annualize`, from here.
    extra: dict[str, Any]


def accepts_arguments(
    declaration: Callable[_P, object],
) -> Callable[
    [Callable[[_First, ParsedArguments], _Result]], Callable[Concatenate[_First, _P], _Result]
]:
    """Create a decorator that gives a function the parameters of the dataclass `declaration`.

    The implementation has the form `function(first, parsed_arguments)`, where `first` is `self`
    or the data. Callers, `help()` and type checkers see `first` followed by the dataclass's fields.
    """
    declared_signature = inspect.signature(declaration)
    parameters = declared_signature.parameters
    positional_names = [
        name for name, parameter in parameters.items() if parameter.kind != parameter.KEYWORD_ONLY
    ]

    def decorate(function: Callable[[_First, ParsedArguments], _Result]) -> Any:
        function_signature = inspect.signature(function)
        first_parameter = next(iter(function_signature.parameters.values()))

        # This runs on every call, so it binds arguments directly: `Signature.bind` is too slow.
        @functools.wraps(function)
        def wrapper(first: Any = _MISSING, /, *args: Any, **kwargs: Any) -> _Result:
            if first is _MISSING:
                first = kwargs.pop(first_parameter.name, None)
            if len(args) > len(positional_names) or (
                kwargs and kwargs.keys() & positional_names[: len(args)]
            ):
                # Raises TypeError for an excess or duplicate argument.
                declared_signature.bind(*args, **kwargs)
            kwargs.update(zip(positional_names, args, strict=False))
            market = kwargs.pop("market", None)
            rf = kwargs.pop("rf", None)
            try:
                parsed = _parse_arguments(market, rf, kwargs, parameters, function.__name__)
                return function(first, parsed)
            except CapmError as error:
                # Do not suggest an option that this function would reject.
                unsupported = _OPTION_NAMES - parameters.keys() - kwargs.keys()
                error.fixes = tuple(fix for fix in error.fixes if fix.option not in unsupported)
                raise

        wrapper.__signature__ = function_signature.replace(  # type: ignore[attr-defined]
            parameters=[first_parameter, *parameters.values()]
        )
        return wrapper

    return decorate


def _parse_arguments(
    market: Any,
    rf: Any,
    kwargs: dict[str, Any],
    parameters: Mapping[str, inspect.Parameter],
    function_name: str,
) -> ParsedArguments:
    """Check the names in `kwargs` against `parameters`, and parse the options.

    An option that the function does not support is allowed if its value is None, so that a
    caller can pass one dict of options to several functions.
    """
    if not kwargs:
        return ParsedArguments(market, rf, DEFAULT_OPTIONS, kwargs)
    for name in kwargs.keys() - parameters.keys():
        value = kwargs[name]
        if name not in _OPTION_NAMES:
            raise CapmError(
                f"{function_name}() got the unknown argument {_format_argument(name, value)}.",
                suggest_names(name, parameters),
            )
        if value is not None:
            raise CapmError(
                f"this {function_name}() call cannot use {_format_argument(name, value)}.",
                "",
                Fix(name, None),
            )
    options = parse_options({name: kwargs[name] for name in kwargs if name in _PARSED_NAMES})
    check_estimator_options(options, has_factors=kwargs.get("factors") is not None)
    return ParsedArguments(market, rf, options, kwargs)


def _format_argument(name: str, value: Any) -> str:
    """Format `name=value` for a message. An array or a table is shown by its type only."""
    if getattr(value, "ndim", 0):
        return f"{name}=<{type(value).__name__}>"
    return f"{name}={format_value(value)}"
