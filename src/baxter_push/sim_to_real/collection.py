"""Algorithm 3: move the real arm and its twin together, and keep both pictures of every scene."""

from __future__ import annotations

from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np

from baxter_push.cell.interface import Cell
from baxter_push.cell.operator import Operator
from baxter_push.errors import CellError
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.drawing import top_view
from baxter_push.perception.scenes import LayoutError, SceneReader
from baxter_push.perception.settings import Perception
from baxter_push.perception.units import units_checked
from baxter_push.policy.policy import Policy
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim_to_real.pairs import episode_folders, write_episode
from baxter_push.sim_to_real.settings import Collection
from baxter_push.sim_to_real.twin import Twin
from baxter_push.task.geometry import ACTION_COUNT
from baxter_push.task.rules import distance_to_goal

_MOST_UNSEEN = 3
_MOST_FAILURES = 10


class Rig(NamedTuple):
    cell: Cell
    operator: Operator
    twin: Twin
    calibration: Calibration
    say: Callable[[str], None]
    show: Callable[[np.ndarray], None]


class Collector:
    """It reads the cell's sensors and nothing else."""

    def __init__(
        self, rig: Rig, policy: Policy, world: WorldSettings, perception: Perception, settings: Collection
    ) -> None:
        self._rig, self._policy, self._world, self._settings = rig, policy, world, settings
        self._perception = perception
        self._reader = SceneReader(rig.calibration, world.task, perception)

    def collect(self, folder: Path, episodes: int, rng: np.random.Generator) -> None:
        """Go on until ``folder`` holds that many episodes."""
        failures = 0
        while (done := len(episode_folders(folder))) < episodes:
            self._rig.say(f"Episode {done + 1} of {episodes}: homing the arm")
            try:
                real, sim, scenes = self._episode(rng)
            except LayoutError as error:
                self._rig.say(f"Discarded: {error}")
                failures += 1
                if failures == _MOST_FAILURES:
                    raise CellError(f"{failures} episodes in a row were discarded; the last because {error}") from None
                self._rig.operator.stand_clear(f"That episode is not kept: {error}")
            else:
                failures = 0
                self._rig.say(f"Saved {len(real)} pairs in {write_episode(folder, real, sim, np.concatenate(scenes))}")

    def _begin(self, rng: np.random.Generator) -> np.ndarray:
        rig, ranges, geometry = self._rig, self._world.scenes, self._world.task
        rig.operator.lay_out(rig.cell.home((rng.uniform(*ranges.tool_x), ranges.tool_y)))
        raw = rig.cell.cloud()
        cloud = rig.calibration.corrected(raw)
        tool = rig.cell.refresh()
        with units_checked(raw, geometry.cube, self._perception):
            rig.calibration.check_unmoved(cloud, tool, geometry)
        cubes = self._reader.cubes(cloud)
        rig.show(top_view(cloud, rig.calibration.pose, cubes, geometry.cube))
        scenes = self._reader.first(cloud, cubes, tool)
        found = ", ".join(f"{cube.role} at ({cube.x:.3f}, {cube.y:.3f})" for cube in cubes)
        if not rig.operator.approves(f"Found: {found}. The arm will move next"):
            raise LayoutError("the operator rejected the scene")
        return scenes

    def _episode(self, rng: np.random.Generator) -> tuple[list[np.ndarray], list[np.ndarray], list[np.ndarray]]:
        """The cubes are located again after each move. A picture in which the object was not located is not kept."""
        rig, scene, unseen = self._rig, self._begin(rng), 0
        real, sim, scenes = [], [], []
        rig.cell.refresh()
        for _ in range(self._settings.pairs_per_episode):
            drawn = rig.twin.picture(scene)
            if not unseen:
                real.append(rig.cell.picture())
                sim.append(drawn)
                scenes.append(scene)
            arrived = distance_to_goal(scene)[0] < self._policy.info.arrival_radius
            full = len(real) == self._settings.pairs_per_episode
            action = None if arrived or full or unseen == _MOST_UNSEEN else self._choose(scene, drawn, rng)
            if rig.operator.objects():
                raise LayoutError("the operator discarded it")
            if action is None:
                break
            predicted = rig.twin.moved(scene, rig.cell.push(action))
            scene, seen = self._reader.update(
                predicted, self._reader.cubes(rig.calibration.corrected(rig.cell.cloud()))
            )
            unseen = 0 if seen else unseen + 1
        if not rig.operator.approves(f"The episode ended with {len(real)} pairs. The arm may go home next"):
            raise LayoutError("the operator discarded it")
        return real, sim, scenes

    def _choose(self, scene: np.ndarray, drawn: np.ndarray, rng: np.random.Generator) -> int | None:
        random = rng.random() < self._settings.random_share
        order = rng.permutation(ACTION_COUNT) if random else np.argsort(-self._policy.q_values(drawn[None])[0])
        return next((int(action) for action in order if self._rig.twin.allows(scene, int(action))), None)
