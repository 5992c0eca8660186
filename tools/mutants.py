"""Plants a random sample of faults, one at a time, and counts those that the tests catch.

The faults are Cosmic Ray's. Each is made in a copy of the project, and meets only the tests that
run its line, likeliest first, until one fails. Browser tests are too slow to take part.
"""

import difflib
import importlib
import math
import multiprocessing
import os
import pkgutil
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import (
    cached_property,  # noqa: TID251
    partial,
)
from itertools import accumulate, islice, takewhile
from pathlib import Path

import click
import coverage
import pytest
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.provider import OperatorProvider
from parso.tree import NodeOrLeaf

ROOT = Path(__file__).parents[1]
SOURCES = ("lrcore", "pages")

# Shifts, or bit operations on numbers, would crash at once and flatter the score.
_LEFT_OUT = re.compile(r"Variable|Shift|(Add|Sub|Mul|Div|Mod|Pow)_Bit|(Eq|LtE?|GtE?)_Is")
_OPERATORS = [
    OperatorProvider()[name]() for name in OperatorProvider() if not _LEFT_OUT.search(name)
]
_SLOW_TO_IMPORT = ["coverage", "pytest", "sklearn.metrics", "statsmodels.formula.api", "streamlit"]
_MOST_MEMORY = 8 * 2**30
_FAILED = 3  # an exit code; 1 would be a fault of this tool's own
_ON_IMPORT = ""  # the coverage context of lines that run outside any test

_processes = multiprocessing.get_context("forkserver")


@dataclass(frozen=True)
class Mutant:
    path: str
    lines: range  # of the statement that it changes
    code: str
    diff: str


def draw(project: Path, paths: tuple[str, ...], seed: int) -> Iterator[Mutant]:
    """Each place in the source is as likely as any other, however many ways it can be changed."""
    files = sorted(each.relative_to(project).as_posix() for each in project.rglob("*.py"))
    codes = {path: (project / path).read_text("utf-8") for path in files if path.startswith(paths)}
    nodes = {path: list(ast_nodes(get_ast(code))) for path, code in codes.items()}
    places = [(path, index) for path in nodes for index in range(len(nodes[path]))]
    chance = random.Random(seed)
    chance.shuffle(places)
    for path, index in places:
        node = nodes[path][index]
        changes = [(o, n) for o in _OPERATORS for n, _ in enumerate(o.mutation_positions(node))]
        if not changes or _is_inert(node):
            continue
        operator, occurrence = chance.choice(changes)
        occurrence += sum(
            1 for each in nodes[path][:index] for _ in operator.mutation_positions(each)
        )
        code = mutate_code(codes[path], operator, occurrence)
        diff = difflib.unified_diff(codes[path].splitlines(), code.splitlines(), n=0, lineterm="")
        statement = node.search_ancestor("simple_stmt") or node
        lines = range(statement.start_pos[0], statement.get_last_leaf().line + 1)
        yield Mutant(path, lines, code, "\n".join(list(diff)[3:]))


def _is_inert(node: NodeOrLeaf) -> bool:
    """Annotations never run, and `strict=` and `frozen=` only guard against other faults."""
    if (parent := node.parent) is None:
        return False
    before = node.get_previous_sibling()
    is_annotation = before == "->" or (before == ":" and parent.type in ("tfpdef", "annassign"))
    is_guard = parent.type == "argument" and parent.get_first_leaf().value in ("strict", "frozen")
    return is_annotation or is_guard or _is_inert(parent)


@dataclass(frozen=True)
class Survey:
    """How long each passing test takes, and which tests run each line of each file."""

    seconds: dict[str, float]
    contexts: dict[str, dict[int, list[str]]]

    def tests_for(self, mutant: Mutant) -> list[str]:
        by_line = self.contexts.get(mutant.path, {})
        contexts = {context for line in mutant.lines for context in by_line.get(line, [])}
        if _ON_IMPORT in contexts:  # such as a constant, which any user of the file may depend on
            contexts = {context for each in by_line.values() for context in each}
            contexts |= self._readers if contexts != {_ON_IMPORT} else set()
        tests = [
            test
            for test in self.seconds
            if {test, _file_of(test)} & contexts or contexts == {_ON_IMPORT}
        ]
        package = Path(mutant.path).parent.name
        costs, cases = {}, Counter[str]()
        for test in sorted(tests, key=self.seconds.__getitem__):
            # A test's further cases, and the tests of other packages, are less likely to fail.
            function = test.partition("[")[0]
            cases[function] += 1
            distance = 1 if package in _file_of(test) else 4
            costs[test] = self.seconds[test] * cases[function] * distance
        return sorted(tests, key=costs.__getitem__)

    @cached_property
    def _readers(self) -> set[str]:
        """Tests that run no line of the source, and so can only be about its constants."""
        lines = (each for by_line in self.contexts.values() for each in by_line.values())
        return self.seconds.keys() - set().union(*lines)


def _file_of(test: str) -> str:
    return test.partition("::")[0]


@dataclass(eq=False)
class Recorder:
    """A pytest plugin. A fixture may serve a whole file, so its lines count for all of it."""

    switch_context: Callable[[str], object]
    seconds: dict[str, float]

    def pytest_collection_finish(self) -> None:
        # Or a module's constants would count only for the test that happens to import it.
        for module in pkgutil.walk_packages(["lrcore"], "lrcore."):
            importlib.import_module(module.name)

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.switch_context(_file_of(item.nodeid))

    def pytest_runtest_call(self, item: pytest.Item) -> None:
        self.switch_context(item.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and report.passed:
            self.seconds[report.nodeid] = report.duration


@dataclass(eq=False)
class Chooser:
    """A pytest plugin that runs these tests in this order, and ends one that hangs."""

    seconds: dict[str, float]

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[test] for test in self.seconds if test in by_name]

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        signal.alarm(math.ceil(30 + 10 * self.seconds[item.nodeid]))


def _run_pytest(project: Path, arguments: list[str], plugin: object) -> int:
    os.chdir(project)
    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_MEMORY, _MOST_MEMORY))
    return pytest.main(["-q", "--tb=no", "--disable-warnings", *arguments], [plugin])


def take_survey(project: Path) -> Survey:
    tracer = coverage.Coverage(data_file=None, source=[str(project / name) for name in SOURCES])
    recorder = Recorder(tracer.switch_context, {})
    with tracer.collect():
        _run_pytest(project, ["--ignore=tests/browser"], recorder)
    data = tracer.get_data()
    contexts = {
        Path(file).relative_to(project).as_posix(): dict(data.contexts_by_lineno(file))
        for file in data.measured_files()
    }
    return Survey(recorder.seconds, contexts)


def _run_tests(project: Path, seconds: dict[str, float]) -> None:
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    signal.alarm(120)  # for a mutant that hangs on import
    files = sorted({_file_of(test) for test in seconds})
    arguments = ["--exitfirst", f"--basetemp={project}/.tmp", *files]
    failed = _run_pytest(project, arguments, Chooser(seconds))
    os._exit(_FAILED if failed else 0)  # without waiting for threads


def outcome_of(mutant: Mutant, project: Path, survey: Survey, budget: float) -> str:
    tests = survey.tests_for(mutant)
    if not tests:
        return "not run by any test"
    elapsed = accumulate((survey.seconds[test] for test in tests), initial=0.0)
    tests = tests[: len(list(takewhile(lambda seconds: seconds < budget, elapsed)))]
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(project, Path(folder, "project"))
        (copy / mutant.path).write_text(mutant.code, "utf-8")
        seconds = {test: survey.seconds[test] for test in tests}
        process = _processes.Process(target=_run_tests, args=(copy, seconds))
        process.start()
        process.join()
    if process.exitcode == 1:
        raise click.ClickException(f"The tests could not be started for {mutant.path}.")
    return {0: "survived", -signal.SIGALRM: "timed out"}.get(process.exitcode or 0, "failed")


@click.command(help=__doc__)
@click.argument("paths", nargs=-1)
@click.option("--count", default=120, help="How many mutants to draw.")
@click.option("--seed", default=0, help="Another seed draws a fresh sample.")
@click.option("--jobs", default=1, help="How many mutants to test at once.")
@click.option("--budget", default=math.inf, help="The most seconds of tests that a mutant meets.")
def main(paths: tuple[str, ...], count: int, seed: int, jobs: int, budget: float) -> None:
    _processes.set_forkserver_preload(_SLOW_TO_IMPORT)
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project").resolve()
        shutil.copytree(ROOT, project, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache"))
        with ProcessPoolExecutor(1, _processes) as pool:
            survey = pool.submit(take_survey, project).result()
        mutants = list(islice(draw(project, paths or SOURCES, seed), count))
        test = partial(outcome_of, project=project, survey=survey, budget=budget)
        outcomes = Counter[str]()
        with ThreadPoolExecutor(jobs) as threads:
            for mutant, outcome in zip(mutants, threads.map(test, mutants), strict=True):
                outcomes[outcome] += 1
                if outcome != "failed":
                    place = f"{mutant.path}:{mutant.lines.start}"
                    click.echo(f"\n[{outcomes.total()}] {place} {outcome}\n{mutant.diff}")
    caught = outcomes["failed"] + outcomes["timed out"]
    click.echo(
        f"\nCaught {caught} of {len(mutants)} ({caught / len(mutants):.0%}): {dict(outcomes)}"
    )


if __name__ == "__main__":
    main()
