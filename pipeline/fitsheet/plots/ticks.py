"""Round numbers for axes and contours."""

import math

from fitsheet.notation import magnitude, short, to_place


def round_levels(low: float, high: float, most: float) -> list[float]:
    """Return at most `most` multiples of 1, 2 or 5 times a power of ten, within the limits."""
    rough = (high - low) / most
    power = magnitude(rough)
    unit = next(unit for unit in (1, 2, 5, 10) if unit * 10.0**power >= rough)
    step = unit * 10.0**power
    return [
        float(f"{k * unit}e{power}")
        for k in range(math.ceil(low / step), math.floor(high / step) + 1)
    ]


def linear_ticks(low: float, high: float, most: float) -> dict[float, str]:
    values = round_levels(low, high, most)
    if len(values) < 2:
        values = round_levels(low, high, 2 * most)
    size = magnitude(max(abs(low), abs(high)))
    place = magnitude(1.01 * (values[1] - values[0])) if len(values) > 1 else size - 2
    exponent = 0 if -4 < size < 6 else place if size - place <= 2 else size
    return {value: to_place(value, place, exponent) if value else "0" for value in values}


def log_ticks(low: float, high: float, most: int) -> dict[float, str]:
    decades = range(magnitude(low), magnitude(high) + 1)
    for units in ((1, 2, 5), (1, 3), (1,)):
        values = [
            v
            for power in decades
            for unit in units
            if low <= (v := float(f"{unit}e{power}")) <= high
        ]
        if len(values) <= most:
            break
    if len(values) < 2:
        return linear_ticks(low, high, most)
    return {
        value: short(value).removeprefix("1×") for value in values[:: math.ceil(len(values) / most)]
    }
