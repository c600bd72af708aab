"""The simulator with a turned fork, and with more than one object."""

import numpy as np
import pytest
from samples import rearranging_scene, scene, turned_scenes

from baxter_push.cell.builtin_table import BuiltinTable
from baxter_push.errors import InputError
from baxter_push.sim import kinect
from baxter_push.sim.appearance import draw_appearances, plain_appearance, set_projection
from baxter_push.sim.labs import KINECT, KINECT_SIZE, lab_named
from baxter_push.sim.physics import Pusher
from baxter_push.sim.rays import cast_rays
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import Physics, Randomisation, WorldSettings
from baxter_push.task import camera
from baxter_push.task.generation import SceneSettings, draw_scenes
from baxter_push.task.geometry import Camera
from baxter_push.task.palette import PALETTE
from baxter_push.task.scene import EMPTY, Role, place, solids_with_role, tool_poses, turned, xy

MIXED = SceneSettings(obstacles=(0, 4), long_share=0.3, round_share=0.3, distractors=2, distractor_share=0.5)
STARTS = [(-0.1, 0.2, 0.0), (0.0, 0.3, 0.5), (0.1, 0.2, 1.0)]
GOALS = [(-0.1, 0.4, 0.0), (0.0, 0.4, 0.0), (0.1, 0.4, 0.0)]
COLOURS = np.array([PALETTE.object, PALETTE.purple_object, PALETTE.orange_object])


def turned_point(point, angle):
    return (*turned(point[:2], angle), point[2])


def pixels_of(projection, points):
    columns, rows = camera.transform(projection, np.array(points)).round().astype(int).T
    return rows, columns


def test_a_scene_turned_as_a_whole_is_pushed_to_the_turned_result(task, rng):
    """Each push starts from the same place, since a cube that is balanced on a corner magnifies any rounding."""
    pusher = Pusher(task, Physics())
    scenes = draw_scenes(100, task, MIXED, rng)
    start = scenes.copy()
    in_use = scenes["bodies"]["role"] != EMPTY
    errors = []
    touches = []
    for _ in range(30):
        angles = rng.uniform(-np.pi, np.pi, 100)
        moves = task.moves[rng.choice(5, 100, p=[0.1, 0.15, 0.5, 0.15, 0.1])]
        other = turned_scenes(scenes, angles)
        touches.append((pusher.push(scenes, moves), pusher.push(other, turned(moves, angles))))
        back = turned_scenes(other, -angles)
        assert tool_poses(back) == pytest.approx(tool_poses(scenes), abs=1e-6)
        ours = scenes["bodies"]["solid"][in_use]
        theirs = back["bodies"]["solid"][in_use]
        errors.append(np.linalg.norm(xy(ours) - xy(theirs), axis=1) + task.cube * np.abs(ours["yaw"] - theirs["yaw"]))
    touched, other_touched = np.swapaxes(touches, 0, 1)
    assert touched.mean() > 0.1 and (touched == other_touched).mean() > 0.999
    assert np.quantile(errors, 0.99) < 1e-5 and np.max(errors) < 1e-3
    assert (np.abs(xy(scenes["bodies"]["solid"]) - xy(start["bodies"]["solid"]))[:, 0, 1] > 0.02).mean() > 0.5


@pytest.mark.parametrize("cube", range(3))
def test_any_object_is_carried_along_any_heading(task, rng, cube):
    for heading in rng.uniform(-np.pi, np.pi, 10):
        starts = np.array(STARTS)
        starts[cube, 2] = heading
        scenes = rearranging_scene(starts, GOALS, tool=starts[cube])
        move = turned(task.moves[[2]], heading)
        for _ in range(4):
            assert not Pusher(task, Physics()).push(scenes, move)[0]
        starts[cube, :2] += 4 * move[0]
        assert xy(solids_with_role(scenes[0], Role.OBJECT)) == pytest.approx(starts[:, :2], abs=5e-4)


def test_one_object_pushes_another_and_either_can_hit_an_obstacle(task):
    scenes = rearranging_scene([(0, 0.1, 0), (0, 0.15, 0)], [], [(0, 0.245, 0)], tool=(0, 0.1, 0))
    pusher = Pusher(task, Physics())
    touched = [pusher.push(scenes, task.moves[[2]])[0] for _ in range(7)]
    assert touched == [False] * 6 + [True]
    assert solids_with_role(scenes[0], Role.OBJECT)["y"] == pytest.approx([0.17, 0.21], abs=0.001)


def test_a_scene_turned_with_its_camera_and_light_gives_the_same_picture(task, rng):
    renderer = Renderer(task, textured=False)
    appearance = plain_appearance(task)
    appearance["floor_colour"] = appearance["table_colour"]  # The table does not turn, and nor does the arm.
    appearance["arm"]["radius"] = 0
    scenes = draw_scenes(20, task, MIXED, rng)
    scenes["tool"]["heading"] = rng.uniform(-np.pi, np.pi, 20)
    for one, angle in zip(scenes[:, None], rng.uniform(-np.pi, np.pi, 20)):
        other = appearance.copy()
        position = turned_point(task.camera.position, angle)
        set_projection(other, camera.projection_of(Camera(position=position, aim=turned_point(task.camera.aim, angle))))
        other["light"] = turned_point(appearance["light"][0], angle)
        difference = renderer.render(one, appearance).astype(int) - renderer.render(turned_scenes(one, angle), other)
        assert np.abs(difference).max() <= 1


def test_the_arm_stands_on_the_turned_forks_stem(task):
    appearance = plain_appearance(task)
    appearance["arm"]["colour"] = (0, 1, 1)
    appearance["arm"]["radius"] = (0.01, 0, 0, 0, 0)
    for heading in (0.0, 1.5, 3.0, -2.0):
        scenes = rearranging_scene([], [], tool=(0, 0.3, heading))
        picture = Renderer(task, textured=False).render(scenes, appearance)[0].astype(int)
        cuff = np.add(turned_point(task.hand_offset, heading), (0, 0.3, 0.0325))
        cyan = np.argwhere(picture[..., 1] - picture[..., 0] > 100)[:, ::-1].mean(axis=0)
        assert cyan == pytest.approx(camera.transform(appearance["projection"][0], cuff[None])[0], abs=0.7)


def test_each_object_is_drawn_in_its_own_colour_and_unmarked_goals_are_not(task):
    renderer = Renderer(task, textured=False)
    appearance = plain_appearance(task)
    picture = renderer.render(rearranging_scene(STARTS, GOALS), appearance)[0]
    tops = pixels_of(appearance["projection"][0], [(x, y, task.cube) for x, y, _ in STARTS])
    assert picture[tops] == pytest.approx(255 * COLOURS, abs=1)
    assert (picture == renderer.render(rearranging_scene(STARTS, []), appearance)[0]).all()

    marked = rearranging_scene(STARTS, GOALS)
    marked["goals"]["marked"] = (True, False, True)
    places = pixels_of(appearance["projection"][0], [(x, y, 0) for x, y, _ in GOALS])
    wanted = 255 * np.array([PALETTE.target, PALETTE.table, PALETTE.target])
    assert renderer.render(marked, appearance)[0][places] == pytest.approx(wanted, abs=1)


def test_purple_and_orange_vary_in_brightness_but_not_in_hue(task, rng):
    appearances = draw_appearances(100, task, Randomisation(variety=1.0), rng)
    for field, colour in (("purple_colour", PALETTE.purple_object), ("orange_colour", PALETTE.orange_object)):
        brightness = appearances[field] / colour
        assert brightness.std(axis=1).max() < 1e-5 and brightness.std() > 0.1


def test_the_kinect_sees_each_object_and_no_unmarked_goal(task):
    _, picture = kinect.trace(*kinect.solids_of(rearranging_scene(STARTS, GOALS)[0], task, lab_named("plain", task)))
    projection = camera.projection_of(KINECT, *KINECT_SIZE)
    tops = pixels_of(projection, [(x, y, task.cube) for x, y, _ in STARTS])
    assert picture[tops] == pytest.approx(255 * COLOURS, abs=1)
    assert picture[pixels_of(projection, [(x, y, 0) for x, y, _ in GOALS])] == pytest.approx(255 * 0.62, abs=1)


def test_rays_turned_with_a_scene_meet_the_same_things(task, rng):
    lab = lab_named("plain", task)
    origin = np.array(KINECT.position)
    scenes = draw_scenes(10, task, MIXED, rng)
    place(scenes["tool"], (0, 0.35))
    seen = set()
    for one, angle in zip(scenes[:, None], rng.uniform(-np.pi, np.pi, 10)):
        directions = rng.uniform((-0.1, 0.1, 0), (0.1, 0.45, 0), (5000, 3)) - origin
        depth, met, _ = cast_rays(origin, directions, kinect.solids_of(one[0], task, lab)[0])
        other_directions = np.column_stack([turned(directions[:, :2], angle), directions[:, 2]])
        other_solids, _ = kinect.solids_of(turned_scenes(one, angle)[0], task, lab)
        other_depth, other_met, _ = cast_rays(np.array(turned_point(origin, angle)), other_directions, other_solids)
        seen.update(met.tolist())
        assert (met == other_met).mean() > 0.999 and np.quantile(np.abs(depth - other_depth), 0.999) < 1e-5
    assert {0, 1, 2, 4, 5} <= seen  # The fork's back and prongs, the wrist and the object.


def test_the_simulated_arm_refuses_a_heading(arm, task, rng):
    table = BuiltinTable(arm, lab_named("plain", task), WorldSettings(), rng)
    with pytest.raises(InputError, match="the simulated arm cannot take a turned fork"):
        table.set_scene(turned_scenes(scene(), 0.1), table.joints())
