"""Convert the optional arguments of the CAPM_ functions to options of the pandas accessor."""

import re
from typing import Any

from pandas_capm.errors import CapmError
from pandas_capm.excel.cells import get_date_epoch, normalize_to_rows, read_single_cell
from pandas_capm.timeseries.parsing import convert_serial_date, split_at_commas

_MAX_LIST_CELL_COUNT = 10_000
# A `preset` argument of this form, such as "M", "W-WED" or "weekly", is only a frequency.
_FREQUENCY_PATTERN = re.compile(r"\s*([a-z]{1,3}|w-\w+|\w+ly|annual)\s*")


def read_options(exclude: Any, accept: Any, **scalar_arguments: Any) -> dict[str, Any]:
    """Return the options for the arguments that were passed. `scalar_arguments` are one cell."""
    options = {
        name: read_single_cell(argument, name)
        for name, argument in scalar_arguments.items()
        if argument is not None
    }
    for name, argument in (("exclude", exclude), ("accept", accept)):
        if argument is not None:
            options[name] = _read_list(argument, name) or None
    return options


def read_price_options(preset: Any, as_of: Any, exclude: Any, accept: Any) -> dict[str, Any]:
    """Return the options of a function on prices, where `preset` may be only a frequency."""
    preset_value = read_single_cell(preset, "preset")
    is_frequency = _FREQUENCY_PATTERN.fullmatch(str(preset_value).lower())
    options = read_options(exclude, accept)
    options["freq" if is_frequency else "preset"] = preset_value
    options["as_of"] = convert_serial_date(get_date_epoch(as_of), read_single_cell(as_of, "as_of"))
    return options


def _read_list(argument: Any, name: str) -> list[Any]:
    """Return the items in the cells of `argument`, with serial numbers converted to dates."""
    cells = [
        read_single_cell(cell, name)
        for row in normalize_to_rows(argument)
        for cell in row
        if cell is not None
    ]
    if len(cells) > _MAX_LIST_CELL_COUNT:
        raise CapmError(
            f"{name} has {len(cells):,} non-blank cells; the maximum is {_MAX_LIST_CELL_COUNT:,}.",
            'Select fewer cells, or enter a date range such as "2020-03-01..2020-03-31".',
        )
    items = []
    for cell in cells:
        if isinstance(cell, str):
            items += _split_items(cell)
        elif cell is not None:
            items.append(convert_serial_date(get_date_epoch(argument), cell))
    return items


def _split_items(text: str) -> list[str]:
    """Split text at commas and semicolons."""
    items = split_at_commas(text.replace(";", ","))
    return [item for item in items if item]
