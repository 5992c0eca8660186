"""How a result shows itself: a sentence, a short table and any notes, as text or in a notebook."""

import html
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

_MOST_ROWS = 30
_DIGITS = 4


@dataclass(frozen=True, eq=False)
class Summary:
    heading: str
    table: pd.DataFrame
    notes: Sequence[str] = ()

    def text(self) -> str:
        table = [as_text(self.table.head(_MOST_ROWS), _DIGITS)] if len(self.table) else []
        notes = "\n".join(map(printable, self._footnotes))
        return "\n\n".join(filter(None, [printable(self.heading), *table, notes]))

    def html(self) -> str:
        cells = _written(self.table.head(_MOST_ROWS), _DIGITS)
        table = cells.to_html(index=False, border=0) if len(cells) else ""
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self._footnotes)
        # The classes keep a notebook from reading text between dollar signs as a formula.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p>{html.escape(self.heading)}</p>{table}<ul>{notes}</ul></div>"
        )

    @property
    def _footnotes(self) -> list[str]:
        if len(self.table) <= _MOST_ROWS:
            return list(self.notes)
        return [f"These are the first {_MOST_ROWS} of {len(self.table):,} rows.", *self.notes]


class Summarised(ABC):
    @abstractmethod
    def _summary(self) -> Summary: ...

    def summary(self) -> str:
        """A sentence, a short table and any notes, as text."""
        return self._summary().text()

    def __str__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return self._summary().html()


def as_text(table: pd.DataFrame, digits: int = 6) -> str:
    """All the rows, with text to the left and numbers to the right."""
    columns = []
    for name, values in _written(table, digits).items():
        cells = [printable(cell) for cell in (str(name), *values)]
        align = str.rjust if table[name].dtype.kind in "if" else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def printable(text: str) -> str:
    """A terminal would obey the control characters in users' text."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _written(table: pd.DataFrame, digits: int) -> pd.DataFrame:
    def written(value: object) -> str:
        if pd.isna(value) is True:
            return ""
        if not isinstance(value, float):
            return str(value)
        is_whole = 10**digits - 0.5 <= abs(value) < 1e15
        return f"{value:.0f}" if is_whole else f"{value:.{digits}g}"

    return table.map(written)
