"""White's sandwich, which allows for unequal noise, and its forms for time order and clusters.

Below, u is a row's score times its x. Each method is its meat, as in R's sandwich package.
"""

import math
from dataclasses import replace

import numpy as np

from ..basics import Array, FitError, Indices, counted
from ..solvers.fitting import Scores
from .covariance import Covariance, DegreesOfFreedom, Missing, bread_of, sandwich

FULL_HAT = 1 - 1e-8  # a hat value from here is 1, apart from rounding error


def hc1(scores: Scores) -> Covariance:
    """HC1 (MacKinnon and White, 1985): meat = n / (n - m) * sum(u u')."""
    design = scores.design
    meat = design.observations / design.df * design.gram(scores.values**2)
    return sandwich(scores, ("hc1",), meat)


def hc3(scores: Scores, hats: Array) -> Covariance:
    """HC3 (MacKinnon and White, 1985): meat = sum(u u' / (1 - h)^2).

    h are the hat values of the fit's last least-squares pass.
    Where h is 1 the term is 0 / 0, so the coefficients that this row moves have no error.
    """
    design = scores.design
    followed = hats >= FULL_HAT
    values = np.where(followed, 0.0, scores.values / (1 - hats))
    covariance = sandwich(scores, ("hc3",), design.gram(values**2))
    if not followed.any():
        return covariance
    steps = design.columns.rows(np.flatnonzero(followed)) @ bread_of(scores)[0]
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    return covariance.without(design.moved_by(steps), Missing.TWO_ROWS)


def newey_west(scores: Scores, order: Indices) -> Covariance:
    """Newey and West (1987): meat = the sum of (1 - d / (L + 1)) u_i u_j' over all pairs of rows
    that are d <= L places apart, with the lag L = floor(4 (n / 100)^(2/9)).

    `order` lists the rows from the earliest to the latest.
    """
    if scores.design.counts.values is not None:
        raise FitError(
            'errors "newey-west" needs the observations one after another, but those of a row '
            "with a COUNT have no order. Leave errors empty, and name the time with TIME"
        )
    n = scores.design.n
    lag = math.floor(4 * (n / 100) ** (2 / 9))
    kernel = 1 - np.abs(np.arange(-lag, lag + 1)) / (lag + 1)

    columns, lines, neighbours = scores.design.columns, [], np.empty(n)
    for pick in np.eye(columns.m):  # one column at a time saves memory
        u = scores.values * columns.combine(pick)
        neighbours[order] = np.convolve(u[order], kernel)[lag : lag + n]
        lines.append(columns.project(scores.values * neighbours))
    return sandwich(scores, ("newey-west", f"lag {lag}"), np.array(lines))


class ClusterDegreesOfFreedom(DegreesOfFreedom):
    def joint(self, contrasts: Array) -> float:
        """G clusters cannot test more than G - 1 things at once."""
        return self.most if len(contrasts) <= self.most else math.nan


def cr1(scores: Scores, clusters: Indices) -> Covariance:
    """CR1 (Liang and Zeger, 1986; the factor is in Cameron and Miller, 2015), with G - 1 df:

        meat = G / (G - 1) * (n - 1) / (n - m) * sum(U U')

    U is the sum of u over one of the G clusters. `clusters` numbers each row's cluster, from 0.
    """
    n, m = scores.design.observations, scores.design.m
    count = np.count_nonzero(np.bincount(clusters))
    name, df = ("cr1", counted(int(count), "cluster")), ClusterDegreesOfFreedom(int(count) - 1)

    values, columns = scores.design.counts.times(scores.values), scores.design.columns
    sums = [np.bincount(clusters, values * columns.combine(pick)) for pick in np.eye(m)]
    factor = math.sqrt(count / (count - 1) * (n - 1) / (n - m))
    return replace(sandwich(scores, name, np.zeros((m, m)), factor * np.transpose(sums)), df=df)
