"""What is done for speed changes nothing in a PDF."""

import io
import re
from pathlib import Path

import pytest
import weasyprint
from pypdf import PdfReader

import fitsheet
from fitsheet.config.look import Look
from fitsheet.report.render import render
from support import LECTURE

OWN_FONT = 'html { font-family: "DejaVu Serif" }'
LISTING = '{% extends "base.html" %}{% block notes %}<ol><li>Signed</ol>{% endblock %}'


@pytest.fixture(scope="module")
def draft():
    table = LECTURE.assign(office=LECTURE.x)
    return fitsheet.fit(table, "y ~ office", predict=[{"office": 2}])._draft


def pdf_of(draft, **look):
    return render(draft, Look(**look), ["pdf"]).files["pdf"]


def test_our_pages_need_none_of_the_default_styles_that_are_left_out(draft, monkeypatch):
    quick = pdf_of(draft)
    monkeypatch.setattr("fitsheet.typesetting.defaults.PlainHTML", weasyprint.HTML)
    assert pdf_of(draft) == quick


def test_our_templates_have_no_list_or_note():
    folder = Path(__file__).parents[2] / "templates"
    pages = ("report.html", "base.html", "fit.html", "parts.html", "cover.html")
    text = "".join((folder / n).read_text("utf-8") for n in (*pages, "common.css", "print.css"))
    assert re.findall(r"<li\b|list-item|footnote|\bnote\(", text) == []


def test_a_list_in_a_labs_template_keeps_its_numbers(draft):
    reader = PdfReader(io.BytesIO(pdf_of(draft, template=LISTING)))
    assert "1. " in reader.pages[-1].extract_text().replace("\n", " ").rpartition("SHA-256")[2]


def test_packing_keeps_each_page_and_attachment(draft, monkeypatch):
    def contents():
        reader = PdfReader(io.BytesIO(pdf_of(draft)), strict=True)
        return [page.get_contents().get_data() for page in reader.pages], dict(reader.attachments)

    packed = contents()
    monkeypatch.setattr("fitsheet.typesetting.packing.pack", lambda *_: None)
    assert contents() == packed


@pytest.mark.parametrize("stylesheet", ["", OWN_FONT])
def test_no_glyph_stands_for_several_letters(draft, stylesheet):
    fonts = PdfReader(io.BytesIO(pdf_of(draft, stylesheet=stylesheet))).pages[0]["/Resources"]
    maps = b"".join(font["/ToUnicode"].get_data() for font in fonts["/Font"].values())
    assert re.findall(rb"> <(\w{8,})>", maps) == []
