"""Fixtures that write a sample file in the test's temporary directory and return its path."""

import pytest

from tests.support.sample_files import write_csv, write_workbook


@pytest.fixture
def write_text(tmp_path):
    def write_file(text, name="XYZ.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.encode(encoding))
        return path

    return write_file


@pytest.fixture
def write_rows(tmp_path):
    return lambda rows, name="AAA.csv": write_csv(tmp_path / name, rows)


@pytest.fixture(params=["xlsx", "csv"])
def write_table(request, tmp_path):
    """Run the test once with a workbook and once with a CSV file."""
    path = tmp_path / f"book.{request.param}"
    if request.param == "csv":
        return lambda rows: write_csv(path, rows)
    return lambda rows: write_workbook(path, {"Data": rows})
