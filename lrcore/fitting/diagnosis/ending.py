"""How training ended, in one sentence, and what to do if it ended badly."""

from lrcore.findings import Finding, Remedy
from lrcore.fitting.diagnosis.remedies import offered
from lrcore.fitting.inference import Inference
from lrcore.fitting.trained import Trained
from lrcore.fitting.training import solver_for
from lrcore.phrases import count
from lrcore.settings import Settings
from lrcore.solvers.descent import brisk_alpha, round_down, safe_alpha


def ending(inference: Inference, settings: Settings) -> Finding:
    trained = inference.trained
    steps = count(len(trained.solution.history) - 1, "iteration")
    use_newton = Remedy(
        "Use Newton", {"solver": "newton", **dict.fromkeys(("alpha", "iterations", "tolerance"))}
    )

    def badly(message: str, *remedies: Remedy) -> Finding:
        return Finding("not-converged", message, severity="warning", remedies=remedies)

    if trained.stop == "diverged":
        alpha = round_down(safe_alpha(trained.solution.objective))
        return Finding(
            "not-converged",
            f"Diverged: the loss ended above its start because the learning rate is too large, "
            f"and an alpha of {alpha:g} will work.",
            severity="problem",
            remedies=(Remedy(f"Set alpha to {alpha:g}", {"alpha": alpha}), use_newton),
        )
    if inference.at_optimum:
        reached = "Converged in" if trained.stop == "converged" else "Reached the optimum within"
        return Finding("converged", f"{reached} {steps}.")
    if trained.is_separated:
        return badly(
            f"Ended after {steps} with no optimum to reach: the classes are separated, so the "
            "weights would grow for ever unless they are penalised.",
            Remedy("Choose a penalty for me", {"penalty": "auto"}),
        )
    if trained.stop == "converged":
        default = Remedy("Use the default tolerance", {"tolerance": None})
        return badly(
            f"Met the tolerance after {steps} but is still short of the optimum, so lower it.",
            default if settings.tolerance else use_newton,
        )
    remedies, limit = [], solver_for(settings, trained.problem.family.classes).iterations
    if (more := more_iterations(limit)) > limit:
        remedies.append(Remedy(f"Allow {more:,} iterations", {"iterations": more}))
    if settings.solver != "newton":
        remedies.append(use_newton)
    advice = offered(remedies) if remedies else "allow more iterations"
    better = _better_alpha(trained, settings.alpha) if settings.solver == "gd" else None
    if better:
        advice = better[1]
        remedies.insert(0, Remedy(f"Set alpha to {better[0]:g}", {"alpha": better[0]}))
    if trained.stop == "stopped":
        stopped = f"Stopped by you after {steps}, short of the optimum"
        return badly(f"{stopped}: {advice}.", remedies[0]) if better else badly(f"{stopped}.")
    if inference.distance < 1:
        return badly(
            f"Nearly at the optimum after {steps}; to reach it, and get intervals, {advice}.",
            *remedies,
        )
    return badly(f"Not at the optimum after {steps}: {advice}.", *remedies)


def more_iterations(limit: int) -> int:
    return min(100_000, max(100, 10 * limit))


def _better_alpha(trained: Trained, alpha: float) -> tuple[float, str] | None:
    """With the advice to use it."""
    objective = trained.solution.objective
    losses = [loss for loss, _, _ in trained.solution.history[-10:]]
    if losses != sorted(losses, reverse=True):
        lower = round_down(safe_alpha(objective))
        return lower, f"lower alpha to {lower:g}, as the loss is bouncing"
    if (higher := brisk_alpha(objective)) >= 2 * alpha:
        return higher, f"raise alpha to {higher:g}, as its steps are needlessly short"
    return None
