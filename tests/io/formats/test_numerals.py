"""Tests of parsing numbers in bulk."""

import numpy as np
import pytest

from pandas_capm.io.formats.numerals import parse_number, parse_simple_numbers


@pytest.mark.parametrize(
    ("decimal", "texts"),
    [
        (".", ["1,234.5", "$12.50", "-.25", "1e3", "12,5", "", "1 2", "3\n", "9" * 61]),
        (",", ["1.234,5", "$12,50", "-,25", "1e3", "12.5", "", "1 2", "3\n", "9" * 61]),
    ],
)
def test_only_simple_numbers_are_parsed_in_bulk(decimal, texts):
    expected = [1234.5, 12.5, -0.25, 1000, *[np.nan] * 5]
    np.testing.assert_array_equal(parse_simple_numbers(texts, decimal), expected)


@pytest.mark.parametrize("decimal", [".", ","])
def test_bulk_parsing_agrees_with_parsing_each_cell(decimal):
    characters = np.random.default_rng(0).choice(list("00112233.,$-e %"), (3000, 7))
    texts = ["".join(row[: 1 + index % 7]) for index, row in enumerate(characters)]
    numbers = parse_simple_numbers(texts, decimal)
    parsed_indices = np.flatnonzero(~np.isnan(numbers))
    assert len(parsed_indices) > 500
    for index in parsed_indices:
        assert numbers[index] == parse_number(texts[index], decimal)
