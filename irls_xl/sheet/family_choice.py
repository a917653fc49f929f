"""Read a table and choose its family. These go together, since a yes/no y has its own default."""

import numpy as np

from ..core.families import Binomial, Family, Lad, Logistic, Poisson
from ..tables.cells import Cells
from ..tables.reading import IDS, read_table
from ..tables.table import Table
from .arguments import make_family

# On a y of 0 and 1, each of these means binomial. None is a family that was left empty.
YES_NO_NAMES = (None, Logistic.name, Binomial.name)


def table_and_family(
    Rx: Cells,
    Ry: Cells,
    name: str | None,
    param: float | None = None,
    con: bool = True,
    Rw: Cells = None,
    Rid: Cells = None,
    id_label: str = IDS,
) -> tuple[Table, Family]:
    table = read_table(Rx, Ry, Rw, con, Rid, name in YES_NO_NAMES, id_label)
    return table, family_for(table, name, param)


def family_for(table: Table, name: str | None, param: float | None = None) -> Family:
    """For a table that has been read already, as from a file."""
    if name is None and table.exposures is not None:
        name = Poisson.name  # no other family takes an exposure
    if name in YES_NO_NAMES and is_yes_no(table):
        name = Binomial.name
    return make_family(name or Lad.name, param)


def is_yes_no(table: Table) -> bool:
    """Whether y is two words, or has both 0 and 1 and nothing else."""
    ones, zeros = np.count_nonzero(table.y == 1), np.count_nonzero(table.y == 0)
    return table.outcomes is not None or bool(ones and zeros and ones + zeros == len(table.y))
