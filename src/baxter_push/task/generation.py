"""Random scenes."""

from __future__ import annotations

import numpy as np
from pydantic import Field, model_validator

from baxter_push.errors import InputError
from baxter_push.settings import CountSpan, Length, Margin, Metres, Settings, Share, Span
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import MAX_DISTRACTORS, MAX_OBSTACLES, SCENE, Record, bodies_of, cube_body, xy
from baxter_push.task.shapes import tightest_gaps
from baxter_push.task.solvability import solvable

_TRIES = 400


class SceneSettings(Settings):
    """The scene distribution. Every range is uniform."""

    tool_x: Span = (-0.06, 0.06)
    tool_y: Metres = 0.03
    object_x: Span = (-0.07, 0.07)
    object_y: Span = (0.09, 0.12)
    object_yaw: float = Field(default=15.0, ge=0, le=180, description="Degrees either way")
    target_x: Span = (-0.08, 0.08)
    target_y: Span = (0.38, 0.42)
    obstacles: CountSpan = (2, 2)
    obstacle_x: Span = (-0.13, 0.13)
    obstacle_y: Span = (0.20, 0.31)
    blocker_offset: Margin = Field(default=0.03, description="The first obstacle is this near the object-target line")
    spacing: Length = 0.057
    long_share: Share = Field(default=0.0, description="The share of obstacles that are boxes of another size")
    long_length: Span = (0.03, 0.09)
    long_width: Span = (0.025, 0.04)
    round_share: Share = Field(default=0.0, description="The share of obstacles that are cylinders")
    round_diameter: Span = (0.035, 0.06)
    distractors: int = Field(default=0, ge=0, le=MAX_DISTRACTORS, description="Yellow cubes, which may be pushed")
    distractor_share: Share = Field(default=1.0, description="The share of scenes that have them")
    solvable_only: bool = True

    @model_validator(mode="after")
    def _within_limits(self) -> SceneSettings:
        if self.obstacles[1] > MAX_OBSTACLES:
            raise ValueError(f"a scene holds at most {MAX_OBSTACLES} obstacles")
        return self


def draw_scenes(count: int, geometry: Geometry, settings: SceneSettings, rng: np.random.Generator) -> np.ndarray:
    """``count`` scenes. Each keeps its drawn number of obstacles, however often it has to be laid out again."""
    scenes = np.zeros(count, SCENE)
    scenes["obstacle_count"] = rng.integers(*settings.obstacles, size=count, endpoint=True)
    scenes["distractor_count"] = settings.distractors * (rng.random(count) < settings.distractor_share)
    parts = bodies_of(*geometry.tool_parts.values())
    todo: np.ndarray = np.arange(count)
    for attempt in range(_TRIES):
        if not len(todo):
            return scenes
        slots = np.repeat(todo, max(1, min(2**attempt, 1024 // len(todo))))
        drawn = scenes[slots]
        good = _lay_out(drawn, geometry, settings, rng) & (tightest_gaps(drawn, parts) > 0)
        if settings.solvable_only:
            good[good] = solvable(drawn[good], geometry)
        scenes[slots[good]] = drawn[good]
        todo = np.setdiff1d(todo, slots[good])
        if attempt >= 40 and not good.any() and len(todo) == count:
            break
    raise InputError(
        f"cannot draw scenes with {scenes['obstacle_count'][todo].max()} obstacles; "
        "widen scenes.obstacle_y, use fewer obstacles or set scenes.solvable_only to false"
    )


def _lay_out(scenes: np.ndarray, geometry: Geometry, settings: SceneSettings, rng: np.random.Generator) -> np.ndarray:
    """Fill in the scenes, and return which found room for all their obstacles."""
    count = len(scenes)
    scenes["object"] = scenes["distractors"] = cube_body(0, 0, 0, geometry.cube)
    scenes["tool"]["x"], scenes["tool"]["y"] = rng.uniform(*settings.tool_x, count), settings.tool_y
    _scatter(scenes["object"], settings.object_x, settings.object_y, rng)
    scenes["object"]["yaw"] = np.radians(settings.object_yaw) * rng.uniform(-1, 1, count)
    _scatter(scenes["target"], settings.target_x, settings.target_y, rng)
    _scatter(scenes["distractors"], settings.obstacle_x, (settings.object_y[1], settings.target_y[0]), rng)
    scenes["distractors"]["yaw"] = rng.uniform(-np.pi / 4, np.pi / 4, (count, MAX_DISTRACTORS))
    obstacles = scenes["obstacles"]
    _shape(obstacles, geometry, settings, rng)
    _scatter(obstacles, settings.obstacle_x, settings.obstacle_y, rng)
    start, way = xy(scenes["object"]), xy(scenes["target"]) - xy(scenes["object"])
    on_line = start[:, 0] + way[:, 0] * (obstacles["y"][:, 0] - start[:, 1]) / way[:, 1]
    obstacles["x"][:, 0] = on_line + settings.blocker_offset * rng.uniform(-1, 1, count)
    good = np.ones(count, bool)
    for slot in range(1, scenes["obstacle_count"].max()):
        rows = np.flatnonzero(good & (scenes["obstacle_count"] > slot))
        for _ in range(30):
            apart = np.linalg.norm(xy(obstacles[rows, :slot]) - xy(obstacles[rows, slot])[:, None], axis=-1)
            rows = rows[apart.min(axis=1) < settings.spacing]
            if not len(rows):
                break
            moved = obstacles[rows, slot]
            _scatter(moved, settings.obstacle_x, settings.obstacle_y, rng)
            obstacles[rows, slot] = moved
        good[rows] = False
    return good


def _scatter(records: Record, x: tuple[float, float], y: tuple[float, float], rng: np.random.Generator) -> None:
    records["x"], records["y"] = rng.uniform(*x, records.shape), rng.uniform(*y, records.shape)


def _shape(obstacles: np.ndarray, geometry: Geometry, settings: SceneSettings, rng: np.random.Generator) -> None:
    obstacles[:] = cube_body(0, 0, 0, geometry.cube)
    obstacles["yaw"] = rng.uniform(-np.pi / 2, np.pi / 2, obstacles.shape)
    kind = rng.random(obstacles.shape)
    long, cylinder = kind < settings.long_share, kind > 1 - settings.round_share
    obstacles["half_x"][long] = rng.uniform(*settings.long_length, long.sum()) / 2
    obstacles["half_y"][long] = rng.uniform(*settings.long_width, long.sum()) / 2
    radius = rng.uniform(*settings.round_diameter, cylinder.sum()) / 2
    obstacles["half_x"][cylinder] = obstacles["half_y"][cylinder] = radius
    obstacles["round"] = cylinder
