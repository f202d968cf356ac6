"""The worksheet functions as named LAMBDAs, which are stored in a workbook and need no Python."""
