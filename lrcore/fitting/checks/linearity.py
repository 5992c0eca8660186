"""Whether each number is straight on the logit scale: a score test against a natural spline."""

from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from lrcore.arrays import Floats
from lrcore.codebook import Codebook
from lrcore.features.cases import Cases
from lrcore.findings import Remedy
from lrcore.fitting.checks.check import Check, obstacle
from lrcore.fitting.coefficients import Coefficients
from lrcore.fitting.effects.variables import quantiles
from lrcore.fitting.inference import Inference, Test
from lrcore.phrases import count, p_clause, p_value, percent, quote, quoted
from lrcore.solvers.solve import Monitor

_TITLE = "Straight lines"
_KNOTS = [0.05, 0.35, 0.65, 0.95]  # Harrell's quantiles for four
_MOST_REMEDIES = 4
_NO_INFORMATION = 1e-9


def linearity(model: Coefficients, codebook: Codebook, monitor: Monitor) -> Check:
    inference, problem = model.inference, model.trained.problem
    if reason := obstacle(inference):
        return Check(_TITLE, reason)
    test = _ScoreTest(inference)
    numbers = model.encoder.plain_numbers.values()
    straight = [n.column for n in numbers if n.low < n.high and not n.is_two_valued]
    names = monitor.over(straight, "Testing each number for a bend")
    rows = [(name, *test(_bends(problem.cases, name))) for name in names]
    table = pd.DataFrame(rows, columns=["column", *Test._fields]).dropna()
    if table.empty:
        return Check(_TITLE, "The model has no number as a straight line that could bend.")
    ranked = table.sort_values(["p_value", "statistic"], ascending=[True, False])
    # Holm's rule keeps the chance of any false alarm at 5%, however many numbers there are.
    is_bent = np.minimum.accumulate(ranked["p_value"] * np.arange(len(ranked), 0, -1) < 0.05)
    bent, first = ranked["column"][is_bent].tolist(), ranked.iloc[0]
    title, evidence = quote(codebook.title(first["column"])), p_clause(p_value(first["p_value"]))
    if bent:
        gain = first["statistic"] / 2 / -inference.log_likelihood
        message = (
            f"A straight line on the logit scale doesn't fit {quoted(map(codebook.title, bent))}, "
            f"so one odds ratio misstates the effect. A curve for {title} ({evidence}) would lower "
            f"the log-loss by roughly {percent(gain, 1)}."
        )
    else:
        message = (
            f"No number is clearly bent on the logit scale, allowing for "
            f"{count(len(table), 'test')}. The nearest is {title} ({evidence})."
        )
    smooth = problem.settings.smooth
    remedies = [
        Remedy(f"Let {quote(codebook.title(name))} curve", {"smooth": (*smooth, name)})
        for name in bent[:_MOST_REMEDIES]
    ]
    if len(bent) > 1:
        remedies.append(Remedy("Let them all curve", {"smooth": (*smooth, *bent)}))
    table.insert(0, "term", table.pop("column").map(codebook.title))
    return Check(_TITLE, message, table.reset_index(drop=True), bool(bent), tuple(remedies))


def _bends(cases: Cases, name: str) -> Floats:
    """The columns that turn a line into a natural cubic spline; 0 for a blank."""
    numbers = cases.numbers(name)
    knots = np.unique(quantiles(numbers, cases.observations.sizes, _KNOTS))
    if len(knots) < 3:  # one or two values fill most rows
        distinct = np.unique(numbers[~np.isnan(numbers)])
        knots = np.unique(np.quantile(distinct, _KNOTS, method="inverted_cdf"))
    x, knots = ((each - knots[0]) / np.ptp(knots) for each in (numbers, knots))
    # Each is straight past the last knot, where cubes of a far value would lose all precision.
    inside, beyond, starts = np.minimum(x, 1), np.maximum(x - 1, 0), knots[:-1, None]
    ramps = np.maximum(inside - starts, 0)
    cubics = ramps * ramps**2 / (1 - starts) + 3 * (1 - starts) * beyond  # quicker than a cube
    return np.nan_to_num(cubics[:-1] - cubics[-1])


class _ScoreTest:
    """Rao's test of more columns. Under a study's design it has Rao and Scott's correction."""

    def __init__(self, inference: Inference) -> None:
        self.inference, self.objective = inference, inference.objective
        self.seen, family = self.objective.observations, self.objective.family
        probabilities = self.objective.probabilities(inference.trained.weights)
        self.residuals = (self.seen.one_hot() - probabilities)[family.scored]
        self.curvature = family.curvature(probabilities, self.seen.sizes)

    def __call__(self, columns: Floats) -> Test:
        design, hessian = self.objective.design, self.inference.hessian
        assert hessian is not None
        classes = range(self.objective.family.classes - 1)
        scores, plain, shared, steps, effects = [], [], [], [], []
        for k, column in product(classes, columns):
            change = np.zeros_like(self.residuals)
            change[k] = column
            curved = self.curvature(change.copy())
            plain.append((curved[classes] @ columns.T).ravel())
            shared.append(design.transposed_times(curved))
            # The model's own columns can give this much of the change, so it is no evidence.
            steps.append(hessian.solve(shared[-1]) / self.objective.total)
            parts = np.einsum("kn,kn->n", change - design.times(steps[-1]), self.residuals)
            scores.append(self.seen.sum(parts))
            effects.append(self.seen.design_effect(parts))
        spreads, axes = np.linalg.eigh(np.array(plain) - np.einsum("akw,bkw->ab", steps, shared))
        if not (kept := spreads > _NO_INFORMATION * np.trace(plain)).any():
            return Test(0, np.nan, np.nan)
        statistic = np.sum((scores @ axes[:, kept]) ** 2 / spreads[kept]) / np.mean(effects)
        return Test(kept.sum(), statistic, special.chdtrc(kept.sum(), statistic))
