"""The analysis of yes/no outcomes, shares, counts and amounts, and the choice of an analysis."""

from functools import cached_property

import numpy as np

from ..core.basics import Array, Mask
from ..core.diagnostics.goodness_of_fit import deviance_explained
from ..core.diagnostics.outliers import Verdicts, detect_glm_outliers, influential_glm_outliers
from ..core.families.glm import Binomial, Glm
from ..core.inference.intervals import forecast, new_glm_range
from ..core.inference.resampling import Progress
from ..core.solvers.fitting import GlmFit
from ..option_names import in_a_model
from ..tables.errors import NUM, VALUE, CellError
from ..tables.table import Table
from .analysis import Analysis, Settings


def analyse(
    table: Table,
    settings: Settings,
    sibling: Analysis | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """The kind of analysis that suits the family."""
    kind = GlmAnalysis if isinstance(settings.family, Glm) else Analysis
    return kind(table, settings, sibling, progress)


class GlmAnalysis(Analysis):
    family: Glm
    fit: GlmFit

    @property
    def is_yes_no(self) -> bool:
        return self.fit.regression.is_yes_no

    def check(self) -> None:
        super().check()
        table, y = self.table, self.table.y
        if table.terms.y_steps and (isinstance(self.family, Binomial) or table.terms.exposure):
            needy = "EXPOSURE" if table.terms.exposure else "binomial"
            cause = f"{needy} needs {table.y_heading} itself before the ~, not {table.y_name}"
            raise CellError(VALUE, cause)
        impossible = np.flatnonzero((y < 0) | (y > self.family.greatest))
        if len(impossible):
            row = table.row_number(int(table.rows.indices[impossible[0]]))
            cause = f"row {row} of {table.y_name} is {y[impossible[0]]:.15g}"
            needs = "poisson needs counts or amounts of 0 or more"
            if isinstance(self.family, Binomial):
                cure = f"For a number of successes, name the trials with EXPOSURE {in_a_model()}"
                needs = f"binomial needs 0 and 1, or shares between them. {cure}"
            raise CellError(NUM, f"{cause}, but {needs}")
        if len(y) and y.min() == y.max() and y[0] in (0, self.family.greatest):
            value = f'"{table.outcomes[int(y[0])]}"' if table.outcomes else f"{y[0]:g}"
            cause = f"{table.y_name} is {value} in every usable row, so there is nothing to explain"
            raise table.rows.failure(cause)

    @cached_property
    def pseudo_r_squared(self) -> float:
        return deviance_explained(self.fit)

    # Outliers

    @cached_property
    def robust_residuals(self) -> Array:
        """Not clipped, since a rare yes or a large count is no outlier."""
        return self.fit.pearson_residuals

    @cached_property
    def verdicts(self) -> Verdicts:
        return detect_glm_outliers(self.fit)

    @cached_property
    def dragging(self) -> Mask:
        return influential_glm_outliers(self.fit, self.verdicts)

    @property
    def _drags(self) -> np.ndarray:
        return np.where(self.dragging, "yes", "no")

    # Predictions

    def means(self, eta: Array, exposures: Array | None = None) -> Array:
        """Without exposures, each row has an exposure of 1."""
        means = self.family.mean(eta)
        return means if exposures is None else means * exposures[:, None]

    def new_range(self, x: Array, fitted: Array, level: float) -> Array:
        return new_glm_range(self.fit, x, fitted[:, 0], level)

    def forecast(self, x: Array, fitted: Array, ahead: Array, level: float) -> Array:
        assert self.series is not None
        variances = self.family.variance(fitted)
        trials = self.design.counts.mean(self.fit.regression.weights.observation)
        roots = np.sqrt(trials * variances)  # of the weights that these rows would have
        residuals = forecast(self.series, self.design.columns_of(x) * roots.T, ahead, level)
        return np.clip(fitted + variances / roots * residuals, 0, self.family.greatest)
