"""Each rule that sets a number apart from its column, on both sides of its limit."""

import numpy as np
import pytest

from lrcore.tables.outliers import false_zeros, far_values, missing_codes

EVEN = np.arange(100.0, 201)  # no tail
SCALE = np.tile([1.0, 2, 3, 4, 5], 20)
# Each step out is as a power law foretells it, so that the surprise of a value can be worked out.
TAIL = np.concatenate([np.arange(21) / 100, np.exp(np.arange(20) / 3.8)])


@pytest.mark.parametrize(
    ("rest", "planted", "are_codes"),
    [
        (SCALE, [9, 9], True),
        (SCALE, [9], False),
        (SCALE + 1, [9, 9], True),
        (SCALE + 2, [9, 9], False),
        ([1, 2, 4, 5] * 20, [9, 9], False),
        ([*[1, 2] * 48, 3], [9, 9], True),
        ([*[1, 2] * 49, 3], [9, 9], False),  # the scale thins out
        ([5] * 50, [99], False),
        (np.arange(11) * 3, [99], True),
        (np.arange(11) * 3 + 9, [99], False),
        ([19, 29, 31, 32], [999], True),
        ([19, 29, 39, 32], [999], False),
        (EVEN * 4 + 84, [999, 999], True),
        (EVEN * 4 + 88, [999, 999], False),
        (EVEN * 2 + 218, [999], True),
        (EVEN * 2 + 220, [999], False),
        (EVEN * 4, [-9] * 3, True),
        (np.arange(0, 400, 4), [-9] * 3, True),
        (np.arange(0, 400, 4), [-9] * 2, False),
        (np.arange(0, 400, 4), [-99], True),
        (np.arange(-4, 400, 4), [-99], False),
        (SCALE, [96, 97, 98, 99], True),
    ],
    ids=lambda value: "" if np.ndim(value) else str(value),
)
def test_codes_for_missing(rest, planted, are_codes):
    values = np.array([*rest, *planted], float)
    assert missing_codes(values) == (sorted(set(planted)) if are_codes else [])


@pytest.mark.parametrize(("surprise", "is_far"), [(7.8, False), (8.2, True)])
def test_a_value_beyond_a_tail_is_far_at_eight_times_the_step_foretold(surprise, is_far):
    logs = np.log(TAIL[-20:] - TAIL[2])
    value = TAIL[2] + np.exp(logs[-1] + surprise * np.mean(logs[1:] - logs[0]))
    assert far_values(np.array([*TAIL, value])).tolist() == [False] * len(TAIL) + [is_far]


@pytest.mark.parametrize(("surprise", "is_code"), [(4.8, False), (5.2, True)])
def test_nines_beyond_a_tail_are_a_code_at_five_times_the_step_foretold(surprise, is_code):
    logs = np.log(TAIL[-20:] - TAIL[2])
    value = TAIL[2] + np.exp(logs[-1] + surprise * np.mean(logs[1:] - logs[0]))
    assert missing_codes(np.array([*TAIL * 9999 / value, 9999])) == ([9999] if is_code else [])


@pytest.mark.parametrize(
    ("rest", "planted", "are_far"),
    [
        (EVEN, [438], True),
        (EVEN, [437], False),
        (EVEN, [-138], True),
        (EVEN, [-137], False),
        (EVEN, [1000] * 25, True),
        (EVEN, [1000] * 26, False),
        (EVEN, [1000, 1001, 1002, 1003, 1004], True),
        (EVEN, [1000, 1001, 1002, 1003, 1004, 1004], False),
        (np.tile(EVEN, 3), [1000, 1001, 1002, 1003, 1004, 1005], False),
        (EVEN[:50], [300], True),
        (EVEN[:49], [300], False),
        (EVEN[:19], [1e12], True),
        (EVEN[:18], [1e12], False),
        (SCALE, [50], True),
        (SCALE[SCALE < 5], [50], False),
        ([*[119] * 99, *EVEN[:50]], [300], True),  # reaching 30 above its median, and 19 below
        ([*[118] * 99, *EVEN[:50]], [300], False),
    ],
    ids=lambda value: "" if np.ndim(value) else str(value),
)
def test_far_values(rest, planted, are_far):
    values = np.array([*rest, *planted], float)
    assert values[far_values(values)].tolist() == (planted if are_far else [])


@pytest.mark.parametrize(
    ("rest", "planted", "are_false"),
    [
        (EVEN, [0, 0, -1], True),
        (EVEN, [0, 0], False),
        (EVEN, [0, 0, -2], False),
        (EVEN, [0] * 43, True),
        (EVEN, [0] * 44, False),
        (EVEN[:20], [0] * 3, True),
        (EVEN[:19], [0] * 3, False),
        (EVEN - 34, [0] * 3, True),
        (EVEN - 36, [0] * 3, False),
        ([38, *EVEN], [0] * 3, True),
        ([37, *EVEN], [0] * 3, False),
        ([0.5, *EVEN], [0] * 3, False),
    ],
    ids=lambda value: "" if np.ndim(value) else str(value),
)
def test_false_zeros(rest, planted, are_false):
    values = np.array([*rest, *planted], float)
    assert values[false_zeros(values)].tolist() == (planted if are_false else [])
