"""Where the agent believes everything to be."""

from __future__ import annotations

import math

import numpy as np

from baxter_push.agent.layout import Layout
from baxter_push.agent.registration import Registration
from baxter_push.agent.table_map import CERTAIN, SUSPECT, TableMap
from baxter_push.policy.description import describe
from baxter_push.policy.sight import CUBE, TARGET, TOOL, Found, Sight
from baxter_push.sim.physics import Pusher
from baxter_push.sim.settings import Physics
from baxter_push.task.scene import BODY, Role, add_bodies, cube_body, new_scene, object_of, place, target_of, xy

SURE = 0.7  # The probability from which a keypoint counts as seen.
_SURE_OF_JUMP = 0.95  # The same for a target that is not where it was. A glimpse of its corner misplaces it.
_JUMP = 0.015  # Metres. What is seen farther than this from its remembered place has been moved.
_TARGET_RATE = 0.3  # The share of the way that its estimate moves towards what a picture shows.
_COVERING = 0.07  # Metres from the target within which the cube or the fork covers some of it.
_HIDING = 0.1  # Metres from the cube within which a thing could hide it.
_MOST_UNSEEN_PICTURES = 15  # Of the cube or the fork, in a row.


class Belief:
    """It believes what is seen, and keeps what is hidden. The built-in physics moves a hidden cube.

    Pictures put things where the task's own camera would. Every attribute is in the table frame.

    Args:
        layout: Of the policy's geometry.
        registration: Between the two, which the caller keeps up to date. By default they are the same.

    Attributes:
        scene: The fork, the cube, the target and the distractors, shape (1,); or None until they have been seen.
        obstacles: Points that outline and fill whatever else has been seen to stand on the table, as an array of BODY.
        suspects: The same, for wherever something might stand.
        unseen: The same for what has never been seen.
        sees_cube: Whether the latest picture shows it.
        table: The maps that those points come from.
    """

    def __init__(self, layout: Layout, registration: Registration | None = None) -> None:
        self._registration = registration or Registration()
        self._layout = layout
        self.pusher = Pusher(layout.geometry, Physics())
        self.table = TableMap(layout)
        self.scene: np.ndarray | None = None
        self.obstacles = np.zeros(0, BODY)
        self.suspects = np.zeros(0, BODY)
        self.unseen = np.zeros(0, BODY)
        self.sees_cube = False
        self._in_picture: np.ndarray | None = None  # The scene, where the pictures put it.
        self._target = np.zeros(2)
        self._unseen_pictures = 0

    def as_pictured(self, position: np.ndarray) -> np.ndarray:
        """Where the pictures would put a ``position``, as (x, y) in the table frame."""
        return self._registration.to_picture(position)

    def update(self, sight: Sight, tool: np.ndarray | None, afresh: bool) -> bool:
        """Take in a picture that has nothing over the table but the arm.

        Args:
            sight: The encoder's.
            tool: The fork's (x, y) as the arm measures it, if it does.
            afresh: Whether someone may have moved things since the last picture.

        Returns:
            Whether it knows where the fork, the cube and the target are. If not, nothing has changed.
        """
        earlier = self._in_picture
        fork = sight.find(TOOL, None if earlier is None or tool is None else self.as_pictured(tool))
        sees_fork = fork.probability > SURE
        if not sees_fork and (earlier is None or tool is None):
            return False
        fork_place = fork.position if tool is None else self.as_pictured(tool)

        predicted = None if earlier is None else self._predicted_cube(earlier, fork_place)
        cube = sight.find(CUBE, None if predicted is None else xy(predicted))
        target = sight.find(TARGET, None if earlier is None else self._target)
        sees_cube = cube.probability > SURE
        if earlier is None and not (sees_cube and target.probability > SURE):
            return False
        if not (sees_cube and sees_fork) and not self._may_be_hidden(predicted, afresh):
            return False

        x, y = cube.position.tolist()
        yaw = cube.yaw + self._registration.turn  # The encoder gives it in the table frame.
        body = cube_body(x, y, yaw, self._layout.geometry.cube) if sees_cube else predicted
        self._unseen_pictures = 0 if sees_cube and sees_fork else self._unseen_pictures + 1
        self.sees_cube = sees_cube
        self._follow_target(target, fork_place, afresh)
        scene = new_scene(fork_place, body, self._target) if earlier is None else earlier
        scene["tool"] = (*fork_place, self._registration.turn)
        object_of(scene)[0] = body
        place(target_of(scene), self._target)
        self._in_picture = scene
        self.table.update(sight, self._in_picture, afresh)
        self._move_into_table_frame(self._in_picture)
        return True

    def description(self, wary: bool = False) -> np.ndarray:
        """What the Q-head reads. What has never been seen is an obstacle, unless the fork has passed it.

        Args:
            wary: Whether the suspects are obstacles too.
        """
        assert self.scene is not None
        geometry = self._layout.geometry
        ahead = self.unseen[self.unseen["y"] > self.scene["tool"]["y"][0] - geometry.cube / 2]
        seen = self.suspects if wary else self.obstacles
        obstacles = np.concatenate([seen, ahead]) if len(ahead) else seen
        return describe(self.scene, geometry, obstacles)[0]

    def certain_obstacles(self) -> np.ndarray:
        """Like ``obstacles``, for only what the encoder is sure of."""
        assert self._in_picture is not None
        return self._in_table_frame(self.table.obstacles(self._in_picture, CERTAIN))

    def _in_table_frame(self, records: np.ndarray) -> np.ndarray:
        """The same ``records``, moved."""
        place(records, self._registration.to_table(xy(records)))
        return records

    def _predicted_cube(self, earlier: np.ndarray, fork_place: np.ndarray) -> np.ndarray:
        scene = earlier.copy()
        self.pusher.push(scene, fork_place - xy(scene["tool"]))
        return object_of(scene)[0]

    def _may_be_hidden(self, cube: np.ndarray | None, afresh: bool) -> bool:
        """Whether a cube or a fork that does not show could still be where it should be."""
        if cube is None or afresh or self._unseen_pictures >= _MOST_UNSEEN_PICTURES:
            return False
        distances = np.linalg.norm(self.as_pictured(xy(self.obstacles)) - xy(cube), axis=1)
        return bool((distances < _HIDING).any())

    def _follow_target(self, target: Found, fork_place: np.ndarray, afresh: bool) -> None:
        """What shows of a target under the cube is too little to place it by, unless someone may have moved it."""
        if target.probability <= SURE:
            return
        is_covered = max(math.dist(fork_place, self._target), math.dist(fork_place, target.position)) < _COVERING
        has_jumped = math.dist(target.position, self._target) > _JUMP
        if self._in_picture is None:
            rate = 1.0
        elif has_jumped:
            rate = 1.0 if target.probability > _SURE_OF_JUMP and (afresh or not is_covered) else 0.0
        else:
            rate = 0.0 if is_covered else _TARGET_RATE
        self._target = self._target + rate * (target.position - self._target)

    def _move_into_table_frame(self, in_picture: np.ndarray) -> None:
        scene = in_picture.copy()
        if self.table.may_shove and len(self.table.distractors):
            add_bodies(scene, Role.DISTRACTOR, self.table.distractors)
        self.obstacles = self._in_table_frame(self.table.obstacles(in_picture))
        self.suspects = self._in_table_frame(self.table.obstacles(in_picture, SUSPECT))
        self.unseen = self._in_table_frame(self.table.unseen(in_picture))
        for records in (scene["tool"], scene["bodies"]["solid"], scene["goals"]):
            self._in_table_frame(records)
        scene["tool"]["heading"] = 0
        scene["bodies"]["solid"]["yaw"] -= self._registration.turn
        self.scene = scene
