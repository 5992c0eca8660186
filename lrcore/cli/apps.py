"""The commands that open and publish the dashboard. They import Streamlit late, as it is slow."""

from pathlib import Path
from typing import Any

import click

from lrcore.cli.files import write_folder
from lrcore.cli.options import FILE, fit_options, reading_options
from lrcore.cli.output import progress, tell
from lrcore.errors import InputError
from lrcore.phrases import quote
from lrcore.publishing import folder
from lrcore.summary import printable


@click.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501."
)
def app(file: Path | None, port: int | None) -> None:
    """Open the dashboard, on this machine only. FILE is a project or a table to open."""
    from lrcore.dashboard.launch import launch

    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    if port:
        flags.append(f"--server.port={port}")
    launch(folder.APP / folder.ENTRY, flags, file)


@click.command()
@click.argument("file", type=FILE)
@click.argument("to", metavar="FOLDER", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--with-data/--model-only",
    help="Publish the whole table with all six pages, or, by default, no rows.",
)
@click.option("--title", help="In place of the project's.")
@click.option("--notes", help="In place of the project's.")
@click.option("--target", multiple=True, help="For a plain table, with the options below.")
@fit_options
@reading_options
def publish(file: Path, to: Path, with_data: bool, **changes: Any) -> None:
    """Make FOLDER an app of the project in FILE, ready for Streamlit Community Cloud."""
    from lrcore.dashboard import publication

    _check_folder(to, with_data)
    with progress("Reading") as monitor:
        current = publication.workspace_of(file, **changes)
        published, findings = publication.of(current, with_data, monitor)
        monitor.stage, monitor.solution = "Drawing the results", None
        files = published.files()
    write_folder(files, to, folder.OWNED)
    click.echo(printable(f"{quote(str(to))} is ready: see its README. It makes public:"))
    for sentence in published.told:
        click.echo(f"- {printable(sentence)}")
    tell(findings)


def _check_folder(path: Path, with_data: bool) -> None:
    name = quote(str(path))
    if folder.is_published(path):
        if not with_data and not (path / folder.MODEL).exists():
            raise InputError(
                f"{name} was published with its data, which a repository's history would keep. "
                "Publish the model alone to a new folder."
            )
    elif any(each.name != ".git" for each in path.glob("*")):
        raise InputError(f"{name} holds other files. Choose a new or empty folder.")
