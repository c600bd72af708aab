"""A scene: a tool pose, bodies with roles, and goals.

It is a NumPy record, so that a batch is one array and kernels read its fields by name. Lengths are in metres in the
table frame. Angles are in radians, anticlockwise from above. ``np.zeros(n, SCENE)`` is a batch of empty tables, which
``add_bodies`` and ``add_goals`` fill.

Functions named ``..._of`` return writable views, and those named ``..._in`` are the same for kernels.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any, Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.task.geometry import Box, Geometry
from baxter_push.task.palette import BodyColour


class Role(IntEnum):
    """What a body is there for. A scene holds its bodies in this order, and then its empty slots."""

    OBJECT = 1  # It is to be pushed to a goal.
    OBSTACLE = 2  # It must not be touched.
    DISTRACTOR = 3  # It may be pushed, and nobody minds where.


EMPTY = 0  # In place of a role, in a slot that holds no body.
MAX_OBJECTS = 3
MAX_OBSTACLES = 8
MAX_DISTRACTORS = 2
MAX_BODIES = 11  # Of all roles together. Replay stores whole scenes, so each slot costs memory.
MAX_GOALS = MAX_OBJECTS
USUAL_COLOURS = {Role.OBJECT: BodyColour.BLUE, Role.OBSTACLE: BodyColour.RED, Role.DISTRACTOR: BodyColour.YELLOW}
_MAX_IN_ROLE = {Role.OBJECT: MAX_OBJECTS, Role.OBSTACLE: MAX_OBSTACLES, Role.DISTRACTOR: MAX_DISTRACTORS}

# At a heading of 0 the fork is open towards +y.
TOOL = np.dtype([("x", "f4"), ("y", "f4"), ("heading", "f4")])
# An upright box or, if `round`, a cylinder of radius `half_x`.
BODY = np.dtype(
    [
        ("x", "f4"),
        ("y", "f4"),
        ("yaw", "f4"),
        ("half_x", "f4"),
        ("half_y", "f4"),
        ("bottom", "f4"),
        ("top", "f4"),
        ("round", "?"),
    ]
)
# The solid is a field of its own, so that writing a whole BODY through a view leaves the role and colour alone.
SCENE_BODY = np.dtype([("solid", BODY), ("role", "u1"), ("colour", "u2")])
GOAL = np.dtype(
    [
        ("x", "f4"),
        ("y", "f4"),
        ("yaw", "f4"),
        ("body", "u1"),  # The slot of the object that is to go there.
        ("in_use", "?"),
        ("has_yaw", "?"),  # If not, any yaw will do.
        ("marked", "?"),  # It shows on the table, as a flat square in the target's colour.
    ]
)
# Checkpoints hold these bytes. A change needs a new format version, and a step in learning/migrations.py.
SCENE = np.dtype([("tool", TOOL), ("bodies", SCENE_BODY, (MAX_BODIES,)), ("goals", GOAL, (MAX_GOALS,))])

# One element of an array of BODY, SCENE or the like. Numba gives it attributes that no stub describes.
Record = Any


def xy(records: Record) -> np.ndarray:
    """The positions of tools, bodies or goals.

    Args:
        records: One, or an array of any shape.

    Returns:
        A copy, shape (..., 2).
    """
    x = records["x"]
    positions = np.empty((*x.shape, 2), x.dtype)  # Several times quicker than np.stack.
    positions[..., 0] = x
    positions[..., 1] = records["y"]
    return positions


def place(records: Record, positions: ArrayLike) -> None:
    """Move tools, bodies or goals.

    Args:
        records: A view into scenes.
        positions: Shape (..., 2), or one position for all.
    """
    positions = np.asarray(positions)
    records["x"] = positions[..., 0]
    records["y"] = positions[..., 1]


def turned(vectors: ArrayLike, angles: ArrayLike) -> np.ndarray:
    """Turn vectors anticlockwise. By a tool's heading, that takes them from the fork's frame to the table's.

    Args:
        vectors: Shape (..., 2).
        angles: Shape (...), or one angle for all.
    """
    x, y = np.moveaxis(np.asarray(vectors), -1, 0)
    cos = np.cos(angles)
    sin = np.sin(angles)
    return np.stack([cos * x - sin * y, sin * x + cos * y], axis=-1)


def tool_poses(scenes: np.ndarray) -> np.ndarray:
    """The tool's (x, y, heading) in each scene.

    Args:
        scenes: Shape (n,).

    Returns:
        A copy, shape (n, 3).
    """
    tool = scenes["tool"]
    return np.stack([tool["x"], tool["y"], tool["heading"]], axis=-1)


def cube_body(x: float, y: float, yaw: float, side: float) -> tuple[float, ...]:
    """The fields of a BODY, for a cube that stands on the table.

    Args:
        x: Of its centre.
        y: Of its centre.
        yaw: In radians.
        side: The length of an edge.
    """
    return x, y, yaw, side / 2, side / 2, 0.0, side, False


def bodies_of(*boxes: Box) -> np.ndarray:
    """A new array of BODY.

    Args:
        boxes: One for each element.
    """
    rows = []
    for (x, y, z), (length, width, height) in boxes:
        rows.append((x, y, 0.0, length / 2, width / 2, z - height / 2, z + height / 2, False))
    return np.array(rows, BODY)


def solids_with_role(scene: Record, role: Role) -> np.ndarray:
    """A view of the bodies that have one role, as an array of BODY.

    Args:
        scene: One scene, not a batch.
        role: Which.
    """
    bodies = scene["bodies"]
    roles = bodies["role"].tolist()
    if role not in roles:
        return bodies["solid"][:0]
    first = roles.index(role)
    return bodies["solid"][first : first + roles.count(role)]


def obstacles_of(scene: Record) -> np.ndarray:
    """A view of the obstacles, as an array of BODY.

    Args:
        scene: One scene, not a batch.
    """
    return solids_with_role(scene, Role.OBSTACLE)


def distractors_of(scene: Record) -> np.ndarray:
    """A view of the distractors, as an array of BODY.

    Args:
        scene: One scene, not a batch.
    """
    return solids_with_role(scene, Role.DISTRACTOR)


def object_of(scenes: Record) -> Record:
    """A view of the cube that the paper's task pushes: the first object, as a BODY.

    Args:
        scenes: One scene, or a batch.
    """
    return scenes["bodies"]["solid"][..., 0][()]


def target_of(scenes: Record) -> Record:
    """A view of the paper's target: the first GOAL.

    Args:
        scenes: One scene, or a batch.
    """
    return scenes["goals"][..., 0][()]


def has_role(scenes: Record, role: Role) -> np.ndarray:
    """Which slots hold a body with one role.

    Args:
        scenes: One scene, or a batch.
        role: Which.

    Returns:
        Flags, shape (..., MAX_BODIES).
    """
    return scenes["bodies"]["role"] == int(role)


def obstacle_positions(scenes: np.ndarray) -> np.ndarray:
    """The positions of every obstacle in a batch, scene after scene.

    Args:
        scenes: Shape (n,).

    Returns:
        A copy, shape (m, 2).
    """
    return xy(scenes["bodies"]["solid"])[has_role(scenes, Role.OBSTACLE)]


@kernel
def solids_in(scene: Record, role: Role) -> np.ndarray:
    """``solids_with_role``, for kernels."""
    bodies = scene.bodies
    first = 0
    while first < MAX_BODIES and EMPTY < bodies[first].role < role:
        first += 1
    end = first
    while end < MAX_BODIES and bodies[end].role == role:
        end += 1
    return bodies[first:end].solid


@inline_kernel
def obstacles_in(scene: Record) -> np.ndarray:
    """``obstacles_of``, for kernels."""
    return solids_in(scene, Role.OBSTACLE)


@inline_kernel
def distractors_in(scene: Record) -> np.ndarray:
    """``distractors_of``, for kernels."""
    return solids_in(scene, Role.DISTRACTOR)


@inline_kernel
def object_in(scene: Record) -> Record:
    """``object_of``, for kernels."""
    return scene.bodies[0].solid


@inline_kernel
def target_in(scene: Record) -> Record:
    """``target_of``, for kernels."""
    return scene.goals[0]


def add_bodies(
    scenes: np.ndarray, role: Role, solids: Any, counts: ArrayLike | None = None, colour: BodyColour | None = None
) -> None:
    """Put more bodies on each table. Add the objects first, then the obstacles, then the distractors.

    Args:
        scenes: Shape (n,), changed in place.
        role: Of all the new bodies.
        solids: An array of BODY or a list of its tuples: shape (n, k), or (k,) for the same in every scene.
        counts: How many of its k each scene takes, shape (n,). By default, all.
        colour: Of all the new bodies. By default, the usual one for the role.

    Raises:
        ValueError: If the roles come out of order, or a scene has no room.
    """
    solids = np.asarray(solids, BODY)
    offered = solids.shape[-1]
    wanted = np.broadcast_to(offered if counts is None else counts, len(scenes))
    bodies = scenes["bodies"]
    first_free = np.count_nonzero(bodies["role"], axis=1)
    name = role.name.lower()
    if (bodies["role"] > int(role)).any():
        raise ValueError(f"it is too late to add an {name}: add objects, then obstacles, then distractors")
    if (has_role(scenes, role).sum(axis=1) + wanted > _MAX_IN_ROLE[role]).any():
        raise ValueError(f"a scene holds at most {_MAX_IN_ROLE[role]} {name}s")
    if (first_free + wanted > MAX_BODIES).any():
        raise ValueError(f"a scene holds at most {MAX_BODIES} bodies")

    rows, columns = np.nonzero(np.arange(offered) < wanted[:, None])
    slots = first_free[rows] + columns
    bodies["solid"][rows, slots] = np.broadcast_to(solids, (len(scenes), offered))[rows, columns]
    bodies["role"][rows, slots] = int(role)
    bodies["colour"][rows, slots] = int(USUAL_COLOURS[role] if colour is None else colour)


def add_goals(
    scenes: np.ndarray, body: int, positions: ArrayLike, yaws: ArrayLike | None = None, marked: bool = False
) -> None:
    """Give one object of each scene its goal.

    Args:
        scenes: Shape (n,), changed in place.
        body: The object's slot. Objects take slots 0, 1 and 2, in the order in which they were added.
        positions: Shape (n, 2), or one position for all.
        yaws: Shape (n,), or one yaw for all. With None, any yaw will do.
        marked: Whether the goal shows on the table.

    Raises:
        ValueError: If that slot holds no object, or the object has a goal already.
    """
    goals = scenes["goals"]
    if body not in range(MAX_OBJECTS) or not has_role(scenes, Role.OBJECT)[:, body].all():
        raise ValueError(f"only an object can have a goal, and body {body} is not one")
    if (goals["in_use"] & (goals["body"] == body)).any():
        raise ValueError(f"body {body} has a goal already")

    added = np.zeros(len(scenes), GOAL)
    place(added, positions)
    added["body"] = body
    added["in_use"] = True
    added["marked"] = marked
    if yaws is not None:
        added["yaw"] = yaws
        added["has_yaw"] = True
    goals[np.arange(len(scenes)), goals["in_use"].sum(axis=1)] = added


def paper_scenes(tools: ArrayLike, cubes: np.ndarray, targets: ArrayLike) -> np.ndarray:
    """Scenes of the paper's task, so far with no obstacles: an unturned fork, one blue cube and its marked goal.

    Args:
        tools: Positions, shape (n, 2).
        cubes: An array of BODY, shape (n,).
        targets: Positions, shape (n, 2).
    """
    scenes = np.zeros(len(cubes), SCENE)
    place(scenes["tool"], tools)
    add_bodies(scenes, Role.OBJECT, cubes[:, None])
    add_goals(scenes, 0, targets, marked=True)
    return scenes


def new_scene(tool: ArrayLike, cube: Any, target: ArrayLike, obstacles: Sequence[Any] = ()) -> np.ndarray:
    """One scene of the paper's task.

    Args:
        tool: Its (x, y).
        cube: A BODY, or a tuple of its fields.
        target: Its (x, y).
        obstacles: Each like ``cube``.

    Returns:
        Shape (1,).
    """
    scenes = paper_scenes(tool, np.array(cube, BODY).reshape(1), target)
    add_bodies(scenes, Role.OBSTACLE, list(obstacles))
    return scenes


def loaded_scene(tool: np.ndarray, geometry: Geometry) -> np.ndarray:
    """A scene of the paper's task with nothing but the cube, which is in the fork.

    Args:
        tool: Its first two numbers are the tool's x and y.
        geometry: Gives the cube's size.

    Returns:
        Shape (1,).
    """
    cube = cube_body(tool[0], tool[1], 0.0, geometry.cube)
    return new_scene(tool[:2], cube, (0.0, 0.0))


def warp_scenes(scenes: np.ndarray, move: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """A copy with every position moved, the tool's and the goals' too. Angles and sizes stay as they are.

    Args:
        scenes: Shape (n,).
        move: From positions, shape (n, m, 2), to their new values.
    """
    warped = scenes.copy()
    for records in (warped["tool"][:, None], warped["bodies"]["solid"], warped["goals"]):
        place(records, move(xy(records)))
    return warped
