"""From scores to probabilities and log-loss: one sigmoid for two classes, softmax for more.

Scores are (1, rows) for two classes and (classes, rows) otherwise.
"""

import numpy as np

from lrcore.arrays import Floats, Ints

_LARGEST_EXPONENT = 700.0  # exp overflows at 710


def probabilities(scores: Floats) -> Floats:
    """(classes, rows). Even a tiny probability keeps its relative precision."""
    if len(scores) == 1:
        odds = np.exp(np.clip(scores[0], -_LARGEST_EXPONENT, _LARGEST_EXPONENT))
        negative = 1 / (1 + odds)
        return np.array([negative, np.minimum(odds * negative, 1)])
    exponentials = np.exp(scores - scores.max(axis=0))
    exponentials /= exponentials.sum(axis=0)
    return exponentials


def losses(scores: Floats, labels: Ints) -> Floats:
    """Each row's log-loss."""
    return log_losses(probabilities(scores), labels)


def log_losses(shares: Floats, labels: Ints) -> Floats:
    """The same from probabilities. A certain and wrong one costs 36, not infinity."""
    own = shares[labels, np.arange(len(labels))]
    return -np.log(np.maximum(own, np.finfo(float).eps))


class Sigmoid:
    """The log-loss of some rows with two classes."""

    def __init__(self, labels: Ints, counts: Floats | None) -> None:
        self.counts, self.positive = counts, labels == 1
        self.against = 1.0 - 2.0 * labels  # the sign of a score that speaks against the label
        self.pull = self.against if counts is None else self.against * counts

    def __call__(self, scores: Floats) -> tuple[float, float, Floats]:
        """The summed loss, the cases classified rightly, and the loss's slope in each score."""
        error, right = scores[0] * self.against, (scores[0] >= 0.0) == self.positive
        odds = np.minimum(error, _LARGEST_EXPONENT)
        losses = np.log1p(np.exp(odds, out=odds))
        np.maximum(losses, error, out=losses)  # beyond the largest exponent, the loss is the error
        odds /= np.add(odds, 1.0, out=error)
        odds *= self.pull
        if self.counts is None:
            return np.add.reduce(losses), int(np.count_nonzero(right)), odds[None]
        return self.counts.dot(losses), self.counts.dot(right), odds[None]


class Softmax:
    """The log-loss of some rows with more than two classes."""

    def __init__(self, labels: Ints, counts: Floats | None) -> None:
        self.counts = np.ones(len(labels)) if counts is None else counts
        self.own = labels.astype(np.intp) * len(labels) + np.arange(len(labels))  # flat places

    def __call__(self, scores: Floats) -> tuple[float, float, Floats]:
        scores -= scores.max(axis=0)
        own = scores.take(self.own)
        leaders = (scores == 0).sum(axis=0, dtype=np.int8)
        right = self.counts.dot((own == 0) / np.maximum(leaders, 1))  # a tie is partly right
        residuals = np.exp(scores, out=scores)
        total = residuals.sum(axis=0)
        residuals *= self.counts / total
        residuals.reshape(-1)[self.own] -= self.counts
        return self.counts.dot(np.log(total) - own), right, residuals
