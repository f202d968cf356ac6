"""A sheet of titled sections of text, for the method, assumptions and sources of a workbook."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from pandas_capm.report.writer import WorkbookWriter, compute_row_height

# Pairs of a topic and its text, by section title.
Sections = Mapping[str, Collection[tuple[object, str]]]

_TOPIC_WIDTH = 22
_TEXT_WIDTH = 95


def write_text_sheet(book: WorkbookWriter, sheet_name: str, title: str, sections: Sections) -> None:
    """Add a sheet with a row for each topic. Empty sections are omitted."""
    sheet = book.add_sheet(sheet_name)
    book.write_text(sheet, 0, 0, title, "title")
    sheet.set_portrait()
    sheet.set_column(0, 0, _TOPIC_WIDTH)
    sheet.set_column(1, 1, _TEXT_WIDTH)
    title_row = 2
    for section_title, entries in sections.items():
        if not entries:
            continue
        book.write_text(sheet, title_row, 0, section_title, "section")
        for row, (topic, text) in enumerate(entries, title_row + 1):
            book.write_text(sheet, row, 0, topic, "bold", "wrap", "rule")
            book.write_text(sheet, row, 1, text, "wrap", "rule")
            topic_height = compute_row_height(str(topic), _TOPIC_WIDTH)
            sheet.set_row(row, max(topic_height, compute_row_height(text, _TEXT_WIDTH)))
        title_row += len(entries) + 2


def add_data_remark(assumptions: Mapping[str, str], remark: str) -> dict[str, str]:
    """Return `assumptions` with the caller's `remark`, if any, under the topic "Data"."""
    return {**assumptions, "Data": remark} if remark else dict(assumptions)
