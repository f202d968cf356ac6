"""Tell the caller of a reader what was skipped or corrected, and which encodings were used."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from pandas_capm.errors import CapmWarning, emit_warning
from pandas_capm.io.formats.decoding import TextEncoding, build_encoding_fix
from pandas_capm.io.skipped_items import SkippedItem, describe_skipped_items, format_list

_Result = TypeVar("_Result", pd.DataFrame, "pd.Series[float]")

_MAX_WARNING_ITEMS = 5


class FileData(NamedTuple):
    """The data of one file. It does not refer to the file's cells, so they can be freed."""

    data: Any  # a DataFrame or a Series
    file_name: str
    asset_name: str  # the name that the file's name implies
    skipped_items: tuple[SkippedItem, ...]
    notes: tuple[str, ...]  # on conversions and corrections
    encoding: TextEncoding
    retrieval_note: str  # "" unless the data were downloaded


def report_files(result: _Result, files: Sequence[FileData], skip_advice: str) -> _Result:
    """Describe the files in the result's `attrs`, and warn of skipped items and guessed names."""
    descriptions = []
    warning_descriptions = []
    for file in files:
        warning_items = [item for item in file.skipped_items if item.needs_warning]
        descriptions += _describe_items(file, file.skipped_items)
        warning_descriptions += _describe_items(file, warning_items)
    if descriptions:
        result.attrs["set_aside"] = "; ".join(descriptions)
    notes = [f"{file.file_name}: {note}" for file in files for note in dict.fromkeys(file.notes)]
    if notes:
        result.attrs["notes"] = "; ".join(notes)
    if encodings := {file.file_name: file.encoding.name for file in files if file.encoding.notes}:
        result.attrs["encoding"] = encodings
    if downloads := [file for file in files if file.retrieval_note]:
        result.attrs["downloads"] = [
            f"{file.file_name} was {file.retrieval_note}." for file in downloads
        ]

    warning = _build_encoding_warning(files)
    if warning_descriptions:
        problem = f"some data were skipped. {'; '.join(warning_descriptions[:_MAX_WARNING_ITEMS])}."
        if warning is None:
            warning = CapmWarning(problem, skip_advice)
        else:
            warning = warning.add_prefix(f"{problem} {skip_advice} ")
    emit_warning(warning)
    return result


def _describe_items(file: FileData, items: Sequence[SkippedItem]) -> list[str]:
    return [f"{file.file_name}: {text}" for text in describe_skipped_items(items)]


def _build_encoding_warning(files: Sequence[FileData]) -> CapmWarning | None:
    """Return a warning about the first file in which a name depends on a guessed code page."""
    for file in files:
        if file.encoding.is_guessed and (names := _list_decoded_names(file)):
            listing = format_list(map(repr, names), _MAX_WARNING_ITEMS)
            return CapmWarning(
                f"{file.file_name}: the encoding was guessed to be {file.encoding.name}, so these "
                f"names may be wrong: {listing}.",
                "Name the encoding, or save the file as UTF-8.",
                build_encoding_fix(file.encoding),
            )
    return None


def _list_decoded_names(file: FileData) -> list[str]:
    """Return the labels and asset ids that are not ASCII, apart from the file's own name."""
    frame = pd.DataFrame(file.data)
    labels = list(frame.columns)
    for _, column in frame.select_dtypes(exclude=["number", "datetime"]).items():
        labels += list(column.unique())
    return [name for name in map(str, labels) if not name.isascii() and name != file.asset_name]
