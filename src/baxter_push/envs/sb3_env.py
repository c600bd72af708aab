"""Stable-Baselines3's ``VecEnv`` over the batched simulator."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from baxter_push.envs.gym_vector_env import PushVectorEnv
from baxter_push.errors import InputError


class PushVecEnv(VecEnv):
    """Speaks Stable-Baselines3's conventions for ``envs``, which must reset in the same step."""

    def __init__(self, envs: PushVectorEnv) -> None:
        assert envs.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> np.ndarray:
        options = self._options[0]
        if any(others != options for others in self._options):
            raise InputError("the environments are one batch, so they take the same reset options")
        observations, info = self.envs.reset(seed=self._seeds[0], options=options)
        self.reset_infos = _split(info)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        dones = terminated | truncated
        final_observations = info.pop("final_obs", None)
        final_info = info.pop("final_info", None)
        infos = _split(info)
        if dones.any():
            final_infos = _split(final_info)
            for row in np.flatnonzero(dones):
                self.reset_infos[row] = infos[row]
                infos[row] = {**final_infos[row], "terminal_observation": final_observations[row]}
        for each, cut_short in zip(infos, (truncated & ~terminated).tolist()):
            each["TimeLimit.truncated"] = cut_short
        return observations, rewards, dones, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> list[np.ndarray | None]:
        return list(self.envs.render() or [None] * self.num_envs)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(f"the environments are one batch, with no {attr_name} of their own to set")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        raise InputError(f"the environments are one batch, with no {method_name} of their own to call")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _split(info: dict[str, Any]) -> list[dict[str, Any]]:
    """From Gymnasium's arrays by key to a dictionary for each environment."""
    keys = [key for key in info if not key.startswith("_")]
    columns = [info[key].tolist() if info[key].ndim == 1 else info[key] for key in keys]
    return [dict(zip(keys, row)) for row in zip(*columns)]
