"""Benchmarks of the Python interfaces."""

from __future__ import annotations

import importlib.util
import time
from functools import partial
from typing import Iterator

import gymnasium
import numpy as np

from baxter_push.config import Config, load_config
from baxter_push.envs.rollout import greedy, play
from baxter_push.evaluation.episodes import scoring_scenes
from baxter_push.learning.observers import CameraObserver
from baxter_push.learning.recipe import Recipe
from baxter_push.learning.replay import Replay
from baxter_push.memory import keep_freed_memory
from baxter_push.perception.clouds import Cloud
from baxter_push.policy.policy import Policy
from baxter_push.research.bench.samples import rendered_pairs
from baxter_push.research.bench.timing import Row, seconds_for, stepper
from baxter_push.sim import kinect
from baxter_push.sim.labs import lab_named
from baxter_push.sim.settings import FULL_RANDOMISATION
from baxter_push.sim.viewer import Viewer
from baxter_push.sim_to_real import transferring
from baxter_push.task.geometry import PICTURE_SIZE
from baxter_push.task.scene import SCENE

_NO_PEER = "not installed: see the bench extra"
_PAPERS_RATE = 0.85


def steps(config: Config) -> Iterator[Row]:
    rng, peer = np.random.default_rng(config.seed), "gym-pusht" if importlib.util.find_spec("gym_pusht") else _NO_PEER
    size = {"observation_width": PICTURE_SIZE, "observation_height": PICTURE_SIZE, "obs_type": "pixels"}
    for count in (1, 64, 4096):

        def rate(name: str, count: int = count, **options: object) -> float:
            env = gymnasium.make(name, **options) if count == 1 else gymnasium.make_vec(name, count, **options)  # type: ignore[arg-type]
            return count / seconds_for(stepper(env, rng))

        theirs = rate("gym_pusht:gym_pusht/PushT-v0", min(count, 64), **size) if peer != _NO_PEER else None
        name = peer + " (64)" * (count > 64 and bool(theirs))
        yield Row(f"steps with pictures, {count} at once", rate("BaxterPush-v0"), "/s", name, theirs)
        if count == 64:
            yield Row(
                "the same, randomised", rate("BaxterPush-v0", look=FULL_RANDOMISATION.model_dump()), "/s", name, theirs
            )


def replay(config: Config) -> Iterator[Row]:
    """The same pictures in both buffers, and then our usual way: storing scenes."""
    rng, size, theirs = np.random.default_rng(config.seed), 5000, None
    keep_freed_memory()
    if importlib.util.find_spec("stable_baselines3"):
        from stable_baselines3.common.buffers import ReplayBuffer

        env = gymnasium.make("BaxterPush-v0")
        buffer, picture = ReplayBuffer(size, env.observation_space, env.action_space, "cpu"), env.reset()[0]
        for _ in range(size):
            buffer.add(picture, picture, np.zeros(1), np.zeros(1), np.zeros(1), [{}])
        theirs = 64 / seconds_for(lambda: buffer.sample(64))
    for name, frame in (("pictures", CameraObserver.frame), ("scenes, not yet rendered", SCENE)):
        ours = Replay(frame, config.dqn.overlaid({"replay": size, "curation": {"enabled": False}}))
        for _ in range(size // 50):
            ours.add(np.zeros(50, frame), np.zeros(50, int), np.zeros(50), np.zeros(50, bool), True, rng)
        rate = 64 / seconds_for(partial(ours.sample, 64, rng))
        yield Row(f"replay samples of {name}", rate, "/s", "Stable-Baselines3" if theirs else _NO_PEER, theirs)


def learning(config: Config) -> Iterator[Row]:
    """The default recipe until its pixel policy reaches the paper's rate; then the peer for as long."""
    started, rate, checking = time.monotonic(), 0.0, 0.0
    recipe = Recipe(load_config(recipe="fast").overlaid({"seed": config.seed}))
    while (stage := recipe.stage) and rate < _PAPERS_RATE:
        recipe.advance(stage)
        if stage is recipe.stages[-1] and stage.done % 96 == 0:
            before = time.monotonic()
            rate, checking = recipe.validate(stage), checking + time.monotonic() - before
    seconds = time.monotonic() - started - checking
    yield Row(f"time to {_PAPERS_RATE:.0%} success from pictures", seconds, "s")
    if not importlib.util.find_spec("stable_baselines3"):
        yield Row("success by then", 100 * rate, "%", _NO_PEER)
        return
    from stable_baselines3 import DQN

    peer, deadline = DQN("CnnPolicy", "BaxterPush-v0", buffer_size=20_000, seed=config.seed), time.monotonic() + seconds
    peer.learn(10**6, lambda *_: time.monotonic() < deadline)
    rng, scenes = np.random.default_rng(config.seed), scoring_scenes(100, config.world, config.seed)
    driver = greedy(
        Viewer(len(scenes), config.world, rng),
        lambda pictures: np.eye(5)[peer.predict(pictures, deterministic=True)[0]],
    )
    yield Row(
        "success by then",
        100 * rate,
        "%",
        "Stable-Baselines3's DQN",
        100 * play(driver, scenes, config.world, rng).success_rate,
    )


def decision(config: Config) -> Iterator[Row]:
    policy = Policy.load()
    for width, height in ((PICTURE_SIZE, PICTURE_SIZE), (640, 480), (1920, 1080)):
        picture = np.random.default_rng(config.seed).integers(0, 256, (height, width, 3), np.uint8)
        yield Row(
            f"a decision on one core, {width}x{height}", 1000 * seconds_for(partial(policy.decide, picture)), "ms"
        )


def cubes(config: Config) -> Iterator[Row]:
    from baxter_push.perception.clouds import valid_cloud
    from baxter_push.perception.cubes import find_cubes
    from baxter_push.perception.table import find_table

    rng, lab, geometry, times = np.random.default_rng(config.seed), lab_named("similar", config.task), config.task, []

    def locate(cloud: Cloud) -> None:
        find_cubes(cloud, find_table(cloud.points), geometry.cube, config.perception)

    for scene in scoring_scenes(20, config.world, config.seed):
        cloud = valid_cloud(*kinect.measure(*kinect.trace(*kinect.solids_of(scene, geometry, lab)), rng))
        times.append(seconds_for(partial(locate, cloud), 0))
    yield Row("a 512x424 cloud to poses, with no calibration", 1000 * float(np.mean(times)), "ms")


def transfer(config: Config) -> Iterator[Row]:
    policy = Policy.load()
    for count in (400, 4000):
        done = transferring.adapt("align", policy, rendered_pairs(policy, count, config), config, "")
        yield Row(f"the default transfer, {count} pairs", done.summary["seconds"], "s")
