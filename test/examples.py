"""Scenes, pairs and clouds for tests to start from."""

from pathlib import Path

import numpy as np

from baxter_push.envs.rollout import greedy, play
from baxter_push.sim.appearance import plain_appearance, set_projection
from baxter_push.sim.renderer import Renderer
from baxter_push.sim.settings import WorldSettings
from baxter_push.sim.viewer import Viewer
from baxter_push.sim_to_real.pairs import write_episode
from baxter_push.task.camera import projection_of
from baxter_push.task.generation import draw_scenes
from baxter_push.task.geometry import Camera, Geometry
from baxter_push.task.scene_files import unchecked_scenes

FIXTURES = Path(__file__).with_name("fixtures")
LINE = {"tool": [0, 0.03], "object": [0, 0.1, 0], "target": [0, 0.4], "obstacles": []}
MOVED_CAMERA = Camera(position=(0.42, 0.62, 0.72), aim=(0.01, 0.24, 0.0), field_of_view=40)
TINY_TRAINING = [
    *["dqn.steps=768", "dqn.environments=16", "dqn.replay=500", "dqn.updates_per_step=0.02", "dqn.optimiser.batch=16"],
    *["distillation.optimiser.batch=8", "network={channels: 20, hidden: 24}", "practice.rules.max_actions=8"],
    *["rules.max_actions=8", "validations=1", "validation_episodes=2", "score_episodes=2"],
]


def scene(**changes):
    return unchecked_scenes([("example", {**LINE, **changes})], Geometry())


def seen_from(camera, scenes):
    appearance = plain_appearance(Geometry())
    set_projection(appearance, projection_of(camera))
    appearance["table_colour"] = (0.7, 0.5, 0.3)
    return Renderer(Geometry(), textured=False).render(scenes, appearance)


def write_pairs(folder, policy, episodes=4, every=3):
    """What a moved camera sees of the policy's own episodes."""
    world, rng, tracks = WorldSettings(), np.random.default_rng(3), [[] for _ in range(episodes)]
    drive = greedy(Viewer(episodes, world, rng), policy.q_values)

    def record(scenes, running):
        for index, one in zip(running, scenes):
            tracks[index].append(one.copy())
        return drive(scenes, running)

    play(record, draw_scenes(episodes, world.task, world.scenes, rng), world, rng)
    for track in tracks:
        scenes = np.array(track[::every])
        write_episode(folder, list(seen_from(MOVED_CAMERA, scenes)), [], scenes)
    return folder
