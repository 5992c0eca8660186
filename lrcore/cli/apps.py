"""The commands that open and publish the dashboard."""

from pathlib import Path

import click

_PACKAGE = Path(__file__).parents[1]


@click.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501."
)
def app(file: Path | None, port: int | None) -> None:
    """Open the dashboard, on this machine only. FILE is a project or a table to open."""
    # An installed package has the app inside it, and a checkout has it alongside.
    folder = _PACKAGE / "app" if (_PACKAGE / "app").is_dir() else _PACKAGE.parent
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    if port:
        flags.append(f"--server.port={port}")
    from lrcore.dashboard.launch import launch  # Streamlit is slow to import

    launch(folder / "streamlit_app.py", flags, file)
