"""What the preview of the encoding marks and leaves out."""

import re

from numpy.testing import assert_allclose

from tests.oracle import column
from tests.pages.driver import start
from tests.support import customers


def test_the_ones_of_indicators_are_marked_and_nothing_else():
    app = start(customers()).go("features")
    table = app.dataframe[1]
    styles = table.proto.arrow_data.styler.styles
    rules = [rule for rule in styles.split("}") if "background" in rule]
    marked = {(int(r), int(c)) for r, c in re.findall(r"row(\d+)_col(\d+)", "".join(rules))}
    ones = table.value.reset_index(drop=True).set_axis(range(table.value.shape[1]), axis=1).stack()
    assert marked == set(ones.index[ones == 1])


def test_a_term_that_passes_the_last_column_is_cut_there():
    frame = customers(1200).assign(
        shop=lambda frame: "s" + (frame.index % 115).astype(str),
        street=lambda frame: "t" + (frame.index % 9).astype(str),
    )
    app = start(frame).configure(target="y", features=["shop", "street"]).go("features")
    encoded = app.dataframe[1].value
    assert list(encoded)[-5:] == [f"street=t{n}" for n in range(5)]
    assert_allclose(encoded.T, [column(frame[:8], term) for term in encoded])
