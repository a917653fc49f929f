"""Keep the latest analyses, so that many formulas on the same data share one fit.

A table is recognised by all of its bytes, names and options included, so nothing can go stale.
"""

import pickle
import threading
from dataclasses import replace
from typing import NamedTuple

from ..tables.table import Table
from .analysis import Analysis, Settings, analyse

MOST_ANALYSES = 32
MOST_BYTES = 256_000_000
COPIES = 4  # of its table that an analysis holds: the bytes, the table, the design and its results


class Entry(NamedTuple):
    content: bytes  # of the table
    analysis: Analysis

    @property
    def size(self) -> int:
        resampled = (self.analysis.settings.resamples or 0) * len(self.analysis.table.names)
        return COPIES * len(self.content) + 8 * resampled


_entries: list[Entry] = []  # the latest last
_lock = threading.Lock()


def analysis_of(table: Table, settings: Settings, sibling: Analysis | None = None) -> Analysis:
    """A `sibling` of the same table shares its work even where the table is too large to keep."""
    source = table.source
    if COPIES * (table.x.nbytes + 8 * source.height * len(source.columns)) > MOST_BYTES:
        return analyse(table, settings, sibling)
    table = replace(table, source=replace(source, labels=None))  # no formula shows a pandas index
    content = pickle.dumps(table, protocol=5)
    with _lock:
        same_table = [entry for entry in _entries if entry.content == content]
        entry = next((e for e in same_table if e.analysis.settings == settings), None)
        if entry is not None:
            _entries.remove(entry)
        elif same_table:
            content, known = same_table[0]
            entry = Entry(content, analyse(known.table, settings, known.sibling or known))
        else:  # keep a copy, since the caller's arrays may change
            entry = Entry(content, analyse(pickle.loads(content), settings))
        _entries.append(entry)
        while len(_entries) > MOST_ANALYSES or sum(e.size for e in _entries) > MOST_BYTES:
            del _entries[0]
    return entry.analysis


def forget() -> None:
    with _lock:
        _entries.clear()
