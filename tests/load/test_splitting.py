"""Lines to cells, against the standard library's reader."""

import csv
import io
import random

import numpy as np
import pyarrow as pa
import pytest

from fitsheet.config.specs import TableSpec
from fitsheet.load.delimited import DelimitedText
from fitsheet.load.numbers import read_numbers
from fitsheet.load.sheet import BLOCK_ROWS, Cells
from support import LINE, X, Y, estimates, fit_text, near

CELLS = ["", "1.5", "µg", "a,b", "x;y", "1§2", "°¦", '5" disc', '"', '""', "a\tb", "two words"]


@pytest.mark.parametrize("delimiter", ",;\t§→")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("ending", "last"), [("\n", "\n"), ("\r\n", "\r\n"), ("\n", "")])
def test_ragged_and_quoted_rows_are_read_as_they_were_written(delimiter, quoting, ending, last):
    draw, file = random.Random(1), io.StringIO()
    rows = [draw.choices(CELLS, k=draw.randint(1, 5)) for _ in range(200)]
    csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(rows)
    text = file.getvalue().removesuffix(ending) + last
    block = DelimitedText(text.encode(), TableSpec()).block(range(1, 201), range(5), delimiter, 5)
    read = zip(*(block.columns[j].text.to_pylist() for j in range(5)), strict=True)
    assert block.widths.tolist() == list(map(len, rows))
    assert list(map(list, read)) == [row + [""] * (5 - len(row)) for row in rows]


def test_a_last_line_without_a_break_is_read_beside_a_cell_of_two_lines():
    notes = ['"first,\nsecond"', "", "", "", '"last"']
    rows = [f"{x},{y},{note}" for x, y, note in zip(X, Y, notes, strict=True)]
    assert estimates(fit_text("\n".join(["x,y,note", *rows]))) == near(LINE)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("", np.nan), ("n.d.", np.nan), ("<5", np.nan), ("1:30", np.nan), (" 7. ", 7), ("−2", -2)],
)
@pytest.mark.parametrize("place", [0, 5_000, -1])
def test_one_odd_cell_leaves_the_rest_of_a_long_column_as_it_is(cell, expected, place):
    values = np.arange(10_000) / 4
    texts = [str(value).replace(".", ",") for value in values.tolist()]
    texts[place], values[place] = cell, expected
    np.testing.assert_array_equal(read_numbers(Cells(pa.chunked_array([texts]))), values)


@pytest.mark.parametrize("label", ["Mean", "MEAN ", "Mean\N{NO-BREAK SPACE}(all)", "Moyenne"])
def test_a_summary_is_found_among_thousands_of_rows_that_look_like_one(label):
    size = 2 * BLOCK_ROWS + 464
    rows = [f"S-{k},{'Std' if k % 3 else 'QC'},{k % 5},{k % 3}" for k in range(size)]
    text = "\n".join(["Name,Type,x,y", *rows, f"{label},,2.0,1.0\n"])
    assert fit_text(text).model.n == size
