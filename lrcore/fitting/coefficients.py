"""The coefficient table: weights in the user's units, as contrasts with the user's references.

A fit never depends on `reference`. Only this table does, through a linear map of the weights.
"""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from lrcore.arrays import Floats, Ints, Mask
from lrcore.features import margins
from lrcore.features.terms import Rows, Term
from lrcore.fitting.basis import Basis
from lrcore.fitting.intervals import Intervals
from lrcore.lazy import cached_property

COLUMNS = ["class", "term", "weight", "estimate", "std_error", "ci_low", "ci_high", "p_value"]
REFERENCE, REDUNDANT, NO_ROWS, CURVE = "reference", "redundant", "no rows", "curve"
_ROUNDING = 1e-7


class Coefficients:
    def __init__(self, intervals: Intervals, reference: Mapping[str, str]) -> None:
        self.intervals, self.inference, self.reference = intervals, intervals.inference, reference
        self.trained = trained = self.inference.trained
        self.encoder, self.target = trained.problem.encoder, trained.problem.cases.target

    @cached_property
    def reference_class(self) -> int:
        named = self.reference.get(self.target.name)
        is_known = named in self.target.classes
        return self.target.classes.index(str(named)) if is_known else self.target.reference

    @cached_property
    def basis(self) -> Basis | None:
        problem = self.trained.problem
        is_needed = self.trained.basis is not None or not problem.is_wide
        return problem.basis(self.reference) if is_needed else None

    @cached_property
    def on_reference(self) -> Mask:
        return margins.closeness(self.encoder, self.reference) > 0

    @cached_property
    def against_reference(self) -> Floats:
        family = self.target.family
        return family.contrasts(self.reference_class)[family.scored]

    @cached_property
    def _units(self) -> sparse.csr_array:
        return margins.to_users_units(self.encoder)

    @cached_property
    def _projection(self) -> sparse.csr_array | None:
        return self.basis.projection if self.trained.basis and self.basis else None

    @cached_property
    def contrasts(self) -> sparse.csr_array:
        """From one class's weights to its estimates."""
        if self._projection is None:
            return (
                self._summaries @ margins.to_contrasts(self.encoder, self.reference) @ self._units
            )
        # Undoing a cross's centring can put weight on a pinned column. `idle` holds the changes
        # that move no score, one for each pinned column, and takes that weight off again.
        contrasts = self._units @ self._projection
        idle = (self._units - contrasts) @ sparse.diags_array(1 / self._units.diagonal())
        # From a cross to a main effect, and on to the intercept.
        for _ in range(self.encoder.degree):
            contrasts -= idle @ contrasts
        return self._summaries @ contrasts

    @cached_property
    def _summaries(self) -> sparse.csr_array:
        """A curve's weights mean nothing one by one. The first's row is the curve's rise."""
        summaries = sparse.diags_array(~self.encoder.in_curves * 1.0, format="lil")
        for term, span in self.encoder.spans.items():
            if term.curves and not term.is_cross:
                ends = Rows({term.columns[0]: np.array(term.curves[0].middle)}, 2)
                summaries[[span.start], span] = np.diff(term.matrix(ends)).T
        return summaries.tocsr()

    @cached_property
    def estimates(self) -> Floats:
        return (self.contrasts @ (self.against_reference @ self.trained.weights).T).T

    @cached_property
    def weights(self) -> Floats:
        trained = self.trained
        if trained.solution.objective is trained.objective and self._projection is not None:
            return self.estimates
        mapping = self.contrasts if trained.is_pinned else self._summaries @ self._units
        return (mapping @ trained.weights.T).T

    @cached_property
    def combinations(self) -> sparse.csr_array:
        """From the flattened weights to the estimates, with nothing for a redundant one."""
        kept = sparse.diags_array((self.notes != REDUNDANT).astype(float))
        return sparse.kron(self.against_reference, kept @ self.contrasts, "csr")

    @cached_property
    def kept(self) -> dict[Term, slice]:
        """The terms, but for those that the lasso dropped, and where their weights stand."""
        spans, trained = self.encoder.spans.items(), self.trained
        return {
            term: span
            for term, span in spans
            if not trained.penalty.selects or trained.weights[:, span].any()
        }

    def crosses_of(self, name: str) -> list[tuple[str, ...]]:
        crosses = (term.columns for term in self.kept if term.is_cross and name in term.columns)
        return list(dict.fromkeys(crosses))

    def partners_of(self, name: str) -> list[str]:
        columns = (other for cross in self.crosses_of(name) for other in cross)
        return [other for other in dict.fromkeys(columns) if other != name]

    @property
    def compared_classes(self) -> list[int]:
        return [k for k in range(len(self.target.classes)) if k != self.reference_class]

    def of_each_class(self, changes: sparse.csr_array) -> sparse.csr_array:
        """From changes of encoded rows to combinations: the compared classes' log odds ratios."""
        against = self.target.family.contrasts(self.reference_class)[self.compared_classes]
        return sparse.kron(against, changes, "csr")

    @cached_property
    def projection(self) -> sparse.csr_array:
        """To the weights that give the same scores, with those at zero that these estimates pin."""
        identity = sparse.eye_array(self.encoder.width, format="csr")
        return identity if self._projection is None else self._projection

    def identified(self, changes: sparse.csr_array) -> tuple[sparse.csr_array, Mask]:
        """Changes of encoded rows as the data can measure them, and those that it can't.

        As in R, of two columns that repeat each other the first gets the effect.
        """
        measured = changes @ self.projection
        size = _ROUNDING * abs(changes).sum(axis=1)
        is_arbitrary = abs(measured - changes).sum(axis=1) > size
        return measured, is_arbitrary & (abs(changes) @ (self.notes == REDUNDANT) > size)

    @cached_property
    def spans(self) -> Floats:
        """For each estimate, the usual range of its numbers."""
        spans = [math.prod(number.span for number in term.numbers) for term in self.encoder.terms]
        return np.tile(np.array(spans)[self.encoder.owners], len(self.estimates))

    @cached_property
    def notes(self) -> np.ndarray[tuple[int], np.dtype[np.object_]]:
        notes = np.where(self.encoder.in_curves, CURVE, "").astype(object)
        if self._projection is None or self.basis is None:
            notes[self.on_reference & (abs(self.contrasts).sum(axis=1) == 0)] = REFERENCE
            return notes
        pinned = ~self.basis.free & ~self.encoder.in_curves
        notes[pinned] = np.where(self.on_reference[pinned], REFERENCE, REDUNDANT)
        return notes

    @cached_property
    def table(self) -> pd.DataFrame:
        """COLUMNS, then `cases`, `note` and `owner`: the term's index in the encoder."""
        estimates = self.estimates
        limits = self.intervals.best(self.combinations, self.spans)
        errors, lows, highs, p_values = (each.reshape(estimates.shape) for each in limits)
        order, labels, owners, empty_weights = self._rows()
        is_crossed = np.array([term.is_cross for term in self.encoder.terms])[self.encoder.owners]
        unless_crossed_curve = np.where(self.encoder.in_curves & is_crossed, np.nan, 1)

        def laid_out(values: Floats, fill: Floats | float = np.nan) -> Floats:
            added = np.broadcast_to(fill, empty_weights.shape)
            return np.hstack([np.broadcast_to(values, estimates.shape), added])[:, order].ravel()

        def for_each_class(values: object) -> object:
            return np.tile(np.array(values, object)[order], len(estimates))

        return pd.DataFrame(
            {
                "class": np.repeat(np.array(self.target.scored, object), len(order)),
                "term": for_each_class(labels),
                "weight": laid_out(self.weights * unless_crossed_curve, empty_weights),
                "estimate": laid_out(estimates * unless_crossed_curve),
                "std_error": laid_out(errors),
                "ci_low": laid_out(lows),
                "ci_high": laid_out(highs),
                "p_value": laid_out(p_values),
                "cases": laid_out(self.encoder.sizes, 0.0),
                "note": for_each_class([*self.notes, *[NO_ROWS] * empty_weights.shape[1]]),
                "owner": np.tile(owners[order], len(estimates)),
            }
        )

    def _rows(self) -> tuple[Ints, list[str], Ints, Floats]:
        """Adds small crosses' empty cells after the weights, and the order that lists them.

        Of a term with curves, that lists only the first weight.
        """
        encoder = self.encoder
        labels, owners, keys = list(encoder.labels), [encoder.owners], [np.zeros(encoder.width)]
        weights = [np.zeros((len(self.weights), 0))]
        for owner, (term, span) in enumerate(encoder.spans.items()):
            if term.curves:
                labels[span.start], keys[0][span][1:] = _curve_label(term), np.nan
            if not (empty := term.empty_cells):
                continue
            labels += term.empty_labels()
            owners.append(np.full(len(empty[0]), owner))
            keys[0][span] = np.inf  # a pooled weight comes last
            keys[0][span][: len(term.unpooled)] = term.cells[term.unpooled]
            keys.append(np.ravel_multi_index(empty, term.shape).astype(float))
            weights.append(np.zeros((len(self.weights), len(empty[0]))))
            if self.trained.is_pinned and not term.numeric:
                effects = term.effects(self.weights[:, span])
                weights[-1] += margins.AdditivePart.of(encoder, term, effects).at(empty)
        every_owner = np.concatenate(owners)
        every_key = np.concatenate(keys)
        order = np.lexsort((every_key, every_owner))
        return order[~np.isnan(every_key[order])], labels, every_owner, np.hstack(weights)


def _curve_label(term: Term) -> str:
    if term.is_cross:
        return f"{term.name} (curve)"
    low, high = map(term.curves[0].written, term.curves[0].middle)
    return f"{term.name} (curve, from {low} to {high})"
