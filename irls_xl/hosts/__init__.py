"""Thin adapters, generated from the declarations: Excel, LibreOffice and xlwings Lite."""
