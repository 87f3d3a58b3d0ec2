"""Frame -> Design."""

from dataclasses import fields

from fitsheet import limits
from fitsheet.design.coding import code_terms
from fitsheet.design.evaluate import evaluator_at, evaluator_of
from fitsheet.design.frame import require_rows
from fitsheet.errors import ModelError
from fitsheet.numerics import columns
from fitsheet.numerics.wide import as_float
from fitsheet.results.design import Design, Frame


def build_design(frame: Frame) -> Design:
    coding, centres = code_terms(frame.model.formula, frame.variables, frame.n), frame.centres
    require_rows(frame.n, len(coding.names), frame.left_out)
    matrix = coding.matrix(evaluator_of(frame))
    design = Design(
        **{field.name: getattr(frame, field.name) for field in fields(Frame)},
        matrix=matrix,
        names=coding.names,
        labels=coding.labels,
        terms=coding.terms,
        encode=lambda points: coding.matrix(evaluator_at(points, centres), matrix.scales).digits,
    )
    check_magnitudes(design, squared=design.root_weights is not None)
    return design


def check_magnitudes(design: Design, *, squared: bool) -> None:
    """The core has no limit, but what it finds is reported in floats, and some of it squared."""
    response = design.response.scale
    sizes = {f"values of {design.outcome.label}": as_float(response)}
    for label, scale in zip(design.labels, design.matrix.scales, strict=True):
        sizes[f"values of {label}"] = as_float(scale)
        sizes[f"coefficients of {label}"] = as_float(response, over=(scale,))
    if design.root_weights is not None:
        root = columns.largest(design.root_weights.high)
        sizes["weights"] = root * root
    most = limits.SQUARED_MAGNITUDE if squared else limits.MAGNITUDE
    for name, size in sizes.items():
        if not 1 / most <= size <= most:
            raise ModelError(
                f"The {name} are too {'large' if size > 1 else 'small'} to work with.",
                "Check the cells, or use units that bring the values nearer to 1.",
            )
