"""The `lrcore` command. Results go to standard output; findings and errors to standard error."""

import os
import shutil
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, get_args

import click
import pandas as pd

import lrcore
from lrcore.errors import InputError
from lrcore.export.files import weights_table
from lrcore.export.scored import ScoredFile
from lrcore.export.spreadsheet import write_for_excel
from lrcore.findings import Finding
from lrcore.phrases import count, quote
from lrcore.settings import PenaltyName
from lrcore.tables.options import Reading
from lrcore.tables.reader import opened, read

_PACKAGE = Path(__file__).parent
_FILE = click.Path(dir_okay=False, path_type=Path)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(package_name="lrcore")
def main() -> None:
    """Turn a CSV into a logistic regression."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]


def _reading_options(command: Any) -> Any:
    for option in (
        click.option("--day-first/--month-first", default=None, help="How to read 03/04/2024."),
        click.option("--sheet", help="The workbook's sheet."),
        click.option("--skip-rows", type=click.IntRange(0), help="Lines above the table."),
        click.option(
            "--header/--no-header", default=None, help="Whether the first row names the columns."
        ),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option("--delimiter", help="The character between fields."),
        click.option("--encoding", help="Such as utf-8 or cp1252."),
    ):
        command = option(command)
    return command


def _take_reading(options: dict[str, Any]) -> Reading:
    return Reading(**{name: options.pop(name) for name in Reading.__annotations__})


def _take_preparation(options: dict[str, Any]) -> dict[str, Any]:
    where: dict[str, Any] = {}
    for name, level in options.pop("keep"):
        where.setdefault(name, []).append(level)
    for name, low, high in options.pop("between"):
        if name in where:
            raise InputError(f"Rows are kept by {quote(name)} twice. Give its levels or one range.")
        where[name] = {"from": _bound(low), "to": _bound(high)}
    merge: dict[str, dict[str, str]] = {}
    for name, old, new in options.pop("merge"):
        merge.setdefault(name, {})[old] = new
    codes: dict[str, list[str]] = {}
    for name, code in options.pop("missing_codes"):
        codes.setdefault(name, []).append(code)
    for name in options.pop("no_missing_codes"):
        if codes.setdefault(name, []):
            raise InputError(f"{quote(name)} can't have both a code for missing and none.")
    return {"where": where, "merge": merge, "missing_codes": codes}


def _bound(text: str) -> float | str | None:
    with suppress(ValueError):
        return float(text)
    return None if text in ("", "-") else text


def _tell(findings: Iterable[Finding]) -> None:
    for finding in findings:
        click.echo(f"{finding.severity}: {finding.message}", err=True)


@main.command()
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501."
)
def app(port: int | None) -> None:
    """Open the dashboard, on this machine only."""
    # An installed package has the app inside it, and a checkout has it alongside.
    folder = _PACKAGE / "app" if (_PACKAGE / "app").is_dir() else _PACKAGE.parent
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    if port:
        flags.append(f"--server.port={port}")
    from lrcore.dashboard.launch import launch  # Streamlit is slow to import

    launch(folder / "streamlit_app.py", flags)


@main.command()
@click.argument("file", type=_FILE)
@click.option(
    "--target",
    required=True,
    multiple=True,
    help="The column to predict. Repeat it for a one-hot target.",
)
@click.option(
    "--keep",
    nargs=2,
    multiple=True,
    metavar="COLUMN LEVEL",
    help="Keep only the rows with these levels.",
)
@click.option(
    "--between",
    nargs=3,
    multiple=True,
    metavar="COLUMN LOW HIGH",
    help="Keep only the rows in this range. Write - for no bound.",
)
@click.option("--cut", type=float, help="Predict whether a numeric target is at least this.")
@click.option(
    "--merge",
    nargs=3,
    multiple=True,
    metavar="COLUMN LEVEL AS",
    help="Read a class or level as another.",
)
@click.option(
    "--missing-code",
    "missing_codes",
    nargs=2,
    multiple=True,
    metavar="COLUMN VALUE",
    help="Read this value as blank.",
)
@click.option(
    "--no-missing-codes",
    multiple=True,
    metavar="COLUMN",
    help="Take none of this column's values for a code.",
)
@click.option("--feature", "features", multiple=True, help="Use only these columns.")
@click.option("--crosses-only", is_flag=True, help="Use no main effects.")
@click.option(
    "--cross", "crosses", nargs=2, multiple=True, metavar="A B", help="Cross two columns."
)
@click.option("--bin", "binned", multiple=True, help="Let a number's effect bend.")
@click.option(
    "--kind",
    "kinds",
    nargs=2,
    multiple=True,
    metavar="COLUMN KIND",
    help="number, category, list, days, month or weekday.",
)
@click.option(
    "--reference",
    nargs=2,
    multiple=True,
    metavar="COLUMN LEVEL",
    help="A reference level or class.",
)
@click.option("--positive", help="The positive one of two classes.")
@click.option("--counts", help="A column of how many cases each row stands for.")
@click.option("--intercept/--no-intercept", default=None)
@click.option("--missing", help="keep or drop.")
@click.option("--min-count", type=int, help="Pool rarer levels and cells.")
@click.option("--solver", help="newton, gd or newton-per-class.")
@click.option("--penalty", help=f"One of {', '.join(get_args(PenaltyName))}.")
@click.option("--strength", type=float, help="Ridge's lambda.")
@click.option("--alpha", type=float, help="Gradient descent's learning rate.")
@click.option("--intervals", help="wald or profile. By default, whichever holds.")
@click.option("--iterations", type=int)
@click.option("--tolerance", type=float)
@click.option("--out", type=_FILE, help="Save the model here, as JSON.")
@_reading_options
def fit(
    file: Path, target: tuple[str, ...], out: Path | None, crosses_only: bool, **options: Any
) -> None:
    """Fit a model to FILE, and print its coefficients."""
    table = read(file, _take_reading(options))
    options |= {name: dict(options[name]) for name in ("kinds", "reference")}
    options |= _take_preparation(options)
    given: Any = {name: value for name, value in options.items() if value not in (None, ())}
    if crosses_only:
        given["features"] = []
    result = lrcore.fit(table, target, **given)
    if out:
        with _whole_or_nothing(out, file) as stream:
            stream.write(result.model.to_json().encode())
    click.echo(_as_text(weights_table(result).drop(columns=["rows", "target"])))
    summary = (
        f"{count(result.rows_used, 'row')}, penalty {result.penalty}, log-likelihood "
        f"{result.log_likelihood:.6f}."
    )
    if result.ending not in result.findings:
        summary += f" {result.ending}"
    click.echo(summary, err=True)
    _tell(result.findings)


def _as_text(table: pd.DataFrame) -> str:
    columns = []
    for name, values in table.items():
        is_number = values.dtype.kind == "f"
        if is_number:
            values = values.map("{:.6g}".format).where(values.notna(), "")
        cells = [name, *values]
        cells = [cell if cell.isprintable() else ascii(cell)[1:-1] for cell in cells]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if is_number else cell.ljust(width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


@main.command()
@click.argument("model", type=_FILE)
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--out", type=_FILE, help="Write here, as a workbook if it ends in .xlsx.")
@click.option("--reasons", is_flag=True, help="Add each row's top three reasons.")
@_reading_options
def predict(model: Path, file: Path, out: Path | None, reasons: bool, **options: Any) -> None:
    """Score FILE, of any size, with a saved MODEL. A FILE of - is standard input."""
    loaded, reading = lrcore.load(model), _take_reading(options)
    bar = click.progressbar(
        length=1000, label="Scoring", file=sys.stderr, hidden=not sys.stderr.isatty()
    )

    def progress(fraction: float) -> None:
        bar.update(int(1000 * fraction) - bar.pos)

    with _seekable(file) as source, bar:
        scored = ScoredFile(loaded, source, reasons, reading, trusted=True, progress=progress)
        if out is None:
            sys.stdout.buffer.writelines(scored.csv())
        else:
            with _whole_or_nothing(out, file, model) as sink, TemporaryFile() as spool:
                if out.suffix.lower() == ".xlsx":
                    scored.write_workbook(sink)
                else:
                    write_for_excel(scored.csv(), sink, spool)
    click.echo(f"Scored {count(scored.rows, 'row')}.", err=True)
    _tell(scored.findings)


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    """A pipe is copied to the disk first, as a file's start is read more than once."""
    is_stdin = str(path) == "-"
    with nullcontext(sys.stdin.buffer) if is_stdin else opened(path) as stream:
        if stream.seekable() and not is_stdin:
            yield stream
            return
        with TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy


@contextmanager
def _whole_or_nothing(path: Path, *inputs: Path) -> Iterator[IO[bytes]]:
    """Write beside `path`, and take its place only when all has gone well."""
    name = quote(str(path))
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{name} is also being read. Choose another name for --out.")
    is_device = path.exists() and not path.is_file()  # such as /dev/null, which must stay one
    path = path if is_device else Path(os.path.realpath(path))  # a link stays a link
    partial = path if is_device else path.with_name(f".{path.name}.{os.getpid()}.partial")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the clean-up below runs
    try:
        with partial.open("wb") as stream:
            if path.is_file():  # before any row is written, as they may be private
                with suppress(OSError, AttributeError):  # only some may, and Windows has no owners
                    os.chown(partial, path.stat().st_uid, path.stat().st_gid)
                shutil.copymode(path, partial)
            yield stream
        partial.replace(path)
    except OSError as error:
        raise InputError(f"Can't write {name}: {error.strerror}.") from None
    finally:
        if not is_device:
            with suppress(OSError):
                partial.unlink()
