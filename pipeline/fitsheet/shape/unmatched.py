"""Values in a `where` that no row has. A file may lack one, or the config may have it wrong."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from fitsheet.arrays import Integers, Mask
from fitsheet.config.conditions import spellings_of, split_comparison
from fitsheet.config.fields import Where
from fitsheet.errors import DataError
from fitsheet.load.convert import Body
from fitsheet.load.grid import Suspicion
from fitsheet.notation import listing
from fitsheet.shape.select import Choice, choose
from fitsheet.shape.strays import near_misses

_NAMED = 6
_BETWEEN_VALUES = re.compile(r"(?i)[;|&+/\[\]{}'\"≠]|!=|(?<!\d),|,(?!\d)|\s(?:and|n?or|to)\s")


def passed_over(
    body: Body,
    key: str,
    where: Where,
    choice: Choice,
    at_stake: Callable[[Integers], Integers],
    doubted: Mask,
) -> Iterator[Suspicion]:
    """Yield the rows that a list drops, if it names a value in vain: one of theirs may be meant."""
    explained = {  # These have a warning of their own.
        value
        for name, rows in choice.misspelt.items()
        for value in mistyped(body, choice, name, rows[doubted[rows]])
    }
    lists = {
        typed: absent
        for typed, values in choice.unmatched.items()
        if (absent := [value for value in values if value not in explained])
    }
    repeats = {
        typed: twice
        for typed, values in choice.listed.items()
        if (twice := [value for value in values if where[typed].count(value) > 1])
    }
    lists = {typed: list[str]() for typed in repeats} | lists
    opened = {k: tuple(text for text in where[k] if text not in choice.listed[k]) for k in lists}
    dropped = {k: at_stake(_meeting(body, {**where, k: opened[k]})) for k in lists}
    if len(lists) > 1 and not any(map(len, dropped.values())):
        # Slips in two lists hide each other, where either would drop the rows by itself.
        rows = at_stake(_meeting(body, {**where, **opened}))
        dropped = {k: np.setdiff1d(rows, _meeting(body, {k: where[k]})) for k in lists}
    for typed, rows in dropped.items():
        if len(rows):
            name = body.table.header.resolve(typed)
            held = body.cells[name].take(rows).distinct()[0]
            if not lists[typed]:
                yield Suspicion(
                    rows,
                    f"{name} holds {quoted(held)}, which “{key}” does not choose, while it names "
                    f"{quoted(repeats[typed])} twice. Correct the list, or name each value once.",
                )
                continue
            missing, elsewhere = whereabouts(body, typed, lists[typed])
            finds = [f"no row for {quoted(missing)}"] * bool(missing)
            if elsewhere:
                finds.append(f"{quoted(elsewhere)} only in rows that another condition leaves out")
            way_out = barring(held) or "a condition on another column that leaves these lines out"
            yield Suspicion(
                rows,
                f"{name} holds {quoted(held)}, which “{key}” does not choose, while it finds "
                f"{', and '.join(finds)}. If that is a slip, correct the list. If this file "
                f"simply has no such rows, take {_all_of(lists[typed])} out of the list, or add "
                f"{way_out}.",
            )


def whereabouts(body: Body, typed: str, values: list[str]) -> tuple[list[str], list[str]]:
    """Part the values that no chosen row has: those that the file lacks, and those that it has."""
    missing = values
    with suppress(DataError):
        if len((alone := choose(body, {typed: tuple(values)}, body.layout.rows)).rows):
            missing = alone.unmatched.get(typed, [])
    return missing, [value for value in values if value not in missing]


def mistyped(body: Body, choice: Choice, name: str, rows: Integers) -> list[str]:
    """Return the config's values that find no row, and nearly spell the labels of these."""
    texts = body.cells[name].take(rows).distinct()[0]
    return [
        value
        for typed, values in (choice.unmatched if len(choice.rows) else choice.listed).items()
        if body.table.header.resolve(typed) == name
        for value in values
        if near_misses(value, 0, texts, [1] * len(texts))
    ]


def let_through(body: Body, key: str, where: Where, choice: Choice) -> Iterator[Suspicion]:
    """Yield the rows that a `!=` keeps, if it turns none away but seems to name their label."""
    for typed, wanted in where.items():
        name = body.table.header.resolve(typed)
        for operator, value in filter(None, map(split_comparison, wanted)):
            if operator != "!=" or not len(choice.rows):
                continue
            texts, codes = body.cells[name].take(choice.rows).distinct()
            if meant := _run_together(body, name, value, texts):
                mend = f"Give each value an entry of its own, as in '!= {texts[meant[0]][:40]}'."
            elif choice.listed.get(typed):
                continue  # The rows that it keeps are asked for by name.
            else:
                meant = near_misses(value, 0, texts, [1] * len(texts))
                mend = "Correct it or, if that is meant, list the values to choose."
            if meant and not len(_meeting(body, {name: (f"== {value}",)})):
                yield Suspicion(
                    choice.rows[np.isin(codes, meant)],
                    f"{name} holds {quoted([texts[k] for k in meant])}, which “{key}” chooses, "
                    f"while it finds no “{value}” to leave out. {mend}",
                )


def _run_together(body: Body, name: str, value: str, texts: list[str]) -> list[int]:
    """Return the positions of the texts that one entry names several of, as "B1, A3" does."""
    parts = list(filter(None, map(str.strip, _BETWEEN_VALUES.split(value))))
    # A bare space, comma, slash or sign may belong to one value, as in Matrix Blank, 2,5 and N/A.
    if len(parts) < 2 or not re.search(r"[\s,;]", value):
        parts = [word for part in parts for word in re.split(r"[\s,]+", part)]
        held = body.cells[name].distinct()[0] if parts != [value] else []
        if not all(spellings_of(part, held) for part in parts):
            return []
    return [k for part in parts for k in spellings_of(part, texts)]


def _meeting(body: Body, where: Where) -> Integers:
    rows = body.layout.rows
    for column, wanted in where.items():
        with suppress(DataError):  # Rows that are left out need not be readable.
            rows = choose(body, {column: wanted}, rows).rows if wanted else rows
    return rows


def barring(texts: Sequence[str]) -> str:
    """Return the entries that turn these labels away, or nothing if they are too many to print."""
    barred = (f"'!= {text[:40]}'" if text else "'!= \"\"'" for text in texts)
    return listing(barred, _NAMED) if len(texts) <= _NAMED else ""


def if_meant(texts: Sequence[str], key: str) -> str:
    entries = barring(texts)
    way_out = f"add {entries} to “{key}”" if entries else "record the rows under “exclude”"
    return f"or, if that is meant, {way_out}."


def _all_of(values: list[str]) -> str:
    return quoted(values) if len(values) <= _NAMED else "those values"


def quoted(texts: list[str]) -> str:
    return listing((f"“{text[:40]}”" if text else "nothing" for text in texts), _NAMED)
