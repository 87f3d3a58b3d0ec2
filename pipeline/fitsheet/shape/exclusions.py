"""`exclude`: from a config's lines and contents to the lines of one file."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from fitsheet import limits, origins
from fitsheet.arrays import Integers, Mask
from fitsheet.config.fields import Where
from fitsheet.config.specs import ExclusionSpec
from fitsheet.errors import DataError
from fitsheet.load.convert import Body
from fitsheet.load.layout import merged
from fitsheet.notation import lines as name_lines
from fitsheet.notation import listing, place
from fitsheet.results.data import Doubt, LeftOut, Skipped
from fitsheet.shape.select import choose
from fitsheet.shape.unmatched import whereabouts


def find_exclusions(body: Body) -> dict[int, LeftOut]:
    """Return the excluded lines. They hold data, or something that might be data."""
    if not body.spec.exclude:
        return {}
    layout = body.layout
    doubted = [k for s in layout.skipped if s.doubtful for k in _span(s)]
    rows = np.concatenate([layout.rows, *(suspicion.rows for suspicion in layout.suspicions)])
    rows = np.union1d(rows, np.flatnonzero(np.isin(body.lines, doubted)))
    found: dict[int, LeftOut] = {}
    for entry in body.spec.exclude:
        own = rows[_in_file(body.lines[rows], entry)]
        named = _named(np.union1d(body.lines[rows], doubted).astype(np.int64), entry)
        lines = _holding(body, entry.where, own, named) if entry.where else named
        for line in body.lines[own].tolist() if entry.is_whole_file else lines:
            words = place(line) if origins.current() else None
            found[line] = LeftOut(line, entry.reason, entry.by, place=words)
    return dict(sorted(found.items()))


def _in_file(lines: Integers, entry: ExclusionSpec) -> Mask:
    if not (known := origins.current()) or not entry.file:
        return np.ones(len(lines), bool)
    return np.array([one.file == entry.file for one in known.origins])[lines // known.stride]


def _named(lines: Integers, entry: ExclusionSpec) -> list[int]:
    """Return the rows on the entry's lines. Once stacked, a line holds several."""
    if not entry.line:
        return []
    known, lines = origins.current(), lines[_in_file(lines, entry)]
    numbers = lines % known.stride if known else lines
    found: list[int] = lines[np.isin(numbers, entry.line)].tolist()
    if known and known.origins[0].kind != "line":
        raise DataError(
            f"`exclude` names a line, but each row of this table is a {known.origins[0].kind}.",
            "Name it by its content, with `where`.",
        )
    if stray := sorted(set(entry.line) - set(numbers.tolist())):
        with origins.naming(None):
            raise DataError(
                f"`exclude` names {name_lines(stray)}{f' of {entry.file}' * bool(entry.file)}, "
                "where there is no row of data.",
                "Count lines as an editor or spreadsheet shows them.",
            )
    if known and not entry.where and len({known.find(k)[0].sheet for k in found}) > 1:
        raise DataError(
            f"`exclude` could mean {name_lines(found)}.", "Say which, by adding `where`."
        )
    return found


def _holding(body: Body, where: Where, rows: Integers, named: list[int]) -> list[int]:
    choice = choose(body, where, rows)
    lines: list[int] = body.lines[choice.rows].tolist()
    content = listing(f"{name}: {' or '.join(values)}" for name, values in where.items())
    stride = known.stride if (known := origins.current()) else limits.ROWS + 2
    both = sorted({*named} & {*lines})
    met = {k % stride for k in both}
    if wrong := [k for k in named if k % stride not in met]:
        raise DataError(
            f"`exclude` expects “{content}” on {name_lines(wrong)}, but it is "
            + (f"on {name_lines(lines)}." if lines else "nowhere in the table."),
            "The file may have changed. Check which row is meant, and correct the entry.",
        )
    if not lines:
        why, hint = choice.shortfall
        raise DataError(f"`exclude` finds no row with “{content}”: {why}.", hint)
    for name, absent in choice.unmatched.items():
        scopes = ("", " that meets the rest of the entry")
        for values, scope in zip(whereabouts(body, name, absent), scopes, strict=True):
            if values:
                message = (
                    f"“exclude” finds no row with “{name}: {' or '.join(values)}”{scope}, so a "
                    "row that is meant to stay out may be in use. Correct the list, or take that "
                    "out of it."
                )
                body.doubts.append(Doubt(message))
    return both or lines


def settle(skipped: Iterable[Skipped], excluded: Mapping[int, LeftOut]) -> tuple[Skipped, ...]:
    """A line whose exclusion is on record is no longer in doubt."""
    parts = []
    for item in skipped:
        if item.doubtful and any(line in excluded for line in _span(item)):
            parts += [
                replace(item, first_line=k, last_line=k, doubtful=k not in excluded)
                for k in _span(item)
            ]
        else:
            parts.append(item)
    return merged(parts)


def _span(item: Skipped) -> range:
    return range(item.first_line, item.last_line + 1)
