"""Values in a `where` that no row has. A file may lack one, or the config may have it wrong."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from fitsheet.arrays import Integers
from fitsheet.config.conditions import split_comparison
from fitsheet.config.fields import Where
from fitsheet.errors import DataError
from fitsheet.load.convert import Body
from fitsheet.load.grid import Suspicion
from fitsheet.notation import listing
from fitsheet.shape.select import Choice, choose
from fitsheet.shape.strays import near_misses

_NAMED = 6


def passed_over(
    body: Body, key: str, where: Where, choice: Choice, at_stake: Callable[[Integers], Integers]
) -> Iterator[Suspicion]:
    """Yield the rows that a list drops, if it names a value in vain: one of theirs may be meant."""
    for typed, absent in choice.unmatched.items():
        name, rows = body.table.header.resolve(typed), body.layout.rows
        rest = tuple(text for text in where[typed] if text not in choice.listed[typed])
        for column, wanted in {**where, typed: rest}.items():
            with suppress(DataError):  # Rows that are left out need not be readable.
                rows = choose(body, {column: wanted}, rows).rows if wanted else rows
        if len(rows := at_stake(rows)):
            held = [text[:40] for text in body.cells[name].take(rows).distinct()[0]]
            barred = [f"'!= {text}'" if text else "'!= \"\"'" for text in held]
            yield Suspicion(
                rows,
                f"{name} holds {_quoted(held)}, which “{key}” does not choose, while it finds no "
                f"row for {_quoted(absent)}. Correct the list or, if that is meant, add "
                f"{listing(barred, _NAMED)} to it.",
            )


def let_through(body: Body, key: str, where: Where, choice: Choice) -> Iterator[Suspicion]:
    """Yield the rows that a `!=` keeps, if it turns none away and nearly spells their label."""
    for typed, wanted in where.items():
        if choice.listed.get(typed):
            continue  # The rows that it keeps are asked for by name.
        name, rows = body.table.header.resolve(typed), body.layout.rows
        for operator, value in filter(None, map(split_comparison, wanted)):
            if operator != "!=" or not len(choice.rows):
                continue
            texts, codes = body.cells[name].take(choice.rows).distinct()
            near = near_misses(value, 0, texts, [1] * len(texts))
            if near and not len(choose(body, {name: (f"== {value}",)}, rows).rows):
                yield Suspicion(
                    choice.rows[np.isin(codes, near)],
                    f"{name} holds {_quoted([texts[k] for k in near])}, which “{key}” chooses, "
                    f"while it finds no “{value}” to leave out. Correct it or, if that is meant, "
                    "list the values to choose.",
                )


def _quoted(texts: list[str]) -> str:
    return listing((f"“{text}”" if text else "nothing" for text in texts), _NAMED)
