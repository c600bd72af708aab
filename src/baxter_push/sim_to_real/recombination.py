"""New pairs from old ones: one pair's arm and cube, among another episode's obstacles and target.

A few thousand pairs show only some 80 layouts, which a network learns by heart. The camera stands still, so what moves
in one picture can be cut out and laid over any other episode's table, with no knowledge of where the camera is.
"""

from __future__ import annotations

import cv2
import numpy as np

from baxter_push.sim_to_real.pairs import Pairs
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import bodies_of, object_of, xy
from baxter_push.task.shapes import obstacle_gaps

# The numbers of two pairs: one gives the arm and the cube, and the other the obstacles and the target.
MIXTURE = np.dtype([("arm", "i4"), ("layout", "i4")])
FEWEST_EPISODES = 8  # With fewer, their first pictures do not show the bare table between them.

_SAME_LEVELS = 15  # Two pixels whose channels all differ by less show the same thing. More would let shadows through.
_BLACK_LEVEL = 16.0  # Added before levels are divided, so that noise in the dark does not count as a change.
# A pixel that moving things only shade keeps its hue, and this much of its brightness.
_SHADE = (0.55, 1.2)
_SHADE_TINT = 0.2  # The most that its channels' shares of their usual brightness differ.
_SHADING_UNIT = 128  # A stored shading of this leaves a pixel as it is.


def mixed_scenes(scenes: np.ndarray, mixtures: np.ndarray) -> np.ndarray:
    """The scenes that mixtures show, shape (n,).

    Args:
        scenes: Of the pairs.
        mixtures: An array of MIXTURE, shape (n,).
    """
    mixed = scenes[mixtures["layout"]]
    mixed["tool"] = scenes["tool"][mixtures["arm"]]
    object_of(mixed)[:] = object_of(scenes)[mixtures["arm"]]
    return mixed


def draw_mixtures(pairs: Pairs, count: int, geometry: Geometry, rng: np.random.Generator) -> np.ndarray:
    """Draw an array of MIXTURE, in which neither the fork nor the cube touches an obstacle.

    Args:
        pairs: Only episodes whose cube soon left its start are used. If those are few, no mixture is drawn.
        count: How many to try. Those that touch are left out.
        geometry: Gives the fork's shape and the cube's size.
        rng: The source of the draws.
    """
    usable = [
        episode
        for episode in np.unique(pairs.episodes)
        if _cube_leaves(pairs.scenes[pairs.episodes == episode], geometry)
    ]
    if len(usable) < FEWEST_EPISODES:
        return np.empty(0, MIXTURE)
    candidates = np.flatnonzero(np.isin(pairs.episodes, usable))
    drawn = np.empty(count, MIXTURE)
    drawn["arm"] = rng.choice(candidates, count)
    drawn["layout"] = rng.choice(candidates, count)
    gaps = obstacle_gaps(mixed_scenes(pairs.scenes, drawn), bodies_of(*geometry.tool_parts.values()))
    return drawn[gaps > 0]


def _cube_leaves(scenes: np.ndarray, geometry: Geometry) -> bool:
    """Whether an episode's cube is clear of its start through the second half. If not, it would count as still."""
    places = xy(object_of(scenes))
    travelled = np.linalg.norm(places[len(places) // 2 :] - places[0], axis=1)
    return bool(travelled.min() > geometry.cube)


class Layers:
    """One camera's pictures, each split into what stands still through its episode and what moves.

    Args:
        pictures: RGB uint8, shape (n, height, width, 3), in the order that they were taken.
        episodes: Which episode each belongs to, shape (n,).
    """

    def __init__(self, pictures: np.ndarray, episodes: np.ndarray) -> None:
        _, firsts, self._episodes = np.unique(episodes, return_index=True, return_inverse=True)
        bare_table = np.median(pictures[firsts], axis=0)
        self._pictures = pictures
        self._stills = np.empty((len(firsts), *pictures.shape[1:]), np.uint8)
        self._table_shows = np.empty(pictures.shape[:3], bool)
        self._shading = np.empty(pictures.shape[:3], np.uint8)
        for episode in range(len(firsts)):
            members = self._episodes == episode
            self._stills[episode] = _still(pictures[members], bare_table)
            self._table_shows[members], self._shading[members] = _changes(pictures[members], self._stills[episode])

    def mixed(self, mixtures: np.ndarray) -> np.ndarray:
        """The pictures of n ``mixtures``, RGB uint8, shape (n, height, width, 3)."""
        pictures = self._pictures[mixtures["arm"]]
        for picture, (arm, layout) in zip(pictures, mixtures):
            still = self._stills[self._episodes[layout]]
            shading = cv2.cvtColor(self._shading[arm], cv2.COLOR_GRAY2RGB)
            shaded = cv2.multiply(still, shading, scale=1 / _SHADING_UNIT)
            cv2.copyTo(shaded, self._table_shows[arm].view(np.uint8), picture)
        return pictures


def _still(pictures: np.ndarray, bare_table: np.ndarray) -> np.ndarray:
    """An episode's table without the arm and the cube: whatever of its first picture lasts."""
    first = pictures[0].astype(float)
    usual = np.median(pictures, axis=0)
    lasts_to_the_end = np.where(_same(first, pictures[-1]), first, bare_table)
    return np.where(_same(first, usual), usual, lasts_to_the_end)


def _same(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.abs(one - other).max(axis=-1, keepdims=True) < _SAME_LEVELS


def _changes(pictures: np.ndarray, still: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where nothing stands in front of the ``still`` table, and how it is shaded there."""
    black = np.float32(_BLACK_LEVEL)
    shares = (pictures + black) / (still + black)
    red, green, blue = np.moveaxis(shares, -1, 0)
    least = np.minimum(np.minimum(red, green), blue)
    most = np.maximum(np.maximum(red, green), blue)
    darkest, brightest = _SHADE
    table_shows = (least > darkest) & (most < brightest) & (most - least < _SHADE_TINT)
    shading = np.minimum(green, brightest) * _SHADING_UNIT
    return table_shows, shading.round()
