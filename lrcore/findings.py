"""What lrcore noticed or decided, in words for the user."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from lrcore.errors import InputError
from lrcore.phrases import quote, quoted

Severity = Literal["problem", "warning", "note"]

_MOST_APART = 4
_MOST_NAMED = 12


@dataclass(frozen=True)
class Remedy:
    """A change of settings that answers a finding. `changes` holds options of `fit`."""

    label: str
    changes: Mapping[str, Any]


class RemediableError(InputError):
    """A refusal that a change of settings would answer."""

    def __init__(self, message: str, *remedies: Remedy) -> None:
        super().__init__(message)
        self.remedies = remedies


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    columns: tuple[str, ...] = ()
    severity: Severity = "note"
    remedies: tuple[Remedy, ...] = ()

    def __str__(self) -> str:
        return self.message


def most_serious_first(findings: Iterable[Finding]) -> list[Finding]:
    """Many of one kind that are each about one column become one, which names them all."""
    by_kind: dict[object, list[Finding]] = {}
    for finding in findings:
        key = (finding.kind, finding.severity) if len(finding.columns) == 1 else id(finding)
        by_kind.setdefault(key, []).append(finding)
    gathered = [each for alike in by_kind.values() for each in _gathered(alike)]
    return sorted(gathered, key=lambda finding: get_args(Severity).index(finding.severity))


def _gathered(alike: list[Finding]) -> list[Finding]:
    if len(alike) <= _MOST_APART or len({finding.columns for finding in alike}) < len(alike):
        return alike
    by_wording: dict[str, list[str]] = {}
    for finding in alike:
        (name,) = finding.columns
        by_wording.setdefault(finding.message.replace(quote(name), "\0", 1), []).append(name)
    sentences = []
    for wording, names in by_wording.items():
        each = "" if len(names) == 1 else "Each of " if wording[0] == "\0" else "each of "
        sentences.append(wording.replace("\0", each + quoted(names, _MOST_NAMED), 1))
    columns = tuple(finding.columns[0] for finding in alike)
    if rest := [name for names in list(by_wording.values())[_MOST_APART:] for name in names]:
        sentences[_MOST_APART:] = [f"Much the same holds for {quoted(rest, _MOST_NAMED)}."]
    first = alike[0]
    remedies = _combined([remedy for finding in alike for remedy in finding.remedies])
    return [Finding(first.kind, " ".join(sentences), columns, first.severity, remedies)]


def _combined(remedies: list[Remedy]) -> tuple[Remedy, ...]:
    """Those that set one option by column become one. Others, up to a few, stay as they are."""
    by_option: dict[object, Remedy] = {}
    for remedy in remedies:
        (option, value), *others = remedy.changes.items()
        key = option if isinstance(value, Mapping) and not others else remedy.label
        if key == option and key in by_option:
            label = remedy.label if remedy.label == by_option[key].label else "Mend them all"
            remedy = Remedy(label, {option: {**by_option[key].changes[option], **value}})
        by_option[key] = remedy
    return tuple(by_option.values())[:_MOST_APART]
