"""Benchmarks of the Python interfaces."""

from __future__ import annotations

import importlib.util
import time
from functools import partial
from typing import Any, Iterator

import gymnasium
import numpy as np

import baxter_push as bp
from baxter_push.config import Config
from baxter_push.envs.rollout import greedy, play
from baxter_push.evaluation.scenes import scoring_scenes
from baxter_push.learning.observers import CameraObserver
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.replay import Replay
from baxter_push.perception.clouds import Cloud
from baxter_push.policy.policy import Policy
from baxter_push.research.bench.samples import rendered_pairs
from baxter_push.research.bench.timing import MILLISECONDS, NO_PEER, Row, seconds_for, stepper
from baxter_push.sim import kinect
from baxter_push.sim.labs import lab_named
from baxter_push.sim.settings import FULL_RANDOMISATION
from baxter_push.sim.viewer import Viewer
from baxter_push.sim_to_real.transferring import adapt
from baxter_push.task.geometry import ACTION_COUNT, PICTURE_SIZE
from baxter_push.task.scene import SCENE

_OURS = "BaxterPush-v0"
_PUSHT = "gym_pusht:gym_pusht/PushT-v0"
_PUSHT_OPTIONS = {"observation_width": PICTURE_SIZE, "observation_height": PICTURE_SIZE, "obs_type": "pixels"}
_BATCH = 64
_REPLAY_SIZE = 5000
_EPISODE_LENGTH = 50
_PAPERS_RATE = 0.85
_UPDATES_BETWEEN_CHECKS = 96
_PEERS_EPISODES = 100
_CLOUDS = 20


def _has(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def _step_rate(name: str, count: int, seed: int, **options: Any) -> float:
    env = gymnasium.make(name, **options) if count == 1 else gymnasium.make_vec(name, count, **options)
    return count / seconds_for(stepper(env, seed))


def steps(config: Config) -> Iterator[Row]:
    """Steps of the environment, beside gym-pusht's, seeded by ``config``. The peer is no quicker past 64 at once."""
    for count in (1, _BATCH, 4096):
        peer = NO_PEER
        theirs = None
        if _has("gym_pusht"):
            peer = f"gym-pusht ({_BATCH})" if count > _BATCH else "gym-pusht"
            theirs = _step_rate(_PUSHT, min(count, _BATCH), config.seed, **_PUSHT_OPTIONS)
        yield Row(f"steps with pictures, {count} at once", _step_rate(_OURS, count, config.seed), "/s", peer, theirs)
        if count == _BATCH:
            randomised = _step_rate(_OURS, count, config.seed, look=FULL_RANDOMISATION.model_dump())
            yield Row("the same, randomised", randomised, "/s", peer, theirs)


def _peers_replay_rate() -> float:
    from stable_baselines3.common.buffers import ReplayBuffer

    env = gymnasium.make(_OURS)
    buffer = ReplayBuffer(_REPLAY_SIZE, env.observation_space, env.action_space, "cpu")
    picture, _ = env.reset()
    for _ in range(_REPLAY_SIZE):
        buffer.add(picture, picture, np.zeros(1), np.zeros(1), np.zeros(1), [{}])
    return _BATCH / seconds_for(partial(buffer.sample, _BATCH))


def replay(config: Config) -> Iterator[Row]:
    """The same pictures in our buffer of ``config`` and in the peer's, and then our usual way: storing scenes."""
    rng = np.random.default_rng(config.seed)
    theirs = _peers_replay_rate() if _has("stable_baselines3") else None
    settings = config.dqn.overlaid({"replay": _REPLAY_SIZE, "curation": {"enabled": False}})
    for name, frame in (("pictures", CameraObserver.frame), ("scenes, not yet rendered", SCENE)):
        ours = Replay(frame, settings)
        episode = [np.zeros(_EPISODE_LENGTH, dtype) for dtype in (frame, int, float, bool)]
        frames, actions, rewards, ends = episode
        for _ in range(_REPLAY_SIZE // _EPISODE_LENGTH):
            ours.add(frames, actions, rewards, ends, True, rng)
        rate = _BATCH / seconds_for(partial(ours.sample, _BATCH, rng))
        yield Row(f"replay samples of {name}", rate, "/s", "Stable-Baselines3" if theirs else NO_PEER, theirs)


def _train_to_papers_rate(seed: int) -> tuple[float, float]:
    """The seconds of training, without the checks, and the success rate at the last check."""
    started = time.monotonic()
    checking = 0.0
    rate = 0.0
    recipe = Recipe(bp.load_config(recipe="fast", seed=seed))
    while recipe.stage is not None and rate < _PAPERS_RATE:
        stage = recipe.stage
        recipe.advance(stage)
        if stage is recipe.stages[-1] and stage.done % _UPDATES_BETWEEN_CHECKS == 0:
            before = time.monotonic()
            rate = recipe.validate(stage)
            checking += time.monotonic() - before
    return time.monotonic() - started - checking, rate


def _peers_rate_after(seconds: float, config: Config) -> float:
    from stable_baselines3 import DQN

    peer = DQN("CnnPolicy", _OURS, buffer_size=20_000, seed=config.seed)
    deadline = time.monotonic() + seconds
    peer.learn(10**6, lambda *_: time.monotonic() < deadline)

    def q_values(pictures: np.ndarray) -> np.ndarray:
        actions, _ = peer.predict(pictures, deterministic=True)
        return np.eye(ACTION_COUNT)[actions]

    rng = np.random.default_rng(config.seed)
    scenes = scoring_scenes(_PEERS_EPISODES, config.world, config.seed)
    controller = greedy(Viewer(len(scenes), config.world, rng), q_values)
    return play(controller, scenes, config.world, rng).success_rate


def learning(config: Config) -> Iterator[Row]:
    """The default recipe, seeded by ``config``, until it reaches the paper's rate; then the peer for as long."""
    seconds, rate = _train_to_papers_rate(config.seed)
    yield Row(f"time to {_PAPERS_RATE:.0%} success from pictures", seconds, "s")
    if _has("stable_baselines3"):
        theirs = _peers_rate_after(seconds, config)
        yield Row("success by then", 100 * rate, "%", "Stable-Baselines3's DQN", 100 * theirs)
    else:
        yield Row("success by then", 100 * rate, "%", NO_PEER)


def decision(config: Config) -> Iterator[Row]:
    """The shipped policy's decision on a picture of noise, seeded by ``config``, at three sizes."""
    policy = Policy.load()
    rng = np.random.default_rng(config.seed)
    for width, height in ((PICTURE_SIZE, PICTURE_SIZE), (640, 480), (1920, 1080)):
        picture = rng.integers(0, 256, (height, width, 3), np.uint8)
        seconds = seconds_for(partial(policy.decide, picture))
        yield Row(f"a decision on one core, {width}x{height}", MILLISECONDS * seconds, "ms")


def cubes(config: Config) -> Iterator[Row]:
    """Finding the table and the cubes in simulated Kinect clouds of the scenes of ``config``."""
    from baxter_push.perception.clouds import valid_cloud
    from baxter_push.perception.cubes import find_cubes
    from baxter_push.perception.table import find_table

    def locate(cloud: Cloud) -> None:
        find_cubes(cloud, find_table(cloud.points), config.task.cube, config.finder)

    rng = np.random.default_rng(config.seed)
    lab = lab_named("similar", config.task)
    times = []
    for scene in scoring_scenes(_CLOUDS, config.world, config.seed):
        depth, colour = kinect.trace(*kinect.solids_of(scene, config.task, lab))
        cloud = valid_cloud(*kinect.measure(depth, colour, rng))
        times.append(seconds_for(partial(locate, cloud), budget=0))
    yield Row("a 512x424 cloud to poses, with no calibration", MILLISECONDS * float(np.mean(times)), "ms")


def transfer(config: Config) -> Iterator[Row]:
    """The default transfer under ``config``, on a few pairs and on many."""
    policy = Policy.load()
    for count in (400, 4000):
        done = adapt("align", policy, rendered_pairs(policy, count, config), config, "")
        yield Row(f"the default transfer, {count} pairs", done.summary["seconds"], "s")
