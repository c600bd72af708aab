"""The way in for Stable-Baselines3, which is not imported until it is wanted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gymnasium.vector import AutoresetMode

from baxter_push.envs.gym_vector_env import PushVectorEnv

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv


def make_sb3_env(num_envs: int = 1, seed: int | None = None, **options: Any) -> VecEnv:
    """``BaxterPush-v0`` as a Stable-Baselines3 ``VecEnv``, stepped as one batch and with episode statistics.

    Args:
        num_envs: How many environments.
        seed: For the first reset.
        options: The keyword arguments of ``BaxterPush-v0``, such as ``obs_type``, ``reward`` and ``cell``.
    """
    from stable_baselines3.common.vec_env import VecMonitor

    from baxter_push.envs.sb3_env import PushVecEnv

    envs = PushVecEnv(PushVectorEnv(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options))
    if seed is not None:
        envs.seed(seed)
    return VecMonitor(envs)
