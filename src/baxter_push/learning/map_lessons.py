"""What the map encoder is shown: any things on any table, under any palette, and sometimes a hand or a sheet.

A pair of constants is the (low, high) of a uniform range.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch

from baxter_push.learning.encoder_labels import OUT_OF_SIGHT_X, as_it_appears, blind
from baxter_push.learning.furnishing import furnished
from baxter_push.learning.map_loss import Labels, map_loss
from baxter_push.learning.stage import device_of
from baxter_push.policy.description import describe
from baxter_push.policy.encoder import BaseEncoder
from baxter_push.policy.map_encoder import hues_of
from baxter_push.sim.everyday_colours import everyday_colours, from_hsv
from baxter_push.sim.marks import move_tape
from baxter_push.sim.masks import FEWEST_PIXELS, MaskPainter
from baxter_push.sim.overhead import draw_hands, draw_sheets
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.palette import BodyColour
from baxter_push.task.palette_settings import LEAST_HUE_GAP, LEAST_SATURATION, LEAST_VALUE
from baxter_push.task.scene import Role, has_role, object_of, xy

_BLIND_SHARE = 0.05
_IMPOSTOR_SHARE = 0.02  # Of the pictures, in which the cube has the wrong colour, and so is an obstacle.

_OTHER_PALETTE_SHARE = 0.45
_NAMING_COLOUR = ((LEAST_SATURATION, LEAST_VALUE), (1.25, 1.25))  # Saturation and value, then cut off at 1.
_HUE_ERROR = 7.0  # Degrees, one sigma, between a colour as it is named and as it is drawn.
_NO_DISTRACTOR_COLOUR_SHARE = 0.3  # Of the scenes that have no distractor.
_REPAINTED_SHARE = 0.4  # Of the plain obstacles, which get any colour.
_USUAL_SCENE_SHARE = 0.15  # Which have no strangers, and nothing repainted.

_HAND_SHARE = 0.16
_SHEET_SHARE = 0.15
_SHADOWLIKE_SHARE = 0.4  # Of the sheets, which have the table's colour but darker or lighter, as a shadow would.
_SHADOWLIKE = (0.4, 1.1)
_PAST_SURFACE = (-0.02, 0.02)  # Metres: where a hand or a sheet may be.

_TAPE_FROM_TOOL = 0.03  # Metres, one sigma. Dark tape there is easily taken for a part of the fork.

_CALM_TABLE_SHARE = 0.4  # Whose pattern is faint.
_CALM_CONTRAST = (0, 0.3)
_BAD_LIGHT_SHARE = 0.1
_BAD_EXPOSURE = (0.25, 1.7)  # A factor on the gain. Its logarithm is uniform.
_BAD_BALANCE = (0.7, 1.3)
_BAD_HAZE = (0, 0.4)
_ONE_LAMP_SHARE = 0.75
_HARD_SHADOW_SHARE = 0.5  # The arm's is then much like a dark sleeve.
_HARD_SHADOW = (0.3, 0.72)
_HARD_SHADOW_SOFTNESS = (0.0, 0.6)
_BARE_TABLE_SHARE = 0.3  # With no pattern at all.
_NO_SHADOW_SHARE = 0.15  # Besides those that the look leaves without.


class Staged(NamedTuple):
    """Scenes that are ready to be drawn."""

    scenes: np.ndarray
    appearances: np.ndarray
    hues: np.ndarray  # (n, 3, 3): what the encoder is asked to look for.
    shown: np.ndarray

    def take(self, rows: slice) -> Staged:
        """A copy of some ``rows``."""
        return Staged(*(array[rows].copy() for array in self))


class MapLessons:
    """Draws the map encoder's training pictures, and their labels.

    Args:
        world: The geometry, and the palette that most pictures have.
        rng: The source of every random number.
    """

    def __init__(self, world: WorldSettings, rng: np.random.Generator) -> None:
        self._geometry = world.task
        self._hues = hues_of(world.palette)
        self._rng = rng
        self._renderer = Renderer(world.task)
        self._painter = MaskPainter(world.task)

    def stage(self, scenes: np.ndarray, appearances: np.ndarray) -> Staged:
        """Vary many scenes at once, which is quicker than a batch at a time.

        Args:
            scenes: From the teacher's episodes, shape (n,).
            appearances: One for each, changed in place.
        """
        rng = self._rng
        is_usual = self._chance(_USUAL_SCENE_SHARE, len(scenes))
        appearances["costumes"]["worn"][is_usual] = False
        scenes = furnished(scenes, appearances["costumes"]["worn"] > 0, self._geometry, rng)
        hues = self._vary_palette(scenes, appearances, is_usual)
        move_tape(appearances, rng.normal(xy(scenes["tool"]), _TAPE_FROM_TOOL), rng)
        self._hold_things_over(appearances)
        self._vary_light(appearances)
        self._plant_impostors(scenes, appearances)
        shown = blind(scenes, appearances, _BLIND_SHARE, rng)
        return Staged(scenes, appearances, hues, shown)

    def draw(self, staged: Staged) -> tuple[np.ndarray, Labels]:
        """The pictures of some ``staged`` scenes, and their labels."""
        scenes, appearances, _, shown = staged
        masks = self._painter.masks(scenes, appearances)
        masks.hidden[~appearances["gain"].any(axis=1)] = 1  # The lens is covered.
        masks.overhead[~appearances["gain"].any(axis=1)] = 0
        apparent = as_it_appears(scenes, appearances["projection"], self._geometry)
        labels = Labels(
            descriptions=describe(apparent, self._geometry),
            shown=shown & (self._painter.areas(scenes, appearances) > FEWEST_PIXELS),
            yaws=object_of(scenes)["yaw"].copy(),
            masks=masks,
        )
        return self._renderer.render(scenes, appearances), labels

    def loss(self, encoder: BaseEncoder, staged: Staged, precision: torch.autocast) -> torch.Tensor:
        """A map ``encoder``'s loss on some ``staged`` scenes. It computes in the context ``precision``."""
        pictures, labels = self.draw(staged)
        device = device_of(encoder)
        with precision:
            encoding = encoder(torch.from_numpy(pictures).to(device), torch.from_numpy(staged.hues).to(device))
        return map_loss(encoder, encoding, labels)

    def _chance(self, share: float, *shape: int) -> np.ndarray:
        return self._rng.random(shape) < share

    def _vary_palette(self, scenes: np.ndarray, appearances: np.ndarray, is_usual: np.ndarray) -> np.ndarray:
        rng = self._rng
        count = len(scenes)
        # Three hues round the wheel, in either order, with the least gap between each two.
        gaps = LEAST_HUE_GAP + rng.dirichlet(np.ones(3), count) * (360 - 3 * LEAST_HUE_GAP)
        degrees = rng.uniform(0, 360, (count, 1)) + rng.choice((-1, 1), (count, 1)) * gaps.cumsum(axis=1)
        hsv = np.concatenate([degrees[..., None], rng.uniform(*_NAMING_COLOUR, (count, 3, 2)).clip(0, 1)], axis=2)
        named = from_hsv(hsv)
        hsv[..., 0] += rng.normal(0, _HUE_ERROR, (count, 3))
        drawn = from_hsv(hsv)

        is_other = ~is_usual & self._chance(_OTHER_PALETTE_SHARE, count)
        appearances["object_colour"][is_other] = drawn[is_other, 0]
        appearances["target_colour"][is_other] = drawn[is_other, 1]
        appearances["distractor_colours"][is_other] = drawn[is_other, 2:]
        hues = np.where(is_other[:, None, None], named, self._hues)
        has_distractor = has_role(scenes, Role.DISTRACTOR).any(axis=1)
        hues[~has_distractor & self._chance(_NO_DISTRACTOR_COLOUR_SHARE, count), 2] = 0

        colours = appearances["obstacle_colours"]
        is_repainted = is_other[:, None] | self._chance(_REPAINTED_SHARE, *colours.shape[:2])
        is_repainted[is_usual] = False
        colours[is_repainted] = everyday_colours((np.count_nonzero(is_repainted),), rng)
        return hues

    def _hold_things_over(self, appearances: np.ndarray) -> None:
        rng = self._rng
        geometry = self._geometry
        low, high = np.add([geometry.surface_x, geometry.surface_y], _PAST_SURFACE).T
        points = rng.uniform(low, high, (len(appearances), 2))
        lot = rng.random(len(appearances))
        hands = lot < _HAND_SHARE
        sheets = lot > 1 - _SHEET_SHARE
        bearings = rng.uniform(0, 2 * np.pi, np.count_nonzero(hands))
        appearances["overhead"][hands] = draw_hands(points[hands], bearings, geometry, rng)
        appearances["overhead"][sheets] = draw_sheets(points[sheets], geometry, rng)
        shadowlike = sheets & self._chance(_SHADOWLIKE_SHARE, len(sheets))
        shades = rng.uniform(*_SHADOWLIKE, (np.count_nonzero(shadowlike), 1))
        appearances["overhead"]["colour"][shadowlike, 0] = appearances["table_colour"][shadowlike] * shades

    def _vary_light(self, appearances: np.ndarray) -> None:
        rng = self._rng
        count = len(appearances)
        calm = np.where(self._chance(_CALM_TABLE_SHARE, count), rng.uniform(*_CALM_CONTRAST, count), 1)
        appearances["patterns"]["colour"] *= calm[:, None, None]
        appearances["patterns"]["colour"][self._chance(_BARE_TABLE_SHARE, count)] = 0
        appearances["one_lamp"] = self._chance(_ONE_LAMP_SHARE, count)
        is_hard = self._chance(_HARD_SHADOW_SHARE, count)
        appearances["shadow"][is_hard] = rng.uniform(*_HARD_SHADOW, np.count_nonzero(is_hard))
        appearances["shadow_softness"][is_hard] = rng.uniform(*_HARD_SHADOW_SOFTNESS, np.count_nonzero(is_hard))
        appearances["shadow"][self._chance(_NO_SHADOW_SHARE, count)] = 0

        is_bad = self._chance(_BAD_LIGHT_SHARE, count)
        bad = np.count_nonzero(is_bad)
        darkest, brightest = np.log(_BAD_EXPOSURE)
        exposure = np.exp(rng.uniform(darkest, brightest, (bad, 1)))
        haze = rng.uniform(*_BAD_HAZE, bad) * rng.integers(2, size=bad)
        appearances["gain"][is_bad] = exposure * rng.uniform(*_BAD_BALANCE, (bad, 3)) * (1 - haze[:, None])
        appearances["haze"][is_bad] = haze
        appearances["noise"][is_bad] *= exposure[:, 0].clip(max=1)

    def _plant_impostors(self, scenes: np.ndarray, appearances: np.ndarray) -> None:
        """Otherwise it would take whatever is in the fork for the cube."""
        chosen = self._chance(_IMPOSTOR_SHARE, len(scenes)) & ~has_role(scenes, Role.DISTRACTOR).any(axis=1)
        rows = np.flatnonzero(chosen)
        counts = has_role(scenes, Role.OBSTACLE).sum(axis=1)[rows]
        bodies = scenes["bodies"]
        bodies["solid"][rows, 1 + counts] = object_of(scenes)[rows]
        bodies["role"][rows, 1 + counts] = int(Role.OBSTACLE)
        bodies["colour"][rows, 1 + counts] = int(BodyColour.RED)
        object_of(scenes)["x"][rows] = OUT_OF_SIGHT_X
        appearances["costumes"]["worn"][rows, counts] = False
        for row, count in zip(rows, counts):
            turned = np.roll(appearances["object_colour"][row], self._rng.choice((-1, 1)))
            appearances["obstacle_colours"][row, count] = turned
