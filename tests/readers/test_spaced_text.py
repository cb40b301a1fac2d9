"""Text files of instruments and scripts, whose columns are parted by spaces or lined up with tabs."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import trendlines as tl

VALUES = np.array([[0, 1.2, 4], [1, 2.3, 5], [2, 3.1, 7], [3, 4.4, 8]])
BODY = "\n0 1.2 4\n1 2.3 5\n2 3.1 7\n3 4.4 8\n"


def values_of(table):
    return np.column_stack([field.column().values for field in table])


@pytest.mark.parametrize("delimiter", [" ", "\t", ","])
def test_numpys_header_names_its_own_columns(delimiter):
    text = io.StringIO()
    np.savetxt(text, VALUES, delimiter=delimiter, header=delimiter.join(["t", "V", "I"]))
    table = tl.read_table(io.StringIO(text.getvalue()))
    assert_array_equal(values_of([table["t"], table["V"], table["I"]]), VALUES)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("% t V I", ["t", "V", "I"]),
        ("# made on 2024-01-01 in 3 runs\n#t V I", ["t", "V", "I"]),
        ("# V I", ["#", "V", "I"]),
        ("Time (s) Voltage [V] Current / A", ["Time (s)", "Voltage [V]", "Current / A"]),
        ("t, s U, V I, A", ["t, s", "U, V", "I, A"]),
        ("Elapsed time  Cell voltage  Current", ["Elapsed time", "Cell voltage", "Current"]),
        ('"Elapsed time" "Cell voltage" "I"', ["Elapsed time", "Cell voltage", "I"]),
        ("t V I\n(s) (V) (A)", ["t", "V", "I"]),
        ("Elapsed time Voltage Current", ["Column A", "Column B", "Column C"]),
    ],
)
def test_a_name_is_never_moved_to_another_column(header, names):
    table = tl.read_table(io.StringIO(header + BODY))
    assert table.names == names
    assert_array_equal(values_of(table), VALUES)


@pytest.mark.parametrize("missing", [(0, 1), (2, 1), (3, 2), (2, 0)])
def test_a_value_that_is_left_out_leaves_the_others_in_their_columns(missing):
    frame = pd.DataFrame(VALUES, columns=["t", "Voltage", "I"], copy=True)
    frame.iloc[missing] = np.nan
    table = tl.read_table(io.StringIO(frame.to_string(index=False, na_rep="")))
    assert_array_equal(values_of(table), frame.to_numpy())


@pytest.mark.parametrize("header", ["t\t\tV\tI", "#\tt\tV\tI"])
def test_spare_tabs_move_no_name(header):
    table = tl.read_table(io.StringIO(header + BODY.replace(" ", "\t")))
    assert table.names == ["t", "V", "I"]
    assert_array_equal(values_of(table), VALUES)


def test_a_tab_that_ends_the_header_leaves_a_file_of_tabs():
    rows = [f"{row}\t{'' if row == 350 else 2 * row}\t{3 * row}" for row in range(400)]
    table = tl.read_table(io.StringIO("\n".join(["x\tA\tB\t", *rows])))
    assert_array_equal(values_of(table)[350], [350, np.nan, 1050])
    with pytest.raises(tl.TrendlinesError, match="decimal"):
        values_of(tl.read_table(io.StringIO("x\ty\t\n1\t1.250\n2\t1.500\n3\t12.500")))


def test_a_zero_after_the_comma_shows_a_column_of_decimals():
    assert values_of(tl.read_table(io.StringIO("12,5\n13,25\n15,05"))).ravel().tolist() == [12.5, 13.25, 15.05]
