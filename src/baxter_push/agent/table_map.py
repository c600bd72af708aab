"""The agent's memory of what stands on the table."""

from __future__ import annotations

import math

import cv2
import numpy as np

from baxter_push.agent.layout import Layout
from baxter_push.compiled import kernel
from baxter_push.policy.cropping import STRIDE
from baxter_push.policy.sight import Sight
from baxter_push.task.scene import BODY, MAX_DISTRACTORS, Record, cube_body, object_in, xy
from baxter_push.task.shapes import gap, tool_gap

OCCUPIED = 0.4  # The probability from which a pixel counts as a footprint.
SUSPECT = 0.1  # And from which it is kept clear of, where there is room.
CERTAIN = 0.8  # And from which it is a reason to give up. A shadow that gets less may go when the arm moves.
_HIDDEN = 0.5
_RISE = 0.25  # The share of the way that memory moves towards a picture that shows more,
_FALL = 0.2  # and towards one that shows less.
_FILL_STRIDE = 3  # Pixels between the points that fill a footprint.
_KNOWN_CLEAR = 0.006  # Metres round the fork and the cube, where nothing can be hiding.
_CLEAR_BEHIND = 0.018  # The same behind the tool point, where only the stem is in the way.
_PUSHABLE = 0.5
_DISTRACTOR_SIDES = (0.75, 1.2)  # Of a cube's,
_FOLLOWED_SIDES = (0.5, 1.5)  # and once it is being pushed. The fork and the target blur its outline.
_AROUND = np.ones((3, 3), np.uint8)
_POINT_HEIGHT = 1.0  # Metres: nothing passes over a point.


class TableMap:
    """For each pixel, whether it has ever been seen, and the probability that something stands there.

    Args:
        layout: Of the policy's geometry.

    Attributes:
        remembered: That probability, float32, with the shape of the layout's crop.
        latest: The same by the latest picture alone, and as remembered where that hides the table.
        distractors: The cubes in the latest picture that may be pushed, as an array of BODY.
        may_shove: Set it to leave those cubes out of the maps. Until then they are obstacles like any other.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.remembered = np.zeros(layout.crop.shape, np.float32)
        self.latest = self.remembered.copy()
        self._unseen = np.ones(layout.crop.shape, np.float32)
        self.distractors = np.zeros(0, BODY)
        self.may_shove = False
        self._cube_votes = np.zeros(layout.crop.shape, int)  # Pictures in which a footprint had that size, less others.

    def update(self, sight: Sight, scene: np.ndarray, afresh: bool) -> None:
        """Believe what is seen, and keep what is hidden.

        Args:
            sight: Of a picture with nothing over the table but the arm.
            scene: Where that picture has the fork and the cube, shape (1,).
            afresh: Whether someone may have moved things since the last one.
        """
        without_distractors = self._without_distractors(sight)
        standing = without_distractors if self.may_shove else sight.standing
        _remember(standing, sight.hidden, afresh, self.remembered, self.latest, self._unseen)
        _clear_round(scene, self._layout.fork, self._layout.places, self._unseen)

    def obstacles(self, scene: np.ndarray, level: float = OCCUPIED) -> np.ndarray:
        """Points, as round BODY of no size, that outline and fill the footprints.

        Args:
            scene: Shape (1,). No point is put inside its fork or its cube.
            level: The probability from which a pixel is in a footprint.
        """
        return _points(self.remembered, level, self._layout.places, scene, self._layout.fork)

    def unseen(self, scene: np.ndarray) -> np.ndarray:
        """The same as ``obstacles``, with the same ``scene``, for what has never been seen."""
        return _points(self._unseen, _HIDDEN, self._layout.places, scene, self._layout.fork)

    def _without_distractors(self, sight: Sight) -> np.ndarray:
        """Note each footprint that has a distractor's colour and a cube's size, and return the map without them."""
        earlier = xy(self.distractors)
        self.distractors = self.distractors[:0]
        if sight.pushable.max() < _PUSHABLE:
            return sight.standing
        pushable = cv2.resize(sight.pushable, None, fx=STRIDE, fy=STRIDE) > _PUSHABLE
        count, labels = cv2.connectedComponents((pushable & (sight.standing > OCCUPIED)).view(np.uint8))
        side = self._layout.geometry.cube
        standing = sight.standing.copy()
        found: list[tuple[float, ...]] = []
        for label in range(1, count):
            footprint = labels == label
            places = self._layout.places[footprint]
            _, (length, width), degrees = cv2.minAreaRect(places)
            x, y = places.mean(axis=0).tolist()
            is_followed = self.may_shove and (np.linalg.norm(earlier - (x, y), axis=1) < side / 2).any()
            least, most = _FOLLOWED_SIDES if is_followed else _DISTRACTOR_SIDES
            is_cube = least < min(length, width) / side and max(length, width) / side < most
            self._cube_votes[footprint] += 1 if is_cube else -1
            is_usually_cube = is_followed or self._cube_votes[footprint].sum() > 0
            if is_cube and is_usually_cube and len(found) < MAX_DISTRACTORS:
                found.append(cube_body(x, y, math.radians(degrees), side))
                standing[cv2.dilate(footprint.view(np.uint8), _AROUND).view(bool) & pushable] = 0
        self.distractors = np.array(found, BODY)
        return standing


@kernel
def _remember(
    standing: np.ndarray,
    hidden: np.ndarray,
    afresh: bool,
    remembered: np.ndarray,
    latest: np.ndarray,
    unseen: np.ndarray,
) -> None:
    rows, columns = standing.shape
    scale = rows // hidden.shape[0]
    for row in range(rows):
        for column in range(columns):
            old = remembered[row, column]
            new = standing[row, column]
            if hidden[row // scale, column // scale] > _HIDDEN:
                latest[row, column] = old
                continue
            rate = _RISE if new > old else _FALL
            if afresh or unseen[row, column]:
                rate = 1.0
            remembered[row, column] = old + rate * (new - old)
            latest[row, column] = new
            unseen[row, column] = 0


@kernel
def _clear_round(scenes: np.ndarray, fork: np.ndarray, places: np.ndarray, unseen: np.ndarray) -> None:
    rows, columns = unseen.shape
    point = np.empty(1, BODY)[0]
    for row in range(rows):
        for column in range(columns):
            x = places[row, column, 0]
            y = places[row, column, 1]
            room = _KNOWN_CLEAR if y > scenes[0].tool.y else _CLEAR_BEHIND
            if unseen[row, column] and not _put(point, x, y, scenes[0], fork, room):
                unseen[row, column] = 0


@kernel
def _points(values: np.ndarray, level: float, places: np.ndarray, scenes: np.ndarray, fork: np.ndarray) -> np.ndarray:
    """Where ``values`` cross ``level`` between two neighbouring pixels, and some of the pixels that are above it."""
    rows, columns = values.shape
    above = 0
    for value in values.flat:
        above += value > level
    points = np.empty(5 * above + 1, BODY)  # A pixel has four neighbours.
    count = 0
    for row in range(rows):
        for column in range(columns):
            here = values[row, column]
            if here <= level:
                continue
            x = places[row, column, 0]
            y = places[row, column, 1]
            if row % _FILL_STRIDE == 0 and column % _FILL_STRIDE == 0:
                count += _put(points[count], x, y, scenes[0], fork, 0.0)
            for other_row, other_column in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
                if 0 <= other_row < rows and 0 <= other_column < columns and values[other_row, other_column] <= level:
                    share = (here - level) / (here - values[other_row, other_column])
                    edge_x = x + share * (places[other_row, other_column, 0] - x)
                    edge_y = y + share * (places[other_row, other_column, 1] - y)
                    count += _put(points[count], edge_x, edge_y, scenes[0], fork, 0.0)
    return points[:count]


@kernel
def _put(point: Record, x: float, y: float, scene: Record, fork: np.ndarray, room: float) -> int:
    """Fill in a point, and return 1 if it is over ``room`` metres from the fork and the cube, or else 0."""
    point.x = x
    point.y = y
    point.yaw = 0
    point.half_x = 0
    point.half_y = 0
    point.bottom = 0
    point.top = _POINT_HEIGHT
    point.round = True
    return 1 if tool_gap(fork, scene.tool, point) > room and gap(object_in(scene), point) > room else 0
