"""The model that a search has reached, and what one more term would do for it."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from lrcore import limits
from lrcore.analysis.screening import Evidence, Forms, Screen
from lrcore.arrays import Floats
from lrcore.features.cases import Cases
from lrcore.features.encoder import Encoder
from lrcore.features.terms import Term, identity
from lrcore.features.vocabulary import Vocabulary
from lrcore.fitting.evidence import by_evidence
from lrcore.fitting.problem import Problem
from lrcore.fitting.strength import for_folds
from lrcore.settings import Settings
from lrcore.solvers.hessians import MOST_EXACT
from lrcore.solvers.newton import roughly
from lrcore.solvers.penalties import Penalty
from lrcore.solvers.solve import Monitor

Columns = tuple[str, ...]  # of a term: one for a curve, and more for a cross

_MOST_WRITTEN_OUT = 300  # weights, of a candidate and the terms beside it
# How large a curve's weights tend to be. Its own line differs from the number's in the tails.
_SCALES = {"line": 3, "ranks": 3, "ramp": 1}
_ROUNDS = 3  # of tuning in a refit, which takes up the strengths where the last one left them


def with_terms(settings: Settings, terms: Sequence[Columns]) -> Settings:
    return settings.changed(
        crosses=[*settings.crosses, *(columns for columns in terms if len(columns) > 1)],
        smooth=[*settings.smooth, *(columns[0] for columns in terms if len(columns) == 1)],
    )


class Draft:
    """Always under ridge and with an intercept, whatever the settings say."""

    def __init__(self, cases: Cases, settings: Settings, monitor: Monitor) -> None:
        # Sharp curves would take up part of a cross that is yet to be found.
        penalty = "auto" if settings.penalty == "ridge" else settings.penalty
        self.settings = settings = settings.changed(intercept=True, penalty=penalty)
        encoder = Vocabulary(cases, settings).encoder(settings)
        self.cases = Problem(cases, encoder, settings).winsorised.cases
        self.vocabulary = Vocabulary(self.cases, settings)
        self.screen = Screen(self.vocabulary)
        self._monitor = Monitor(interrupt=monitor.interrupt)
        self._strengths: dict[str, float] = {}
        self._priors: dict[Term, Floats] = {}
        self._weights: dict[Hashable, Floats] = {}
        self._fitted: Settings | None = None

    def refit(self) -> None:
        """Fit all the terms together, which adding them one at a time doesn't."""
        if self._fitted is self.settings:
            return
        encoder = self.vocabulary.encoder(self.settings)
        objective = Problem(self.cases, encoder, self.settings).objective(Penalty())
        tuning = by_evidence(
            objective, encoder, self._monitor, self._strengths, self._start(encoder), _ROUNDS
        )
        self._strengths, self._priors, self._fitted = tuning.strengths, {}, self.settings
        self._adopt(encoder, tuning.prior, tuning.weights, objective.scores(tuning.weights))

    def forms(self, name: str, columns: int) -> Forms:
        """How a column would enter a cross of this many."""
        return tuple(self.vocabulary.factors(name, self.settings, columns))

    def evidence(self, columns: Columns) -> Evidence:
        problem, prior = self._beside(columns)
        encoder, scales = problem.encoder, 1.0 * np.isnan(prior)
        if len(columns) == 1:
            scales[scales > 0] = [_SCALES[part] for part in encoder.terms[-1].parts]
            prior = np.zeros_like(prior)  # or relief from the line's ridge would pass for a bend
        elif encoder.width > _MOST_WRITTEN_OUT:
            return self.screen.by_cells([self.forms(name, len(columns)) for name in columns])
        return self.screen.exactly(
            problem.design, scales, np.nan_to_num(prior), self._start(encoder)
        )

    def add_curve(self, name: str) -> None:
        """It has no weights until the next refit."""
        self.settings = with_terms(self.settings, [(name,)])

    def try_cross(self, columns: Columns, evidence: Evidence, bar: float) -> Evidence | None:
        """Fit it, and keep it if its evidence still passes the bar.

        A score takes the loss for a quadratic, which a few rare cases can lead far astray.
        """
        problem, prior = self._beside(columns)
        encoder, start = problem.encoder, self._start(problem.encoder)
        if not self._has_room_for(int(np.isnan(prior).sum())):
            return None
        prior = np.nan_to_num(prior, nan=evidence.strength)
        others = self._scores - problem.design.times(start)
        objective = replace(problem.objective(for_folds(prior)), offsets=others)
        point = roughly(objective, start)
        fit = (objective.at(start).loss - point.loss) * objective.total / self.screen.design_effect
        evidence = evidence._replace(log_factor=evidence.log_factor - evidence.fit + fit)
        if evidence.log_factor <= bar:
            return None
        self.settings = with_terms(self.settings, [columns])
        added = (term for term in encoder.terms if term not in self._priors)
        self._strengths |= {term.name: evidence.strength for term in added}
        self._adopt(encoder, prior, point.weights, objective.scores(point.weights))
        return evidence

    def _beside(self, columns: Columns) -> tuple[Problem, Floats]:
        """A candidate beside the model's terms of the same columns, which overlap it most.

        The prior is NaN for its own weights.
        """
        products = self.vocabulary.crosses(columns, with_terms(self.settings, [columns]))
        known = [term for term in self._priors if set(columns).issuperset(term.columns)]
        encoder = Encoder((*known, *map(self.vocabulary.term, products)))
        priors = [self._priors.get(term, np.full(term.width, np.nan)) for term in encoder.terms]
        return Problem(self.cases, encoder, self.settings), np.concatenate(priors)

    def _has_room_for(self, width: int) -> bool:
        """The model must stay one that these settings can fit, on all the rows too."""
        width += sum(term.width for term in self._priors)
        if self.settings.penalty in ("none", "firth") or self.settings.monotone:
            return width * (len(self.cases.target.classes) - 1) <= MOST_EXACT
        return width * len(self._scores) <= limits.max_weights() / 2

    def _start(self, encoder: Encoder) -> Floats:
        start = np.zeros((len(self.cases.target.scored), encoder.width))
        for term, span in encoder.spans.items():
            start[:, span] = self._weights.get(_key(term), 0)
        return start

    def _adopt(self, encoder: Encoder, prior: Floats, weights: Floats, scores: Floats) -> None:
        for term, span in encoder.spans.items():
            self._priors[term] = prior[span]
            self._weights[_key(term)] = weights[:, span]
        self._scores = scores
        self.screen.aim(self.cases.target.family.probabilities(scores))


def _key(term: Term) -> Hashable:
    """The same from one encoder to the next, unless a new cross has made its ranges coarser."""
    return identity(term.factors), term.width
