"""The command that makes a paper's table."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

import lrcore
from lrcore.cli.files import save
from lrcore.cli.options import FILE, codebook_options, json_option, modelling
from lrcore.cli.output import print_json, progress, tell
from lrcore.export.paper import FORMATS, writer
from lrcore.export.paper.layout import HEADINGS, Layout
from lrcore.summary import as_text, printable


@click.command()
@modelling
@codebook_options
@click.option(
    "--out", type=FILE, multiple=True, help=f"Save it, or its forest plot, as {', '.join(FORMATS)}."
)
@json_option
def table(
    file: Path,
    target: tuple[str, ...],
    options: dict[str, Any],
    reading: dict[str, Any],
    codebook: dict[str, Any],
    out: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Print the crude and adjusted odds ratios of a model of FILE, and its methods."""
    writers = {path: writer(path) for path in out}
    with progress("Reading") as monitor:
        fit = lrcore.fit(lrcore.read_table(file, **reading), target, monitor=monitor, **options)
        monitor.solution = None
        layout = Layout.of(fit.labelled(**codebook), monitor)
    for path, write in writers.items():
        save(write(layout), path, file)
    if as_json:
        print_json(
            table=layout.frame, notes=layout.notes, methods=layout.methods, findings=fit.findings
        )
    else:
        rows = [("  " * line.indent + line.cells[0], *line.cells[1:]) for line in layout.lines]
        headings = [*HEADINGS[:4], "Crude p", HEADINGS[5], "Adjusted p"]
        texts = map(printable, [" ".join(layout.notes), layout.methods])
        click.echo("\n\n".join([as_text(pd.DataFrame(rows, columns=headings)), *texts]))
    tell(fit.findings)
