"""The fake's camera: a Logitech C920 at 640x480, aimed by hand."""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.rehearsal.robot import Troubles
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.labs import lab_named
from baxter_push.sim.renderer import Renderer
from baxter_push.task import camera
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.scene import bodies_of

SIZE = (640, 480)  # Pixels across and down.
FRAME_SECONDS = 1 / 30
BUFFERED_FRAMES = 4  # usb_cam's. It stamps a frame when it reads it, so each is that much older than its stamp.
_FIELD_OF_VIEW = 43.0  # Degrees, over the picture's height.
_TILES = (6, 4)  # The renderer draws 128 pixels square. This many cover the picture, and what the lens bends into it.
_MISPLACED = 0.015  # Metres: the most, along each axis, that the camera and its aim are off.
_ROLL = np.radians(1.0)  # The most, either way.
_RADIAL = ((0.04, 0.14), (-0.25, -0.1))  # The ranges of the lens's k1 and k2.
_WOOD = (0.72, 0.58, 0.42)  # The table's colour.
_SHADOW_SOFTNESS = 6.0
_ROOM_LIGHT = (0.5, 1.5)  # The range of its brightness, as a factor.
_CAST = 0.05  # The most that the light's red, green or blue is off, as a share.
_WANTED_LEVEL = 118.0  # The mean, of 255, that the exposure seeks.
_METERING_STRIDE = 16  # Pixels between those that it measures.
_EXPOSURE_SECONDS = 0.5  # Its time constant.
_MOST_GAIN = 4.0  # It can brighten a picture no more.
_BLUR = 0.8  # Pixels, one sigma.
_NOISE = 2.5  # Levels, one sigma.
_NOISE_ROWS = 61  # The noise is drawn once, with this many spare rows, and each frame starts at one of them.
_FLIPPED_AXES = {"mirrored": (1,), "upside_down": (0, 1), "bgr": (2,)}
_STREAM = 4002  # With the seed, it names this camera's random stream.


class Webcam:
    """It has a wider view than the task's camera, a lens that distorts, noise, and automatic exposure.

    Args:
        geometry: Gives the position and the aim that the camera was meant to have.
        seed: Draws its error in those, its lens and the room's light.
        palette: The colours of the things on the table, where they are not the stand-in lab's.
    """

    def __init__(self, geometry: Geometry, seed: int, palette: PaletteSettings | None = None) -> None:
        rng = np.random.default_rng([seed, _STREAM])
        self._rng = rng
        position = geometry.camera.position + rng.uniform(-_MISPLACED, _MISPLACED, 3)
        aim = geometry.camera.aim + rng.uniform(-_MISPLACED, _MISPLACED, 3) * (1, 1, 0)
        rotation = camera.look_at(position, aim, rng.uniform(-_ROLL, _ROLL))
        matrix = camera.intrinsics(_FIELD_OF_VIEW, *SIZE)
        canvas = matrix.copy()
        canvas[:2, 2] = (PICTURE_SIZE * np.array(_TILES) - 1) / 2
        self._tiles = _tiled(
            _room(geometry, palette or PaletteSettings()), camera.compose(canvas, rotation, position), position
        )
        self._renderer = Renderer(geometry, textured=False)
        self._lens = _drawn_lens(matrix, canvas, rng)
        self._light = rng.uniform(*_ROOM_LIGHT) * rng.uniform(1 - _CAST, 1 + _CAST, 3)
        self._noise = rng.normal(0, _NOISE, (SIZE[1] + _NOISE_ROWS, SIZE[0], 3)).round().astype(np.int8)
        self._gain = 1.0
        self._drawn: tuple[bytes, np.ndarray] | None = None

    def take(self, scenes: np.ndarray, troubles: Troubles, seconds: float) -> np.ndarray:
        """Take one frame.

        Args:
            scenes: What is on the table, shape (1,).
            troubles: Say what is wrong with the camera.
            seconds: Since the last frame, for which the exposure has been adjusting.

        Returns:
            RGB uint8, shape (480, 640, 3).
        """
        clean = self._through_lens(scenes)
        light = np.zeros(3) if troubles.camera == "covered" else self._light
        level = np.mean(clean[::_METERING_STRIDE, ::_METERING_STRIDE] * light)
        wanted_gain = _WANTED_LEVEL / max(level, _WANTED_LEVEL / _MOST_GAIN)
        self._gain += (wanted_gain - self._gain) * -np.expm1(-seconds / _EXPOSURE_SECONDS)
        exposed = cv2.transform(clean, np.diag(self._gain * light * troubles.camera_gain))
        row = self._rng.integers(_NOISE_ROWS)
        picture = cv2.add(exposed, self._noise[row : row + SIZE[1]], dtype=cv2.CV_8U)
        return np.ascontiguousarray(np.flip(picture, _FLIPPED_AXES.get(troubles.camera, ())))

    def _through_lens(self, scenes: np.ndarray) -> np.ndarray:
        """The picture before exposure and noise. It is drawn again only when the scene has changed."""
        if self._drawn is None or self._drawn[0] != scenes.tobytes():
            across, down = _TILES
            tiles = self._renderer.render(np.repeat(scenes, across * down), self._tiles)
            rows = tiles.reshape(down, across, PICTURE_SIZE, PICTURE_SIZE, 3).swapaxes(1, 2)
            canvas = rows.reshape(down * PICTURE_SIZE, -1, 3)
            bent = cv2.remap(canvas, *self._lens, cv2.INTER_LINEAR)
            self._drawn = (scenes.tobytes(), cv2.GaussianBlur(bent, (3, 3), _BLUR))
        return self._drawn[1]


def _drawn_lens(matrix: np.ndarray, canvas: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """OpenCV's maps from the pixels of a camera with a random distortion to those of the undistorted ``canvas``."""
    k1, k2 = (rng.uniform(*span) for span in _RADIAL)
    distortion = np.array([k1, k2, 0.0, 0.0])
    width, height = SIZE
    pixels = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1).astype(np.float32)
    sources = cv2.undistortPoints(pixels.reshape(-1, 1, 2), matrix, distortion, P=canvas)
    return cv2.convertMaps(sources.reshape(pixels.shape), None, cv2.CV_16SC2)


def _room(geometry: Geometry, palette: PaletteSettings) -> np.ndarray:
    """The stand-in lab's colours, side light and clutter, which no training has seen."""
    lab = lab_named("similar", geometry, palette)
    room = plain_appearance(geometry, palette)
    room["table_colour"] = _WOOD
    room["object_colour"] = lab.object_colour
    room["obstacle_colours"][:, :: len(palette.obstacles)] = lab.obstacle_colour
    room["target_colour"] = lab.target_colour
    room["light"] = np.divide(lab.light, np.linalg.norm(lab.light))
    room["ambient"] = lab.ambient
    room["shadow_softness"] = _SHADOW_SOFTNESS
    boxes, colours = zip(*lab.clutter[: room["clutter"].shape[1]])
    room["clutter_count"] = len(boxes)
    room["clutter"] = bodies_of(*boxes)
    room["clutter_colours"] = colours
    return room


def _tiled(room: np.ndarray, projection: np.ndarray, position: np.ndarray) -> np.ndarray:
    """An appearance for each tile of the canvas, row by row."""
    across, down = _TILES
    tiles = np.repeat(room, across * down)
    tiles["camera_position"] = position
    for tile, (row, column) in zip(tiles, np.ndindex(down, across)):
        shift = np.eye(3)
        shift[:2, 2] = -PICTURE_SIZE * np.array([column, row])
        tile["projection"] = shift @ projection
    return tiles
