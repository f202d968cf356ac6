"""Resolve the selector of an address and the `sheet` and `cells` options to a part of a file."""

from __future__ import annotations

from dataclasses import dataclass

from pandas_capm.argument_checks import build_value_error, suggest_names
from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.address import CellRange
from pandas_capm.io.formats.source_file import SourceFile
from pandas_capm.io.options import ReadOptions


@dataclass(frozen=True)
class Location:
    """The part of a file that the user requested."""

    sheet_names: tuple[str, ...]
    cell_range: CellRange | None
    column_name: str  # empty if the selector does not name a column
    is_sheet_explicit: bool
    hidden_sheet_names: tuple[str, ...]  # of those that are skipped by default


def resolve_location(source_file: SourceFile, selector: str, options: ReadOptions) -> Location:
    """Determine the sheets, cells and column to read.

    `selector` is a sheet, a range or a column, or a sheet and one of the others separated by "!".
    It takes precedence over the options.
    """
    sheet_name = None
    if (sheet_option := options.get("sheet")) is not None:
        sheet_name = _resolve_sheet(source_file, sheet_option)

    cell_range = None
    if cells_option := options.get("cells"):
        sheet_name, range_text = _split_sheet_prefix(source_file, str(cells_option), sheet_name)
        cell_range = CellRange.parse(range_text)
        if cell_range is None:
            raise build_value_error("cells", cells_option, "a range such as A5:F300")

    sheet_name, remainder = _split_sheet_prefix(source_file, selector, sheet_name)
    selector_range = CellRange.parse(remainder)
    sheet_names = source_file.default_sheet_names if sheet_name is None else (sheet_name,)
    hidden_sheets = tuple(
        name
        for name in source_file.sheet_visibility
        if sheet_name is None and name not in sheet_names
    )
    return Location(
        sheet_names=sheet_names,
        cell_range=selector_range or cell_range,
        column_name="" if selector_range else remainder,
        is_sheet_explicit=sheet_name is not None,
        hidden_sheet_names=hidden_sheets,
    )


def _find_sheet(source_file: SourceFile, name: str) -> str | None:
    """Return the name of the sheet that matches `name`, ignoring case and surrounding spaces."""
    for sheet_name in source_file.sheet_visibility:
        if sheet_name.strip().casefold() == name.strip().casefold():
            return sheet_name
    return None


def _resolve_sheet(source_file: SourceFile, name_or_number: str | int) -> str:
    """Return the name of the sheet with this name, or else with this one-based number."""
    if not source_file.is_workbook:
        raise CapmError(
            f"only a workbook has sheets, so sheet {name_or_number!r} cannot be read.",
            "",
            Fix("sheet", None),
        )
    all_names = source_file.sheet_visibility
    names_by_number = {str(number): name for number, name in enumerate(all_names, 1)}
    text = str(name_or_number)
    sheet_name = _find_sheet(source_file, text) or names_by_number.get(text)
    if sheet_name is None:
        raise CapmError(
            f"the workbook has no sheet {name_or_number!r}.",
            suggest_names(name_or_number, all_names),
        )
    return sheet_name


def _split_sheet_prefix(
    source_file: SourceFile, text: str, default_sheet: str | None
) -> tuple[str | None, str]:
    """Return the sheet that `text` starts with, or else `default_sheet`, and the remaining text."""
    if not text or not source_file.is_workbook:
        return default_sheet, text
    if sheet_name := _find_sheet(source_file, text):
        return sheet_name, ""
    prefix, separator, remainder = text.rpartition("!")
    if separator:
        return _resolve_sheet(source_file, prefix.strip("'")), remainder
    return default_sheet, text
