"""A table, its fit and all that is concluded from them. Each result is worked out when first used.

The worksheet functions, pandas, the terminal and the workbooks only show what they find here.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..core.algebra.design import Design, predict
from ..core.basics import Array, Indices, Mask
from ..core.diagnostics.goodness_of_fit import clipped, deviance_explained, pseudo_r_squared
from ..core.diagnostics.outliers import (
    Verdicts,
    detect_glm_outliers,
    detect_outliers,
    influential_glm_outliers,
    influential_outliers,
)
from ..core.families import Binomial, Family, Glm, Lad, Normal, Poisson
from ..core.inference import forecasts, intervals
from ..core.inference.autocorrelation import Series
from ..core.inference.clusters import Clusters
from ..core.inference.covariance import Covariance
from ..core.inference.methods import covariance_of
from ..core.inference.resampling import DEFAULT_SEED, Progress, held_out_residuals
from ..core.inference.wald import Estimate, FTest, all_zero, t_tests
from ..core.solvers import fitting
from ..option_names import in_a_model, option
from ..tables.cells import Cells
from ..tables.errors import NUM, VALUE, CellError, remember
from ..tables.models.model import as_typed
from ..tables.new_rows import NewRows, read_new
from ..tables.rows import Times
from ..tables.spelling import tidy
from ..tables.table import Table
from .dependence import find_clusters, find_time
from .numerals import as_given
from .shape import Change, better_shape
from .variables import Variable, variables_of

RESIDUAL_COLUMNS = ["fitted", "residual", "standardised", "outlier"]
# No cell can hold infinity. This is more than a sheet has rows, and T.DIST.2T gives the normal
# distribution's p-value for it.
INFINITE_DF = 9_999_999


class Outlier(NamedTuple):
    row: Any  # as the user calls it
    id: str | float
    y: float  # in its own units, as is `expected`
    expected: float
    standardised: float
    leverage: float  # over the average
    drags: str


def shown_df(df: float) -> float:
    """Rounded to one decimal. A whole number is an int, so that it is shown as a count."""
    if math.isinf(df):
        return INFINITE_DF
    rounded = round(df, 1)
    return int(rounded) if rounded.is_integer() else rounded


@dataclass(frozen=True)
class Settings:
    """All that the user chooses, apart from the table."""

    family: Family = field(default_factory=Lad)
    iterations: int | None = None
    resamples: int | None = None
    seed: int = DEFAULT_SEED
    errors: str | None = None  # the method for standard errors; None takes the default
    searches: bool = True  # for a time order and clusters that the model does not name
    labels_rows: bool = False  # as pandas does, in place of their numbers

    @property
    def method(self) -> str | None:
        """Giving the number of resamples names the bootstrap."""
        return "bootstrap" if self.resamples else self.errors


@dataclass(frozen=True, eq=False)
class Analysis:
    table: Table
    settings: Settings
    sibling: "Analysis | None" = None  # of the same table: its clusters and outliers serve here too
    progress: Progress | None = None

    @property
    def family(self) -> Family:
        return self.settings.family

    def with_family(self, family: Family) -> "Analysis":
        if family == self.family:
            return self
        settings = replace(self.settings, family=family)
        return Analysis(self.table, settings, self.sibling or self)

    @cached_property
    def variables(self) -> list[Variable]:
        return variables_of(self.table)

    @property
    def is_yes_no(self) -> bool:
        """Whether the fit gives the chance of a yes."""
        return False

    # The fit

    def check(self) -> None:
        """Refuse a table that does not suit the family."""
        if self.table.exposures is not None and not isinstance(self.family, Poisson):
            cause = f"EXPOSURE needs {option('family', 'poisson')}, not {self.family.name}"
            raise CellError(VALUE, f"{cause}. For a number of successes, binomial takes it too")
        if self.settings.errors == "cr1" and self.clusters is None:
            raise CellError(VALUE, f"{option('errors', 'cr1')} needs CLUSTER {in_a_model()}")

    @cached_property
    def design(self) -> Design:
        self.check()
        return self.table.design

    @cached_property
    def fit(self) -> fitting.Fit:
        return fitting.fit(self.design, self.family, self.settings.iterations)

    @cached_property
    def least_squares(self) -> "Analysis":
        return self.with_family(Normal())

    @cached_property
    def pseudo_r_squared(self) -> float:
        return pseudo_r_squared(self.fit)

    # Standard errors and tests

    @cached_property
    def covariance(self) -> Covariance:
        chosen, clusters = self.settings, self.clusters
        method = chosen.errors, chosen.resamples, chosen.seed, self.progress
        return covariance_of(self.fit, *method, clusters, self.series)

    def estimates(self, alpha: float) -> list[Estimate]:
        """A line for each coefficient, with the interval that misses with the chance `alpha`."""
        estimates = t_tests(self.table.names, self.fit.coefficients, self.covariance, alpha)
        return [estimate._replace(df=shown_df(estimate.df)) for estimate in estimates]

    @property
    def term_places(self) -> list[tuple[str, list[int]]]:
        """Each term's name, and where its coefficients are."""
        first = int(self.table.intercept)
        return [(term.name, [first + j for j in term.columns]) for term in self.table.terms.groups]

    @property
    def tests(self) -> list[tuple[str, FTest]]:
        """Of each term as a whole, and last of all terms together."""
        everything = "all terms", list(range(self.table.intercept, self.design.m))
        tested = [*self.term_places, everything]
        tests = [(name, all_zero(self.fit, self.covariance, places)) for name, places in tested]
        if cause := self.why_no_error:
            remember(CellError(NUM, f"a test needs a standard error that is missing: {cause}"))
        elif any(np.isnan(test.p) for _, test in tests):
            cause = "this method for standard errors cannot test so many coefficients at once"
            remember(CellError(NUM, cause))
        return tests

    @property
    def why_no_error(self) -> str:
        return next((cause.value for cause in self.covariance.missing if cause), "")

    # Rows that are not independent

    @cached_property
    def clusters(self) -> Clusters | None:
        if not self.settings.searches or self.settings.errors == "independent":
            return self.table.clusters
        return (self.sibling or self)._found_clusters

    @cached_property
    def _found_clusters(self) -> Clusters | None:
        return find_clusters(self.table)

    @cached_property
    def time(self) -> Times | None:
        return find_time(self.table) if self.settings.searches else self.table.time

    @property
    def model_text(self) -> str:
        """The model as it was fitted, with what was found. Empty for ranges x and y."""
        model, clusters, time = self.table.model, self.clusters, self.time
        terms = [model.text]
        is_found = time and not time.is_asked and (time.is_dated or self.is_autocorrelated)
        if time and is_found and self.settings.method is None:
            terms.append(f"TIME({', '.join(as_typed(each.heading) for each in time.inputs)})")
        uses_clusters = self.settings.method in (None, "cr1", "bootstrap")
        if clusters and not clusters.is_asked and uses_clusters:
            name = as_typed(clusters.name)
            if model.has_dot and clusters.name in self.table.terms.headings:
                terms.append(name)  # or else CLUSTER would take it out of the dot
            terms.append(f"CLUSTER({name})")
        return model.text and " + ".join(terms)

    @cached_property
    def shape_changes(self) -> list[Change]:
        """What would predict held-out rows clearly better."""
        return better_shape(self.table, self.family, self.time, self.clusters)

    @cached_property
    def series(self) -> Series | None:
        """None without a time order, or without any noise to be autocorrelated."""
        time = self.time
        if time is None or not self.fit.scale or not self.design.df:
            return None
        return Series(self.fit, time.times)

    @property
    def is_autocorrelated(self) -> bool:
        return self.series is not None and self.series.is_autocorrelated

    # Outliers

    @cached_property
    def robust_residuals(self) -> Array:
        """The residuals from a fit that no outlier drags, clipped so that none counts for much."""
        return clipped(self.table.y - self.verdicts.expected, self.design.counts)

    def row_name(self, row: int) -> Any:
        """What the user calls a row of the input, which counts from 0."""
        if not self.settings.labels_rows:
            return self.table.row_number(row)
        labels = self.table.source.labels
        return row if labels is None else labels[row]

    def name_of(self, used_row: int) -> Any:
        return self.row_name(int(self.table.rows.indices[used_row]))

    def label_of(self, used_row: int) -> str:
        """What a row is called, apart from its number: its id, or else its date."""
        table = self.table
        if table.id_column:
            return tidy(table.id_of(table.rows.indices[used_row]))
        dates = [variable for variable in self.variables if variable.is_date]
        return as_given(dates[0].values[used_row], is_date=True) if dates else ""

    @cached_property
    def verdicts(self) -> Verdicts:
        return (self.sibling or self)._shared_verdicts

    @cached_property
    def _shared_verdicts(self) -> Verdicts:
        return detect_outliers(self.table.design)

    @cached_property
    def dragging(self) -> Mask:
        """Which of the used rows drag this fit."""
        return influential_outliers(self.fit, self.verdicts)

    @cached_property
    def outlier_rows(self) -> Indices:
        """Among the used rows, worst first."""
        return self.verdicts.worst_first(self.verdicts.flagged)

    @cached_property
    def outliers(self) -> list[Outlier]:
        table, verdicts, worst = self.table, self.verdicts, self.outlier_rows
        if not len(worst):
            return []
        y, expected = table.terms.in_y_units(table.y), table.terms.in_y_units(verdicts.expected)
        columns = y, expected, verdicts.standardised, verdicts.leverage, self._drags
        lines = zip(*(each[worst].tolist() for each in (table.rows.indices, *columns)), strict=True)
        return [Outlier(self.row_name(row), table.id_of(row), *rest) for row, *rest in lines]

    @property
    def _drags(self) -> np.ndarray:
        """For each used row, which fits it drags."""
        short_of_lad = np.where(self.least_squares.dragging, "least squares only", "no")
        return np.where(self.with_family(Lad()).dragging, "yes, even lad", short_of_lad)

    @property
    def residual_columns(self) -> Array:
        """The RESIDUAL_COLUMNS for each used row."""
        residuals, verdicts = self.fit.residuals, self.verdicts
        fitted = self.table.y - residuals
        return np.column_stack([fitted, residuals, verdicts.standardised, verdicts.flagged])

    # Predictions

    def read_new(self, cells: Cells) -> NewRows:
        return read_new(self.table.terms, cells, self.time)

    @cached_property
    def held_out(self) -> tuple[Indices, Array, Array]:
        """Rows, what a fit that did not see them predicts in y's own units, and their weights."""
        clusters = self.clusters.codes if self.clusters else None
        # A predictor that is merely evenly spaced, such as a dose, has no future to keep apart.
        times = self.time.times if self.time and self.time.is_dated else None
        rows, residuals, shares = held_out_residuals(self.fit, clusters, times)
        predicted = self.table.terms.in_y_units(self.table.y[rows] - residuals)
        cases, is_known = self.design.weights.row[rows] * shares, np.isfinite(predicted)
        return rows[is_known], predicted[is_known], cases[is_known]

    @cached_property
    def jackknife_model(self) -> intervals.JackknifeModel:
        return intervals.JackknifeModel(self.fit)

    def means(self, eta: Array, exposures: Array | None = None) -> Array:
        """What columns of the linear predictor stand for, on the scale of the model's y."""
        return eta

    def fitted_at(self, x: Array, exposures: Array | None) -> Array:
        """As a column. `exposures` are those of the rows of x, for a model that has them."""
        return self.means(predict(x, self.fit.coefficients)[:, None], exposures)

    @cached_property
    def airline(self) -> forecasts.Airline | None:
        return forecasts.drifting_seasons(self.series) if self.series else None

    def forecast(self, x: Array, fitted: Array, times: Array, level: float) -> Array:
        """The prediction and its two limits, for rows whose times lie past the series' end."""
        assert self.series is not None
        columns = self.design.columns_of(x)
        return fitted + forecasts.forecast(self.series, self.airline, columns, times, level)

    def new_range(self, x: Array, fitted: Array, level: float) -> Array:
        """The limits for a new observation."""
        if self.assumes_normal_noise(level):
            limits = intervals.normal_range(self.least_squares.fit, x, level)
        else:
            limits = self.jackknife_model.limits(x, level)
        if self.family.withstands_y and self.family.tau in (None, 0.5):
            # Such a prediction is a typical value, so it belongs inside its own range.
            lower, upper = np.hsplit(limits, 2)
            return np.hstack([np.minimum(lower, fitted), np.maximum(upper, fitted)])
        return limits

    def assumes_normal_noise(self, level: float) -> bool:
        """Whether there are too few rows to show the shape of the noise, for this range."""
        return not self.is_yes_no and intervals.needs_normal_theory(self.design, level)


class GlmAnalysis(Analysis):
    """What differs for yes/no outcomes, shares, counts and amounts."""

    family: Glm
    fit: fitting.GlmFit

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
        return intervals.new_glm_range(self.fit, x, fitted[:, 0], level)

    def forecast(self, x: Array, fitted: Array, times: Array, level: float) -> Array:
        assert self.series is not None
        variances = self.family.variance(fitted)
        trials = self.design.counts.mean(self.fit.regression.weights.observation)
        roots = np.sqrt(trials * variances)  # of the weights that these rows would have
        columns = self.design.columns_of(x) * roots.T
        residuals = forecasts.forecast(self.series, self.airline, columns, times, level)
        return np.clip(fitted + variances / roots * residuals, 0, self.family.greatest)


def analyse(
    table: Table,
    settings: Settings,
    sibling: Analysis | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """The kind of analysis that suits the family."""
    kind = GlmAnalysis if isinstance(settings.family, Glm) else Analysis
    return kind(table, settings, sibling, progress)
