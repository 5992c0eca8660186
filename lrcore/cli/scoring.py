"""The commands that put a saved model to use."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

import lrcore
from lrcore.cli.files import save, seekable, whole_or_nothing
from lrcore.cli.options import FILE, at_threshold, json_option, reading_options, threshold_option
from lrcore.cli.output import as_json_text, progress, tell
from lrcore.export.scored import ScoredFile
from lrcore.export.spreadsheet import write_for_excel
from lrcore.phrases import count
from lrcore.sql.dialects import DIALECTS
from lrcore.tables.options import Reading


@click.command()
@click.argument("model", type=FILE)
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--out", type=FILE, help="Write here, as a workbook if it ends in .xlsx.")
@click.option("--reasons", is_flag=True, help="Add each row's top three reasons.")
@threshold_option
@reading_options
@json_option
def predict(
    model: Path,
    file: Path,
    out: Path | None,
    reasons: bool,
    threshold: float | None,
    reading: dict[str, Any],
    as_json: bool,
) -> None:
    """Score FILE, of any size, with a saved MODEL. A FILE of - is standard input."""
    loaded, asked = at_threshold(lrcore.load(model), threshold), Reading(**reading)
    with seekable(file) as source, progress("Scoring") as monitor:
        report = partial(setattr, monitor, "fraction")
        scored = ScoredFile(loaded, source, reasons, asked, trusted=True, progress=report)
        if out:
            with whole_or_nothing(out, file, model) as sink, TemporaryFile() as spool:
                if out.suffix.lower() == ".xlsx":
                    scored.write_workbook(sink)
                else:
                    write_for_excel(scored.csv(), sink, spool)
            if as_json:
                click.echo(_summary(scored))
        elif as_json:
            sys.stdout.writelines(_with_scores(scored))
        else:
            sys.stdout.buffer.writelines(scored.csv())
    click.echo(f"Scored {count(scored.rows, 'row')}.", err=True)
    tell(scored.findings)


def _summary(scored: ScoredFile) -> str:
    predicted = dict(zip(scored.model.classes, map(int, scored.predicted), strict=True))
    return as_json_text(rows=scored.rows, predicted=predicted, findings=scored.findings)


def _with_scores(scored: ScoredFile) -> Iterator[str]:
    """The summary's object with the rows in it, in pieces, as they may not fit in memory."""
    for index, batch in enumerate(scored):
        yield "," if index else '{\n  "scores": ['
        yield ",".join(f"\n    {json.dumps(row)}" for row in batch.table.to_pylist())
    yield f"\n  ],{_summary(scored).removeprefix('{')}\n"


@click.command()
@click.argument("model", type=FILE)
@click.argument("form", type=click.Choice(["python", "sql", "weights-table", "json"]))
@click.option("--table", help="The table that the query scores. By default, data.")
@click.option("--dialect", type=click.Choice(list(DIALECTS)), help="By default, sqlite.")
@click.option("--weights-table", help="Join the weights-table that is loaded under this name.")
@threshold_option
@click.option("--out", type=FILE, help="Write here.")
def export(model: Path, form: str, threshold: float | None, out: Path | None, **query: Any) -> None:
    """Write a saved MODEL as Python, as SQL, as a table for that SQL to join, or as JSON."""
    query = {name: value for name, value in query.items() if value is not None}
    if query and form != "sql":
        raise click.UsageError("--table, --dialect and --weights-table are for sql alone.")
    if threshold is not None and form == "weights-table":
        raise click.UsageError("The weights-table holds no threshold. Give --threshold to sql.")
    loaded = at_threshold(lrcore.load(model), threshold)
    text = {
        "python": loaded.to_python,
        "sql": lambda: loaded.to_sql(**{"table": "data"} | query),
        "weights-table": lambda: loaded.weights_table().to_csv(index=False),
        "json": loaded.to_json,
    }[form]()
    if out:
        save(text.encode(), out, model)
    else:
        sys.stdout.buffer.write(text.encode())
