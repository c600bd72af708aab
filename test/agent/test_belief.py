"""Memory and the guard, on maps that are drawn by hand and not by the encoder."""

import numpy as np
import pytest
from samples import scene

from baxter_push.agent.belief import Belief
from baxter_push.agent.guard import Guard
from baxter_push.agent.layout import layout_of
from baxter_push.agent.ways import FINE, Ways
from baxter_push.policy.description import POSITIONS, describe
from baxter_push.policy.sight import CUBE, Sight
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.masks import MaskPainter
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import Physics
from baxter_push.task.generation import SceneSettings, draw_scenes
from baxter_push.task.geometry import FORWARD, LEFT, RIGHT
from baxter_push.task.scene import object_of, target_of, xy
from baxter_push.task.solvability import GROWTH, solvable

HELD = {"tool": [0, 0.2], "object": [0, 0.2, 0]}


def exact_sight(scenes, task, hide=lambda places: np.zeros(places.shape[:2], bool), sees_cube=True):
    """What a perfect encoder would give, but that ``hide`` says which places it cannot see."""
    layout = layout_of(task)
    (standing,) = layout.crop.of(MaskPainter(task).masks(scenes, plain_appearance(task)).standing)
    hidden = hide(layout.places)
    logits = np.array([[9.0, 0.0]] * 3, np.float32)
    logits[CUBE, 0] = 9 if sees_cube else -9
    votes = np.stack([xy(scenes["tool"])[0], xy(object_of(scenes))[0], xy(target_of(scenes))[0]])[..., None]
    angle = 4 * object_of(scenes)["yaw"]
    empty = np.zeros_like(standing[::4, ::4], order="C")
    maps = (standing * ~hidden, hidden[::2, ::2].astype(np.float32), empty, empty)
    return Sight(logits, votes, np.stack([np.cos(angle), np.sin(angle)]), *maps)


def believing(scenes, task, **options):
    belief = Belief(layout_of(task))
    assert belief.update(exact_sight(scenes, task, **options), xy(scenes["tool"])[0].astype(float), afresh=False)
    return belief


def beyond(y):
    return lambda places: places[..., 1] > y


def test_its_description_is_the_teachers(task, rng):
    for scenes in draw_scenes(20, task, SceneSettings(obstacles=(1, 4)), rng)[:, None]:
        (wanted,) = describe(scenes, task)
        found = believing(scenes, task).description()
        assert found[:POSITIONS] == pytest.approx(wanted[:POSITIONS], abs=1e-6)
        assert np.abs(found.clip(max=1) - wanted.clip(max=1)).mean() < 0.03


def test_it_keeps_an_obstacle_that_becomes_hidden_and_forgets_one_that_is_seen_to_have_gone(task):
    belief = believing(scene(**HELD, obstacles=[[0, 0.3, 0]]), task)
    tool = np.array(HELD["tool"], float)
    for _ in range(20):
        belief.update(exact_sight(scene(**HELD), task, hide=beyond(0.25)), tool, afresh=False)
    assert xy(belief.obstacles).mean(axis=0) == pytest.approx([0, 0.3], abs=0.003) and not len(belief.unseen)
    belief.update(exact_sight(scene(**HELD), task), tool, afresh=True)
    assert not len(belief.obstacles)


def test_what_it_has_never_seen_is_occupied(task):
    belief = believing(scene(**HELD), task, hide=beyond(0.222))
    clear = Guard(layout_of(task)).clear_pushes(belief)
    assert not clear[FORWARD] and clear[LEFT]


def test_physics_carries_a_hidden_cube(task):
    scenes = scene(**HELD, obstacles=[[0.08, 0.24, 0]])
    belief = believing(scenes, task)
    for _ in range(4):
        Pusher(task, Physics()).push(scenes, task.moves[[FORWARD]])
        assert belief.update(exact_sight(scenes, task, sees_cube=False), xy(scenes["tool"])[0].astype(float), False)
    assert xy(object_of(belief.scene)) == pytest.approx(xy(object_of(scenes)), abs=0.001) and not belief.sees_cube


def test_a_yellow_thing_that_only_now_and_then_seems_a_cube_is_no_distractor(task):
    def distractors_after(*lengths):
        belief = Belief(layout_of(task))
        for length in lengths:
            scenes = scene(**HELD, obstacles=[{"pose": [0, 0.35, 0], "size": [length, 0.04]}])
            sight = exact_sight(scenes, task)
            assert belief.update(sight._replace(pushable=sight.pushable + 1), xy(scenes["tool"])[0], afresh=False)
        return len(belief.table.distractors)

    assert distractors_after(0.04, 0.04) == 1
    assert distractors_after(0.06, 0.06, 0.06, 0.04, 0.04) == 0


def test_the_stem_counts(task):
    belief = believing(scene(**HELD, obstacles=[[0.036, 0.147, 0]]), task)
    clear = Guard(layout_of(task)).clear_pushes(belief)
    assert not clear[RIGHT] and clear[LEFT]


def test_no_push_that_the_guard_allows_touches_anything(task, rng):
    pusher = Pusher(task, Physics())
    refusals = 0
    for scenes in draw_scenes(15, task, SceneSettings(obstacles=(4, 4)), rng)[:, None]:
        for _ in range(30):
            clear = Guard(layout_of(task)).clear_pushes(believing(scenes, task))
            refusals += np.count_nonzero(~clear)
            assert not pusher.push(np.repeat(scenes, 5), task.moves)[clear].any()
            if clear.any():
                pusher.push(scenes, task.moves[[np.argmax(clear * rng.random(5) * (1, 2, 3, 2, 1))]])
    assert refusals > 50


def test_the_cheapest_pushes_thread_a_gap_that_only_some_mixes_of_pushes_fit(task, rng):
    pusher = Pusher(task, Physics())
    for middle in rng.uniform(-0.03, 0.03, 10):
        wall = [[middle + x, 0.3, 0] for x in (-0.14, -0.058, 0.058, 0.14)]  # 3 mm to spare on each side.
        scenes = scene(**HELD, obstacles=wall)
        (target,) = xy(target_of(scenes))
        ways = Ways(believing(scenes, task).obstacles, target, 0.02, 0.0, task, square=FINE)
        for _ in range(35):
            (tool,) = xy(scenes["tool"])
            if np.linalg.norm(tool - target) < 0.022:
                break
            assert not pusher.push(scenes, task.moves[[ways.costs_after_pushes(tool).argmin()]]).any()
        assert np.linalg.norm(tool - target) < 0.022


def test_no_solvable_scene_is_called_unreachable_and_most_others_are(task, rng):
    scenes = draw_scenes(150, task, SceneSettings(obstacles=(5, 5), solvable_only=False), rng)
    guard = Guard(layout_of(task))
    hopeless = []
    agree = []
    for one, is_solvable in zip(scenes[:, None], solvable(scenes, task)):
        belief = believing(one, task)
        hopeless.append(bool(guard.why_unreachable(belief, 0.016)))
        ways = Ways(belief.obstacles, xy(target_of(one))[0], 0.005, GROWTH, task)
        agree.append(ways.lead_from(*xy(object_of(one))[0]) == is_solvable)
    assert not (np.array(hopeless) & solvable(scenes, task)).any() and sum(hopeless) > 10
    assert np.mean(agree) > 0.9
