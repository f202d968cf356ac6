"""The server's protocol, on which add-ins that were installed by release 0.2.0 depend.

The requests and the names in this module are literal, so that changing the protocol fails a test.
"""

import importlib
import subprocess
import sys

import pytest

from pandas_capm.excel.addin.launch import SERVER_IMPORT_CODE
from tests.support.diagnostics import assert_contains

server = importlib.import_module("pandas_capm.excel.addin.server")

OMITTED = (-2147352572, 0, 0, 1, False, "[Book1]Sheet1!$Z$1")
ASSET = (((0.03,), (-0.01,), (0.05,)), 3, 1, 1, False, "[Book1]Sheet1!$A$1")
MARKET = (((0.01,), (-0.01,), (0.02,)), 3, 1, 1, False, "[Book1]Sheet1!$B$1")


def test_serve_starts_xlwings_with_the_class_id(monkeypatch):
    class_ids = []
    monkeypatch.setattr("xlwings.serve", class_ids.append, raising=False)
    server.serve("{class-id}")
    assert class_ids == ["{class-id}"]


@pytest.mark.slow
def test_server_answers_without_importing_plotting_packages():
    prices = [[45293, 100], [45294, 104], [45295, 104], [45296, 130]]
    table = (prices, 4, 2, 1, False, "")
    code = (
        f"{SERVER_IMPORT_CODE}; "
        f"print(server.answer('CAPM_PRICE_SUMMARY', '', {[table, table]})[1][1]); "
        "print([name for name in sys.modules if name.startswith(('matplotlib.', 'polars.'))])"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.splitlines() == ["['beta', 1.0]", "[]"]


@pytest.mark.parametrize("omitted_count", [0, 4])
def test_response_is_error_count_and_rows(omitted_count):
    arguments = (ASSET, MARKET, *[OMITTED] * omitted_count)
    assert server.answer("CAPM_BETA", "[Book1]Sheet1!$Z$1", arguments) == [0, [[pytest.approx(2)]]]


def test_error_is_sent_as_an_integer_and_recorded_under_the_cell_key():
    cell_key = "[Book1]Sheet1!$Z$1=OLS_SLOPE(A1:A3,B1:B2)"
    short_market = (((0.01,), (-0.01,)), 2, 1, 1, False, "[Book1]Sheet1!$B$1")
    assert server.answer("OLS_SLOPE", cell_key, (ASSET, short_market)) == [1, [[2042]]]

    error_cell = (-2146826246, 1, 1, 1, False, cell_key)
    error_count, grid = server.answer("CAPM_CHECK", "[Book1]Sheet1!$Z$2", (error_cell, OMITTED))
    assert error_count == 0
    assert_contains(grid[0][0], "known_ys has 3", "known_xs has 2")


def test_argument_with_too_many_cells_is_an_error(monkeypatch):
    monkeypatch.setattr(server, "MAX_CELL_COUNT", 2)
    _, grid = server.answer("CAPM_CHECK", "", (ASSET, MARKET))
    assert_contains(grid[0][0], "Problem:", "asset has 3 cells", "2")
