"""What a learner stores of each moment, and how that becomes a network's input."""

from __future__ import annotations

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

_APPEARANCES = 4096


class World(Protocol):
    """A batch of running episodes: the built-in simulator, or a cell."""

    scenes: np.ndarray

    def step(self, actions: np.ndarray) -> Step: ...
    def reset(self, which: np.ndarray) -> None: ...
    def state_dict(self) -> dict[str, Any]: ...
    def load_state_dict(self, state: dict[str, Any]) -> None: ...


class Observation(NamedTuple):
    inputs: np.ndarray
    scenes: np.ndarray
    projections: np.ndarray | None = None  # Of the cameras, if they are not the task's own.

    def apparent_scenes(self, geometry: Geometry) -> np.ndarray:
        return self.scenes if self.projections is None else as_it_appears(self.scenes, self.projections, geometry)


class StateObserver:
    """Stores scenes, and reads their descriptions."""

    frame = SCENE

    def __init__(self, geometry: Geometry) -> None:
        self._geometry = geometry

    def frames(self, world: Any) -> np.ndarray:
        return world.scenes

    def shuffle(self, rng: np.random.Generator) -> None:
        """Called between rounds of learning."""

    def observe(self, frames: np.ndarray, rng: np.random.Generator) -> Observation:
        return Observation(describe(frames, self._geometry), frames)


class RenderingObserver(StateObserver):
    """Stores scenes, and draws each anew when it is sampled: replay stays small and never repeats a picture."""

    def __init__(self, settings: WorldSettings) -> None:
        super().__init__(settings.task)
        self._look, self._renderer = settings.look, Renderer(settings.task, textured=settings.look.variety > 0)

    def shuffle(self, rng: np.random.Generator) -> None:
        self._appearances = draw_appearances(_APPEARANCES, self._geometry, self._look, rng)

    def observe(self, frames: np.ndarray, rng: np.random.Generator) -> Observation:
        appearances = self._appearances.take(rng.integers(_APPEARANCES, size=len(frames)))
        pictures = self._renderer.render(frames, appearances)
        return Observation(pictures, frames, appearances["projection"])


class CameraObserver(StateObserver):
    """Stores the pictures that a cell's camera took."""

    frame = np.dtype([("scene", SCENE), ("picture", "u1", (PICTURE_SIZE, PICTURE_SIZE, 3))])

    def frames(self, world: Any) -> np.ndarray:
        frames = np.zeros(len(world.scenes), self.frame)
        frames["scene"], frames["picture"] = world.scenes, world.pictures
        return frames

    def observe(self, frames: np.ndarray, rng: np.random.Generator) -> Observation:
        return Observation(frames["picture"].copy(), frames["scene"].copy())
