"""Whole columns of dates: recognising them, and reading them by the definition in `moments`."""

import datetime
import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore import moments
from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.phrases import quote

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t(ember)?)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_ZONE = r" ?(z|utc|gmt|[ecmp][sd]t|ces?t|bst|[-+]\d\d(:?\d\d)?)"
_CLOCK = r"([01]?\d|2[0-3]):[0-5]\d(:\d\d([.,]\d+)?)?( ?[ap]m)?"
_NTH = r"\d{1,2}(st|nd|rd|th|\.)?"
_DAY = "|".join(
    [
        r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
        r"(19|20)\d\d[-/](0[1-9]|1[0-2])|(0?[1-9]|1[0-2])[-/](19|20)\d\d",
        r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(t\d{6}z?)?",
        r"\d{1,2}[-/]\d{1,2}[-/](\d{4}|\d\d)|\d{1,2}\. ?\d{1,2}\. ?\d{4}|\d\d\.\d\d\.\d\d",
        rf"({_NTH}[- /]?)?{_MONTH}[- /,]*(\d{{4}}|\d\d)|{_NTH}[- ]{_MONTH}",
        rf"{_MONTH}[- ]{_NTH}(,? |-)\d{{4}}|\d{{4}}[- ]{_MONTH}[- ]\d\d?",
        r"\d{1,2}\.? [^\W\d_]{3,10}\.? (19|20)\d\d",  # in another language
        r"\d{4}年\d{1,2}月\d{1,2}日",
    ]
)
_WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
DATE = re.compile(
    rf"({_WEEKDAY})?({_DAY})([t ,]+{_CLOCK}({_ZONE})?)?|(?=\d\d|.*m$|.*:.*:){_CLOCK}({_ZONE})?",
    re.I,
)
_SECONDS = r"(?s)^(?P<minute>\d+:\d\d:)(?P<second>[0-5]\d(?:[.,]\d+)?)(?P<rest>[^\d:.,].*|)$"
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?\d")


def _proven(name: str, parts: list[re.Match[str]]) -> bool | None:
    """Whether 03/04/2024 is in April, from the dates in its column that can be read one way."""
    pairs = {(int(match[1]), int(match[3])) for match in parts}
    days_first = any(second <= 12 < first <= 31 for first, second in pairs)
    months_first = any(first <= 12 < second <= 31 for first, second in pairs)
    if days_first and months_first:
        raise InputError(f"{quote(name)} has some dates day first and some month first. Use one.")
    return days_first if days_first or months_first else None


def decide_day_first(name: str, texts: pa.Array, otherwise: bool | None) -> bool | None:
    """None if no date there needs it decided."""
    parts = _days_and_months(texts)
    for answer in (_proven(name, parts), otherwise):
        if answer is not None:
            return answer
    for match in parts:
        if int(match[1]) != int(match[3]) and match[2] != ".":
            raise unclear_order(name, match.string)
    return None


def no_dates(column: str) -> InputError:
    return InputError(f"{quote(column)} holds no dates. Use it as a number or a category.")


def check_few_unread(column: str, share: float, example: str) -> None:
    if share > 0.1:
        raise InputError(
            f"{quote(column)} holds no dates that can be read: one is {quote(example)}. "
            "Write them as 2024-01-31, or use the column as a category."
        )


def unclear_order(column: str, example: str) -> InputError:
    return InputError(
        f"In {quote(column)}, {quote(example)} could be day first or month first. Say which: "
        "under “How the file was read”, with --day-first or --month-first, or with "
        "read_table's day_first."
    )


def _days_and_months(texts: pa.Array) -> list[re.Match[str]]:
    """From one text of each day, since its moments all start alike."""
    starts = pc.utf8_slice_codeunits(texts, 0, len("31. 12. 2"))
    one_each = texts.take(pc.index_in(starts.unique(), starts)).to_pylist()
    return [match for text in one_each if (match := _DAY_AND_MONTH.match(text))]


def parse(texts: pa.Array, day_first: bool | None, local: bool) -> Floats:
    """Days since 1970, and NaN for what is no date: in UTC, or else by the `local` clock."""
    seconds, offsets = read(texts, day_first, moments.FIRST_YEAR)
    return (seconds if local else seconds - offsets) / moments.DAY


def read(texts: pa.Array, day_first: bool | None, first_year: int) -> tuple[Floats, Floats]:
    """`moments.read_moment`, for many texts.

    Moments hardly repeat, but their days and minutes do, so those are read apart.
    """
    texts = pc.ascii_lower(texts.cast(pa.string()))
    for pattern, replacement in moments.COMPACT:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    day, clock = pc.extract_regex(texts, moments.PARTS).flatten()
    minute, second, rest = pc.extract_regex(clock, _SECONDS).flatten()
    seconds = pc.replace_substring(second, ",", ".").cast(pa.float64()).fill_null(0).to_numpy()

    minutes = pc.coalesce(pc.binary_join_element_wise(minute, "00", rest, ""), clock)
    minutes = minutes.dictionary_encode()
    clocks = np.array([moments.read_clock(text) for text in minutes.dictionary.to_pylist()], float)
    clocks = clocks.reshape(-1, 2)[minutes.indices]
    only_clock = pc.and_(pc.equal(day, ""), pc.not_equal(clock, ""))
    day = pc.if_else(only_clock, moments.EPOCH.isoformat(), day).dictionary_encode()
    days = [moments.read_day(text, day_first, first_year) for text in day.dictionary.to_pylist()]
    return np.array(days, float)[day.indices] * moments.DAY + clocks[:, 0] + seconds, clocks[:, 1]


def to_days(times: pd.Series) -> Floats:
    """By their own clock."""
    return np.array(
        (times.dt.tz_localize(None).to_numpy("M8[us]") - np.datetime64(0, "s"))
        / np.timedelta64(1, "D")
    )


def from_days(days: Floats) -> pd.DatetimeIndex:
    return pd.to_datetime(np.round(days * 86_400_000), unit="ms")


def label(day: float) -> str:
    """2024-01-31, with the time if it isn't midnight."""
    if not -719_162 <= day < 2_932_897:  # the years 1 to 9999
        return f"{day:.6g} days from 1970"
    time = np.datetime64(round(day * moments.DAY), "s")
    return str(time).replace("T", " ").removesuffix(" 00:00:00")


def zone_name(zone: datetime.tzinfo | None) -> str | None:
    """As `moments.time_zone` takes it."""
    if zone is None:
        return None
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    offset = zone.utcoffset(None)
    return None if offset is None else offset_name(offset.total_seconds())


def offset_name(seconds: float) -> str:
    hours, minutes = divmod(round(abs(seconds) / 60), 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"
