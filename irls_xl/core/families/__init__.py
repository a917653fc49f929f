"""The families of loss, by name. family.py says what their methods mean."""

from .family import Family
from .glm import Binomial, Glm, Poisson
from .losses import MM, Bisquare, Cauchy, Huber, Lad, Logistic, Lp, Normal, Quantile, StudentT

FAMILIES: dict[str, type[Family]] = {
    family.name: family
    for family in (Lad, Quantile, Lp, Huber, Bisquare, MM, Cauchy, StudentT, Logistic, Normal)
}
# These have a link, and no loss of the residual alone.
GLM_FAMILIES: dict[str, type[Glm]] = {family.name: family for family in (Binomial, Poisson)}
ALL_FAMILIES = {**FAMILIES, **GLM_FAMILIES}
OTHER_NAMES = {"laplace": "lad", "normal": "ols"}
