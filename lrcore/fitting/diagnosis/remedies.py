"""Remedies that several findings offer."""

from lrcore.findings import Remedy
from lrcore.phrases import quoted
from lrcore.settings import Settings

RIDGE = Remedy("Use ridge", {"penalty": "ridge"})
FIRTH = Remedy("Use Firth's correction", {"penalty": "firth", "strength": None})
NO_PENALTY = Remedy("Use no penalty", {"penalty": "none", "strength": None})


def leave_out(columns: tuple[str, ...], settings: Settings) -> Remedy:
    features = tuple(name for name in settings.features or () if name not in columns)
    changes = {"features": features, **settings.terms_without(columns)}
    return Remedy(f"Leave out {quoted(columns, 2)}", changes)


def offered(remedies: list[Remedy]) -> str:
    """`use ridge or pool rare levels`."""
    *first, last = (remedy.label[0].lower() + remedy.label[1:] for remedy in remedies)
    return f"{', '.join(first)} or {last}" if first else last
