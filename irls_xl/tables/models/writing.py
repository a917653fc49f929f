"""Write a model as text: the parser's work in reverse."""

from ..columns import Source
from .model import Factor, Model, Product
from .tokens import as_typed

LONGEST_MODEL = 235  # characters. With a family, that is all that a cell or Excel's box holds


def written(model: Model, source: Source) -> str:
    """It names the terms or, where that is too long, the columns to take away from the dot."""
    headings = source.headings

    def text_of(first: list[str], terms: list[Product]) -> str:
        parts = first + [":".join(f.typed(headings[f.column]) for f in term) for term in terms]
        for role, places in model.roles.items():
            parts.append(f"{role}({', '.join(as_typed(headings[j]) for j in places)})")
        y, end = model.y.typed(headings[model.y.column]), "" if model.intercept else " - 1"
        return f"{y} ~ {' + '.join(parts) or 1}{end}"

    named = text_of([], model.terms)
    if not is_too_long(named):
        return named
    in_dot = {j for j, c in enumerate(source.columns) if not c.why_no_predictor} - {model.y.column}
    plain = {j for j in in_dot if (Factor(j, ""),) in model.terms}
    brought_in = [(Factor(j, ""),) for j in plain]
    others = [term for term in model.terms if term not in brought_in]
    # The dot gives way by itself to a category, a spline or a cluster of the same column.
    replaced = {term[0].column for term in others if len(term) == 1 and term[0].replaces_dot}
    replaced.update(model.roles.get("CLUSTER", ()))
    unwanted = [headings[j] for j in sorted(in_dot - plain - replaced)]
    if any(headings.count(name) > 1 for name in unwanted):
        return named
    return min(named, text_of([" - ".join([".", *map(as_typed, unwanted)])], others), key=len)


def is_too_long(text: str) -> bool:
    """Excel counts units of two bytes, and an emoji takes two of them."""
    return len(text.encode("utf-16-le", errors="replace")) > 2 * LONGEST_MODEL
