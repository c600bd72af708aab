"""Two drivers that know the true state, to put a policy's figures in scale."""

from __future__ import annotations

import numpy as np

from baxter_push.envs.rollout import Controller
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.geometry import ACTION_COUNT, ACTION_DIRECTIONS, Geometry
from baxter_push.task.routes import Routes
from baxter_push.task.rules import Outcome, judge
from baxter_push.task.scene import object_of, target_of, xy

_BEAM = 80  # Scenes that the search keeps after each action.
_SAME_PLACE = 0.002  # Metres within which it takes two scenes for one.
_CLEARANCE = 0.001  # Metres that its estimate of the way left keeps from obstacles.
_LINED_UP = 0.6  # Steps from the cube's line within which the fork goes for it.


def straight_line(geometry: Geometry) -> Controller:
    """The paper's baseline: line up behind the cube, fetch it, then head straight for the target.

    Args:
        geometry: The fork and the step.
    """

    def drive(scenes: np.ndarray, _: np.ndarray) -> np.ndarray:
        cube = xy(object_of(scenes))
        to_cube = cube - xy(scenes["tool"])
        to_target = xy(target_of(scenes)) - cube
        held = to_cube[:, 1:] < geometry.fork.reach
        aside = np.abs(to_cube[:, :1]) > _LINED_UP * geometry.step
        approach = np.where(aside, to_cube * (1, 0), to_cube)
        wanted = np.where(held, to_target, approach)
        return (wanted @ ACTION_DIRECTIONS.T).argmax(axis=1)

    return drive


def shortest_found(scene: np.ndarray, world: WorldSettings) -> int | None:
    """The fewest actions that a beam search finds, or None if it finds no way.

    Args:
        scene: Shape (1,).
        world: The task and its physics.
    """
    geometry = world.task
    pusher = Pusher(geometry, world.physics)
    routes = Routes(geometry, clearance=_CLEARANCE)
    beam = scene.copy()
    for actions in range(1, world.rules.max_actions + 1):
        beam = np.repeat(beam, ACTION_COUNT)
        touched = pusher.push(beam, np.resize(geometry.moves, (len(beam), 2)))
        outcomes = judge(beam, touched, np.zeros(len(beam)), geometry, world.rules)
        if (outcomes == Outcome.SUCCESS).any():
            return actions
        beam = beam[outcomes == Outcome.RUNNING]
        if not len(beam):
            break
        places = np.hstack([xy(beam["tool"]), xy(object_of(beam))])
        _, distinct = np.unique((places / _SAME_PLACE).round(), axis=0, return_index=True)
        beam = beam[distinct]
        beam = beam[np.argsort(routes.lengths(beam))[:_BEAM]]
    return None
