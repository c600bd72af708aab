"""``BaxterPush-v0``, one environment."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np

from baxter_push.envs.batch import METADATA, EnvBatch, endings
from baxter_push.task.poses import row_of

_ALL = np.ones(1, bool)
_JUST_BEGUN = np.zeros(1, np.int8)


class PushEnv(gymnasium.Env):
    """The paper's task under its referee: an episode ends as soon as the cube arrives, or something is hit.

    A timeout is a truncation, and the other endings are terminations. ``info`` has ``outcome``, ``is_success`` and the
    poses of ``task.poses.poses_of``. ``reset(options={"scene": line})`` starts from a line of a scene file.

    Args:
        render_mode: None or "rgb_array".
        options: As for ``envs.batch.EnvBatch``.
    """

    metadata = dict(METADATA)

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self._batch = EnvBatch(1, render_mode, **options)
        self._over = False
        self.render_mode = render_mode
        self.observation_space = self._batch.observation_space
        self.action_space = self._batch.action_space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        scenes = self._batch.scenes_in(options)
        super().reset(seed=seed)
        self._batch.reset(_ALL, self.np_random, scenes)
        self._over = False
        return self._batch.observe()[0], self._info(_JUST_BEGUN)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise gymnasium.error.ResetNeeded("the episode has ended; call reset")
        rewards, outcomes = self._batch.step(np.reshape(action, -1))
        terminated, truncated = endings(outcomes.item())
        self._over = terminated or truncated
        return self._batch.observe()[0], rewards.item(), terminated, truncated, self._info(outcomes)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return self._batch.render()[0]

    def close(self) -> None:
        self._batch.close()

    def _info(self, outcomes: np.ndarray) -> dict[str, Any]:
        info = row_of(self._batch.info(outcomes), 0)
        info["is_success"] = bool(info["is_success"])
        return info
