"""Algorithm 3: move the real arm and its twin together, and keep both pictures of every scene."""

from __future__ import annotations

from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np

from baxter_push.cell.interface import Cell
from baxter_push.cell.measured import MOST_UNSEEN_MOVES, first_cloud
from baxter_push.cell.operator import Operator
from baxter_push.cell.twin import Twin
from baxter_push.errors import CellError
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.drawing import top_view
from baxter_push.perception.scenes import LayoutError, SceneReader
from baxter_push.perception.settings import Perception
from baxter_push.policy.policy import Policy
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim_to_real.pair_names import episode_folders
from baxter_push.sim_to_real.pairs import write_episode
from baxter_push.sim_to_real.settings import Collection
from baxter_push.task.geometry import ACTION_COUNT
from baxter_push.task.rules import distance_to_goal

_MOST_DISCARDS = 10  # Episodes in a row.


class Rig(NamedTuple):
    """Everything that the collector works with."""

    cell: Cell
    operator: Operator
    twin: Twin
    calibration: Calibration
    say: Callable[[str], None]  # Takes a line of progress.
    show: Callable[[np.ndarray], None]  # Takes an RGB drawing of the cubes that were found.


class _Episode(NamedTuple):
    real: list[np.ndarray]
    sim: list[np.ndarray]
    scenes: list[np.ndarray]


class Collector:
    """Collects pairs. It reads the cell's sensors and nothing else.

    Args:
        rig: The cell, its operator and its twin.
        policy: Chooses the moves, from the twin's pictures.
        world: The geometry, and where the tool starts.
        perception: The cube finder's settings.
        settings: How long the episodes are, and how random.
    """

    def __init__(
        self, rig: Rig, policy: Policy, world: WorldSettings, perception: Perception, settings: Collection
    ) -> None:
        self._rig = rig
        self._policy = policy
        self._world = world
        self._perception = perception
        self._settings = settings
        self._reader = SceneReader(rig.calibration, world.task, perception)

    def collect(self, folder: Path, episodes: int, rng: np.random.Generator) -> None:
        """Add episodes to a pairs folder until it holds enough.

        Args:
            folder: The pairs folder. Episodes that are already in it count.
            episodes: How many it is to hold.
            rng: Draws the tool's starts and the random moves.

        Raises:
            CellError: If a move fails, the calibration is stale, or ten episodes in a row are discarded.
        """
        discards = 0
        done = len(episode_folders(folder))
        while done < episodes:
            self._rig.say(f"Episode {done + 1} of {episodes}: homing the arm")
            try:
                episode = self._episode(rng)
            except LayoutError as error:
                self._rig.say(f"Discarded: {error}")
                discards += 1
                if discards == _MOST_DISCARDS:
                    raise CellError(f"{discards} episodes in a row were discarded; the last because {error}") from None
                self._rig.operator.stand_clear(f"That episode is not kept: {error}")
            else:
                discards = 0
                saved = write_episode(folder, episode.real, episode.sim, np.concatenate(episode.scenes))
                self._rig.say(f"Saved {len(episode.real)} pairs in {saved}")
            done = len(episode_folders(folder))

    def _begin(self, rng: np.random.Generator) -> np.ndarray:
        """Go home, have a scene laid out, read it, and have the operator approve it."""
        rig = self._rig
        ranges = self._world.scenes
        geometry = self._world.task
        start = rig.cell.home((rng.uniform(*ranges.tool_x), ranges.tool_y))
        rig.operator.lay_out(start)

        cloud, tool = first_cloud(rig.cell, rig.calibration, geometry, self._perception)
        cubes = self._reader.cubes(cloud)
        rig.show(top_view(cloud, rig.calibration.pose, cubes, geometry.cube))
        scene = self._reader.first(cloud, cubes, tool)

        found = ", ".join(f"{cube.role} at ({cube.x:.3f}, {cube.y:.3f})" for cube in cubes)
        if not rig.operator.approves(f"Found: {found}. The arm will move next"):
            raise LayoutError("the operator rejected the scene")
        return scene

    def _episode(self, rng: np.random.Generator) -> _Episode:
        """The cubes are located again after each move. A picture in which the object was not located is not kept."""
        rig = self._rig
        scene = self._begin(rng)
        episode = _Episode(real=[], sim=[], scenes=[])
        unseen_moves = 0
        rig.cell.refresh()
        for _ in range(self._settings.pairs_per_episode):
            twin_picture = rig.twin.picture(scene)
            if unseen_moves == 0:
                episode.real.append(rig.cell.picture())
                episode.sim.append(twin_picture)
                episode.scenes.append(scene)
            arrived = distance_to_goal(scene)[0] < self._policy.info.arrival_radius
            full = len(episode.real) == self._settings.pairs_per_episode
            lost = unseen_moves == MOST_UNSEEN_MOVES
            action = None if arrived or full or lost else self._choose(scene, twin_picture, rng)
            if rig.operator.objects():
                raise LayoutError("the operator discarded it")
            if action is None:
                break
            scene, object_seen = self._move(scene, action)
            unseen_moves = 0 if object_seen else unseen_moves + 1
        if not rig.operator.approves(f"The episode ended with {len(episode.real)} pairs. The arm may go home next"):
            raise LayoutError("the operator discarded it")
        return episode

    def _choose(self, scene: np.ndarray, twin_picture: np.ndarray, rng: np.random.Generator) -> int | None:
        """The best action that the twin allows or, now and then, a random one. None if it allows none."""
        if rng.random() < self._settings.random_share:
            order = rng.permutation(ACTION_COUNT)
        else:
            order = np.argsort(-self._policy.q_values(twin_picture[None])[0])
        for action in order.tolist():
            if self._rig.twin.allows(scene, action):
                return action
        return None

    def _move(self, scene: np.ndarray, action: int) -> tuple[np.ndarray, bool]:
        """Push. Return the scene afterwards, and whether the object was seen in it."""
        tool = self._rig.cell.push(action)
        predicted = self._rig.twin.moved(scene, tool)
        cloud = self._rig.calibration.corrected(self._rig.cell.cloud())
        return self._reader.update(predicted, self._reader.cubes(cloud))
