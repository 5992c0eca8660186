"""The table's adjusted ratios as a picture for print. Matplotlib draws it without a browser."""

import io
import threading

import numpy as np

from lrcore.charts.ratios import log_axis
from lrcore.errors import InputError
from lrcore.export.paper.layout import HEADINGS, Layout, one_line
from lrcore.fitting.coefficients import REFERENCE
from lrcore.phrases import p_clause

MOST_LINES = 400
_LINE, _LETTER, _PLOT, _FIGURES = 0.24, 0.075, 3.2, 2.0  # in inches
_LONGEST_LABEL = 60
_RATIO = ("odds_ratio", "ci_low", "ci_high")
# A PNG needs a font for each script in the labels. The first comes with Matplotlib.
_FONTS = (
    "DejaVu Sans",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Microsoft YaHei",
    "PingFang SC",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
)
_drawing = threading.Lock()  # Matplotlib's settings belong to the whole process


def picture(layout: Layout, form: str) -> bytes:
    import matplotlib.style  # slow to import, and seldom needed
    from matplotlib.figure import Figure
    from matplotlib.font_manager import get_font_names

    lines = layout.lines
    if len(lines) > MOST_LINES:
        raise InputError(
            f"A forest plot holds {MOST_LINES} lines, and this table has {len(lines):,}. Use fewer "
            "columns or crosses, or pool rare levels."
        )
    labels = [_shortened(one_line(line.cells[0])) for line in lines]
    left = 0.7 + _LETTER * max(map(len, [*labels, HEADINGS[0]]))
    width, height = left + _PLOT + _FIGURES, _LINE * (len(lines) + 1.5) + 0.8
    style = {
        "font.family": [name for name in _FONTS if name in get_font_names()],
        "font.size": 9,
        "svg.fonttype": "none",  # text stays text, for an editor or a typesetter
        "svg.hashsalt": "lrcore",
        "text.parse_math": False,
    }
    with _drawing, matplotlib.style.context(["default", style]):
        figure = Figure((width, height))
        axes = figure.add_axes((left / width, 0.7 / height, _PLOT / width, 1 - 0.8 / height))
        beside = axes.get_yaxis_transform()

        def write(y: int, label: str, indent: int, figures: str, **font: str) -> None:
            x = (0.1 + 0.15 * indent - left) / _PLOT
            axes.text(x, y, label, transform=beside, va="center", fontdict=font)
            axes.text(
                1.04, y, figures, transform=beside, va="center", fontdict=font if y < 0 else {}
            )

        write(-1, HEADINGS[0], 0, HEADINGS[5], weight="bold")
        for y, (line, label) in enumerate(zip(lines, labels, strict=True)):
            weight = "bold" if line.is_bold else "normal"
            slant = "italic" if line.is_italic else "normal"
            figures = line.cells[5] or (line.cells[6] and p_clause(line.cells[6]))
            write(y, label, line.indent, figures, weight=weight, style=slant)
        rows = {y: line.row for y, line in enumerate(lines) if line.row}
        ratios, low, high = (np.array([row[name] for row in rows.values()]) for name in _RATIO)
        ends, ticks = log_axis(ratios, low, high)
        places = np.array([*rows])
        axes.vlines(1, -0.5, len(lines), color="0.55", linewidth=0.8, linestyles="dashed")
        axes.hlines(
            places, low.clip(*ends), high.clip(*ends), color="black", linewidth=1.1, gid="intervals"
        )
        for name, cut, end, arrow in (
            ("below", low < ends[0], ends[0], "<"),
            ("above", high > ends[1], ends[1], ">"),
        ):
            axes.plot([end] * cut.sum(), places[cut], f"k{arrow}", ms=4, clip_on=False, gid=name)
        faces = ["white" if row["note"] == REFERENCE else "black" for row in rows.values()]
        axes.scatter(ratios, places, 26, faces, marker="s", edgecolors="k", zorder=3, gid="ratios")
        axes.set(xscale="log", xlim=ends, ylim=(len(lines), -1.5), yticks=[])
        axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
        axes.set_xlabel(f"Odds ratio of {_shortened(one_line(layout.odds))} (log scale)")
        axes.minorticks_off()
        axes.spines[["top", "left", "right"]].set_visible(False)
        dots = min(300, 15_000 / height)  # for each inch
        figure.savefig(content := io.BytesIO(), format=form, dpi=dots, metadata={"Date": None})
    return content.getvalue()


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
