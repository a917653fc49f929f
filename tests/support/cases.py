"""The hard cases, with their special cells as Python values."""

import datetime as dt
import json
from decimal import Decimal

from tools import DATA

CASES = json.loads((DATA / "hard_cases.json").read_text(encoding="utf-8"))


def cell(value):
    if isinstance(value, list):
        return [cell(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "date" in value:
        return dt.datetime.fromisoformat(value["date"])
    return Decimal(str(value["currency"])) if "currency" in value else value["error"]


def ranges(case):
    return cell(case["x"]), cell(case["y"])
