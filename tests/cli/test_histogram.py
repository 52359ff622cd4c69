"""histogram: buckets, and numbers from text."""

import sys
from pathlib import Path

import numpy as np
import pytest

from support.arrays import (
    LIMITS,
    Written,
    assert_histogram_of,
    buckets,
    noise,
    refusal,
    steps,
    tensorflow_buckets,
)

LARGEST = sys.float_info.max
ODD = {
    "constant": [3.0] * 9,
    "one": [-2.0],
    "zeros": [0.0, -0.0],
    "huge": [-1e300, 1, 1e300],
    "largest": [-LARGEST, LARGEST],
    "tiny": [5e-324, 1e-320],
    "close": [1, np.nextafter(1, 2)],
    "holes": [np.nan, 1, np.inf, 2, -np.inf],
}


def histogram_of(tfev, values, *options):
    np.save("x.npy", values)
    return Written(tfev, "histogram", "x.npy", *options).histograms["x"]


class TestBuckets:
    def test_known_values_from_tensorflow(self, tfev):
        histogram = histogram_of(tfev, [0, 1, 1, -2])
        assert (histogram.min, histogram.max, histogram.num, histogram.sum) == (-2, 1, 4, 0)
        assert histogram.sum_squares == 6
        assert buckets(histogram) == [
            (-2.1628190051144287, 0),
            (-1.9661990955585713, 1),
            (0, 0),
            (1e-12, 1),
            (0.917246389039776, 0),
            (1.0089710279437536, 2),
            (LARGEST, 0),
        ]

    @pytest.mark.parametrize("towards", [-np.inf, None, np.inf])
    def test_at_and_beside_every_limit(self, tfev, towards):
        values = LIMITS[1:-1] if towards is None else np.nextafter(LIMITS[1:-1], towards)
        assert_histogram_of(histogram_of(tfev, values), values)

    def test_every_magnitude(self, tfev):
        values = noise(50_000) * 10 ** np.random.default_rng(1).uniform(-15, 22, 50_000)
        assert_histogram_of(histogram_of(tfev, values), values)

    @pytest.mark.parametrize("count", [1, 7, 30, 1000])
    @pytest.mark.parametrize("values", [noise(9000).astype("f8"), np.arange(211) / 10], ids=["noise", "ties"])
    def test_equal_ones_are_numpys(self, tfev, values, count):
        counts, edges = np.histogram(values, count)
        histogram = histogram_of(tfev, values, "--buckets", count)
        assert (histogram.min, buckets(histogram)) == (edges[0], list(zip(edges[1:], counts)))

    @pytest.mark.parametrize(
        ("values", "expected"),
        [
            ([0, 0.5, 1, 5], [(1, 2), (2, 1), (5, 1)]),
            ([-3, 0.5, 9], [(0, 1), (1, 1), (2, 0), (5, 0), (9, 1)]),
            ([1.5], [(2, 1)]),
        ],
    )
    def test_given_edges_lose_no_value(self, tfev, values, expected):
        assert buckets(histogram_of(tfev, values, "--buckets=0,1,2,5")) == expected

    @pytest.mark.parametrize("rule", ["0", "-3", "1.5", "2,1", "1,1", "0,inf", "auto", "1000000"])
    def test_wrong_rule(self, tfev, rule):
        assert "--buckets" in refusal(tfev, "histogram", "-", f"--buckets={rule}", status=2)


class TestNotFinite:
    def test_left_out_and_counted(self, tfev):
        written = Written(tfev, "histogram", "-", stdin="1 nan 2 inf -inf")
        assert_histogram_of(written.histograms["stdin"], [1, 2])
        assert "3 NaN or infinite values left out" in written.err

    def test_a_file_with_nothing_else_gives_no_point_but_uses_its_step(self, tfev):
        for name, value in zip("abc", [1, np.nan, 2]):
            np.savez(name, x=[value])
        written = Written(tfev, "histogram", "a.npz", "b.npz", "c.npz", "--step=10")
        assert written.steps == {"x": [10, 12]}
        assert "none to write" in written.err


class TestText:
    @pytest.mark.parametrize(
        ("text", "options", "expected"),
        [
            ("1\n2.5\n-3e2\n", "", {"stdin": [1, 2.5, -300]}),
            ("1 2\t3\r\n\r\n# more\r\n4  # last", "--name=x", {"x": [1, 2, 3, 4]}),
            ("1\n-\nNA\n2\n", "", {"stdin": [1, 2]}),
            ("1\noops\n2 3\n", "--skip-bad", {"stdin": [1, 2, 3]}),
            ("1\n\N{MINUS SIGN}2\n", "", {"stdin": [1, -2]}),
            ("1,2,3\n", "", {"stdin": [1, 2, 3]}),
            ("1,2\n3,4\n", "--name=x", {"x": [1, 2, 3, 4]}),
            ("1 2\n3 4\n", "--columns=a,b", {"a": [1, 3], "b": [2, 4]}),
            ("1.234\n2.500\n", "--decimal=comma", {"stdin": [1234, 2500]}),
            ("2024\n1\n2\n", "--header=1", {"2024": [1, 2]}),
            ("a,host,b\n1,x,2\n3,y,\n", "", {"a": [1, 3], "b": [2]}),
            ("a;b\n1,5;2\n2,25;4\n", "--key=a --name=x", {"x": [1.5, 2.25]}),
            ("step,a\n0,5\n1,6\n", "", {"a": [5, 6]}),
            ("[1, 2, [3, null, NaN]]", "", {"stdin": [1, 2, 3]}),
            ('{"fc": {"W": [[1, 2], [3, 4]]}, "b": [5], "unit": "m"}', "", {"fc/W": [1, 2, 3, 4], "b": [5]}),
            ('[{"a": 1, "b": 2}, {"a": 3}]', "", {"a": [1, 3], "b": [2]}),
            ('{"a": 1}\n{"a": 3}\n', "", {"a": [1, 3]}),
        ],
    )
    def test_forms(self, tfev, text, options, expected):
        written = Written(tfev, "histogram", "-", *options.split(), stdin=text)
        assert written.steps == {tag: [0] for tag in expected}
        for tag, values in expected.items():
            assert_histogram_of(written.histograms[tag], values)

    def test_a_long_pipe(self, tfev):
        written = Written(tfev, "histogram", "-", "--name=n", stdin="".join(f"{n}\n" for n in range(50_000)))
        assert_histogram_of(written.histograms["n"], range(50_000))

    def test_a_column_called_value_can_be_picked(self, tfev):
        Path("delay.csv").write_text("value,size\n1,2\n")
        assert Written(tfev, "histogram", "delay.csv", "--key=value").tags == {"delay"}

    def test_a_first_line_that_is_no_number_does_not_vanish_silently(self, tfev):
        written = Written(tfev, "histogram", "-", "--name=x", stdin="5?\n1\n2\n")
        assert '"5?" is taken as the header' in written.err

    def test_no_input_is_no_error(self, tfev):
        written = Written(tfev, "histogram", "-", "--name=latency")
        assert written.points == []
        assert "nothing to write" in written.err

    @pytest.mark.parametrize(
        ("text", "words"),
        [
            ("1\n2\nslow\n", 'stdin: line 3: "slow" is not a number'),
            ("a,b\n1,2\n3,4\n5,slow\n", 'stdin: line 4, column "b"'),
            ('{"w": [1, "x"]}', 'stdin: array "w": element 1, "x", is not a number'),
            ("host\nalpha\n", "no column of numbers"),
        ],
    )
    def test_bad_input(self, tfev, text, words):
        assert words in refusal(tfev, "histogram", "-", stdin=text)


class TestStepColumn:
    @pytest.mark.parametrize(
        "text",
        [
            "day,x\n7,1\n2,5\n7,3\n2,-1\n9,4\n",
            '{"day": [7, 2, 7, 2, 9], "x": [1, 5, 3, -1, 4]}',
            "day,tag,value\n7,x,1\n2,x,5\n7,x,3\n2,x,-1\n9,x,4\n",
        ],
    )
    def test_groups_the_rows(self, tfev, text):
        written = Written(tfev, "histogram", "-", "--step-col=day", stdin=text)
        assert written.steps == {"x": [2, 7, 9]}
        for point, values in zip(written.points, [[5, -1], [1, 3], [4]]):
            assert_histogram_of(point.value.histo, values)

    def test_new_only(self, tfev):
        command = ["histogram", "-", "--step-col=day", "--new-only", "-o", "log"]
        tfev(*command, stdin="day,x\n1,1\n1,2\n")
        tfev(*command, stdin="day,x\n1,1\n1,2\n2,3\n")
        assert steps("log") == {"x": [1, 2]}

    def test_every_array_needs_a_row_for_each_step(self, tfev):
        np.savez("a.npz", t=[1, 2], x=noise(3, 2))
        assert "a row for each of the 2 steps" in refusal(tfev, "histogram", "a.npz", "--step-col=t")


class TestTensorBoard:
    def test_shows_the_counts(self, tfev, board):
        for step in (1, 2):
            np.savez(f"w-{step}.npz", w=noise(500, seed=step))
        tfev("histogram", "w-1.npz", "w-2.npz", "-o", "log")
        tfev("histogram", "w-1.npz", "w-2.npz", "-o", "log", "--buckets=12", "--prefix=equal/")

        shown = board("log").histograms()
        assert [step for step, _ in shown["w"]] == [step for step, _ in shown["equal/w"]] == [1, 2]
        for (step, usual), (_, equal) in zip(shown["w"], shown["equal/w"]):
            values = noise(500, seed=step).astype("f8")
            counts, edges = np.histogram(values, 12)
            np.testing.assert_allclose(equal, np.column_stack([edges[:-1], edges[1:], counts]), rtol=1e-6)

            # The readers differ in the empty buckets at the ends, and in where the last one ends.
            expected = np.array([bucket for bucket in tensorflow_buckets(values) if bucket[1]])
            filled = usual[usual[:, 2] > 0]
            np.testing.assert_array_equal(filled[:, 2], expected[:, 1])
            np.testing.assert_allclose(filled[:-1, 1], expected[:-1, 0], rtol=1e-6)

    def test_no_input_gives_an_edge_that_cannot_be_drawn(self, tfev, board):
        np.savez("odd.npz", **ODD)
        rules = ["tensorflow", "30", "-1e308,0,1e308"]
        for rule in rules:
            tfev("histogram", "odd.npz", "-o", "log", f"--buckets={rule}", f"--prefix={rule}/")

        shown = board("log").histograms()
        assert len(shown) == len(rules) * len(ODD)
        for tag, ((_, rows),) in shown.items():
            assert np.all(np.abs(rows) <= np.finfo("f4").max), tag
            assert rows[:, 2].sum() == np.isfinite(ODD[tag.partition("/")[2]]).sum(), tag
