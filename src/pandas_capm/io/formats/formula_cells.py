"""Find the formulas of an .xlsx sheet that were saved without being calculated."""

from __future__ import annotations

import itertools
import re

from pandas_capm.io.address import CellRange
from pandas_capm.io.formats import size_limits

_ROOT_PATTERN = re.compile(rb"<(\w+:)?worksheet\b")
_REFERENCE_PATTERN = re.compile(rb"""\s(?:r|ref)=["']([A-Z]+\d+)(?::([A-Z]+\d+))?""")
_TEXT_TYPE_PATTERN = re.compile(rb"""\st=["']str""")
_ARRAY_TYPE_PATTERN = re.compile(rb"""\st=["']array""")
# In these templates, "@" stands for the namespace prefix of the tags, which is usually empty.
_FORMULA = rb"<@f(?P<attributes>\s[^<>]*?)?(?:/>|>[^<]*+</@f>)\s*+"
_EMPTY_VALUE = rb"<@v\s*/>|<@v></@v>"


def find_uncalculated_cells(
    sheet_xml: bytes, *, is_calculated_on_load: bool
) -> frozenset[tuple[int, int]]:
    """Return the one-based line and the zero-based column of each formula that has no result.

    openpyxl stores no value for a formula. XlsxWriter stores 0 unless it is given the result, and
    sets a flag for calculation on load, which Excel clears. If that flag is set, 0 and the empty
    value are placeholders unless a formula on the sheet has another result, as in our reports.
    """
    root = _ROOT_PATTERN.search(sheet_xml)
    prefix = (root[1] or b"") if root else b""

    def compile_template(template: bytes) -> re.Pattern[bytes]:
        return re.compile(template.replace(b"@", prefix))

    if not is_calculated_on_load:
        placeholder = _EMPTY_VALUE
    elif compile_template(_FORMULA + rb"<@v>(?!0?<)").search(sheet_xml):
        placeholder = b""
    else:
        placeholder = _EMPTY_VALUE + rb"|<@v>0</@v>"
    pattern = compile_template(_FORMULA + rb"(?P<value>%b)?\s*</@c>" % placeholder)

    ranges = []
    for formula in pattern.finditer(sheet_xml):
        cell_tag = sheet_xml[sheet_xml.rfind(b"<", 0, formula.start()) : formula.start()]
        if formula["value"] and _TEXT_TYPE_PATTERN.search(cell_tag):
            continue  # Its result is the empty string.
        attributes = formula["attributes"] or b""
        is_array = _ARRAY_TYPE_PATTERN.search(attributes)
        if reference := _REFERENCE_PATTERN.search(attributes if is_array else cell_tag):
            first_cell, last_cell = reference[1], reference[2] or reference[1]
            ranges.append(CellRange.parse(f"{first_cell.decode()}:{last_cell.decode()}"))
    return _list_cells(list(filter(None, ranges)))


def _list_cells(ranges: list[CellRange]) -> frozenset[tuple[int, int]]:
    """Expand the ranges, unless a few array formulas span more cells than a sheet may have."""
    axes = [(range(top, bottom + 1), range(left, right + 1)) for top, left, bottom, right in ranges]
    cell_count = sum(len(lines) * len(columns) for lines, columns in axes)
    size_limits.check_formula_cell_count(cell_count, len(ranges))
    return frozenset(itertools.chain.from_iterable(itertools.starmap(itertools.product, axes)))
