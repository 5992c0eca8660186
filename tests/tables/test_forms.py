"""A table as people really save it reads the same as the clean one."""

import csv
import io
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrcore
from tests.support import file, found, read

WORDS = {
    "cp1252": ["Zürich", "São Paulo", "Besançon", "Málaga, Spain", 'the "old" town', "two\nlines"],
    "gbk": ["北京市", "上海市", "广州市", "深圳市", "成都市"],
    "big5": ["台北市", "高雄市", "台中市", "新竹縣", "花蓮縣"],
}


@st.composite
def tables(draw, words=None):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(40, 70))
    columns = {
        "price": random.normal(0, 3000, rows).round(2),
        "visits": random.integers(0, 9, rows) * 1.0,
        "city": random.choice(words or [*WORDS["cp1252"], "北京", "a;b", "a|b", "NA"], rows),
        "zip": random.choice(["00501", "10001", "07030"], rows),
        "won": random.choice(["yes", "no"], rows),
    }
    columns["price"][random.random(rows) < 0.1] = np.nan
    return pd.DataFrame(columns)[draw(st.permutations(list(columns)))]


def check(table, frame):
    expected = frame.assign(city=frame.city.str.replace("\n", " "))
    ours = table.frame.astype(dict.fromkeys(["city", "zip", "won"], "str"))
    pd.testing.assert_frame_equal(ours, expected)


@settings(max_examples=250)
@given(st.data())
def test_any_delimited_form(data):
    def one_of(*options):
        return data.draw(st.sampled_from(options))

    encoding = one_of("utf-8", "utf-8-sig", "utf-16", *WORDS)
    frame, delimiter = data.draw(tables(WORDS.get(encoding))), one_of(*",;\t|")
    marks, grouping, blank = (
        one_of(".,", ",."),
        one_of("", ","),
        one_of("", " ", "NA", "#DIV/0!", "?"),
    )

    def written(value):
        if isinstance(value, str):
            return value
        return (
            blank
            if value != value
            else f"{value:{grouping}.2f}".translate(str.maketrans(".,", marks))
        )

    has_header = one_of(True, True, False)
    rows = [list(frame.columns)] * has_header + [
        list(map(written, row)) for row in frame.to_numpy()
    ]
    rows = (
        one_of([], [["Sales report"], []], [["Sales report", "", "", "", ""]])
        + rows
        + one_of([], [[]], [[""] * 5])
    )
    tail = one_of([], [""])
    end, quoting = one_of("\n", "\r\n", "\r"), one_of(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    lines = one_of([], [], [f"sep={delimiter}"])
    for row in rows:
        csv.writer(line := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(row + tail)
        lines.append(line.getvalue().removesuffix("\r\n"))
    content = io.BytesIO(end.join(lines).encode(encoding))
    table = lrcore.read_table(content)
    if (
        encoding in WORDS
        and table.frame.isin(WORDS[encoding]).sum(axis=None)
        < len(frame) - frame.city.eq("two\nlines").sum()
    ):
        # These encodings have no signature, so a guess can be wrong. It must then be announced.
        assert found(table, "encoding")
        table = lrcore.read_table(content, encoding=encoding)
    if not has_header:
        assert list(table.frame) == [f"column {n}" for n in range(1, 6)]
        table.frame.columns = frame.columns
    check(table, frame)


@settings(max_examples=15)
@given(tables(), st.sampled_from(["to_excel", "to_parquet"]))
def test_workbooks_and_parquet(frame, write):
    content = io.BytesIO()
    getattr(frame, write)(content, index=False)
    check(lrcore.read_table(content), frame)


@settings(max_examples=500)
@given(
    st.binary(max_size=200)
    | st.text('ab1.,;"\n\r\t -e%', max_size=80).map(str.encode)
    | st.builds(
        bytes.__add__,
        st.sampled_from([b"PK\x03\x04", b"PAR1", b"\xff\xfe", b"a,b\n1,2\n"]),
        st.binary(),
    )
)
def test_any_bytes_give_a_table_or_an_input_error(content):
    try:
        table = lrcore.read_table(io.BytesIO(content))
    except lrcore.InputError:
        return
    assert len(table.frame) == len(table) > 0
    assert all(finding.message for finding in table.findings)


def small_workbook():
    """Without its time stamps, so that it has the same bytes on every run."""
    pd.DataFrame({"a": [1.5, 2, 3], "b": list("xyz")}).to_excel(stamped := io.BytesIO())
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(plain := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            if not name.startswith("docProps"):
                copy.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return plain.getvalue()


@pytest.mark.parametrize(
    "whole",
    [small_workbook(), pd.DataFrame({"a": [1.5, 2], "b": list("xy")}).to_parquet()],
    ids=["xlsx", "parquet"],
)
def test_a_damaged_file_gives_a_table_or_an_input_error(whole):
    refused = 0
    for place in range(0, len(whole), 7):
        content = bytearray(whole)
        content[place] ^= 1 << place % 8
        try:
            assert len(lrcore.read_table(io.BytesIO(content)).frame)
        except lrcore.InputError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize("encoding", WORDS)
def test_an_encoding_with_no_signature_is_recognised(encoding):
    cities = WORDS[encoding][:3] * 10
    assert (
        lrcore.read_table(file("city\n" + "\n".join(cities), encoding)).frame.city.tolist()
        == cities
    )


def test_utf8_is_read_rightly_however_late_its_first_accent():
    assert read("x,city\n" + "1,Oslo\n" * 200_000 + "2,Zürich\n").frame.city.iloc[-1] == "Zürich"


def test_a_workbook_offers_its_sheets():
    content = io.BytesIO()
    with pd.ExcelWriter(content) as writer:
        for name in ("2023", "2024"):
            pd.DataFrame({"a": [1, 2], name + " sales": [3, 4]}).to_excel(
                writer, sheet_name=name, index=False, startrow=2, startcol=1
            )
    table = lrcore.read_table(content)
    assert (table.sheets, list(table.frame)) == (["2023", "2024"], ["a", "2023 sales"])
    assert found(table, "sheet")
    assert list(lrcore.read_table(content, sheet="2024").frame) == ["a", "2024 sales"]


def test_spellings_of_a_level_are_one_level():
    decomposed = unicodedata.normalize("NFD", "Café Noir")
    table = read(
        f"drink,y\nCafé Noir,Yes\n{decomposed},yes\ncafé\xa0noir, YES\nCafé "
        "Noir,Yes\nTea,No\nTea,no\nTea,No\n"
    )
    assert table.frame.to_dict("list") == {
        "drink": ["Café Noir"] * 4 + ["Tea"] * 3,
        "y": ["Yes"] * 4 + ["No"] * 3,
    }
    assert len(found(table, "merged-spellings")) == 2


def test_short_codes_stay_apart_with_an_offer_to_merge():
    table = read("gene,y\nAA,1\nAa,0\naa,1\nAA,0\n")
    assert table.frame.gene.nunique() == 3
    assert found(table, "similar-levels")[0].remedies[0].changes == {
        "merge": {"gene": {"Aa": "AA", "aa": "AA"}}
    }
