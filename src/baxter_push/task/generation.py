"""Random scenes of the paper's task."""

from __future__ import annotations

import numpy as np
from pydantic import Field, model_validator

from baxter_push.errors import InputError
from baxter_push.settings import CountSpan, Length, Margin, Metres, Settings, Share, Span
from baxter_push.task.geometry import Geometry
from baxter_push.task.scene import (
    BODY,
    GOAL,
    MAX_DISTRACTORS,
    MAX_OBSTACLES,
    SCENE,
    Role,
    add_bodies,
    bodies_of,
    paper_scenes,
    xy,
)
from baxter_push.task.shapes import tightest_gaps
from baxter_push.task.solvability import solvable

_ROUNDS = 400  # Of laying out again the scenes that are still wanted.
_HOPELESS_AFTER = 40  # Rounds without one good scene.
_LAYOUTS_PER_ROUND = 1024  # A stubborn scene gets twice as many tries each round, up to this many in all.
_SPACING_TRIES = 30  # For each obstacle, to find a place clear of the earlier ones.


class SceneSettings(Settings):
    """The scene distribution. Every range is uniform."""

    tool_x: Span = Field(default=(-0.06, 0.06), description="The range of the tool's starting x, in metres")
    tool_y: Metres = Field(default=0.03, description="The tool's starting y, in metres")
    object_x: Span = Field(default=(-0.07, 0.07), description="The range of the object's x, in metres")
    object_y: Span = Field(default=(0.09, 0.12), description="The range of the object's y, in metres")
    object_yaw: float = Field(default=15.0, ge=0, le=180, description="The object's most yaw either way, in degrees")
    target_x: Span = Field(default=(-0.08, 0.08), description="The range of the target's x, in metres")
    target_y: Span = Field(default=(0.38, 0.42), description="The range of the target's y, in metres")
    obstacles: CountSpan = Field(default=(2, 2), description="The fewest and the most obstacles in a scene")
    obstacle_x: Span = Field(default=(-0.13, 0.13), description="The range of x for all but the first, in metres")
    obstacle_y: Span = Field(default=(0.20, 0.31), description="The range of the obstacles' y, in metres")
    blocker_offset: Margin = Field(
        default=0.03, description="The first obstacle is this near the object-target line, in metres"
    )
    spacing: Length = Field(default=0.057, description="The least distance between obstacles' centres, in metres")
    long_share: Share = Field(default=0.0, description="The share of obstacles that are boxes of another size")
    long_length: Span = Field(default=(0.03, 0.09), description="The range of those boxes' length, in metres")
    long_width: Span = Field(default=(0.025, 0.04), description="The range of those boxes' width, in metres")
    round_share: Share = Field(default=0.0, description="The share of obstacles that are cylinders")
    round_diameter: Span = Field(default=(0.035, 0.06), description="The range of their diameter, in metres")
    distractors: int = Field(default=0, ge=0, le=MAX_DISTRACTORS, description="Yellow cubes, which may be pushed")
    distractor_share: Share = Field(default=1.0, description="The share of scenes that have the distractors")
    solvable_only: bool = Field(default=True, description="Keep only scenes in which the loaded fork has a way through")

    @model_validator(mode="after")
    def _within_limits(self) -> SceneSettings:
        if self.obstacles[1] > MAX_OBSTACLES:
            raise ValueError(f"a scene holds at most {MAX_OBSTACLES} obstacles")
        return self


def draw_scenes(count: int, geometry: Geometry, settings: SceneSettings, rng: np.random.Generator) -> np.ndarray:
    """Draw scenes. Each keeps its drawn number of obstacles, however often it has to be laid out again.

    Args:
        count: How many.
        geometry: Gives the sizes of things.
        settings: The distribution.
        rng: The source of every random number.

    Returns:
        An array of SCENE, shape (count,).

    Raises:
        InputError: If the ranges leave the work-surface, are out of order, or leave no room for the obstacles.
    """
    _check_ranges(settings, geometry)
    obstacle_counts = rng.integers(*settings.obstacles, size=count, endpoint=True)
    distractor_counts = np.where(rng.random(count) < settings.distractor_share, settings.distractors, 0)
    parts = bodies_of(*geometry.tool_parts.values())
    scenes = np.zeros(count, SCENE)
    wanted: np.ndarray = np.arange(count)
    for attempt in range(_ROUNDS):
        if not len(wanted):
            return scenes
        tries_each = max(1, min(2**attempt, _LAYOUTS_PER_ROUND // len(wanted)))
        rows = np.repeat(wanted, tries_each)
        drawn, good = _lay_out(obstacle_counts[rows], distractor_counts[rows], geometry, settings, rng)
        good &= tightest_gaps(drawn, parts) > 0
        if settings.solvable_only:
            good[good] = solvable(drawn.compress(good), geometry)
        scenes.put(rows[good], drawn.compress(good))
        wanted = np.setdiff1d(wanted, rows[good])
        if attempt >= _HOPELESS_AFTER and len(wanted) == count:
            break
    raise InputError(
        f"cannot draw scenes with {obstacle_counts[wanted].max()} obstacles; "
        "widen scenes.obstacle_y, use fewer obstacles or set scenes.solvable_only to false"
    )


def _check_ranges(settings: SceneSettings, geometry: Geometry) -> None:
    """Obstacles may lie beyond the work-surface, where they are merely out of the way."""
    for thing in ("tool", "object", "target"):
        for axis in "xy":
            low, high = getattr(geometry, f"surface_{axis}")
            values = np.array(getattr(settings, f"{thing}_{axis}"))
            if values.min() < low or values.max() > high:
                raise InputError(f"scenes.{thing}_{axis} is not within task.surface_{axis}, [{low:g}, {high:g}]")
    if settings.object_y[0] < settings.tool_y:
        raise InputError("scenes.object_y starts behind scenes.tool_y, and the tool never moves backwards")
    if settings.target_y[0] < settings.object_y[1]:
        raise InputError("scenes.target_y must lie beyond scenes.object_y, since the cube is never pushed backwards")


def _lay_out(
    obstacle_counts: np.ndarray,
    distractor_counts: np.ndarray,
    geometry: Geometry,
    settings: SceneSettings,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """One try at each scene, and which of them found room for all their obstacles."""
    count = len(obstacle_counts)
    tools = np.column_stack([rng.uniform(*settings.tool_x, count), np.full(count, settings.tool_y)])

    cubes = _cubes((count,), geometry)
    _scatter(cubes, settings.object_x, settings.object_y, rng)
    cubes["yaw"] = np.radians(settings.object_yaw) * rng.uniform(-1, 1, count)

    targets = np.zeros(count, GOAL)
    _scatter(targets, settings.target_x, settings.target_y, rng)

    distractors = _cubes((count, MAX_DISTRACTORS), geometry)
    _scatter(distractors, settings.obstacle_x, (settings.object_y[1], settings.target_y[0]), rng)
    distractors["yaw"] = rng.uniform(-np.pi / 4, np.pi / 4, distractors.shape)

    obstacles = _obstacle_shapes(count, geometry, settings, rng)
    _scatter(obstacles, settings.obstacle_x, settings.obstacle_y, rng)
    _block_the_way(obstacles[:, 0], xy(cubes), xy(targets), settings.blocker_offset, rng)
    spaced = _space_out(obstacles, obstacle_counts, settings, rng)

    scenes = paper_scenes(tools, cubes, xy(targets))
    add_bodies(scenes, Role.OBSTACLE, obstacles, obstacle_counts)
    if settings.distractors:
        add_bodies(scenes, Role.DISTRACTOR, distractors, distractor_counts)
    return scenes, spaced


def _cubes(shape: tuple[int, ...], geometry: Geometry) -> np.ndarray:
    cubes = np.zeros(shape, BODY)
    cubes["half_x"] = geometry.cube / 2
    cubes["half_y"] = geometry.cube / 2
    cubes["top"] = geometry.cube
    return cubes


def _scatter(records: np.ndarray, x: tuple[float, float], y: tuple[float, float], rng: np.random.Generator) -> None:
    records["x"] = rng.uniform(*x, records.shape)
    records["y"] = rng.uniform(*y, records.shape)


def _obstacle_shapes(count: int, geometry: Geometry, settings: SceneSettings, rng: np.random.Generator) -> np.ndarray:
    """Cubes, other boxes and cylinders, at any yaw, shape (count, MAX_OBSTACLES)."""
    obstacles = _cubes((count, MAX_OBSTACLES), geometry)
    obstacles["yaw"] = rng.uniform(-np.pi / 2, np.pi / 2, obstacles.shape)
    lot = rng.random(obstacles.shape)

    is_long = lot < settings.long_share
    obstacles["half_x"][is_long] = rng.uniform(*settings.long_length, is_long.sum()) / 2
    obstacles["half_y"][is_long] = rng.uniform(*settings.long_width, is_long.sum()) / 2

    is_round = lot > 1 - settings.round_share
    radii = rng.uniform(*settings.round_diameter, is_round.sum()) / 2
    obstacles["half_x"][is_round] = radii
    obstacles["half_y"][is_round] = radii
    obstacles["round"] = is_round
    return obstacles


def _block_the_way(
    blockers: np.ndarray, starts: np.ndarray, ends: np.ndarray, offset: float, rng: np.random.Generator
) -> None:
    """Move each blocker sideways, to within ``offset`` of the line from its start to its end."""
    ways = ends - starts
    on_line = starts[:, 0] + ways[:, 0] * (blockers["y"] - starts[:, 1]) / ways[:, 1]
    blockers["x"] = on_line + offset * rng.uniform(-1, 1, len(blockers))


def _space_out(
    obstacles: np.ndarray, counts: np.ndarray, settings: SceneSettings, rng: np.random.Generator
) -> np.ndarray:
    """Draw again each obstacle that is too near an earlier one, and return the scenes in which that worked."""
    spaced = np.ones(len(counts), bool)
    for slot in range(1, counts.max()):
        crowded = np.flatnonzero(spaced & (counts > slot))
        for _ in range(_SPACING_TRIES):
            positions = xy(obstacles[:, : slot + 1])[crowded]
            apart = np.linalg.norm(positions[:, :slot] - positions[:, slot:], axis=-1)
            crowded = crowded[apart.min(axis=1) < settings.spacing]
            if not len(crowded):
                break
            obstacles["x"][crowded, slot] = rng.uniform(*settings.obstacle_x, len(crowded))
            obstacles["y"][crowded, slot] = rng.uniform(*settings.obstacle_y, len(crowded))
        spaced[crowded] = False
    return spaced
