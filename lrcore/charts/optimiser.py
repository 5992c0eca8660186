"""The solvers at work: the loss surface, the weights on their way, and the race."""

import numpy as np
import plotly.graph_objects as go

from lrcore.analysis.optimiser.race import FINISH, Race
from lrcore.analysis.optimiser.replay import Replay
from lrcore.analysis.optimiser.routes import SOLVERS, Route, largest_weights, weight_name
from lrcore.analysis.optimiser.surface import Surface
from lrcore.arrays import Floats, Ints
from lrcore.charts import theme
from lrcore.charts.film import Tracks
from lrcore.charts.theme import Trace, faded, plain
from lrcore.charts.training import spaced
from lrcore.fitting.fit import Fit
from lrcore.settings import SolverName

STYLES: dict[SolverName, tuple[str, str]] = {
    "newton": (theme.other_colour(0), "diamond"),
    "gd": (theme.other_colour(2), "circle"),
    "newton-per-class": (theme.other_colour(3), "square"),
}
_BOWL = theme.other_colour(1)
_CONTOURS = 13
_MOST_BARS = 7
_FAR = 50  # widths of the chart, past which a point is drawn nearer, in the same direction


def surface_chart(surface: Surface) -> go.Figure:
    """Contours close up towards the bottom, where equal steps of loss would show nothing."""
    above = surface.losses - surface.losses.min()
    height = np.log(above + max(np.quantile(above, 0.02), 1e-9 * above.max(), 1e-300))
    size = (np.ptp(height) or 1) / _CONTOURS
    traces: list[Trace] = [
        {
            "type": "contour",
            "x": surface.x,
            "y": surface.y,
            "z": height.round(3),
            "customdata": surface.losses,
            "hovertemplate": "Loss %{customdata:.5g}<extra></extra>",
            "contours": {"start": height.min() + size, "end": height.max(), "size": size},
            # Each band is laid over the ones below it, so their tints add up.
            "colorscale": [[0, faded(_BOWL, 0.01)], [1, faded(_BOWL, 0.07)]],
            "line": {"width": 0.7, "color": faded(_BOWL, 0.6), "smoothing": 1.3},
            "showscale": False,
        }
    ]
    for route in surface.routes[::-1]:
        traces += _route_traces(route, _in_reach(surface, surface.places(route)))
    marks = [("Start", surface.places(surface.routes[0])[0], "circle-open", 11)]
    if surface.optimum is not None:
        marks.append(("Optimum", surface.optimum, "star-open", 21))
    for name, (x, y), symbol, size in marks:
        marker = {"symbol": symbol, "size": size, "color": theme.GREY, "line": {"width": 1.5}}
        label = {"mode": "markers+text", "text": [name], "textposition": "bottom center"}
        traces.append(
            theme.dots([x], [y], marker, name=name, showlegend=False, hoverinfo="skip", **label)
        )
    across, up = (
        theme.axis(plain(title), range=[values[0], values[-1]], showgrid=False)
        for title, values in zip(surface.titles, (surface.x, surface.y), strict=True)
    )
    return theme.figure(traces, across, up, 420)


def _route_traces(route: Route, places: Floats) -> list[Trace]:
    """All of it, faintly; the trail so far; and its head."""
    colour, symbol = STYLES[route.solver]
    x, y = places.T
    name = f"{SOLVERS[route.solver]} ({route.iterations[-1]:,})"
    whole = {
        "line": {"color": faded(colour, 0.35), "width": 1.2},
        "showlegend": False,
        "hoverinfo": "text",
        "text": [f"Iteration {each:,}" for each in route.iterations],
    }
    trail = {
        "line": {"color": colour, "width": 2},
        "mode": "lines+markers",
        "marker": {"symbol": symbol, "size": 5},
        "hoverinfo": "skip",
        "meta": f"trail-{route.solver}",
    }
    head = {"showlegend": False, "hoverinfo": "skip", "meta": f"head-{route.solver}"}
    return [
        theme.line(x, y, f"{name}, whole", colour) | whole,
        theme.line(x, y, name, colour) | trail,
        theme.dots(x[-1:], y[-1:], theme.head(colour) | {"symbol": symbol}) | head,
    ]


def _in_reach(surface: Surface, places: Floats) -> Floats:
    spans = np.array([np.ptp(surface.x), np.ptp(surface.y)])
    return places / np.maximum(np.abs(places / spans).max(axis=1, keepdims=True) / _FAR, 1)


def surface_tracks(surface: Surface, iterations: Ints) -> Tracks:
    """Every solver has taken as many steps as the fit's own. A trail's rest waits at its head."""
    tracks = {}
    for route in surface.routes:
        places = _in_reach(surface, surface.places(route))
        reached = np.searchsorted(route.iterations, iterations, "right") - 1
        trails = places[np.minimum(np.arange(len(places)), reached[:, None])]
        for axis, name in enumerate("xy"):
            tracks[f"trail-{route.solver}", name] = trails[:, :, axis]
            tracks[f"head-{route.solver}", name] = trails[:, -1:, axis]
    return tracks


def weights_film(fit: Fit, replay: Replay) -> tuple[go.Figure, Tracks]:
    """The weights that end largest, on the solver's scale: numbers are standardised."""
    places = largest_weights(fit.trained.weights, fit.trained.solution.objective.free, _MOST_BARS)
    if fit.trained.penalty.selects:
        places = places[fit.trained.weights.flat[places] != 0]
    frames = replay.weights.reshape(len(replay.weights), -1)[:, places]
    names = [weight_name(fit, place) for place in places.tolist()]
    rows = places // fit.trained.weights.shape[1]
    if fit.model.target.positive:  # the class that a weight speaks for
        rows = (frames[-1] > 0).astype(int)
    bars = {
        "type": "bar",
        "orientation": "h",
        "meta": "weights",
        "x": frames[-1],
        "y": np.arange(len(places)),
        "width": 0.34,
        "marker": {"color": [theme.class_colour(row) for row in rows.tolist()]},
        "hovertemplate": "%{x:.4g}<extra></extra>",
    }
    reach = 1.05 * np.abs(frames).max(initial=0) or 1
    # Names stand over their bars, as beside them they would leave no room.
    labels = theme.cell_texts(
        np.zeros(len(names)),
        np.arange(len(names)) - 0.45,
        list(map(plain, names)),
        written=True,
        hoverinfo="skip",
        textfont={"size": 11},
    )
    across = theme.axis("Largest weights, standardised", range=[-reach, reach])
    up = theme.axis("Weight", range=[len(names) - 0.6, -0.8], visible=False)
    figure = theme.figure([bars, labels], across, up, 70 + 27 * len(names), showlegend=False)
    return figure, {("weights", "x"): frames}


def race_chart(race: Race, against: str) -> go.Figure:
    """`against` is "iteration" or "seconds"."""
    title, shift = ("Iteration + 1", 1) if against == "iteration" else ("Seconds", 0)  # no log of 0
    traces = []
    for lap in race.laps:
        history, (colour, symbol) = lap.history.iloc[spaced(len(lap.history))], STYLES[lap.solver]
        x, mode = history[against].to_numpy() + shift, theme.history_mode(len(history))
        line = theme.line(x, history["distance"].to_numpy(), lap.name, colour, mode=mode)
        traces.append(line | {"marker": {"symbol": symbol, "size": 7}})
    highest = max(lap.history["distance"].max() for lap in race.laps)
    across = theme.axis(f"{title} (log scale)", type="log", dtick=1, exponentformat="none")
    up = theme.axis("Loss above the optimum (log scale)", type="log", exponentformat="power")
    up["range"] = np.log10([FINISH / 2, 2 * min(highest, 1e6)])
    return theme.figure(traces, across, up, 380)
