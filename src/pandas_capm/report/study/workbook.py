"""Assemble the sheets of the study workbook."""

from __future__ import annotations

import math
from collections.abc import Mapping
from os import PathLike

from pandas_capm.errors import CapmError
from pandas_capm.io.atomic_write import write_atomically
from pandas_capm.report.labels import capitalize_first, describe_finding
from pandas_capm.report.prices_sheet import PRICES_SHEET
from pandas_capm.report.study import rolling_sheet
from pandas_capm.report.study.beta_chart import select_chart_source
from pandas_capm.report.study.beta_rows import list_beta_rows
from pandas_capm.report.study.calculations_sheet import write_calculations_sheet
from pandas_capm.report.study.change_sheet import write_change_sheet
from pandas_capm.report.study.checks import count_finding_rows, list_checks
from pandas_capm.report.study.layout import CALCULATIONS_SHEET, RETURNS_SHEET, StudyLayout
from pandas_capm.report.study.peer_formulas import list_peer_formulas
from pandas_capm.report.study.peers_sheet import write_peers_sheet
from pandas_capm.report.study.rate_rows import list_rate_rows
from pandas_capm.report.study.returns_sheet import write_returns_sheets
from pandas_capm.report.study.scatters_sheet import write_scatters_sheet
from pandas_capm.report.study.sensitivity_sheet import write_sensitivity_sheet
from pandas_capm.report.study.title_section import build_heading
from pandas_capm.report.study.wacc_sheet import WaccContent, locate_first_peer_row, write_wacc_sheet
from pandas_capm.report.text_sheet import Sections, add_data_remark, write_text_sheet
from pandas_capm.report.writer import WorkbookWriter
from pandas_capm.valuation.beta_sensitivity import estimate_sensitivity_grid
from pandas_capm.valuation.descriptions import describe_peers, describe_study_assumptions
from pandas_capm.valuation.study import StudyResult

MAX_RETURNS = 500_000
_METHOD_SHEET = "Findings and method"
_DATA_SHEETS = (CALCULATIONS_SHEET, rolling_sheet.ROLLING_SHEET, RETURNS_SHEET, PRICES_SHEET)
_NO_FINDINGS = (
    "The inputs were checked against each other, and any prices were screened for splits, spikes, "
    "stale prices and shifted dates."
)
_REGRESSION_TEXTS = {
    "Returns": "The last price of each period divided by that of the previous period, minus 1. A "
    "price in another currency is first converted at the latest exchange rate on or before its "
    "date. Missing values are not filled.",
    "Raw beta": "The SLOPE of the peer's returns on its index's returns. A beta that is not "
    "significant at the 5% level is flagged but included, because excluding it would bias the "
    "group's beta upward.",
    "Confidence interval": "The beta plus or minus 1.96 standard errors. The standard error is "
    "from the regression of the peers' mean return on the index, after any unlevering, so it "
    "accounts for correlation between the peers. It does not reflect uncertainty about the "
    "premium, the interest rates or the choice of peers.",
}
_LEVERAGE_TEXTS = {
    "Unlevered beta": "(equity beta + debt beta x leverage) / (1 + leverage), at each "
    "peer's net debt to equity and tax rate. Relevering inverts this formula at the target's debt "
    "to equity and tax rate.",
}
_GENERAL_TEXTS = {
    "Peer group": "The group's beta is the median or the mean of the included peers. With "
    "segments, it is the weighted mean of that statistic in each segment. Quartiles are computed "
    "as by QUARTILE.INC.",
    "Inputs and formulas": "The blue values are the inputs. Changing one recalculates the result "
    "and the findings on the WACC sheet. This sheet, and values that are marked as fixed, describe "
    "the workbook as it was generated. The calculations and the data on the last sheets are not "
    "printed.",
}


def write_study_workbook(
    result: StudyResult,
    path: str | PathLike[str],
    *,
    force: bool,
    remark: str,
    sources: Mapping[str, str],
) -> None:
    """Write the workbook of a study. The options are documented in `Study.to_excel`."""
    group = result.group
    return_count = group.peer_betas.returns.peers.size
    if return_count > MAX_RETURNS:
        raise CapmError(
            f"the workbook would contain {return_count:,} returns; the limit is {MAX_RETURNS:,}.",
            "Use fewer peers, or weekly returns.",
        )
    grid = estimate_sensitivity_grid(group, has_weekday_mean=True)
    summary = result.cost_of_capital.build_summary().T
    build_up_rows = [
        *list_beta_rows(result, summary, group.aggregate_raw_betas(grid.raw_betas.to_numpy())),
        *list_rate_rows(result, summary),
    ]
    checks = list_checks(result)
    finding_row_count = count_finding_rows(checks)
    layout = StudyLayout(result, locate_first_peer_row(result, build_up_rows, finding_row_count))
    content = WaccContent(
        heading=build_heading(result, remark),
        build_up_rows=build_up_rows,
        checks=checks,
        finding_row_count=finding_row_count,
        peer_formulas=list_peer_formulas(layout),
        chart_source=select_chart_source(layout),
    )
    rolling_betas = rolling_sheet.select_rolling_betas(layout)

    with write_atomically(path, ".xlsx", force=force) as temp_path:
        book = WorkbookWriter(temp_path, f"Cost of capital at {result.valuation_date}")
        write_wacc_sheet(book, layout, content)
        rolling_chart = None
        if rolling_betas is not None and not grid.raw_betas.empty:
            rolling_chart = rolling_sheet.create_rolling_chart(book, layout, rolling_betas)
        write_sensitivity_sheet(book, layout, grid, rolling_chart)
        if result.comparison is not None:
            write_change_sheet(book, layout, result.comparison)
        write_peers_sheet(book, layout)
        if layout.peers["is_fitted"].any():
            write_scatters_sheet(book, layout)
        _write_method_sheet(book, result, remark, sources)

        write_calculations_sheet(book, layout, build_up_rows, checks)
        if rolling_betas is not None:
            rolling_sheet.write_rolling_sheet(book, layout, rolling_betas)
        if group.peer_betas.fits:
            write_returns_sheets(book, layout)
        for sheet_name in _DATA_SHEETS:
            book.exclude_from_printout(sheet_name)
        book.close()


def _write_method_sheet(
    book: WorkbookWriter, result: StudyResult, remark: str, sources: Mapping[str, str]
) -> None:
    method_texts = dict(_REGRESSION_TEXTS) if result.group.peer_betas.fits else {}
    if result.assumptions.has_leverage:
        method_texts |= _LEVERAGE_TEXTS
    assumptions = add_data_remark(describe_study_assumptions(result), remark)
    sections: Sections = {
        "Findings, as generated": _list_findings(result),
        "Assumptions, as generated": list(assumptions.items()),
        "Method": list((method_texts | _GENERAL_TEXTS).items()),
        "Files": list(sources.items()),
    }
    write_text_sheet(book, _METHOD_SHEET, _METHOD_SHEET, sections)


def _list_findings(result: StudyResult) -> list[tuple[object, str]]:
    """Return a (topic, text) pair for each doubtful input, excluded peer and price finding."""
    group = result.group
    entries: list[tuple[object, str]] = [
        ("Inputs", finding.check.format_message(finding.values))
        for finding in result.input_findings
    ]
    notes = zip(group.peers.index, describe_peers(group), group.peers["included"], strict=True)
    for peer, note, is_included in notes:
        if not is_included:
            entries.append((peer, f"{capitalize_first(note)}."))
    for finding in group.peer_betas.findings.to_dict("records"):
        # An outlier's detail already states the beta without it.
        beta_without = math.nan if finding["kind"] == "outlier" else finding["beta_without"]
        description = describe_finding(finding["detail"], beta_without)
        entries.append((finding["asset"], f"{finding['kind'].capitalize()}: {description}"))
    return entries or [("None", _NO_FINDINGS)]
