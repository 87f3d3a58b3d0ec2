"""Rows with another delimiter, and lines inside quoted cells."""

import csv
import io
import itertools

import openpyxl
import pytest

from support import LINE, X, Y, estimates, fit_text, near, status

LATER = [("S6", "6.5", "13.1", "ok"), ("S7", "7.5", "NA", "ok"), ("S8", "8.5", "16.9", "")]
ROWS = [(f"S{x}", str(x), str(y), "ok") for x, y in zip(X, Y, strict=True)]
HEADER = ("id", "x", "y", "note")


def joined(rows, delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in rows)


TABLE = joined([HEADER, *ROWS])


def warned(result):
    return result.model.finding("rows").lines


@pytest.mark.parametrize("gap", ["", "\n", "\n[restart]\n"])
@pytest.mark.parametrize(("own", "other"), list(itertools.permutations(",;\t|", 2)))
def test_every_row_after_a_change_of_delimiter_is_named(own, other, gap):
    result = fit_text(joined([HEADER, *ROWS], own) + gap + joined(LATER, other))
    first = 7 + gap.count("\n")
    assert warned(result) == (first, first + 1, first + 2)


@pytest.mark.parametrize(
    "later",
    [
        joined(LATER, ";").replace(".", ","),
        joined(LATER, "\t").replace(".", ","),
        joined(LATER, " "),
        joined(LATER, ";").replace("\n", ",,,\n"),
        joined([[f'"{cell}"' for cell in row] for row in LATER], ";"),
        joined([(*row, "3") for row in LATER], ";"),
        joined(LATER, ";").replace(".5;", ".5 mg;"),
        joined([[f'"{",".join(row)}"'] for row in LATER]),
        joined([row[:3] for row in LATER], ";"),
    ],
)
@pytest.mark.parametrize("keys", [{}, {"where": {"note": "ok"}}, {"columns": {"z": "x * 2"}}])
def test_such_rows_are_counted_however_they_are_spelt_or_chosen(later, keys):
    result = fit_text(TABLE + later, **keys)
    assert estimates(result) == near(LINE)
    assert "3 rows were left out: lines 7–9" in result.model.finding("rows").message


def test_a_decimal_comma_does_not_make_new_groups():
    text = "g,y\na,1.1\na,1.3\nb,2.2\nb,2.5\na;1,2\nb;2,4\n"
    assert warned(fit_text(text, "y ~ g")) == (6, 7)


def test_rows_pasted_into_one_cell_of_a_sheet_are_named():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [HEADER, *ROWS, [], *([",".join(row)] for row in LATER)]:
        book.active.append(row)
    book.save(content)
    assert warned(fit_text(content.getvalue(), name="data.xlsx")) == (8, 9, 10)


@pytest.mark.parametrize("footer", ["Temperature 25", "Printed: March 3, 2024", "Operator,12"])
def test_a_footer_with_one_number_is_no_row(footer):
    text = f"g\ty\na\t1.1\na\t1.3\nb\t2.2\nb\t2.5\n\n{footer}\n"
    assert status(fit_text(text, "y ~ g"), "rows") == "pass"


def with_note(note, at=2, order=(0, 1, 2, 3), delimiter=","):
    rows, file = [list(row) for row in (HEADER, *ROWS)], io.StringIO()
    rows[at][3] = note
    csv.writer(file, delimiter=delimiter).writerows([row[j] for j in order] for row in rows)
    return file.getvalue()


@pytest.mark.parametrize("at", [1, 5])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 0, 1, 2), (0, 3, 1, 2), (1, 3, 2, 0)])
@pytest.mark.parametrize(
    "note", ["thawed\ntubes 2, 9, 4.4, twice", 'a, b, c, d\n5" e, f, g, h\n', "one, two\nthree"]
)
def test_prose_in_a_quoted_cell_is_no_row(note, order, at):
    result = fit_text(with_note(note, at, order))
    assert estimates(result) == near(LINE)
    assert status(result, "rows") == "pass"


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("at", [2, 5])
def test_a_quoted_line_that_could_be_a_row_is_named_and_not_fitted(delimiter, at):
    note = "before:\nS9,9,4.4,redone".replace(",", delimiter)
    result = fit_text(with_note(note, at, delimiter=delimiter))
    assert estimates(result) == near(LINE)
    assert warned(result) == (at + 2,)


def test_a_quoted_note_needs_no_name_in_the_header():
    text = with_note("thawed\ntubes 2, 9, 4.4, twice").replace(",note", "")
    assert estimates(fit_text(text)) == near(LINE)


def test_rows_between_a_stray_quote_and_an_inch_mark_are_named():
    text = TABLE.replace("2.1,ok", '2.1,"oops').replace("6.2,ok", '6.2,6"')
    assert warned(fit_text(text)) == (3, 4)


@pytest.mark.parametrize("keys", [{}, {"columns": {"z": "x * 2"}}])
@pytest.mark.parametrize(
    ("text", "line"), [(with_note("was\nS9,9,4.4,bad"), 4), (f"{TABLE}S6;6;12;ok\n", 7)]
)
def test_an_exclusion_ends_the_warning(text, line, keys):
    result = fit_text(text, exclude=[{"line": line, "reason": "not of this run"}], **keys)
    assert status(result, "rows") == "pass"


@pytest.mark.parametrize(
    "notes",
    [
        ['"oops', "ok", '6" tube', "ok", "ok"],
        ["ok", '"', '"', '"', "ok"],
        ['"', "ok", '"thawed\ntubes 2, 9, 4.4, twice"', "ok", "ok"],
    ],
)
def test_stray_quotes_and_ditto_marks_swallow_nothing(notes):
    result = fit_text(joined([HEADER, *((*r[:3], n) for r, n in zip(ROWS, notes, strict=True))]))
    assert estimates(result) == near(LINE)
    assert status(result, "rows") == "pass"
