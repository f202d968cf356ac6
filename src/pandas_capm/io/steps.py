"""The four steps of reading a file. Each returns an immutable value.

1. `formats` converts bytes to `Sheet`s.
2. `detection` finds the `DetectedTable`s on the sheets.
3. `classification` describes each column of a table with a `ColumnInfo`.
4. `extraction` converts the columns of one kind to DataFrames.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from pandas_capm.argument_checks import suggest_names
from pandas_capm.errors import CapmError, Fix
from pandas_capm.io.address import CellRange, FileSource, add_filename_to_errors, split_address
from pandas_capm.io.classification.columns import classify_tables
from pandas_capm.io.detection.search import detect_tables
from pandas_capm.io.formats.sheet import Sheet
from pandas_capm.io.formats.source_file import SourceFile, open_source_file
from pandas_capm.io.location import Location, resolve_location
from pandas_capm.io.options import DownloadOptions, ReadOptions, check_option_names
from pandas_capm.io.selection import TableSelection, request_columns
from pandas_capm.io.skipped_items import SkippedItem

_Result = TypeVar("_Result")


def read_file(
    address: FileSource,
    options: ReadOptions,
    column_names: Sequence[str],
    extract: Callable[[TableSelection], _Result],
) -> _Result:
    """Run all four steps. `extract` is a function from `extraction`."""
    _, selector = split_address(address)
    with add_filename_to_errors(address):
        check_option_names(options)
        # Step 1 begins here, and ends when `select_tables` loads the sheets.
        source_file = open_source_file(
            address,
            options.get("decimal"),
            options.get("encoding"),
            DownloadOptions(bool(options.get("refresh"))),
        )
        with source_file.add_encoding_to_errors():
            selection = select_tables(source_file, selector, options, column_names)  # Steps 2, 3.
            return extract(selection)  # Step 4.


def analyze_sheets(
    sheets: Sequence[Sheet],
    default_name: str,
    options: ReadOptions,
    cell_range: CellRange | None = None,
    *,
    has_multiple_sheets: bool = False,
) -> TableSelection:
    """Run steps 2 and 3. `default_name` names an asset that the sheets do not name."""
    detection = detect_tables(sheets, options, cell_range)
    tables = classify_tables(detection.tables, default_name, has_multiple_sheets)
    selection = TableSelection(tables, default_name, skipped_items=detection.skipped_items)
    if detection.requested_columns is None:
        return selection
    return selection.request(
        info for info in selection.columns if info.column in detection.requested_columns
    )


def select_tables(
    source_file: SourceFile, selector: str, options: ReadOptions, column_names: Sequence[str] = ()
) -> TableSelection:
    """Run steps 2 and 3 on the part of a file that `selector` and `options` specify."""
    location = resolve_location(source_file, selector, options)
    selection = _analyze_location(source_file, location, options)
    hidden_sheets = tuple(
        SkippedItem(f"sheet {name!r}", "it is hidden") for name in location.hidden_sheet_names
    )
    selection = replace(selection, skipped_items=selection.skipped_items + hidden_sheets)
    if not location.column_name:
        return request_columns(selection, column_names) if column_names else selection
    try:
        return request_columns(selection, [location.column_name])
    except CapmError:
        if not source_file.is_workbook or location.is_sheet_explicit:
            raise
        valid_names = [*source_file.sheet_visibility, *selection.list_names()]
        raise CapmError(
            f"the workbook has no sheet or column {location.column_name!r}.",
            suggest_names(location.column_name, valid_names),
        ) from None


def _analyze_location(
    source_file: SourceFile, location: Location, options: ReadOptions
) -> TableSelection:
    """Analyze the sheets of `location`. If that fails, suggest the first hidden sheet."""
    try:
        return analyze_sheets(
            [source_file.load_sheet(name) for name in location.sheet_names],
            source_file.asset_name,
            options,
            location.cell_range,
            has_multiple_sheets=len(source_file.default_sheet_names) > 1,
        )
    except CapmError as error:
        if not location.hidden_sheet_names:
            raise
        fix = Fix("sheet", location.hidden_sheet_names[0], "if the data are on that hidden sheet")
        raise CapmError(error.problem, error.advice, *error.fixes, fix) from None
