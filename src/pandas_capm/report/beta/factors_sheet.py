"""The Factors sheet: each asset's alpha and loadings."""

from __future__ import annotations

import itertools

from pandas_capm.analysis.coefficients import build_coefficients
from pandas_capm.estimators.results import FitResult
from pandas_capm.report.labels import CONFIDENCE_BOUND_HEADERS
from pandas_capm.report.writer import WorkbookWriter

_FIRST_ROW = 4
_LABEL_HEADERS = ("Asset", "Term")
# In the order of the columns of `build_coefficients`.
_FORMAT_BY_HEADER = {
    "Estimate": "0.0000",
    "Standard error": "0.0000",
    "t statistic": "0.00",
    "p-value": "0.0000",
    **dict.fromkeys(CONFIDENCE_BOUND_HEADERS, "0.0000"),
}


def write_factors_sheet(book: WorkbookWriter, result: FitResult) -> None:
    """Add the Factors sheet, with a row for each asset and term."""
    sheet = book.add_sheet("Factors")
    book.write_title(sheet, "Market and factor loadings", "Fixed values. Alpha is per period.")
    headers = [*_LABEL_HEADERS, *_FORMAT_BY_HEADER]
    book.write_header(sheet, _FIRST_ROW - 1, headers, left_aligned_count=len(_LABEL_HEADERS))
    sheet.set_column(0, len(headers) - 1, 14)

    row_labels = itertools.product(result.sample.asset_labels, ("alpha", *result.sample.term_names))
    rows = zip(row_labels, build_coefficients(result).to_numpy(), strict=True)
    for row, (labels, values) in enumerate(rows, _FIRST_ROW):
        for column, label in enumerate(labels):
            book.write_text(sheet, row, column, label, "rule")
        cells = zip(values, _FORMAT_BY_HEADER.values(), strict=True)
        for column, (value, number_format) in enumerate(cells, len(labels)):
            book.write_number(sheet, row, column, value, number_format, "rule")
