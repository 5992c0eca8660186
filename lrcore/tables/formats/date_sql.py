"""`moments` in SQL, by text functions and arithmetic alone.

Databases' own date parsers differ in what they take, some raise errors, and most follow the
session's time zone.
"""

import string

from lrcore import moments
from lrcore.moments import DAY, GAPS, LAYOUTS, MONTH_MARK
from lrcore.sql.expressions import case, modulo, real, when
from lrcore.sql.query import Query

_DIGITS = string.digits
# The arithmetic starts each year in March, which puts any leap day last. From 0000-03-01 to 1970:
_DAYS_BEFORE_1970 = 719_468


def moment(query: Query, text: str, day_first: bool | None, first_year: int) -> tuple[str, str]:
    """`moments.read_moment`, with NULL for NaN."""
    text = _with_marks(query, query.let(f"LOWER({text})"))
    colon = query.let(query.position(f"{text} || ':'", ":"))
    has_clock = f"{colon} <= LENGTH({text})"
    head = f"SUBSTR({text}, 1, {colon} - 1)"
    day = query.let(when({has_clock: query.rtrim(head, _DIGITS)}, text))
    hour = query.let(when({has_clock: f"SUBSTR({head}, LENGTH({day}) + 1)"}, "'0'"))
    tail = query.let(when({has_clock: f"SUBSTR({text}, {colon} + 1)"}, "'00'"))
    day = query.let(when({f"{has_clock} AND {day} = ''": f"'{moments.EPOCH}'"}, day))
    seconds, offset = _clock(query, hour, tail)
    return f"{_day(query, day, day_first, first_year)} * {DAY} + {seconds}", offset


def instant(query: Query, column: str, zone: str | None) -> str:
    """A stored instant by the clock of a zone, or of UTC. NULL for a column of any other type."""
    assert query.dialect.instant
    fixed = moments.time_zone(zone or "+00:00").utcoffset(None)
    name = query.literal(zone if zone and fixed is None else "UTC")
    ahead = fixed.total_seconds() if fixed else 0
    return f"{query.dialect.instant.format(column, name)} + {real(ahead)}"


def month(query: Query, day: str) -> str:
    """From 0, by way of the Julian calendar, whose years come in regular fours."""
    since = query.let(f"{day} + {_DAYS_BEFORE_1970}")
    centuries = query.let(f"FLOOR((4 * {since} + 3) / {real(146_097)})")
    julian = query.let(f"4 * ({since} + {centuries} - FLOOR({centuries} / 4e0)) + 3")
    of_year = f"FLOOR({modulo(julian, 1461)} / 4e0)"
    return modulo(query.let(f"FLOOR((5 * {of_year} + 2) / 153e0) + 2"), 12)


def weekday(day: str) -> str:
    """From 0 for Monday."""
    return modulo(f"({day} + {moments.EPOCH.weekday()})", 7)


def _digits(query: Query, text: str) -> str:
    return f"{query.ltrim(text, _DIGITS)} = ''"


def _whole(query: Query, text: str) -> str:
    """The number that a few digits spell, or NULL."""
    is_short = f"LENGTH({text}) BETWEEN 1 AND 4 AND {_digits(query, text)}"
    return when({is_short: query.dialect.double.format(text)})


def _with_marks(query: Query, text: str) -> str:
    """`moments.COMPACT`."""

    def part(start: int, length: int = 2) -> str:
        return f"SUBSTR({text}, {start}, {length})"

    day = f"{part(1, 4)} || '-' || {part(5)} || '-' || {part(7)}"
    clock = f"{part(9, 3)} || ':' || {part(12)} || ':' || SUBSTR({text}, 14)"
    has_day = f"LENGTH({text}) >= 8 AND {_digits(query, part(1, 8))}"
    has_clock = f"{part(9, 1)} = 't' AND LENGTH({text}) >= 15 AND {_digits(query, part(10, 6))}"
    rewritten = {
        f"{has_day} AND {has_clock}": f"{day} || {clock}",
        f"{has_day} AND {part(9, 1)} IN ('', 't', ' ')": f"{day} || SUBSTR({text}, 9)",
    }
    return query.let(when(rewritten, text))


def _day(query: Query, text: str, day_first: bool | None, first_year: int) -> str:
    """`moments.read_day`."""
    names = enumerate(moments.MONTHS, 1)
    named = query.let(when({f"{query.position(text, name.lower())} > 0": n for n, name in names}))
    for mark, words in moments.WORDS.items():
        text = query.replace_words(text, words, mark)
    text = query.let(query.ltrim(text, GAPS))
    has_point = f"{query.position(text, '.')} > 0"

    gaps = GAPS + MONTH_MARK
    rest = query.let(query.ltrim(text, gaps))
    runs = []
    for _ in range(3):
        after = query.ltrim(rest, _DIGITS)
        runs.append(query.let(f"SUBSTR({rest}, 1, LENGTH({rest}) - LENGTH({after}))"))
        rest = query.let(query.ltrim(after, gaps))
    letters = {str(length): f"'{letter}'" for length, letter in moments.RUN_SHAPES.items()}
    start = when({f"{named} IS NULL": "''", f"{text} LIKE '{MONTH_MARK}%'": "'M'"}, "'m'")
    shape = " || ".join([start, *(case(f"LENGTH({run})", letters, "'?'") for run in runs)])
    is_fraction = f"{named} IS NULL AND {runs[2]} = '' AND {has_point}"
    is_known = f"{query.is_in(f'({shape})', LAYOUTS)} AND {rest} = '' AND NOT ({is_fraction})"
    shape = query.let(when({is_known: shape}))

    def part(letter: str, otherwise: str = "NULL") -> str:
        shapes: dict[str, list[str]] = {}
        for known, layout in LAYOUTS.items():
            if letter in layout:
                shapes.setdefault(runs[layout.index(letter)], []).append(known)
        choices = {query.is_in(shape, alike): run for run, alike in shapes.items()}
        return query.let(when(choices, otherwise))

    a, b = (query.let(_whole(query, part(letter))) for letter in "ab")
    if day_first is None:
        is_clear = f"{a} = {b} OR {a} > 12 OR {b} > 12 OR {has_point}"
        day, month = (when({f"{b} > 12": y, is_clear: x}, 0) for x, y in ((a, b), (b, a)))
    else:
        day, month = (a, b) if day_first else (b, a)
    day = query.let(when({f"{a} IS NULL": _whole(query, part("d", "'1'"))}, day))
    month = query.let(f"COALESCE({named}, {_whole(query, part('m'))}, {month})")
    digits = part("y", when({f"{shape} IS NOT NULL": f"'{moments.YEAR_IF_NONE}'"}))
    year = query.let(_whole(query, digits))
    in_century = f"{first_year} + {modulo(f'({year} - {first_year})', 100)}"
    year = query.let(case(f"LENGTH({digits})", {"2": in_century, "4": f"NULLIF({year}, 0)"}))

    months = query.let(when({f"{month} BETWEEN 1 AND 12": f"12 * {year} + {month} - 3"}))
    first, following = (_first_of(query, f"({months} + {ahead})") for ahead in (0, 1))
    is_in_month = f"{day} BETWEEN 1 AND {following} - {first}"
    return query.let(when({is_in_month: f"{first} + {day} - 1"}))


def _first_of(query: Query, months: str) -> str:
    """The day on which a month starts, from its count since March of the year 0."""
    years = query.let(f"FLOOR({months} / 12e0)")
    leap_days = f"FLOOR({years} / 4e0) - FLOOR({years} / 1e2) + FLOOR({years} / 4e2)"
    of_year = f"FLOOR((153 * ({months} - 12 * {years}) + 2) / 5e0)"
    return query.let(f"365e0 * {years} + {leap_days} + {of_year} - {_DAYS_BEFORE_1970}")


def _clock(query: Query, hour: str, tail: str) -> tuple[str, str]:
    """`moments.read_clock`, from what comes before and after the first colon."""
    after = query.let(query.ltrim(tail, f"{_DIGITS}:.,"))
    numbers = query.let(f"SUBSTR({tail}, 1, LENGTH({tail}) - LENGTH({after}))")
    after = query.let(query.replace(after, [(" ", ""), (":", "")]))
    half = query.let(
        when({f"SUBSTR({after}, 1, 2) IN ('am', 'pm')": f"SUBSTR({after}, 1, 2)"}, "''")
    )
    zone = query.let(f"SUBSTR({after}, LENGTH({half}) + 1)")

    hours = query.let(when({f"LENGTH({hour}) <= 2": _whole(query, hour)}))
    minutes = query.let(_whole(query, f"SUBSTR({numbers}, 1, 2)"))
    seconds = query.number(query.let(query.replace(f"SUBSTR({numbers}, 4)", [(",", ".")])))
    has_seconds = f"{numbers} LIKE '__:__%' AND SUBSTR({numbers}, 6, 1) IN ('', '.', ',')"
    seconds = query.let(when({f"LENGTH({numbers}) = 2": 0, has_seconds: seconds}))

    sign = case(f"SUBSTR({zone}, 1, 1)", {"'+'": 1, "'-'": -1})
    zone_hours = _whole(query, f"SUBSTR({zone}, 2, 2)")
    zone_minutes = _whole(query, f"SUBSTR({zone} || '00', 4, 2)")
    written = f"{sign} * (3600 * {zone_hours} + 60 * {zone_minutes})"
    offsets = {query.is_in(zone, moments.ZONE_NAMES): 0, f"LENGTH({zone}) IN (3, 5)": written}
    offset = query.let(when(offsets))

    by_half = {
        f"{half} = 'am' AND {hours} = 12": 0,
        f"{half} = 'pm' AND {hours} < 12": f"{hours} + 12",
    }
    is_clock = f"{hours} < 24 AND {minutes} < 60 AND {seconds} < 60 AND {offset} IS NOT NULL"
    clock = f"3600 * {when(by_half, hours)} + 60 * {minutes} + {seconds}"
    return query.let(when({is_clock: clock})), offset
