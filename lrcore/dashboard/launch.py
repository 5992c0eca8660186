"""Starts the Streamlit server."""

from pathlib import Path

from streamlit.web import cli


def launch(script: Path, flags: list[str]) -> None:
    # Streamlit's own command line is the way in that reads the theme beside the script.
    cli.main(["run", str(script), *flags], prog_name="streamlit")
