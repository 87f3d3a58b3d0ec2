"""Which figures depend on where zero lies, so that none is read as an overall effect."""

from fitsheet.formula.syntax import Call, Node, as_power, columns_of
from fitsheet.results.design import Design, DesignTerm


def evaluated_at(design: Design) -> list[str | None]:
    """For each column under an interaction, say at what value of its partners it applies."""
    places: list[str | None] = [None] * len(design.names)
    interactions = [set(term.factors) for term in design.terms if len(term.factors) > 1]
    for term in design.terms:
        own = set(term.factors)
        partners = {factor for other in interactions if other > own for factor in other - own}
        ordered = sorted(partners, key=design.model.formula.factors.index)
        for j in term.columns if partners else ():
            places[j] = ", ".join(dict.fromkeys(_zero(design, factor) for factor in ordered))
    return places


def depends_on_origin(design: Design, term: DesignTerm) -> bool:
    """A term's type II test keeps its own higher powers, and so asks about the slope at zero."""
    if len(design.terms) == len(design.predictors) == len(design.model.formula.factors):
        return False  # No variable has two forms.
    own = dict(map(as_power, term.factors))
    for other in design.terms:
        theirs = dict(map(as_power, other.factors))
        raised = [base for base, power in own.items() if theirs.get(base, 0) > power > 0]
        if own.keys() <= theirs.keys() and not all(map(_is_centred, raised)):
            return True
    return False


def _zero(design: Design, factor: Node) -> str:
    base = as_power(factor)[0]
    column = design.predictors[columns_of(base)[0]]
    if column.levels:
        return f"{column.label} = {column.levels[0]}"
    if _is_centred(base):
        return f"mean {design.label_of(base.children()[0])}"
    return f"{design.label_of(base)} = 0"


def _is_centred(node: Node) -> bool:
    return isinstance(node, Call) and node.function in ("center", "scale")
