"""Planning with moveit_commander. MoveIt only plans: our own driver moves the arm, and the tool is then measured."""

from __future__ import annotations

import inspect
import itertools
from typing import Any, Callable
from xml.etree import ElementTree

import numpy as np
import rospy
from geometry_msgs.msg import PoseStamped

from baxter_push.robot.boxes import TABLE_THICKNESS, table_box
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.kinematics import TABLE_R_HAND, Arm, parent_joint
from baxter_push.robot.planning import WAYPOINT_SPACING
from baxter_push.robot.robot_mover import OVERTRAVEL
from baxter_push.ros.messages import header, to_pose
from baxter_push.task.geometry import Geometry

GROUP = "push_arm"
_TABLE_BORDER = 0.1  # Metres of table round the work-surface.
_TABLE_SLACK = 0.005  # Metres between the fork at its very lowest and MoveIt's table.
_FIRST_OUTER_JOINT = 3  # The place along the arm of the joint that carries the forearm.
_NOT_ON_ARM = -1  # The place of a link that no driven joint carries.
_ROUNDING = 1e-6  # Of the share of a path that was solved.
_START_SECONDS = 30  # For move_group.


def semantic_description(arm: Arm) -> str:
    """The SRDF of ``arm``.

    The forearm, hand and tool are checked against the rest of the robot; other pairs cannot meet.
    """
    model = arm.whole
    links = {frame.name: parent_joint(frame) for frame in model.frames if frame.type.name == "BODY"}
    places = {model.getJointId(name): place for place, name in enumerate(arm.names)}
    robot = ElementTree.Element("robot", name=model.name)
    group = ElementTree.SubElement(robot, "group", name=GROUP)
    ElementTree.SubElement(group, "chain", base_link="base", tip_link=arm.hand_link)
    for one, other in itertools.combinations(links, 2):
        inner, outer = sorted(places.get(links[name], _NOT_ON_ARM) for name in (one, other))
        if inner != _NOT_ON_ARM or outer < _FIRST_OUTER_JOINT:
            ElementTree.SubElement(robot, "disable_collisions", link1=one, link2=other, reason="Never")
    return ElementTree.tostring(robot, encoding="unicode")


def cartesian_path(compute: Callable[..., Any], waypoints: list[Any]) -> list[Any]:
    """Plan straight lines, with collision checking on under either of MoveIt's signatures.

    Args:
        compute: A move group's ``compute_cartesian_path``.
        waypoints: The hand's poses.

    Returns:
        The points of the joint trajectory.

    Raises:
        MotionError: Unless the whole path was solved.
    """
    old_arguments = {"jump_threshold": 0.0} if "jump_threshold" in inspect.signature(compute).parameters else {}
    trajectory, fraction = compute(waypoints, eef_step=WAYPOINT_SPACING, avoid_collisions=True, **old_arguments)
    if fraction < 0:
        raise MotionError(Fault.NO_PLAN, "MoveIt could not plan; is move_group running?")
    if fraction < 1 - _ROUNDING:
        raise MotionError(Fault.PARTIAL_PLAN, f"MoveIt solved {fraction:.0%} of the way: a collision, or out of reach")
    return trajectory.joint_trajectory.points


class MoveItPlanner:
    """A Planner that asks the move_group in this node's namespace.

    Every request carries its start state, so MoveIt's own idea of the present, which can be stale, is never used.

    Args:
        arm: The arm's model.
        geometry: Gives the fork and the work-surface, which are put into the planning scene.
    """

    name = "moveit"

    def __init__(self, arm: Arm, geometry: Geometry) -> None:
        import moveit_commander
        from moveit_msgs import msg, srv

        self._arm = arm
        self._msg = msg
        space = rospy.get_namespace()
        moveit_commander.roscpp_initialize([f"__ns:={space}"])
        self._group = moveit_commander.MoveGroupCommander(GROUP, f"{space}robot_description", space, _START_SECONDS)
        self._group.set_pose_reference_frame("base")
        self._validity = rospy.ServiceProxy("check_state_validity", srv.GetStateValidity)
        self._furnish(moveit_commander.PlanningSceneInterface(space, synchronous=True), geometry)

    def line(self, start: np.ndarray, tool: np.ndarray, table_R_hand: np.ndarray) -> np.ndarray:
        self._group.set_start_state(self._state(start))
        goal = to_pose(self._arm.hand_in_base(tool, table_R_hand), table_R_hand)
        points = cartesian_path(self._group.compute_cartesian_path, [goal])
        return np.array([start, *(point.positions for point in points)])

    def approve(self, path: np.ndarray) -> None:
        for joints in path:
            try:
                verdict = self._validity(robot_state=self._state(joints), group_name=GROUP)
            except rospy.ServiceException as error:
                raise MotionError(Fault.LINK_LOST, f"MoveIt does not answer: {error}") from None
            if not verdict.valid:
                pairs = {f"{contact.contact_body_1} with {contact.contact_body_2}" for contact in verdict.contacts}
                raise MotionError(Fault.NO_PLAN, f"the way home would collide: {', '.join(sorted(pairs))}")

    def _furnish(self, scene: Any, geometry: Geometry) -> None:
        """Put the table and the fork into the planning scene."""
        arm = self._arm
        latest = rospy.Time(0)
        # MoveIt cannot plan into or out of contact, so its table lies below where the real one is felt for.
        top = -arm.robot.table_uncertainty - OVERTRAVEL - _TABLE_SLACK
        table = table_box(geometry, _TABLE_BORDER, (top - TABLE_THICKNESS, top))
        pose = to_pose(np.add(table.centre, arm.robot.table_origin), np.eye(3))
        scene.add_box("table", PoseStamped(header(latest, "base"), pose), table.size)

        touching = [frame.name for frame in arm.whole.frames if "wrist" in frame.name or "hand" in frame.name]
        for name, box in geometry.tool_parts.items():
            pose = to_pose(arm.hand_to_tool + TABLE_R_HAND.T @ box.centre, TABLE_R_HAND.T)
            scene.attach_box(arm.hand_link, name, PoseStamped(header(latest, arm.hand_link), pose), box.size, touching)

        parts = set(geometry.tool_parts)
        if "table" not in scene.get_known_object_names() or not parts.issubset(scene.get_attached_objects()):
            raise MotionError(Fault.LINK_LOST, "MoveIt did not take the table and the tool into its planning scene")

    def _state(self, joints: np.ndarray) -> Any:
        others = self._arm.others
        state = self._msg.RobotState(is_diff=True)  # A whole state would detach the tool.
        state.joint_state.name = [*self._arm.names, *others]
        state.joint_state.position = [*joints, *others.values()]
        return state
