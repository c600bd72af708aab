"""What the paper's transfer methods train on: real pictures, and the Q-values of their simulated twins."""

from __future__ import annotations

from typing import Callable

import cv2
import numpy as np

from baxter_push.policy.policy import Policy
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.renderer import Renderer
from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.sim_to_real.recombination import Layers, draw_mixtures, mixed_scenes
from baxter_push.sim_to_real.report import in_batches
from baxter_push.sim_to_real.settings import Transfer
from baxter_push.task.geometry import PICTURE_SIZE

_MOST_MIXTURES_PER_PAIR = 25  # Each is labelled once, and may be drawn many times.
_TWINS_COMPARED = 16
_SAME_RENDERER = 1.0  # Levels: the mean difference below which two pictures count as drawn by one renderer.


def labelled(source: Policy, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
    """The real pictures as the network sees them, and the Q-values that they should give.

    Args:
        source: The policy that was learned in simulation.
        pairs: With their simulated pictures.
    """
    assert pairs.sim is not None
    return in_batches(source.aligned, pairs.real), in_batches(source.q_values, pairs.sim)


class Examples:
    """Training batches: pairs and mixtures of them, each moved by a few pixels.

    Both keep the network from learning the few layouts by their pixels.

    Args:
        source: The policy that was learned in simulation.
        pairs: Those to train on, with their simulated pictures.
        settings: The share of mixtures, the shift and the epochs.
        rng: The source of every draw.

    Attributes:
        pictures: The pairs' own, as ``labelled`` gives them.
        targets: Their Q-values, shape (n, 5).
    """

    def __init__(self, source: Policy, pairs: Pairs, settings: Transfer, rng: np.random.Generator) -> None:
        self.pictures, self.targets = labelled(source, pairs)
        self._settings = settings
        self._rng = rng
        per_pair = min(settings.mixed_share * settings.epochs, _MOST_MIXTURES_PER_PAIR)
        self._mixtures = draw_mixtures(pairs, round(per_pair * len(pairs.scenes)), source.geometry, rng)
        if len(self._mixtures):
            self._layers = Layers(self.pictures, pairs.episodes)
            twins = _twin_painter(pairs, source)
            self._mixed_targets = in_batches(lambda mixtures: source.q_values(twins(mixtures)), self._mixtures)

    def draw(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A batch of pictures, shape (n, 128, 128, 3), and their Q-values, shape (n, 5).

        Args:
            indices: Of n pairs. Some of them give way to mixtures.
        """
        pictures = self.pictures[indices]
        targets = self.targets[indices]
        if len(self._mixtures):
            mixed = self._rng.random(len(indices)) < self._settings.mixed_share
            chosen = self._rng.integers(len(self._mixtures), size=np.count_nonzero(mixed))
            pictures[mixed] = self._layers.mixed(self._mixtures[chosen])
            targets[mixed] = self._mixed_targets[chosen]
        return _shifted(pictures, self._settings.shift, self._rng), targets


def _twin_painter(pairs: Pairs, source: Policy) -> Callable[[np.ndarray], np.ndarray]:
    """From mixtures to their simulated pictures. The built-in twin draws them anew; another's are cut and pasted."""
    assert pairs.sim is not None
    renderer = Renderer(source.geometry, textured=False)
    appearance = plain_appearance(source.geometry, source.palette)
    drawn = renderer.render(pairs.scenes[:_TWINS_COMPARED], appearance)
    if np.abs(drawn.astype(int) - pairs.sim[:_TWINS_COMPARED]).mean() > _SAME_RENDERER:
        return Layers(pairs.sim, pairs.episodes).mixed
    return lambda mixtures: renderer.render(mixed_scenes(pairs.scenes, mixtures), appearance)


def _shifted(pictures: np.ndarray, shift: int, rng: np.random.Generator) -> np.ndarray:
    """Move each picture, in place, by up to ``shift`` pixels along each axis. Its edge is repeated to fill the gap."""
    corners = rng.integers(2 * shift + 1, size=(len(pictures), 2))
    for picture, (top, left) in zip(pictures, corners):
        padded = cv2.copyMakeBorder(picture, shift, shift, shift, shift, cv2.BORDER_REPLICATE)
        picture[:] = padded[top : top + PICTURE_SIZE, left : left + PICTURE_SIZE]
    return pictures
