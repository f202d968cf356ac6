"""Turn the flags of an estimation command into data and arguments for the `.capm` accessor."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from pandas_capm import example_file
from pandas_capm.cli import parsing
from pandas_capm.cli.arguments import (
    EXAMPLE_REMARK,
    EstimationArguments,
    check_files_or_example,
    check_risk_free_flags,
)
from pandas_capm.cli.progress import ProgressDisplay

_EXAMPLE_ASSET_FILES = ("TECH.csv", "BANK.csv", "POWER.csv")
# These vendors do not subtract a risk-free rate, so the example's rates are omitted for them.
_PRESETS_WITHOUT_RF = ("yahoo", "bloomberg", "value-line")
# The flags whose values are passed to the library without conversion.
_PASS_THROUGH_OPTIONS = (
    "rf_annual",
    "freq",
    "method",
    "preset",
    "start",
    "as_of",
    "cov",
    "lags",
    "prior",
    "unmatched",
    "period_close",
    "min_obs",
    "periods_per_year",
    "market_is_excess",
)


@dataclass(frozen=True)
class EstimationInputs:
    """The data that a command has read, and the keyword arguments to estimate with."""

    accessor: Any  # The `CapmAccessor` of a wide table, or the `Panel` of a long one.
    options: dict[str, Any]
    sources: dict[str, str]  # A description of how each file was read.
    remark: str

    @property
    def unit_scale(self) -> int:
        """The value of a 100% return in the results. The commands always print decimals."""
        units = self.options["units"]
        asset_units = units.get("assets") if isinstance(units, dict) else units
        return 100 if asset_units == "percent" else 1


def resolve_files(arguments: EstimationArguments) -> EstimationArguments:
    """Return `arguments` with wildcards expanded, or with the example's files filled in."""
    check_files_or_example(arguments.files, arguments.example, "Pass price or return files.")
    if not arguments.example:
        return replace(arguments, files=parsing.expand_wildcards(arguments.files))
    preset = (arguments.preset or "").lower()
    needs_rates = arguments.rf_annual is None and preset not in _PRESETS_WITHOUT_RF
    example_rf = str(example_file("RATES.csv")) if needs_rates else None
    return replace(
        arguments,
        files=[str(example_file(name)) for name in _EXAMPLE_ASSET_FILES],
        market=arguments.market or str(example_file("INDEX.csv")),
        rf=arguments.rf or example_rf,
    )


def load_inputs(arguments: EstimationArguments, progress: ProgressDisplay) -> EstimationInputs:
    """Read the files in `arguments`, which must be a result of `resolve_files`."""
    from pandas_capm.io.dataset import load_dataset

    check_risk_free_flags(arguments.rf, arguments.rf_annual)
    dataset = load_dataset(
        progress.track_files(arguments.files or []),
        columns=arguments.column or [],
        market=arguments.market,
        rf=arguments.rf,
        factors=parsing.parse_list(arguments.factors),
        has_annual_rate=arguments.rf_annual is not None,
        units=parsing.parse_units(arguments.units),
        rf_units=arguments.rf_units,
        read_options={
            "sheet": arguments.sheet,
            "cells": arguments.cells,
            "table": arguments.table,
            "asset": arguments.asset,
            "dayfirst": arguments.dayfirst,
            "decimal": arguments.decimal,
            "encoding": arguments.encoding,
            "refresh": arguments.refresh,
        },
        on_status=progress.set_status,
    )
    accessor = dataset.frame.capm
    if dataset.panel_columns:
        accessor = accessor.panel(*dataset.panel_columns)
    progress.set_status("Estimating")
    return EstimationInputs(
        accessor=accessor,
        options=_build_options(arguments) | dataset.arguments,
        sources=dataset.sources,
        remark=EXAMPLE_REMARK if arguments.example else "",
    )


def _build_options(arguments: EstimationArguments) -> dict[str, Any]:
    """Return the library options that do not depend on the contents of the files."""
    options = {name: getattr(arguments, name) for name in _PASS_THROUGH_OPTIONS}
    return options | {
        "excess": parsing.parse_excess(arguments.excess),
        "accept": parsing.parse_list(arguments.accept) or None,
        "exclude": parsing.parse_exclusions(arguments.exclude),
    }
