import numpy as np
import pytest
from samples import scene

from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import Physics, WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.task.rules import Outcome
from baxter_push.task.scene import bodies_of, distractors_of, object_of, obstacles_of, target_of, xy
from baxter_push.task.shapes import tightest_gaps, tool_gap
from baxter_push.task.solvability import solvable


def pushed(task, scenes, move, times=1, **physics):
    pusher = Pusher(task, Physics(**physics))
    return [bool(pusher.push(scenes, np.array([move]))[0]) for _ in range(times)]


def test_a_held_cube_is_squared_up_and_carried(task):
    scenes = scene(object=[0.003, 0.06, 0.25])
    pushed(task, scenes, (0, 0.01), 15)
    assert object_of(scenes)["y"][0] == pytest.approx(0.18, abs=5e-4)
    assert object_of(scenes)["yaw"][0] == pytest.approx(0, abs=0.01)


def test_a_point_push_follows_the_limit_surface(task):
    """With no friction, a push at lever r turns the cube by r / c^2 for each unit that its centre moves."""
    lever, scenes = 0.01, scene(tool=[0, 0.1], object=[0.045, 0.135, 0])  # Only the right prong's outer corner leads.
    object_of(scenes)["yaw"] = 0.05
    object_of(scenes)["y"] += 0.0006
    before = object_of(scenes).copy()
    pushed(task, scenes, (0, 0.0005), tool_friction=0, push_speed=1e-6)
    moved, turned = object_of(scenes)["y"] - before["y"], object_of(scenes)["yaw"] - before["yaw"]
    assert moved > 0 and -turned / moved == pytest.approx((lever + 0.005) / (0.3826 * 0.04) ** 2, rel=0.1)


def test_friction_decides_whether_the_plate_drags_the_cube_sideways(task):
    slippery, rough = scene(object=[0, 0.03, 0]), scene(object=[0, 0.03, 0])
    pushed(task, slippery, (0.002, 0.008), tool_friction=0.0)
    pushed(task, rough, (0.002, 0.008), tool_friction=1.0)
    assert (object_of(slippery)["x"][0], object_of(rough)["x"][0]) == pytest.approx((0, 0.002), abs=2e-4)


def test_on_a_slippery_table_the_cube_coasts(task):
    scenes = scene(object=[0, 0.03, 0])
    pushed(task, scenes, (0, 0.01), table_friction=0.02)
    assert object_of(scenes)["y"][0] == pytest.approx(0.04 + 0.05**2 / (2 * 9.81 * 0.02), abs=2e-4)


def test_a_touch_in_mid_step_counts(task):
    scenes = scene(tool=[0, 0.2], obstacles=[{"pose": [0.0392, 0.2182, 0], "diameter": 0.003}])
    assert pushed(task, scenes.copy(), (0.0071, 0.0071)) == [True]
    assert pushed(task, scenes, (-0.0071, 0.0071)) == [False]


def test_a_distractor_is_pushed_and_is_no_obstacle(task):
    scenes = scene(object=[0, 0.03, 0], distractors=[[0, 0.09, 0]])
    assert not any(pushed(task, scenes, (0, 0.01), 10))
    assert distractors_of(scenes[0])["y"][0] == pytest.approx(0.17, abs=0.002)


def test_random_pushes_never_penetrate_and_mirror_exactly(task, rng):
    simulator, parts = Simulator(WorldSettings(), 100, rng), bodies_of(*task.tool_parts.values())
    mirror = Simulator(WorldSettings(), simulator.scenes, rng)
    mirror.scenes["tool"]["x"] *= -1
    object_of(mirror.scenes)["x"] *= -1
    object_of(mirror.scenes)["yaw"] *= -1
    for _ in range(25):
        actions = rng.choice(5, 100, p=[0.1, 0.2, 0.4, 0.2, 0.1])
        simulator.step(actions), mirror.step(4 - actions)
        assert min(tool_gap(parts, one["tool"], object_of(one)) for one in simulator.scenes) > -5e-4
    assert np.median(np.abs(xy(object_of(simulator.scenes)) - (-1, 1) * xy(object_of(mirror.scenes)))) < 1e-4


def test_noisy_moves(rng):
    simulator = Simulator(WorldSettings(physics=Physics(move_noise=0.002)), 2000, rng)
    before = xy(simulator.scenes["tool"])
    simulator.step(np.zeros(2000, int))
    assert (xy(simulator.scenes["tool"]) - before).std(axis=0) == pytest.approx([0.002, 0.002], rel=0.07)


@pytest.mark.parametrize("what", ["object", "obstacle", "target"])
def test_a_disturbance_moves_one_thing_and_leaves_a_solvable_scene(task, rng, what):
    simulator = Simulator(WorldSettings.parse({"disturbances": {what: 1}}, ""), 40, rng)
    start = simulator.scenes.copy()
    for action in [0, 4] * 15:
        assert (simulator.step(np.full(40, action)).outcomes == Outcome.RUNNING).all()
    parts = {"object": object_of, "obstacle": obstacles_of, "target": target_of}
    for name, part in parts.items():
        moved = [np.any(part(now) != part(then)) for now, then in zip(simulator.scenes, start)]
        assert np.mean(moved) == pytest.approx(1.0 if name == what else 0.0, abs=0.05)
    assert solvable(simulator.scenes, task).all()
    assert tightest_gaps(simulator.scenes, bodies_of(*task.tool_parts.values())).min() > 0
