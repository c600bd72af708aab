"""``BaxterPush-v0``, single and vectorised."""

from __future__ import annotations

from typing import Any, Mapping

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from baxter_push.errors import InputError
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator
from baxter_push.sim.viewer import Viewer
from baxter_push.task.geometry import ACTION_COUNT, PICTURE_SIZE
from baxter_push.task.rules import Outcome
from baxter_push.task.scene_files import parse_scenes

_METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}
_LABELS = np.array([outcome.label for outcome in Outcome], object)


class PushVectorEnv(VectorEnv):
    """Keyword arguments are sections of the configuration, such as ``scenes={"obstacles": [3, 3]}``.

    ``reset(options={"scene": line})`` starts from a line of a scene file. ``info["outcome"]`` says how an episode
    ended. A timeout is a truncation; the other endings are terminations.
    """

    metadata = {**_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **sections: Mapping[str, Any]) -> None:
        if num_envs < 1:
            raise InputError(f"expected at least one environment, got {num_envs}")
        self.settings = WorldSettings.parse(sections, "BaxterPush-v0")
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_observation_space = spaces.Box(0, 255, (PICTURE_SIZE, PICTURE_SIZE, 3), np.uint8)
        self.single_action_space = spaces.Discrete(ACTION_COUNT)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._started = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or not self._started:
            self.simulator = Simulator(self.settings, self.num_envs, self.np_random)
            self._viewer = Viewer(self.num_envs, self.settings, self.np_random)
        else:
            self._restart(np.ones(self.num_envs, bool))
        if options and "scene" in options:
            self.simulator.scenes[:] = parse_scenes([("options['scene']", options["scene"])], self.settings.task)
        self._started, self._ended = True, np.zeros(self.num_envs, bool)
        return self._observe(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if not self._started:
            raise gymnasium.error.ResetNeeded("call reset before step")
        actions = np.asarray(actions)
        whole = actions.shape == (self.num_envs,) and actions.dtype.kind in "iu"
        if not (whole and actions.min() >= 0 and actions.max() < ACTION_COUNT):
            raise InputError(f"expected {self.num_envs} integer actions from 0 to {ACTION_COUNT - 1}, got {actions}")
        rewards, outcomes = self.simulator.step(actions)
        if self._ended.any():
            self._restart(self._ended)
            rewards[self._ended], outcomes[self._ended] = 0, Outcome.RUNNING
        self._ended, truncated = outcomes != 0, outcomes == int(Outcome.TIMEOUT)
        info = {"outcome": _LABELS[outcomes], "is_success": outcomes == int(Outcome.SUCCESS)}
        info.update({f"_{key}": np.ones(self.num_envs, bool) for key in info})
        return self._observe(), rewards, self._ended ^ truncated, truncated, info

    def render(self) -> Any:
        return tuple(self._pictures.copy())

    def _restart(self, which: np.ndarray) -> None:
        self.simulator.reset(which)
        self._viewer.renew(which)

    def _observe(self) -> np.ndarray:
        self._pictures = self._viewer.pictures(self.simulator.scenes)
        return self._pictures


class PushEnv(gymnasium.Env):
    """One environment; see PushVectorEnv."""

    metadata = dict(_METADATA)

    def __init__(self, render_mode: str | None = None, **sections: Mapping[str, Any]) -> None:
        self._batch = PushVectorEnv(1, render_mode, **sections)
        self.render_mode, self._over = render_mode, False
        self.observation_space = self._batch.single_observation_space
        self.action_space = self._batch.single_action_space

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._over = False
        return self._batch.reset(seed=seed, options=options)[0][0], {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise gymnasium.error.ResetNeeded("the episode has ended; call reset")
        pictures, rewards, terminated, truncated, info = self._batch.step(np.reshape(action, -1))
        self._over = bool(terminated[0] or truncated[0])
        told = {"outcome": info["outcome"][0], "is_success": bool(info["is_success"][0])}
        return pictures[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), told

    def render(self) -> Any:
        return self._batch.render()[0] if self.render_mode else None
