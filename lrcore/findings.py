"""What lrcore noticed or decided, in words for the user."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from lrcore.errors import InputError

Severity = Literal["problem", "warning", "note"]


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
    return sorted(findings, key=lambda finding: get_args(Severity).index(finding.severity))
