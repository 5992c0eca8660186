"""What a command prints: progress on a terminal, findings, and JSON."""

import json
import math
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click
import numpy as np
import pandas as pd

from lrcore.findings import Finding
from lrcore.solvers.solve import Monitor
from lrcore.summary import printable

_STEPS = 1000
_REFRESH = 0.2  # seconds


@contextmanager
def progress(stage: str) -> Iterator[Monitor]:
    """Shows on a terminal how the work that is given this monitor is going."""
    monitor, done = Monitor(stage), threading.Event()

    def watch() -> None:
        if done.wait(_REFRESH):
            return
        with click.progressbar(
            length=_STEPS,
            label=stage,
            file=sys.stderr,
            hidden=not sys.stderr.isatty(),
            show_eta=False,
            width=20,
        ) as bar:
            while not done.is_set():
                bar.label, bar.pos = _stage(monitor), int(_STEPS * monitor.fraction)
                bar.render_progress()
                done.wait(_REFRESH)
            bar.update(_STEPS - bar.pos)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield monitor
    except KeyboardInterrupt:
        monitor.interrupt.set()  # or other threads would finish their folds first
        raise
    finally:
        done.set()
        watcher.join()


def _stage(monitor: Monitor) -> str:
    solution = monitor.solution
    return f"{monitor.stage}: iteration {len(solution.history):,}" if solution else monitor.stage


def tell(findings: Iterable[Finding]) -> None:
    for finding in findings:
        click.echo(f"{finding.severity}: {printable(finding.message)}", err=True)


def print_json(**fields: Any) -> None:
    click.echo(as_json_text(**fields))


def as_json_text(**fields: Any) -> str:
    return json.dumps(_plain(fields), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    """A table becomes a list of rows, and a number that JSON lacks becomes null."""
    match value:
        case Finding():
            remedies = [vars(remedy) for remedy in value.remedies]
            return _plain(vars(value) | {"remedies": remedies})
        case pd.DataFrame():
            return _plain(value.to_dict("records"))
        case Mapping() | pd.Series():
            return {name: _plain(each) for name, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
        case np.generic():
            return _plain(value.item())
        case float() if not math.isfinite(value):
            return None
    return value
