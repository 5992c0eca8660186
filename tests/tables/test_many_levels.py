"""Among many levels, one look rules out merges. It must agree with a look at each level."""

import numpy as np
import pytest

from lrcore.tables import levels

PLAIN = [f"Shop {number}" for number in range(150)]


@pytest.mark.parametrize(
    ("others", "are_apart"),
    [
        (["", "Köln", "AB12"], True),
        (["shop 7"], False),
        (["Rome "], False),
        ([" Rome"], False),
        (["New  York"], False),
        (["Ko\u0308ln"], False),
        (["ＲＯＭＥ", "Rome"], False),
        (["2", "2.0"], False),
        (["", " "], False),
    ],
)
def test_the_quick_look_changes_no_level(others, are_apart, monkeypatch):
    for labels in ([*others, *PLAIN], [*PLAIN, *others]):
        given = levels.Levels(np.arange(len(labels)), labels)
        assert levels._are_plainly_apart(labels) == are_apart
        quick = levels.merged(given)
        with monkeypatch.context() as patch:
            patch.setattr(levels, "_are_plainly_apart", lambda _: False)
            slow = levels.merged(given)
        assert (quick.labels, quick.aliases) == (slow.labels, slow.aliases)
        assert (slow.labels == labels) == are_apart
