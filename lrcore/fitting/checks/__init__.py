"""What a reviewer asks of a model, each with a sentence on what it means for this one."""

from collections.abc import Mapping

from lrcore.codebook import Codebook
from lrcore.fitting.checks.check import Check
from lrcore.fitting.checks.collinearity import collinearity
from lrcore.fitting.checks.influence import influence
from lrcore.fitting.checks.linearity import linearity
from lrcore.fitting.checks.whole_model import whole_model
from lrcore.fitting.effects.odds_ratios import OddsRatios
from lrcore.fitting.effects.variables import Variable
from lrcore.parallel import single_threaded_blas
from lrcore.solvers.solve import Monitor

__all__ = ["Check", "checks"]


@single_threaded_blas()
def checks(
    ratios: OddsRatios, variables: Mapping[str, Variable], codebook: Codebook, monitor: Monitor
) -> dict[str, Check]:
    model = ratios.model
    return {
        "model": whole_model(model),
        "collinearity": collinearity(model, codebook),
        "influence": influence(ratios, variables, monitor),
        "linearity": linearity(model, codebook, monitor),
    }
