"""Curves, ranges, directions and larger crosses from the command line."""

import io

import pandas as pd
from click.testing import CliRunner

import lrcore
from lrcore.cli import main
from tests.support import customers


def test_the_flags_give_the_librarys_fit(tmp_path):
    frame = (
        customers().rename(columns={"plan": "plan, now"}).assign(calls=lambda rows: rows.index % 9)
    )
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    flags = ["--smooth", "age", "--bin", "calls", "--bin-at", "spend", "900,1200.5"]
    flags += ["--monotone", "age", "increasing", "--cross-all", 'spend, "plan, now",region']
    flags += ["--out", tmp_path / "model.json", "--show", "curves"]
    result = CliRunner().invoke(main, list(map(str, ["fit", path, "--target", "y", *flags])))
    fit = lrcore.fit(
        frame,
        "y",
        smooth=["age"],
        binned={"calls": None, "spend": [900, 1200.5]},
        monotone={"age": "increasing"},
        crosses=[("spend", "plan, now", "region")],
    )
    assert lrcore.load(tmp_path / "model.json").settings == fit.settings
    printed = pd.read_csv(io.StringIO(result.stdout), sep=r"\s+")
    pd.testing.assert_frame_equal(printed, fit.curves, rtol=1e-3, check_dtype=False)
