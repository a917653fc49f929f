"""Thin adapters, generated from the declarations: Excel, LibreOffice and xlwings Lite."""

REPORT_LABEL = "Regression Report"
RECONNECT_LABEL = "Reconnect Formulas from Excel"
