"""A trained model: it predicts, saves, loads and exports, and holds no training rows."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from lrcore.errors import InputError, ScoringWarning
from lrcore.phrases import count, listing, quote, quoted
from lrcore.scoring import file, sql
from lrcore.scoring.scorecard import Scorecard
from lrcore.scoring.scores import Scores
from lrcore.summary import Summarised, Summary
from lrcore.tables.reader import Data, File, opened, read_whole
from lrcore.tables.rows import EMPTY, REPEAT


class Model(Scorecard, Summarised):
    def __repr__(self) -> str:
        return f"<Model of {self.target.name!r} from {len(self.kinds):,} columns>"

    def _summary(self) -> Summary:
        target = self.target
        heading = f"Predicts {quote(target.name)} as one of {quoted(self.classes)}"
        if target.positive:
            heading = (
                f"Predicts {quote(target.event(target.positive))} from a probability of "
                f"{self.threshold:g} up"
            )
        terms: dict[str, list[str]] = {name: [] for name in self.kinds}
        for rule in self.rules:
            for name in rule.columns:
                terms[name].append(rule.name)
        rows = [(name, kind, listing(terms[name], 3)) for name, kind in self.kinds.items()]
        table = pd.DataFrame(rows, columns=["column", "kind", "terms"])
        return Summary(f"{heading}, with {count(len(table), 'column')}.", table)

    def predict_proba(self, data: Data) -> pd.DataFrame:
        """A column for each class, named by its label, and a row for each row of `data`."""
        scores = self._scores_with_warning(data)
        classes = list(self.classes)
        return pd.DataFrame(scores.probabilities.T, scores.table.index, classes, copy=False)

    def predict(self, data: Data) -> pd.Series:
        """Labels. With two classes, the positive one where its probability reaches `threshold`."""
        scores = self._scores_with_warning(data)
        labels = np.array(self.classes, object)[scores.predicted]
        return pd.Series(labels, scores.table.index, "str", self.target.name)

    def _scores_with_warning(self, data: Data) -> Scores:
        scores = Scores(self, self.read(data))
        if finding := scores.finding:
            warnings.warn(f"{finding} `score` notes each row.", ScoringWarning, stacklevel=3)
        return scores

    def score(self, data: Data) -> pd.DataFrame:
        """`p_<label>`, `prediction` and `note`. A file's blank rows stay, unscored."""
        table = self.read(data)
        frame = pa.table(Scores(self, table).columns()).to_pandas().set_axis(table.index)
        if table is data or table.lines is None:
            return frame
        unscored = [line for reason in (EMPTY, REPEAT) for line in table.left_out.get(reason, ())]
        every = np.union1d(table.lines, np.array(unscored, int))
        return (
            frame.set_axis(table.lines).reindex(every).fillna({"note": ""}).reset_index(drop=True)
        )

    def with_threshold(self, threshold: float) -> Self:
        return replace(self, threshold=float(threshold))

    def to_json(self) -> str:
        return file.dumps(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        text = self.to_json()
        try:
            Path(path).write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(f"Can't write {quote(str(path))}: {error.strerror}.") from None

    def to_python(self) -> str:
        """The source of a module with `predict_proba(row: dict) -> dict[label, float]`."""
        from lrcore.scoring.python import to_python  # slow to import, and seldom needed

        return to_python(self)

    def to_sql(self, table: str, dialect: str = "sqlite", weights_table: str | None = None) -> str:
        """A SELECT that adds `prediction`, and `p_<label>` for each class, to the rows of `table`.

        Given the name under which `weights_table()` is loaded, it joins that, and stays short.
        """
        return sql.to_sql(self, table, dialect, weights_table)

    def weights_table(self) -> pd.DataFrame:
        """The table to load into a database, for `to_sql` to join."""
        return sql.weights_table(self)


def load(source: File) -> Model:
    """Open a model that `Model.save` wrote."""
    with opened(source) as stream:
        return Model(**file.loads(read_whole(stream)))
