import json

import numpy as np
import pytest
from samples import LINE, scene

from baxter_push.errors import InputError
from baxter_push.task.generation import SceneSettings, draw_scenes
from baxter_push.task.scene import object_of, obstacle_positions, obstacles_of, target_of, xy
from baxter_push.task.scene_files import read_scenes, scene_to_json, write_scenes
from baxter_push.task.solvability import solvable


def test_drawn_scenes_follow_the_ranges(task, rng):
    scenes = draw_scenes(500, task, SceneSettings(obstacles=(4, 4)), rng)
    cube = xy(object_of(scenes))
    target = xy(target_of(scenes))
    obstacles = obstacle_positions(scenes).reshape(500, 4, 2)
    for points, low, high in (
        (cube, (-0.07, 0.09), (0.07, 0.12)),
        (target, (-0.08, 0.38), (0.08, 0.42)),
        (obstacles[:, 1], (-0.13, 0.2), (0.13, 0.31)),
    ):
        assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([*low, *high], abs=0.003)
    way, first = (target - cube) @ (1, 1j), (obstacles[:, 0] - cube) @ (1, 1j)
    assert np.abs((first / way).imag * np.abs(way)).max() <= 0.03
    assert (np.linalg.norm(obstacles[:, :, None] - obstacles[:, None], axis=-1) + np.eye(4)).min() >= 0.057
    assert solvable(scenes, task).all()


@pytest.mark.parametrize("count", range(9))
def test_zero_to_eight_obstacles(task, rng, count):
    scenes = draw_scenes(3, task, SceneSettings(obstacles=(count, count)), rng)
    assert [len(obstacles_of(one)) for one in scenes] == [count] * 3


def test_impossible_ranges_are_refused(task, rng):
    with pytest.raises(InputError, match="cannot draw"):
        draw_scenes(5, task, SceneSettings(obstacles=(4, 4), obstacle_x=(0, 0), obstacle_y=(0.2, 0.2)), rng)


@pytest.mark.parametrize(("opening", "passable"), [(0.086, True), (0.078, False)])
def test_a_gap_must_pass_the_fork_and_its_margin(task, opening, passable):
    walls = [{"pose": [side * (0.1 + opening / 2), 0.25, 0], "size": [0.2, 0.02]} for side in (-1, 1)]
    assert solvable(scene(obstacles=walls), task)[0] == passable


def test_a_way_that_needs_going_backwards_does_not_count(task):
    cup = [
        {"pose": [0, 0.17, 0], "size": [0.14, 0.01]},
        *({"pose": [x, 0.12, 0], "size": [0.01, 0.09]} for x in (-0.065, 0.065)),
    ]
    assert solvable(scene(obstacles=cup[:2]), task)[0] and not solvable(scene(obstacles=cup), task)[0]


def test_files_round_trip_however_they_are_saved(task, rng, tmp_path):
    scenes = draw_scenes(30, task, SceneSettings(obstacles=(0, 4), long_share=0.3, round_share=0.3, distractors=1), rng)
    write_scenes(path := tmp_path / "scenes.jsonl", scenes)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert list(map(scene_to_json, read_scenes(path, task))) == list(map(scene_to_json, scenes))


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"target": [0, 40]}, "cm or mm"),
        ({"tool": [2, 3]}, "metres"),
        ({"object": [0, float("nan"), 0]}, "finite"),
        ({"object": [0, 0.1, 45]}, "radians"),
        ({"obstacles": [[0.02, 0.11, 0]]}, "overlap"),
        ({"obstacles": [[0, 0.2, 0]] * 9}, "at most 8"),
        ({"obstacle": []}, "did you mean 'obstacles'"),
        ({"target": [0]}, "target"),
    ],
)
def test_bad_lines_are_named(task, tmp_path, change, told):
    (path := tmp_path / "scenes.jsonl").write_text(f"{json.dumps(LINE)}\n\n{json.dumps({**LINE, **change})}")
    with pytest.raises(InputError, match=f"line 3.*{told}"):
        read_scenes(path, task)


@pytest.mark.parametrize(
    ("ranges", "told"),
    [
        ({"target_y": (0.1, 0.12)}, "target_y must lie beyond"),
        ({"target_y": (0.4, 0.6)}, "target_y is not within task.surface_y"),
        ({"object_x": (-0.3, 0.3)}, "object_x is not within task.surface_x"),
        ({"tool_y": -0.1}, "tool_y is not within"),
        ({"tool_y": 0.2}, "never moves backwards"),
    ],
)
def test_impossible_ranges_are_named(task, rng, ranges, told):
    with pytest.raises(InputError, match=told):
        draw_scenes(1, task, SceneSettings(**ranges), rng)
