"""Starts the Streamlit server."""

import os
from pathlib import Path

from streamlit.web import cli

FILE_SETTING = "LRCORE_FILE"


def launch(script: Path, flags: list[str], file: Path | None = None) -> None:
    """Every new visit opens `file`, a project or a table."""
    if file:
        os.environ[FILE_SETTING] = str(file.resolve())
    # Streamlit's own command line is the way in that reads the theme beside the script.
    cli.main(["run", str(script), *flags], prog_name="streamlit")
