"""Names in scripts that join or run from the right. The data are synthetic."""

import numpy as np
import pandas as pd

import fitsheet
from fitsheet.plots.backend import Recorder
from fitsheet.plots.draw import shortened_name
from support import in_process


def drawn(text):
    recorder = Recorder(100, 20)
    recorder.draw_label(0, 0, text, 0, "#000000")
    return "".join(recorder.pdf)


def test_a_hebrew_name_is_drawn_from_the_right():
    # A glyph's outline starts with as many steps wherever it stands, so count those of the first.
    def first_steps(text):
        return drawn(text).split(" m ")[1].count(" ")

    assert first_steps("שי") == first_steps("י") != first_steps("ש")


def test_arabic_letters_join():
    assert drawn("بب").count(" c ") != 2 * drawn("ب").count(" c ")


def test_a_report_holds_with_signs_after_a_right_to_left_name():
    names = ["عينة (ب)-3", "(שי).", "plain"]
    table = pd.DataFrame({"g": names * 4, "y": np.arange(12) % 3 + np.sin(np.arange(12))})
    report = fitsheet.fit(table, "y ~ g", compare_levels=["g"]).write_pdf("report.pdf")
    assert in_process("verify", report) == 0


def test_a_long_difference_keeps_the_ends_of_both_names():
    long = "Supplier of reagents in the northern district"
    first, second = shortened_name(f"{long} A − {long} B", 200).split(" − ")
    assert (first[-1], second[-1]) == ("A", "B")
