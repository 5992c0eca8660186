"""The `lrcore` command. Results go to standard output; findings and errors to standard error."""

import sys
from typing import Any

import click

from lrcore.cli.apps import app, publish
from lrcore.cli.fitting import evaluate, fit, read, suggest
from lrcore.cli.paper import table
from lrcore.cli.scoring import export, predict
from lrcore.errors import InputError
from lrcore.version import VERSION


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(
    cls=_Commands, commands=[app, read, fit, table, evaluate, suggest, predict, export, publish]
)
@click.version_option(VERSION)
def main() -> None:
    """Turn a CSV into a logistic regression."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
