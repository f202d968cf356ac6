"""Time worksheet functions through xlwings' DLL and the real server. It requires Windows.

Run `python -m benchmarks.addin`, or on Debian `.ci/windows DIRECTORY -m benchmarks.addin`.
The add-in's VBA code packs each request once, in an interpreter, and that step is not timed.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import simulated
from benchmarks.timing import format_seconds, measure_best_times
from pandas_capm.excel.addin.build import write_addin
from pandas_capm.excel.addin.launch import SERVER_MODULE, LaunchSettings
from pandas_capm.excel.cells import to_serial_date
from tests.support.addin import ExcelError, SimulatedExcel, create_dll
from tests.support.data import as_prices, to_excel_cells

START_IF_NOT_RUNNING = 1


def prepare_request(excel, function_name, *arguments):
    """Call a worksheet function, and return a callable that sends the same request again."""
    result = excel.call_function(function_name, *arguments, address="ZZ1")
    assert not isinstance(result, ExcelError), f"{function_name} returned {result}"
    dll = excel.dll
    marshaled_arguments = dll.marshal_arguments(SERVER_MODULE, "answer", dll.last_request)

    def send_request():
        dll.StartServer(dll.commands[0], START_IF_NOT_RUNNING)
        dll.free_response(dll.invoke_call_udf(marshaled_arguments))

    return send_request


def write_returns(excel, row_count, asset_count=1):
    """Write simulated returns to a new workbook, and return the asset and market ranges."""
    excel.workbook = excel.app.add_workbook()
    returns, market = simulated.generate_returns(row_count, asset_count, 0.01, "min")
    asset_range = excel.write_rows("B1", to_excel_cells(returns))
    market_range = excel.write_rows("A1", to_excel_cells(market))
    return asset_range, market_range


def write_price_table(excel, address, returns):
    """Write the dates and the compounded prices of one series, and return their range."""
    prices = as_prices(returns).squeeze()
    rows = [[to_serial_date(date.date()), price] for date, price in prices.items()]
    return excel.write_rows(address, rows)


def prepare_cases(excel):
    """Return a callable for each row of the table, keyed by the row's label."""
    prepare = partial(prepare_request, excel)
    cases = {"`CAPM_BETA`, 60 rows": prepare("CAPM_BETA", *write_returns(excel, 60))}

    ranges = write_returns(excel, 1260)
    entire_columns = excel.get_range("B:B"), excel.get_range("A:A")
    returns, market = simulated.generate_returns(1260, 1, 0)
    tables = write_price_table(excel, "D1", returns), write_price_table(excel, "G1", market)
    cases |= {
        "`CAPM_BETA`, 1,260 rows": prepare("CAPM_BETA", *ranges),
        "`CAPM_BETA`, 1,260 rows as entire columns": prepare("CAPM_BETA", *entire_columns),
        "`OLS_SLOPE`, 1,260 rows": prepare("OLS_SLOPE", *ranges),
        "`CAPM_ROLLING_BETA`, 1,260 rows": prepare("CAPM_ROLLING_BETA", *ranges, 252.0),
        "`CAPM_PRICE_BETA`, 1,260 rows": prepare("CAPM_PRICE_BETA", *tables),
        '`CAPM_PRICE_SUMMARY`, "2Y W"': prepare("CAPM_PRICE_SUMMARY", *tables, "2Y W"),
    }
    cases["`CAPM_BETA`, 1,260 rows by 100"] = prepare("CAPM_BETA", *write_returns(excel, 1260, 100))
    return cases


def main():
    with tempfile.TemporaryDirectory() as directory:
        addin_path = Path(directory, "benchmark.xlam")
        write_addin(addin_path, LaunchSettings.from_current_python(), force=False)
        excel = SimulatedExcel(addin_path, create_dll())

    ranges = write_returns(excel, 60)
    start_time = time.perf_counter()
    excel.call_function("CAPM_BETA", *ranges)
    first_call_seconds = time.perf_counter() - start_time
    print("| Formula | Round trip |\n|---|--:|")
    print(f"| The first, which starts Python | {format_seconds(first_call_seconds)} |")

    cases = prepare_cases(excel)
    for label, seconds in zip(cases, measure_best_times(list(cases.values())), strict=True):
        print(f"| {label} | {format_seconds(seconds)} |")


if __name__ == "__main__":
    main()
