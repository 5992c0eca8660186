"""Where a file's table starts: past any titles, at a header or at the first row of data."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from lrcore.errors import InputError
from lrcore.tables.head import Head, is_value
from lrcore.tables.options import Expectation, Reading
from lrcore.tables.sniffing import NOT_A_TABLE, Record

NO_ROWS = "The file has a header but no rows of data beneath it."

TOTAL = "a total"

_MOST_HEADER_ROWS = 4


@dataclass(frozen=True)
class Layout:
    names: list[str] | None  # as typed
    start: Record  # the header, if there is one
    first: Record  # the first row of data
    left_out: dict[str, list[int]]  # lines above that, by reason
    width: int  # the table's columns
    fields: int  # cells in a usual row: more than `width` where rows end in a separator


def find_layout(
    records: list[Record], delimiter: str, asked: Reading, expected: Expectation
) -> Layout:
    filled = [record for record in records if record.extent]
    if not filled:
        below = "" if asked.skip_rows is None else " below the skipped lines"
        raise InputError(f"The file is empty{below}. It needs a row for each case.")
    if asked.header is not False:
        filled = _with_row_names(filled, delimiter)
    head = Head(filled, expected)
    start = head.start() if asked.skip_rows is None else 0
    has_header = head.is_header(start) if asked.header is None else asked.header
    titles = [record for record in filled[:start] if not record.cells[0].startswith("sep=")]
    left_out = {"a title above the table": [record.line for record in titles]}
    body, names = start, None
    if has_header:
        body += 1
        while body < start + _MOST_HEADER_ROWS and head.continues_header(body, body > start + 1):
            reason = "a row of units" if head.is_units(body) else "more of the header"
            left_out.setdefault(reason, []).append(filled[body].line)
            body += 1
        names = filled[start].cells
        if body > start + 1:
            names = _joined(names, filled[start + 1].cells)
        if head.is_labelled_beyond(body, len(names)):
            left_out[TOTAL] = [filled[body].line]
            body += 1
    rows = filled[body:]
    if not rows:
        raise InputError(NO_ROWS)

    ((fields, usual_rows),) = Counter(len(record.cells) for record in rows).most_common(1)
    is_ragged = len(rows) - usual_rows >= 3 and (fields == 1 or usual_rows < 0.7 * len(rows))
    extents = [record.extent for record in rows]
    if names:
        # An unnamed last column is real only if it holds more than a stray value.
        named = filled[start]._replace(cells=names).extent
        beyond = sum(extent > named for extent in extents)
        width = min(len(names), max(extents)) if 10 * beyond > len(rows) else named
        fields = max(fields, len(names))
    else:
        width = fields if fields in expected.widths else min(fields, max(extents))
    if is_ragged and not asked.delimiter and (max(extents) > width or delimiter == " "):
        raise InputError(f"{NOT_A_TABLE} If it is one, choose its delimiter.")
    if delimiter == " ":
        fields = width  # so that every row with spare spaces is odd, and is split again
    left_out = {reason: lines for reason, lines in left_out.items() if lines}
    first = rows[0]
    if names and expected.every_row:  # a blank row keeps its place
        first = next(record for record in records if record.number > filled[body - 1].number)
    return Layout(names and names[:width], filled[start], first, left_out, width, fields)


def _with_row_names(records: list[Record], delimiter: str) -> list[Record]:
    """R leaves out the name of a first column that names the rows.

    An unquoted comma in every row looks the same, so it takes R's quotes or its delimiters too.
    """
    at = next((at for at, record in enumerate(records) if not record.text.startswith("#")), 0)
    header, *rows = records[at:]
    # One quoted cell may as well be a title, unless the rows' names are quoted too.
    quoted = [header] if len(header.cells) > 1 else [header, *rows]
    as_r_writes = all(each.text.startswith('"') for each in quoted) or delimiter.isspace()
    one_short = {len(row.cells) for row in rows} == {len(header.cells) + 1}
    if not (as_r_writes and one_short and any(row.cells[-1].strip() for row in rows)):
        return records
    if len({row.cells[0] for row in rows}) < len(rows) or any(map(is_value, header.cells)):
        return records
    return [*records[:at], header._replace(cells=["row names", *header.cells]), *rows]


def _joined(names: list[str], below: list[str]) -> list[str]:
    """Where a name spans several columns, by blanks or repeats, the row below tells them apart."""
    parts = list(zip_longest(map(str.strip, names), map(str.strip, below), fillvalue=""))
    groups: list[str] = []
    for name, part in parts:
        spans_from_left = part and groups and parts[len(groups) - 1][1]
        groups.append(name or (groups[-1] if spans_from_left else ""))
    sizes = Counter(groups)
    return [
        ": ".join(filter(None, (group, part))) if sizes[group] > 1 or not group else group
        for group, (_, part) in zip(groups, parts, strict=True)
    ]
