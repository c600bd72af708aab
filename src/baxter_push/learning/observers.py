"""What a learner stores of each moment, and how that becomes a network's input."""

from __future__ import annotations

import abc
from typing import Any, NamedTuple, Protocol

import numpy as np

from baxter_push.learning.encoder_labels import as_it_appears
from baxter_push.policy.description import describe
from baxter_push.sim.appearance import draw_appearances
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Step
from baxter_push.task.geometry import PICTURE_SIZE, Geometry
from baxter_push.task.scene import SCENE

_APPEARANCES_PER_ROUND = 4096  # They are drawn in bulk, and each picture picks one.


class World(Protocol):
    """A batch of running episodes: the built-in simulator, or a cell."""

    scenes: np.ndarray  # The ground truth, shape (n,).

    def step(self, actions: np.ndarray) -> Step:
        """Take one action in each episode, shape (n,), and return the rewards and outcomes."""

    def reset(self, which: np.ndarray) -> None:
        """Start new episodes where the mask, shape (n,), is set."""

    def state_dict(self) -> dict[str, Any]:
        """All that is needed to go on with the running episodes."""

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from what ``state_dict`` returned."""


class Observation(NamedTuple):
    """A batch of a network's inputs, with the ground truth behind them."""

    inputs: np.ndarray
    scenes: np.ndarray
    projections: np.ndarray | None = None  # Of the cameras, if they are not the task's own.

    def apparent_scenes(self, geometry: Geometry) -> np.ndarray:
        """The scenes as the pictures make them appear, which are the encoder's labels.

        Args:
            geometry: The task's, with its own camera.
        """
        if self.projections is None:
            return self.scenes
        return as_it_appears(self.scenes, self.projections, geometry)


class Observer(abc.ABC):
    """Takes frames from a world for the replay, and makes a network's inputs from them. By default a frame is a scene.

    Attributes:
        frame: The record that is stored for each step.
    """

    frame: np.dtype = SCENE

    def frames(self, world: Any) -> np.ndarray:
        """What to store of this moment, shape (n,). It may share the world's memory.

        Args:
            world: The running episodes.
        """
        return world.scenes

    def start_round(self, rng: np.random.Generator) -> None:  # noqa: B027 (most observers have nothing to do)
        """Prepare for a round of learning. Nothing is kept from one to the next, so checkpoints hold no observer.

        Args:
            rng: The learner's.
        """

    @abc.abstractmethod
    def observe(self, frames: np.ndarray, rng: np.random.Generator) -> Observation:
        """Make a network's inputs.

        Args:
            frames: From ``frames`` or from the replay, shape (n,).
            rng: The learner's.
        """


class StateObserver(Observer):
    """Stores scenes, and reads their descriptions.

    Args:
        geometry: The task's.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry

    def observe(self, frames: np.ndarray, rng: np.random.Generator) -> Observation:
        return Observation(describe(frames, self._geometry), frames)


class RenderingObserver(Observer):
    """Stores scenes, and draws each anew when it is sampled: replay stays small and never repeats a picture.

    Args:
        settings: The geometry to draw, and how much its appearance varies.
    """

    def __init__(self, settings: WorldSettings) -> None:
        self._settings = settings
        self._renderer = Renderer(settings.task, textured=settings.look.variety > 0)

    def start_round(self, rng: np.random.Generator) -> None:
        world = self._settings
        self._appearances = draw_appearances(_APPEARANCES_PER_ROUND, world.task, world.look, rng, world.palette)

    def observe(self, frames: np.ndarray, rng: np.random.Generator) -> Observation:
        chosen = rng.integers(_APPEARANCES_PER_ROUND, size=len(frames))
        appearances = self._appearances.take(chosen)
        pictures = self._renderer.render(frames, appearances)
        return Observation(pictures, frames, appearances["projection"])


class CameraObserver(Observer):
    """Stores the pictures that a cell's camera took."""

    frame = np.dtype([("scene", SCENE), ("picture", "u1", (PICTURE_SIZE, PICTURE_SIZE, 3))])

    def frames(self, world: Any) -> np.ndarray:
        frames = np.zeros(len(world.scenes), self.frame)
        frames["scene"] = world.scenes
        frames["picture"] = world.pictures
        return frames

    def observe(self, frames: np.ndarray, rng: np.random.Generator) -> Observation:
        return Observation(frames["picture"].copy(), frames["scene"].copy())
