"""A real cell with a Kinect for a referee, so that it can be used as a simulated one is."""

from __future__ import annotations

import numpy as np

from baxter_push.cell.interface import Cell, GroundTruth
from baxter_push.cell.operator import Operator
from baxter_push.cell.twin import Twin
from baxter_push.errors import CellError
from baxter_push.perception.calibration import Calibration
from baxter_push.perception.clouds import Cloud
from baxter_push.perception.scenes import LayoutError, SceneReader
from baxter_push.perception.settings import Perception
from baxter_push.perception.units import units_checked
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.geometry import Geometry
from baxter_push.task.rules import obstacles_moved
from baxter_push.task.scene import xy

_MOST_LAYOUTS = 10  # That are refused in a row before it gives up.
MOST_UNSEEN_MOVES = 3  # In a row. The twin's guess at where the object is drifts with each.
_LEAST_SHIFT = 0.008  # Metres that an obstacle must move for the Kinect to tell it from noise.


def first_cloud(
    cell: Cell, calibration: Calibration, geometry: Geometry, settings: Perception
) -> tuple[Cloud, np.ndarray]:
    """A corrected cloud and the tool's position, once it is checked that the Kinect has not been moved.

    Args:
        cell: With its arm at rest.
        calibration: Of its Kinect.
        geometry: The task's.
        settings: The cube finder's.
    """
    raw = cell.cloud()
    cloud = calibration.corrected(raw)
    tool = cell.refresh()
    with units_checked(raw, geometry.cube, settings):
        calibration.check_unmoved(cloud, tool, geometry)
    return cloud, tool


class MeasuredCell:
    """A ``cell.interface.SimulatedCell`` whose scenes an operator lays out, and whose ground truth is measured.

    A push that the twin says would come too near an obstacle or the edge is not made, and counts as if it had hit.

    Args:
        cell: The real one.
        operator: Who stands by it.
        calibration: Of its Kinect.
        world: The task and its physics.
        settings: The cube finder's.
        clearance: In metres, to be kept from obstacles and from the edge of the work-surface.
    """

    def __init__(
        self,
        cell: Cell,
        operator: Operator,
        calibration: Calibration,
        world: WorldSettings,
        settings: Perception,
        clearance: float,
    ) -> None:
        self._cell = cell
        self._operator = operator
        self._calibration = calibration
        self._geometry = world.task
        self._rules = world.rules.overlaid({"obstacle_shift": max(world.rules.obstacle_shift, _LEAST_SHIFT)})
        self._settings = settings
        self._clearance = clearance
        self._reader = SceneReader(calibration, world.task, settings)
        self._twin = Twin(world, clearance)
        self.picture = cell.picture
        self.cloud = cell.cloud
        self.refresh = cell.refresh
        self.home = cell.home

    def set_scene(self, scenes: np.ndarray | None = None) -> None:
        """Go home to the tool's place in ``scenes``, and have the operator lay out the rest as they like."""
        self._operator.stand_clear("A new episode begins")
        tool = self._cell.home(None if scenes is None else tuple(xy(scenes["tool"])[0].tolist()))
        for _ in range(_MOST_LAYOUTS):
            self._operator.lay_out(tool)
            cloud, self.tool = first_cloud(self._cell, self._calibration, self._geometry, self._settings)
            try:
                self._start = self._reader.first(cloud, self._reader.cubes(cloud), self.tool)
                break
            except LayoutError as error:
                if not self._operator.approves(f"That is not a scene: {error}. Lay it out again"):
                    raise
        else:
            raise CellError(f"{_MOST_LAYOUTS} layouts in a row could not be read")
        if not self._operator.approves("The scene has been read. The arm will move next"):
            raise CellError("the operator declined")
        self._cell.refresh()
        self._scenes = self._start
        self._collided = False
        self._unseen = 0

    def push(self, action: int) -> np.ndarray:
        """Push, if the twin allows ``action``, and locate the cubes again.

        Raises:
            MotionError: With ``Fault.BOUNDS`` near the edge, and ``Fault.STOPPED`` if the operator objects.
            LayoutError: If a cube has appeared, or the object has been out of sight for too long.
        """
        if self._operator.objects():
            raise MotionError(Fault.STOPPED, "the operator ended the episode")
        aim = xy(self._scenes["tool"]) + self._geometry.moves[action]
        if not self._geometry.on_surface(aim, -self._clearance)[0]:
            raise MotionError(Fault.BOUNDS, "that push would leave the work-surface")
        if not self._twin.allows(self._scenes, action):
            self._collided = True
            return self.tool
        self.tool = self._cell.push(action)
        predicted = self._twin.moved(self._scenes, self.tool)
        cubes = self._reader.cubes(self._calibration.corrected(self._cell.cloud()))
        self._scenes, seen = self._reader.update(predicted, cubes)
        self._collided |= bool(obstacles_moved(self._start, self._scenes, self._rules)[0])
        self._unseen = 0 if seen else self._unseen + 1
        if self._unseen > MOST_UNSEEN_MOVES:
            raise LayoutError(f"the Kinect has not seen the cube for {self._unseen} moves")
        return self.tool

    def ground_truth(self) -> GroundTruth:
        """As the Kinect last measured it."""
        return GroundTruth(self._scenes.copy(), self._collided, self._scenes is self._start)
