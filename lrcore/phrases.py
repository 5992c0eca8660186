"""Small pieces of the sentences that users read."""

from collections.abc import Iterable, Sequence

_LONGEST_QUOTE = 60


def quote(text: str) -> str:
    """Users' text inside a sentence: in quotation marks, on one line, and not endless."""
    text = " ".join(text.split()).replace("“", '"').replace("”", '"')
    return f"“{text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + '…'}”"


def count(number: float, noun: str, plural: str = "") -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Sequence[object], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(items: Iterable[str], most: int = 5) -> str:
    return listing([quote(item) for item in items], most)


def equals(name: str, value: str) -> str:
    """`plan = pro`, or for a range, `age ≥ 50`."""
    return f"{name} {value}" if value.startswith(("< ", "≥ ")) else f"{name} = {value}"


def on_lines(lines: Sequence[int], unit: str = "line") -> str:
    """`line 3`, `lines 3, 8 and 9`."""
    return f"{unit if len(lines) == 1 else unit + 's'} {listing(lines)}"


def figure(value: float, digits: int = 3) -> str:
    """A number rounded for reading, without an exponent at everyday sizes."""
    is_whole = 10**digits - 0.5 <= abs(value) < 1e15
    return f"{value:,.0f}" if is_whole else f"{value:.{digits}g}"


def percent(share: float, decimals: int = 0) -> str:
    """With more decimals where it would otherwise round to all or to none."""
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{share:.{decimals}%}"


def ratio(value: float, extra: int = 0) -> str:
    """An odds ratio as journals print it, with `extra` decimals."""
    if not 0.001 <= value < 10_000:
        return "<0.001" if value < 1 else ">9,999"
    decimals = 0 if value >= 99.995 else 2 if value >= 0.0995 else 3
    return f"{value:,.{decimals + extra}f}"


def p_value(p: float) -> str:
    """As journals print it, and empty where there is none."""
    if not 0.001 <= p <= 0.99:
        return "<0.001" if p < 0.001 else ">0.99" if p > 0.99 else ""
    return f"{p:.3f}" if p < 0.0995 else f"{p:.2f}"


def p_clause(text: str) -> str:
    """`p = 0.021` or `p < 0.001`, from what `p_value` gives."""
    return f"p {text[0]} {text[1:]}" if text.startswith(("<", ">")) else f"p = {text}"
