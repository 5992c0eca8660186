"""The table as HTML and as LaTeX."""

from typing import TYPE_CHECKING

from lrcore.export.paper.layout import HEADINGS, STACKED_HEADINGS, Layout, Line, one_line

if TYPE_CHECKING:
    import jinja2

_LATEX = str.maketrans(
    {
        **{mark: rf"\{mark}" for mark in "#$%&_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # after \\, these would be its options
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "–": "--",
        "—": "---",
        "“": "``",
        "”": "''",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "×": r"$\times$",
        "−": "$-$",
        "λ": r"$\lambda$",
        "χ": r"$\chi$",
    }
)


def templates() -> "jinja2.Environment":
    """They escape all text."""
    import jinja2  # slow to import, and seldom needed

    loader = jinja2.PackageLoader("lrcore.export", "")
    environment = jinja2.Environment(loader=loader, autoescape=True)
    environment.globals["headings"] = HEADINGS
    return environment


def fragment(layout: Layout) -> str:
    """The table and its notes, for a page of any colours."""
    return templates().get_template("paper/table.html.jinja").render(layout=layout)


def html(layout: Layout) -> bytes:
    return templates().get_template("paper/page.html.jinja").render(layout=layout).encode()


def latex(layout: Layout) -> bytes:
    """A table to \\input, which may run over several pages."""
    stacks = (r"\\".join(map(_escaped, heading.split("\n"))) for heading in STACKED_HEADINGS)
    header = " & ".join(rf"\textbf{{\shortstack{{{stack}}}}}" for stack in stacks)
    lines = [
        r"% Needs \usepackage{array, booktabs, longtable}",
        r"\begingroup\scriptsize\setlength{\tabcolsep}{2.5pt}",
        r"\begin{longtable}{>{\raggedright}p{0.2\linewidth}cccccc}",
        rf"\caption{{{_escaped(layout.title)}}}\\",
        rf"\toprule {header} \\ \midrule \endfirsthead",
        rf"\toprule {header} \\ \midrule \endhead",
        r"\bottomrule \endfoot",
        *map(_row, layout.lines),
        r"\end{longtable}",
        rf"\noindent {_escaped(' '.join(layout.notes))}\par",
        r"\endgroup",
        "",
        rf"\paragraph{{Methods.}} {_escaped(layout.methods)}",
    ]
    return "\n".join([*lines, ""]).encode()


def _row(line: Line) -> str:
    heading, *figures = map(_escaped, line.cells)
    if line.style == "class":
        spanning = rf"\multicolumn{{{len(HEADINGS)}}}{{l}}"
        return rf"\addlinespace{spanning}{{\textbf{{\itshape {heading}}}}} \\*"
    font = {"variable": r"\textbf", "stratum": r"\textit", "level": ""}[line.style]
    return " & ".join([r"\quad" * line.indent + f"{font}{{{heading}}}", *figures]) + r" \\"


def _escaped(text: str) -> str:
    return one_line(text).translate(_LATEX)
