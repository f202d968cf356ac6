"""Find the title and the headings of a table in the rows above its data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.header_rows import HeaderRow, remove_item
from pandas_capm.io.detection.headings import Heading, is_ticker_like, parse_field, split_heading
from pandas_capm.io.detection.two_row_headers import parse_two_rows
from pandas_capm.io.formats.numerals import is_numeric_text
from pandas_capm.io.formats.sheet import Row

_MAX_TITLE_LENGTH = 60
_TITLE_LABELS = (*vendor_aliases.IDS, "company", "pricehistory")


class Title(NamedTuple):
    """The title of a table, whose text may be empty."""

    text: str
    row_index: int  # of the first row that belongs to the title or the header
    is_labeled: bool = False  # whether it follows a label such as "Ticker:"


class Header(NamedTuple):
    """The heading of each column of a table, including the date column, and its title."""

    headings: list[Heading]
    title: Title


def parse_header(cell_rows: Sequence[Row], date_position: int) -> Header:
    """Parse the rows above a table, which are restricted to its columns."""
    rows = [
        HeaderRow.from_cells(index, cells, date_position) for index, cells in enumerate(cell_rows)
    ]
    name_rows = [row for row in rows if _may_contain_names(row)]
    if len(name_rows) > 1 and _is_units_row(name_rows[-1], name_rows[-2]):
        name_rows.pop()
    if len(name_rows) > 2 and _repeats_fields(name_rows[-1], name_rows[-2]):
        rows.remove(name_rows.pop(-2))

    if not name_rows or _are_title_rows(name_rows):
        column_count = len(cell_rows[0]) if cell_rows else 0
        return Header([Heading()] * column_count, _find_title(rows, len(cell_rows)))

    heading_row = name_rows[-1]
    if len(name_rows) > 1:
        upper_row = name_rows[-2]
        if upper_row.has_id_label and heading_row.has_id_label:
            # Datastream has a row of descriptive names, and below it a row of codes.
            heading_row = next(row for row in name_rows if row.has_id_label)
        elif _is_same_header(upper_row, heading_row, rows):
            headings = parse_two_rows(upper_row, heading_row)
            if headings is not None:
                return Header(headings, Title("", upper_row.index))
            heading_row = _fill_from_above(heading_row, upper_row)
    rows_above = [row for row in rows if row.index < heading_row.index]
    return Header(_parse_one_row(heading_row), _find_title(rows_above, heading_row.index))


def _may_contain_names(row: HeaderRow) -> bool:
    """Return False for a row of metadata, statistics or dates. Integers can be asset ids."""
    label = vendor_aliases.normalize_heading(row.label)
    texts = row.other_texts
    if not texts or label in vendor_aliases.METADATA_LABELS or row.has_date_value:
        return False
    if label == "period" and all(map(vendor_aliases.is_unit, texts)):
        return False
    numbers = [text for text in texts if not text[-1].isalpha() and is_numeric_text(text)]
    has_words = len(numbers) < len(texts)
    are_integers = all(map(str.isdecimal, numbers))
    if vendor_aliases.is_date_heading(label) or row.has_id_label:
        return has_words or are_integers
    if not are_integers:
        return len(numbers) < len(texts) / 4
    has_unique_id_per_column = len(set(texts)) == len(row.texts) - 1 > 1
    return has_words or (not label and has_unique_id_per_column)


def _is_units_row(row: HeaderRow, upper_row: HeaderRow) -> bool:
    """Return whether `row` contains only the units of the columns that `upper_row` names."""
    if vendor_aliases.is_standard_date_heading(row.label) or row.has_id_label:
        return False
    pairs = remove_item(list(zip(row.texts, upper_row.texts, strict=True)), row.date_position)
    return all(name and vendor_aliases.is_unit(text) for text, name in pairs if text)


def _repeats_fields(row: HeaderRow, upper_row: HeaderRow) -> bool:
    """Return whether both rows name fields, as in Bloomberg's "Last Price" over "PX_LAST"."""
    if row.has_id_label or upper_row.has_id_label:
        return False
    pairs = remove_item(list(zip(row.texts, upper_row.texts, strict=True)), row.date_position)
    field_count = sum(bool(parse_field(code) and parse_field(name)) for code, name in pairs)
    return 2 * field_count > len(row.other_texts)


def _are_title_rows(name_rows: list[HeaderRow]) -> bool:
    """Return whether the rows are pairs such as "Ticker", "IBM" above a single column."""
    first_texts = name_rows[0].texts
    if len(first_texts) != 2 or not all(row.has_id_label for row in name_rows):
        return False
    return not split_heading(first_texts[1]).field


def _is_same_header(upper_row: HeaderRow, lower_row: HeaderRow, rows: list[HeaderRow]) -> bool:
    """Return False if `upper_row` is a separate title, or the header of another table."""
    if len(set(upper_row.other_texts)) == 1 and upper_row.index < lower_row.index - 1:
        return False
    rows_between = (row for row in rows if upper_row.index < row.index < lower_row.index)
    return not any(row.label[:1].isdigit() and row.has_numbers for row in rows_between)


def _fill_from_above(row: HeaderRow, upper_row: HeaderRow) -> HeaderRow:
    """Give each empty cell the text above it, as a cell that spans both rows displays it."""
    is_adjacent = upper_row.index == row.index - 1
    if not is_adjacent or len(upper_row.other_texts) < 2 or upper_row.has_numbers:
        return row  # The upper row is a title or a comment.
    texts = [text or above for text, above in zip(row.texts, upper_row.texts, strict=True)]
    return replace(row, texts=texts)


def _find_title(rows: list[HeaderRow], header_row_index: int) -> Title:
    """Find the lowest name that follows a label such as "Ticker", or is alone in its row."""
    for row in reversed(rows):
        texts = [text for text in row.texts if text]
        if len(texts) == 1 and ":" in texts[0] and not is_ticker_like(texts[0]):
            texts = [part.strip() for part in texts[0].split(":", 1)]
        if len(texts) == 2:
            label, name = texts
            if name and vendor_aliases.normalize_heading(label) in _TITLE_LABELS:
                return Title(name, row.index, is_labeled=True)
        elif len(texts) == 1 and _may_be_title(texts[0]):
            return Title(texts[0], row.index)
    return Title("", header_row_index)


def _may_be_title(text: str) -> bool:
    is_unit = vendor_aliases.is_unit(text) and len(text) > 1 and text.lower() != "index"
    if is_unit or vendor_aliases.is_date_heading(text):
        return False
    return len(text) <= _MAX_TITLE_LENGTH and any(map(str.isalpha, text))


def _parse_one_row(row: HeaderRow) -> list[Heading]:
    """Parse a header of one row. Headings are split only if most combine a ticker and a field."""
    headings = [split_heading(text) for text in row.texts]
    if not any(heading.ticker for heading in headings):
        return headings
    ticker_counts = Counter(heading.ticker or heading.text for heading in headings)
    field_counts = Counter(heading.field for heading in headings if heading.ticker)
    for position, (text, ticker, field) in enumerate(headings):
        if not ticker or ticker_counts[ticker] > 1 or is_ticker_like(ticker):
            continue
        # "Open Text" is a name, because an open would come with a close. So is "Close Brothers",
        # unless the other headings start with the same field.
        is_unique_field = field_counts[field] == 1 and len(field_counts) > 1
        if field in vendor_aliases.OTHER_FIELDS or (is_unique_field and text.endswith(ticker)):
            headings[position] = Heading(text)

    others = [heading for heading in remove_item(headings, row.date_position) if heading.text]
    split_count = sum(bool(heading.ticker) for heading in others)
    return_count = sum("ret" in heading.text.lower() for heading in others if not heading.ticker)
    if split_count + min(return_count, split_count) > len(others) / 2:
        return headings
    return [Heading(text, "", parse_field(text)) for text in row.texts]
