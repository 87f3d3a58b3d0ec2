"""The words in figures are drawn at the end of each page, out of turn."""

import pytest

from fitsheet.verify.words import Words

BODY = ["A paragraph on the first page.", "A paragraph on the second page."]
FOOTERS = ["page 1 of 2", "page 2 of 2"]


def crossed(first, second, *, counted=True):
    pages = [f"{BODY[0]} {first} {FOOTERS[0]}", f"{BODY[1]} {second} {FOOTERS[1]}"]
    record = {"blocks": [*BODY, "ABS", "PLA", "PLA-1"], "footers": FOOTERS, "repeated": []}
    words = Words(pages, record | ({"drawn": 3} if counted else {}))
    return words.missing, words.moved, list(words.left_over())


@pytest.mark.parametrize("counted", [True, False])
def test_a_label_is_not_taken_for_the_start_of_a_longer_one_overleaf(counted):
    assert crossed("ABS PLA", "PLA-1", counted=counted) == ([], [], [])


def test_a_changed_label_is_missed():
    assert crossed("ABS PLA", "PLA-2") == (["PLA-1"], [], [(1, "PLA-2")])
