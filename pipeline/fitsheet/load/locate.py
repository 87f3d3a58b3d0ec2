"""Finding the table. The header is the line that holds the names that the config needs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fitsheet import limits
from fitsheet.config.binding import BoundModel
from fitsheet.config.conditions import level_key
from fitsheet.errors import ColumnError, DataError, FormulaError
from fitsheet.formula.names import Header, split_unit
from fitsheet.load.aligned import align, sample_rows
from fitsheet.load.delimited import SPACES, WIDE_SPACES, DelimitedText
from fitsheet.load.headers import group_names, one_row, two_rows
from fitsheet.load.numbers import looks_numeric
from fitsheet.load.quest import Needs, Quest
from fitsheet.load.sheet import Sheet
from fitsheet.load.summary_labels import promise_of
from fitsheet.notation import listing

_CANDIDATES = 300
_LOOK_AHEAD = 8


class NoTableError(DataError):
    """No table has the columns, or several have."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Location:
    sheet: Sheet
    line: int
    delimiter: str | None
    header: Header
    models: dict[str, BoundModel]
    errors: dict[str, FormulaError]
    needs: Needs
    serves: int
    stop: int  # The first line past the table, at the latest.
    two_rows: bool = False  # The names run on into the next line.
    asked_for: frozenset[tuple[int, str]] = frozenset()  # Columns and levels that `where` names.

    def row(self, line: int) -> list[str]:
        return self.sheet.row(line, self.delimiter)

    def __str__(self) -> str:
        return f"line {self.line}" + (f" of sheet {self.sheet.name!r}" if self.sheet.name else "")


def locate(sheets: Sequence[Sheet], quest: Quest) -> Location:
    """Return the one table that has the columns of the most models."""
    tried, tables = _candidates(sheets, quest)
    if len(tables) > 1:
        key = "sheet" if len({table.sheet.name for table in tables}) > 1 else "header_line"
        raise NoTableError(
            f"It is ambiguous which table is meant: the columns are on {listing(tables, 5)}.",
            f"Choose one with the `{key}` key.",
        )
    (table,) = tables
    later = [
        found.line
        for found in tried
        if found.sheet is table.sheet and found.line > table.line + table.two_rows and found.serves
        if found.header.names == table.header.names or (_first_row(found) and not _is_prose(found))
    ]
    return bounded(table, min(later, default=table.stop), quest)


def locate_all(sheets: Sequence[Sheet], quest: Quest) -> list[Location]:
    """Return every table that has the columns, in order. Each still runs to its sheet's end."""
    first = _candidates(sheets, quest)[1][0]
    lower = first.row(first.line) if first.two_rows else list(first.needs)
    words = [word for name in lower for word in re.findall("[A-Za-z]+", split_unit(name)[0])]
    tables: list[Location] = []
    for sheet in sheets:
        lines = {*_likely(sheet, quest), *sheet.search(words[:3]).tolist()[: limits.COLUMNS * 10]}
        tables += [
            found
            for found in _try(sheet, sorted(lines), quest, joined=first.two_rows)
            if found.serves >= first.serves and found.delimiter == first.delimiter
            if found.header.names == first.header.names or _first_row(found)
            if not _holds_statistics(found) and (not _is_prose(found) or _is_prose(first))
        ]
    return tables or [first]


def bounded(table: Location, stop: int, quest: Quest) -> Location:
    """Settle a table that ends before a line."""
    table = _aligned(replace(table, stop=stop), quest)
    asked_for = frozenset(
        (table.header.names.index(column), level_key(value))
        for name, values in quest.where.items()
        for column in table.header.matches(name)
        for value in values
    )
    return replace(table, asked_for=asked_for)


def _candidates(sheets: Sequence[Sheet], quest: Quest) -> tuple[list[Location], list[Location]]:
    """Return every line that was tried as the header, and the best."""
    wanted = quest.keys.header_line
    tried = [found for sheet in sheets for found in _try(sheet, _likely(sheet, quest), quest)]
    if not any(found.serves for found in tried):
        for sheet in sheets:
            tried += _try(sheet, sheet.search([r"\pL"])[:_CANDIDATES].tolist(), quest, joined=True)
    if wanted and not any(found.line == wanted for found in tried):
        tried += [found for sheet in sheets for found in _try(sheet, [wanted], quest)]
    pool = [found for found in tried if wanted in (None, found.line, found.line + found.two_rows)]
    most = max((found.serves for found in pool), default=0)
    if not most:
        raise NoTableError(str(_not_found(pool, quest)))
    tables = [found for found in pool if found.serves == most]
    tables = [found for found in tables if _first_row(found)] or tables[:1]
    for is_lesser in (_is_prose, _holds_statistics):
        tables = [found for found in tables if not is_lesser(found)] or tables
    return tried, tables


def _is_prose(table: Location) -> bool:
    """A remark such as "check x and y" holds the names too."""
    return (table.delimiter or "").startswith(SPACES) and not _fits_rows(table)


def _holds_statistics(table: Location) -> bool:
    """A grid of means and the like repeats the names of the table that it describes."""
    promise = promise_of(next(filter(None, _first_row(table)), ""))
    return bool(promise and not promise.common)


def _aligned(table: Location, quest: Quest) -> Location:
    """Read spaced text by position, where counting cells would put some under the wrong name."""
    text, names = table.sheet, table.header.names
    spaced = (table.delimiter or "").startswith(SPACES)
    if not spaced or not isinstance(text, DelimitedText) or table.two_rows:
        return table
    rows = sample_rows(text, table.line)
    split = r"\s{2,}" if table.delimiter == WIDE_SPACES else r"\s+"
    counted = all(len(re.split(split, row.strip())) == len(names) for row in rows)
    laid_out = "  " in text.line(table.line) or (
        not counted and any("  " in r.strip() for r in rows)
    )
    if not laid_out or not (sheet := align(text, table.line, rows)):
        return table
    # Where the count comes out, only a header as wide as its rows says anything by position.
    spans = sheet.names[-1] and sheet.filled[-1]
    if counted and (not spans or (all(sheet.names) and all(sheet.filled))):
        return table
    found = headed(sheet, table.line, WIDE_SPACES, sheet.names, quest)
    needed = {name for name, kinds in found.needs.items() if kinds}
    placed = all(sheet.filled[found.header.names.index(name)] for name in needed)
    same = (found.serves, found.errors.keys()) == (table.serves, table.errors.keys())
    return replace(found, stop=table.stop) if placed and same else table


def _likely(sheet: Sheet, quest: Quest) -> list[int]:
    """Return lines that hold the start of each word of some phrase, so that few need parsing."""
    lines: set[int] = set()
    for phrase in quest.phrases:
        words = re.findall(r"(?<![A-Za-z0-9.])[A-Za-z]{1,3}", phrase)
        starts = list(dict.fromkeys(words))[:4]
        found = sheet.search(starts)
        if len(found) > _CANDIDATES:
            lines.update(
                sheet.search([rf"(?:^|\PL){s}" for s in starts])[: 10 * _CANDIDATES].tolist()
            )
        lines.update(found[:_CANDIDATES].tolist())
    return sorted(lines)


def _try(
    sheet: Sheet, lines: Iterable[int], quest: Quest, *, joined: bool = False
) -> Iterator[Location]:
    """Yield the best reading of each line as a header, whether or not it has the columns."""
    for line in lines:
        readings, whole = [], list[Location]()
        for delimiter in sheet.delimiters:
            for cells, both in _spellings(sheet, line, delimiter, joined):
                found = replace(headed(sheet, line, delimiter, cells, quest), two_rows=both)
                readings.append(found)
                aligned = not (delimiter or "").startswith(SPACES) or _fits_rows(found)
                whole += [found] * (aligned and not found.errors)
                if whole and not quest.greedy:
                    break
            if whole:
                break
        if whole:
            yield max(whole, key=lambda found: len(found.needs))
        elif readings:
            most = max(found.serves for found in readings)
            best = [found for found in readings if found.serves == most]
            yield next(filter(_fits_rows, best), best[0])


def _spellings(
    sheet: Sheet, line: int, delimiter: str | None, joined: bool
) -> Iterator[tuple[list[str], bool]]:
    """Yield lists of names, and whether each takes in the next line."""
    cells = sheet.row(line, delimiter)
    if len(cells) > limits.COLUMNS:
        raise DataError(f"Line {line} has more than {limits.COLUMNS:,} columns.", "Remove some.")
    if not any(cells) or (len(cells) < 2 and delimiter not in (None, sheet.delimiters[-1])):
        return
    forms = dict.fromkeys(map(tuple, one_row(cells, delimiter)), False)
    below = sheet.row(line + 1, delimiter) if joined else []
    if any(below) and not any(map(looks_numeric, below)):
        forms = dict.fromkeys(map(tuple, two_rows(cells, below)), True) | forms
    yield from ((list(form), both) for form, both in sorted(forms.items(), key=lambda f: f[1]))


def headed(
    sheet: Sheet, line: int, delimiter: str | None, names: Sequence[str], quest: Quest
) -> Location:
    """Return the table that would stand under a line, if that held these names."""
    header = quest.header(tuple(names))
    demand = quest.demand(header)
    return Location(
        sheet=sheet,
        line=line,
        delimiter=delimiter,
        header=header,
        models=demand.models,
        errors=demand.errors,
        needs=demand.needs,
        serves=demand.serves,
        stop=sheet.size + 1,
    )


def _first_row(table: Location) -> list[str]:
    """Return the first row under a header that holds a number, unless the header comes again."""
    for line in range(
        table.line + 1 + table.two_rows, min(table.line + _LOOK_AHEAD, table.sheet.size) + 1
    ):
        cells = table.row(line)
        named = (bool(table.header.matches(cell)) for cell in cells)
        if len(cells) > 1 and sum(named) > max(1, len(cells) // 2):
            break
        if any(map(looks_numeric, cells)) and len(cells) > (len(table.header.names) > 1):
            return cells
    return []


def _fits_rows(table: Location) -> bool:
    return len(_first_row(table)) == len(table.header.names)


def _not_found(tried: list[Location], quest: Quest) -> DataError:
    """Explain the failure at the line that looks most like the header."""
    if not tried:
        if line := quest.keys.header_line:
            return DataError(f"There is no header on line {line}.", "Correct `header_line`.")
        return DataError("It holds no table with column names.", "Add a header row.")
    typed = re.findall(r"[^\W\d]\w*", " ".join(sorted(quest.phrases)))

    def promise(table: Location) -> tuple[bool, int, bool, int]:
        unreadable = any(not isinstance(error, ColumnError) for error in table.errors.values())
        named = sum(bool(name) and not looks_numeric(name) for name in table.header.names)
        hits = sum(bool(table.header.matches(word)) for word in typed[:50])
        return unreadable, hits, _fits_rows(table), named

    best = max(tried, key=promise)
    error = next(iter(best.errors.values()))
    if not any(promise(best)[:2]) and any(map(looks_numeric, best.header.names)):
        # Its cells are data, which an error in the index must not give away.
        return DataError("No line holds the formula's column names.", "Add a header row.")
    garbled = best.sheet.encoding and re.search("[^ -~]", "".join([*best.header.names, *typed]))
    hint = (
        "If letters look wrong, set the dataset's `encoding` key (cp1250, say)." if garbled else ""
    )
    return DataError(f"Header on {best}: {error}", _group_hint(best) or hint)


def _group_hint(table: Location) -> str:
    """Offer the names that the line above makes of repeated ones."""
    names = list(table.header.names)
    grouped = group_names(table.row(table.line - 1), names) if table.line > 1 else []
    told = [full for full, name in zip(grouped, names, strict=False) if names.count(name) > 1]
    if not all(told) or len(told) < 2 or len(set(told)) < len(told):
        return ""
    return f"Or put its group's name first, as in {listing(map(repr, told), 6)}."
