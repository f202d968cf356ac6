"""The formulas of the Summary sheet, for the statistics that Excel's functions can compute."""

from __future__ import annotations

from pandas_capm.data.sample import Sample
from pandas_capm.estimators.results import FitResult
from pandas_capm.report.beta.data_layout import DataLayout
from pandas_capm.report.formulas import (
    build_intercept_standard_error,
    build_pair_count,
    build_slope_standard_error,
)


def build_summary_templates(
    result: FitResult, data: DataLayout, asset_index: int
) -> dict[str, str]:
    """Return one asset's formulas by column name. Other columns contain fixed values.

    A field such as {beta} stands for the cell of that column in the asset's row.
    """
    y, x = data.get_regression_ranges(asset_index)
    estimator = result.estimator
    templates = {
        "raw_beta": f"=SLOPE({y},{x})",
        "raw_beta_se": f"={build_slope_standard_error(y, x)}",
    }
    has_factors = result.ols.k > 1
    if has_factors or not (estimator.name == "ols" or estimator.is_shrinkage):
        return templates

    templates |= {
        "beta_low": "={beta}-TINV(0.05,{n}-2)*{beta_se}",
        "beta_high": "={beta}+TINV(0.05,{n}-2)*{beta_se}",
        "alpha": f"=INTERCEPT({y},{x})",
        "alpha_annual": _build_annual_alpha_template(data.sample),
        "r2": f"=RSQ({y},{x})",
        "resid_vol": f"=STEYX({y},{x})",
        "n": f"={build_pair_count(y, x)}",
    }
    if data.sample.options.cov == "classical":
        slope_error = "{raw_beta_se}" if estimator.is_shrinkage else "{beta_se}"
        alpha_error = build_intercept_standard_error(y, x, slope_error, "{n}")
        templates["alpha_t"] = f"={{alpha}}/({alpha_error})"
    if estimator.is_shrinkage:
        return templates | _build_shrinkage_templates(result)
    templates |= {"beta": templates["raw_beta"], "beta_t": "={beta}/{beta_se}"}
    if data.sample.options.cov == "classical":
        templates["beta_se"] = f"={build_slope_standard_error(y, x, '{n}')}"
    return templates


def _build_annual_alpha_template(sample: Sample) -> str:
    periods_per_year = sample.periods_per_year or 0
    if sample.units.return_unit.is_log:
        return f"={{alpha}}*{periods_per_year!r}"
    if sample.units.apparent_unit.scale == 1:
        return f"=(1+{{alpha}})^{periods_per_year!r}-1"
    return f"=((1+{{alpha}}/100)^{periods_per_year!r}-1)*100"


def _build_shrinkage_templates(result: FitResult) -> dict[str, str]:
    """Return the formulas of a fixed adjustment, or of Vasicek's beta with an explicit prior."""
    options = result.sample.options
    weight, shift = result.estimator.adjustment
    templates = {}
    if shift:
        templates["beta"] = f"={weight!r}*{{raw_beta}}+{shift!r}"
    if options.cov != "classical":  # Excel has no function for robust standard errors.
        return templates

    templates["beta_t"] = "={raw_beta}/{raw_beta_se}"
    if shift:
        templates["beta_se"] = f"={weight!r}*{{raw_beta_se}}"
    elif options.prior:
        prior_mean, prior_variance = float(options.prior[0]), float(options.prior[1]) ** 2
        sample_weight = f"{prior_variance!r}/({prior_variance!r}+{{raw_beta_se}}^2)"
        templates["beta"] = f"={prior_mean!r}+({{raw_beta}}-{prior_mean!r})*{sample_weight}"
        templates["beta_se"] = f"={{raw_beta_se}}*SQRT({sample_weight})"
    return templates
