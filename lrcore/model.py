"""A trained model: it predicts, saves, loads and exports, and holds no training rows."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from lrcore.errors import InputError
from lrcore.phrases import quote
from lrcore.scoring import file
from lrcore.scoring.scorecard import Scorecard
from lrcore.tables.reader import Data, File, opened, read_whole


class Model(Scorecard):
    def __repr__(self) -> str:
        return f"<Model of {self.target.name!r} from {len(self.kinds):,} columns>"

    def predict_proba(self, data: Data) -> pd.DataFrame:
        """A column for each class, named by its label, and a row for each row of `data`."""
        table = self.read(data)
        probabilities = self.probabilities(self.values(table), len(table))
        return pd.DataFrame(probabilities.T, table.index, list(self.classes), copy=False)

    def predict(self, data: Data) -> pd.Series:
        """Labels. With two classes, the positive one where its probability reaches `threshold`."""
        probabilities = self.predict_proba(data)
        labels = np.array(self.classes, object)[self.decide(probabilities.to_numpy().T)]
        return pd.Series(labels, probabilities.index, "str", self.target.name)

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

    def to_sql(self, table: str, dialect: str = "sqlite") -> str:
        """A SELECT that adds `p_<label>` for each class to the rows of `table`."""
        from lrcore.scoring.sql import to_sql  # slow to import, and seldom needed

        return to_sql(self, table, dialect)


def load(source: File) -> Model:
    """Open a model that `Model.save` wrote."""
    with opened(source) as stream:
        return Model(**file.loads(read_whole(stream)))
