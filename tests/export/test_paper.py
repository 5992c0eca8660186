"""The odds-ratio table in each of its formats, read back and compared with R."""

import io
import json
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from PIL import Image

import lrcore
from lrcore import phrases
from lrcore.charts.ratios import log_axis
from lrcore.cli import main
from lrcore.export.paper import FORMATS
from lrcore.export.paper.layout import Layout, with_interval
from lrcore.solvers.solve import Monitor
from tests.paper import PATIENTS, SURVEY, R, check_printed, study, word_rows
from tests.support import DATA

SVG = "{http://www.w3.org/2000/svg}"
AWKWARD = "=SUM(A1) & 50% <b>$x_1$ \\input{~} [a]\x07"


def excel_rows(content):
    rows = openpyxl.load_workbook(io.BytesIO(content))["Table"].iter_rows(min_row=2)
    return [[cell.value or "" for cell in row] for row in rows][:-3]


def html_rows(content):
    rows = BeautifulSoup(content, "html.parser")("tr")
    return [[cell.text for cell in row(["th", "td"])] for row in rows]


def latex_rows(content):
    text = content.decode().replace("--", "–").replace(r"\textless{}", "<")
    text = text.replace(r"\textgreater{}", ">")
    body = text[text.index(r"\endfoot") : text.index(r"\end{longtable}")]
    return [re.sub(r"\\[a-z]+|[{}]| \\\\$", "", line).split(" & ") for line in body.splitlines()]


READERS = {".docx": word_rows, ".xlsx": excel_rows, ".html": html_rows, ".tex": latex_rows}


def laid_out(fit):
    return Layout.of(fit, Monitor())


@pytest.fixture(scope="module")
def layout():
    return laid_out(study(**SURVEY))


@pytest.mark.parametrize("suffix", READERS)
def test_every_printed_figure_is_rs(layout, suffix):
    check_printed(READERS[suffix](FORMATS[suffix](layout)), R["survey"])


def test_each_format_has_the_title_the_notes_and_the_methods(layout):
    texts = [layout.title, " ".join(layout.notes), layout.methods]
    assert texts[0] == "Odds ratios of y = 1"
    assert "400 observations, of which 198 are events (y = 1)." in texts[1]
    assert "Percentages are weighted, and counts are not." in texts[1]
    document = docx.Document(io.BytesIO(FORMATS[".docx"](layout)))
    book = openpyxl.load_workbook(io.BytesIO(FORMATS[".xlsx"](layout)))
    for written in (
        " ".join(paragraph.text for paragraph in document.paragraphs),
        " ".join(cell.value or "" for cell in book["Table"]["A"]),
        BeautifulSoup(FORMATS[".html"](layout), "html.parser").text,
        FORMATS[".tex"](layout).decode().replace("``", "“").replace("''", "”").replace("\\%", "%"),
    ):
        assert all(text in written for text in texts)
    numbers = pd.read_excel(book, "Numbers", engine="openpyxl")
    figures = layout.frame.select_dtypes("number")
    np.testing.assert_allclose(numbers[figures.columns], figures)


def test_word_marks_headings_and_indents_levels(layout):
    (table,) = docx.Document(io.BytesIO(FORMATS[".docx"](layout))).tables
    first = {row.cells[0].text: row.cells[0].paragraphs[0] for row in table.rows}
    assert [bool(first[name].runs[0].bold) for name in ("Variable", "arm", "a")] == [1, 1, 0]
    assert first["a"].paragraph_format.left_indent > first["arm"].paragraph_format.left_indent == 0
    assert first["arm"].paragraph_format.keep_with_next
    assert ["tblHeader" in row._tr.xml for row in table.rows[:2]] == [True, False]


def test_classes_strata_and_curves_are_laid_out_in_blocks():
    frame = PATIENTS.assign(bmi=PATIENTS.bmi.mask(PATIENTS.index % 6 == 0))
    options = {"crosses": [("age", "sex")], "smooth": ["dose"]}
    fit = study(frame, "grade", features=["age", "dose", "sex", "bmi"], **options).labelled(
        labels={"grade=low": "Low"}, at={"age": [40, 60], "dose": [2, 5]}, per={"age": 10}
    )
    layout = laid_out(fit)
    block = [
        *("age, per 10", " sex = f", " sex = m", " Interaction", "dose", " 2", " 5"),
        *("sex", " age = 40", "  f", "  m", " age = 60", "  f", "  m", " Interaction"),
        *("bmi", " per unit", " (blank)"),
    ]
    headings = [" " * line.indent + line.cells[0] for line in layout.lines]
    assert headings == ["Low against high", *block, "mid against high", *block]
    tests = layout.frame.loc[0, ["variable_p_value", "interaction_p_value"]]
    assert [layout.lines[n].cells[6] for n in (1, 4)] == list(map(phrases.p_value, tests))
    assert layout.notes[-2:] == [
        "The ratios of “dose” compare the stated values.",
        "A blank in “bmi” is compared with the mean.",
    ]
    for suffix, read in READERS.items():
        rows = read(FORMATS[suffix](layout))[1:]
        assert "Low against high" in rows[0][0]
        assert rows[2] == list(layout.lines[2].cells)


def test_what_has_no_ratio_says_why():
    frame = PATIENTS.query("arm != 'c' or sex != 'm'").assign(
        months=lambda rows: 12 * rows.age, smoker=lambda rows: rows.smoker * rows.y
    )
    features = ["age", "months", "arm", "sex", "smoker"]
    fit = study(frame, features=features, crosses=[("arm", "sex")], penalty="auto")
    layout = laid_out(fit)
    cells = {line.row["term"]: line.cells for line in layout.lines if line.row}
    assert cells["arm: c vs b (sex = m)"] == ("c", "0 (0.0)", "0", "No data", "", "No data", "")
    assert cells["months, per 100"][5] == "Not estimable"
    assert cells["months, per 100"][3][0].isdigit()
    assert "For separation, the crude ratios of “smoker” have Firth's correction." in layout.notes


def test_users_text_stays_text():
    layout = laid_out(study(features=["arm"]).labelled(labels={"arm": AWKWARD, "y": AWKWARD[1:]}))
    assert word_rows(FORMATS[".docx"](layout))[1][0] == AWKWARD[:-1]
    assert html_rows(FORMATS[".html"](layout))[1][0] == AWKWARD
    book = openpyxl.load_workbook(io.BytesIO(FORMATS[".xlsx"](layout)))
    assert book["Table"]["A3"].value.startswith(AWKWARD[:-1])
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    assert (
        r"=SUM(A1) \& 50\% \textless{}b\textgreater{}\$x\_1\$ "
        r"\textbackslash{}input\{\textasciitilde{}\} {[}a{]}"
    ) in FORMATS[".tex"](layout).decode()
    picture = ElementTree.fromstring(FORMATS[".svg"](layout))
    assert AWKWARD[:-1] in [each.text for each in picture.iter(f"{SVG}text")]


def test_the_forest_plot_puts_each_interval_where_its_axis_says(layout):
    picture = ElementTree.fromstring(FORMATS[".svg"](layout))
    texts = {each.text: each for each in reversed([*picture.iter(f"{SVG}text")])}
    one, two = (float(texts[tick].get("x")) for tick in ("1", "2"))
    bars = picture.find(f".//{SVG}g[@id='intervals']")
    ends = [re.findall(r"[\d.]+", bar.get("d", "")) for bar in bars]
    ends = np.array([each for each in ends if each], float)
    rows = layout.frame.dropna(subset="ci_low")
    drawn = 2 ** ((ends[:, [0, 2]] - one) / (two - one))
    np.testing.assert_allclose(drawn, rows[["ci_low", "ci_high"]], rtol=1e-4)
    for row, y in zip(rows.to_dict("records"), ends[:, 1], strict=True):
        text = with_interval(row["odds_ratio"], row["ci_low"], row["ci_high"])
        assert float(texts[text].get("y")) == pytest.approx(y, abs=4)
    assert "Odds ratio of y = 1 (log scale)" in texts
    image = Image.open(io.BytesIO(FORMATS[".png"](layout)))
    assert image.info["dpi"][0] == pytest.approx(300, abs=0.1)


@pytest.mark.parametrize("widest", [1.001, 1.02, 1.5, 9, 300, 1e7, 1e200])
def test_a_log_axis_has_a_few_round_ticks_at_any_width(widest):
    ratios = np.array([1 / widest**0.5, widest, np.nan])
    (first, last), ticks = log_axis(ratios, ratios, ratios)
    assert 2 <= len(ticks) <= 8
    assert 1 in ticks
    assert first < min(1 / min(widest, 1e20) ** 0.5, *ticks)
    assert last > max(min(widest, 1e20), *ticks)


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ((2.517, 1.148, 12.345678), "2.52 (1.15–12.35)"),
        ((0.0994, 0.0004, 0.0996), "0.099 (<0.001–0.10)"),
        ((99.996, 99.99, 1e4), "100 (99.99–>9,999)"),
        ((1.002, 1.0004, 1.004), "1.0020 (1.0004–1.0040)"),
        ((0.986, 0.974, 0.998), "0.986 (0.974–0.998)"),
        ((0.986, 0.974, 1.002), "0.99 (0.97–1.00)"),
        ((1.5, np.nan, np.nan), "1.50"),
        ((np.nan, np.nan, np.nan), "—"),
    ],
)
def test_ratios_are_rounded_as_journals_do(values, text):
    assert with_interval(*values) == text


def test_p_values_are_rounded_as_journals_do():
    texts = list(map(phrases.p_value, [0.00099, 0.001, 0.0494, 0.0996, 0.99, 0.991, np.nan]))
    assert texts == ["<0.001", "0.001", "0.049", "0.10", "0.99", ">0.99", ""]
    assert [phrases.p_clause(texts[n]) for n in (0, 2)] == ["p < 0.001", "p = 0.049"]


def test_saving_goes_by_the_files_name(tmp_path):
    lrcore.save_table(study(), tmp_path / "table.DOCX")
    check_printed(word_rows((tmp_path / "table.DOCX").read_bytes()), R["plain"])
    for path, message in (("table.pdf", "ends in one of .docx"), ("no/table.tex", "Can't write")):
        with pytest.raises(lrcore.InputError, match=message):
            lrcore.save_table(study(features=["age"]), tmp_path / path)
    for suffix in FORMATS:
        lrcore.save_table(study(features=[]), tmp_path / f"empty{suffix}")
        assert (tmp_path / f"empty{suffix}").stat().st_size


def test_the_command_gives_the_librarys_table(tmp_path):
    given = ["table", str(DATA / "paper" / "patients.csv"), "--target", "y"]
    given += [
        "--feature",
        "age",
        "--feature",
        "dose",
        "--label",
        "age",
        "Age",
        "--per",
        "age",
        "10",
        "--at",
        "dose",
        "5",
        "--at",
        "dose",
        "0",
    ]
    fit = study(features=["age", "dose"])
    expected = fit.table(labels={"age": "Age"}, per={"age": 10}, at={"dose": [5, 0]})
    result = CliRunner().invoke(main, [*given, "--json", "--out", str(tmp_path / "table.html")])
    printed = pd.DataFrame(json.loads(result.stdout)["table"])
    assert printed["term"].tolist() == ["Age, per 10", "dose: 0 vs 5", "dose: 5"]
    np.testing.assert_allclose(printed["odds_ratio"], expected["odds_ratio"])
    row = html_rows((tmp_path / "table.html").read_bytes())[1]
    assert re.split("  +", CliRunner().invoke(main, given).stdout.splitlines()[1]) == row
    shown = ["fit", *given[1:8], "--show", "margins", "--show", "checks", "--json"]
    printed = json.loads(CliRunner().invoke(main, shown).stdout)
    assert [row["effect"] for row in printed["margins"]] == pytest.approx(fit.margins["effect"])
    assert printed["checks"][0]["message"] == fit.checks["model"].message


@pytest.mark.journey
def test_importing_lrcore_loads_no_writer():
    code = "import sys, lrcore; print(*{'docx', 'matplotlib', 'jinja2'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


@pytest.fixture(scope="module")
def blocks():
    """Every style of line, and an interval that runs off the plot."""
    frame = PATIENTS.copy()
    frame.loc[:2, ["arm", "sex", "grade"]] = [["d", "f", each] for each in ("high", "low", "mid")]
    return laid_out(study(frame, "grade", features=["arm", "sex"], crosses=[("arm", "sex")]))


def test_every_format_sets_classes_variables_and_strata_apart(blocks):
    looks = [(True, True, 0), (True, False, 0), (False, True, 1), (False, False, 2)]
    assert [line.cells[0] for line in blocks.lines[:4]] == [
        "low against high",
        "arm",
        "sex = f",
        "a",
    ]

    (table,) = docx.Document(io.BytesIO(FORMATS[".docx"](blocks))).tables
    firsts = [row.cells[0].paragraphs[0] for row in table.rows[1:5]]
    assert looks == [
        (
            bool(p.runs[0].bold),
            bool(p.runs[0].italic),
            round(p.paragraph_format.left_indent.cm / 0.3),
        )
        for p in firsts
    ]
    assert [row.cells[0].grid_span for row in table.rows[1:3]] == [7, 1]
    assert [bool(cell.paragraphs[0].alignment) for cell in table.rows[4].cells] == [0, *[1] * 6]
    assert not table.rows[4].cells[1].paragraphs[0].runs[0].bold
    ruled = [n for n, row in enumerate(table.rows) if "tcBorders" in row._tr.xml]
    assert ruled == [0, 1, 1 + len(blocks.lines) // 2, len(blocks.lines)]
    assert sum(column.width.cm for column in table.columns) == pytest.approx(21 - 2 * 1.8, abs=0.02)

    sheet = openpyxl.load_workbook(io.BytesIO(FORMATS[".xlsx"](blocks)))["Table"]
    assert looks == [(c.font.b, c.font.i, c.alignment.indent) for c in sheet["A"][2:6]]
    assert (sheet["A1"].value, sheet["A1"].font.b, sheet.freeze_panes) == (blocks.title, True, "A3")

    picture = ElementTree.fromstring(FORMATS[".svg"](blocks))
    texts = {each.text: each.attrib for each in reversed([*picture.iter(f"{SVG}text")])}
    drawn = [texts[line.cells[0]] for line in blocks.lines[:4]]
    assert looks == [
        ("700" in each["style"], "italic" in each["style"], round((float(each["x"]) - 7.2) / 10.8))
        for each in drawn
    ]
    assert float(texts["Variable"]["y"]) < float(drawn[0]["y"]) < float(drawn[1]["y"])
    assert phrases.p_clause(blocks.lines[1].cells[6]) in texts
    _, _, width, height = map(float, picture.get("viewBox").split())
    assert all(0 < float(each["y"]) < height for each in texts.values())
    assert width - 144 < float(texts["Adjusted OR (95% CI)"]["x"]) < width - 125

    text = FORMATS[".tex"](blocks).decode()
    assert r"\multicolumn{7}{l}{\textbf{\itshape low against high}} \\*" in text
    for start in (r"\textbf{arm} & ", r"\quad\textit{sex = f} & ", r"\quad\quad{a} & "):
        assert f"\n{start}" in text


def test_the_forest_plot_marks_references_and_intervals_that_run_off(blocks):
    picture = ElementTree.fromstring(FORMATS[".svg"](blocks))
    rows = blocks.frame.dropna(subset="odds_ratio")
    (first, last), _ = log_axis(*rows[["odds_ratio", "ci_low", "ci_high"]].to_numpy().T)

    def marks(name):
        return [*picture.find(f".//{SVG}g[@id='{name}']").iter(f"{SVG}use")]

    is_hollow = ["#ffffff" in each.get("style") for each in marks("ratios")]
    assert is_hollow == (rows["note"] == "reference").tolist()
    assert len(marks("below")) == np.sum(rows["ci_low"] < first)
    assert len(marks("above")) == np.sum(rows["ci_high"] > last) > 0
    with pytest.raises(lrcore.InputError, match="holds 400 lines, and this table has 401"):
        FORMATS[".svg"](replace(blocks, lines=blocks.lines[:1] * 401))


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [
        (0.98, 1.03, [0.98, 0.99, 1, 1.01, 1.02, 1.03]),
        (0.8, 1.4, [0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.4]),
        (0.5, 3, [0.5, 0.7, 1, 1.5, 2, 3]),
        (0.2, 20, [0.2, 0.5, 1, 2, 5, 10, 20]),
        (0.03, 30, [0.03, 0.1, 0.3, 1, 3, 10, 30]),
        (1e-3, 1e3, [0.001, 0.01, 0.1, 1, 10, 100, 1000]),
        (1, 1e10, [1, 1e2, 1e4, 1e6, 1e8, 1e10]),
    ],
)
def test_the_ticks_of_a_log_axis(low, high, ticks):
    ends = np.array([low, high])
    assert log_axis(ends, ends, ends)[1] == ticks


WARDS = PATIENTS.assign(ward=[f"w{n % 350}" for n in range(400)], site=PATIENTS.site % 11)


@pytest.mark.parametrize(
    ("options", "added"),
    [
        ({"features": ["age", "dose"], "crosses": [("age", "dose")]}, ["crossed", "interactions"]),
        ({"searched": True}, ["automatic search"]),
        ({"penalty": "firth"}, ["profile penalised", "penalised likelihood-ratio"]),
        ({"penalty": "lasso", "max_weights": 1}, ["selects", "left out “arm”", "not shrunk"]),
        (
            {
                "features": ["ward"],
                "kinds": {"ward": "category"},
                "penalty": "lasso",
                "strength": 0.1,
            },
            ["selects", "not shrunk", "no crude ratios for “ward”", "commonest levels"],
        ),
        (
            {
                "features": ["age", "site"],
                "kinds": {"site": "category"},
                "crosses": [("age", "site")],
            },
            ["crossed", "stands alone", "interactions", "or strata of “age” are listed"],
        ),
        (
            {"features": ["age", "arm"], "penalty": "ridge", "strength": 5},
            ["Laplace", "not shrunk"],
        ),
    ],
)
def test_the_notes_say_only_what_applies(options, added):
    usual = laid_out(study(features=["age", "arm"])).notes
    notes = laid_out(study(WARDS, **{"features": ["age", "arm"]} | options)).notes
    assert len(usual) == 5
    for note, piece in zip([note for note in notes if note not in usual], added, strict=True):
        assert piece in note


def test_the_word_document_is_set_for_a_journal(layout):
    document = docx.Document(io.BytesIO(FORMATS[".docx"](replace(layout, title="t" * 256))))
    page, small, (table,) = document.sections[0], document.styles["Table Text"], document.tables
    sizes = page.page_width, page.page_height, page.left_margin, page.right_margin
    assert [round(each.cm, 1) for each in sizes] == [21, 29.7, 1.8, 1.8]
    assert len(document.core_properties.title) == 255  # the most that Word takes
    spacing = small.paragraph_format
    assert (small.font.size.pt, spacing.space_after.pt, spacing.line_spacing) == (9, 1.5, 1)
    caption, _, heading, _ = document.paragraphs
    for paragraph in (caption, heading):
        assert (paragraph.runs[0].bold, paragraph.paragraph_format.keep_with_next) == (True, True)
    assert heading.paragraph_format.space_before.pt == 18
    assert not table.autofit
    bold = [
        [run.bold for cell in row.cells for run in cell.paragraphs[0].runs] for row in table.rows
    ]
    assert bold[:2] == [[True] * 7, [True, *[False] * 6]]
    assert bold[3] == [True, False, False]  # a heading has no empty runs
    keeps = [row.cells[0].paragraphs[0].paragraph_format.keep_with_next for row in table.rows]
    assert keeps[1:5] == [False, False, True, False]


def test_the_workbook_is_set_for_printing(layout):
    book = openpyxl.load_workbook(io.BytesIO(FORMATS[".xlsx"](layout)))
    sheet, numbers, notes = book["Table"], book["Numbers"], len(layout.lines) + 4
    looks = [(c.font.b, c.border.top.style, c.border.bottom.style) for c in sheet[2]]
    assert looks == [(True, "thin", "thin")] * 7
    assert [cell.alignment.horizontal for cell in sheet[2]] == ["left", *["center"] * 6]
    widths = {name: int(each.width) for name, each in sheet.column_dimensions.items()}
    assert widths == {"A": 34, "B": 15, "D": 23, "E": 9, "F": 23, "G": 9}
    assert sorted(map(str, sheet.merged_cells.ranges)) == [f"A{n}:G{n}" for n in (notes, notes + 1)]
    for cell in sheet["A"][-2:]:
        lines = sheet.row_dimensions[cell.row].height / 15
        assert (cell.alignment.wrap_text, lines) == (True, len(cell.value) // 128 + 2)
    assert not sheet.sheet_view.showGridLines
    assert (sheet.page_setup.fitToWidth or 1, sheet.page_setup.fitToHeight) == (1, 0)
    assert (numbers.freeze_panes, numbers["A1"].font.b) == ("A2", True)


def test_the_forest_plot_is_sized_by_its_lines_and_longest_label():
    layout = laid_out(study(features=["sex"]).labelled(labels={"sex": "x" * 61, "sex=m": "m" * 60}))
    picture = ElementTree.fromstring(FORMATS[".svg"](layout))
    texts = {each.text: each.attrib for each in picture.iter(f"{SVG}text")}

    def inches(text):
        return [float(texts[text][name]) / 72 for name in "xy"]

    left, size = 0.7 + 60 * 0.075, np.array(picture.get("viewBox").split()[2:], float) / 72
    assert size == pytest.approx([left + 3.2 + 2, 4.5 * 0.24 + 0.8])
    places = np.array(
        [inches(text) for text in ("Variable", "x" * 59 + "…", "f", "m" * 60, "1 (reference)")]
    )
    assert places[:, 0] == pytest.approx([0.1, 0.1, 0.25, 0.25, left + 1.04 * 3.2])
    assert places[:, 1] == pytest.approx(0.22 + 0.24 * np.array([0, 1, 2, 3, 2]), abs=0.04)
    assert " 9px" in texts["f"]["style"]
    headings = ("Adjusted OR (95% CI)", phrases.p_clause(layout.lines[0].cells[6]))
    assert ["700" in texts[each]["style"] for each in headings] == [True, False]
    outline = re.findall(r"[\d.]+", picture.find(".//*[@id='patch_2']/*").get("d"))
    corners = np.array(outline, float).reshape(4, 2)[[3, 1]] / 72
    np.testing.assert_allclose(corners, [[left, 0.1], [left + 3.2, size[1] - 0.7]])


def test_an_interval_gets_three_more_decimals_at_most():
    assert with_interval(2, 1.9999999, 2.0000001) == "2.00000 (2.00000–2.00000)"
    assert with_interval(2, 2, 2) == "2.00"
    ratios = [0.00099, 0.001, 0.0994, 0.0995, 99.994, 99.995, 9999.4, 10_000]
    assert list(map(phrases.ratio, ratios)) == [
        *("<0.001", "0.001", "0.099", "0.10", "99.99", "100", "9,999", ">9,999")
    ]


def test_the_forest_plot_has_a_line_at_one_from_top_to_bottom_and_its_marks_in_front(blocks):
    text = FORMATS[".svg"](blocks).decode()
    picture = ElementTree.fromstring(text)
    (line,) = (each for each in picture.iter(f"{SVG}path") if "dasharray" in each.get("style", ""))
    x, top, _, bottom = map(float, re.findall(r"[\d.]+", line.get("d")))
    tick = next(each for each in picture.iter(f"{SVG}text") if each.text == "1")
    assert x == pytest.approx(float(tick.get("x")))
    inches = np.array([top, bottom]) / 72
    assert inches == pytest.approx(0.1 + 0.24 * np.array([1, len(blocks.lines) + 1.5]))
    assert text.index('id="intervals"') < text.index('id="above"') < text.index('id="ratios"')
    assert "clip-path" not in ElementTree.tostring(picture.find(".//*[@id='above']")).decode()


def test_a_long_forest_plot_has_fewer_dots_so_that_it_fits_an_image(layout, monkeypatch):
    saved = {}
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **how: saved.update(how))
    FORMATS[".png"](replace(layout, lines=layout.lines[:1] * 400))
    assert saved["dpi"] * (0.24 * 401.5 + 0.8) == pytest.approx(15_000)
