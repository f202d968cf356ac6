"""Tests of the behavior that all commands share: errors, help and process settings."""

import gc
import re

import pytest
import typer

from pandas_capm.cli.app import app
from tests.cli.sample_data import MARKET, RETURNS
from tests.support.programs import run_capm, run_python

pytestmark = pytest.mark.usefixtures("data_directory")

COMMANDS = typer.main.get_command(app).commands


@pytest.mark.parametrize(
    ("command_line", "expected_text"),
    [
        ("beta", "no files"),
        ("beta s0.csv --example", "--example"),
        ("beta absent.csv --market index.csv", "absent.csv"),
        ("beta *.xlsx --market index.csv", "*.xlsx"),
        ("beta s0.csv", "--market"),
        ("beta returns.csv --market SPX", "'SPY'"),
        ("beta s0.csv --market index.csv --rf-annual 4", "--rf-annual 0.04"),
        ("beta returns.csv --market SPY --rf bills --rf-annual 0.04", "--rf bills"),
        ("beta s0.csv --market index.csv --method welch --freq M", "daily"),
        ("beta s0.csv --market index.csv --preset unknown", "--preset"),
        ("beta s0.csv returns.csv --market index.csv", "returns"),
        ("beta s0.csv --market index.csv --freq=W --freq M", "--freq"),
        ("report s0.csv --market index.csv -o a.xlsx --output b.xlsx", "-o/--output"),
        ("report s0.csv --market index.csv -o s0.csv --force", "input files"),
        ("report s0.csv --market index.csv -o absent/beta.xlsx", "does not exist"),
        ("study", "--template"),
        ("study --example --rf s0.csv --rf-annual 0.04", "--rf/--rf-annual"),
        ("excel --check --no-python", "--check"),
    ],
)
def test_error_prints_one_line_and_exits_with_status_1(command_line, expected_text):
    result = run_capm(*command_line.split())
    assert (result.exit_code, result.stdout) == (1, "")
    (message,) = result.stderr.splitlines()
    assert expected_text in message


@pytest.mark.parametrize("command_name", COMMANDS)
def test_help_lists_every_flag_in_full_within_80_columns(command_name):
    help_text = run_capm(command_name, "--help").stdout
    expected_flags = {
        name
        for parameter in COMMANDS[command_name].params
        for name in (*parameter.opts, *parameter.secondary_opts)
        if name.startswith("--")
    }
    assert expected_flags <= set(re.findall(r"--[\w-]+", help_text))
    assert max(map(len, help_text.splitlines())) <= 80


def test_help_describes_the_positional_argument():
    assert "The file to describe." in run_capm("inspect", "--help").stdout


def test_command_restores_the_garbage_collection_thresholds():
    original_thresholds = gc.get_threshold()
    assert run_capm("beta").exit_code == 1
    assert gc.get_threshold() == original_thresholds


def test_startup_does_not_import_the_readers_or_scipy():
    output = run_python("""
        import sys
        import pandas_capm.cli
        print(sorted({"pandas_capm.io.dataset", "scipy", "numba"} & sys.modules.keys()))
    """)
    assert output == "[]"


@pytest.mark.parametrize("output_format", ["csv", "json"])
def test_piped_output_is_utf8_under_another_code_page(data_directory, output_format):
    path = data_directory / "japanese.csv"
    RETURNS.assign(mkt=MARKET).rename(columns={"s0": "トヨタ"}).to_csv(path)
    code = f"""
        import sys
        from pandas_capm.cli import main
        sys.argv[1:] = "beta", {str(path)!r}, "--market=mkt", "--format={output_format}"
        main()
    """
    assert "トヨタ" in run_python(code, PYTHONIOENCODING="cp1252")


@pytest.mark.parametrize("command", [[], ["study"]])
def test_short_help_flag_prints_the_help(command):
    result = run_capm(*command, "-h")
    assert result.exit_code == 0
    assert result.stdout == run_capm(*command, "--help").stdout
