"""Regression that outliers cannot drag, as worksheet functions and from Python."""

from typing import TYPE_CHECKING, Any

from .sheet.functions.families import (
    IRLSCoeff,
    IRLSLocation,
    IRLSReport,
    IRLSResiduals,
    IRLSTrace,
    IRLSWeight,
    QuantRegCoeff,
)  # isort: skip

# In this order, which is the order of every list of the functions.
from .sheet.functions.real_statistics import (
    LADRegCoeff,
    LADRegCoeffSE,
    LADRegWeights,
    LpRegCoeff,
    LpRegCoeffSE,
    LpRegWeights,
    Reg0Coeff,
    RegCoeff,
    RegPredC,
    RegPredCC,
    WRegCoeff,
    WRSquare,
)  # isort: skip
from .sheet.functions.reports import (
    IRLSBy,
    IRLSCompare,
    IRLSOutliers,
    IRLSPredict,
    IRLSSummary,
    IRLSTest,
    QuantRegReport,
)  # isort: skip

from .sheet.functions.matrices import DESIGN, LEVERAGE, MERGE, VIF, WVIF  # isort: skip
from .sheet.functions.diagnosis import IRLSCheck, IRLSLastError
from .tables.errors import CellError

if TYPE_CHECKING:
    from .frames import fit

__version__ = "0.3.0"
__all__ = [
    "DESIGN",
    "LEVERAGE",
    "MERGE",
    "VIF",
    "WVIF",
    "CellError",
    "IRLSBy",
    "IRLSCheck",
    "IRLSCoeff",
    "IRLSCompare",
    "IRLSLastError",
    "IRLSLocation",
    "IRLSOutliers",
    "IRLSPredict",
    "IRLSReport",
    "IRLSResiduals",
    "IRLSSummary",
    "IRLSTest",
    "IRLSTrace",
    "IRLSWeight",
    "LADRegCoeff",
    "LADRegCoeffSE",
    "LADRegWeights",
    "LpRegCoeff",
    "LpRegCoeffSE",
    "LpRegWeights",
    "QuantRegCoeff",
    "QuantRegReport",
    "Reg0Coeff",
    "RegCoeff",
    "RegPredC",
    "RegPredCC",
    "WRSquare",
    "WRegCoeff",
    "fit",
]


def __getattr__(name: str) -> Any:
    if name != "fit":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .frames import fit  # loads pandas, which a worksheet function should not wait for

    return fit
