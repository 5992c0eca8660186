"""How good a model is, in one sentence."""

from lrcore.analysis.evaluation import Evaluation
from lrcore.fitting.profile import Z_95
from lrcore.phrases import percent

METRIC_NAMES = {
    "log_loss": "Log-loss",
    "auc": "AUC",
    "accuracy": "Accuracy",
    "brier": "Brier score",
}


def verdict(evaluation: Evaluation) -> str:
    """Each row's loss is compared with its own loss under guessing, which is far surer."""
    seen, accuracy = evaluation.held_out.observations, evaluation.metrics.loc["accuracy"]
    gains = evaluation.guesses.losses() - evaluation.held_out.losses()
    gain, margin = seen.mean(gains), Z_95 * seen.standard_error(gains)
    if gain > margin:
        standing = "beats guessing"
    elif gain < -margin:
        standing = "does worse than guessing"
    elif evaluation.metrics.loc["auc", "ci_low"] > 0.5:
        standing = "ranks them better than chance, but its probabilities may not beat guessing"
    else:
        standing = "is not clearly better than guessing"
    subject = "Its most probable class"
    if evaluation.threshold != 0.5:
        subject = f"At a threshold of {evaluation.threshold:g} it"
    return (
        f"On rows that it has not seen, the model {standing}. {subject} is right for "
        f"{percent(accuracy['value'])} of them, and the largest class for "
        f"{percent(accuracy['baseline'])}. This was measured by {evaluation.method}."
    )
