"""Moving the object, an obstacle or the target of the paper's task in mid-episode."""

from __future__ import annotations

import numpy as np

from baxter_push.sim.settings import WorldSettings
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import Role, bodies_of, has_role, object_of, place, target_of, xy
from baxter_push.task.shapes import tightest_gaps
from baxter_push.task.solvability import solvable

# The range of actions after which each thing jumps, while there is still room to react.
MOMENTS = {"object": (2, 7), "obstacle": (6, 16), "target": (10, 28)}
_CANDIDATES = 12  # Places tried for each jump.
_CLEAR = 0.012  # Metres left between things, unless the scene was tighter already.
_ROUNDING = 1e-6  # Metres.


def disturb(scenes: np.ndarray, index: int, what: str, settings: WorldSettings, rng: np.random.Generator) -> bool:
    """Move one thing in one scene, keeping the scene solvable.

    Args:
        scenes: Of the paper's task, shape (n,), changed in place.
        index: Which scene.
        what: A key of ``MOMENTS``.
        settings: Gives the geometry, and the ranges in which things lie.
        rng: Draws the new place.

    Returns:
        Whether a place was found. If not, nothing has changed.
    """
    geometry = settings.task
    scene = scenes[index : index + 1]
    candidates = _candidates(scene, what, settings, rng)
    parts = bodies_of(*geometry.tool_parts.values())
    room = min(_CLEAR, tightest_gaps(scene, parts)[0] - _ROUNDING)
    good = (tightest_gaps(candidates, parts) >= room) & solvable(candidates, geometry)
    if what == "object":
        good &= _can_be_fetched(candidates, geometry)
    if not good.any():
        return False
    scenes[index] = candidates[good.argmax()]
    return True


def _candidates(scene: np.ndarray, what: str, settings: WorldSettings, rng: np.random.Generator) -> np.ndarray:
    """Copies of the scene, shape (1,), each with ``what`` somewhere else ahead of the tool."""
    geometry = settings.task
    ranges = settings.scenes
    candidates = np.repeat(scene, _CANDIDATES)
    tool = scene["tool"][0]
    ahead = tool["y"] + geometry.fork.reach + geometry.cube
    is_obstacle = has_role(scene[0], Role.OBSTACLE)
    if what == "object":
        _move(object_of(candidates), ranges.object_x, (ahead, ahead + geometry.cube / 2), rng)
    elif what == "target":
        _move(target_of(candidates), ranges.target_x, ranges.target_y, rng)
    elif is_obstacle.any():
        first_obstacles = candidates["bodies"]["solid"][:, is_obstacle.argmax()]
        lane = tool["x"] + ranges.blocker_offset * np.array([-1, 1])
        nearest = max(ahead + geometry.cube, ranges.obstacle_y[0])
        farthest = max(nearest, ranges.obstacle_y[1])
        _move(first_obstacles, tuple(lane), (nearest, farthest), rng)
    return candidates


def _can_be_fetched(scenes: np.ndarray, geometry: Geometry) -> np.ndarray:
    """Whether the fork has a way from where it is to the object."""
    fetching = scenes.copy()
    place(object_of(fetching), xy(scenes["tool"]))
    place(target_of(fetching), xy(object_of(scenes)))
    return solvable(fetching, geometry)


def _move(records: np.ndarray, x: tuple[float, ...], y: tuple[float, ...], rng: np.random.Generator) -> None:
    place(records, rng.uniform((x[0], y[0]), (x[1], y[1]), (len(records), 2)))
