"""``BaxterPush-v0``, many environments stepped together."""

from __future__ import annotations

from typing import Any, Sequence

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from baxter_push.envs.batch import METADATA, EnvBatch, endings
from baxter_push.errors import InputError
from baxter_push.task.rules import Outcome

_RESET_MASK = "reset_mask"


class PushVectorEnv(VectorEnv):
    """PushEnv in a batch, with one random generator for all.

    A list of seeds gives each environment the first episode that a PushEnv would have with its seed.

    Args:
        num_envs: How many.
        render_mode: None or "rgb_array".
        autoreset_mode: When an ended episode is replaced: at the next step, at the same one, or only by
            ``reset(options={"reset_mask": mask})``.
        max_episode_steps: Also truncate episodes after this many steps, as a TimeLimit would.
        options: As for ``envs.batch.EnvBatch``.
    """

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self._batch = EnvBatch(num_envs, render_mode, **options)
        try:
            self._autoreset = AutoresetMode(autoreset_mode)
        except ValueError:
            raise InputError(f"autoreset_mode is one of {[mode.value for mode in AutoresetMode]}") from None
        if max_episode_steps is not None and max_episode_steps < 1:
            raise InputError(f"max_episode_steps must be at least 1, got {max_episode_steps}")
        self._most_steps = max_episode_steps
        self._steps = np.zeros(num_envs, int)
        self._ended = np.zeros(num_envs, bool)
        self.metadata = {**METADATA, "autoreset_mode": self._autoreset}
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.single_observation_space = self._batch.observation_space
        self.single_action_space = self._batch.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        scenes = self._batch.scenes_in(options, [_RESET_MASK])
        which = self._reset_mask(options or {})
        if seed is None or isinstance(seed, (int, np.integer)):
            super().reset(seed=None if seed is None else int(seed))
            self._restart(which, scenes)
        else:
            self._restart_each(which, seed, scenes)
        return self._batch.observe(), self._info(np.zeros(self.num_envs, np.int8), which)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        waiting = self._ended.copy()  # For a reset.
        if not waiting.any():
            rewards, outcomes = self._batch.step(actions)
        elif self._autoreset == AutoresetMode.DISABLED:
            raise gymnasium.error.ResetNeeded(f"environments {np.flatnonzero(waiting)} have ended; reset them")
        else:
            rewards, outcomes = self._batch.step(actions, ~waiting)
            rewards[waiting] = 0
            outcomes[waiting] = Outcome.RUNNING
            self._restart(waiting)
        terminated, truncated = endings(outcomes)
        if self._most_steps is not None:
            self._steps[~waiting] += 1
            truncated |= self._steps >= self._most_steps
        self._ended = terminated | truncated
        if self._autoreset == AutoresetMode.SAME_STEP and self._ended.any():
            info = self._restart_at_once(outcomes)
        else:
            info = self._info(outcomes)
        return self._batch.observe(), rewards, terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return tuple(self._batch.render())

    def close_extras(self, **kwargs: Any) -> None:
        self._batch.close()

    def _reset_mask(self, options: dict[str, Any]) -> np.ndarray:
        mask = np.asarray(options.get(_RESET_MASK, np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"expected {_RESET_MASK} to be {self.num_envs} booleans, got {mask.dtype} {mask.shape}")
        return mask

    def _restart(self, which: np.ndarray, scenes: np.ndarray | None = None) -> None:
        self._batch.reset(which, self.np_random, scenes)
        self._steps[which] = 0
        self._ended[which] = False

    def _restart_each(self, which: np.ndarray, seeds: Sequence[int | None], scenes: np.ndarray | None) -> None:
        """The generator of the last seed then serves every environment."""
        if np.shape(seeds) != (self.num_envs,):  # type: ignore[arg-type]
            raise InputError(f"expected one seed, or a list of {self.num_envs}, got {seeds!r:.60}")
        for row in np.flatnonzero(which):
            seed = seeds[row]
            if seed is not None:
                self._np_random, self._np_random_seed = seeding.np_random(int(seed))
            self._restart(np.arange(self.num_envs) == row, scenes)

    def _restart_at_once(self, outcomes: np.ndarray) -> dict[str, Any]:
        """Replace the ended episodes, and return an ``info`` that keeps their last observation and info."""
        ended = self._ended.copy()
        final_observations = np.full(self.num_envs, None, object)
        for row, observation in zip(np.flatnonzero(ended), self._batch.observe(ended)):
            final_observations[row] = observation
        final_info = self._info(outcomes, ended)
        self._restart(ended)
        info = self._info(np.zeros_like(outcomes))
        info.update(final_obs=final_observations, _final_obs=ended, final_info=final_info, _final_info=ended.copy())
        return info

    def _info(self, outcomes: np.ndarray, which: np.ndarray | None = None) -> dict[str, Any]:
        """Gymnasium wants a mask beside each key, of the environments that have it."""
        info = self._batch.info(outcomes)
        masks = np.ones((len(info), self.num_envs), bool)
        if which is not None:
            masks[:] = which
        info.update(zip([f"_{key}" for key in info], masks))
        return info
