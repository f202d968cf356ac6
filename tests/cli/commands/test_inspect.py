"""Tests of `capm inspect`. tests/io checks that each printed address can be read."""

import pytest

from tests.support.programs import run_capm


@pytest.mark.usefixtures("data_directory")
def test_output_lists_the_table_address_and_each_column():
    table_line, _, column_line, *_ = run_capm("inspect", "s0.csv").stdout.splitlines()
    assert table_line.startswith('"s0.csv::A1:B601"')
    assert column_line.split()[:6] == ["B", "Adj", "Close", "600", "prices", "s0"]
