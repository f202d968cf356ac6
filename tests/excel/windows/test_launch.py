"""The real server, started by xlwings' DLL."""

import datetime as dt
import sys
from decimal import Decimal
from types import SimpleNamespace

from pandas_capm.excel.addin.build import write_addin
from pandas_capm.excel.addin.launch import LaunchSettings, connect_to_server
from tests.support.addin import SimulatedExcel, create_dll
from tests.support.data import assert_close
from tests.support.programs import run_python

LAUNCH = LaunchSettings.from_current_python()
ASSET = [[0.03], [-0.01], [0.05]]
MARKET = [[0.01], [-0.01], [0.02]]
EXPECTED_BETA = 2


def load_addin(directory, launch):
    """Write an add-in to `directory`, and return a simulated Excel that has loaded it."""
    write_addin(directory / "test.xlam", launch, force=False)
    return SimulatedExcel(directory / "test.xlam", create_dll())


def compute_beta(excel):
    ranges = excel.write_rows("A1", ASSET), excel.write_rows("B1", MARKET)
    return excel.call_function("CAPM_BETA", *ranges)


def evaluate_os_attribute(launch, expression):
    """Evaluate `os.<expression>` in the server process of `launch`."""
    server = connect_to_server(launch)
    return server.Var(server.Eval(f"__import__('os').{expression}"))


def test_server_ignores_working_directory_and_environment(tmp_path, monkeypatch):
    marker_path = tmp_path / "imported"
    for module_name in ("random", "sitecustomize", "pandas", "pandas_capm", "xlwings"):
        (tmp_path / f"{module_name}.py").write_text(f"open({str(marker_path)!r}, 'w')")
    (tmp_path / "myaddin.conf").write_text(f'"PYTHONPATH","{tmp_path}"')
    monkeypatch.chdir(tmp_path)
    for variable in ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE"):
        monkeypatch.setenv(variable, str(tmp_path))
    # The DLL caches the environment of each command, so this test needs a distinct command.
    launch = LaunchSettings(sys.executable.upper(), sys.prefix)

    assert_close(compute_beta(load_addin(tmp_path, launch)), EXPECTED_BETA)
    assert evaluate_os_attribute(launch, "environ['PYTHONPATH']") == str(tmp_path)
    assert evaluate_os_attribute(launch, "getcwd()").lower() == sys.prefix.lower()
    assert not marker_path.exists()


def test_two_workbooks_share_one_server(tmp_path):
    excel = load_addin(tmp_path, LAUNCH)
    process_ids = set()
    for name in ("First.xlsx", "Second.xlsx"):
        excel.workbook = excel.app.add_workbook()
        excel.workbook.name = name
        assert_close(compute_beta(excel), EXPECTED_BETA)
        launch = SimpleNamespace(dll_path=LAUNCH.dll_path, command=excel.dll.commands[-1])
        process_ids.add(evaluate_os_attribute(launch, "getpid()"))
    assert len(process_ids) == 1


def test_import_removes_xlwings_exit_hook():
    """That hook runs tasklist and taskkill."""
    code = "import {}, subprocess; subprocess.run = lambda command, **_: print(command)"
    assert "tasklist" in run_python(code.format("xlwings"))
    assert run_python(code.format("pandas_capm.excel")) == ""


def test_xlwings_udf_call_accepts_date_and_currency_values():
    dates = [dt.datetime(2024, 3, 4 + day, tzinfo=dt.UTC) for day in range(4)]
    tables = [
        [[date, Decimal(price)] for date, price in zip(dates, prices, strict=True)]
        for prices in ((100, 104, 104, 130), (400, 408, 408, 459))
    ]
    call_udf = connect_to_server(LAUNCH).CallUDF
    beta = call_udf("pandas_capm.excel", "CAPM_PRICE_BETA", [*tables, "D", dates[3]])
    assert_close(beta, EXPECTED_BETA)
    assert call_udf("pandas_capm.excel", "CAPM_CHECK", tables).startswith("OK: 3 pairs, daily")
