"""A cell under an environment. It is opened by the first reset, so the environment can be copied until then."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any

import numpy as np

from baxter_push.cell.interface import SimulatedCell
from baxter_push.config import Config
from baxter_push.envs.cell_world import CellWorld
from baxter_push.envs.operators import operator_for
from baxter_push.envs.remote_cell import RemoteCell, check_cell
from baxter_push.errors import InputError
from baxter_push.policy.decision import middle_share
from baxter_push.sim.simulator import Step
from baxter_push.task.geometry import PICTURE_SIZE
from baxter_push.task.pushing import RewardFunction


class CellEnvWorld:
    """The world of an EnvBatch of one.

    Args:
        name: The cell's, as for a RemoteCell.
        config: The settings.
        reward: A user's own, or None.
        operator: For a real arm, or None for the usual one.
        calibration: For a real arm: the Kinect's file, or None for the usual one.
    """

    def __init__(
        self, name: str, config: Config, reward: RewardFunction | None, operator: Any, calibration: str | Path | None
    ) -> None:
        check_cell(name, config)
        self._name = name
        self._config = config
        self._reward = reward
        self._operator = operator
        self._calibration = calibration
        self._remote: RemoteCell | None = None
        self._world: CellWorld | None = None
        self._warp: Any = None
        self._reservation = contextlib.ExitStack()

    @property
    def scenes(self) -> np.ndarray:
        assert self._world
        return self._world.scenes

    def use_generator(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def reset(self, which: np.ndarray, scenes: np.ndarray | None) -> None:
        if not which[0]:
            return
        remote = self._remote or RemoteCell(self._name, self._config)
        self._remote = remote
        if scenes is not None and not remote.simulated:
            raise InputError(f"in the cell {self._name} the operator lays out the scenes, so none can be given")
        self._reservation.close()
        self._reservation.enter_context(remote.reserved())
        if self._world is None:
            cell = self._refereed(remote)
            self._world = CellWorld(cell, self._align, self._config.world, self._rng, self._reward, started=False)
        self._world.use_generator(self._rng)
        self._world.reset(which, scenes)

    def step(self, actions: np.ndarray, moving: np.ndarray | None) -> Step:
        assert self._world
        if moving is not None and not moving[0]:
            return Step(np.zeros(1, np.float32), np.zeros(1, np.int8))
        return self._world.step(actions)

    def pictures(self, which: np.ndarray | None) -> np.ndarray:
        assert self._world
        return self._world.pictures.copy()

    def close(self) -> None:
        self._reservation.close()
        if self._remote:
            self._remote.close()
        self._remote = None
        self._world = None

    def _refereed(self, remote: RemoteCell) -> SimulatedCell:
        """A simulator is its own referee. A real table needs its Kinect."""
        if remote.simulated:
            if self._operator is not None or self._calibration is not None:
                raise InputError(f"operator and calibration are for a real arm, and the cell {self._name} is simulated")
            return remote
        from baxter_push.cell.calibrating import calibrate  # These need Open3D.
        from baxter_push.cell.measured import MeasuredCell
        from baxter_push.perception.calibration import Calibration

        config = self._config
        operator = self._operator or operator_for(remote, config)
        if self._name == "rehearsal" and self._calibration is None:
            calibration = calibrate(remote, operator, config.world, config.finder, remote.table_origin())
        else:
            calibration = Calibration.load(Path(self._calibration or remote.calibration_file()))
            calibration.check_current(config.robot.table_origin, config.perception.calibration_days)
        return MeasuredCell(remote, operator, calibration, config.world, config.finder, config.collection.clearance)

    def _align(self, pictures: np.ndarray) -> np.ndarray:
        """The part of the camera's pictures that the task's own camera would see."""
        _, height, width, _ = pictures.shape
        if height == width == PICTURE_SIZE:
            return pictures
        from baxter_push.policy.view import View, Warp, warped  # Only this needs torch.

        if self._warp is None:
            assert self._remote
            share = middle_share(self._config.task, self._config.robot.camera_field_of_view)
            self._warp = Warp(View.centred(width, height, 1.0 if self._remote.simulated else share))
        return warped(self._warp, pictures)
