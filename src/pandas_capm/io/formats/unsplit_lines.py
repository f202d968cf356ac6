"""Read delimited text that a spreadsheet has put in one column, with a whole line in each cell."""

from __future__ import annotations

import codecs
import re
from dataclasses import replace

from pandas_capm.errors import CapmError
from pandas_capm.io.formats.sheet import Sheet, cell_to_text
from pandas_capm.io.formats.text import read_text_sheet

_SEPARATOR_PATTERN = re.compile(r"[,;|]")
_QUOTED_LINE_PATTERN = re.compile(rb'^(?:\xef\xbb\xbf)?"(?:[^"\r\n]|"")*+"\r?$', re.MULTILINE)
_EXAMINED_LINE_COUNT = 3


def remove_line_quotes(text: bytes) -> bytes:
    """Unquote UTF-8 text in which every line is one quoted cell. Return other text unchanged."""
    if not _QUOTED_LINE_PATTERN.match(text) or _QUOTED_LINE_PATTERN.sub(b"", text).strip():
        return text
    lines = text.removeprefix(codecs.BOM_UTF8).splitlines()
    return b"\n".join(line[1:-1].replace(b'""', b'"') for line in lines)


def split_single_column(sheet: Sheet, decimal: str | None) -> Sheet:
    """Parse a worksheet whose only column has delimited lines. Return other sheets unchanged."""
    if len(sheet.columns) != 1:
        return sheet
    (cells,) = sheet.columns.values()
    if not all(
        isinstance(cell, str) and _SEPARATOR_PATTERN.search(cell)
        for cell in cells[-_EXAMINED_LINE_COUNT:]
    ):
        return sheet
    lines = [""] * int(sheet.line_numbers[-1])
    for line_number, cell in zip(sheet.line_numbers.tolist(), cells, strict=True):
        lines[line_number - 1] = cell_to_text(cell)
    try:
        text_sheet = read_text_sheet("\n".join(lines).encode(), decimal)
    except CapmError:
        return sheet  # It is a sheet of comments.
    return replace(text_sheet, name=sheet.name) if text_sheet.columns else sheet
