"""Assemble the sheets of the beta report."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from pandas_capm.analysis.assumptions import describe_fit_assumptions
from pandas_capm.analysis.forecast import forecast_betas
from pandas_capm.data.findings import ValidationResult
from pandas_capm.data.sample import ValidatedSample
from pandas_capm.errors import CapmError
from pandas_capm.estimators.ols import OLS
from pandas_capm.estimators.results import FitResult, fit_estimator
from pandas_capm.io.atomic_write import write_atomically
from pandas_capm.report.beta.charts import MAX_CHARTED_ASSETS, write_charts
from pandas_capm.report.beta.data_layout import build_data_layout
from pandas_capm.report.beta.data_sheet import write_data_sheets
from pandas_capm.report.beta.factors_sheet import write_factors_sheet
from pandas_capm.report.beta.sensitivity_sheet import write_sensitivity_sheet
from pandas_capm.report.beta.summary_sheet import (
    FIRST_ASSET_ROW,
    build_summary_table,
    write_summary_sheet,
)
from pandas_capm.report.text_sheet import add_data_remark, write_text_sheet
from pandas_capm.report.writer import WorkbookWriter

# With more assets, charts below the table would be off screen, so they get a separate sheet.
_MAX_ASSETS_ABOVE_CHARTS = 12
_METHOD_TEXTS = {
    "Model": "Ordinary least squares (OLS): asset excess return = alpha + beta x market excess "
    "return + residual.",
    "Beta": "The SLOPE of the asset's excess returns on the market's. The standard error is STEYX "
    "divided by the square root of the market's sum of squared deviations. The 95% confidence "
    "interval uses Student's t distribution.",
    "Alpha": "The INTERCEPT of the same regression, per period. Annual alpha is "
    "(1 + alpha) ^ periods per year - 1. Its t statistic is alpha divided by its "
    "standard error.",
    "R²": "RSQ, which is the fraction of the asset's variance that the market explains.",
    "Forecast": "For daily data, the expected beta over the next 252 trading days. Recent "
    "observations have the largest weights. The interval contained about 80% of the realized betas "
    "of US stocks.",
    "Missing values": "Each asset uses the dates on which it, the market and the risk-free rate "
    "all have a value. Missing values are not filled.",
    "Inputs and formulas": "The blue values on the Data and Prices sheets are the inputs. Changing "
    "one recalculates the Summary sheet and the charts, except for values marked as fixed.",
    "Charts": f"The charts show the first {MAX_CHARTED_ASSETS} assets that have a beta.",
}


def write_beta_report(
    result: FitResult,
    path: str | PathLike[str],
    *,
    force: bool,
    remark: str,
    sources: Mapping[str, str],
    sensitivity: pd.DataFrame | None,
    forecast: pd.DataFrame | None,
    progress: Callable[[float], None] | None,
) -> None:
    """Write the report of a fit. The arguments are documented in `Fit.to_excel`."""
    data = build_data_layout(result.sample)
    ols_result = _fit_market_only_ols(result)
    if forecast is None:
        forecast = _compute_default_forecast(result)
    summary_table = build_summary_table(result, ols_result, data, forecast)
    method_sections = {
        "Assumptions": add_data_remark(describe_fit_assumptions(result), remark).items(),
        "Sources": sources.items(),
        "Method": _METHOD_TEXTS.items(),
    }
    with (
        write_atomically(path, ".xlsx", force=force) as temp_path,
        TemporaryDirectory(ignore_cleanup_errors=True) as temp_directory,
    ):
        book = WorkbookWriter(temp_path, "CAPM beta and alpha", temp_directory)
        summary_sheet = book.add_sheet("Summary")
        chart_row = write_summary_sheet(book, summary_sheet, summary_table, remark)
        chart_sheet = summary_sheet
        if result.sample.asset_count > _MAX_ASSETS_ABOVE_CHARTS:
            summary_sheet.freeze_panes(FIRST_ASSET_ROW, 1)
            summary_sheet.repeat_rows(FIRST_ASSET_ROW - 1)
            chart_sheet, chart_row = book.add_sheet("Charts"), 0
        if result.ols.k > 1:
            write_factors_sheet(book, result)
        if sensitivity is not None:
            write_sensitivity_sheet(book, sensitivity)
        write_text_sheet(book, "Method", "Method and assumptions", method_sections)
        write_data_sheets(book, data, progress)
        write_charts(book, chart_sheet, chart_row, ols_result, data)
        book.close()


def _fit_market_only_ols(result: FitResult) -> FitResult:
    """Refit the sample by OLS on the market alone, which is what Excel's SLOPE computes."""
    sample = result.sample
    min_obs = sample.options.min_obs
    if sample.options.preset is not None:
        min_obs = int(np.min(sample.min_obs_per_asset))
    ols_sample = replace(
        sample,
        options=replace(
            sample.options, method="ols", cov="classical", preset=None, min_obs=min_obs
        ),
        data=sample.data.replace_regressors(sample.data.x[0]),
        term_names=sample.term_names[:1],
    )
    validation = ValidationResult(alpha_finding=result.validation.alpha_finding)
    return fit_estimator(ValidatedSample(ols_sample, validation), OLS, compute_inference=True)


def _compute_default_forecast(result: FitResult) -> pd.DataFrame | None:
    """Return the forecast of a daily fit without a preset or factors, and otherwise None."""
    if result.sample.options.preset is not None or result.ols.k > 1:
        return None
    validated = ValidatedSample(result.unmasked_sample, result.validation)
    try:
        return forecast_betas(validated).build_table()
    except CapmError:  # The forecast requires daily data.
        return None
