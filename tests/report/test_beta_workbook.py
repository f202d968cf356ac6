"""The beta report: its stored values, and its formulas as LibreOffice recalculates them."""

import zipfile

import openpyxl
import pytest

from pandas_capm.kernels import backend
from pandas_capm.report.beta import workbook
from pandas_capm.report.writer import MAX_COLUMNS, WorkbookWriter
from tests.support.data import (
    as_long,
    as_prices,
    assert_close,
    fit_slope,
    simulate_factors,
    simulate_rates,
    simulate_returns,
)
from tests.support.diagnostics import expect_error
from tests.support.programs import assert_same_values, recalculate_workbook

RETURNS, MARKET = simulate_returns(120, missing_fraction=0.08)
MARKET.iloc[50] = None
PRICES = as_prices(RETURNS.fillna(0)).where(RETURNS.notna())
INDEX = as_prices(MARKET.fillna(0))
RF = simulate_rates(MARKET)
SUMMARY_COLUMNS = [
    "beta",
    "beta_se",
    "beta_t",
    "beta_low",
    "beta_high",
    "alpha",
    "alpha_annual",
    "r2",
    "resid_vol",
    "n",
]
FITS = {
    "no rf": lambda: RETURNS.capm.fit(MARKET),
    "varying rf": lambda: RETURNS.capm.fit(MARKET, RF),
    "percent, excess market": lambda: (100 * RETURNS).capm.fit(
        100 * MARKET.rename("Mkt-RF"), 100 * RF, units="percent"
    ),
    "panel": lambda: as_long(RETURNS, MARKET, rf=RF).capm.panel("id", "date", "ret").fit(),
    "blume": lambda: RETURNS.capm.fit(MARKET, RF, method="blume"),
    "vasicek": lambda: RETURNS.capm.fit(MARKET, method="vasicek", prior=(1, 0.3)),
    "robust errors": lambda: RETURNS.capm.fit(MARKET, cov="hc3"),
    "weekly prices": lambda: PRICES.capm.fit(INDEX, units="prices", freq="W", rf_annual=0.03),
}


@pytest.fixture
def report_path(tmp_path):
    return tmp_path / "report.xlsx"


def read_estimates(book):
    """Return the values of `SUMMARY_COLUMNS` for the three assets on the Summary sheet."""
    return [[cell.value for cell in row] for row in book["Summary"]["B5:K7"]]


@pytest.mark.parametrize("case", FITS)
def test_stored_estimates_equal_the_summary(case, report_path):
    fit = FITS[case]()
    fit.to_excel(report_path)
    book = openpyxl.load_workbook(report_path, data_only=True)
    assert_close(read_estimates(book), fit.summary()[SUMMARY_COLUMNS], rtol=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize("case", FITS)
def test_recalculation_reproduces_the_stored_values_and_the_summary(case, report_path, tmp_path):
    fit = FITS[case]()
    fit.to_excel(report_path)
    recalculated = recalculate_workbook(report_path, tmp_path)
    assert assert_same_values(report_path, recalculated) > 100
    assert_close(read_estimates(recalculated), fit.summary()[SUMMARY_COLUMNS], rtol=1e-10)


@pytest.mark.slow
def test_edited_return_changes_the_beta(report_path, tmp_path):
    RETURNS.capm.fit(MARKET, RF).to_excel(report_path)
    recalculated = recalculate_workbook(report_path, tmp_path, "Data", "D12", "0.25")
    edited_returns = RETURNS["s0"].copy()
    edited_returns.iloc[10] = 0.25
    assert_close(recalculated["Summary"]["B5"].value, fit_slope(edited_returns - RF, MARKET - RF))


@pytest.mark.slow
def test_edited_price_changes_the_adjusted_beta(report_path, tmp_path):
    prices = as_prices(RETURNS["s0"].fillna(0))
    prices.capm.fit(INDEX, units="prices", method="blume").to_excel(report_path)
    recalculated = recalculate_workbook(report_path, tmp_path, "Prices", "C15", "123")
    prices.iloc[10] = 123
    raw_beta = fit_slope(prices.pct_change(), INDEX.pct_change())
    assert_close(recalculated["Summary"]["B5"].value, 2 / 3 * raw_beta + 1 / 3)


@pytest.mark.parametrize(("case", "is_formula"), [("varying rf", True), ("robust errors", False)])
def test_summary_shows_the_t_statistic_of_alpha(case, is_formula, report_path):
    fit = FITS[case]()
    fit.to_excel(report_path)
    sheet = openpyxl.load_workbook(report_path, data_only=True)["Summary"]
    cells = {header.value: cell for header, cell in zip(sheet[4], sheet[5], strict=True)}
    alpha_cell, beta_cell = cells["Alpha t statistic"], cells["Beta t statistic"]
    assert_close([alpha_cell.value, beta_cell.value], fit.summary()[["alpha_t", "beta_t"]].iloc[0])
    formula_cell = openpyxl.load_workbook(report_path)["Summary"][alpha_cell.coordinate]
    assert (formula_cell.data_type == "f") == is_formula


def test_sensitivity_marks_samples_longer_than_the_history(report_path):
    returns, market = simulate_returns(700, 1)
    returns.capm.fit(market).to_excel(report_path, sensitivity=returns.capm.sensitivity(market))
    (daily_betas,) = openpyxl.load_workbook(report_path)["Sensitivity"]["C5:E5"]
    assert [cell.number_format.endswith('"*"') for cell in daily_betas] == [False, False, True]


def test_factor_fit_shows_its_estimates_and_the_ols_beta(report_path):
    fit = RETURNS.capm.fit(MARKET, factors=simulate_factors(MARKET.fillna(0)), cov="hc3")
    fit.to_excel(report_path)
    book = openpyxl.load_workbook(report_path, data_only=True)
    assert_close(book["Summary"]["P5"].value, fit_slope(RETURNS["s0"], MARKET))
    loading_columns = ["beta_SMB", "beta_SMB_t", "beta_HML", "beta_HML_t"]
    columns = [*SUMMARY_COLUMNS[:5], *loading_columns, *SUMMARY_COLUMNS[5:]]
    estimates = [[cell.value for cell in row] for row in book["Summary"]["B5:O7"]]
    assert_close(estimates, fit.summary()[columns])
    assert book["Summary"]["G4"].value == "SMB loading"
    loadings = [cell.value for (cell,) in book["Factors"]["C5:C16"]]
    assert_close(loadings, fit.coefficients()["estimate"])


def test_names_stay_text_and_charts_are_native(report_path):
    name = "=CMD()"
    RETURNS.rename(columns={"s0": name}).capm.fit(MARKET.rename(name), RF).to_excel(report_path)
    book = openpyxl.load_workbook(report_path)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if name in str(cell.value)} == {"s"}
    with zipfile.ZipFile(report_path) as archive:
        chart_parts = [part for part in archive.namelist() if part.startswith("xl/charts/")]
        charts = [archive.read(part).decode() for part in chart_parts]
    assert ["trendline" in chart for chart in charts] == [False, True, True, True]
    assert not any(f"<c:f>{name[1:]}" in chart for chart in charts)


def test_existing_file_is_replaced_only_with_force(report_path):
    fit = RETURNS.capm.fit(MARKET)
    report_path.write_text("existing content")
    with expect_error(fixes=[("force", True)]):
        fit.to_excel(report_path)
    assert report_path.read_text() == "existing content"
    fit.to_excel(report_path, force=True)
    assert zipfile.is_zipfile(report_path)


def test_existing_file_is_unchanged_after_a_write_error(report_path, tmp_path, monkeypatch):
    def raise_disk_error(self):
        raise OSError(28, "No space left on device")

    report_path.write_text("existing content")
    monkeypatch.setattr(WorkbookWriter, "close", raise_disk_error)
    with expect_error(contains=[report_path.name]):
        RETURNS.capm.fit(MARKET).to_excel(report_path, force=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["existing content"]


def test_report_with_too_many_columns_raises(report_path, tmp_path):
    returns, market = simulate_returns(5, MAX_COLUMNS)
    with expect_error(contains=["16,384 columns"]):
        returns.capm.fit(market).to_excel(report_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("case", FITS)
def test_streamed_report_equals_the_report_written_in_memory(case, tmp_path, monkeypatch):
    # A switch of backend between two fits would change the last digits.
    monkeypatch.setattr(backend, "requested_backend", "numpy")
    fit, sensitivity = FITS[case](), RETURNS.capm.sensitivity(MARKET)

    def write_and_read_cells(path):
        fit.to_excel(path, sensitivity=sensitivity, remark="<r>x</r>")
        return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}

    streamed_cells = write_and_read_cells(tmp_path / "streamed.xlsx")
    monkeypatch.setattr(
        workbook, "WorkbookWriter", lambda path, title, _: WorkbookWriter(path, title)
    )
    assert write_and_read_cells(tmp_path / "in_memory.xlsx") == streamed_cells


def test_progress_is_reported_for_each_data_row(report_path):
    fractions = []
    RETURNS.capm.fit(MARKET).to_excel(report_path, progress=fractions.append)
    assert_close(fractions, [row_number / 120 for row_number in range(1, 121)])


def test_report_excludes_only_one_outlier_per_asset(report_path):
    returns, market = simulate_returns(300, 1)
    market.iloc[[200, 250]] = 0.05, 0.045
    returns.iloc[[200, 250], 0] = 0.4, 0.3
    returns.capm.fit(market, exclude="outlier").to_excel(report_path)
    sheet = openpyxl.load_workbook(report_path, data_only=True)["Summary"]
    reported = dict(zip(*sheet.iter_rows(min_row=4, max_row=5, values_only=True), strict=True))
    without_outlier = returns.mask(returns == 0.4)
    assert_close(reported["Beta"], fit_slope(without_outlier.iloc[:, 0], market))
    assert_close(reported["Forecast beta"], without_outlier.capm.forecast(market).item())
