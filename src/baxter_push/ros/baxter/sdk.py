"""Baxter's SDK or, so that a rehearsal needs nothing built, a stand-in for the little of it that we use."""

from __future__ import annotations

import errno
from functools import lru_cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import genpy.dynamic
import rospy
from geometry_msgs.msg import Point, Pose, Quaternion, Twist, Vector3, Wrench
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header

from baxter_push.errors import CellError
from baxter_push.ros.internals import field_lines, type_name
from baxter_push.ros.processes import importable
from baxter_push.ros.subscriptions import first_message

WORKING_PORT = "github.com/RethinkRobotics/baxter_interface, pull request 86"
_LIMB_SECONDS = 1.0  # How long the SDK's Limb waits for each topic.
_SEPARATOR = "\n" + "=" * 80 + "\n"  # Between the messages of a full definition.
# The fields and constants that the robot's messages have on the wire.
_LAYOUTS = {
    "AssemblyState": [
        "bool ready",
        "bool enabled",
        "bool stopped",
        "bool error",
        "uint8 estop_button",
        "uint8 estop_source",
        "uint8 ESTOP_BUTTON_UNPRESSED=0",
        "uint8 ESTOP_BUTTON_PRESSED=1",
        "uint8 ESTOP_BUTTON_UNKNOWN=2",
        "uint8 ESTOP_BUTTON_RELEASED=3",
        "uint8 ESTOP_SOURCE_NONE=0",
        "uint8 ESTOP_SOURCE_USER=1",
        "uint8 ESTOP_SOURCE_UNKNOWN=2",
        "uint8 ESTOP_SOURCE_FAULT=3",
        "uint8 ESTOP_SOURCE_BRAIN=4",
    ],
    "DigitalIOState": [
        "int8 state",
        "bool isInputOnly",
        "int8 OFF=0",
        "int8 ON=1",
        "int8 PRESSED=1",
        "int8 UNPRESSED=0",
    ],
    "EndpointState": [
        "Header header",
        "geometry_msgs/Pose pose",
        "geometry_msgs/Twist twist",
        "geometry_msgs/Wrench wrench",
    ],
    "JointCommand": [
        "int32 mode",
        "float64[] command",
        "string[] names",
        "int32 POSITION_MODE=1",
        "int32 VELOCITY_MODE=2",
        "int32 TORQUE_MODE=3",
        "int32 RAW_POSITION_MODE=4",
    ],
}


class Sdk(NamedTuple):
    """``baxter_interface.Limb`` and ``baxter_core_msgs.msg``."""

    Limb: Any
    msg: Any
    real: bool  # False for the stand-in.


def import_sdk(rehearsing: bool = False) -> Sdk:
    """The real SDK, wherever it is sourced.

    Args:
        rehearsing: Whether the stand-in will do where it is not.

    Raises:
        CellError: If the real one is needed, and is missing or is for Python 2.
    """
    if rehearsing and not importable("baxter_interface"):
        return Sdk(_StandInLimb, stand_in_messages(), real=False)
    try:
        import baxter_interface
        from baxter_core_msgs import msg
    except SyntaxError:
        raise CellError(f"this baxter_interface is for Python 2; use the port in {WORKING_PORT}") from None
    except ImportError as error:
        raise CellError(
            f"cell:=baxter needs Baxter's SDK ({error}): build baxter_core_msgs, from "
            f"github.com/RethinkRobotics/baxter_common, and {WORKING_PORT}, and source that workspace"
        ) from None
    return Sdk(baxter_interface.Limb, msg, real=True)


@lru_cache(maxsize=None)
def stand_in_messages() -> SimpleNamespace:
    """Message classes with the real ones' names and checksums."""
    parts = [_definition(kind) for kind in (Header, Pose, Point, Quaternion, Twist, Wrench, Vector3)]
    classes = {}
    for name, lines in _LAYOUTS.items():
        full_name = f"baxter_core_msgs/{name}"
        definition = _SEPARATOR.join(["\n".join(lines), *parts])
        classes[name] = genpy.dynamic.generate_dynamic(full_name, definition)[full_name]
    return SimpleNamespace(**classes)


def _definition(kind: Any) -> str:
    """A message class as a section of another's full definition."""
    return "\n".join([f"MSG: {type_name(kind)}", *field_lines(kind)])


class _StandInLimb:
    """Like the SDK's, it gives up unless the joint states, and then the endpoint's, come within a second."""

    def __init__(self, side: str) -> None:
        self._messages = stand_in_messages()
        limb = f"/robot/limb/{side}"
        self._ratio = rospy.Publisher(f"{limb}/set_speed_ratio", Float64, latch=True, queue_size=10)
        self._commands = rospy.Publisher(
            f"{limb}/joint_command", self._messages.JointCommand, tcp_nodelay=True, queue_size=1
        )
        for topic, kind in (
            ("robot/joint_states", JointState),
            (f"{limb}/endpoint_state", self._messages.EndpointState),
        ):
            if first_message(topic, kind, _LIMB_SECONDS) is None:
                raise OSError(errno.ETIMEDOUT, f"nothing on {topic}")

    def set_joint_position_speed(self, speed: float) -> None:
        self._ratio.publish(speed)

    def set_joint_positions(self, positions: dict[str, float]) -> None:
        mode = self._messages.JointCommand.POSITION_MODE
        self._commands.publish(mode=mode, command=list(positions.values()), names=list(positions))
