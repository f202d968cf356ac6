"""Formulas that were saved without being calculated."""

import io

import openpyxl
import pytest
import xlsxwriter
from openpyxl.worksheet.formula import ArrayFormula

from pandas_capm import CapmError
from pandas_capm.io.address import CellRange
from pandas_capm.io.formats.formula_cells import find_uncalculated_cells
from pandas_capm.io.formats.workbook import open_workbook


def load_xlsxwriter_sheet(*results):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as workbook:
        sheet = workbook.add_worksheet("Data")
        for row, result in enumerate(results):
            sheet.write_number(row, 0, 0)
            sheet.write_formula(row, 1, "=A1", None, result)
        sheet.write_array_formula("C1:C2", "{=A1:A2}", None, results[0])
    return open_workbook(buffer.getvalue()).load_sheet("Data")


def test_openpyxl_formulas_follow_crop_and_transpose():
    workbook = openpyxl.Workbook()
    workbook.active.append([1, "=A1"])
    workbook.active["D2"] = ArrayFormula("D2:D3", "=A1:A2")
    buffer = io.BytesIO()
    workbook.save(buffer)
    sheet = open_workbook(buffer.getvalue()).load_sheet("Sheet")
    assert sheet.uncalculated_cells == {(1, 1), (2, 3), (3, 3)}
    assert sheet.crop(CellRange.parse("C1:D2")).uncalculated_cells == {(2, 3)}
    assert sheet.transpose().uncalculated_cells == {(2, 0), (4, 1), (4, 2)}


def test_xlsxwriter_placeholders_are_uncalculated_and_empty():
    sheet = load_xlsxwriter_sheet(0, 0)
    assert sheet.uncalculated_cells == {(1, 1), (2, 1), (1, 2), (2, 2)}
    assert list(sheet.columns) == [0]


def test_zero_and_empty_text_beside_other_results_are_values():
    sheet = load_xlsxwriter_sheet(0, 0.5, "")
    assert not sheet.uncalculated_cells
    assert sheet.columns[1].tolist() == [0, 0.5, None]


@pytest.mark.parametrize("prefix", ["", "x:"])
@pytest.mark.parametrize(
    ("cell_xml", "is_uncalculated"),
    [
        ('<@c r="B3"><@f t="shared" si="0"/></@c>', True),
        ('<@c r="B3"><@f t="shared" ref="B3:B9" si="0">A1</@f><@v/></@c>', True),
        ('<@c t="str" r="B3"><@f>A1</@f></@c>', True),
        ('<@c r="B3">\n <@f>A1</@f>\n <@v />\n</@c>', True),
        ('<@c r="B3" t="str"><@f>""</@f><@v></@v></@c>', False),
        ('<@c r="B3"><@f t="shared" si="0"/><@v>2</@v></@c>', False),
        ('<@c r="B3"><@f>A1</@f><@v>0</@v></@c>', False),
    ],
)
def test_spellings_of_a_formula_cell(prefix, cell_xml, is_uncalculated):
    sheet_xml = f"<@worksheet>{cell_xml}</@worksheet>".replace("@", prefix).encode()
    cells = find_uncalculated_cells(sheet_xml, is_calculated_on_load=False)
    assert cells == ({(3, 1)} if is_uncalculated else set())


def test_array_formula_over_the_whole_sheet_is_rejected():
    sheet_xml = b'<c r="A1"><f t="array" ref="A1:XFD1048576">1</f></c>'
    with pytest.raises(CapmError, match="Open the file in Excel"):
        find_uncalculated_cells(sheet_xml, is_calculated_on_load=False)
