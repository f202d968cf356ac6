"""The study workbook, which derives the WACC from prices by formulas that Excel 2016 supports."""
