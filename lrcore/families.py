"""From scores to probabilities and log-loss: one sigmoid for two classes, softmax for more.

Scores are (scored classes, rows) and probabilities (classes, rows). The sigmoid scores only the
positive class: it is softmax with the other's score held at zero.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from lrcore.arrays import Floats, Ints
from lrcore.observations import Observations

# From scores, which it may overwrite: the summed loss, the cases classified rightly, and the
# residuals, which are the loss's slope in each score.
LogLoss = Callable[[Floats], tuple[float, float, Floats]]

LARGEST_EXPONENT = 700.0  # exp overflows at 710


@dataclass(frozen=True)
class Family(ABC):
    classes: int

    formulas: ClassVar[tuple[str, str, str]]  # the link, the Hessian and D in it, in LaTeX

    @staticmethod
    def of(classes: int) -> "Family":
        return Sigmoid(classes) if classes == 2 else Softmax(classes)

    @property
    @abstractmethod
    def scored(self) -> range:
        """The classes that have weights."""

    @property
    @abstractmethod
    def steepest(self) -> float:
        """A bound on the curvature of one case's loss in its scores."""

    @abstractmethod
    def probabilities(self, scores: Floats) -> Floats:
        """Even a tiny one keeps its relative precision."""

    @abstractmethod
    def log_loss(self, observations: Observations) -> LogLoss: ...

    @abstractmethod
    def variances(self, probabilities: Floats) -> Floats:
        """p(1 - p): the loss's curvature in each score alone."""

    @abstractmethod
    def curvature(self, probabilities: Floats, sizes: Floats) -> Callable[[Floats], Floats]:
        """From a change of the scores, which it overwrites, to the change of the residuals."""

    @abstractmethod
    def decide(self, probabilities: Floats, threshold: float = 0.5) -> Ints:
        """Each row's predicted class."""

    @abstractmethod
    def accuracy_at_zero(self, observations: Observations) -> float: ...

    def all_scores(self, scores: Floats) -> Floats:
        """With a row for every class."""
        return np.pad(scores, ((self.scored.start, 0), (0, 0)))

    def contrasts(self, reference: int) -> Floats:
        """(classes, scored classes): from scores to each class's log-odds against `reference`."""
        each = np.eye(self.classes)[:, self.scored]
        return each - each[reference]


class Sigmoid(Family):
    scored = range(1, 2)
    steepest = 1 / 4
    formulas = r"p_i = \frac{1}{1 + e^{-x_i \cdot w}}", "H", "p(1 - p)"

    def probabilities(self, scores: Floats) -> Floats:
        odds = np.exp(np.clip(scores[0], -LARGEST_EXPONENT, LARGEST_EXPONENT))
        negative = 1 / (1 + odds)
        return np.array([negative, np.minimum(odds * negative, 1)])

    def log_loss(self, observations: Observations) -> LogLoss:
        is_positive = observations.labels == 1
        sign = 1.0 - 2.0 * observations.labels  # of a score that speaks against the label
        signed_sizes = observations.weighted(sign)

        def at(scores: Floats) -> tuple[float, float, Floats]:
            error = scores[0] * sign
            right = observations.count((scores[0] >= 0.0) == is_positive)
            odds = np.minimum(error, LARGEST_EXPONENT)
            losses = np.log1p(np.exp(odds, out=odds))
            np.maximum(losses, error, out=losses)  # past the largest exponent, the two are equal
            odds /= np.add(odds, 1.0, out=error)
            odds *= signed_sizes
            return observations.sum(losses), right, odds[None]

        return at

    def variances(self, probabilities: Floats) -> Floats:
        return probabilities[:1] * probabilities[1:]

    def curvature(self, probabilities: Floats, sizes: Floats) -> Callable[[Floats], Floats]:
        variances = self.variances(probabilities) * sizes
        return lambda change: np.multiply(change, variances, out=change)

    def decide(self, probabilities: Floats, threshold: float = 0.5) -> Ints:
        return (probabilities[1] >= threshold).astype(np.intp)

    def accuracy_at_zero(self, observations: Observations) -> float:
        return observations.class_sizes[1] / observations.total


class Softmax(Family):
    steepest = 1 / 2
    formulas = (
        r"p_{ik} = \frac{e^{x_i \cdot w_k}}{\sum_j e^{x_i \cdot w_j}}",
        "H_{jk}",
        r"p_j(\delta_{jk} - p_k)",
    )

    @property
    def scored(self) -> range:
        return range(self.classes)

    def probabilities(self, scores: Floats) -> Floats:
        exponentials = np.exp(scores - scores.max(axis=0))
        exponentials /= exponentials.sum(axis=0)
        return exponentials

    def log_loss(self, observations: Observations) -> LogLoss:
        rows, sizes = len(observations), observations.sizes
        observed = observations.labels.astype(np.intp) * rows + np.arange(rows)  # flat indexes

        def at(scores: Floats) -> tuple[float, float, Floats]:
            scores -= scores.max(axis=0)
            shortfall = scores.take(observed)
            leaders = (scores == 0).sum(axis=0, dtype=np.int8)
            right = sizes.dot((shortfall == 0) / np.maximum(leaders, 1))  # a tie is partly right
            residuals = np.exp(scores, out=scores)
            total = residuals.sum(axis=0)
            residuals *= sizes / total
            residuals.reshape(-1)[observed] -= sizes
            return sizes.dot(np.log(total) - shortfall), right, residuals

        return at

    def variances(self, probabilities: Floats) -> Floats:
        return probabilities * (1 - probabilities)

    def curvature(self, probabilities: Floats, sizes: Floats) -> Callable[[Floats], Floats]:
        expected = probabilities * sizes

        def times(change: Floats) -> Floats:
            change -= np.einsum("kn,kn->n", probabilities, change)
            return np.multiply(change, expected, out=change)

        return times

    def decide(self, probabilities: Floats, threshold: float = 0.5) -> Ints:
        return probabilities.argmax(axis=0)

    def accuracy_at_zero(self, observations: Observations) -> float:
        return 1 / self.classes


def log_losses(probabilities: Floats, labels: Ints) -> Floats:
    """Each row's. A certain and wrong prediction costs 36, not infinity."""
    observed = probabilities[labels, np.arange(len(labels))]
    return -np.log(np.maximum(observed, np.finfo(float).eps))
