import numpy as np
import pytest
from samples import scene

from baxter_push.task.reward import Reward, Rewarder
from baxter_push.task.routes import Routes
from baxter_push.task.rules import Outcome, Rules, judge, obstacles_moved


@pytest.mark.parametrize(
    ("hit", "tool_x", "off_target", "actions", "outcome"),
    [
        (True, 0.16, 0.0, 150, Outcome.COLLISION),
        (False, 0.16, 0.0, 150, Outcome.BOUNDS),
        (False, 0.15, 0.019, 150, Outcome.SUCCESS),
        (False, 0.0, 0.021, 150, Outcome.TIMEOUT),
        (False, 0.0, 0.021, 149, Outcome.RUNNING),
    ],
)
def test_endings_in_order(task, hit, tool_x, off_target, actions, outcome):
    scenes = scene(tool=[tool_x, 0.3], object=[off_target, 0.4, 0])
    assert judge(scenes, np.array([hit]), np.array([actions]), task, Rules())[0] == outcome


@pytest.mark.parametrize(("shift", "hit"), [(0.0019, False), (0.0021, True)])
def test_an_obstacle_is_hit_when_it_has_moved_two_millimetres(shift, hit):
    assert obstacles_moved(scene(obstacles=[[0, 0.2, 0]]), scene(obstacles=[[shift, 0.2, 0]]), Rules())[0] == hit


@pytest.mark.parametrize(("outcome", "ending"), list(zip(Outcome, (0, -1, -1, 1, -1))))
def test_equation_8_by_hand(task, outcome, ending):
    # The tool goes from 5 cm to 4.5 cm from the cube, and the cube from 30 cm to 29.5 cm from the target.
    before, after = scene(tool=[0.03, 0.06]), scene(tool=[0.027, 0.069], object=[0, 0.105, 0])
    reward = Rewarder(task, Reward())(before, after, np.array([outcome]))
    assert reward[0] == pytest.approx(0.1 * 0.5 + 0.2 * 0.5 + ending, abs=1e-4)


def test_routes_go_round_obstacles_and_follow_them_when_they_move(task):
    routes, held = Routes(task, 0.015), {"tool": [0, 0.1]}
    assert routes.lengths(scene(**held))[0] == pytest.approx(0.3, abs=0.002)
    # Clearing the obstacle by 15 mm takes 70 mm sideways and back, on diagonals.
    assert routes.lengths(scene(**held, obstacles=[[0, 0.25, 0]]))[0] == pytest.approx(
        0.3 + 2 * 0.07 * 0.414, abs=0.006
    )
    assert routes.lengths(scene(**held, obstacles=[[0.12, 0.25, 0]]))[0] == pytest.approx(0.3, abs=0.002)


@pytest.mark.parametrize("other", [{"size": [0.12, 0.04]}, {"size": [0.04, 0.12]}, {"diameter": 0.04}])
def test_routes_follow_an_obstacle_that_changes_only_its_shape(task, other):
    before = scene(tool=[0, 0.1], obstacles=[[0, 0.25, 0]])
    after = scene(tool=[0, 0.1], obstacles=[{"pose": [0, 0.25, 0], **other}])
    routes = Routes(task, 0.015)
    assert routes.lengths(before) != routes.lengths(after) == Routes(task, 0.015).lengths(after)
