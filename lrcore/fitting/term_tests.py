"""A likelihood-ratio test of each whole term."""

from dataclasses import replace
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
    def without(dropped: frozenset[int]) -> tuple[float, int]:
        """The log-likelihood and the free weights of the model that lacks these terms."""
        if not dropped:
            return inference.log_likelihood, int(trained.objective.free.sum())
        assert trained.basis is not None
        order = trained.basis.order
        kept = order[~np.isin(problem.encoder.owners[order], list(dropped))]
        basis = Basis.of(problem.gram, kept, problem.observations.total)
        objective = replace(trained.objective, free=problem.objective(trained.penalty, basis).free)
        return objective.log_likelihood(solve(objective, Newton()).point), int(objective.free.sum())

    rows = []
    if trained.penalty.gives_ratio_tests and inference.covariance is not None:
        for index, term in enumerate(problem.encoder.terms):
            if term.factors:
                crosses = frozenset(j for j, other in enumerate(terms) if terms[index] < other)
                larger, smaller = without(crosses), without(crosses | {index})
                degrees = larger[1] - smaller[1]
                statistic = max(0.0, 2 * (larger[0] - smaller[0])) if degrees else 0.0
                p_value = special.chdtrc(degrees, statistic) if degrees else np.nan
                rows.append((term.name, degrees, statistic, p_value))
    return pd.DataFrame(rows, columns=["term", "df", "statistic", "p_value"])
