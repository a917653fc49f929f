"""Which method for standard errors suits which family, and when a coefficient has none."""

import numpy as np

from ...option_names import option
from ..algebra.design import inverse_root
from ..basics import Mask, counted, length
from ..families import Bisquare, Family, Huber
from ..solvers.fitting import Fit, GlmFit
from .autocorrelation import Series, allow_for_time
from .clusters import FEWEST_CLUSTERS, Clusters, cr2
from .covariance import Covariance, DegreesOfFreedom, Missing
from .default import Satterthwaite, default_sandwich, rests_on_two_rows
from .named import classical, cr1, glm_classical, hc1, hc3, ker, newey_west, nid, quasi_likelihood
from .resampling import DEFAULT_RESAMPLES, DEFAULT_SEED, Progress, bootstrap

FOR_SMOOTH_LOSSES = ["hc1", "hc3", "newey-west", "cr1"]
FOR_QUANTILES = ["nid", "ker"]
FOR_ALL = ["bootstrap", "independent"]
METHODS = ["classical", *FOR_SMOOTH_LOSSES, *FOR_QUANTILES, *FOR_ALL]

FEWEST_BEYOND = 0.25  # rows expected beyond the quantile, in a coefficient's group
FEWEST_FOR_SANDWICH = 10  # spare rows in a table of counts or shares
LEAST_ERROR = 1e-6  # of the error that the typical residual implies; less is a rounded zero


def methods_for(family: Family) -> list[str]:
    if family.tau:
        return [*FOR_QUANTILES, *FOR_ALL]
    if family.fits_mean or isinstance(family, Huber | Bisquare):  # mm is a Bisquare
        return ["classical", *FOR_SMOOTH_LOSSES, *FOR_ALL]
    return [*FOR_SMOOTH_LOSSES, *FOR_ALL]


def why_unsuitable(family: Family, errors: str | None, resamples: int | None) -> str:
    """Empty if these choices go together."""
    if errors is None:
        return ""
    if errors not in methods_for(family):
        suitable = ", ".join(methods_for(family))
        cause = f"{option('errors', errors)} does not suit {option('family', family.name)}"
        return f"{cause}. Use one of {suitable}"
    if resamples and errors != "bootstrap":
        cause = f'{option("nboots")} asks for the bootstrap, but {option("errors")} is "{errors}"'
        return f"{cause}. Give only one of them"
    return ""


def covariance_of(
    fit: Fit,
    errors: str | None = None,
    resamples: int | None = None,
    seed: int = DEFAULT_SEED,
    progress: Progress | None = None,
    clusters: Clusters | None = None,
    series: Series | None = None,
) -> Covariance:
    """By the method that `errors` names, or the default. Giving `resamples` names the bootstrap."""
    if resamples:
        errors = "bootstrap"
    design, family = fit.design, fit.family
    n, m = design.observations, design.m
    if isinstance(fit, GlmFit) and errors == "classical":  # needs no residuals, nor spare rows
        return glm_classical(fit)

    def missing(cause: Missing, df: int, *name: str) -> Covariance:
        return Covariance(name, np.zeros((m, m)), DegreesOfFreedom(df), (cause,) * m)

    if n == m:
        return missing(Missing.TOO_FEW_ROWS, 0, "none", "df is 0")
    if not (family.fits_mean or design.has_enough_df):
        return missing(Missing.TOO_FEW_ROWS, n - m, errors or "none")
    if not fit.scale or fit.is_exact:  # an error of zero would claim certainty
        return missing(Missing.EXACT_FIT, n - m, errors or "none")
    if clusters and clusters.count < FEWEST_CLUSTERS and errors in (None, "cr1", "bootstrap"):
        count = clusters.count
        return missing(Missing.CLUSTERS, count - 1, "none", counted(count, "cluster"))

    if errors == "bootstrap":
        covariance = bootstrap(fit, resamples or DEFAULT_RESAMPLES, seed, progress, clusters)
    else:
        covariance = _by_formula(fit, errors, clusters, series)

    # Where several causes apply, the later and more telling one is kept.
    covariance = covariance.without(_is_zero_or_infinite(fit, covariance), Missing.NO_ANSWER)
    if family.tau not in (None, 0.5):
        groups = Satterthwaite(n - m, design, design.weights.observation).group_sizes()
        beyond = groups * min(family.param, 1 - family.param)
        covariance = covariance.without(beyond < FEWEST_BEYOND, Missing.FAR_QUANTILE)
    if not family.fits_mean:
        covariance = covariance.without(rests_on_two_rows(design), Missing.TWO_ROWS)
    return allow_for_time(covariance, series) if series and errors is None else covariance


def _by_formula(
    fit: Fit, errors: str | None, clusters: Clusters | None, series: Series | None
) -> Covariance:
    design, family = fit.design, fit.family
    if errors == "classical":
        return classical(fit)
    if errors == "hc1":
        return hc1(fit.scores())
    if errors == "hc3":
        return hc3(fit.scores(), fit.hat_values)
    if errors == "newey-west":
        order = series.row_times.argsort(kind="stable") if series else np.arange(design.n)
        return newey_west(fit.scores(), order)
    if errors == "cr1" and clusters:
        return cr1(fit.scores(), clusters.codes)
    if errors == "nid" and family.tau:
        return nid(fit, family.tau)
    if errors == "ker" and family.tau:
        return ker(fit, family.tau)
    if clusters and errors is None:
        return cr2(default_sandwich(fit), clusters)
    if isinstance(fit, GlmFit) and _is_small_table(fit):
        return quasi_likelihood(fit)
    return default_sandwich(fit).covariance


def _is_small_table(fit: GlmFit) -> bool:
    """Whether it has a few rows of counts or shares, each of which says more than its residual."""
    regression = fit.regression
    has_counts = regression.has_trials or (regression.is_whole and not regression.is_yes_no)
    return has_counts and not fit.family.is_resistant and fit.design.df < FEWEST_FOR_SANDWICH


def _is_zero_or_infinite(fit: Fit, covariance: Covariance) -> Mask:
    """Among the errors that the method gave. Ties in y can make every resample's fit the same."""
    root = fit.typical_noise * inverse_root(fit.design, fit.precisions)
    usual = length(fit.design.changes(root).T)
    errors = covariance.errors
    return covariance.known & ~(np.isfinite(errors) & (errors > LEAST_ERROR * usual))
