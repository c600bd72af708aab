"""Moving the object, an obstacle or the target in mid-episode."""

from __future__ import annotations

import numpy as np

from baxter_push.sim.settings import WorldSettings
from baxter_push.task.scene import bodies_of, place, xy
from baxter_push.task.shapes import tightest_gaps
from baxter_push.task.solvability import solvable

# The range of actions after which each thing jumps, while there is still room to react.
MOMENTS = {"object": (2, 7), "obstacle": (6, 16), "target": (10, 28)}
_CANDIDATES = 12
_CLEAR = 0.012


def disturb(scenes: np.ndarray, index: int, what: str, settings: WorldSettings, rng: np.random.Generator) -> bool:
    """Move ``what`` in one scene, keeping it solvable. Return False, changing nothing, if no place was found."""
    geometry, ranges = settings.task, settings.scenes
    options = np.repeat(scenes[index : index + 1], _CANDIDATES)
    ahead = options["tool"]["y"][0] + geometry.fork.reach + geometry.cube
    if what == "object":
        _move(options["object"], ranges.object_x, (ahead, ahead + geometry.cube / 2), rng)
    elif what == "target":
        _move(options["target"], ranges.target_x, ranges.target_y, rng)
    elif options["obstacle_count"][0]:
        nearest = max(ahead + geometry.cube, ranges.obstacle_y[0])
        lane = options["tool"]["x"][0] + ranges.blocker_offset * np.array([-1, 1])
        _move(options["obstacles"][:, 0], tuple(lane), (nearest, max(nearest, ranges.obstacle_y[1])), rng)
    parts = bodies_of(*geometry.tool_parts.values())
    room = min(_CLEAR, tightest_gaps(scenes[index : index + 1], parts)[0] - 1e-6)
    good = (tightest_gaps(options, parts) >= room) & solvable(options, geometry)
    fetching = options.copy()
    place(fetching["object"], xy(options["tool"]))
    place(fetching["target"], xy(options["object"]))
    good &= (what != "object") | solvable(fetching, geometry)
    if good.any():
        scenes[index] = options[good.argmax()]
    return bool(good.any())


def _move(records: np.ndarray, x: tuple[float, ...], y: tuple[float, ...], rng: np.random.Generator) -> None:
    place(records, rng.uniform((x[0], y[0]), (x[1], y[1]), (len(records), 2)))
