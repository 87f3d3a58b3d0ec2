"""The tables of tests on terms."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fitsheet.families.matrix.result import Anova
from fitsheet.notation import fixed, listing
from fitsheet.report.estimates import whole
from fitsheet.report.tables import PageColumn, PageTable, Rows, label
from fitsheet.report.unabridged import most
from fitsheet.results.model import ModelResult

_TERMS_IN_FULL = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Wording:
    """What a family calls the parts of its tests."""

    title: str
    sum: str
    type2: str
    statistic: str = ""  # Empty where the sum is itself the statistic.


def anova_tables(model: ModelResult, at: str, words: Wording) -> Iterator[PageTable]:
    anova: Anova = model.anova
    left_out = _left_out(model.dropped_terms)

    def tests(rows: Rows, heading: str) -> list[PageColumn]:
        middle = [rows.number(words.statistic, "statistic", fixed)] if words.statistic else []
        return [
            rows.alike(heading, "ss"),
            *middle,
            rows.p_values(),
        ]

    def start(rows: Rows, heading: str) -> list[PageColumn]:
        return [rows.text(heading, lambda test: test.label), rows.number("df", "df", whole)]

    if anova.overall:
        rows = Rows(f"{at}/anova/overall", anova.overall)
        names = rows.text("Source", lambda test: label(test.label))
        yield PageTable(words.title, [names, start(rows, "")[1], *tests(rows, words.sum)])
    if len(anova.type2) > 1:
        rows = Rows(f"{at}/anova/type2", anova.type2)
        in_order = (
            tests(Rows(f"{at}/anova/sequential", anova.sequential), "Sequential SS")
            if anova.sequential
            else []
        )
        note = "Type II tests a term after all others that do not contain it."
        note = f"Sequential tests add terms in the order shown. {note}" if in_order else note
        if shifty := [test.label for test in anova.type2 if test.depends_on_origin]:
            note += (
                f" For {listing(shifty)} it keeps the higher powers, so it depends on where zero "
                "lies; center(x) puts that at the mean."
            )
        first, last = start(rows, "Term"), tests(rows, words.type2)
        if words.statistic and len(rows.items) > most(_TERMS_IN_FULL) and _repeats_t_tests(model):
            first, last = first[:1], last[:1]
            note += (
                " Each term has 1 df, so its Type II F is its coefficient’s t², with the same p."
            )
        yield PageTable("Tests of terms", [*first, *in_order, *last], f"{note} {left_out}".strip())
    if anova.subsets:
        rows = Rows(f"{at}/anova/subsets", anova.subsets)
        yield PageTable(
            "Tests of terms together",
            [*start(rows, "Terms removed"), *tests(rows, words.sum)],
            left_out,
        )


def _left_out(dropped: Sequence[str]) -> str:
    if not dropped:
        return ""
    return (
        f"The model is first reduced by leaving out {listing(dropped, 5)}, which other terms "
        "determine. These tests are of that reduced model, so they credit the remaining terms with "
        "any effect of what was left out."
    )


def _repeats_t_tests(model: ModelResult) -> bool:
    """Interactions, categories and robust standard errors can each make the two differ."""
    t = {coefficient.term: coefficient.statistic for coefficient in model.coefficients}
    return all(
        test.df == 1
        and test.statistic
        and math.isclose(test.statistic, (t.get(test.term) or 0) ** 2)
        for test in model.anova.type2
    )
