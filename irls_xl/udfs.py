"""The worksheet functions for the stock xlwings add-in: give `irls_xl.udfs` as its UDF module.

The stock wrappers cannot return a real error, so a failure shows as its code and its message.
"""

from .hosts.excel.served import make_udfs

globals().update(make_udfs(show_error=str, wrap=lambda rows: rows))
