"""Tests of whole terms: by the likelihood ratio, penalised under Firth, or else by Wald's F."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, special

from lrcore.features.terms import identity
from lrcore.fitting.basis import Basis
from lrcore.fitting.inference import Inference, Test
from lrcore.fitting.trained import Trained
from lrcore.solvers.newton import Newton
from lrcore.solvers.solve import solve


def term_tests(inference: Inference) -> pd.DataFrame:
    """Each term against the model without it. Crosses that contain it are left out of both."""
    trained, rows = inference.trained, []
    terms = trained.problem.encoder.terms
    identities = [identity(term.factors) for term in terms]
    if not trained.penalty.shrinks and inference.covariance is not None:
        for index, term in enumerate(terms):
            if term.factors:
                crosses = [j for j, other in enumerate(identities) if identities[index] < other]
                model = Inference(_without(trained, crosses)) if crosses else inference
                rows.append((term.name, *joint_test(model, [index])))
    return pd.DataFrame(rows, columns=["term", *Test._fields])


def joint_test(inference: Inference, terms: Collection[int]) -> Test:
    """The model against the one without these terms, given by their places in the encoder."""
    trained, problem = inference.trained, inference.trained.problem
    basis = _basis(trained, terms)
    degrees = int(trained.objective.free.sum() - problem.free(basis).sum())
    if not degrees:
        return Test(0, 0.0, np.nan)
    if not inference.has_likelihood:
        return _wald_test(inference, terms)
    smaller = solve(problem.objective(trained.penalty, basis), Newton())
    rise = max(0.0, smaller.point.loss - trained.solution.point.loss)
    statistic = 2 * rise * trained.objective.total
    return Test(degrees, statistic, special.chdtrc(degrees, statistic))


def _basis(trained: Trained, dropped: Collection[int]) -> Basis:
    assert trained.basis is not None
    problem, order = trained.problem, trained.basis.order
    kept = order[~np.isin(problem.encoder.owners[order], list(dropped))]
    return Basis.of(problem.gram, kept, problem.observations.total)


def _without(trained: Trained, dropped: Collection[int]) -> Trained:
    problem, basis = trained.problem, _basis(trained, dropped)
    objective = problem.objective(trained.penalty.within(problem.free(basis)), basis)
    return replace(trained, objective=objective, basis=basis, solution=solve(objective, Newton()))


def _wald_test(inference: Inference, terms: Collection[int]) -> Test:
    """With the terms last in the basis, their weights hold just what the others can't supply."""
    trained, problem = inference.trained, inference.trained.problem
    assert trained.basis is not None
    is_tested, order = np.isin(problem.encoder.owners, list(terms)), trained.basis.order
    order = order[np.argsort(is_tested[order], kind="stable")]
    basis = Basis.of(problem.gram, order, problem.observations.total)
    own = basis.projection[np.flatnonzero(is_tested & basis.free)]
    classes = problem.family.contrasts(reference=0)[1:]
    return inference.wald_test(sparse.kron(classes, own, "csr"))
