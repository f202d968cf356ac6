"""Runners for a new Python interpreter, the `capm` command and LibreOffice."""

import io
import os
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import openpyxl
import pytest

from pandas_capm.cli import main
from tests.support.data import ROOT

TIMEOUT_SECONDS = 300
CAPM_SCRIPT = shutil.which("capm", path=sysconfig.get_path("scripts"))


class CommandResult(NamedTuple):
    """The exit code and the output of one command."""

    exit_code: int
    stdout: str
    stderr: str


def run_python(code, **environment):
    """Run `code` in a new interpreter with extra environment variables, and return its output."""
    process = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        cwd=ROOT,
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=TIMEOUT_SECONDS,
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout.strip()


def call_capm_main(arguments, stdout, stderr):
    """Run the `capm` command in this process on the given streams, and return its exit code."""
    with (
        mock.patch("sys.argv", ["capm", *map(str, arguments)]),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        pytest.raises(SystemExit) as exit_info,
    ):
        main()
    return exit_info.value.code or 0


def run_capm(*arguments):
    """Run the `capm` command in this process, and return a `CommandResult`."""
    stdout, stderr = io.StringIO(), io.StringIO()
    with mock.patch.dict(os.environ, COLUMNS="160"):
        exit_code = call_capm_main(arguments, stdout, stderr)
    return CommandResult(exit_code, stdout.getvalue(), stderr.getvalue())


def convert_files(paths, extension, output_directory):
    """Convert workbooks in one LibreOffice process, and return the paths of the new files."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    profile = f"-env:UserInstallation={(output_directory / 'profile').as_uri()}"
    options = ["--headless", "--convert-to", extension, "--outdir", output_directory]
    subprocess.run(
        ["soffice", profile, *options, *paths],
        check=True,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
    )
    return [output_directory / f"{path.stem}.{extension}" for path in paths]


def convert_with_libreoffice(path, extension):
    """Save a workbook in the format of `extension`, and return the new file's path."""
    return convert_files([path], extension, path.parent)[0]


def recalculate_formulas(book_by_key, directory):
    """Return the values that LibreOffice computes for each openpyxl workbook in a dict.

    openpyxl saves formulas without their results. They cannot call the add-in's functions.
    """
    paths = [directory / f"formulas_{index}.xlsx" for index in range(len(book_by_key))]
    for book, path in zip(book_by_key.values(), paths, strict=True):
        book.save(path)
    output_paths = convert_files(paths, "xlsx", directory / "recalculated")
    books = [openpyxl.load_workbook(path, data_only=True) for path in output_paths]
    return dict(zip(book_by_key, books, strict=True))


def recalculate_workbook(path, output_directory, *edit_arguments):
    """Return a workbook's values after LibreOffice has recalculated every formula.

    `edit_arguments` describe a cell to change first, in the syntax of `calc_driver.py`.
    """
    system_python = Path("/usr/bin/python3")
    sdk_program = Path("/usr/lib/libreoffice/sdk/bin/unoidl-write")
    if not (shutil.which("soffice") and system_python.exists() and sdk_program.exists()):
        pytest.skip("needs Debian's libreoffice-calc, libreoffice-dev and python3-uno")
    output_path = output_directory / "recalculated.xlsx"
    driver = Path(__file__).with_name("calc_driver.py")
    driver_arguments = [sys.executable, output_directory, path, output_path, *edit_arguments]
    subprocess.run([system_python, driver, *driver_arguments], check=True, timeout=TIMEOUT_SECONDS)
    return openpyxl.load_workbook(output_path, data_only=True)


def assert_same_values(path, recalculated_workbook):
    """Assert that recalculation changed no stored value, and return the number of formulas."""
    stored_values = openpyxl.load_workbook(path, data_only=True)
    formulas = openpyxl.load_workbook(path)
    formula_count = 0
    for sheet in stored_values:
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            actual = recalculated_workbook[sheet.title][cell.coordinate].value
            location = (sheet.title, cell.coordinate)
            if isinstance(cell.value, float | int):
                assert actual == pytest.approx(cell.value, rel=1e-10, abs=1e-14), location
            else:
                assert (actual or "") == (cell.value or ""), location
            if formulas[sheet.title][cell.coordinate].data_type == "f":
                formula_count += 1
    return formula_count


def read_formulas(path):
    """Return the text of every formula in a workbook."""
    return [
        getattr(cell.value, "text", cell.value)  # An array formula is an object.
        for sheet in openpyxl.load_workbook(path)
        for row in sheet.iter_rows()
        for cell in row
        if cell.data_type == "f"
    ]
