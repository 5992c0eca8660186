"""The one way that users' text gets into Markdown: inside a code span, where nothing is markup."""

import re


def code(text: str) -> str:
    text = " ".join(text.split()) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def sentence(message: str) -> str:
    """One of lrcore's messages, in which users' text stands between “ and ”."""
    parts = re.split("“([^”]*)”", message)
    return "".join(
        code(part) if index % 2 else re.sub(r"([\\`*_\[\]<>#|~$:!&])", r"\\\1", part)
        for index, part in enumerate(parts)
    )
