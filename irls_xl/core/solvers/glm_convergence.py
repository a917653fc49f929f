"""Run the passes of a GLM to their limit, or find that there is none and take Firth's estimate.

The predictors *separate* the outcomes if some change of the coefficients brings rows nearer to a
y of 0 or 1 and moves no other row. The likelihood then rises for ever (Albert and Anderson, 1984).
"""

import math
from dataclasses import replace

import numpy as np

from ..algebra.design import Design
from ..algebra.weighted import inverse_gram_root
from ..basics import Array, FitError, Mask
from .irls import Pass, Recipe, Regression, passes
from .link import GlmPass, GlmRegression

# The passes stop when no row's eta moves by more than these.
NEWTON_TOLERANCE = 1e-7  # Newton's method squares the error, so what is left is far smaller
TOLERANCE = 1e-9  # for the resistant and the penalised fit, which near their limit steadily
PENALISED_ROUNDING = 1e-4  # beside huge amounts, a mean near 0 may get no more exact than this
SAFE_MOVE = 1.0  # in eta. Over this distance, no weight changes by more than a factor of e
MOST_HALVINGS = 60
USUAL_PASSES = 5  # separation is looked for only after these, which saves time
RUNAWAY_PASSES = 50  # long steps after these may hide a separation in rounding error
MOST_PASSES = 3000
NO_VARIANCE = 1e-8
NO_MOVE = 1e-9  # of the greatest move


class HalvedSteps(Recipe):
    """Halves a step that overshoots, which is seen from the scores at its end."""

    def step(self, design: Design, residuals: Array, weights: Array) -> Array:
        root = inverse_gram_root(design.columns, weights)
        # A row with a tiny weight can have a huge working residual. Only their product is safe.
        return root @ design.columns.project(weights * residuals) @ root

    def adjusted(self, regression: Regression, last: Pass, now: Pass, cases: Array | None) -> Pass:
        assert isinstance(last, GlmPass) and isinstance(now, GlmPass)
        assert isinstance(regression, GlmRegression)
        if regression.is_plain and _greatest(now.eta - last.eta) <= SAFE_MOVE:
            return now  # such a step always lowers the deviance
        for _ in range(MOST_HALVINGS):
            if not _overshoots(regression.design, last, now, cases):
                break
            now = regression.pass_to((last.position + now.position) / 2, now.weights)
        return now


def _greatest(moves: Array) -> float:
    return float(max(moves.max(), -moves.min()))


def _overshoots(design: Design, last: GlmPass, now: GlmPass, cases: Array | None) -> bool:
    """Whether the directional derivative ends negative; after a short step, too negative."""
    moves = design.columns.combine(now.position - last.position)
    is_short = _greatest(moves) <= SAFE_MOVE
    if cases is not None:
        moves *= cases
    before, after = (np.einsum("i,i,i", moves, p.residuals, p.next_weights) for p in (last, now))
    return not after >= (-abs(before) / 2 if is_short else 0.0)


def converge_glm(
    regression: GlmRegression, start: Array | None = None, tolerance: float = 0.0
) -> tuple[GlmRegression, GlmPass, int]:
    """The regression with any penalty that it needs, its last pass, and the number of that.

    As in robustbase, the resistant fit starts from maximum likelihood.
    """
    family = regression.family
    if not family.is_resistant:
        return _with_penalty_if_needed(regression, start, tolerance)
    plain = replace(regression, family=replace(family, param=math.nan))
    plain, first, done = _with_penalty_if_needed(plain, start, tolerance)
    regression = replace(regression, separated=plain.separated)
    regression, last, number = _with_penalty_if_needed(regression, first.position, tolerance)
    return regression, last, done + number


def _with_penalty_if_needed(
    regression: GlmRegression, start: Array | None, tolerance: float
) -> tuple[GlmRegression, GlmPass, int]:
    last, number, separated = _run(regression, start, tolerance)
    if separated is not None:
        regression = replace(regression, separated=separated)
        last, number, _ = _run(regression, start, tolerance)
    return regression, last, number


def _run(
    regression: GlmRegression, start: Array | None, tolerance: float
) -> tuple[GlmPass, int, Mask | None]:
    """The last pass and its number. If the passes have no limit, also the separated rows."""
    may_run_away = regression.separated is None
    tolerance = max(tolerance, NEWTON_TOLERANCE if regression.is_plain else TOLERANCE)
    move = math.inf
    sequence = passes(
        regression, _first(regression, start), regression.weights.row_or_none, HalvedSteps()
    )
    last = next(sequence)
    for number in range(1, MOST_PASSES + 1):
        now = next(sequence)
        assert isinstance(last, GlmPass) and isinstance(now, GlmPass)
        moves = now.eta - last.eta
        if regression.copies is not None:
            moves *= regression.copies > 0
        separated = _separated_rows(regression, now, moves, number) if may_run_away else None
        move, last_move = _greatest(moves), move
        is_rounding = not may_run_away and last_move <= move <= PENALISED_ROUNDING
        if separated is not None or move <= tolerance or is_rounding:
            return now, number, separated
        last = now
        del moves  # on many rows, this would add to the peak of memory
    raise FitError(
        f"the {regression.family.name} fit did not converge in {MOST_PASSES:,} passes. "
        "Use more rows or fewer predictors, or leave param empty"
    )


def _first(regression: GlmRegression, start: Array | None) -> GlmPass:
    if start is None:
        return regression.first_pass()
    return regression.pass_to(start, np.ones(regression.design.n))


def _separated_rows(
    regression: GlmRegression, now: GlmPass, moves: Array, number: int
) -> Mask | None:
    """None unless the passes are seen to have no limit."""
    if regression.family.is_resistant:
        return _lost_rows(regression, now)
    if number <= USUAL_PASSES or (greatest := _greatest(moves)) < SAFE_MOVE / 2:
        return None
    if _separates(regression, moves / greatest):
        return np.abs(moves) > math.sqrt(NO_MOVE) * greatest
    return _lost_rows(regression, now) if number > RUNAWAY_PASSES else None


def _lost_rows(regression: GlmRegression, now: GlmPass) -> Mask | None:
    """Rows with no variance left, if the others cannot fix the coefficients without them.

    This shows a resistant fit that gives up on a few rows, and separates the others.
    """
    family = regression.family
    lost = family.variance(family.mean(now.eta)) < NO_VARIANCE * regression.unit
    if lost.any():
        try:
            regression.design.subset(np.flatnonzero(~lost))
        except FitError:
            return lost
    return None


def _separates(regression: GlmRegression, moves: Array) -> bool:
    y = regression.design.y
    rises_wrongly = (moves > NO_MOVE) & (y < regression.family.greatest)
    falls_wrongly = (moves < -NO_MOVE) & (y > 0)
    return not (rises_wrongly.any() or falls_wrongly.any())
