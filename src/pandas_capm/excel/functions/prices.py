"""The CAPM_ functions that take tables of dates and prices."""

from typing import Any

import pandas as pd

from pandas_capm.excel.cells import DIV0, NA
from pandas_capm.excel.functions.argument_help import SHARED_ARGUMENT_HELP
from pandas_capm.excel.inputs import AssetName
from pandas_capm.excel.messages import get_frequency_name
from pandas_capm.excel.options import read_price_options
from pandas_capm.excel.price_tables import read_price_tables
from pandas_capm.excel.register import register_function
from pandas_capm.excel.results import build_summary_grid, compute_asset_statistic


@register_function(**SHARED_ARGUMENT_HELP)
def CAPM_PRICE_BETA(
    asset_table: Any,
    market_table: Any,
    preset: Any = None,
    as_of: Any = None,
    exclude: Any = None,
    accept: Any = None,
) -> Any:
    """Estimate the CAPM beta of each asset from tables of dates and prices.

    Returns beta from two tables of dates and prices, which are aligned by date first.

    No risk-free rate is subtracted.

    Returns
    -------
    float, list of lists or str
        Beta, or a range with one beta per asset. The result is "#VALUE!" for invalid data, "#N/A"
        if the history is too short for `preset`, and "#DIV/0!" if beta is otherwise undefined.

    Examples
    --------
    >>> stock = [["Date", "Close"], [45293, 100], [45294, 104], [45295, 104], [45296, 130]]
    >>> index = [[45293, 50], [45294, 51], [45295, 51], [45296, 57.375]]
    >>> round(CAPM_PRICE_BETA(stock, index), 6)
    2.0
    """
    options = read_price_options(preset, as_of, exclude, accept)
    inputs = read_price_tables(asset_table, market_table)
    undefined_code = NA if options.get("preset") else DIV0
    return compute_asset_statistic(inputs, "beta", options, undefined_code)


@register_function(**SHARED_ARGUMENT_HELP)
def CAPM_PRICE_SUMMARY(
    asset_table: Any,
    market_table: Any,
    preset: Any = None,
    as_of: Any = None,
    exclude: Any = None,
    accept: Any = None,
) -> Any:
    """Tabulate beta and its regression statistics from tables of dates and prices.

    Returns a table with one column per asset: the preset's beta, raw and adjusted beta, standard
    error, t-statistic, R-squared, the number of observations, the sample dates and any findings.

    Returns
    -------
    list of lists or str
        A header row of asset names, then the labeled rows ``beta``, ``raw_beta``,
        ``adjusted_beta``, ``raw_beta_se``, ``beta_t``, ``r2``, ``n``, ``start``, ``end``,
        ``frequency``, ``findings`` and ``note``. The result is "#VALUE!" for invalid data.

    Examples
    --------
    >>> stock = [[45293, 100], [45294, 104], [45295, 104], [45296, 130]]
    >>> index = [[45293, 50], [45294, 51], [45295, 51], [45296, 57.375]]
    >>> table = dict(CAPM_PRICE_SUMMARY(stock, index))
    >>> round(table["adjusted_beta"], 6), table["n"], table["end"]
    (1.67, 3.0, '2024-01-05')
    """
    inputs = read_price_tables(asset_table, market_table)
    fit = inputs.call_accessor("fit", read_price_options(preset, as_of, exclude, accept))
    summary = fit.summary()
    columns = {
        "beta": summary["beta"],
        "raw_beta": summary.get("raw_beta", summary["beta"]),
        "adjusted_beta": fit.adjusted_beta(),
        "raw_beta_se": summary.get("raw_beta_se", summary["beta_se"]),
        **summary[["beta_t", "r2", "n", "start", "end"]],
        "frequency": get_frequency_name(fit.assumptions),
        "findings": _format_findings(fit.check(), inputs.asset_names),
        "note": summary["note"],
    }
    return build_summary_grid(inputs, pd.DataFrame(columns))


def _format_findings(findings: pd.DataFrame, asset_names: list[AssetName]) -> list[str]:
    """List, for each asset, its own findings and the market's, each with its first date."""
    descriptions_by_asset: dict[AssetName, list[str]] = {name: [] for name in asset_names}
    rows = zip(findings["asset"], findings["kind"], findings["start"], strict=True)
    for series_name, kind, start in rows:
        description = kind if pd.isna(start) else f"{kind} {start:%Y-%m-%d}"
        if series_name in descriptions_by_asset:
            descriptions_by_asset[series_name].append(description)
        else:
            for descriptions in descriptions_by_asset.values():
                descriptions.append(f"market {description}")
    return ["; ".join(descriptions) or "none" for descriptions in descriptions_by_asset.values()]
