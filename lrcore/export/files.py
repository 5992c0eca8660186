"""The files that describe a fit, singly or as one zip."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Mapping
from pathlib import PurePath

import numpy as np
import pandas as pd

from lrcore.export.spreadsheet import frame_csv
from lrcore.fitting.fit import Fit
from lrcore.tables.options import Reading


def file_stem(name: str) -> str:
    """A user's file name, made safe to use in the name of another file."""
    stem = PurePath(name.replace("\\", "/")).stem
    return re.sub(r"[^\w-]+", "-", stem).strip("-")[:50] or "data"


def importable(name: str) -> str:
    """The name of a Python file, such that `import` can spell it."""
    stem = unicodedata.normalize("NFKC", name.removesuffix(".py"))
    stem = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in stem)
    return f"{stem}.py" if stem.isidentifier() else f"m{stem}.py"


def unfinished(fit: Fit) -> str:
    """In a word, how training fell short of an optimum that there is; "" if it didn't."""
    if fit.stop in ("diverged", "stopped") and not fit.inference.at_optimum:
        return fit.stop
    return "" if fit.inference.at_optimum or fit.trained.is_separated else "unfinished"


def weights_table(fit: Fit) -> pd.DataFrame:
    """The coefficients, with the target that they are for, each one's rows, and any note."""
    table = fit.contrasts.table.drop(columns="owner").rename(columns={"cases": "rows"})
    if fit.trained.penalty.selects:
        table = table[table["weight"] != 0]
    if ending := unfinished(fit):
        table["note"] = (f"training {ending}, so not an optimum; " + table["note"]).str.rstrip("; ")
    return table.astype({"rows": "int64"}).assign(target=fit.model.target.name)


def tidied_weights(fit: Fit) -> pd.DataFrame:
    """For reading: without weights that only repeat the estimates, or a class of zeros."""
    table, target = weights_table(fit).drop(columns="target"), fit.model.target
    if np.allclose(table["weight"].fillna(0), table["estimate"].fillna(0), rtol=1e-9, atol=1e-12):
        is_reference = table["class"] == target.classes[fit.contrasts.reference_class]
        return table[~is_reference].drop(columns="weight")
    return table


def covering_most_rows(weights: pd.DataFrame, most: int) -> pd.DataFrame:
    return weights.loc[weights["rows"].nlargest(most).index].sort_index()


def weights_csv(fit: Fit) -> bytes:
    return frame_csv(weights_table(fit))


def recipe(fit: Fit, file_name: str, reading: Reading, threshold: float = 0.5) -> str:
    """The Python that reproduces this fit. `reading` holds the user's overrides."""
    overrides = "".join(f", {name}={value!r}" for name, value in reading.given.items())
    settings = fit.settings
    options = settings.model_dump(exclude_defaults=True, exclude={"target"})
    if not fit.selection.chosen_by_user:
        del options["features"]
    arguments = "".join(
        f"    {name}={list(value) if isinstance(value, tuple) else value!r},\n"
        for name, value in options.items()
    )
    target = settings.target if isinstance(settings.target, str) else list(settings.target)
    model = "fit.model" if threshold == 0.5 else f"fit.model.with_threshold({threshold!r})"
    return (
        f"import lrcore\n\ntable = lrcore.read_table({file_name!r}{overrides})\n"
        f"fit = lrcore.fit(\n    table,\n    {target!r},\n{arguments})\nmodel = {model}\n"
    )


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
