"""The commands that read a table, and fit, measure or improve a model of it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import pandas as pd

import lrcore
from lrcore.cli.files import save
from lrcore.cli.options import (
    FILE,
    at_threshold,
    json_option,
    modelling,
    reading_options,
    seed_option,
    show_option,
    threshold_option,
)
from lrcore.cli.output import print_json, progress, tell
from lrcore.errors import InputError
from lrcore.export.files import weights_table
from lrcore.export.spreadsheet import frame_csv
from lrcore.phrases import count
from lrcore.summary import as_text, printable

Options = dict[str, Any]

_TABLES: dict[str, Callable[[lrcore.Fit], pd.DataFrame]] = {
    "coefficients": lambda fit: weights_table(fit).drop(columns=["rows", "target"]),
    "term-tests": lambda fit: fit.term_tests,
    "margins": lambda fit: fit.margins,
    "checks": lambda fit: pd.DataFrame(
        [(name, each.needs_attention, each.message) for name, each in fit.checks.items()],
        columns=["check", "needs_attention", "message"],
    ),
    "statistics": lambda fit: fit.statistics.rename_axis("statistic").reset_index(name="value"),
    "path": lambda fit: fit.path,
    "history": lambda fit: fit.history,
    "curves": lambda fit: fit.curves,
}
_HOW_WRITTEN = {"encoding", "decimal", "day_first"}
_HELD_OUT_TABLES = ("metrics", "decisions", "discrimination", "calibration", "lift", "history")


@click.command()
@click.argument("file", type=FILE)
@reading_options
@json_option
def read(file: Path, reading: Options, as_json: bool) -> None:
    """Say how FILE is read, and what each of its columns is taken for."""
    table = lrcore.read_table(file, **reading)
    rows = [
        (name, column.guess.feature_kind, column.guess.unusable)
        for name, column in table.columns.items()
    ]
    columns = pd.DataFrame(rows, columns=["column", "kind", "left_out_as"])
    if as_json:
        print_json(
            rows=len(table),
            reading=vars(table.reading),
            sheets=table.sheets,
            columns=columns,
            labels=table.labels,
            findings=table.findings,
        )
    else:
        click.echo(as_text(columns))
    decided = (f"{name} {each!r}" for name, each in table.reading.given.items())
    click.echo(f"{count(len(table), 'row')}, read with {', '.join(decided)}.", err=True)
    tell(table.findings)


@click.command()
@modelling
@show_option(list(_TABLES))
@threshold_option
@click.option("--out", type=FILE, help="Save the model here, as JSON.")
@json_option
def fit(
    file: Path,
    target: tuple[str, ...],
    options: Options,
    reading: Options,
    show: tuple[str, ...],
    threshold: float | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Fit a model to FILE, and print its coefficients."""
    if threshold is not None and not out:
        raise click.UsageError("--threshold is saved in the model, so it needs --out.")
    with progress("Reading") as monitor:
        result = lrcore.fit(lrcore.read_table(file, **reading), target, monitor=monitor, **options)
        monitor.stage, monitor.solution = "Checking the fit", None
        tables = {name.replace("-", "_"): _TABLES[name](result) for name in show}
        findings = result.findings
    if out:
        save(at_threshold(result.model, threshold).to_json().encode(), out, file)
    if as_json:
        facts = ("rows_used", "stop", "penalty", "strength", "log_likelihood")
        print_json(**{name: getattr(result, name) for name in facts}, **tables, findings=findings)
    else:
        click.echo("\n\n".join(map(as_text, tables.values())))
    summary = (
        f"{count(result.rows_used, 'row')}, penalty {result.penalty}, log-likelihood "
        f"{result.log_likelihood:.6f}."
    )
    if result.ending not in findings:
        summary += f" {result.ending}"
    summary += "".join(f" This fit has no {name}." for name, each in tables.items() if each.empty)
    click.echo(printable(summary), err=True)
    tell(findings)


@click.command()
@modelling
@click.option("--folds", type=int, help="How many folds to hold out in turn.")
@click.option("--group", metavar="COLUMN", help="Keep each of its groups in one fold.")
@click.option("--order", metavar="COLUMN", help="Predict its later rows from earlier ones.")
@click.option("--test", type=FILE, help="Measure on this file instead.")
@seed_option
@click.option(
    "--costs",
    type=click.FloatRange(0, 1e12),
    nargs=2,
    metavar="FALSE_ALARM MISS",
    help="Use the threshold at which these errors cost least.",
)
@threshold_option
@show_option(_HELD_OUT_TABLES)
@click.option("--out", type=FILE, help="Save each held-out row's probabilities here, as CSV.")
@json_option
def evaluate(
    file: Path,
    target: tuple[str, ...],
    options: Options,
    reading: Options,
    costs: tuple[float, float] | None,
    threshold: float | None,
    show: tuple[str, ...],
    test: Path | None,
    out: Path | None,
    as_json: bool,
    **held_out: Any,
) -> None:
    """Measure a model of FILE on rows that it has not seen."""
    if costs and threshold is not None:
        raise click.UsageError("--costs picks the threshold. Give only one of the two.")
    with progress("Testing on held-out rows") as monitor:
        table = lrcore.read_table(file, **reading)
        # A test file is taken to be written as FILE is, but may well be laid out otherwise.
        written = {name: reading[name] for name in reading.keys() & _HOW_WRITTEN}
        held_out["test"] = lrcore.read_table(test, **written) if test and written else test
        result = lrcore.evaluate(table, target, monitor=monitor, **held_out, **options)
    if costs:
        if not result.curves.has_threshold:
            raise InputError("--costs needs two classes, with held-out rows of both.")
        threshold = result.curves.best_threshold(*costs)
        click.echo(f"The cheapest threshold is {threshold:g}.", err=True)
    result = at_threshold(result, threshold)
    if out:
        rows = result.probabilities.add_prefix("p_")
        rows.insert(0, "fold", result.folds.to_numpy())
        rows.insert(0, "row", rows.index + 1)
        save(frame_csv(rows), out, file, test or file)
    tables = {name: getattr(result, name) for name in show}
    if as_json:
        tables["metrics"] = result.metrics.to_dict("index")
        print_json(method=result.method, threshold=threshold, **tables, findings=result.findings)
    else:
        if "metrics" in tables:
            tables["metrics"] = result.metrics.reset_index(names="metric")
        click.echo("\n\n".join(map(as_text, tables.values())))
    click.echo(printable(f"Measured by {result.method}."), err=True)
    tell(result.findings)


@click.command()
@modelling
@seed_option
@click.option("--out", type=FILE, help="Save all that was given and found here, for --options.")
@json_option
def suggest(
    file: Path,
    target: tuple[str, ...],
    options: Options,
    reading: Options,
    seed: int,
    out: Path | None,
    as_json: bool,
) -> None:
    """Find the crosses and curves that improve a model of FILE."""
    with progress("Reading") as monitor:
        table = lrcore.read_table(file, **reading)
        found = lrcore.suggest(table, target, seed=seed, monitor=monitor, **options)
        if as_json or found.items:
            monitor.stage = "Testing the suggestions"
            _ = found.losses
    options = found.options
    if out:
        save(json.dumps(options, ensure_ascii=False, indent=2).encode(), out, file)
    if as_json:
        print_json(
            items=[vars(item) for item in found.items],
            loss_before=found.loss_before,
            loss_after=found.loss_after,
            options=options,
        )
    else:
        click.echo(found.summary())
