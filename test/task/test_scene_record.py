"""Scenes with roles, colours, goals and a heading."""

import json
from pathlib import Path

import numpy as np
import pytest
from samples import rearranging_scene, scene, turned_scenes

from baxter_push import task as task_package
from baxter_push.errors import InputError
from baxter_push.policy.description import describe
from baxter_push.task.generation import SceneSettings, draw_scenes
from baxter_push.task.palette import PALETTE, BodyColour
from baxter_push.task.routes import Routes
from baxter_push.task.rules import Outcome, Rules, at_goals, judge, obstacles_moved
from baxter_push.task.scene import (
    SCENE,
    Role,
    add_bodies,
    add_goals,
    bodies_of,
    cube_body,
    distractors_of,
    new_scene,
    object_of,
    obstacle_positions,
    obstacles_of,
    place,
    solids_with_role,
    target_of,
    tool_poses,
    warp_scenes,
    xy,
)
from baxter_push.task.scene_files import scene_to_json
from baxter_push.task.shapes import obstacle_gaps, tightest_gaps
from baxter_push.task.solvability import solvable

CUBE = cube_body(0.0, 0.1, 0.0, 0.04)
STARTS = [(-0.1, 0.2, 0.0), (0.0, 0.3, 0.5), (0.1, 0.2, 1.0)]


def test_a_scene_is_small_and_has_no_unset_bytes():
    assert SCENE.itemsize == 412
    assert all(name for name, *_ in SCENE["bodies"].base.descr)


def test_a_colour_is_an_index_into_the_palette():
    wanted = [PALETTE.object, PALETTE.obstacle, PALETTE.distractor, PALETTE.purple_object, PALETTE.orange_object]
    assert [PALETTE[colour] for colour in BodyColour] == wanted


def test_the_fullest_scene_of_the_paper_fits():
    obstacles = [[0.1, 0.05 * i, 0] for i in range(8)]
    (full,) = scene(obstacles=obstacles, distractors=[[-0.1, 0.1, 0], [-0.1, 0.2, 0]])
    assert full["bodies"]["role"].tolist() == [Role.OBJECT] + [Role.OBSTACLE] * 8 + [Role.DISTRACTOR] * 2
    assert xy(distractors_of(full)) == pytest.approx(np.array([[-0.1, 0.1], [-0.1, 0.2]]))


@pytest.mark.parametrize("cubes", [1, 2, 3])
def test_the_scenes_of_rearranging_fit(cubes):
    path = Path(task_package.__file__).with_name("scenes") / f"rearrange-{cubes}.jsonl"
    line = json.loads(path.read_text().splitlines()[0])
    starts = np.array([each["pose"] for each in line["objects"]])
    goals = np.array([each["goal"] for each in line["objects"]])
    scenes = rearranging_scene(starts, goals, line["obstacles"], tool=(0, 0, 1.5))
    assert tool_poses(scenes).tolist() == [[0, 0, 1.5]]
    assert xy(solids_with_role(scenes[0], Role.OBJECT)) == pytest.approx(starts[:, :2])
    assert obstacle_positions(scenes) == pytest.approx(np.array(line["obstacles"])[:, :2])
    assert scenes["goals"]["yaw"][0, :cubes] == pytest.approx(goals[:, 2])
    assert not scenes["goals"]["marked"].any()


def test_writing_through_a_view_moves_a_body_and_keeps_its_role_and_colour():
    scenes = scene(obstacles=[[0.1, 0.2, 0], [0.1, 0.3, 0]], distractors=[[-0.1, 0.2, 0]])
    before = scenes["bodies"].copy()
    object_of(scenes)[:] = cube_body(0.01, 0.11, 0.0, 0.04)
    object_of(scenes[0])["yaw"] = 0.5
    obstacles_of(scenes[0])[1] = object_of(scenes[0])
    distractors_of(scenes[0])[:] = [cube_body(-0.05, 0.25, 0.0, 0.04)]
    place(target_of(scenes), (0.02, 0.35))
    assert json.loads(scene_to_json(scenes[0])) == {
        "tool": [0, 0.03],
        "object": [0.01, 0.11, 0.5],
        "target": [0.02, 0.35],
        "obstacles": [[0.1, 0.2, 0], [0.01, 0.11, 0.5]],
        "distractors": [[-0.05, 0.25, 0]],
    }
    assert (scenes["bodies"][["role", "colour"]] == before[["role", "colour"]]).all()


def test_a_new_scene_takes_tuples_or_records():
    given = scene(obstacles=[[0.1, 0.2, 0.3]])
    assert new_scene((0, 0.03), CUBE, (0, 0.4), [cube_body(0.1, 0.2, 0.3, 0.04)]) == given
    assert new_scene(xy(given["tool"]), object_of(given), xy(target_of(given)), obstacles_of(given[0])) == given
    assert new_scene((0, 0.03), object_of(given[0]), (0, 0.4)) == scene()


def test_warping_moves_every_position():
    scenes = rearranging_scene(STARTS, STARTS[::-1], [(0, 0.4, 0)], tool=(0, 0.1, 1))
    warped = warp_scenes(scenes, lambda points: points + np.array([0.01, 0.02]))
    assert tool_poses(warped)[0] == pytest.approx([0.01, 0.12, 1])
    assert xy(warped["goals"]) == pytest.approx(xy(scenes["goals"]) + np.array([0.01, 0.02]))
    assert obstacle_positions(warped)[0] == pytest.approx([0.01, 0.42])


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda scenes: add_bodies(scenes, Role.OBJECT, [CUBE]), "too late"),
        (lambda scenes: add_bodies(scenes, Role.OBSTACLE, [CUBE] * 8), "at most 8 obstacles"),
        (lambda scenes: add_bodies(scenes, Role.DISTRACTOR, [CUBE] * 2), "at most 11 bodies"),
        (lambda scenes: add_goals(scenes, 0, (0, 0)), "has a goal already"),
        (lambda scenes: add_goals(scenes, 3, (0, 0)), "only an object"),
    ],
)
def test_what_a_scene_cannot_hold_is_refused(change, told):
    scenes = rearranging_scene(STARTS, STARTS[:1], [(0, 0.4, 0)] * 7)
    before = scenes.copy()
    with pytest.raises(ValueError, match=told):
        change(scenes)
    assert scenes == before


@pytest.mark.parametrize(
    ("error", "met"),
    [
        ((0.019, 0, 0), True),
        ((0, 0.021, 0), False),
        ((0, 0, np.radians(-9)), True),
        ((0, 0, np.radians(11)), False),
        ((0, 0, np.radians(-279)), True),
        ((0, 0, np.radians(135)), False),
    ],
)
@pytest.mark.parametrize("cube", range(3))
def test_every_goal_is_judged_with_its_yaw_modulo_a_quarter_turn(task, cube, error, met):
    goals = np.array(STARTS)
    goals[cube] += error
    scenes = rearranging_scene(STARTS, goals)
    assert at_goals(scenes, Rules())[0] == met
    outcome = judge(scenes, np.array([False]), np.array([1]), task, Rules())[0]
    assert outcome == (Outcome.SUCCESS if met else Outcome.RUNNING)


def test_a_goal_follows_its_own_body_and_may_leave_the_yaw_free():
    scenes = rearranging_scene(STARTS, [])
    add_goals(scenes, 1, STARTS[1][:2])
    assert at_goals(scenes, Rules())[0]
    scenes["goals"]["body"][0, 0] = 2
    assert not at_goals(scenes, Rules())[0]


def test_only_obstacles_must_stay_where_they_are():
    start = rearranging_scene(STARTS, STARTS, [(0, 0.4, 0)])
    assert not obstacles_moved(start, rearranging_scene(STARTS[::-1], STARTS, [(0, 0.4, 0)]), Rules())[0]
    assert obstacles_moved(start, rearranging_scene(STARTS, STARTS, [(0, 0.41, 0)]), Rules())[0]


def test_gaps_are_the_same_in_a_scene_turned_as_a_whole(task, rng):
    settings = SceneSettings(obstacles=(0, 5), long_share=0.3, round_share=0.3, distractors=2, distractor_share=0.5)
    scenes = draw_scenes(300, task, settings, rng)
    place(scenes["tool"], rng.uniform((-0.1, 0.1), (0.1, 0.35), (300, 2)))
    turned = turned_scenes(scenes, rng.uniform(-np.pi, np.pi, 300))
    parts = bodies_of(*task.tool_parts.values())
    for gaps in (obstacle_gaps, tightest_gaps):
        assert gaps(turned, parts) == pytest.approx(gaps(scenes, parts), abs=1e-6)


def test_gaps_count_every_object(task):
    parts = bodies_of(*task.tool_parts.values())
    scenes = rearranging_scene([(-0.1, 0.2, 0), (0.1, 0.3, 0), (-0.1, 0.243, 0)], [], [(0.1, 0.35, 0)])
    assert obstacle_gaps(scenes, parts)[0] == pytest.approx(0.01, abs=1e-6)
    assert tightest_gaps(scenes, parts)[0] == pytest.approx(0.003, abs=1e-6)


def with_goal(**how):
    scenes = rearranging_scene(STARTS[:1], [])
    add_goals(scenes, 0, (0, 0.4), **how)
    return scenes


@pytest.mark.parametrize(
    ("scenes", "told"),
    [
        (turned_scenes(scene(), 0.1), "a turned fork"),
        (rearranging_scene(STARTS[:2], []), "a second object"),
        (with_goal(yaws=0.0, marked=True), "a goal with a yaw"),
        (with_goal(marked=False), "a goal that is not marked"),
    ],
)
def test_what_serves_only_the_papers_task_refuses_more_by_name(task, scenes, told):
    batch = np.concatenate([scene(), scenes])
    users = {
        "a scene file": lambda: scene_to_json(batch[1]),
        "the state description": lambda: describe(batch, task),
        "the route reward": lambda: Routes(task, 0.015).lengths(batch),
        "the test of solvability": lambda: solvable(batch, task),
    }
    for user, use in users.items():
        with pytest.raises(InputError, match=f"{user} cannot take {told}"):
            use()


def test_a_scene_file_refuses_a_colour_that_it_would_lose():
    scenes = scene()
    scenes["bodies"]["colour"][0, 0] = BodyColour.PURPLE
    with pytest.raises(InputError, match="cannot take purple objects"):
        scene_to_json(scenes[0])
