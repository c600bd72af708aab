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
from baxter_push.task.palette import BodyColour
from baxter_push.task.scene import SCENE, Role, add_bodies, add_goals, cube_body, place, turned, xy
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


def rearranging_scene(starts, goals, obstacles=(), tool=(0, 0, 0)):
    """A blue, a purple and an orange cube, or the first one or two, with goals that are not drawn. All are poses."""
    scenes = np.zeros(1, SCENE)
    scenes["tool"] = tuple(tool)
    side = Geometry().cube
    for start, colour in zip(starts, (BodyColour.BLUE, BodyColour.PURPLE, BodyColour.ORANGE)):
        add_bodies(scenes, Role.OBJECT, [cube_body(*start, side)], colour=colour)
    add_bodies(scenes, Role.OBSTACLE, [cube_body(*pose, side) for pose in obstacles])
    for body, (x, y, yaw) in enumerate(goals):
        add_goals(scenes, body, (x, y), yaw)
    return scenes


def turned_scenes(scenes, angles):
    """A copy with everything in each scene turned about the origin."""
    result = scenes.copy()
    angles = np.reshape(angles, (-1, 1))
    parts = ((result["tool"][:, None], "heading"), (result["bodies"]["solid"], "yaw"), (result["goals"], "yaw"))
    for records, angle in parts:
        place(records, turned(xy(records), angles))
        records[angle] += angles
    return result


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
