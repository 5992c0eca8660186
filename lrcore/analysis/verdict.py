"""How good a model is, in one sentence."""

from lrcore.analysis.evaluation import Evaluation

METRIC_NAMES = {
    "log_loss": "Log-loss",
    "auc": "AUC",
    "accuracy": "Accuracy",
    "brier": "Brier score",
}


def verdict(evaluation: Evaluation) -> str:
    loss, accuracy = evaluation.metrics.loc["log_loss"], evaluation.metrics.loc["accuracy"]
    if loss["ci_high"] < loss["baseline"]:
        standing = "beats guessing"
    elif loss["ci_low"] > loss["baseline"]:
        standing = "does worse than guessing"
    else:
        standing = "is not clearly better than guessing"
    return (
        f"On rows that it has not seen, the model {standing}. Its most probable class is right for "
        f"{accuracy['value']:.0%} of them, and the largest class for {accuracy['baseline']:.0%}. "
        f"This was measured by {evaluation.method}."
    )
