"""Dates and times, however they are spelled: a day, then perhaps a clock and a zone.

This is the definition. The reader applies it to whole columns, the SQL is written from it, and
exported Python modules embed this file, so it uses the standard library alone.
"""

import datetime
import math
import re
import zoneinfo

from lrcore.spelling import PLAIN_NUMBER, cell_text, is_blank

DAY = 86_400  # seconds
EPOCH = datetime.date(1970, 1, 1)
SERIAL_EPOCH = 25_569  # that day's number in a spreadsheet
LAST_SERIAL = 2_958_466  # the end of the year 9999
FIRST_YEAR = 1950  # of the hundred that two digits can stand for

_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
MONTHS = [name[:3] for name in _MONTHS.split()]
WEEKDAYS = [name[:3] for name in _WEEKDAYS.split()]

# A month's name leaves a mark in its place, and the other words that a day may hold just go.
MONTH_MARK = "@"
WORDS = {
    MONTH_MARK: f"{_MONTHS} Sept {' '.join(MONTHS)}".lower().split(),
    " ": f"{_WEEKDAYS} Tues Thurs {' '.join(WEEKDAYS)} st nd rd th".lower().split(),
}
GAPS = " -/.,t年月日"

# What a day's runs of digits are, by its shape: n is one or two digits and Y is four, after M if a
# month's name comes first or m if it comes later. a and b are the day and month, in some order.
RUN_SHAPES = {0: "", 1: "n", 2: "n", 4: "Y"}
LAYOUTS = {
    "Ynn": "ymd",
    "nnY": "aby",
    "nnn": "aby",
    "Yn": "ym",
    "nY": "my",
    "MnY": "dy",
    "Mnn": "dy",
    "MY": "y",
    "Mn": "y",
    "mnY": "dy",
    "mnn": "dy",
    "mYn": "yd",
    "mY": "y",
    "mn": "d",
}
YEAR_IF_NONE = "2000"

# No offset is read from a zone's name, since the same letters serve several.
_AMERICAN_ZONES = [f"{coast}{season}t" for coast in "ecmp" for season in "sd"]
ZONE_NAMES = ("", "z", "utc", "gmt", "bst", "cet", "cest", *_AMERICAN_ZONES)
_CLOCK = re.compile(r"(?s)([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9](?:[.,][0-9]*)?))?([^0-9:.,].*|)")
_AFTER_CLOCK = re.compile(rf"([ap]m)?(?:{'|'.join(ZONE_NAMES)}|([-+])([0-9]{{2}})([0-9]{{2}})?)")

# These rewrite 20240131T120000 with its marks, and part the day from the clock.
COMPACT = (
    (r"^([0-9]{8}t[0-9]{2})([0-9]{2})([0-9]{2})", r"\1:\2:\3"),
    (r"^([0-9]{4})([0-9]{2})([0-9]{2})([t ]|$)", r"\1-\2-\3\4"),
)
PARTS = r"(?s)^(?P<day>[^:]*?)(?P<clock>[0-9]*:.*|)$"


def read_day(text: str, day_first: bool | None, first_year: int) -> float:
    """Days since 1970, from lower-case text. NaN if it is no day, or could be either of two."""
    named = [number for number, name in enumerate(MONTHS, 1) if name.lower() in text]
    for mark, words in WORDS.items():
        text = re.sub("|".join(words), mark, text)
    runs = re.findall("[0-9]+", text)
    shape = "".join(RUN_SHAPES.get(len(run), "?") for run in runs)
    if named:
        shape = ("M" if text.lstrip(GAPS).startswith(MONTH_MARK) else "m") + shape
    is_fraction = len(shape) == 2 and not named and "." in text  # such as 2024.5
    if shape not in LAYOUTS or is_fraction or set(text) - set(f"{GAPS}{MONTH_MARK}0123456789"):
        return math.nan

    parts = dict(zip(LAYOUTS[shape], runs, strict=True))
    year = parts.get("y", YEAR_IF_NONE)
    month = named[0] if named else int(parts.get("m", 0))
    day = int(parts.get("d", 1))
    if "a" in parts:
        a, b = int(parts["a"]), int(parts["b"])
        if day_first is None and a != b and max(a, b) <= 12 and "." not in text:
            return math.nan
        # Dates with points are day first wherever they are written.
        day, month = (a, b) if (b <= 12 if day_first is None else day_first) else (b, a)
    try:
        full_year = {2: first_year + (int(year) - first_year) % 100, 4: int(year)}[len(year)]
        return (datetime.date(full_year, month, day) - EPOCH).days
    except (KeyError, ValueError):
        return math.nan


def read_clock(text: str) -> tuple[float, float]:
    """Seconds since midnight, which are NaN if it is no clock, and seconds ahead of UTC."""
    time = _CLOCK.fullmatch(text or "0:00")
    after = time and _AFTER_CLOCK.fullmatch(re.sub("[ :]", "", time[4]))
    if not time or not after or int(time[1]) > 23:
        return math.nan, 0
    hours, minutes, seconds, _ = time.groups("0")
    half, sign, zone_hours, zone_minutes = after.groups("0")
    hour = int(hours)
    if half != "0" and hour <= 12:
        hour = hour % 12 + (12 if half == "pm" else 0)
    offset = 3600 * int(zone_hours) + 60 * int(zone_minutes)
    clock = 3600 * hour + 60 * int(minutes) + float(seconds.replace(",", "."))
    return clock, -offset if sign == "-" else offset


def time_zone(zone: str) -> datetime.tzinfo:
    """From an offset such as +05:30, or a name such as Europe/Paris."""
    if zone.startswith(("+", "-")):
        return datetime.datetime.strptime(zone, "%z").tzinfo or datetime.timezone.utc  # noqa: UP017
    return zoneinfo.ZoneInfo(zone)


def read_moment(
    text: str, day_first: bool | None, first_year: int, serial: bool
) -> tuple[float, float]:
    """Seconds since 1970 by the clock as written, or NaN, and that clock's seconds ahead of UTC."""
    if serial and re.match(PLAIN_NUMBER, text):
        days = float(text)
        return (days - SERIAL_EPOCH) * DAY if 0 <= days < LAST_SERIAL else math.nan, 0
    text = text.lower()
    for pattern, replacement in COMPACT:
        text = re.sub(pattern, replacement, text)
    day, clock = re.findall(PARTS, text)[0]
    seconds, offset = read_clock(clock)
    days = 0 if clock and not day else read_day(day, day_first, first_year)
    return days * DAY + seconds, offset


def read_date(
    cell: object,
    kind: str,
    blanks: tuple[str, ...],
    day_first: bool | None,
    first_year: int,
    zone: str | None,
    serial: bool,
) -> float | str | None:
    """Days since 1970 in UTC, or None; or else the month or weekday by the clock as written."""
    if zone and isinstance(cell, datetime.datetime) and cell.tzinfo:
        cell = cell.astimezone(time_zone(zone))
    text = cell_text(cell)
    seconds, offset = read_moment(text, day_first, first_year, serial)
    codes = (read_moment(code, day_first, first_year, serial)[0] for code in blanks)
    if is_blank(text, blanks) or any(seconds == code for code in codes):
        return None if kind == "days" else ""
    if math.isnan(seconds):
        raise ValueError(f"{cell!r} is not a date as training had them")
    if kind == "days":
        return (seconds - offset) / DAY
    date = EPOCH + datetime.timedelta(days=seconds // DAY)
    return MONTHS[date.month - 1] if kind == "month" else WEEKDAYS[date.weekday()]
