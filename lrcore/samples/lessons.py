"""Things to see on the Train page: each a sentence, a setting, and one change to try next."""

from dataclasses import dataclass

from lrcore.findings import Remedy
from lrcore.samples import SAMPLES
from lrcore.settings import Settings


@dataclass(frozen=True)
class Lesson:
    title: str
    text: str
    sample: str
    settings: Settings
    then: Remedy
    surface: tuple[str, str] | tuple[None, None] = None, None  # the weights to draw the loss over


_ALIKE = ("flipper_length_mm", "body_mass_g")  # which makes a narrow valley of their weights
_SEXING = Settings(target="sex", features=_ALIKE, missing="drop", penalty="none", solver="gd")
_APART = ("bill_depth_mm", "flipper_length_mm")

LESSONS = {
    "newton": Lesson(
        "Why Newton needs so few steps",
        "Gradient descent knows only the slope, so it drops into the valley and then crawls along "
        "it. Newton knows the curvature too, and heads for the bottom.",
        "penguins",
        _SEXING,
        Remedy("Use Newton", {"solver": "newton"}),
        _ALIKE,
    ),
    "alpha": Lesson(
        "Too large an alpha",
        "Each step overshoots the valley's floor, so the path zigzags. With a larger alpha still, "
        "the overshoots grow instead of dying down, and the path leaves the bowl.",
        "penguins",
        _SEXING.changed(alpha=5, iterations=200),
        Remedy("Raise alpha to 20", {"alpha": 20}),
        _ALIKE,
    ),
    "ridge": Lesson(
        "Ridge rounds the bowl",
        "Flipper length and body mass say much the same, so one weight can make up for the other "
        "along a narrow valley. Ridge curves the loss every way, and pulls the optimum towards 0.",
        "penguins",
        _SEXING.changed(alpha=1),
        Remedy("Add ridge", {"penalty": "ridge", "strength": 100}),
        _ALIKE,
    ),
    "xor": Lesson(
        "XOR needs its cross",
        "No straight line splits these colours, so even the optimum is a guess. The cross x × y "
        "is one more weight, and it is all that the model needs.",
        "xor",
        Settings(target="colour", positive="orange"),
        Remedy("Add the cross", {"crosses": (("x", "y"),)}),
    ),
    "separation": Lesson(
        "Separation: no bottom",
        "A line splits these two species without error, so larger weights always lower the loss, "
        "and the valley goes on for ever. A penalty gives it a bottom.",
        "penguins",
        Settings(
            target="species",
            missing="drop",
            penalty="none",
            where={"species": ["Adelie", "Gentoo"]},
            features=_APART,
        ),
        Remedy("Add ridge", {"penalty": "ridge", "strength": 1}),
        _APART,
    ),
    "softmax": Lesson(
        "Softmax against per-class Newton",
        "Per-class Newton moves each class as if the others stood still. It starts as quickly, but "
        "then only edges closer, where softmax's full Hessian doubles the right digits each step.",
        "wine",
        SAMPLES["wine"].settings.changed(
            features=("alcohol", "flavanoids"),
            penalty="ridge",
            strength=1,
            tolerance=1e-10,
            solver="newton-per-class",
        ),
        Remedy("Use Newton", {"solver": "newton", "tolerance": 1e-10}),
    ),
}
