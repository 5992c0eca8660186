"""What the reader decides about hundreds of seeded, untidy files, against a record.

Many of them are ambiguous, so the record isn't the right answer. It shows what else a change to one
rule has changed. A line starts with its seed, and `untidy_file` or `odd_column` gives its file.
After a deliberate change, write it again, and read the difference before you commit it:

    APPROVE=1 pytest -k recorded
"""

import csv
import io
import re
from random import Random

import pytest

import lrcore
from tests.support import DATA, approved, read

WORDS = ["red", "Red", "green", "blue", "grey", "pink", "teal", "n/a"]
CELLS = {
    "age": lambda draw, row: draw.randint(18, 80),
    "rating": lambda draw, row: draw.randint(1, 5),
    "count": lambda draw, row: int(draw.expovariate(0.3)),
    "income": lambda draw, row: round(draw.lognormvariate(10, 1)),
    "price": lambda draw, row: f"{draw.uniform(0, 300):.{draw.choice([2, 2, 3])}f}",
    "height": lambda draw, row: f"{draw.gauss(170, 9):.1f}",
    "fee": lambda draw, row: f"${draw.randint(900, 4000):,}",
    "dose": lambda draw, row: f"{draw.randint(1, 40)} mg",
    "year": lambda draw, row: draw.randint(1990, 2020),
    "line": lambda draw, row: row + 1,
    "serial": lambda draw, row: 100_000 + 7 * row + draw.randint(0, 9),
    "long": lambda draw, row: draw.randint(10**5, 10**6),
    "zone": lambda draw, row: 1009 * draw.randint(10, 21) + 3,
    "day": lambda draw, row: f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
    "when": lambda draw, row: f"{draw.randint(1, 14)}/{draw.randint(1, 12)}/24",
    "joined": lambda draw, row: draw.randint(32_000, 46_000),
    "colour": lambda draw, row: draw.choice(WORDS),
    "answer": lambda draw, row: draw.choice(["yes", "no", "yes", "no", "Y", "N"]),
    "tick": lambda draw, row: draw.choice(["tick", ""]),
    "block": lambda draw, row: "" if row % 3 else f"group {row}",
    "person": lambda draw, row: f"P{row // draw.choice([1, 2, 2])}",
    "comment": lambda draw, row: " ".join(draw.choices(WORDS[2:7], k=draw.randint(3, 6))),
    "likes": lambda draw, row: ";".join(draw.sample(WORDS[2:7], draw.randint(1, 3))),
    "boxes": lambda draw, row: ",".join(sorted(draw.sample("12345", draw.randint(1, 2)))),
}
STRAYS = [
    "",
    "NA",
    "unknown",
    "3+",
    "5 or more",
    "<5",
    "#DIV/0!",
    "0",
    "-1",
    "9",
    "99",
    "999",
    "-99",
]
NAMES = ["id", "code", "value", "x", "date", "customer", "2019", "started"]
ABOVE = [["Report"], ["Sales, by region"], ["Author:", "Ann"], ["# notes", "2024"], [], ["a", "b"]]
UNITS = ["", "", "kg", "(years)", "-", "text", "Q1"]
BELOW = [["Source: a survey"], ["12 rows"], ["* provisional"], ["end"], []]


def odd_column(seed):
    """One kind of cell, under any name, with a few strays."""
    draw = Random(seed)
    kind, rows = draw.choice(list(CELLS)), draw.choice([6, 12, 20, 29, 30, 50, 120])
    cells = [CELLS[kind](draw, row) for row in range(rows)]
    strays = draw.sample([*STRAYS, str(draw.randint(100, 9000))], draw.choice([0, 1, 1, 2]))
    for stray in strays:
        for row in draw.sample(range(rows), draw.choice([1, 2, 3, rows // 5])):
            cells[row] = stray
    name = draw.choice([kind, kind, *draw.sample(NAMES, 2)])
    return written([[name, "y"], *([cell, row % 2] for row, cell in enumerate(cells))])


def untidy_file(seed):
    """A few rows, with any of titles, units, a second header, totals and notes."""
    draw = Random(seed)
    kinds, length = draw.sample(list(CELLS), draw.randint(1, 5)), draw.choice([2, 3, 4, 6, 9, 15])
    body = [[CELLS[kind](draw, row) for kind in kinds] for row in range(length)]
    columns = list(zip(*body, strict=True))
    names = [draw.choice([kind] * 8 + ["", draw.choice(NAMES)]) for kind in kinds]
    rows = draw.sample(ABOVE, draw.choice([0, 0, 1, 2])) + [names] * (draw.random() < 0.8)
    rows += [draw.choices(UNITS, k=len(kinds)) for _ in range(draw.choice([0, 0, 0, 1, 1, 2]))]
    if draw.random() < 0.4:
        label, summed = draw.choice([("Total", sum), ("", sum), ("All", sum), ("Max", max)])
        sums = [summed(each) if isinstance(each[0], int) else label for each in columns]
        body.insert(draw.choice([0, length, length]), sums)
    return written(rows + body + draw.sample(BELOW, draw.choice([0, 0, 1])))


def written(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def decided(text, **options):
    try:
        table = read(text, delimiter=",", **options)
    except lrcore.InputError as error:
        return str(error)[:40]
    columns = [
        f"{name}: {column.guess.feature_kind}{' (left out)' * bool(column.guess.unusable)}"
        for name, column in table.columns.items()
    ]
    # Each finding with the figures that it gives.
    findings = [
        " ".join([each.kind, *re.findall(r"\d+", each.message)[:4]]) for each in table.findings
    ]
    return " | ".join([f"{len(table)} rows", ", ".join(columns), *findings])


@pytest.mark.parametrize(("make", "options"), [(untidy_file, {}), (odd_column, {"header": True})])
def test_the_readers_decisions(make, options):
    lines = [f"{seed} {decided(make(seed), **options)}".rstrip() for seed in range(500)]
    file = DATA / "recorded" / f"{make.__name__}s.txt"
    assert lines == approved(file, "\n".join(lines) + "\n").splitlines(), __doc__
