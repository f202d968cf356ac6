"""Only a valid address with an explicit prefix reaches a vendor."""

import ast
from pathlib import Path

import pytest

import pandas_capm as capm
from tests.support.diagnostics import expect_error
from tests.support.downloads import PRICES
from tests.support.programs import run_capm, run_python


@pytest.fixture(autouse=True)
def forbid_requests(yahoo, http_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    assert yahoo.requests == http_server.requested_paths == []


@pytest.mark.parametrize(
    "source",
    ["MSFT", "MSFT,AAPL", "yahoo", "yahoo.csv", "yaho:MSFT", "yahoo::MSFT", "./yahoo:MSFT"],
)
def test_mistyped_file_name_is_not_sent(source):
    with expect_error():
        capm.read_prices(source)
    assert run_capm("beta", source, "--market", source).exit_code == 1


def test_path_object_is_a_file():
    with expect_error():
        capm.read_prices(Path("yahoo:MSFT"))


@pytest.mark.parametrize(
    ("address", "problem"),
    [
        ("yahoo:", "not 0"),
        ("yahoo:AAA,../BBB", "'../BBB' is not a valid symbol"),
        ("yahoo:AAA BBB", "'AAA BBB' is not a valid symbol"),
        ("yahoo:AAA?x=1", "not a valid symbol"),
        ("fred:DGS10&cosd=2020", "not a valid symbol"),
        ("french:a/b", "not a valid symbol"),
        ("french:a,b", "one name"),
        ("ecb:USD", "takes no symbols"),
        pytest.param("yahoo:" + ",".join(map("S{}".format, range(1001))), "1,001", id="too-many"),
    ],
)
def test_invalid_address(address, problem):
    with expect_error(contains=[problem]):
        capm.read_prices(address)


@pytest.mark.parametrize("command", ["study", "events"])
def test_table_of_records_must_be_a_file(command):
    flags = ["--premium", "5%", "--rf", "4%"] if command == "study" else []
    result = run_capm(command, "yahoo:AAA", "yahoo:BBB", "--market", "BBB", *flags)
    assert "must be a file" in result.stderr


def test_worksheet_functions_call_no_reader_of_addresses():
    directory = Path(capm.__file__).with_name("excel")
    paths = [
        *directory.glob("functions/*.py"),
        *directory.glob("addin/*.py"),
        *directory.glob("*.py"),
    ]
    names = {
        getattr(node, "attr", None) or getattr(node, "name", None)
        for path in paths
        for node in ast.walk(ast.parse(path.read_bytes()))
    }
    readers = {name for name in capm.__all__ if name.startswith("read_")}
    assert names.isdisjoint({*readers, "read_file", "open_source_file", "load_dataset"})


def test_run_on_files_imports_no_client(tmp_path):
    PRICES[:100].to_csv("prices.csv")
    code = f"""
        import contextlib, sys
        import pandas_capm
        from pandas_capm.cli import main
        path = {str(tmp_path / "prices.csv")!r}
        pandas_capm.read_prices(path)
        sys.argv = ["capm", "beta", path, "--market", "SPY"]
        with contextlib.suppress(SystemExit):
            main()
        print(sorted({{"pandas_capm.io.remote", "requests", "yfinance"}} & sys.modules.keys()))
    """
    output = run_python(code)
    assert "AAA" in output
    assert output.endswith("[]")
