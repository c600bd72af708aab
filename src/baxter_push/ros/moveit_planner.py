"""Planning with moveit_commander. MoveIt only plans: our own driver moves the arm, and the tool is then measured."""

from __future__ import annotations

import inspect
import itertools
from typing import Any, Callable
from xml.etree import ElementTree

import numpy as np
import rospy
from geometry_msgs.msg import PoseStamped

from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND, Arm, parent_joint
from baxter_push.robot.planning import WAYPOINT_SPACING
from baxter_push.robot.robot_mover import OVERTRAVEL
from baxter_push.ros.messages import header, to_pose
from baxter_push.task.geometry import Box, Geometry

GROUP = "push_arm"
_TABLE_MARGIN = 0.1
_TABLE_THICKNESS = 0.04
_TABLE_SLACK = 0.005
_FIRST_OUTER_JOINT = 3
_START_SECONDS = 30


def semantic_description(arm: Arm) -> str:
    """The SRDF. The forearm, hand and tool are checked against the rest of the robot; other pairs cannot meet."""
    model = arm.whole
    links = {f.name: parent_joint(f) for f in model.frames if f.type.name == "BODY"}
    ours = {model.getJointId(name): place for place, name in enumerate(arm.names)}
    robot = ElementTree.Element("robot", name=model.name)
    ElementTree.SubElement(
        ElementTree.SubElement(robot, "group", name=GROUP), "chain", base_link="base", tip_link=arm.hand_link
    )
    for one, other in itertools.combinations(links, 2):
        inner, outer = sorted(ours.get(links[name], -1) for name in (one, other))
        if inner >= 0 or outer < _FIRST_OUTER_JOINT:
            ElementTree.SubElement(robot, "disable_collisions", link1=one, link2=other, reason="Never")
    return ElementTree.tostring(robot, encoding="unicode")


def cartesian_path(compute: Callable[..., Any], waypoints: list[Any]) -> list[Any]:
    """The points of a whole path, with collision checking on under either of MoveIt's signatures."""
    old = {"jump_threshold": 0.0} if "jump_threshold" in inspect.signature(compute).parameters else {}
    trajectory, fraction = compute(waypoints, eef_step=WAYPOINT_SPACING, avoid_collisions=True, **old)
    if fraction < 0:
        raise MotionError(Fault.NO_PLAN, "MoveIt could not plan; is move_group running?")
    if fraction < 1 - 1e-6:
        raise MotionError(Fault.PARTIAL_PLAN, f"MoveIt solved {fraction:.0%} of the way: a collision, or out of reach")
    return trajectory.joint_trajectory.points


class MoveItPlanner:
    """Every request carries its start state, so MoveIt's own idea of the present, which can be stale, is never used."""

    name = "moveit"

    def __init__(self, arm: Arm, geometry: Geometry) -> None:
        import moveit_commander
        from moveit_msgs import msg, srv

        self._arm, self._msg, space = arm, msg, rospy.get_namespace()
        moveit_commander.roscpp_initialize([f"__ns:={space}"])
        self._group = moveit_commander.MoveGroupCommander(GROUP, f"{space}robot_description", space, _START_SECONDS)
        self._group.set_pose_reference_frame("base")
        self._validity = rospy.ServiceProxy("check_state_validity", srv.GetStateValidity)
        self._furnish(moveit_commander.PlanningSceneInterface(space, synchronous=True), geometry)

    def _furnish(self, scene: Any, geometry: Geometry) -> None:
        arm, now = self._arm, rospy.Time(0)
        xs, ys = np.add([geometry.surface_x, geometry.surface_y], (-_TABLE_MARGIN, _TABLE_MARGIN))
        # MoveIt cannot plan into or out of contact, so its table lies below where the real one is felt for.
        top = -arm.robot.table_uncertainty - OVERTRAVEL - _TABLE_SLACK
        table = Box.spanning(tuple(xs), tuple(ys), (top - _TABLE_THICKNESS, top))
        pose = to_pose(np.add(table.centre, arm.robot.table_origin), np.eye(3))
        scene.add_box("table", PoseStamped(header(now, "base"), pose), table.size)
        touching = [frame.name for frame in arm.whole.frames if "wrist" in frame.name or "hand" in frame.name]
        for name, box in geometry.tool_parts.items():
            pose = to_pose(arm.hand_to_tool + TABLE_R_HAND.T @ box.centre, TABLE_R_HAND.T)
            scene.attach_box(arm.hand_link, name, PoseStamped(header(now, arm.hand_link), pose), box.size, touching)
        if "table" not in scene.get_known_object_names() or set(geometry.tool_parts) - set(
            scene.get_attached_objects()
        ):
            raise MotionError(Fault.LINK_LOST, "MoveIt did not take the table and the tool into its planning scene")

    def _state(self, joints: np.ndarray) -> Any:
        state, others = self._msg.RobotState(is_diff=True), self._arm.others  # A whole state would detach the tool.
        state.joint_state.name, state.joint_state.position = [*self._arm.names, *others], [*joints, *others.values()]
        return state

    def line(self, start: np.ndarray, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        self._group.set_start_state(self._state(start))
        goal = to_pose(self._arm.hand_in_base(tool, table_R_hand), table_R_hand)
        return np.array(
            [start, *(point.positions for point in cartesian_path(self._group.compute_cartesian_path, [goal]))]
        )

    def approve(self, path: np.ndarray) -> None:
        for joints in path:
            try:
                verdict = self._validity(robot_state=self._state(joints), group_name=GROUP)
            except rospy.ServiceException as error:
                raise MotionError(Fault.LINK_LOST, f"MoveIt does not answer: {error}") from None
            if not verdict.valid:
                pairs = {f"{c.contact_body_1} with {c.contact_body_2}" for c in verdict.contacts}
                raise MotionError(Fault.NO_PLAN, f"the way home would collide: {', '.join(sorted(pairs))}")
