"""Turn a CSV, text or xlsx file into cells, which then go through the one cell reader."""
