"""Checking, before any training, that the camera can see the task."""

from __future__ import annotations

import numpy as np

from baxter_push.errors import InputError
from baxter_push.sim.appearance import plain_appearance
from baxter_push.sim.masks import FEWEST_PIXELS, MaskPainter
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.generation import SceneSettings, draw_scenes
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import object_of, place, target_of, xy

_SCENES = 40
_LEAST_SHARE = 0.9  # Of them, in which each thing must show.
_THINGS = ("fork", "cube", "target")
_FORK, _CUBE, _TARGET = range(len(_THINGS))
# When in an episode: the share of the way to the target that the cube has been carried, and what must show then.
_MOMENTS = {
    "at the start": (None, (_FORK, _CUBE, _TARGET)),
    "halfway to the target": (0.5, (_CUBE,)),
    "on the target": (1.0, (_CUBE, _TARGET)),
}


def check_view(world: WorldSettings) -> None:
    """Refuse a camera from which the fork, the cube or the target is hidden, out of the picture, or too small.

    Args:
        world: Gives the camera, the table and the ranges of scenes.

    Raises:
        InputError: It names the thing and the moment.
    """
    if world.task == Geometry() and world.scenes == SceneSettings():  # Known to pass, and slow to compile.
        return
    painter = MaskPainter(world.task)
    appearances = np.repeat(plain_appearance(world.task), _SCENES)
    for (moment, (_, things)), scenes in zip(_MOMENTS.items(), _moments(world)):
        shares = (painter.areas(scenes, appearances) > FEWEST_PIXELS).mean(axis=0)
        for thing in things:
            if shares[thing] < _LEAST_SHARE:
                raise InputError(
                    f"task.camera cannot see the {_THINGS[thing]} {moment} in {1 - shares[thing]:.0%} of scenes: it is "
                    "behind the arm, out of the picture or too small. `baxter-push config --view FILE.png` shows it"
                )


def draw_view(world: WorldSettings) -> np.ndarray:
    """The camera's pictures of one scene of ``world`` at the start, halfway and at the end, side by side."""
    scenes = np.concatenate([scenes[:1] for scenes in _moments(world)])
    pictures = Renderer(world.task, textured=False).render(scenes, plain_appearance(world.task, world.palette))
    return np.hstack(list(pictures))


def _moments(world: WorldSettings) -> list[np.ndarray]:
    start = draw_scenes(_SCENES, world.task, world.scenes, np.random.default_rng(0))
    cubes = xy(object_of(start))
    moments = []
    for share, _ in _MOMENTS.values():
        scenes = start.copy()
        if share is not None:
            carried = cubes + share * (xy(target_of(start)) - cubes)
            place(scenes["tool"], carried)
            place(object_of(scenes), carried)
            scenes["bodies"][:, 1:] = np.zeros((), scenes["bodies"].dtype)  # The straight way goes through them.
        moments.append(scenes)
    return moments
