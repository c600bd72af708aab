import csv
import io
from xml.etree import ElementTree

import pytest

from baxter_push.evaluation.scores import Score
from baxter_push.plots import mean_and_spread, panels, plot_files, score_rows
from baxter_push.research.experiments.report import Findings, write_report


def drawn():
    figure, (axis,) = panels(1)
    mean_and_spread(axis, [10, 20], [[0.1, 0.5], [0.2, 0.9], [0.6, 0.7]], "both")
    axis.set(xlabel="steps")
    return figure, axis


def test_a_curve_is_the_mean_in_a_band_from_the_lowest_seed_to_the_highest():
    _, axis = drawn()
    (line,) = axis.lines
    (band,) = axis.collections
    assert line.get_ydata() == pytest.approx([0.3, 0.7])
    assert set(map(tuple, band.get_paths()[0].vertices)) == {(10, 0.1), (10, 0.6), (20, 0.5), (20, 0.9)}


def test_a_plot_comes_in_three_formats_with_its_data():
    files = plot_files("curves", drawn()[0], [{"steps": 10}, {"steps": 20, "arm": "a, b"}])
    assert files["curves.png"].startswith(b"\x89PNG")
    assert files["curves.pdf"].startswith(b"%PDF")
    assert "steps" in ElementTree.fromstring(files["curves.svg"]).itertext()
    rows = list(csv.DictReader(io.StringIO(files["curves.csv"].decode())))
    assert rows == [{"steps": "10", "arm": ""}, {"steps": "20", "arm": "a, b"}]


def test_the_same_plot_gives_the_same_files():
    assert plot_files("curves", drawn()[0], [{"steps": 10}]) == plot_files("curves", drawn()[0], [{"steps": 10}])


def test_each_bar_has_a_row_with_its_sample_size_and_interval():
    score = Score.of(["success"] * 8 + ["timeout"] * 2, [40] * 10)._asdict()
    assert score_rows("obstacles", [3], {"policy": [score]}) == [
        {"series": "policy", "obstacles": 3, "episodes": 10, "success_rate": 0.8, "low": 0.4902, "high": 0.9433}
    ]


def test_a_report_writes_every_format_and_shows_the_plot_once(tmp_path):
    files = plot_files("curves", drawn()[0], [{"steps": 10}])
    run = {"seed": 0, "seconds": 1, "hardware": "a core"}
    page = write_report(tmp_path, Findings("title", "method", [{"a": 1}], files), {"run": run}, "command")
    assert page.read_text().count("<img") == 1
    assert {name: (tmp_path / name).read_bytes() for name in files} == files
