"""Open a file of any supported format."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePath

from pandas_capm.argument_checks import build_value_error
from pandas_capm.errors import CapmError
from pandas_capm.io.address import FileSource, is_remote_address
from pandas_capm.io.classification import vendor_aliases
from pandas_capm.io.formats import decoding
from pandas_capm.io.formats.file_content import read_content
from pandas_capm.io.formats.numerals import ANY_DECIMAL_SEPARATOR
from pandas_capm.io.formats.parquet import is_parquet, read_parquet_sheet
from pandas_capm.io.formats.sheet import Sheet
from pandas_capm.io.formats.text import check_is_text_table, read_text_sheet
from pandas_capm.io.formats.unsplit_lines import remove_line_quotes, split_single_column
from pandas_capm.io.formats.workbook import open_workbook
from pandas_capm.io.options import DownloadOptions


@dataclass(frozen=True)
class SourceFile:
    """An open file. A text file or a Parquet file has one sheet, whose name is empty."""

    asset_name: str  # the name that the file's name implies
    is_workbook: bool
    sheet_visibility: Mapping[str, bool]  # by sheet name, in the workbook's order
    load_sheet: Callable[[str], Sheet]  # parses each sheet at most once
    encoding: decoding.TextEncoding = decoding.UTF8
    text: bytes | None = None  # the content of a text file, in UTF-8

    @property
    def default_sheet_names(self) -> tuple[str, ...]:
        """The visible sheets, or all the sheets if none is visible."""
        visible_names = [name for name, is_visible in self.sheet_visibility.items() if is_visible]
        return tuple(visible_names or self.sheet_visibility)

    @contextmanager
    def add_encoding_to_errors(self) -> Iterator[None]:
        """Mention a guessed encoding in any `CapmError` that quotes text other than ASCII."""
        try:
            yield
        except CapmError as error:
            if not self.encoding.is_guessed or str(error).isascii():
                raise
            problem = f"{error.problem} The encoding was guessed to be {self.encoding.name}."
            fixes = (*error.fixes, decoding.build_encoding_fix(self.encoding))
            raise CapmError(problem, error.advice, *fixes, subject=error.subject) from None


def open_source_file(
    address: FileSource,
    decimal: str | None = None,
    encoding: str | None = None,
    download_options: DownloadOptions | None = None,
) -> SourceFile:
    """Open a file or a remote address. The content determines the format, not the extension."""
    if decimal not in (None, ".", ",", ANY_DECIMAL_SEPARATOR):
        raise build_value_error("decimal", decimal, "a point or a comma")
    decoding.check_encoding_name(encoding)
    if is_remote_address(address):
        return _open_remote_table(address, download_options or DownloadOptions())
    name, data, is_decoded = read_content(address)
    asset_name = vendor_aliases.strip_file_name_affixes(PurePath(name).stem)
    if is_parquet(data):
        sheet = read_parquet_sheet(data)
        return SourceFile(asset_name, False, {"": True}, lambda _: sheet)
    if workbook := open_workbook(data):
        load_sheet = functools.cache(
            lambda sheet_name: split_single_column(workbook.load_sheet(sheet_name), decimal)
        )
        return SourceFile(asset_name, True, workbook.sheet_visibility, load_sheet)

    text, text_encoding = decoding.convert_to_utf8(data, "utf-8" if is_decoded else encoding)
    check_is_text_table(text)
    text = remove_line_quotes(text)

    @functools.cache
    def load_text_sheet(_: str) -> Sheet:
        return replace(read_text_sheet(text, decimal), encoding=text_encoding)

    return SourceFile(asset_name, False, {"": True}, load_text_sheet, text_encoding, text)


def _open_remote_table(address: str, options: DownloadOptions) -> SourceFile:
    from pandas_capm.io.remote.addresses import parse_remote_address
    from pandas_capm.io.remote.tables import fetch_table

    table = fetch_table(parse_remote_address(address), options)
    return SourceFile(table.name, False, {"": True}, functools.cache(lambda _: table.load_sheet()))
