"""Many findings of one kind become one."""

import pytest

from lrcore.findings import Finding, Remedy, most_serious_first


def about(name, wording="{} is odd.", remedies=(), **fields):
    message = wording.format(f"“{name}”")
    return Finding(
        **{"kind": "odd", "columns": (name,)} | fields, message=message, remedies=remedies
    )


def test_four_stay_apart_and_five_become_one():
    findings = [about(name, severity="warning") for name in "abcde"]
    assert most_serious_first(findings[:4]) == findings[:4]
    assert most_serious_first(findings) == [
        Finding("odd", "Each of “a”, “b”, “c”, “d” and “e” is odd.", tuple("abcde"), "warning")
    ]


@pytest.mark.parametrize(
    "fifth",
    [about("a"), about("e", kind="other"), about("e", columns=("e", "f")), about("e", columns=())],
)
def test_only_those_of_one_kind_about_one_column_each_are_gathered(fifth):
    findings = [*map(about, "abcd"), fifth]
    assert most_serious_first(findings) == findings


def test_the_most_serious_come_first_and_are_not_gathered_with_the_rest():
    notes = [*map(about, "abcd")]
    warning, problem = about("e", severity="warning"), about("f", severity="problem")
    assert most_serious_first([*notes, warning, problem]) == [problem, warning, *notes]


def test_four_wordings_are_kept_and_twelve_columns_named():
    findings = [about(name, "Look at {}.") for name in "abcdefghijklm"]
    findings += [about(name, "{0} is not {0}.") for name in "n"]
    findings += [about(name, f"{{}} has {n}.") for n, name in enumerate("opqr")]
    (finding,) = most_serious_first(findings)
    assert finding.message == (
        "Look at each of “a”, “b”, “c”, “d”, “e”, “f”, “g”, “h”, “i”, “j”, “k”, “l” and 1 more. "
        "“n” is not “n”. “o” has 0. “p” has 1. Much the same holds for “q” and “r”."
    )
    assert most_serious_first(findings[:-2])[0].message.endswith("“p” has 1.")


@pytest.mark.parametrize(("label", "combined"), [("Mend", "Mend"), ("Mend {}", "Mend them all")])
def test_remedies_that_set_one_option_by_column_become_one(label, combined):
    findings = [
        about(name, remedies=(Remedy(label.format(name), {"kinds": {name: "number"}}),))
        for name in "abcde"
    ]
    assert most_serious_first(findings)[0].remedies == (
        Remedy(combined, {"kinds": dict.fromkeys("abcde", "number")}),
    )


@pytest.mark.parametrize("changes", [{"counts": "n"}, {"kinds": {"a": "list"}, "cut": 1}])
def test_of_other_remedies_the_first_four_stay(changes):
    remedies = [Remedy(name, changes) for name in "abcde"]
    findings = [about(each.label, remedies=(each,)) for each in remedies]
    assert most_serious_first(findings)[0].remedies == tuple(remedies[:4])
