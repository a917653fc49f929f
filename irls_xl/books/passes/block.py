"""A family's passes in cells, their residuals, and how far they are from the final fit."""

from dataclasses import replace

import numpy as np

from ...core.algebra.design import build_design, predict
from ...core.families import Glm, Normal
from ...core.solvers.fitting import Fit, fit, trace
from ..kit.area import Area, first_true, quoted
from ..kit.book import PINK, RED, Computed, Sheet
from ..kit.data import PROBLEM, Check, Inputs, first_message
from .formulas import GLM_FORMULAS, MOST_ETA, FamilyFormulas, objective_of
from .layout import Layout, floor_formula, prediction

PASSES = 25
BLUES = {1_000_000: "#5B9BD5", 1000: "#9DC3E6", 10: "#DDEBF7"}  # by times the median weight
NEGLIGIBLE = 1_000_000  # floors: a millionth of the spread of y
TOLERANCE = 1e-6  # of a change in a GLM's eta

SETTLED = "The passes have settled."
NO_FIT = "No fit: a predictor is constant or follows from the others, or too few rows have weight."
CONSTANT_Y = "y is the same in every row, so there is nothing to fit."
RUNS_AWAY = (
    "The passes have not settled, so these coefficients are no answer. A predictor may separate "
    "the outcomes."
)


def write_passes(
    layout: Layout, formulas: FamilyFormulas, start: Computed | None = None
) -> list[Fit]:
    """Returns the passes. Without a `start`, pass 0 is least squares."""
    sheet, inputs, family = layout.sheet, layout.inputs, formulas.family
    design, first = inputs.data.design, start[1] if start else None
    if not start and not family.convex:
        first = fit(design, Normal()).coefficients
    steps = list(trace(design, family, layout.passes, first))
    layout.write_frame(formulas.objective_name)
    sheet.label(layout.floor, "Floor")
    sheet.array(layout.floor, inputs.guarded(floor_formula(inputs.y)), design.floor, "tiny")
    if start:
        sheet.array(layout.coefficients.column(0), inputs.guarded(start[0]), first, "result")
        for heading in layout.coefficients.cell(-1), layout.numbers.cell(0):
            sheet.put(heading, 0, "start")  # pass 0 always means least squares
    else:
        sheet.put(layout.weights.column(0), 1, "weight")
        layout.write_fit(0, steps[0].coefficients)
    for number, step in enumerate(steps):
        before, now = layout.cells_of(number - 1), layout.cells_of(number)
        if number > 0:
            # One array: Calc gives a long column of formulas to threads, which report Err:522.
            scale = f"{formulas.sigma:$}" if formulas.sigma else f"{before.scale:$row}"
            weights = formulas.weight(before.residuals, scale, f"{layout.floor:$}")
            sheet.array(now.weights, weights, step.weights, "weight")
            layout.write_fit(number, step.coefficients)
        sheet.array(layout.objectives.column(number), formulas.objective(now), objective_of(step))
        if not family.scale_free:
            sheet.label(layout.scales, "Scale")
            sheet.array(now.scale, formulas.scale(now, number == 0), max(step.scale, design.floor))
    later_weights = layout.weights.column(1).sized(design.n, layout.passes)
    shade_weights(sheet, later_weights, family.scale_free)
    return steps


def shade_weights(sheet: Sheet, weights: Area, marks_large: bool) -> None:
    first, typical = weights.cell(0), f"MEDIAN({weights.column(0):$row})"
    if marks_large:
        for times, colour in BLUES.items():
            sheet.shade(weights, f"{first}>{times}*{typical}", colour)
    else:
        sheet.shade(weights, f"{first}<0.5*{typical}", PINK)


def glm_checks(family: Glm, y: Area) -> list[Check]:
    condition, message = GLM_FORMULAS[family.name].bad_y
    return [(condition.format(y=y), message), (f"MIN({y})=MAX({y})", CONSTANT_Y)]


def write_glm_passes(layout: Layout, family: Glm, given: dict[str, Area]) -> None:
    """The passes of logistic or Poisson regression.

    Each takes the fitted means mu of the pass before. It fits the working response
    eta + (y - mu)/V, less any offset, with the weights w V. Pass 0 takes its means from y, as R's
    glm does. `given` has the written cells of any "WEIGHT" (or trials), "COUNT" and "EXPOSURE".
    """
    sheet, data, formulas = layout.sheet, layout.inputs.data, GLM_FORMULAS[family.name]
    values = {name: sheet.stored(cells) for name, cells in given.items()}
    columns = {name: f"{cells:$col}" for name, cells in given.items()}
    offsets = np.log(values.pop("EXPOSURE", np.ones(len(data.y))))
    offset = f"LN({columns.pop('EXPOSURE')})" if "EXPOSURE" in given else ""
    times = "".join(f"{column}*" for column in columns.values())
    case_weights = np.prod(list(values.values()), axis=0)
    design = build_design(data.x, data.y, values.get("WEIGHT"), counts=values.get("COUNT"))
    means, responses = _write_glm_frame(layout)

    y, mu = f"{layout.inputs.y:$col}", means.column(0)
    mu_values = family.start(data.y, values.get("WEIGHT", 1.0))
    start = formulas.start.format(y=y, w=columns.get("WEIGHT", 1))
    sheet.array(mu, layout.inputs.guarded(start), mu_values)
    eta = formulas.eta.format(mu=mu) + (offset and f"-{offset}")
    eta_values, least = family.link(mu_values) - offsets, family.mean(np.array(-MOST_ETA))
    for number, step in enumerate(trace(replace(design, offset=offsets), family, layout.passes)):
        variance, z = formulas.variance.format(mu=mu), responses.column(number)
        z_values = eta_values + (data.y - mu_values) / family.variance(mu_values)
        sheet.array(z, f"{eta}+({y}-{mu})/({variance})", z_values)
        weights = layout.weights.column(number)
        sheet.array(weights, times + variance, case_weights * step.weights, "weight")
        layout.write_fit(number, step.coefficients, z)

        eta, eta_values = layout.fitted(number), predict(data.x, step.coefficients)
        mu = means.column(number + 1)
        mu_values = np.clip(family.mean(eta_values + offsets), least, family.greatest - least)
        sheet.array(mu, formulas.mean.format(eta=eta + (offset and f"+{offset}")), mu_values)
        deviance = f"2*SUM({times}({formulas.half_deviance.format(y=y, mu=mu)}))"
        sheet.array(layout.objectives.column(number), deviance, step.objective)


def _write_glm_frame(layout: Layout) -> tuple[Area, Area]:
    """Returns two tables right of the weights: the means, and the working responses."""
    sheet, rows, numbers = layout.sheet, layout.weights.height, range(layout.passes + 1)
    means = layout.first_tries.column(len(numbers) + 1).sized(rows, len(numbers) + 1)
    responses = means.column(means.width + 1).sized(rows, len(numbers))
    layout.write_frame("Deviance")
    sheet.put(means.cell(-2), "The means after each pass", "bold")
    sheet.head(means, ["Start", *numbers], "pass")
    sheet.put(responses.cell(-2), "The working response that each pass fits", "bold")
    sheet.head(responses, numbers, "pass")
    return means, responses


def write_glm_verdict(sheet: Sheet, area: Area, layout: Layout, success: str = SETTLED) -> None:
    """Whether the last pass still moved the fit."""
    move = f"MAX(ABS({layout.fitted(layout.passes)}-({layout.fitted(layout.passes - 1)})))"
    checks = [
        (f'{PROBLEM}<>""', ""),
        (f"ISERROR({move})", NO_FIT),
        (f"{move}>{TOLERANCE:.0E}", RUNS_AWAY),
    ]
    change = sheet.stored(layout.last) - sheet.stored(layout.last.column(-1))
    has_settled = np.abs(predict(layout.inputs.data.x, change)).max() <= TOLERANCE
    sheet.status(area, first_message(checks, success), success if has_settled else RUNS_AWAY)
    sheet.restyle(area, f'{area.cell(0):$}<>"{success}"', {"font_color": RED, "bold": True})


def predictions(sheet: Sheet, table: Inputs, fit: Area) -> Computed:
    """For each row of the table, from the coefficients that are written in `fit`."""
    x = table.x.row(0)
    formula = f"RegPredC({x},{fit:$})" if sheet.book.add_in else prediction(x, fit)
    return formula, predict(table.data.x, sheet.stored(fit))


def write_residuals(sheet: Sheet, table: Inputs, predicted: Computed) -> None:
    """Right of the table: each row's prediction, residual and absolute residual."""
    y, residuals = table.y, table.data.y - predicted[1]
    columns = {
        "Predicted": predicted,
        "Residual": (f"{y.cell(0)}-{y.cell(0, 1)}", residuals),
        "|Residual|": (f"ABS({y.cell(0, 2)})", np.abs(residuals)),
    }
    sheet.fill_columns(y.column(1), columns)


def write_comparison(
    sheet: Sheet, area: Area, source: Inputs, last: Area, final: Area, name: str
) -> None:
    """How far apart two fits are, whose coefficients are written. `name` is the final fit's."""
    x, y, data = source.x, source.y, source.data
    apart = f"MAX(ABS({prediction(x, last)}-({prediction(x, final)})))"
    typical = f"MAX(AVERAGE(ABS({y}-({prediction(x, final)}))),1E-9*MAX(ABS({y})),1E-300)"
    percent = f"ROUND(100*{apart}/{typical},1)"
    reached = f"Pass {PASSES} has reached the {name}."
    before = f"The fitted values of pass {PASSES} and the {name} differ by up to "
    after = "% of the mean absolute residual."
    cases = [
        (f'OR({source.problem}<>"",COUNT({final})=0)', '""'),
        (f"ISERROR({apart})", quoted(NO_FIT)),
        (f"{percent}=0", quoted(reached)),
    ]
    one, other = (predict(data.x, sheet.stored(fit)) for fit in (last, final))
    mean = max(np.abs(data.y - other).mean(), 1e-9 * np.abs(data.y).max(), 1e-300)
    share = round(100 * np.abs(one - other).max() / mean, 1)
    text = f"{before}{share:.15g}{after}" if share else reached
    sheet.status(area, first_true(cases, f"{quoted(before)}&{percent}&{quoted(after)}"), text)
