import base64
import http.server
import io
import os
import re
import subprocess
import threading
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

import fitsheet
from fitsheet import notation
from fitsheet.cli.arguments import EXAMPLES
from fitsheet.config.look import Look
from fitsheet.report.render import render
from hard_cases import fit_case, hard_cases
from support import (
    CLEAN,
    LECTURE,
    X,
    Y,
    command,
    fit_columns,
    in_process,
    near,
    pdf_text,
    write,
    write_config,
)

CASES = {name: case for name, *case in hard_cases()}


def assert_well_laid_out(path):
    boxes = subprocess.run(
        ["pdftotext", "-bbox", path, "-"], capture_output=True, text=True, check=True
    ).stdout
    for page in boxes.split("<page ")[1:]:
        width, height = map(float, re.match(r'width="(.*?)" height="(.*?)"', page).groups())
        words = [
            (*map(float, box), text)
            for *box, text in re.findall(
                r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', page
            )
        ]
        words = [word for word in words if word[4].strip()]
        assert len(words) > 20
        margin = (width - 490) / 2 - 1
        assert [
            w
            for w in words
            if not (margin <= w[0] <= w[2] <= width - margin and 30 < w[1] < w[3] < height - 15)
        ] == []
        overlapping = [
            (a, b)
            for a, b in combinations(words, 2)
            if min(a[2], b[2]) - max(a[0], b[0]) > 1 and abs(a[1] + a[3] - b[1] - b[3]) < 8
        ]
        assert overlapping == []


@pytest.mark.parametrize("name", CASES)
def test_a_hard_report_keeps_its_text_apart_and_on_the_page_and_verifies(name):
    path = fit_case(*CASES[name]).write_pdf("report.pdf")
    assert_well_laid_out(path)
    assert in_process("verify", path) == 0


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_runs_as_it_is(name):
    assert in_process("init", "lab", "--example", name) == 0
    assert fitsheet.run(f"lab/{name}.yaml", out="out").exit_code == (
        name in ("calibration", "bioanalysis")
    )
    for path in Path("out").glob("*.pdf"):
        assert_well_laid_out(path)
    last = max(path for path in Path("out").rglob("*.pdf") if path.name != "index.pdf")
    assert in_process("verify", last) == 0


def test_page_one_answers_whether_to_accept():
    result = fitsheet.fit(LECTURE.rename(columns={"y": "y (mV)"}), "y ~ x", title="Lecture")
    reader = PdfReader(result.write_pdf("a.pdf"))
    first = pdf_text("a.pdf", "-l", "1")
    for text in (
        "Lecture",
        "Pass",
        "y = 0.0714286 + 0.839286 · x",
        "y in mV",
        "0.7734",
        "0.8683",
        "Std. error",
        result.report.id,
        f"page 1 of {len(reader.pages)}",
    ):
        assert text in first
    assert len(reader.pages) <= 3
    assert "Reviewed by" in pdf_text("a.pdf")
    assert reader.outline
    assert reader.root_object["/MarkInfo"]["/Marked"]
    assert reader.xmp_metadata.pdfaid_part == "3"


def test_the_main_figure_is_really_on_the_page():
    fitsheet.fit(LECTURE, "y ~ x").write_pdf("a.pdf")
    picture = subprocess.run(
        ["pdftoppm", "-r", "50", "-l", "1", "-png", "a.pdf"], capture_output=True, check=True
    ).stdout
    colours = Image.open(io.BytesIO(picture)).getcolors(10**6)
    assert sum(count for count, colour in colours if colour == near((185, 211, 232), abs=2)) > 3000


def test_names_are_printed_as_typed():
    names = ["cost_$_per_$", "<b>x", "=1+1", "浓度"]
    columns = {name: [(k + 2) ** j % 11 for j in range(9)] for k, name in enumerate(names)}
    result = fit_columns(
        "y ~ " + " + ".join(f"`{name}`" for name in names), columns | {"y": [*Y, *X[:4]]}
    )
    text = pdf_text(result.write_pdf("a.pdf"))
    assert all(f"Effect of {name}" in text for name in names)


def test_without_pango_html_and_json_still_work(tmp_path):
    write(
        "broken/weasyprint/__init__.py",
        "print('noise')\nraise OSError('cannot load library pango')",
    )
    write("data/a.csv", CLEAN)
    done = command(
        "run",
        write_config(),
        "--out",
        "out",
        env=os.environ | {"PYTHONPATH": str(tmp_path / "broken")},
    )
    assert done.returncode == 3
    assert done.stderr.count("apt-get install libpango") == 1
    assert "noise" not in done.stdout
    assert sorted(path.name for path in Path("out").glob("a.*")) == ["a.html", "a.json"]


def test_nothing_that_the_analysis_does_not_need_is_in_any_output(tmp_path):
    rows = "".join(f"SECRET{x},Std,{x},{y}\n" for x, y in zip(X, Y, strict=True))
    (
        write(
            "data/a.csv",
            f"Operator,SECRET\ndonor,Type,x,y\n{rows}SECRET,Other,77777,1\nEnd SECRET\n",
        ),
        write("data/b.csv", f"donor,Type,x,y\n{rows}"),
    )
    dataset = {
        "where": {"Type": "Std"},
        "exclude": [{"file": "data/b.csv", "line": 2, "reason": "ELSEWHERE"}],
    }
    fitsheet.run(write_config(str(tmp_path / "data"), dataset), out=tmp_path / "out")
    attached = PdfReader("out/a.pdf").attachments
    texts = [
        pdf_text("out/a.pdf"),
        *(c[0].decode() for c in attached.values()),
        *(p.read_text() for p in Path("out").glob("a.[hj]*")),
    ]
    assert not re.search(f"SECRET|donor|77777|ELSEWHERE|{tmp_path}", "".join(texts))
    assert not re.search(
        f"SECRET|{tmp_path}",
        pdf_text("out/index.pdf")
        + Path("out/index.html").read_text()
        + Path("out/summary.csv").read_text(),
    )
    assert attached["data.csv"][0].decode("utf-8-sig").split()[:2] == ["line,y,x", "3,2.1,1.0"]


def run_with_look(files, **report):
    write("data/a.csv", CLEAN)
    for name, content in files.items():
        write(f"look/{name}", content)
    return fitsheet.run(
        write_config(top={"report": {"templates": "look", **report}}), out="out", jobs=1
    )


def notes(html):
    return {"report.html": f'{{% extends "base.html" %}}{{% block notes %}}{html}{{% endblock %}}'}


def test_a_lab_s_own_name_logo_paper_and_blocks():
    Image.new("RGB", (300, 90), "teal").save("logo.png")
    files = notes("<p>Method SOP-12, {{ report.models[0].n }} points</p>") | {
        "extra.css": "h1 { color: teal }"
    }
    assert (
        run_with_look(
            files, laboratory="Trace Metals", author="QC desk", logo="logo.png", paper="Letter"
        ).exit_code
        == 0
    )
    page = PdfReader("out/a.pdf").pages[0]
    assert page.mediabox.width == 612
    assert page.mediabox.height == 792
    assert len(page.images) == 1
    assert all(
        text in pdf_text("out/a.pdf") for text in ("Trace Metals", "QC desk", "SOP-12, 5 points")
    )
    assert (
        base64.b64encode(Path("logo.png").read_bytes()).decode() in Path("out/a.html").read_text()
    )
    assert_well_laid_out("out/a.pdf")
    assert in_process("verify", "out/a.pdf") == 0


def test_a_logo_with_text_of_its_own_still_verifies():
    write(
        "logo.svg",
        '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><text y="20">Lab '
        "0042</text></svg>",
    )
    assert run_with_look({"extra.css": ""}, logo="logo.svg").exit_code == 0
    assert in_process("verify", "out/a.pdf") == 0


@pytest.mark.parametrize(
    "attempt",
    [
        '<img alt="a" src="{url}">',
        '<link rel="attachment" href="{file}">',
        "{{{{ report.__class__.__init__.__globals__ }}}}",
        "{{% if %}}",
    ],
)
def test_a_template_reaches_no_network_file_or_code_and_never_fails_silently(attempt):
    requests = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url, file = (
            f"http://127.0.0.1:{server.server_port}/a.png",
            write("private.txt", "SECRET").absolute().as_uri(),
        )
        result = run_with_look(notes(attempt.format(url=url, file=file)))
        server.shutdown()
    assert result.exit_code == 3
    assert requests == []
    assert not (Path("out/a.pdf").exists())
    assert "template" in result.files[0].error


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (notation.near_one(0.99996), "0.999960"),
        (notation.p_value(0.0), "< 10⁻³⁰⁰"),
        (notation.p_value(6.1e-19), "6.1×10⁻¹⁹"),
        (notation.supported(-1234.5678, 2.345), "−1234.57"),
        (notation.supported(1.23456e-12, 1.2e-14), "1.2346×10⁻¹²"),
        (notation.fixed(-0.001), "0.00"),
        (notation.short(2500.0), "2500"),
        (notation.lines([4, 9, 12, 13, 14]), "lines 4, 9 and 12–14"),
    ],
)
def test_numbers_are_written_for_a_reader(text, expected):
    assert text == expected


@given(st.floats(allow_nan=False, allow_infinity=False), st.floats(1e-300, 1e300))
def test_whatever_is_printed_is_a_rounding_of_its_value(value, error):
    for text in (
        notation.significant(value),
        notation.short(value),
        notation.supported(value, error),
        notation.fixed(value),
    ):
        assert notation.is_rounding(text, value)
    assert not (
        1e-300 < abs(value) < 1e300
        and notation.is_rounding(notation.significant(value * 1.01), value)
    )


def test_the_printed_equation_reproduces_the_fitted_values():
    x = [2000.0 + k for k in range(12)]
    result = fit_columns(
        "y ~ x + x^2", {"x": x, "y": [(k - 4.3) ** 2 + 0.1 * (-1) ** k for k in range(12)]}
    )
    a, b, c = (
        float("".join(text.split()).translate(notation.PLAIN).replace("×10", "e"))
        for text in result.model.equation_parts[1::2]
    )
    assert [a + b * v + c * v * v for v in x] == near(
        result.model.observations.fitted.tolist(), abs=0.01 * result.statistics["s_yx"]
    )


@pytest.mark.parametrize("name", ["huge", "scripts"])
def test_a_hard_report_in_a_lab_s_monospaced_font_keeps_its_text_apart_and_verifies(name):
    look = Look(stylesheet="html { font: 10pt monospace } body { background: white }")
    path = write("a.pdf", render(fit_case(*CASES[name])._draft, look, ["pdf"]).files["pdf"])
    assert_well_laid_out(path)
    assert in_process("verify", path) == 0
