"""The models that play a scene's bodies and marks.

None is ever spawned or deleted while Gazebo runs. The world holds enough for any scene, and those that are not in use
are parked on the floor, out of every view.
"""

from __future__ import annotations

from typing import NamedTuple

from baxter_push.errors import InputError
from baxter_push.task.palette import BodyColour
from baxter_push.task.scene import EMPTY, MAX_DISTRACTORS, MAX_GOALS, MAX_OBSTACLES, Record, Role

FLOOR = -0.78  # Its z in the table frame, in metres.
_FIRST_PARKING_X = -2.5  # Metres.
_PARKING_SPACING = 0.3
_PARKING_Y = 4.0


class Kind(NamedTuple):
    """What is fixed in a model. Its size and pose are set with each scene."""

    role: Role
    colour: BodyColour
    round: bool = False


BODY_MODELS = {
    Kind(Role.OBJECT, BodyColour.BLUE): ["object"],
    Kind(Role.OBSTACLE, BodyColour.RED): [f"box_{i}" for i in range(MAX_OBSTACLES)],
    Kind(Role.OBSTACLE, BodyColour.RED, round=True): [f"cylinder_{i}" for i in range(MAX_OBSTACLES)],
    Kind(Role.DISTRACTOR, BodyColour.YELLOW): [f"distractor_{i}" for i in range(MAX_DISTRACTORS)],
    Kind(Role.OBJECT, BodyColour.PURPLE): ["purple_object"],
    Kind(Role.OBJECT, BodyColour.ORANGE): ["orange_object"],
}
MARK_MODELS = ["target", *(f"target_{i}" for i in range(1, MAX_GOALS))]  # One for each of a scene's goals.
_PARKING_ORDER = [*(name for names in BODY_MODELS.values() for name in names), *MARK_MODELS]


def parking_place(name: str) -> tuple[float, float, float]:
    """Where on the floor a model waits, in the table frame.

    Args:
        name: Of a body's model or a mark's.
    """
    return _FIRST_PARKING_X + _PARKING_SPACING * _PARKING_ORDER.index(name), _PARKING_Y, FLOOR


def models_for(scene: Record) -> list[str]:
    """The model that plays each of a scene's bodies, in the order of their slots.

    Args:
        scene: One scene, not a batch.

    Raises:
        InputError: If the world has no model left of some body's kind.
    """
    free = {kind: list(names) for kind, names in BODY_MODELS.items()}
    chosen = []
    for body in scene["bodies"]:
        if body["role"] == EMPTY:
            break
        kind = Kind(Role(body["role"]), BodyColour(body["colour"]), bool(body["solid"]["round"]))
        if not free.get(kind):
            shape = "cylinder" if kind.round else "box"
            wanted = f"{kind.colour.name} {shape} among its {kind.role.name}s".lower()
            raise InputError(f"Gazebo has no spare {wanted}")
        chosen.append(free[kind].pop(0))
    return chosen
