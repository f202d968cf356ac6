"""An invalid file raises a CapmError that names the file and the cause, whichever step finds it."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pandas_capm import CapmError, read_prices, read_rates, read_returns
from tests.support.diagnostics import expect_error

VALID_TEXT = "Date,Close\n2024-03-12,10\n2024-03-13,11\n"


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("", "empty"),
        ("Date,Close\n", "no rows with a date"),
        (VALID_TEXT + "2024-03-14,ten\n", "line 4 has 'ten'"),
        (VALID_TEXT.replace("10", "about 10"), "line 2 has 'about 10'"),
        (VALID_TEXT.replace("10", "#REF!").replace("Date", ""), "line 2 has '#REF!'"),
        (VALID_TEXT + "2024-13-45,12\n2024-03-15,12\n", "line 4 has values, but '2024-13-45'"),
        (VALID_TEXT + "2024-03-13,12\n", "2024-03-13 appears more than once"),
        (VALID_TEXT + "2024-03-14,1,200.5\n", "more values than the header"),
        (VALID_TEXT + '2024-03-14,"12\n', "quotation mark"),
        ("Date,Close\n13/03/2024,1\n03/14/2024,2\n", "mix two orders"),
        ("Date,A\n2024-03-12,0.01\n2024-03-13,-0.02\n", "Read it as returns"),
        ("Day;Jan;Feb;Mar;Apr;May;Jun\n1;5;5;5;5;5;5\n", "grid"),
    ],
)
def test_error_names_the_file_and_the_cause(text, fragment, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with expect_error(contains=["a.csv: ", fragment]):
        read_prices(tmp_path / "a.csv")


DATES = [
    "2024-03-12",
    "2024-03-13",
    "14/03/2024",
    "03/15/2024",
    "202404",
    "2025",
    "45293",
    "1 Mar 24",
    "",
]
HEADINGS = [
    "Date",
    "Close",
    "Adj Close",
    "Ticker",
    "PERMNO",
    "RET",
    "RF",
    "DTB3",
    "A",
    "Total",
    '"',
    "",
]
NUMBERS = [
    "1.5",
    "1,5",
    "1,234",
    "-0.02",
    "5%",
    "(3)",
    "-99.99",
    "1e999",
    "inf",
    "null",
    "C",
    "7",
    "True",
    "",
]


@st.composite
def generate_table_bytes(draw):
    """Generate a few header rows and data rows, with invalid cells among them."""
    any_cell = st.sampled_from(DATES + HEADINGS + NUMBERS) | st.text(max_size=3)
    header_row = st.lists(st.sampled_from(HEADINGS), max_size=4)
    values = st.lists(st.sampled_from(NUMBERS) | any_cell, max_size=3)
    data_row = st.builds(lambda date, cells: [date, *cells], st.sampled_from(DATES), values)
    rows = draw(st.lists(header_row, max_size=3))
    rows += draw(st.lists(data_row | header_row, max_size=6))
    separator = draw(st.sampled_from(",;\t"))
    return "\n".join(map(separator.join, rows)).encode()


@pytest.mark.parametrize("example_count", [40, pytest.param(300, marks=pytest.mark.slow)])
def test_any_content_gives_data_or_capm_error(example_count, tmp_path):
    @settings(max_examples=example_count)
    @given(generate_table_bytes() | generate_table_bytes() | st.binary(max_size=60))
    def check_content(content):
        (tmp_path / "a.csv").write_bytes(content)
        for read in (read_prices, read_returns, read_rates):
            with suppress(CapmError):
                assert len(read(tmp_path / "a.csv")) > 0

    check_content()
