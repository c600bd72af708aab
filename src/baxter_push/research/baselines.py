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

_BEAM = 80
_SAME_PLACE = 0.002


def straight_line(geometry: Geometry) -> Controller:
    """The paper's baseline: fetch the cube, then head straight for the target."""

    def drive(scenes: np.ndarray, _: np.ndarray) -> np.ndarray:
        to_cube, to_target = xy(object_of(scenes)) - xy(scenes["tool"]), xy(target_of(scenes)) - xy(object_of(scenes))
        held = to_cube[:, 1:] < geometry.fork.reach
        aside = np.abs(to_cube[:, :1]) > geometry.step * 0.6
        return (np.where(held, to_target, to_cube * np.where(aside, (1, 0), 1)) @ ACTION_DIRECTIONS.T).argmax(axis=1)

    return drive


def shortest_found(scene: np.ndarray, world: WorldSettings) -> int | None:
    """The fewest actions that a beam search finds for one scene, shape (1,); None if it finds no way."""
    geometry, beam = world.task, scene.copy()
    pusher, routes = Pusher(geometry, world.physics), Routes(geometry, clearance=0.001)
    for actions in range(1, world.rules.max_actions + 1):
        beam = np.repeat(beam, ACTION_COUNT)
        touched = pusher.push(beam, np.resize(geometry.moves, (len(beam), 2)))
        outcomes = judge(beam, touched, np.zeros(len(beam)), geometry, world.rules)
        if (outcomes == Outcome.SUCCESS).any():
            return actions
        beam = beam[outcomes == Outcome.RUNNING]
        if not len(beam):
            break
        places = (np.hstack([xy(beam["tool"]), xy(object_of(beam))]) / _SAME_PLACE).round()
        beam = beam[np.unique(places, axis=0, return_index=True)[1]]
        beam = beam[np.argsort(routes.lengths(beam))[:_BEAM]]
    return None
