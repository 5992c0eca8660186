"""A likelihood-ratio test of each whole term, by the penalised likelihood under Firth."""

from functools import cache

import numpy as np
import pandas as pd
from scipy import special

from lrcore.features.terms import identity
from lrcore.fitting.basis import Basis
from lrcore.fitting.inference import Inference
from lrcore.solvers.newton import Newton
from lrcore.solvers.solve import solve


def term_tests(inference: Inference) -> pd.DataFrame:
    """Each term against the model without it. Crosses that contain it are left out of both."""
    trained, problem = inference.trained, inference.trained.problem
    terms = [identity(term.factors) for term in problem.encoder.terms]

    @cache
    def basis(dropped: frozenset[int]) -> Basis:
        assert trained.basis is not None
        order = trained.basis.order
        kept = order[~np.isin(problem.encoder.owners[order], list(dropped))]
        return Basis.of(problem.gram, kept, problem.observations.total)

    @cache
    def least(dropped: frozenset[int], larger: frozenset[int]) -> float:
        """The summed objective without these terms, under the larger model's penalty."""
        if not dropped:
            return trained.solution.point.loss * trained.objective.total
        penalty = trained.penalty.within(problem.free(basis(larger)))
        objective = problem.objective(penalty, basis(dropped))
        return solve(objective, Newton()).point.loss * objective.total

    rows = []
    if not trained.penalty.shrinks and inference.covariance is not None:
        for index, term in enumerate(problem.encoder.terms):
            if term.factors:
                larger = frozenset(j for j, other in enumerate(terms) if terms[index] < other)
                smaller = larger | {index}
                degrees = problem.free(basis(larger)).sum() - problem.free(basis(smaller)).sum()
                statistic, p_value = 0.0, np.nan
                if degrees:
                    statistic = max(0.0, 2 * (least(smaller, larger) - least(larger, larger)))
                    p_value = special.chdtrc(degrees, statistic)
                rows.append((term.name, degrees, statistic, p_value))
    return pd.DataFrame(rows, columns=["term", "df", "statistic", "p_value"])
