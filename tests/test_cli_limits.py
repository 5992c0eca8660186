"""What the commands take and refuse, how they save, and what they tell on the way."""

import io
import json
import os
import signal
import stat
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pandas as pd
import pytest

import lrcore
from lrcore.cli import main, output
from lrcore.cli.files import whole_or_nothing, write_folder
from lrcore.version import VERSION
from tests.oracle import Oracle
from tests.support import customers
from tests.test_cli_results import as_json, run

ROWS = customers(120)


@pytest.fixture(scope="module")
def model():
    return lrcore.fit(ROWS, "y").model


@pytest.fixture(autouse=True)
def files(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("rows.csv", index=False)
    model.save("model.json")
    Path("folder").mkdir()


def parsed(arguments):
    """What a command would be called with."""
    name, *rest = arguments.split()
    return main.commands[name].make_context(name, rest).params


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--keep a u --keep a v --keep b w", {"where": {"a": ["u", "v"], "b": ["w"]}}),
        ("--between a 1 -", {"where": {"a": {"from": 1, "to": None}}}),
        ("--between a - 2024-01-31", {"where": {"a": {"from": None, "to": "2024-01-31"}}}),
        ("--merge a u v --merge a w v", {"merge": {"a": {"u": "v", "w": "v"}}}),
        ("--missing-code a 9 --no-missing-codes b", {"missing_codes": {"a": ["9"], "b": []}}),
        ("--kind a list --kind a list", {"kinds": {"a": "list"}}),
        ("--bin-at a 1,2.5 --bin-at a 7 --bin b", {"binned": {"a": [1, 2.5, 7], "b": []}}),
        ("--intervals wald --cut 0", {"intervals": "wald", "cut": 0}),
    ],
)
def test_flags_become_the_librarys_options(flags, options):
    assert parsed(f"fit rows.csv --target y {flags}")["options"] == options


def test_a_cross_of_many_names_may_have_spaces_and_quotes():
    arguments = ["rows.csv", "--target", "y", "--cross-all", 'a, "b,c", d']
    options = main.commands["fit"].make_context("fit", arguments).params["options"]
    assert options == {"crosses": [["a", "b,c", "d"]]}


def test_values_at_their_limits_are_taken():
    given = parsed("evaluate rows.csv --target y --skip-rows 0 --month-first --costs 0 1e12")
    assert given["reading"] == {"skip_rows": 0, "day_first": False}
    assert (given["costs"], given["seed"]) == ((0, 1e12), 0)
    assert parsed("suggest rows.csv --target y")["seed"] == 0
    assert [parsed(f"predict m f --threshold {at}")["threshold"] for at in (0, 1)] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("fit rows.csv", "Missing option '--target'"),
        ("fit folder --target y", "is a directory"),
        ("predict model.json folder", "is a directory"),
        ("app folder", "is a directory"),
        ("publish rows.csv model.json", "is a file"),
        ("read rows.csv --skip-rows -1", "not in the range"),
        ("predict model.json rows.csv --threshold 1.01", "not in the range"),
        ("predict model.json rows.csv --threshold -0.01", "not in the range"),
        ("evaluate rows.csv --target y --costs -0.5 1", "not in the range"),
        ("evaluate rows.csv --target y --costs 1 1000000000001", "not in the range"),
        ("export model.json weights-table --threshold 0", "holds no threshold"),
    ],
)
def test_wrong_usage_is_refused(arguments, cause):
    with mock.patch("streamlit.web.cli.main"):
        assert cause in run(arguments, exit_code=2).stderr


def test_a_clash_names_the_option_and_both_values():
    told = run("fit rows.csv --target y --merge a u v --merge a u w", exit_code=1).stderr
    assert told == "Error: merge for “u” is given in two ways: as 'v' and as 'w'.\n"


@pytest.mark.parametrize("content", ["[1]", "{", "[" * 100_000], ids=len)
def test_a_file_of_options_must_be_an_object(content):
    Path("odd.json").write_text(content)
    assert "must hold options" in run("fit rows.csv --target y --options odd.json", 1).stderr


def test_the_version_and_the_order_of_the_help():
    assert run("--version").stdout.split()[-1] == VERSION
    told = run("fit --help").stdout
    assert told.index("--target") < told.index("--keep") < told.index("--encoding")


def test_scores_as_json(monkeypatch):
    monkeypatch.setattr("lrcore.tables.cells._BATCH_BYTES", 1000)
    Path("new.csv").write_text(f"{ROWS.to_csv(index=False)},,,,\n40,900,gold,north,no\n")
    printed = as_json("predict model.json new.csv --reasons")
    scores, expected = pd.DataFrame(printed.pop("scores")), Oracle(ROWS).probabilities(ROWS)["yes"]
    assert list(scores)[:10] == [*ROWS, "p_no", "p_yes", "prediction", "note", "reason_1"]
    assert scores["p_yes"][:120].tolist() == pytest.approx(expected.tolist(), abs=1e-6)
    assert scores["note"][120:].fillna("unscored").tolist() == [
        "unscored",
        "plan: unseen level gold",
    ]
    assert (printed["rows"], printed["findings"][0]["kind"]) == (121, "unseen level")
    assert printed["predicted"] == scores["prediction"].value_counts().to_dict()

    assert as_json("predict model.json new.csv --out scored.csv") == printed
    assert len(pd.read_csv("scored.csv")) == 122


def test_a_file_that_cannot_be_scored_prints_no_json():
    ROWS[["age", "y"]].to_csv("new.csv", index=False)
    assert run("predict model.json new.csv --json", exit_code=1).stdout == ""


def test_the_sheet_that_was_scored_is_named():
    with pd.ExcelWriter("book.xlsx") as writer:
        ROWS[:3].to_excel(writer, sheet_name="May", index=False)
        ROWS[:4].to_excel(writer, sheet_name="June", index=False)
    assert run("predict model.json book.xlsx").stderr == (
        "Scored 3 rows.\nnote: Of “May” and “June”, “May” was read.\n"
    )
    assert run("predict model.json book.xlsx --sheet June").stderr == "Scored 4 rows.\n"
    assert as_json("read book.xlsx")["sheets"] == ["May", "June"]


def test_a_flag_that_a_file_to_score_has_no_use_for_is_named():
    ROWS.to_parquet("rows.parquet")
    told = run("predict model.json rows.parquet --skip-rows 2").stderr
    assert told == "Scored 120 rows.\nwarning: Giving skip_rows has no effect on a Parquet file.\n"


def test_a_test_file_has_the_training_files_encoding_but_its_own_layout():
    text = ROWS.replace({"no": "нет", "yes": "да"}).to_csv(index=False)
    Path("train.csv").write_text(f"A title\n{text}", "cp1251")
    Path("test.csv").write_text(text, "cp1251")
    flags = "--test test.csv --encoding cp1251 --skip-rows 1 --show history"
    printed = as_json(f"evaluate train.csv --target y {flags}")
    assert printed["metrics"]["log_loss"]["value"] == pytest.approx(-Oracle(ROWS).result.llf / 120)
    assert printed["history"][0]["iteration"] == 0


def test_results_and_remarks_go_to_different_streams():
    printed = run("evaluate rows.csv --target y --costs 1 1 --folds 2")
    assert [line.split()[0] for line in printed.stdout.splitlines()] == [
        *("metric", "log_loss", "auc", "accuracy", "brier")
    ]
    assert printed.stderr.startswith("The cheapest threshold is 0.")
    assert "\nMeasured by " in printed.stderr


def test_saved_options_are_readable():
    ROWS.rename(columns={"age": "âge"}).to_csv("rows.csv", index=False)
    printed = run("suggest rows.csv --target y --feature âge --out found.json")
    assert printed.stdout.strip() == lrcore.suggest("rows.csv", "y", features=["âge"]).summary()
    assert '\n  "features": [\n    "âge"\n' in Path("found.json").read_text("utf-8")


def test_json_is_indented_and_has_null_for_what_it_lacks():
    assert output.as_json_text(a=(float("inf"), pd.Series([2]).sum())) == json.dumps(
        {"a": [None, 2]}, indent=2
    )


def test_progress_counts_iterations_and_ends_full(monkeypatch):
    monkeypatch.setattr(output, "_REFRESH", 0.01)
    stream = io.StringIO()
    stream.isatty = lambda: True
    with mock.patch.object(sys, "stderr", stream), output.progress("Training") as monitor:
        monitor.solution = SimpleNamespace(history=range(1200))
        for _ in range(500):
            time.sleep(0.01)
            if "iteration" in stream.getvalue():
                break
    *_, last = stream.getvalue().split("\r")
    assert f"Training: iteration 1,200  [{'#' * 20}]  100%" in last


def test_quick_work_shows_no_progress(monkeypatch):
    monkeypatch.setattr(output, "_REFRESH", 60)
    stream = io.StringIO()
    stream.isatty = lambda: True
    with mock.patch.object(sys, "stderr", stream), output.progress("Training"):
        pass
    assert stream.getvalue() == ""


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")
def test_a_pipe_is_written_to_and_stays_one():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    run("export model.json json --out pipe")
    assert os.read(reader, 2**16) == Path("model.json").read_bytes()
    os.close(reader)
    assert stat.S_ISFIFO(Path("pipe").stat().st_mode)


def test_a_terminated_command_leaves_the_earlier_file_and_no_other():
    before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(SystemExit) as ending, whole_or_nothing(Path("rows.csv")):
        signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None)
    assert ending.value.code == 128 + signal.SIGTERM
    assert {path: path.is_file() and path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "arguments",
    [
        "export model.json sql --out model.json",
        "evaluate rows.csv --target y --out rows.csv",
        "evaluate rows.csv --target y --test other.csv --out other.csv",
    ],
)
def test_no_input_is_overwritten(arguments):
    ROWS.to_csv("other.csv", index=False)
    assert "is also being read" in run(arguments, exit_code=1).stderr


def test_a_folder_is_made_with_its_parents_and_a_failure_is_named():
    write_folder({"a/b/c.txt": b"text"}, Path("new/app"), ["absent"])
    assert [path.as_posix() for path in Path("new/app").rglob("*.*")] == ["new/app/a/b/c.txt"]
    with pytest.raises(lrcore.InputError, match=r"^Can't write “rows.csv.app”: [A-Z][\w ]+\.$"):
        write_folder({}, Path("rows.csv/app"), [])
