"""Compute and print the results that `capm beta` and `capm report` have in common."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pandas_capm import CapmError, CapmWarning, Fit
from pandas_capm.cli import formatting, serialization, terminal
from pandas_capm.cli.arguments import OutputFormat
from pandas_capm.cli.estimation import EstimationInputs
from pandas_capm.cli.formatting import Detail
from pandas_capm.cli.terminal import ColumnFormat
from pandas_capm.loading_names import find_loading_names

# The options that select the data, independently of the frequency, the estimator and rf.
_SAMPLE_OPTIONS = ("market", "units", "start", "as_of", "unmatched", "exclude", "accept")
_RISK_FREE_OPTIONS = ("rf", "rf_annual", "excess", "market_is_excess")
_OMITTED_RATE_REMARK = (
    "Betas for a frequency or a period that the risk-free rates do not cover omit the risk-free "
    "rate, and can differ from those on the Summary sheet."
)
_FORECAST_INTERVAL = 0.8
_FORECAST_COLUMNS = ["forecast", "forecast_low", "forecast_high"]
_FORECAST_DETAIL = (
    "Forecast",
    f"beta of daily returns over the year after each asset's last date, with an "
    f"{_FORECAST_INTERVAL:.0%} prediction interval",
)
# The summary columns that are in the units of the returns.
_RETURN_COLUMNS = ["alpha", "alpha_se", "alpha_annual", "resid_vol"]
_BETA_FORMATS = {
    "beta": ColumnFormat("beta", "{:.4f}"),
    "raw_beta": ColumnFormat("raw beta", "{:.4f}"),
    "beta_se": ColumnFormat("beta SE", "{:.4f}"),
}
# These follow the loadings of any factors.
_OTHER_FORMATS = {
    "alpha": ColumnFormat("alpha", "{:.3%}"),
    "alpha_t": ColumnFormat("alpha t", "{:.2f}"),
    "alpha_annual": ColumnFormat("annual alpha", "{:.2%}"),
    "r2": ColumnFormat("R2", "{:.3f}"),
    "n": ColumnFormat("obs", "{:,}"),
    "findings": ColumnFormat("findings"),
    "forecast": ColumnFormat("forecast beta"),
}


@dataclass(frozen=True)
class BetaResults:
    """A fit, with the tables and suggestions that are printed for it."""

    inputs: EstimationInputs
    fit: Fit
    summary: pd.DataFrame
    forecast: pd.DataFrame | None
    suggestions: list[Detail]


def estimate_betas(inputs: EstimationInputs, output_format: OutputFormat) -> BetaResults:
    """Fit the model, and forecast beta if the fit is daily."""
    with formatting.capture_suggestions() as suggestions:
        fit = inputs.accessor.fit(**inputs.options)
    summary = fit.summary(p_values=output_format != OutputFormat.TABLE)
    # Printed beside a weekly or monthly beta, a daily forecast would seem to be of that beta.
    forecast = _compute_forecast(inputs) if _is_daily(fit) else None
    return BetaResults(inputs, fit, summary, forecast, suggestions)


def _is_daily(fit: Fit) -> bool:
    return bool(fit.assumptions["Frequency"].startswith("daily"))


def compute_sensitivity(results: BetaResults) -> pd.DataFrame | None:
    """Return the fitted assets' betas by window and frequency, or None if there are none."""
    inputs = results.inputs
    options = {name: inputs.options[name] for name in (*_SAMPLE_OPTIONS, "period_close")}

    def compute_table(**rf_options: Any) -> pd.DataFrame | None:
        table = _run_optional_analysis(inputs.accessor.sensitivity, **options, **rf_options)
        return None if table is None else table[table.index.isin(results.summary.index)]

    table = compute_table(**{name: inputs.options[name] for name in _RISK_FREE_OPTIONS})
    has_rates = any(inputs.options[name] is not None for name in ("rf", "rf_annual"))
    # The rates may have too low a frequency, or cover only the sample of the main fit.
    if table is None or (has_rates and table["beta"].isna().any()):
        return _fill_missing_betas(table, compute_table(rf=0))
    return table


def _fill_missing_betas(
    table: pd.DataFrame | None, fallback: pd.DataFrame | None
) -> pd.DataFrame | None:
    """Fill the rows without a beta from `fallback`, which omits rf, and add a remark about them."""
    if fallback is None:
        return table
    filled_table = fallback.copy()
    is_filled = fallback["beta"].notna().to_numpy()
    if table is not None:
        is_filled = is_filled & table["beta"].isna().to_numpy()
        for name in table.columns:
            filled_table[name] = table[name].mask(is_filled, fallback[name].to_numpy()).array
    if is_filled.any():
        filled_table.attrs["remark"] = _OMITTED_RATE_REMARK
    return filled_table


def compute_report_forecast(results: BetaResults) -> pd.DataFrame | None:
    """Return the forecast for the workbook, which shows it beside a fit of any frequency."""
    return results.forecast if _is_daily(results.fit) else _compute_forecast(results.inputs)


def _compute_forecast(inputs: EstimationInputs) -> pd.DataFrame | None:
    """Return the beta forecast, or None unless the data are daily and there are no factors."""
    if inputs.options["factors"] is not None:
        return None  # A single-factor forecast is not comparable with a multifactor loading.
    options = {name: inputs.options[name] for name in (*_SAMPLE_OPTIONS, *_RISK_FREE_OPTIONS)}
    return _run_optional_analysis(inputs.accessor.forecast, interval=_FORECAST_INTERVAL, **options)


def _run_optional_analysis(
    analysis: Callable[..., pd.DataFrame], **options: Any
) -> pd.DataFrame | None:
    """Return the result of `analysis` without warnings, or None if it rejects the data."""
    try:
        with warnings.catch_warnings(action="ignore", category=CapmWarning):
            return analysis(**options)
    except CapmError:
        return None


def print_beta_results(
    results: BetaResults, output_format: OutputFormat, extra_details: Sequence[Detail] = ()
) -> None:
    """Print the summary, followed by the findings, the assumptions and the sources."""
    console = terminal.create_console(output_format)
    table = _build_output_table(results)
    findings = results.fit.check()
    if output_format == OutputFormat.TABLE:
        terminal.print_table(console, _add_text_columns(table, findings), _build_formats(table))
    else:
        serialization.write_table(table, output_format)

    # The note of an asset with findings would only repeat them.
    details = [
        *formatting.format_notes(table[~table.index.isin(findings["asset"])]),
        *formatting.format_findings(findings),
        *results.suggestions,
        *results.fit.assumptions.items(),
        *results.inputs.sources.items(),
    ]
    if results.forecast is not None:
        details.append(_FORECAST_DETAIL)
    details += [*formatting.format_remark(results.inputs.remark), *extra_details]
    terminal.print_details(console, details)


def _build_formats(table: pd.DataFrame) -> dict[str, ColumnFormat]:
    """Return the format of each printed column, including the loading on each factor."""
    loading_formats = {}
    for loading_name, t_name in find_loading_names(table.columns):
        factor_name = formatting.sanitize_text(loading_name.removeprefix("beta_"))
        loading_formats[loading_name] = ColumnFormat(f"{factor_name} beta", "{:.4f}")
        loading_formats[t_name] = ColumnFormat(f"{factor_name} t", "{:.2f}")
    return _BETA_FORMATS | loading_formats | _OTHER_FORMATS


def _build_output_table(results: BetaResults) -> pd.DataFrame:
    """Return the summary with its returns as decimals, followed by any forecast."""
    table = results.summary.copy()
    table[_RETURN_COLUMNS] /= results.inputs.unit_scale
    if results.forecast is not None:
        table[_FORECAST_COLUMNS] = results.forecast.reindex(table.index).to_numpy()
    return table


def _add_text_columns(table: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    """Return a copy with the forecast and its interval as text, and each asset's finding kinds."""
    table = table.copy()
    if "forecast" in table:
        table["forecast"] = [
            f"{beta:.2f} ({low:.2f} to {high:.2f})" if pd.notna(beta) else None
            for beta, low, high in table[_FORECAST_COLUMNS].to_numpy().tolist()
        ]
    if not findings.empty:
        kinds_by_asset = findings.groupby("asset", sort=False)["kind"].unique()
        table["findings"] = [", ".join(kinds_by_asset.get(asset, ())) for asset in table.index]
    return table
