"""How much y really varies round a GLM's mean. Counts often vary more than Poisson's do.

The variance is a V / w + b E, where E is the family's extra variance. The two parts are mixed
in the proportion that has the greatest normal pseudo-likelihood (Carroll and Ruppert, 1988).
"""

from dataclasses import dataclass

import numpy as np

from ..basics import Array
from ..counting import Counts
from ..families.glm import Glm, Trials

EXTRA_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
LEAST_FACTOR = 1e-20  # an exact fit must still leave a variance to divide by


@dataclass(frozen=True)
class Dispersion:
    family: Glm
    own: float  # a
    extra: float  # b

    def variances(self, mu: Array, weights: Trials = 1.0) -> Array:
        family = self.family
        return self.own * family.variance(mu) / weights + self.extra * family.extra_variance(mu)


def fit_dispersion(
    family: Glm, mu: Array, residuals: Array, counts: Counts, weights: Trials = 1.0
) -> Dispersion:
    own, extra = family.variance(mu) / weights, family.extra_variance(mu)
    ratio = float(counts.mean(own) / counts.mean(extra))
    candidates = []
    for share in EXTRA_SHARES:
        shape = (1 - share) * own + share * ratio * extra
        factor = max(float(counts.mean(residuals**2 / shape)), LEAST_FACTOR)
        misfit = float(counts.mean(np.log(factor * shape)))
        candidates.append((misfit, factor * (1 - share), factor * share * ratio))
    _, a, b = min(candidates)
    return Dispersion(family, a, b)
