"""Excel workbooks with live formulas, their stored values and native charts.

Each subpackage writes one workbook. The modules of this package are shared by all of them.
"""
