"""The training stage that adapts a network to a fitted camera."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from torch import Tensor

from baxter_push.learning.distillation import DistillationStage, Teacher
from baxter_push.learning.encoder_labels import encoder_loss
from baxter_push.learning.map_loss import Labels, map_loss
from baxter_push.policy.description import KEYPOINTS
from baxter_push.policy.networks import PixelNetwork
from baxter_push.sim.appearance import plain_appearance, set_projection
from baxter_push.sim.masks import MaskPainter
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim_to_real.settings import Transfer
from baxter_push.sim_to_real.view_fitting import aligned_projection
from baxter_push.task import camera
from baxter_push.task.scene import object_of

_POSITION_DOUBT = 0.05  # Metres, one sigma: how well a fit finds the camera's position.
_TABLE_ROWS = slice(32, -16)  # The part of an aligned picture that is mostly table.
_TABLE_COLUMNS = slice(32, -32)
_TABLE_PIXEL_STRIDE = 17  # Prime, so that the pixels that are sampled do not line up in columns.
_REAL_TABLE_SHARE = 0.5  # Of the simulated pictures, those whose table has the real one's colour.
_TABLE_BRIGHTNESS = (0.85, 1.15)  # Factors on that colour.
_PICTURE_BRIGHTNESS = (0.7, 1.25)  # Factors on a real picture.
_CHANNEL_BALANCE = (0.92, 1.08)  # Factors on each of its channels.


class LabelledPictures(NamedTuple):
    """Real pictures, with what the keypoint encoder should read off them."""

    pictures: np.ndarray  # (n, 128, 128, 3), warped to the simulator's view.
    descriptions: np.ndarray  # (n, DESCRIPTION_SIZE)
    scenes: np.ndarray  # (n,)


class AdaptationStage(DistillationStage):
    """Distillation as seen from the fitted camera, with some real pictures in every batch.

    The simulated scenes are what keep a few hundred real pictures from being learned by heart.

    Args:
        network: The student, which is trained in place.
        teacher: From scenes to the Q-values to imitate.
        world: The simulated scenes, and how their appearance varies.
        camera_position: The real camera's (x, y, z) in the table frame.
        real: The real pictures to train on.
        settings: The number of updates, and the batches' sizes.
        seed: Of everything random.
    """

    def __init__(
        self,
        network: PixelNetwork,
        teacher: Teacher,
        world: WorldSettings,
        camera_position: np.ndarray,
        real: LabelledPictures,
        settings: Transfer,
        seed: int,
    ) -> None:
        super().__init__(network, teacher, world, settings.adaptation, np.random.default_rng(seed))
        self._camera_position = camera_position
        self._real = real
        self._real_batch = settings.real_batch
        self._painter = MaskPainter(world.task)
        self._as_fitted = plain_appearance(world.task)
        set_projection(self._as_fitted, aligned_projection(camera_position, world.task))
        table_pixels = real.pictures[:, _TABLE_ROWS, _TABLE_COLUMNS].reshape(-1, 3)
        self._table_colour = np.median(table_pixels[::_TABLE_PIXEL_STRIDE], axis=0) / 255

    def appearances(self, count: int) -> np.ndarray:
        appearances = super().appearances(count)
        geometry = self._world.task
        positions = self._camera_position + self.rng.normal(0, _POSITION_DOUBT, (count, 3))
        projections = aligned_projection(positions, geometry)
        jitter = camera.aligning_homography(projections, appearances["projection"], geometry.cube / 2)
        set_projection(appearances, jitter @ projections)

        like_real = self.rng.random(count) < _REAL_TABLE_SHARE
        brightness = self.rng.uniform(*_TABLE_BRIGHTNESS, size=(np.count_nonzero(like_real), 1))
        appearances["table_colour"][like_real] = self._table_colour * brightness
        return appearances

    def extra_loss(self) -> Tensor | float:
        count = self._real_batch
        if not count:
            return 0.0
        chosen = self.rng.integers(len(self._real.pictures), size=count)
        brightness = self.rng.uniform(*_PICTURE_BRIGHTNESS, size=(count, 1, 1, 1))
        balance = self.rng.uniform(*_CHANNEL_BALANCE, size=(count, 1, 1, 3))
        factors = (brightness * balance).astype(np.float32)
        pictures = (self.tensor(self._real.pictures[chosen]) * self.tensor(factors)).clamp(max=255)
        encoder = self.student.encoder
        with self._optimiser.precision():
            encoding = encoder(pictures)

        descriptions = self._real.descriptions[chosen]
        shown = np.ones((count, len(KEYPOINTS)), bool)
        weight = count / self._settings.optimiser.batch  # A real picture counts as much as a simulated one.
        if encoding.maps is None:
            return weight * encoder_loss(encoder, encoding, self.tensor(descriptions), self.tensor(shown))
        scenes = self._real.scenes[chosen]
        masks = self._painter.masks(scenes, np.repeat(self._as_fitted, count))
        labels = Labels(descriptions, shown, object_of(scenes)["yaw"].copy(), masks)
        return weight * map_loss(encoder, encoding, labels, hidden_is_known=False)
