"""Finding the table. The header is the line that holds the names that the config needs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from fitsheet import limits
from fitsheet.config.binding import BoundModel, bind_all, selecting_columns
from fitsheet.config.settings import Analysis
from fitsheet.errors import ColumnError, DataError, FormulaError
from fitsheet.formula.names import Header
from fitsheet.formula.syntax import FUNCTIONS, SYNONYMS
from fitsheet.load.delimited import SPACES
from fitsheet.load.numbers import looks_numeric
from fitsheet.load.sheet import Sheet
from fitsheet.notation import listing

_CANDIDATES = 300
_LOOK_AHEAD = 8
_COMMENT = re.compile(r"^\s*(?:#+|%|//|!)\s*")
_CALLS = re.compile(rf"\b(?:(?:np|numpy|math)\.\w+|{'|'.join((*FUNCTIONS, *SYNONYMS))}|Q)\s*\(")


@dataclass(frozen=True, slots=True, kw_only=True)
class Location:
    sheet: Sheet
    line: int
    delimiter: str | None
    header: Header
    models: dict[str, BoundModel]
    errors: dict[str, FormulaError]
    stop: int  # The first line past the table, at the latest.

    def row(self, line: int) -> list[str]:
        return self.sheet.row(line, self.delimiter)

    def __str__(self) -> str:
        return f"line {self.line}" + (f" of sheet {self.sheet.name!r}" if self.sheet.name else "")


def locate(sheets: Sequence[Sheet], analysis: Analysis) -> Location:
    """Return the one table that has the columns of the most models."""
    wanted = analysis.table.header_line
    tried = [found for sheet in sheets for found in _try(sheet, _likely(sheet, analysis), analysis)]
    if not any(found.models for found in tried):
        for sheet in sheets:
            tried += _try(
                sheet, sheet.search([r"\pL"])[:_CANDIDATES].tolist(), analysis, joined=True
            )
    if wanted and not any(found.line == wanted for found in tried):
        tried += [found for sheet in sheets for found in _try(sheet, [wanted], analysis)]
    pool = [found for found in tried if wanted in (None, found.line)]
    most = max((len(found.models) for found in pool), default=0)
    if not most:
        raise _not_found(pool, analysis)
    tables = [found for found in pool if len(found.models) == most]
    tables = [found for found in tables if _first_row(found)] or tables[:1]
    if len(tables) > 1:
        key = "sheet" if len({table.sheet.name for table in tables}) > 1 else "header_line"
        raise DataError(
            f"It is ambiguous which table is meant: the columns are on {listing(tables, 5)}.",
            f"Choose one with the `{key}` key.",
        )
    (table,) = tables
    later = (t.line for t in tried if t.sheet is table.sheet and t.line > table.line and t.models)
    return replace(table, stop=min(later, default=table.stop))


def _likely(sheet: Sheet, analysis: Analysis) -> list[int]:
    """Return lines that hold the start of each word of some formula, so that few need parsing."""
    lines: set[int] = set()
    for formula in {model.formula for model in analysis.models.values()}:
        words = re.findall(r"(?<![A-Za-z0-9.])[A-Za-z]{1,3}", _CALLS.sub("(", formula))
        starts = list(dict.fromkeys(words))[:4]
        found = sheet.search(starts)
        if len(found) > _CANDIDATES:
            lines.update(
                sheet.search([rf"(?:^|\PL){s}" for s in starts])[: 10 * _CANDIDATES].tolist()
            )
        lines.update(found[:_CANDIDATES].tolist())
    return sorted(lines)


def _try(
    sheet: Sheet, lines: Iterable[int], analysis: Analysis, *, joined: bool = False
) -> Iterator[Location]:
    """Yield the best reading of each line as a header, whether or not it has the columns."""
    for line in lines:
        readings = []
        for delimiter in sheet.delimiters:
            for cells in _spellings(sheet, line, delimiter, joined):
                readings.append(found := _bind(sheet, line, delimiter, Header(cells), analysis))
                aligned = not (delimiter or "").startswith(SPACES) or _fits_rows(found)
                if aligned and not found.errors:
                    readings = [found]
                    break
            else:
                continue
            break
        if readings:
            yield max(readings, key=lambda found: (len(found.models), _fits_rows(found)))


def _spellings(sheet: Sheet, line: int, delimiter: str | None, joined: bool) -> Iterator[list[str]]:
    cells = sheet.row(line, delimiter)
    if len(cells) > limits.COLUMNS:
        raise DataError(f"Line {line} has more than {limits.COLUMNS:,} columns.", "Remove some.")
    if not any(cells) or (len(cells) < 2 and delimiter not in (None, sheet.delimiters[-1])):
        return
    forms = [cells]
    if _COMMENT.match(cells[0]):
        first = _COMMENT.sub("", cells[0])
        spaced = (delimiter or "").startswith(SPACES)
        forms.append(cells[1:] if spaced and not first else [first, *cells[1:]])
    if delimiter == SPACES:  # "Time (s)" is one name.
        forms += [re.split(r" (?![(\[/])(?<!/ )", " ".join(form)) for form in forms]
    below = sheet.row(line + 1, delimiter) if joined else []
    if any(below) and not any(map(looks_numeric, below)):  # A name may run over two rows.
        forms.append([f"{a} {b}" for a, b in zip(cells, below + [""] * len(cells), strict=False)])
    yield from (form for k, form in enumerate(forms) if form not in forms[:k])


def _bind(
    sheet: Sheet, line: int, delimiter: str | None, header: Header, analysis: Analysis
) -> Location:
    try:
        bound = bind_all(analysis, header)
        for name in selecting_columns(analysis):
            header.resolve(name)
    except FormulaError as error:
        bound = dict.fromkeys(analysis.models, error)
    return Location(
        sheet=sheet,
        line=line,
        delimiter=delimiter,
        header=header,
        models={name: model for name, model in bound.items() if isinstance(model, BoundModel)},
        errors={name: error for name, error in bound.items() if isinstance(error, FormulaError)},
        stop=sheet.size + 1,
    )


def _first_row(table: Location) -> list[str]:
    """Return the first row under a header that holds a number, unless the header comes again."""
    for line in range(table.line + 1, min(table.line + _LOOK_AHEAD, table.sheet.size) + 1):
        cells = table.row(line)
        if sum(bool(table.header.matches(cell)) for cell in cells) > max(1, len(cells) // 2):
            break
        if any(map(looks_numeric, cells)) and len(cells) > (len(table.header.names) > 1):
            return cells
    return []


def _fits_rows(table: Location) -> bool:
    return len(_first_row(table)) == len(table.header.names)


def _not_found(tried: list[Location], analysis: Analysis) -> DataError:
    """Explain the failure at the line that looks most like the header."""
    if not tried:
        if line := analysis.table.header_line:
            return DataError(f"There is no header on line {line}.", "Correct `header_line`.")
        return DataError("It holds no table with column names.", "Add a header row.")
    typed = re.findall(r"[^\W\d]\w*", " ".join(m.formula for m in analysis.models.values()))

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
    return DataError(f"Header on {best}: {error}", hint)
