"""What publishing and the scikit-learn estimator add to the fit that they wrap."""

import lrcore
from benchmarks.measure import heading, race, row, seconds
from benchmarks.workloads import Workload, make
from lrcore.publishing.redaction import redact
from lrcore.publishing.showcase import showcase


def publishing(seed: int) -> None:
    heading("Publishing a model, and the estimator")
    for scale in (0.05, 0.5):
        _compare(make("mixed", seed, scale))


def _compare(work: Workload) -> None:
    rows, labels = work.table.drop(columns="y"), work.table["y"]

    def fit() -> lrcore.Fit:
        return lrcore.fit(work.table, "y", crosses=work.crosses)

    def publish() -> None:
        fitted = fit()
        held_out = lrcore.evaluate(work.table, "y", crosses=work.crosses)
        showcase(fitted, redact(fitted), held_out, "", "").model_dump_json()

    times = race(
        {
            "fit": lambda: fit().model,
            "Classifier.fit": lambda: lrcore.Classifier(crosses=work.crosses).fit(rows, labels),
            "fit, evaluate and publish": publish,
        }
    )
    plain = times.pop("fit")
    for name, time in times.items():
        row(f"{name}, {len(rows):,} rows", seconds(time), f"fit, {seconds(plain)}", time / plain)
