"""Tables and figures, under the built-in styles and under a lab's own."""

import io
import re
import subprocess
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import pytest
import tinyhtml5
from PIL import Image, ImageChops
from pypdf import PdfReader

import fitsheet
from fitsheet.config.look import Look
from fitsheet.errors import RenderError
from fitsheet.report import boxes
from fitsheet.report.pages import template
from fitsheet.report.pdf import write_pdf
from fitsheet.report.render import render
from fitsheet.report.tables import PageColumn, PageTable, pasteable
from support import LECTURE, fit_columns, near

STYLES = {
    "built-in": "",
    "monospaced": 'html { font-family: "DejaVu Sans Mono", monospace }',
    "wide": 'th, td { font: bold 13pt "Report Symbols"; letter-spacing: 1pt }',
}


def table_pdf(columns, css=""):
    markup = template("parts.html").module.table(PageTable("", columns), True)
    page = f'<html lang="en"><title>Table</title><body>{markup}'
    created = datetime(2020, 1, 1, tzinfo=UTC)
    return write_pdf(page, paper="A4", look=Look(stylesheet=css), created=created, figures={})


def edges(pdf):
    """Each word's left and right edge, as Poppler finds them."""
    done = subprocess.run(["pdftotext", "-bbox", "-", "-"], input=pdf, capture_output=True)
    found = re.findall(r'xMin="(.*?)" .*? xMax="(.*?)" .*?>(.*?)<', done.stdout.decode())
    return {word: (float(left), float(right)) for left, right, word in found}


def numbers(columns, rows):
    return [
        PageColumn(f"H{j}", [f"{j + 10}{k + 10}.{'5' * (1 + j % 4)}" for k in range(rows)])
        for j in range(columns)
    ]


@pytest.mark.parametrize("count", [7, 24])
@pytest.mark.parametrize("style", STYLES)
def test_each_number_is_under_its_heading_clear_of_the_next_and_on_the_page(style, count):
    columns = numbers(count, 15)
    words = edges(table_pdf(columns, STYLES[style]))
    ends = [words[column.heading][1] for column in columns]
    spans = [
        (start, *words[text], end)
        for start, end, column in zip([52, *ends], ends, columns, strict=False)
        for text in column.texts
    ]
    assert [s for s in spans if not (s[0] < s[1] and abs(s[2] - s[3]) < 1 and s[3] < 544)] == []


@pytest.mark.parametrize("style", ["built-in", "monospaced"])
def test_decimal_points_line_up(style):
    words = edges(table_pdf([PageColumn("b", ["1.5", "2.25", "3.0625"])], STYLES[style]))
    assert [words["1.5"][0], words["2.25"][0]] == near([words["3.0625"][0]] * 2, abs=0.3)


def test_a_table_that_cannot_be_made_to_fit_is_refused():
    with pytest.raises(RenderError, match="wider than the page"):
        table_pdf(numbers(12, 1), "td { font-size: 40pt !important }")


def test_every_number_has_a_cell_of_its_own_in_the_pdf():
    def tags(node):
        node = node.get_object()
        if isinstance(node, list):
            yield from (tag for child in node for tag in tags(child))
        elif isinstance(node, dict):
            yield node.get("/S")
            yield from tags(node["/K"]) if "/K" in node else ()

    tree = PdfReader(io.BytesIO(table_pdf(numbers(5, 20)))).root_object["/StructTreeRoot"]
    assert Counter(tags(tree))["/TD"] == 100


def test_columns_copied_from_the_html_are_numbers_that_add_up():
    y = [-12.5, -3.25, 0.116, 40, 256.1]
    path = fit_columns("y ~ x", {"x": [1e-7, 2e-7, 3e-7, 4e-7, 5e-7], "y": y}).write_html("a.html")
    root = tinyhtml5.parse(Path(path).read_text("utf-8"), namespace_html_elements=False)
    table = next(t for t in root.iter("table") if t.find(".//th").text == "Line")
    columns = {
        c[0].text: [cell.text for cell in c[1:]] for c in zip(*table.iter("tr"), strict=True)
    }
    cells = "|".join(columns["x"] + columns["Observed"])
    assert re.fullmatch(r"[-\d.e|]+", cells, re.ASCII)
    assert [sum(map(float, columns[name])) for name in ("x", "Observed")] == near([15e-7, 280.466])


@pytest.mark.parametrize(
    ("printed", "pasted"),
    [
        ("−1.20×10⁻⁵", "-1.20e-5"),
        ("3.1×10¹²", "3.1e12"),
        ("−4.0%", "-4.0%"),
        ("30,000", "30000"),
        ("5, 7, 7", "5, 7, 7"),
        ("< 10⁻³⁰⁰", "< 10⁻³⁰⁰"),
    ],
)
def test_only_a_number_is_respelled_for_a_spreadsheet(printed, pasted):
    assert pasteable(printed) == pasted


def first_page(css):
    pdf = render(fitsheet.fit(LECTURE, "y ~ x")._draft, Look(stylesheet=css), ["pdf"]).files["pdf"]
    words = ["pdftoppm", "-r", "50", "-l", "1", "-png", "-"]
    return Image.open(io.BytesIO(subprocess.run(words, input=pdf, capture_output=True).stdout))


def band(picture):
    """A mask of the pixels that have the colour of the main figure's inner band."""
    gap = ImageChops.difference(picture, Image.new("RGB", picture.size, "#b9d3e8"))
    return gap.convert("L").point(lambda level: level < 2)


@pytest.mark.parametrize(
    "css", ["body { background: white }", "figure, img { background: #ffe; opacity: 0.999 }"]
)
def test_a_background_does_not_cover_a_figure(css):
    assert band(first_page(css)).histogram()[1] > 3000


def test_a_figure_stays_inside_its_padding():
    picture = first_page("figure img { box-sizing: border-box; padding-left: 245pt }")
    left, right = (band(picture).crop((x, 0, x + 207, 585)).histogram()[1] for x in (0, 207))
    assert left < 100 < 500 < right


def test_a_figure_that_the_typesetter_hides_from_us_fails_the_pdf(monkeypatch):
    monkeypatch.setattr(boxes, "_outermost", lambda parent, tag: [])
    with pytest.raises(RenderError, match="version of WeasyPrint"):
        fitsheet.fit(LECTURE, "y ~ x").write_pdf("a.pdf")
