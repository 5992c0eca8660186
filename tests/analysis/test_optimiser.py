"""The surface, the step, the race and alpha's range, against plain NumPy."""

from itertools import chain, count
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logsumexp

import lrcore
from lrcore.analysis.optimiser.race import FINISH, Lap, Race, race
from lrcore.analysis.optimiser.replay import Replay
from lrcore.analysis.optimiser.routes import Route, finished_newton, weight_named
from lrcore.analysis.optimiser.stability import AlphaRange, alpha_range
from lrcore.analysis.optimiser.stand_in import work
from lrcore.analysis.optimiser.step import step_from, steps_of
from lrcore.analysis.optimiser.surface import Landscape, Plane, _window
from lrcore.solvers.solve import Monitor
from tests.support import customers

NUMBERS = ["age", "spend"]
OPTIONS = [
    {},
    {"penalty": "ridge", "strength": 30},
    {"penalty": "firth"},
    {"penalty": "lasso", "strength": 8},
    {"smooth": ["age"], "binned": ["spend"], "crosses": [("plan", "region")]},
    {"case_weights": "w", "cluster": "g"},
]


def table(rows=300, classes=2):
    frame = customers(rows, classes=classes)
    return frame.assign(w=1 + frame.index % 3, g=frame.index // 4)


def fitted(frame, **options):
    return lrcore.fit(frame, "y", **{"features": [*NUMBERS, "plan", "region"]} | options)


def design(frame, names=NUMBERS):
    numbers = frame[names].to_numpy(float)
    return np.column_stack([np.ones(len(frame)), (numbers - numbers.mean(0)) / numbers.std(0)])


def plain_loss(frame, matrix, weights, strength=0):
    scores = matrix @ weights
    summed = (np.logaddexp(0, scores) - scores * (frame.y == "yes")).sum()
    return (summed + strength / 2 * weights[1:] @ weights[1:]) / len(frame)


def plain_hessian(matrix, weights):
    shares = expit(matrix @ weights)
    return matrix.T * (shares * (1 - shares)) @ matrix / len(matrix)


def true_losses(fit, surface, every=5):
    shape, plane = fit.trained.weights.shape, surface.plane
    return np.array(
        [
            [
                fit.trained.objective.at(
                    (plane.origin + [x, y] @ plane.directions).reshape(shape)
                ).loss
                for x in surface.x[::every]
            ]
            for y in surface.y[::every]
        ]
    )


@pytest.mark.parametrize("strength", [0, 50])
def test_with_two_weights_the_surface_is_the_whole_objective(strength):
    frame, penalty = table(), {"penalty": "ridge", "strength": strength} if strength else {}
    fit = fitted(frame, features=["age"], **penalty)
    surface, matrix = Landscape(fit).surface(), design(frame, ["age"])
    assert surface.titles == ("(Intercept)", "age")
    assert surface.caption.startswith("The model has two weights, so this is its whole surface.")
    expected = [
        [plain_loss(frame, matrix, np.array([x, y]), strength) for x in surface.x[::8]]
        for y in surface.y[::8]
    ]
    assert_allclose(surface.losses[::8, ::8], expected)
    assert_allclose(surface.optimum, fit.trained.weights[0])


@pytest.mark.parametrize("options", [*OPTIONS, {"prevalence": 0.05}])
@pytest.mark.parametrize("solver", ["newton", "gd"])
def test_the_plane_holds_the_start_the_optimum_and_both_routes(options, solver):
    fit = fitted(table(), solver=solver, **options)
    surface, best = Landscape(fit).surface(), fitted(table(), **options).trained
    plane = surface.plane
    assert [route.solver for route in surface.routes] == sorted(["newton", "gd"], key=solver.__ne__)
    assert_allclose(plane.directions @ plane.directions.T, np.eye(2), atol=1e-9)
    assert_allclose(plane.origin + surface.optimum @ plane.directions, best.weights[0], atol=1e-6)
    assert_allclose(surface.losses[::5, ::5], true_losses(fit, surface))
    for route in surface.routes:
        places = surface.places(route)
        assert_allclose(places[0], 0, atol=1e-12)
        assert (places > [surface.x[0], surface.y[0]]).all()
        assert (places < [surface.x[-1], surface.y[-1]]).all()
        assert best.objective.at(route.weights[-1]).loss < best.solution.point.loss + 0.01


@pytest.mark.parametrize("solver", ["gd", "newton-per-class"])
def test_a_route_without_pins_is_given_pinned_weights_of_the_same_loss(solver):
    fit = fitted(table(classes=3), solver=solver, penalty="none", iterations=6)
    route, objective = (
        Route.of(solver, fit.trained.solution).pinned(fit.trained),
        fit.trained.objective,
    )
    assert not route.weights[:, ~objective.free].any()
    assert_allclose([objective.at(each).loss for each in route.weights], fit.history["loss"])


def test_a_wide_models_route_keeps_fewer_points_and_both_its_ends(monkeypatch):
    solution = fitted(table(), solver="gd", iterations=12).trained.solution
    assert Route.of("gd", solution).iterations.tolist() == list(range(13))
    assert Route.of("gd", solution, 5).iterations.tolist() == [0, 3, 6, 9, 12]
    monkeypatch.setattr("lrcore.analysis.optimiser.routes._MOST_VALUES", 1)
    route = Route.of("gd", solution)
    assert route.iterations.tolist() == [0, 4, 8, 12]
    assert_allclose(route.weights[1], solution.snapshots[4])


def test_the_plane_is_the_one_nearest_to_the_points():
    start, optimum = np.ones(3), np.array([5.0, 1, 1])
    points = start + np.array([[1, 0.1, -1], [2, -0.1, -1], [3, 0, -0.5]])
    assert_allclose(
        Plane.through(start, optimum, points).directions, [[1, 0, 0], [0, 0, -1]], atol=1e-12
    )
    runaway = np.vstack([*[points] * 9, [0, 1e9, 0]])
    assert Plane.through(start, optimum, runaway).directions[1, 2] == pytest.approx(-1)
    assert Plane.through(start, start, points) is None
    assert Plane.through(start, optimum, np.array([start, optimum])) is None


def test_two_chosen_weights_are_drawn_with_the_others_at_the_optimum():
    frame = table()
    fit = fitted(frame, features=NUMBERS, penalty="none")
    surface = Landscape(fit).surface([weight_named(fit, "spend"), weight_named(fit, "age")])
    assert surface.caption.startswith("“spend” and “age”, with the other weight held")
    assert (
        "with the other 4 weights held"
        in Landscape(fitted(frame, penalty="none")).surface([0, 1]).caption
    )
    weights = np.array([fit.trained.weights[0, 0], surface.y[3], surface.x[30]])
    assert surface.losses[3, 30] == pytest.approx(plain_loss(frame, design(frame), weights))


@pytest.mark.parametrize(
    "options", [{}, {"penalty": "ridge", "strength": 900}, {"penalty": "firth"}]
)
def test_a_large_tables_surface_is_an_estimate_with_the_true_optimum(options):
    fit = fitted(table(24_000), **options)
    landscape = Landscape(fit)
    surface, lowest = landscape.surface(), fit.trained.solution.point.loss
    assert "estimated from 5,000 rows" in surface.caption
    assert_allclose(
        surface.losses[::9, ::9] - lowest, true_losses(fit, surface, 9) - lowest, rtol=0.15
    )
    at_optimum = landscape.objective.at(fit.trained.weights)
    assert at_optimum.loss == pytest.approx(lowest, abs=1e-12)
    assert np.abs(at_optimum.gradient).max() < 1e-6
    assert_allclose(surface.places(surface.routes[1])[-1], surface.optimum, atol=0.05)


@pytest.mark.parametrize(
    ("others", "low", "high"),
    [
        ([], [0.36, -3.48], [12.2, 6]),  # room around the optimum, and a margin by the start
        ([[-1, 4]], [-1.8, -3.56], [13, 6]),
        ([[-1e9, -1e9], [1e9, 1e9]], [-8.34, -12.18], [18.34, 12.18]),  # a run that leaves
    ],
)
def test_the_window_holds_the_routes_while_they_stay_near(others, low, high):
    ends = np.array([[1.0, -3], [9, 3]])
    corners = _window(ends, np.array([*ends, *others]))
    assert_allclose(corners, [low, high])


def test_effort_follows_the_cost_of_one_loss():
    small, firth = (Landscape(fitted(table(), penalty=each)) for each in ("none", "firth"))
    assert work(small.objective) == pytest.approx(1_500 + 300 + 8 / 5)
    assert work(firth.objective) - work(small.objective) == pytest.approx(20_000 + 1_200 + 2.56)
    assert (len(small.surface().x), len(firth.surface().x)) == (41, 16)
    assert firth.objective is firth.whole
    shops = table(3000).assign(plan=lambda frame: "s" + (frame.index % 60).astype(str))
    dear = Landscape(fitted(shops, penalty="firth"))
    assert not dear.objective.penalty.adds_cases
    assert "Firth's part of the loss is an estimate" in dear.surface().caption
    sampled = Landscape(fitted(table(5001), features=["age"], penalty="firth")).objective
    assert (sampled.design.rows, sampled.penalty.adds_cases) == (5000, False)
    assert Landscape(fitted(table(2000, 3))).objective.design.rows == 1666


def test_separation_is_a_valley_with_no_bottom():
    frame = pd.DataFrame({"x": range(20), "y": ["no"] * 10 + ["yes"] * 10})
    landscape = Landscape(lrcore.fit(frame, "y", penalty="none"))
    surface = landscape.surface()
    assert surface.optimum is None
    assert "no bottom" in surface.caption
    assert (np.diff(surface.losses.min(axis=1)) < 0).all()
    assert alpha_range(landscape).settles is None
    assert "There is no optimum" in str(race(landscape))


@pytest.mark.parametrize("solver", ["newton", "gd"])
def test_under_a_monotone_direction_the_loss_is_the_true_one_and_routes_keep_to_it(solver):
    frame = table()
    fit = fitted(frame, features=["age"], monotone={"age": "decreasing"}, solver=solver)
    landscape, matrix = Landscape(fit), design(frame, ["age"])
    surface = landscape.surface()
    corner = np.array([surface.x[-1], surface.y[-1]])
    assert surface.losses[-1, -1] == pytest.approx(plain_loss(frame, matrix, corner))
    assert all(route.weights[:, 0, 1].max() < 1e-12 for route in surface.routes)
    assert "monotone" in surface.caption
    assert "monotone" in step_from(fit, 0).remark
    assert alpha_range(landscape).settles is None
    assert str(race(landscape)).count("arrived") == 2


def test_one_weight_has_no_surface():
    with pytest.raises(lrcore.InputError, match="one weight"):
        Landscape(fitted(table(), features=[])).surface()


def test_newtons_run_is_reused_only_where_it_reached_the_optimum():
    fit = fitted(table(), solver="gd", iterations=3)
    assert Landscape(fit).newton is fit.trained.by_newton
    short = fitted(table(), penalty="ridge", strength=1, iterations=1)
    assert finished_newton(short) is None
    assert Landscape(short).newton.stop == "converged"


def test_alphas_range_is_two_over_the_curvature():
    frame = table()
    fit, matrix = fitted(frame, features=NUMBERS, solver="gd"), design(frame)
    steepest = [
        np.linalg.eigvalsh(plain_hessian(matrix, at))[-1]
        for at in (np.zeros(3), fit.trained.weights[0])
    ]
    alphas = alpha_range(Landscape(fit))
    assert_allclose([alphas.falls, alphas.settles], 2 / np.array(steepest), rtol=0.002)


@pytest.mark.parametrize("options", OPTIONS[:4])
@pytest.mark.parametrize("classes", [2, 3])
def test_descent_behaves_as_alphas_range_says(options, classes):
    def run(alpha):
        return fitted(table(classes=classes), solver="gd", alpha=alpha, iterations=400, **options)

    alphas = alpha_range(Landscape(run(0.1)))
    assert run(0.95 * alphas.falls).history["loss"].round(12).is_monotonic_decreasing
    if options.get("penalty") != "lasso":  # whose zeros may wake on the way, and steepen the loss
        assert run(0.9 * alphas.settles).trained.solution.distance < 1e-3
    assert run(1.1 * alphas.settles).trained.solution.distance > 1e-2


def test_alphas_range_in_words():
    assert "about 2, and then zigzags. Past 8 it can never settle" in str(AlphaRange(2, 8))
    assert str(AlphaRange(2, 8)).endswith("curvature at the optimum, 0.25.")
    assert "about 2. Past that it can never settle" in str(AlphaRange(2, 2.19))
    assert "about 2, and then zigzags. Past 2.2 it" in str(AlphaRange(2, 2.21))
    assert str(AlphaRange(2, None)).endswith("Past that it may zigzag.")


@pytest.mark.parametrize(("solver", "iteration"), [("newton", 1), ("gd", 2), ("gd", 19)])
def test_a_steps_numbers_are_the_formulas(solver, iteration):
    frame = table()
    fit, matrix = fitted(frame, features=NUMBERS, solver=solver), design(frame)
    weights = after = np.zeros(3)
    for _ in range(iteration + 1):
        weights = after
        gradient = matrix.T @ (expit(matrix @ weights) - (frame.y == "yes")) / len(frame)
        hessian = plain_hessian(matrix, weights)
        after = weights - (0.5 * gradient if solver == "gd" else np.linalg.solve(hessian, gradient))
    step = step_from(fit, iteration)
    assert list(step.weights.index) == ["(Intercept)", *NUMBERS]
    assert_allclose(step.weights.T, [weights, gradient, after - weights, after])
    assert_allclose(step.losses, fit.history["loss"][iteration : iteration + 2])
    assert (step.multiple, step.remark, step.left_out) == (0.5 if solver == "gd" else 1, "", 0)
    if solver == "gd":
        assert step.hessian is None
    else:
        assert_allclose(step.hessian, hessian)


@pytest.mark.parametrize(
    ("rows", "classes", "options", "remark"),
    [
        (300, 3, {"solver": "newton-per-class"}, "Each class stepped in turn"),
        (300, 2, {"penalty": "firth"}, "Firth's part"),
        (300, 2, {"penalty": "lasso", "strength": 8, "solver": "gd"}, "kink at zero"),
        (21_000, 2, {}, "reuse a Hessian"),
    ],
)
def test_a_step_that_is_not_the_textbooks_says_why(rows, classes, options, remark):
    fit = fitted(table(rows, classes), **options)
    step = step_from(fit, 2)
    assert (step.multiple, remark in step.remark) == (None, True)
    assert_allclose(step.losses, fit.history["loss"][2:4])


def test_a_step_that_was_halved_says_so():
    fit = fitted(table(), features=NUMBERS, iterations=1)
    fit.trained.solution.snapshots[1] = fit.trained.weights / 4
    step = step_from(fit, 0)
    assert (step.multiple, step.remark[-11:]) == (0.25, "cut to 1/4.")
    fit.trained.solution.snapshots[1] *= 1.0001
    assert step_from(fit, 0).multiple is None


def test_of_a_wide_models_step_the_largest_moves_are_listed():
    frame = table(2600).assign(shop=lambda frame: "s" + (frame.index // 2).astype(str))
    fit = fitted(frame, features=["shop"], kinds={"shop": "category"}, penalty="ridge", strength=1)
    step, moves = step_from(fit, 0), np.abs(fit.trained.solution.snapshots[1])
    assert (len(step.weights), step.left_out, step.hessian) == (200, 1101, None)
    assert step.weights["step"].abs().min() == np.sort(moves[0])[-200]
    assert "conjugate gradients" in step.remark


def test_only_a_recorded_step_can_be_opened():
    fit = fitted(table(), solver="gd", iterations=19)
    assert steps_of(fit) == list(range(17))
    with pytest.raises(lrcore.InputError, match="No step from iteration 17"):
        step_from(fit, 17)
    assert steps_of(fitted(table(), iterations=19, tolerance=0)) == list(range(16))


@pytest.mark.parametrize("classes", [2, 3])
def test_each_lap_of_the_race_is_that_solvers_own_run(classes):
    frame, options = table(classes=classes), {"features": NUMBERS, "penalty": "none"}
    best = fitted(frame, **options)
    outcome = race(Landscape(fitted(frame, solver="gd", alpha=2, iterations=1, **options)))
    assert [lap.solver for lap in outcome.laps] == ["newton", "gd", "newton-per-class"][:classes]
    for lap in outcome.laps:
        own = {"alpha": 2} if lap.solver == "gd" else {}
        steps = len(lap.history) - 1
        run = fitted(frame, solver=lap.solver, iterations=steps, tolerance=0, **own, **options)
        gaps = run.history["loss"] - best.history["loss"].iloc[-1]
        assert gaps.iloc[-1] <= FINISH < gaps.iloc[-2]
        assert_allclose(lap.history["distance"][:-1], gaps[:-1])
        assert f"{lap.name} arrived in {steps} iterations" in str(outcome)


@pytest.mark.parametrize(
    ("distance", "text"),
    [
        (FINISH, "A arrived in 2 iterations (0.12 s)."),
        (0.5, "A was still 0.5 short after 2 iterations (0.12 s)."),
        (0.6, "A was further off than it began after 2 iterations (0.12 s)."),
    ],
)
def test_a_lap_in_words_and_the_bowl_only_if_it_is_lopsided(distance, text):
    history = {"iteration": range(3), "seconds": [0, 0.1, 0.123], "distance": [0.5, 9, distance]}
    laps = [Lap("gd", "A", pd.DataFrame(history))]
    assert str(Race(laps, True, 2)) == text
    assert str(Race(laps, True, 2.14)).startswith(f"{text} The bowl curves 2.1 times as much")


@pytest.mark.parametrize(("levels", "has_hessian"), [(30, True), (31, False)])
def test_a_step_shows_a_hessian_of_thirty_weights_at_most(levels, has_hessian):
    frame = pd.DataFrame({"x": [f"v{n // 3}" for n in range(3 * levels)], "y": [0, 1, 1] * levels})
    step = step_from(fitted(frame, features=["x"], penalty="none"), 0)
    assert (step.hessian is not None) == has_hessian


@pytest.mark.parametrize(("classes", "frames"), [(10, 20), (67, 4)])
def test_a_replay_has_fewer_frames_for_more_classes(classes, frames):
    frame = pd.DataFrame({"x": np.arange(240) / 7, "y": [f"k{n % classes}" for n in range(240)]})
    options = {"solver": "gd", "iterations": 200, "tolerance": 0, "penalty": "ridge", "strength": 1}
    fit = fitted(frame, features=["x"], **options)
    assert len(Replay(fit).iterations) == frames


def test_the_race_says_how_lopsided_the_bowl_is_and_who_fell_short():
    frame = table().assign(spend=lambda frame: frame.age + frame.spend / frame.spend.std())
    fit = fitted(frame, features=NUMBERS, penalty="none")
    outcome = race(Landscape(fit))
    hessian = plain_hessian(design(frame), fit.trained.weights[0])
    assert outcome.condition == pytest.approx(np.linalg.cond(hessian))
    assert f"curves {outcome.condition:,.0f} times as much" in str(outcome)
    monitor = Monitor()
    monitor.interrupt.set()
    with pytest.raises(lrcore.InputError, match="stopped"):
        race(Landscape(fit), monitor)
    slow = fitted(frame, features=NUMBERS, solver="gd", alpha=1e-4, iterations=1)
    assert "alpha 0.0001 was still 0." in str(race(Landscape(slow)))
    wild = fitted(frame, features=NUMBERS, solver="gd", alpha=100, penalty="ridge", strength=100)
    assert "alpha 100 was further off than it began" in str(race(Landscape(wild)))


@pytest.mark.parametrize("options", OPTIONS[:5])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_replay_predicts_what_each_iterations_model_does(options, classes):
    fit = fitted(table(classes=classes), iterations=3, **options)
    replay, cases = Replay(fit), fit.selection.cases
    scores = replay.scores(cases.values, len(cases))
    assert_allclose(replay.probabilities(scores), np.exp(scores - logsumexp(scores, axis=0)))
    for frame, iteration in enumerate(replay.iterations):
        expected = fit.model_at(iteration).probabilities(cases.values, len(cases))
        assert_allclose(replay.probabilities(scores)[:, frame], expected)


def test_the_bowls_shape_leaves_out_directions_that_change_nothing():
    frame = table()
    fit = fitted(frame, features=["plan"], penalty="none")
    matrix = pd.get_dummies(frame.plan, dtype=float).assign(one=1).to_numpy()
    shares = (frame.y == "yes").groupby(frame.plan).transform("mean").to_numpy()
    _, flattest, *_, steepest = np.linalg.eigvalsh(matrix.T * (shares * (1 - shares)) @ matrix)
    assert race(Landscape(fit)).condition == pytest.approx(steepest / flattest)


def test_a_notebook_gets_the_surface_and_the_race():
    charts = fitted(table(), features=NUMBERS).charts
    assert "plane through the start" in charts.surface().layout.title.text
    assert charts.surface("spend", "age").layout.xaxis.title.text == "spend"
    by_iteration, by_seconds = charts.race().data[0], charts.race("seconds").data[0]
    assert list(by_iteration.x[:2]) == [1, 2]
    assert by_seconds.x[0] < 1
    assert by_iteration.y[-1] == by_seconds.y[-1] == FINISH
    for names in (["age"], ["age", "age"], ["age", "height"]):
        with pytest.raises(lrcore.InputError, match="weight"):
            charts.surface(*names)
    with pytest.raises(lrcore.InputError, match="against"):
        charts.race("rows")


def test_however_dear_a_loss_the_surface_has_nine_points_a_side_and_three_steps(monkeypatch):
    monkeypatch.setattr("lrcore.analysis.optimiser.surface.work", lambda _: 1e12)
    surface = Landscape(fitted(table())).surface()
    assert (surface.losses.shape, surface.routes[1].iterations.tolist()) == ((9, 9), [0, 1, 2, 3])


@pytest.mark.parametrize(("rows", "sampled"), [(500, False), (501, True)])
def test_with_many_classes_the_surface_still_rests_on_five_hundred_rows(rows, sampled):
    fit = fitted(table(rows, 11), features=["age"], penalty="ridge", strength=1)
    landscape = Landscape(fit)
    assert (landscape.objective.design.rows, landscape.objective is not landscape.whole) == (
        500,
        sampled,
    )


@pytest.mark.parametrize(("newtons", "allowed"), [(0.1, 2), (1, 5)])
def test_a_solver_gets_two_seconds_or_five_times_newtons_time(newtons, allowed, monkeypatch):
    landscape = Landscape(fitted(table(), solver="gd", alpha=1e-4, iterations=1))
    points = len(race(Landscape(fitted(table()))).laps[0].history)
    newton = [0, *np.linspace(0, newtons, points)]
    clock = SimpleNamespace(perf_counter=chain(newton, count(step=0.25)).__next__)
    monkeypatch.setattr("lrcore.analysis.optimiser.race.time", clock)
    assert race(landscape).laps[1].history["seconds"].iloc[-1] == allowed + 0.25


@pytest.mark.parametrize(("levels", "is_known"), [(499, True), (500, False)])
def test_the_bowls_shape_is_found_for_five_hundred_weights_at_most(levels, is_known):
    frame = pd.DataFrame({"x": [f"v{n // 2}" for n in range(2 * levels)], "y": [0, 1] * levels})
    fit = fitted(frame, features=["x"], kinds={"x": "category"}, penalty="ridge", strength=1)
    assert (race(Landscape(fit)).condition is not None) == is_known


def test_an_unknown_weight_is_refused_with_twelve_that_there_are():
    fit = fitted(pd.DataFrame({"x": list("abcdefghijklm") * 2, "y": [0, 1] * 13}), features=["x"])
    with pytest.raises(lrcore.InputError, match=r"“x=k” and 2 more\.$"):
        weight_named(fit, "z")
