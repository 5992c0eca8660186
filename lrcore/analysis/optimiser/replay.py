"""What the model predicted at each of a run's recorded iterations."""

from collections.abc import Mapping

import numpy as np

from lrcore.analysis.optimiser.routes import Route
from lrcore.arrays import Floats, Ints
from lrcore.fitting.fit import Fit
from lrcore.scoring.rules import scores
from lrcore.tables.column import Values

_MOST_SCORES = 200  # frames × scored classes


class Replay:
    def __init__(self, fit: Fit) -> None:
        trained, self.family = fit.trained, fit.trained.objective.family
        frames = _MOST_SCORES // len(self.family.scored)
        route = Route.of(fit.settings.solver, trained.solution, frames)
        self.iterations: Ints = route.iterations
        self.weights = route.weights
        # Each frame's weights pass for more classes, so that one set of rules scores them all.
        self._rules = trained.rules_for(self.weights.reshape(-1, self.weights.shape[-1]))

    def scores(self, values: Mapping[str, Values], length: int) -> Floats:
        """(classes, frames, rows)."""
        each = scores(self._rules, values, length).reshape(len(self.iterations), -1, length)
        return np.stack([self.family.all_scores(frame) for frame in each], axis=1)

    def probabilities(self, scores: Floats) -> Floats:
        """In the shape of the scores."""
        scored = scores[self.family.scored].reshape(len(self.family.scored), -1)
        return self.family.probabilities(scored).reshape(scores.shape)
