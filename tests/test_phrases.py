import pytest

from lrcore.phrases import count, figure, listing, on_lines, percent, quote, quoted


def test_a_quotation_is_one_short_line_with_no_marks_inside():
    assert quote(" a\n “b” ") == '“a "b"”'
    assert quote("x" * 60) == f"“{'x' * 60}”"
    assert quote("x" * 61) == f"“{'x' * 60}…”"


def test_counts_agree_with_their_nouns():
    assert [count(n, "row") for n in (0, 1, 1200.0)] == ["0 rows", "1 row", "1,200 rows"]
    assert [count(n, "cross", "crosses") for n in (1, 2)] == ["1 cross", "2 crosses"]
    assert [on_lines([3]), on_lines([3, 8], "row")] == ["line 3", "rows 3 and 8"]


def test_a_list_names_five_and_counts_the_rest():
    assert [listing("abcdefg"[:n]) for n in (0, 1, 2, 5, 7)] == [
        "",
        "a",
        "a and b",
        "a, b, c, d and e",
        "a, b, c, d, e and 2 more",
    ]
    assert quoted("abcdef").endswith("“e” and 1 more")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.012345, "0.0123"),
        (123.4, "123"),
        (999.4, "999"),
        (999.5, "1,000"),
        (-54321.6, "-54,322"),
        (1e15, "1e+15"),
    ],
)
def test_a_figure_has_no_exponent_at_everyday_sizes(value, text):
    assert figure(value) == text


def test_a_share_rounds_to_all_or_none_only_if_it_is():
    shares = [0, 0.00004, 0.004, 0.256, 0.9989, 1]
    assert [percent(each) for each in shares] == ["0%", "0.004%", "0.4%", "26%", "99.9%", "100%"]
    assert [percent(each, 1) for each in (0.256, 0.99996)] == ["25.6%", "99.996%"]
