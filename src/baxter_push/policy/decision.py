"""What a policy makes of one picture, whatever runs it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple, Sequence

import numpy as np

from baxter_push.errors import InputError
from baxter_push.policy.sight import Sight
from baxter_push.task.geometry import Geometry
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.rules import Rules

OUTPUT_NAMES = ("q", "arrived", "visible")
# What our own networks give after those, and after these the fields of a Sight if they map the table.
INNER_NAMES = ("keypoints", "picture", "description")
_ASPECT_TOLERANCE = 0.01


class Decision(NamedTuple):
    """A policy's reading of one picture.

    Attributes:
        action: The best push, from 0 to 4.
        q: Each push's value, shape (5,).
        arrived: Whether the cube is on the target.
        visible: Whether the tool, the cube and the target can all be made out. If not, the rest means nothing.
        keypoints: Where those three are seen, shape (3, 2), in metres. None if the policy cannot locate them.
        picture: The 128x128 picture that the network was shown, if the policy says.
        sight: All that its encoder made of that picture, if it maps the table.
    """

    action: int
    q: np.ndarray
    arrived: bool
    visible: bool
    keypoints: np.ndarray | None = None
    picture: np.ndarray | None = None
    sight: Sight | None = None


class BasePolicy(ABC):
    """One picture in, Q-values out, with no memory. Pictures are RGB uint8, shape (height, width, 3).

    Attributes:
        path: The file that it was read from, if any.
    """

    path: Path | None = None

    @property
    @abstractmethod
    def tells_arrival(self) -> bool:
        """Whether ``Decision.arrived`` can ever be true."""

    @property
    @abstractmethod
    def geometry(self) -> Geometry | None:
        """What it was made for, if it says."""

    @property
    @abstractmethod
    def fitted(self) -> bool:
        """Whether it takes one camera's raw pictures, and no others."""

    @property
    @abstractmethod
    def lab(self) -> str:
        """The stand-in lab that it was transferred to, or nothing."""

    @abstractmethod
    def decide(self, picture: np.ndarray) -> Decision:
        """One decision on ``picture``, on one core."""

    @abstractmethod
    def decide_batch(self, pictures: np.ndarray) -> list[Decision]:
        """A decision on each of ``pictures``, shape (n, height, width, 3)."""

    @abstractmethod
    def aligned(self, pictures: np.ndarray) -> np.ndarray:
        """A batch of ``pictures`` as the network sees them."""

    @abstractmethod
    def for_camera(self, field_of_view: float) -> BasePolicy:
        """A copy for a camera that sees ``field_of_view`` degrees over its height.

        Unless it is fitted, it uses the part of each picture that the task's own camera would see.
        """

    def for_rules(self, rules: Rules) -> BasePolicy:
        """A policy that, as far as it can, reports arrival only within the success radius of ``rules``."""
        return self

    def for_palette(self, palette: PaletteSettings) -> BasePolicy:
        """A policy that looks for the colours of ``palette``.

        Raises:
            InputError: If this one knows only the colours that it was made for, and those are others.
        """
        made_for = self.palette
        if made_for is None or (made_for.object, made_for.target, made_for.obstacles) == (
            palette.object,
            palette.target,
            palette.obstacles,
        ):
            return self
        raise InputError(
            f"{self.path or 'this policy'} knows only the colours that it was made for: "
            f"its palette.{made_for.differences(palette)[0]}"
        )

    @property
    def palette(self) -> PaletteSettings | None:
        """The colours that it looks for, if it says."""
        return None

    @property
    def arrival_radius(self) -> float:
        """Metres from the target within which it takes the cube to have arrived. Only for one that gives a sight."""
        raise NotImplementedError

    @property
    def reads_descriptions(self) -> bool:
        """Whether it has a Q-head that can be asked about any scene, through ``values_of``."""
        return False

    def values_of(self, description: np.ndarray) -> np.ndarray:
        """The Q-values, shape (5,), of a scene's ``description``. Only for one that reads them."""
        raise NotImplementedError

    def check_geometry(self, geometry: Geometry, name: str) -> None:
        """Raise InputError, calling this policy ``name``, if it was made for another ``geometry``."""
        differences = self.geometry.differences(geometry) if self.geometry else []
        if differences:
            raise InputError(f"{name} was made for another geometry: its task.{'; its task.'.join(differences)}")


def check_pictures(pictures: np.ndarray, camera: tuple[int, int] | None = None) -> tuple[int, int]:
    """The width and height of a batch of pictures.

    Args:
        pictures: They are refused unless they are RGB uint8.
        camera: The width and height of the camera that they must come from, at whatever resolution.
    """
    if pictures.dtype != np.uint8 or pictures.ndim != 4 or pictures.shape[3] != 3 or 0 in pictures.shape[1:]:
        raise InputError(f"expected RGB uint8 pictures, got {pictures.dtype} of shape {pictures.shape[1:]}")
    _, height, width, _ = pictures.shape
    if camera and not math.isclose(width / height, camera[0] / camera[1], rel_tol=_ASPECT_TOLERANCE):
        raise InputError(
            f"the policy was fitted to a {camera[0]}x{camera[1]} camera, but the picture is {width}x{height}"
        )
    return width, height


def decisions_from(q: np.ndarray, arrived: np.ndarray, visible: np.ndarray, *others: Any) -> list[Decision]:
    """Split a network's outputs into decisions.

    Args:
        q: Shape (n, 5).
        arrived: Shape (n,).
        visible: Shape (n,).
        others: A decision's later fields, in order. Each has a row for each picture, or is None.
    """
    columns = [[None] * len(q) if column is None else column for column in others]
    rows = zip(q.argmax(axis=1).tolist(), q, arrived.tolist(), visible.tolist(), *columns)
    return [Decision(*row) for row in rows]


def inner_columns(inner: Sequence[np.ndarray], judges: bool) -> tuple[Any, ...]:
    """The later fields of a batch of decisions, for ``decisions_from``.

    Args:
        inner: The values that ``INNER_NAMES`` speaks of.
        judges: Whether the encoder that gave them can be believed.
    """
    keypoints, pictures, _, *maps = inner
    sights = [Sight(*fields) for fields in zip(*maps)] if maps else None
    return keypoints if judges else None, pictures, sights


def middle_share(geometry: Geometry, field_of_view: float) -> float:
    """The share of a picture's height that the camera of ``geometry`` would see, out of ``field_of_view`` degrees."""
    ours = np.tan(np.radians(geometry.camera.field_of_view) / 2)
    theirs = np.tan(np.radians(field_of_view) / 2)
    return float(ours / theirs)
