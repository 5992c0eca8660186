"""What several findings offer as remedies, or say was done."""

from lrcore.findings import Remedy
from lrcore.fitting.trained import Trained
from lrcore.phrases import figure, quoted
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


def what_was_done(trained: Trained) -> str:
    penalty = trained.penalty
    if penalty.is_zero:
        return "These weights would keep growing, and have no intervals."
    if not penalty.shrinks:
        return "Firth's correction was used, which keeps intervals and p-values."
    low, high = min(trained.strengths.values()), max(trained.strengths.values())
    strength = (
        f"λ = {figure(low)}" if low == high else f"λ from {figure(low)} to {figure(high)}, by term"
    )
    return f"Ridge was used ({strength}), so there are no p-values."
