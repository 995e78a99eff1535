"""Changing a workbook as a spreadsheet program would, in .xlsx or .ods."""
