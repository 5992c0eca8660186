"""Tests of whole terms: by the likelihood ratio, penalised under Firth, or else by Wald's.

Wald's test serves where there is no likelihood, and for curves.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse, special

from lrcore.arrays import Floats
from lrcore.features.terms import Term, identity
from lrcore.fitting.basis import Basis
from lrcore.fitting.inference import Inference, Test
from lrcore.parallel import single_threaded_blas
from lrcore.solvers.leverage import determined
from lrcore.solvers.solve import Monitor


@single_threaded_blas()
def term_tests(inference: Inference, monitor: Monitor) -> pd.DataFrame:
    """Each term against the model without it. Crosses that contain it are left out of both."""
    terms, rows = inference.trained.problem.encoder.terms, []
    identities = [identity(term.factors) for term in terms]
    if inference.has_tests:
        tested = [index for index, term in enumerate(terms) if term.factors]
        for index in monitor.over(tested, "Testing each term"):
            crosses = [j for j, other in enumerate(identities) if identities[index] < other]
            model = Inference(inference.nested.without(crosses)) if crosses else inference
            rows.append((terms[index].name, *joint_test(model, [index])))
    return pd.DataFrame(rows, columns=["term", *Test._fields])


def joint_test(inference: Inference, terms: Collection[int]) -> Test:
    """The model against the one without these terms, given by their places in the encoder."""
    trained, free = inference.trained, inference.nested.free(terms)
    if not (degrees := int(trained.objective.free.sum() - free.sum())):
        return Test(0, 0.0, np.nan)
    if needs_wald(inference, terms):
        return _wald_test(inference, terms)
    smaller = inference.nested.solved(free, trained.penalty)
    rise = max(0.0, smaller.point.loss - trained.solution.point.loss)
    statistic = 2 * rise * trained.objective.total
    return Test(degrees, statistic, special.chdtrc(degrees, statistic))


def needs_wald(inference: Inference, terms: Collection[int]) -> bool:
    every = inference.trained.problem.encoder.terms
    return not inference.has_likelihood or any(every[each].curves for each in terms)


def _wald_test(inference: Inference, terms: Collection[int]) -> Test:
    """With the terms last in the basis, their weights hold just what the others can't supply."""
    trained, problem = inference.trained, inference.trained.problem
    assert trained.basis is not None
    is_tested, order = np.isin(problem.encoder.owners, list(terms)), trained.basis.order
    order = order[np.argsort(is_tested[order], kind="stable")]
    basis = Basis.of(problem.gram, order, problem.observations.total)
    own = basis.projection[np.flatnonzero(is_tested & basis.free & ~problem.encoder.in_curves)]
    classes = problem.family.contrasts(reference=0)[1:]
    curves = (problem.encoder.terms[each] for each in terms)
    leading = [sparse.csr_array(_leading(inference, term)) for term in curves if term.curves]
    return inference.wald_test(sparse.vstack([sparse.kron(classes, own), *leading], "csr"))


def _leading(inference: Inference, term: Term) -> Floats:
    """The combinations of a curve's weights that vary most over the cases, one for each of its df.

    The others are held near zero by the penalty, and would only dilute the test (Wood, 2013).
    """
    problem, objective = inference.trained.problem, inference.objective
    assert inference.hessian is not None
    assert inference.naive_covariance is not None
    span = problem.encoder.spans[term]
    ridge = np.diag(problem.encoder.wiggles[span] * objective.total)
    squares, axes = np.linalg.eigh(problem.gram[span, span] - ridge)
    to_scores = np.zeros((term.width, problem.encoder.width))
    to_scores[:, span] = (axes * np.sqrt(squares.clip(0))).T
    classes = len(objective.free)
    centred = np.eye(classes) - 1 / classes if classes > 1 else np.eye(1)
    combinations = np.kron(centred, to_scores)
    free = combinations[:, objective.free.ravel()]
    _, directions = np.linalg.eigh(free @ inference.naive_covariance @ free.T)
    degrees = max(1, round(determined(objective, inference.hessian)[:, span].sum()))
    return directions.T[-degrees:] @ combinations
