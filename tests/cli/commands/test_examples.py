"""Tests of `capm examples`."""

from pathlib import Path

import pytest

from pandas_capm import example_file
from tests.support.programs import run_capm

EXPECTED_NAMES = {
    *("BANK.csv", "FX.csv", "INDEX.csv", "POWER.csv", "RATES.csv", "TECH.csv"),
    *("events.csv", "funds.csv", "peer_prices.csv", "peers.csv"),
}


@pytest.fixture(autouse=True)
def enter_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_files(directory):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir() if path.is_file()}


@pytest.mark.parametrize("arguments", [[], ["."], ["new/nested"]])
def test_copies_every_example_file_and_names_the_directory(arguments):
    directory = Path(arguments[0] if arguments else "capm-examples")
    result = run_capm("examples", *arguments)
    assert result == (0, f"Wrote 10 example files to {directory}\n", "")
    assert read_files(directory) == {
        name: example_file(name).read_bytes() for name in EXPECTED_NAMES
    }


def test_second_run_restores_a_deleted_file_and_keeps_other_files():
    run_capm("examples", ".")
    Path("notes.txt").write_text("notes")
    expected_files = read_files(".")
    Path("FX.csv").unlink()
    assert run_capm("examples", ".").exit_code == 0
    assert read_files(".") == expected_files


def test_different_file_is_overwritten_only_with_force():
    Path("peers.csv").write_bytes(b"edited")
    result = run_capm("examples", ".")
    assert result.exit_code == 1
    assert "peers.csv" in result.stderr
    assert "--force" in result.stderr
    assert read_files(".") == {"peers.csv": b"edited"}
    assert run_capm("examples", ".", "--force").exit_code == 0
    assert Path("peers.csv").read_bytes() == example_file("peers.csv").read_bytes()


def test_directory_with_an_example_name_fails_before_any_file_is_written():
    Path("peers.csv").mkdir()
    result = run_capm("examples", ".", "--force")
    assert (result.exit_code, read_files(".")) == (1, {})
    assert "not a regular file" in result.stderr


def test_file_as_directory_is_an_error():
    Path("capm-examples").touch()
    result = run_capm("examples")
    assert result.exit_code == 1
    assert "capm-examples is not a directory" in result.stderr
