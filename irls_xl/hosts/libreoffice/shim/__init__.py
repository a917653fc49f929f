"""The files that run inside LibreOffice. They may use only the standard library and UNO."""
