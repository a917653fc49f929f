"""The family of a block of passes, and its formulas on real cells."""

from dataclasses import dataclass

from ...core.families.family import Family
from ..kit.area import Area
from .formulas import FORMULAS, Formulas, quoted


@dataclass(frozen=True)
class PassCells:
    """One pass, as formulas refer to it."""

    residuals: str
    sizes: str  # the absolute residuals of the rows that count
    rows: str  # how many those are
    weights: Area
    scale: Area
    floor: Area


@dataclass(frozen=True)
class Choice:
    family: Family
    param: Area | None = None  # a cell that takes the place of the family's own param
    sigma: Area | None = None  # a cell that holds the scale fixed
    least_scale: Area | None = None  # a cell that the scale never falls below

    @property
    def formulas(self) -> Formulas:
        return FORMULAS[self.family.name]

    @property
    def c(self) -> str:
        return f"{self.param:$}" if self.param else f"{self.family.param:.15G}"

    def weight(self, residual: str, scale: str, floor: str) -> str:
        """The weight of one residual."""
        size, e = f"MAX(ABS({residual}),{floor})", f"(({residual})/{scale})"
        return self.formulas.weight.format(r=residual, size=size, e=e, c=self.c)

    def weights(self, residuals: str, scale: str, floor: str) -> str:
        """The same for an array formula, in which MAX would give one number for all rows."""
        size = f"IF(ABS({residuals})>{floor},ABS({residuals}),{floor})"
        e = f"(({residuals})/{scale})"
        return self.formulas.weight.format(r=residuals, size=size, e=e, c=self.c)

    def loss(self, residuals: str, scale: str) -> str:
        return self.formulas.loss.format(r=residuals, e=f"(({residuals})/{scale})", c=self.c)

    def weight_at(self, e: Area) -> str:
        """The weight as it is taught, for a cell that holds the residual over the scale."""
        return self.formulas.weight.format(r=e, size=f"ABS({e})", e=e, c=self.c)

    def loss_at(self, e: Area) -> str:
        return self.formulas.loss.format(r=e, e=e, c=self.c)

    def scale(self, now: PassCells, first: bool) -> str:
        """The scale after a pass, for an array formula. It is never zero."""
        floor, rule = f"{now.floor:$}", self.formulas.scale
        if self.sigma:
            return f"MAX({self.sigma:$},{floor})"
        assert rule, "this family has no scale"
        scale = (rule.first if first else rule.later).format(
            r=now.residuals,
            sizes=now.sizes,
            n=now.rows,
            w=now.weights,
            last=now.scale.column(-1),
            c=self.c,
            floor=floor,
        )
        return f"MAX({scale},{self.least_scale or now.floor:$})"


def family_arguments(family: Family) -> str:
    """The arguments `family, param` of our worksheet functions."""
    if family.takes:
        return f"{quoted(family.name)},{family.param:.15G}"
    return f"{quoted(family.name)},"
