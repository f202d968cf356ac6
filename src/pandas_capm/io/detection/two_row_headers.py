"""Parse a header in which one row names the assets and the other names their fields.

The rows are compared as wholes, so a ticker such as LOW or PI does not decide which is which.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.detection.header_rows import HeaderRow
from pandas_capm.io.detection.headings import Heading, may_be_short_ticker, parse_field

# A heading such as "Adj Close" can be wrapped over both rows.
_WRAPPED_FIELDS = vendor_aliases.FIELDS - {
    "indexvalue",
    "marketvalue",
    "stockreturn",
    "stockreturns",
}
_GROUP_QUALIFIER_PATTERN = re.compile(r"^((stock|share|daily|weekly|monthly) )+", re.IGNORECASE)


class _FieldScore(NamedTuple):
    """How well the unique texts of a row name fields. A greater score is a better match."""

    definite_fraction: float  # of fields that cannot be tickers
    fraction: float
    field_count: int


def parse_two_rows(upper_row: HeaderRow, lower_row: HeaderRow) -> list[Heading] | None:
    """Parse a row of fields over a row of tickers, or the reverse. Return None for neither."""
    positions = [
        position
        for position, text in enumerate(lower_row.texts)
        if text and position != lower_row.date_position and not _is_date_label(text)
    ]
    if not positions:
        return None
    group_labels = _assign_group_labels(upper_row, lower_row, positions)
    if _has_fields_over_tickers(upper_row, lower_row, group_labels, positions):
        build_heading = _build_heading_under_field
    elif _has_tickers_over_fields(upper_row, lower_row, group_labels, positions):
        build_heading = _build_heading_under_ticker
    else:
        return None
    # An empty lower cell continues the cell directly above it, but not a label on its left.
    return [
        build_heading(group_label, lower_text) if lower_text else Heading(upper_text)
        for group_label, upper_text, lower_text in zip(
            group_labels, upper_row.texts, lower_row.texts, strict=True
        )
    ]


def _is_date_label(text: str) -> bool:
    return vendor_aliases.is_standard_date_heading(text) and not may_be_short_ticker(text)


def _parse_group_field(text: str) -> str:
    """Parse a label such as "Monthly returns" or "Stock prices" over a group of assets."""
    return parse_field(text) or parse_field(_GROUP_QUALIFIER_PATTERN.sub("", text))


def _build_heading_under_field(field_text: str, ticker: str, /) -> Heading:
    field = _parse_group_field(field_text)
    is_unknown_field = bool(field_text) and not field
    return Heading(f"{ticker} {field_text}".strip(), "" if is_unknown_field else ticker, field)


def _build_heading_under_ticker(ticker: str, field_text: str, /) -> Heading:
    text = f"{ticker} {field_text}".strip()
    if ticker and not ticker.isupper() and vendor_aliases.normalize_text(text) in _WRAPPED_FIELDS:
        return Heading(text, "", parse_field(text))
    return Heading(text, ticker, parse_field(field_text))


def _score_fields(texts: Sequence[str]) -> _FieldScore:
    unique_texts = set(texts)
    fields = [text for text in unique_texts if _parse_group_field(text) or "return" in text.lower()]
    definite_count = sum(not may_be_short_ticker(text) for text in fields)
    row_size = len(unique_texts)
    return _FieldScore(definite_count / row_size, len(fields) / row_size, len(fields))


def _has_fields_over_tickers(
    upper_row: HeaderRow, lower_row: HeaderRow, group_labels: list[str], positions: list[int]
) -> bool:
    """Return whether `upper_row` names the fields of the columns at `positions`."""
    upper_score = _score_fields([group_labels[position] for position in positions])
    if upper_row.has_id_label or upper_score.field_count == 0:
        return False
    if lower_row.has_id_label:
        return True
    lower_score = _score_fields([lower_row.texts[position] for position in positions])
    return upper_score.fraction > 0.5 and upper_score > lower_score


def _has_tickers_over_fields(
    upper_row: HeaderRow, lower_row: HeaderRow, group_labels: list[str], positions: list[int]
) -> bool:
    """Return whether `upper_row` names the assets or groups of the columns at `positions`."""
    if upper_row.has_numbers and not upper_row.has_id_label:
        return False
    texts_by_group: dict[str, list[str]] = {}
    for position in positions:
        texts_by_group.setdefault(group_labels[position], []).append(lower_row.texts[position])
    lower_texts = [lower_row.texts[position] for position in positions]
    if len(texts_by_group) > 1 and len(set(lower_texts)) < len(lower_texts):
        return True
    if not any(map(parse_field, lower_texts)):
        return False
    if len(texts_by_group) > 1:
        # Comments above one asset's fields would leave a group with no series.
        have_series = all(any(map(_is_series_label, texts)) for texts in texts_by_group.values())
        return have_series and upper_row.index == lower_row.index - 1
    is_label_possible = upper_row.has_id_label or not vendor_aliases.normalize_heading(
        upper_row.label
    )
    return is_label_possible and all(upper_row.texts[position] for position in positions)


def _is_series_label(text: str) -> bool:
    field = parse_field(text)
    return not field or field in vendor_aliases.SERIES_FIELDS


def _assign_group_labels(
    upper_row: HeaderRow, lower_row: HeaderRow, positions: list[int]
) -> list[str]:
    """Return the text of `upper_row` that applies to each column.

    A label applies to the columns on its right, as a merged cell displays it. If the lower
    headings repeat in blocks with one label each, it applies to its block, wherever it is.
    """
    texts = list(upper_row.texts)
    label = vendor_aliases.normalize_heading(upper_row.label)
    is_row_label = (
        upper_row.has_id_label
        or label in vendor_aliases.FIELDS
        or (_is_date_label(upper_row.label) and not lower_row.label)
    )
    if is_row_label:
        texts[upper_row.date_position] = ""
    group_labels = []
    current_label = ""
    for text in texts:
        current_label = text or current_label
        group_labels.append(current_label)

    blocks = _split_repeated_blocks(lower_row.texts, positions)
    labels_by_block = [
        [texts[position] for position in block if texts[position]] for block in blocks
    ]
    if len(blocks) > 1 and all(len(labels) == 1 for labels in labels_by_block):
        for block, (block_label,) in zip(blocks, labels_by_block, strict=True):
            for position in block:
                group_labels[position] = block_label
    return group_labels


def _split_repeated_blocks(texts: Sequence[str], positions: list[int]) -> list[list[int]]:
    """Split `positions` into blocks with the same texts. Return none if there is no such split."""
    headings = [texts[position] for position in positions]
    block_size = len(set(headings))
    block_count = len(headings) // block_size
    if headings != headings[:block_size] * block_count:
        return []
    return [positions[start : start + block_size] for start in range(0, len(positions), block_size)]
