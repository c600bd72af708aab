"""What every environment stands on: a batch of episodes, their observations and their ``info``."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, Sequence

import gymnasium
import numpy as np
from gymnasium import spaces

from baxter_push.config import Config, as_config
from baxter_push.errors import InputError
from baxter_push.policy.description import DESCRIPTION_SIZE, POSITIONS, describe
from baxter_push.sim.room_viewer import viewer_for
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.simulator import Simulator, Step
from baxter_push.task.geometry import ACTION_COUNT, PICTURE_SIZE
from baxter_push.task.poses import poses_of
from baxter_push.task.pushing import RewardFunction
from baxter_push.task.rules import Outcome
from baxter_push.task.scene_files import parse_scenes

METADATA = {"render_modes": ["rgb_array"], "render_fps": 10}
MOST_ENVIRONMENTS = 16_384
_OBSERVATION_TYPES = ("pixels", "state")
_FARTHEST = 4.0  # Metres. Settings and scene files allow no position that is more.
_MOST_CLOSENESS = 2.0
_OUTCOME_NAMES = np.array([outcome.label for outcome in Outcome], object)
_RUNNING = int(Outcome.RUNNING)
_SUCCESS = int(Outcome.SUCCESS)
_TIMEOUT = int(Outcome.TIMEOUT)
_SEED_RANGE = 2**63


class EnvBatch:
    """Episodes of the paper's task, in the built-in simulator or, one at a time, in a cell.

    The keyword arguments of every environment are these.

    Args:
        count: How many.
        render_mode: None or "rgb_array".
        obs_type: "pixels" for the camera's picture, uint8 (128, 128, 3). "state" for the description that our own
            default learns from, float32 (721,): the (x, y) of the tool, the cube and the target, and then how close
            the obstacles are at 715 probes round the tool.
        reward: A function ``reward(before, after, outcome) -> float`` for one step of one episode, where ``before``
            and ``after`` are poses as in ``info``. Or else the configuration's section of that name.
        cell: "builtin"; "gazebo" or "rehearsal", which the first ``reset`` starts; or "baxter" or the namespace of
            another cell that is running.
        operator: On a real arm, who lays out each scene. The person at the terminal if not given.
        calibration: On a real arm, the Kinect's calibration file, if it is not in its usual place.
        config: From ``load_config``, in place of the defaults. Its ``seed`` is only a started cell's.
        sections: Nested values that are laid over it, such as ``scenes={"obstacles": [3, 3]}``.
    """

    def __init__(
        self,
        count: int,
        render_mode: str | None = None,
        *,
        obs_type: str = "pixels",
        reward: RewardFunction | Mapping[str, Any] | None = None,
        cell: str = "builtin",
        operator: Any = None,
        calibration: str | Path | None = None,
        config: Config | None = None,
        **sections: Any,
    ) -> None:
        if not isinstance(count, (int, np.integer)) or not 0 < count <= MOST_ENVIRONMENTS:
            raise InputError(f"expected from 1 to {MOST_ENVIRONMENTS:,} environments, got {count!r:.60}")
        if obs_type not in _OBSERVATION_TYPES:
            raise InputError(f"obs_type is {' or '.join(_OBSERVATION_TYPES)}, got {obs_type!r:.60}")
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode is None or rgb_array, got {render_mode!r:.60}")
        if reward is not None and not callable(reward):
            sections["reward"] = reward
        own_reward = reward if callable(reward) else None
        self.count = int(count)
        self.observation_space = _observation_space(obs_type)
        self.action_space = spaces.Discrete(ACTION_COUNT)
        self._pixels = obs_type == "pixels"
        self._rendering = render_mode is not None
        self._pictures: np.ndarray | None = None
        self._begun = np.zeros(count, bool)
        self._started = False
        self._rng: np.random.Generator | None = None
        self._world: Any
        if cell == "builtin":
            if operator is not None or calibration is not None:
                raise InputError("operator and calibration are for a real arm, and the cell is builtin")
            self.settings = as_config(config).world.overlaid(sections, "BaxterPush-v0")
            self._world = _BuiltinWorld(self.settings, self.count, own_reward)
        else:
            from baxter_push.envs.cell_env import CellEnvWorld

            if count != 1:
                raise InputError(f"a cell is one environment, not {count}; for several use vectorization_mode='async'")
            config = as_config(config).overlaid(sections, "BaxterPush-v0")
            self.settings = config.world
            self._world = CellEnvWorld(cell, config, own_reward, operator, calibration)

    def reset(self, which: np.ndarray, rng: np.random.Generator, scenes: np.ndarray | None = None) -> None:
        """Start new episodes.

        Args:
            which: A mask of them.
            rng: Once it is another generator than before, everything random comes from it alone.
            scenes: One for each of them, or one for all. Random ones if not given.
        """
        if rng is not self._rng:
            self._world.use_generator(rng)
            self._rng = rng
        self._world.reset(which, scenes)
        self._begun |= which
        self._started = bool(self._begun.all())
        self._pictures = None

    def scenes_in(self, options: Mapping[str, Any] | None, others: Sequence[str] = ()) -> np.ndarray | None:
        """The scene that a reset's ``options`` ask for, if any. Keys but ``scene`` and ``others`` are refused."""
        options = options or {}
        for key in options:
            if key not in ("scene", *others):
                raise InputError(f"unknown reset option {key!r:.60}; the options are {', '.join(['scene', *others])}")
        if "scene" not in options:
            return None
        return parse_scenes([("options['scene']", options["scene"])], self.settings.task)

    def step(self, actions: Any, moving: np.ndarray | None = None) -> Step:
        """Take one of ``actions`` in each episode or, if the mask ``moving`` is given, in those where it is set."""
        self._check_started("step")
        actions = np.asarray(actions)
        whole = actions.shape == (self.count,) and actions.dtype.kind in "iu"
        if not (whole and actions.min() >= 0 and actions.max() < ACTION_COUNT):
            raise InputError(f"expected {self.count} integer actions from 0 to {ACTION_COUNT - 1}, got {actions}")
        self._pictures = None
        return self._world.step(actions, moving)

    def observe(self, which: np.ndarray | None = None) -> np.ndarray:
        """A new array with an observation of each episode, or of those where the mask ``which`` is set."""
        self._check_started("resetting only some environments")
        if not self._pixels:
            scenes = self._world.scenes if which is None else self._world.scenes[which]
            return describe(scenes, self.settings.task)
        pictures = self._world.pictures(which)
        if self._rendering and which is None:
            self._pictures = pictures.copy()
        return pictures

    def render(self) -> np.ndarray:
        """The camera's picture of each episode. Asking for it changes no observation."""
        self._check_started("render")
        if self._pictures is None:
            self._pictures = self._world.pictures(None)
        return self._pictures.copy()

    def info(self, outcomes: np.ndarray) -> dict[str, np.ndarray]:
        """Each episode's poses, the name of its Outcome from ``outcomes``, and whether that is a success."""
        info = poses_of(self._world.scenes)
        info["outcome"] = _OUTCOME_NAMES[outcomes]
        info["is_success"] = outcomes == _SUCCESS
        return info

    def close(self) -> None:
        """Stop a cell that was started, or let go of one that was joined."""
        self._world.close()
        self._begun[:] = False
        self._started = False

    def _check_started(self, what: str) -> None:
        if not self._started:
            raise gymnasium.error.ResetNeeded(f"call reset before {what}")


def endings(outcomes: Any) -> tuple[Any, Any]:
    """Whether one outcome, or each of ``outcomes``, is a termination; and whether a truncation, as a timeout is."""
    return (outcomes != _RUNNING) & (outcomes != _TIMEOUT), outcomes == _TIMEOUT


def _observation_space(obs_type: str) -> spaces.Box:
    if obs_type == "pixels":
        return spaces.Box(0, 255, (PICTURE_SIZE, PICTURE_SIZE, 3), np.uint8)
    low = np.zeros(DESCRIPTION_SIZE, np.float32)
    high = np.full(DESCRIPTION_SIZE, _MOST_CLOSENESS, np.float32)
    low[:POSITIONS] = -_FARTHEST
    high[:POSITIONS] = _FARTHEST
    return spaces.Box(low, high, dtype=np.float32)


class _BuiltinWorld:
    """The simulator and its camera. The camera has its own generator, so pictures never change what is drawn next."""

    def __init__(self, settings: WorldSettings, count: int, reward: RewardFunction | None) -> None:
        unused = np.random.default_rng(0)
        self._simulator = Simulator(settings, count, unused, reward)
        self._viewer = viewer_for(count, settings, unused)

    @property
    def scenes(self) -> np.ndarray:
        return self._simulator.scenes

    def use_generator(self, rng: np.random.Generator) -> None:
        self._simulator.use_generator(rng)
        self._viewer.use_generator(np.random.default_rng(rng.integers(_SEED_RANGE)))

    def reset(self, which: np.ndarray, scenes: np.ndarray | None) -> None:
        self._simulator.reset(which, scenes)
        self._viewer.renew(which)

    def step(self, actions: np.ndarray, moving: np.ndarray | None) -> Step:
        return self._simulator.step(actions, moving)

    def pictures(self, which: np.ndarray | None) -> np.ndarray:
        if which is None:
            return self._viewer.pictures(self.scenes)
        return self._viewer.pictures(self.scenes[which], np.flatnonzero(which))

    def close(self) -> None:
        """It holds nothing open."""
