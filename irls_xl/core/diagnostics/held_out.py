"""Leave-one-out errors, of a fit and of the same fit with a column added or exchanged.

An IRLS fit ends as a weighted least-squares fit. With its weights held, leaving out a row divides
that row's residual by 1 - h, and a new column changes the residuals and h by one projection.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..algebra.least_squares import inverse_root
from ..basics import Array
from ..solvers.fitting import Fit, GlmFit

NOTHING_NEW = 1e-12  # of a new column's sum of squares
LEAST_FREEDOM = 1e-6  # of 1 - h. A row with less is the only one of its level


@dataclass(frozen=True, eq=False)
class LeaveOneOut:
    fit: Fit

    @cached_property
    def _roots(self) -> Array:
        return np.sqrt(self.fit.working_weights)

    @cached_property
    def _inverse_root(self) -> Array:
        return inverse_root(self.fit.design, self.fit.working_weights)

    @cached_property
    def _basis(self) -> Array:
        """A line for each of the weighted columns, made orthonormal."""
        return self.fit.design.columns.combine(self._inverse_root) * self._roots

    @cached_property
    def _leverage(self) -> Array:
        return np.einsum("ij,ij->j", self._basis, self._basis)

    @cached_property
    def _working(self) -> tuple[Array, Array]:
        """The working response, and its weighted residuals."""
        fit = self.fit
        if not isinstance(fit, GlmFit):
            return fit.design.y, fit.residuals * self._roots
        residuals = fit.residuals / fit.family.variance(fit.means)
        return fit.eta + residuals, residuals * self._roots

    def predictions(self, added: Array | None = None, dropped: int | None = None) -> Array:
        """Each row's linear predictor from the other rows. NaN where they cannot give one.

        `added` has a line for each new column, and `dropped` is the place of a coefficient.
        """
        (response, residuals), leverage, basis = self._working, self._leverage, self._basis
        if added is not None:
            weighted = added * self._roots
            new = weighted - weighted @ basis.T @ basis
            if dropped is not None:
                contrast = self.fit.design.changes(self._inverse_root)[:, dropped]
                size = np.linalg.norm(contrast)
                own = contrast @ basis / size  # what only the dropped column could explain
                residuals = residuals + own * self.fit.coefficients[dropped] / size
                new, leverage = new + np.outer(weighted @ own, own), leverage - own**2
            squares, directions = np.linalg.eigh(new @ new.T)
            is_new = squares > NOTHING_NEW * np.sum(weighted**2)
            new = (directions[:, is_new] / np.sqrt(squares[is_new])).T @ new
            residuals = residuals - new @ residuals @ new
            leverage = leverage + np.sum(new**2, axis=0)
        freedom = np.where(leverage < 1 - LEAST_FREEDOM, 1 - leverage, np.nan)
        return response - residuals / self._roots / freedom
