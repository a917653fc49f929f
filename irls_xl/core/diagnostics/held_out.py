"""Leave-one-out errors, of a fit and of the same fit with a column added or exchanged.

An IRLS fit ends as a weighted least-squares fit. With its weights held, leaving out a row divides
that row's residual by 1 - h, and a new column changes the residuals and h by one projection.
"""

import numpy as np

from ..algebra.least_squares import inverse_root
from ..algebra.weighted import whitening
from ..basics import Array
from ..solvers.fitting import Fit, GlmFit

LEAST_FREEDOM = 1e-6  # of 1 - h. A row with less is the only one of its level


class LeaveOneOut:
    def __init__(self, fit: Fit) -> None:
        root = inverse_root(fit.design, fit.working_weights)
        self.roots = np.sqrt(fit.working_weights)
        self.basis = fit.design.columns.combine(root) * self.roots  # orthonormal weighted columns
        self.contrasts, self.coefficients = fit.design.changes(root).T, fit.coefficients
        self.leverage = np.einsum("ij,ij->j", self.basis, self.basis)
        self.response, self.residuals = fit.design.y, fit.residuals
        if isinstance(fit, GlmFit):  # the working response and residuals
            self.residuals = fit.residuals / fit.family.variance(fit.means)
            self.response = fit.eta + self.residuals

    def predictions(self, added: Array | None = None, dropped: int | None = None) -> Array:
        """Each row's linear predictor from the other rows. NaN where they cannot give one.

        `added` has a line for each new column, and `dropped` is the place of a coefficient.
        """
        residuals, leverage, basis = self.residuals * self.roots, self.leverage, self.basis
        if added is not None:
            weighted = added * self.roots
            new = weighted - weighted @ basis.T @ basis
            if dropped is not None:
                size = np.linalg.norm(self.contrasts[dropped])
                own = self.contrasts[dropped] @ basis / size  # what only that column could explain
                residuals = residuals + own * self.coefficients[dropped] / size
                new, leverage = new + np.outer(weighted @ own, own), leverage - own**2
            new = whitening(new @ new.T, float(np.sum(weighted**2))) @ new
            residuals = residuals - new @ residuals @ new
            leverage = leverage + np.sum(new**2, axis=0)
        freedom = np.where(leverage < 1 - LEAST_FREEDOM, 1 - leverage, np.nan)
        return self.response - residuals / self.roots / freedom
