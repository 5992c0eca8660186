"""Dates and times: recognising them however they are spelled, and reading them on request."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.phrases import quote

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]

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
_REWRITES = [
    (r"[年月]", "-"),
    (r"日|(?<=\d\.) (?=\d)| [ECMP][SD]T$| CES?T$| BST$", ""),
    (r"^(\d\d?:)", r"1970-01-01 \1"),
    (r"^([A-Za-z]{3,9})[- ](\d\d)$", r"1 \1 \2"),  # a spreadsheet's Nov-23
    (r"^(\d\d?[- ][A-Za-z]{3,9})$", r"\1 2000"),
]
_DAY_AND_CLOCK = (
    r"^(?P<day>[^:]*[^:T ,])[Tt ,]+(?P<clock>\d\d?:\d\d)"
    r"(?::(?P<seconds>[0-5]\d(?:[.,]\d+)?))?(?P<zone>[^:.,\d].*|)$"
)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?\d")


def proven_day_first(name: str, texts: pa.Array) -> bool | None:
    """Whether 03/04/2024 is in April, from the dates in its column that can be read one way."""
    return _proven(name, _days_and_months(texts))


def _proven(name: str, parts: list[re.Match[str]]) -> bool | None:
    days_first = any(int(match[1]) > 12 for match in parts)
    months_first = any(int(match[3]) > 12 for match in parts)
    if days_first and months_first:
        raise InputError(f"{quote(name)} has some dates day first and some month first. Use one.")
    return days_first if days_first or months_first else None


def decide_day_first(name: str, texts: pa.Array, otherwise: bool | None) -> bool:
    parts = _days_and_months(texts)
    for answer in (_proven(name, parts), otherwise):
        if answer is not None:
            return answer
    for match in parts:
        if int(match[1]) != int(match[3]) and match[2] != ".":
            raise InputError(
                f"In {quote(name)}, {quote(match.string)} could be day first or month first. "
                "Say which under “How the file was read”, or with read_table's day_first."
            )
    return True  # dates with points are day first wherever they are written


def _days_and_months(texts: pa.Array) -> list[re.Match[str]]:
    """From one text of each day, since its moments all start alike."""
    starts = pc.utf8_slice_codeunits(texts, 0, len("31. 12. 2"))
    one_each = texts.take(pc.index_in(starts.unique(), starts)).to_pylist()
    return [match for text in one_each if (match := _DAY_AND_MONTH.match(text))]


def parse(texts: pa.Array, day_first: bool, local: bool) -> Floats:
    """Days since 1970, and NaN for what is no date: in UTC, or else by the `local` clock.

    Moments hardly repeat, but their days and minutes do, so those are read apart.
    """
    texts = texts.cast(pa.string())
    day, clock, seconds, zone = pc.extract_regex(texts, _DAY_AND_CLOCK).flatten()
    seconds = pc.binary_join_element_wise("0", pc.replace_substring(seconds, ",", "."), "")
    days = seconds.cast(pa.float64()).fill_null(0).to_numpy() / 86_400
    minutes = pc.binary_join_element_wise("1970-01-01 ", clock, zone, "").fill_null("1970-01-01")
    for part in (minutes, pc.coalesce(day, texts)):
        encoded = part.dictionary_encode()
        days += _parse_each(encoded.dictionary.to_pylist(), day_first, local)[encoded.indices]
    return days


def _parse_each(texts: list[str], day_first: bool, local: bool) -> Floats:
    series = pd.Series([text if DATE.fullmatch(text) else None for text in texts], dtype=object)
    without_zone = (r"(:\d\d(?:[.,]\d+)?) ?[-+]\d\d(:?\d\d)?$", r"\1")
    for pattern, replacement in [*_REWRITES, without_zone] if local else _REWRITES:
        series = series.str.replace(pattern, replacement, regex=True)
    days = to_days(pd.to_datetime(series, format="ISO8601", errors="coerce", utc=True))
    year_first = series.str.match(r"\d{4}").to_numpy(bool, na_value=False)
    for rows, swap in ((year_first, False), (~year_first, day_first)):
        rows = rows & np.isnan(days)
        moments = pd.to_datetime(
            series[rows], format="mixed", dayfirst=swap, errors="coerce", utc=True
        )
        days[rows] = to_days(moments)
    return days


def to_days(moments: pd.Series) -> Floats:
    """By the moments' own clock."""
    return np.array(
        (moments.dt.tz_localize(None).to_numpy("M8[us]") - np.datetime64(0, "s"))
        / np.timedelta64(1, "D")
    )


def from_days(days: Floats) -> pd.DatetimeIndex:
    return pd.to_datetime(np.round(days * 86_400_000), unit="ms")
