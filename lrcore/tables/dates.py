"""Dates and times: recognising them however they are spelled, and reading them on request."""

import re

import numpy as np
import pandas as pd

from lrcore.arrays import Floats
from lrcore.errors import InputError
from lrcore.phrases import quote

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|gmt|[-+]\d\d(:?\d\d)?))?"
_DAY = "|".join(
    [
        r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
        r"(19|20)\d\d[-/](0[1-9]|1[0-2])",
        r"\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d\d)",
        rf"(\d{{1,2}}(st|nd|rd|th|\.)?[- /]?)?{_MONTH}[- /,]*(\d{{4}}|\d\d)",
        rf"{_MONTH} \d{{1,2}}(st|nd|rd|th)?,? \d{{4}}",
        r"\d{4}年\d{1,2}月\d{1,2}日",
    ]
)
DATE = re.compile(
    rf"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({_DAY})([t ,]+{_TIME})?|{_TIME}", re.I
)
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.])(\d{1,2})[-/.]\d")


def proven_day_first(name: str, texts: list[str]) -> bool | None:
    """Whether 03/04/2024 is in April, from the dates in its column that can be read one way."""
    parts = [match for text in texts if (match := _DAY_AND_MONTH.match(text))]
    days_first = any(int(match[1]) > 12 for match in parts)
    months_first = any(int(match[3]) > 12 for match in parts)
    if days_first and months_first:
        raise InputError(f"{quote(name)} has some dates day first and some month first. Use one.")
    return days_first if days_first or months_first else None


def decide_day_first(name: str, texts: list[str], otherwise: bool | None) -> bool:
    for answer in (proven_day_first(name, texts), otherwise):
        if answer is not None:
            return answer
    for text in texts:
        match = _DAY_AND_MONTH.match(text)
        if match and int(match[1]) != int(match[3]) and match[2] != ".":
            raise InputError(
                f"In {quote(name)}, {quote(text)} could be day first or month first. Say which "
                "under “How the file was read”, or with read_table's day_first."
            )
    return True  # dates with points are day first wherever they are written


def parse(texts: list[str], day_first: bool) -> Floats:
    """Days since 1970 in UTC, and NaN for what is no date."""
    series = pd.Series([text if DATE.fullmatch(text) else None for text in texts], dtype="str")
    series = series.str.replace("[年月]", "-", regex=True).str.replace("日", "")
    series = series.str.replace(r"^(\d\d?:)", r"1970-01-01 \1", regex=True)
    days = to_days(pd.to_datetime(series, format="ISO8601", errors="coerce", utc=True))
    year_first = series.str.match(r"\d{4}").to_numpy(bool)
    for rows, swap in ((year_first, False), (~year_first, day_first)):
        rows = rows & np.isnan(days)
        moments = pd.to_datetime(
            series[rows], format="mixed", dayfirst=swap, errors="coerce", utc=True
        )
        days[rows] = to_days(moments)
    return days


def to_days(moments: pd.Series) -> Floats:
    utc = moments.dt.tz_convert(None)
    return np.array((utc.to_numpy("M8[us]") - np.datetime64(0, "s")) / np.timedelta64(1, "D"))


def from_days(days: Floats) -> pd.DatetimeIndex:
    return pd.to_datetime(np.round(days * 86_400_000), unit="ms")
