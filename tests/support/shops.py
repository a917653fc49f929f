"""A made-up table of ten shops."""

STAFF = [3, 5, 8, 11, 14, 17, 21, 24, 28, 31]
SALES = [17.2, 21.6, 25.4, 33.3, 39.1, 43.8, 51.5, 59.9, 65.2, 73.7]
ROWS = [list(row) for row in zip(STAFF, SALES, strict=True)]
BODY = "".join(f"{staff},{sales}\n" for staff, sales in ROWS)
TABLE = "Staff,Sales\n" + BODY
