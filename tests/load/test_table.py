"""Files as instruments and people save them. Each gives the clean fit, or names its fault."""

import pytest

from fitsheet.errors import DataError, FitsheetError
from support import CLEAN, LINE, X, Y, estimates, fit_text, near, status

ROWS = CLEAN.removeprefix("x,y\n")
NAMED = "id,x,y\n" + "".join(f"S{x},{x},{y}\n" for x, y in zip(X, Y, strict=True))


def table(header, row):
    return (
        header
        + "\n"
        + "".join(
            row.format(x=x, y=y, yc=str(y).replace(".", ",")) + "\n"
            for x, y in zip(X, Y, strict=True)
        )
    )


SAME = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": table("x (°C);y (µm²)", "{x};{yc}").encode("cp1252"),
    "ctrl-z": CLEAN + "\x1a",
    "pipes": CLEAN.replace(",", " | "),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "quoted": table('"x","y"', '"{x}","{y}"'),
    "quoted commas": table("x,y", '{x},"{yc}"'),
    "spaces after commas": table("x, note, y", '{x}, "a, b", {y}'),
    "line break in a cell": table("x,note,y", '{x},"one\ntwo",{y}'),
    "ditto marks": table("x,y,note", '{x},{y},"'),
    "inch marks": table("x,size,y", '{x},5" pipe,{y}'),
    "trailing separator": table("x,y,T", "{x},{y},20,"),
    "trailing separator in the header": table("x,y,", "{x},{y}"),
    "stray remark": CLEAN.replace("6.2", "6.2,checked"),
    "preamble": "Run 7\nOperator,AB\nColumns: x, y\n\n" + CLEAN,
    "names in the preamble": "x,y\n\nData follow\n" + CLEAN,
    "commented header": "# made by hand\n# x y\n" + ROWS.replace(",", "  "),
    "commented header with commas": "#x,y\n" + ROWS,
    "index column called #": table("#  x  y", "{x} {x} {y}"),
    "aligned with units": table("x (mm)   y (N)", "  {x}.0     {y}"),
    "aligned with spaces in cells": table("Sample name   x    y", "Std {x}        {x}    {y}"),
    "rule under the header": "x   y\n--- ---\n" + ROWS.replace(",", "   "),
    "units row": "x,y\nmg/L,(AU)\n" + ROWS,
    "group titles above": "Inputs,Outputs\n" + CLEAN,
    "blank rows": CLEAN.replace("3,6.2\n", "\n3,6.2\n,\n") + "\n,\n  \n",
    "comment among rows": CLEAN.replace("3,6.2", "# lamp changed\n3,6.2"),
    "numbered with #": table("id,x,y", "#{x},{x},{y}"),
    "footer": CLEAN + "End of data\n",
    "key and value footer": CLEAN + "\nTemperature,25\nOperator,AB\n",
    "footer without a gap": CLEAN + "Operator,AB\n",
    "footer left of the numbers": table("id,note,x,y", "S{x},,{x},{y}")
    + ",,,\nOperator,AB,,\nHumidity,40,,\n",
    "short footer": NAMED + "\nTemperature,25\n",
    "units for other columns only": "x,y,T,p\n,,°C,bar\n" + ROWS,
    "names wrapped in their cells": '"x\n(mg/L)","y\n(AU)"\n' + ROWS,
    "another table below": CLEAN + "\nt,u\n1,5\n2,6\n",
    "a titled table below": NAMED + "\nRaw data,,\nwell,t,u\nA1,1,5\nA2,2,6\n",
    "a narrower table below": NAMED + "\nAudit trail\nstep,seconds\n1,5\n",
    "another section below": CLEAN + "[Raw]\nwell,signal\n1,5\n2,6\n",
    "another table above": "x,t\n1,5\n2,6\n\n" + CLEAN,
    "total": NAMED + "Total,15,30.1\n",
    "mean and sd": NAMED + "\nMean,3,6.02\nSD,1.58,3.15\nn,5,5\n",
    "min and max": NAMED + "Min,1,2.1\nMax,5,10.1\n",
    "label in a number column": CLEAN + "Average:,6.02\nSlope,1.99\nR²,0.997\n",
    "label on the right": table("x,y,id", "{x},{y},S{x}") + "3,6.02,Mittelwert\n",
    "subtotals": NAMED.replace("S3", "A Average,1.5,3\nS3") + "B Average,4,8.03\n",
    "samples called Min and Max": NAMED.replace("S1", "Min").replace("S5", "Max"),
    "an element called N": table("el,x,y", "N,{x},{y}"),
    "a fraction called Total": table("fraction,x,y", "Total,{x},{y}"),
    "a grade called Average": table("id,grade,x,y", "S{x},Good,{x},{y}").replace(
        "S3,Good", "S3,Average"
    ),
    "two columns of an unused name": table("u,x,u,y", "a,{x},b,{y}"),
    "exponents": table("x,y", "{x}E+00,{y}D+00"),
    "plus signs": table("x,y", "+{x},+{y}"),
    "full-width digits": CLEAN.replace("6.2", "６．２"),
    "units in cells": table("x,y", "{x} mg/L,{y}%"),
    "hand-typed mix of marks": table("x;y", "{x};{y}").replace("3.9", "3,9"),
}


@pytest.mark.parametrize("name", SAME)
def test_an_ordinary_file_gives_the_clean_result(name):
    result = fit_text(SAME[name])
    assert estimates(result) == near(LINE)
    assert result.model.n == 5
    assert status(result, "rows") == "pass"


def test_text_under_a_workbook_s_extension_is_text():
    assert estimates(fit_text(CLEAN.replace(",", "\t"), name="export.xls")) == near(LINE)


def test_an_unlabelled_row_that_equals_the_mean_is_data():
    assert fit_text(NAMED + ",3,6.02\n").model.n == 6


def test_skipped_rows_are_listed_and_units_label_the_report():
    result = fit_text("Run 7\nid,x (mg/L),y\n,,AU\n" + NAMED.partition("\n")[2] + "Mean,3,6.02\n")
    (reading,) = result.report.readings
    assert reading.header_line == 2
    assert reading.delimiter == ","
    assert reading.decimal == "."
    assert reading.rows == 5
    assert [(s.first_line, s.reason) for s in reading.skipped] == [
        (3, "units"),
        (9, "summary row (Mean)"),
    ]
    assert result.model.variables == {"y": "AU", "x": "mg/L"}
    assert result.model.observations.line.tolist() == [4, 5, 6, 7, 8]


def test_a_name_may_run_over_two_rows():
    assert estimates(
        fit_text("Dilution,Peak\nfactor,area\n" + ROWS, "Peak area ~ Dilution factor")
    ) == near(LINE)


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "NA",
        "n/a",
        "-",
        "#DIV/0!",
        "#N/A",
        "NaN",
        "inf",
        "<LOD",
        "< 0.05",
        ">ULOQ",
        "n.d.",
        "N.D.",
        "BDL",
    ],
)
@pytest.mark.parametrize("first", [True, False])
def test_a_cell_without_a_value_leaves_its_row_out_with_a_warning(cell, first):
    result = fit_text(f"x,y\n6,{cell}\n{ROWS}" if first else f"{CLEAN}6,{cell}\n")
    (gone,) = result.model.excluded
    assert estimates(result) == near(LINE)
    assert result.verdict == "warn"
    assert gone.line == (2 if first else 7)
    assert (cell or "empty") in gone.reason


@pytest.mark.parametrize("line", ["#S6,6,30", "S6;6;30", "S6,,"])
def test_a_row_that_may_have_been_data_never_goes_silently(line):
    result = fit_text(NAMED.replace("S3", f"{line}\nS3"))
    assert estimates(result) == near(LINE)
    assert status(result, "rows") == "warn"


@pytest.mark.parametrize("row", ["S6,not run,,", "S6,weak,n.d.,<LOD"])
def test_a_sample_without_numbers_after_a_blank_line_does_not_end_the_table(row):
    result = fit_text(table("id,note,x,y", "S{x},ok,{x},{y}").replace("S3", f"\n{row}\nS3"))
    assert estimates(result) == near(LINE)
    assert [gone.line for gone in result.model.excluded] == [5]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("unit", ["µg", "°C", "m²", "Å", "‰", "±é", "–"])
def test_a_unit_survives_each_encoding(unit, encoding):
    assert (
        fit_text(CLEAN.replace("y", f"y ({unit}s)").encode(encoding)).model.response_unit
        == f"{unit}s"
    )


def test_a_typographic_minus_is_not_taken_for_cp1252():
    assert estimates(fit_text(table("x,y", "−{x},−{y}"))) == near([-LINE[0], LINE[1]])


def test_where_forgives_case_spaces_and_a_full_stop():
    content = (
        table("Type,x,y", "Std,{x},{y}").replace("Std,2", " STD ,2").replace("Std,4", "Std.,4")
    )
    assert fit_text(content, where={"Type": "Std"}).model.n == 5


def test_the_missing_key_adds_words_and_codes():
    result = fit_text(CLEAN + "6,Undetermined\n7,-999.0\n", missing=["undetermined", "-999"])
    assert estimates(result) == near(LINE)
    assert [row.line for row in result.model.excluded] == [7, 8]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows of data"),
        ("1,2\n3,4\n", "no table with column names|no column"),
        (
            CLEAN.replace("3,6.2", "about 3,6.2"),
            "Line 4: 'x' holds 'about 3', which is not a number",
        ),
        (CLEAN.replace("10.1", "10.1 mg"), "Line 6: 'y' holds '10.1 mg'"),
        (CLEAN + "\n6,12 mg\n", "Line 8: 'y' holds '12 mg'"),
        (CLEAN.encode("utf-16-le"), "`encoding` key"),
        (CLEAN.replace("6.2", "6.2.1"), "Line 4"),
        (CLEAN.replace("6.2", "0x10"), "Line 4"),
        ("x,y\n5 ng,1\n5 µg,2\n5 mg,3\n", "different units: 'ng' on line 2 and 'µg' on line 3"),
        (
            "Donor A,1,2\nDonor B,3,4\n",
            "^data.csv: No line holds the formula's column names. Add a header row. Its rows",
        ),
        (table("x,y", "{x}mg,{y}"), "holds '1mg', which is not a number"),
        ("x\ty\n1\t1,250\n2\t2,500\n3\t3,750\n", "Line 2: '1,250'.*ambiguous.*decimal"),
        ("x;y\n1;980\n2;1.250\n3;2.500\n", "ambiguous"),
        (table("x,y", "{x},{yc}"), "Line 2 has 3 cells but the header has 2"),
        (table("x,y,note", "{x},{y},ok").replace("10.1", "1,010.1"), "Line 6 has 4 cells"),
        (table("x\ty", "{x}\t{x}\t{y}"), "3 cells but the header has 2"),
        ("x t y\n1 20 2.1\n2 3.9 \n3 20 6.2\n".replace("x t y", "x y t"), "Line 3 has 2 cells"),
        (table("x,y,y", "{x},{y},1"), "'y' matches 2 columns"),
        (CLEAN + "\n" + CLEAN, "ambiguous which table.*line 1 and line 8.*header_line"),
        (CLEAN.replace("x,", "xx,"), "no column 'x'. Did you mean 'xx'"),
        (b"PK\x03\x04 broken", "damaged"),
        (bytes(range(256)), "encoding"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_with_its_cause(content, message):
    with pytest.raises(DataError, match=message):
        fit_text(content)


def test_keys_settle_what_the_file_cannot():
    thousands = "x\ty\n1\t1,250\n2\t2,500\n3\t3,750\n"
    assert [estimates(fit_text(thousands, decimal=mark))[1] for mark in ".,"] == [1250, 1.25]
    assert estimates(fit_text("x,y\n1,1\n2,5\n3,2\n\n" + CLEAN, header_line=6)) == near(LINE)
    assert fit_text(CLEAN + "\nx,y\n1,1\n2,5\n", header_line=1).model.n == 5
    assert estimates(fit_text(CLEAN.replace(",", ":"), delimiter=":")) == near(LINE)
    polish = CLEAN.replace("y", "Obciążenie").encode("cp1250")
    assert estimates(fit_text(polish, "Obciążenie ~ x", encoding="cp1250")) == near(LINE)
    with pytest.raises(DataError, match="`encoding` key"):
        fit_text(polish, "Obciążenie ~ x")
    with pytest.raises(DataError, match="config says `decimal"):
        fit_text(CLEAN, decimal=",")


@pytest.mark.parametrize(
    "rows",
    [
        "1;1.000,0|2;2.000|3;3.000",
        "1;1 000|2;2\u00a0000|3;3'000",
        "1,0;1.000|2,0;2.000|3,0;3.000",
        "1.0;1,000|2.0;2,000|3.0;3,000",
        "1;1,000.0|2;2,000|3;3000",
        "−1;−1000|2;2000|3;3000",
    ],
)
def test_thousands_marks_are_settled_by_the_file_s_evidence(rows):
    assert estimates(fit_text("x;y\n" + rows.replace("|", "\n"))) == [0, 1000]


def test_evidence_may_come_from_a_column_that_the_model_does_not_use():
    assert estimates(fit_text("x\ty\tT\n1\t1,250\t20,5\n2\t2,500\t20,5\n3\t3,750\t20,5\n")) == [
        0,
        1.25,
    ]


@pytest.mark.parametrize(
    ("stamps", "unit", "step"),
    [
        ("2024-01-30|2024-01-31|2024-02-01|2024-02-02|2024-02-03", "days", 1),
        ("30/01/2024|31/01/2024|01/02/2024|02/02/2024|03/02/2024", "days", 1),
        ("1/30/24|1/31/24|2/1/24|2/2/24|2/3/24", "days", 1),
        ("01.02.2024|02.02.2024|03.02.2024|04.02.2024|05.02.2024", "days", 1),
        ("30 Jan 2024|31-Jan-24|Feb 1, 2024|2 February 2024|2024/02/03", "days", 1),
        (
            "2024-03-31T00:00Z|2024-03-31 "
            "02:00+01:00|2024-03-31T04:00:00+0200|2024-03-30T22:00-05:00|2024-03-31 04:00 UTC",
            "h",
            1,
        ),
        (
            "05/18/2020 11:00:00 AM|05/18/2020 11:30:00 AM|05/18/2020 12:00:00 PM|05/18/2020 "
            "12:30:00 PM|05/18/2020 1:00:00 PM",
            "h",
            0.5,
        ),
        ("09:00|09:15|09:30|09:45|10:00", "h", 0.25),
    ],
)
def test_dates_become_elapsed_time_with_origin_and_unit(stamps, unit, step):
    result = fit_text(
        "t;y\n" + "".join(f"{t};{y}\n" for t, y in zip(stamps.split("|"), Y, strict=True)), "y ~ t"
    )
    assert estimates(result) == near([2.04, 1.99 / step])
    assert result.model.variables["t"].startswith(f"{unit} since ")


def test_day_and_month_are_never_guessed():
    content = "t,y\n" + "".join(f"0{x}/02/2024,{y}\n" for x, y in zip(X, Y, strict=True))
    with pytest.raises(DataError, match=r"ambiguous.*date_order"):
        fit_text(content, "y ~ t")
    result = fit_text(
        content, "y ~ t", date_order="dmy", units={"t": "h"}, predict=[{"t": "2024-02-03"}]
    )
    assert estimates(result)[1] == near(1.99 / 24)
    assert result.model.predictions[0].fit == near(6.02)


MIXED = (
    "Type,Lot,x,y\n"
    + "".join(f"Std,010,{x},{y}\n" for x, y in zip(X, Y, strict=True))
    + "Sample,10,?!,junk\nQC,1.10,9,1\n"
)


@pytest.mark.parametrize(
    "where",
    [
        {"Type": "Std"},
        {"type": ["std", "Blank", "!= QC", "!= Sample"]},
        {"Lot": "010"},
        {"x": ["> 0", "<= 5"]},
        {"Type": ["!= Sample", "!= QC"]},
        {"x": [1, 2, 3, 4, 5]},
    ],
)
def test_where_applies_before_cells_are_judged(where):
    result = fit_text(MIXED, where=where)
    assert estimates(result) == near(LINE)
    assert result.report.readings[0].filtered == 2
    assert result.verdict == "pass"


def test_where_that_leaves_nothing_suggests_a_value():
    with pytest.raises(DataError, match=r"never 'Stdd'. Did you mean 'Std'"):
        fit_text(MIXED, where={"Type": "Stdd"})


def test_exclusions_are_recorded_and_shown_both_ways():
    result = fit_text(
        CLEAN + "6,30\n7,bubble\n", exclude=[{"line": [7, 8], "reason": "air bubble"}]
    )
    assert estimates(result) == near(LINE)
    assert result.verdict == "pass"
    assert [(row.line, row.reason) for row in result.model.excluded] == [
        (7, "air bubble"),
        (8, "air bubble"),
    ]
    assert result.model.with_excluded_rows.n == 6
    assert "With the excluded rows" in repr(result)
    with pytest.raises(DataError, match=r"line 70, where there is no row"):
        fit_text(CLEAN, exclude=[{"line": 70, "reason": "typo"}])
    with pytest.raises(FitsheetError, match="'reason' is missing"):
        fit_text(CLEAN, exclude=[{"line": 2}])


def test_levels_set_the_reference_and_catch_strays():
    content = "g,y\nL,1\nL,3\nM,5\nM,7\nH,11\nH,13\n"
    result = fit_text(content, "y ~ g", levels={"g": ["L", "M", "H"]})
    assert [(c.term, c.estimate) for c in result.coefficients] == [
        ("Intercept", 2),
        ("g[T.M]", 4),
        ("g[T.H]", 10),
    ]
    with pytest.raises(DataError, match=r"Line 6.*'H', which is not among"):
        fit_text(content, "y ~ g", levels={"g": ["L", "M"]})
    with pytest.raises(DataError, match=r"Line 8.*'failed'"):
        fit_text(content + "H,failed\n", "y ~ g")


def test_words_that_mean_no_number_can_still_be_levels():
    result = fit_text("g,y\nNone,1\nNone,3\nNa,5\nNa,7\n-,11\n-,13\nK,2\n", "y ~ g")
    assert [c.term for c in result.coefficients] == ["Intercept", "g[T.K]", "g[T.Na]", "g[T.None]"]
    with pytest.raises(DataError, match="ambiguous whether"):
        fit_text("g,y\nwild,1\nWild,3\nmutant,5\nmutant,7\n", "y ~ g")


def test_groups_are_fitted_apart_and_one_that_fails_costs_only_itself():
    rows = "".join(f"Co,{x},{y}\nCO,{x},{2 * y}\n" for x, y in zip(X, Y, strict=True))
    result = fit_text(f"el,x,y\n{rows}Zn,1,1\n", group_by="el")
    assert {m.group["el"]: m.coefficients[1].estimate for m in result.models} == near(
        {"Co": 1.99, "CO": 3.98}
    )
    assert [f.group for f in result.report.failures] == [{"el": "Zn"}]
    assert result.verdict == "fail"
