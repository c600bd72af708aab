"""Settings of the robot and of the simulated labs."""

from __future__ import annotations

from typing import Literal, Optional, Tuple, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from baxter_push.settings import Length, Metres, Point, Settings

_Joints = Tuple[float, float, float, float, float, float, float]


class Stand(Settings):
    """A sensor and what holds it, taken as a column from the table up past the sensor."""

    sensor: Point = Field(description="The sensor's position in the table frame, in metres")
    size: Tuple[Length, Length] = Field(default=(0.1, 0.1), description="The column's extent along x and y, in metres")


class Robot(Settings):
    """The arm, where the table stands, and the limits within which the arm may move."""

    table_origin: Point = Field(
        default=(0.63, 0.0, -0.15),
        description="The table frame's origin in the robot's base, in metres; the axes are parallel",
    )
    joints: Tuple[str, str, str, str, str, str, str] = Field(
        default=("left_s0", "left_s1", "left_e0", "left_e1", "left_w0", "left_w1", "left_w2"),
        description="The driven joints, from the shoulder outwards",
    )
    held_joint: str = Field(
        default="left_e0", description="The joint that is kept at its angle in the posture, which leaves six"
    )
    posture: _Joints = Field(
        default=(-0.4341, -0.6024, -0.5, 1.746, 0.7409, 0.6253, -0.587),
        description="The joint angles, in radians, that choose the branch on which the arm works",
    )
    hand_links: Tuple[str, ...] = Field(
        default=("left_hand", "left_hand_link"),
        description="Names for the link that carries the fork; the first that the model has is used",
    )
    home: Tuple[Metres, Metres] = Field(
        default=(0.0, 0.03), description="The tool's home position in the table frame, in metres"
    )
    lift: Length = Field(default=0.07, description="How far the tool is lifted to travel home, in metres")
    table_uncertainty: float = Field(
        default=0.02,
        ge=0.005,
        le=0.05,
        description="How far above or below table_origin the table top may be, in metres",
    )
    stands: Optional[Tuple[Stand, ...]] = Field(
        default=None,
        max_length=16,
        description="The sensors' stands, which the arm avoids; if not set, on a robot, those of the lab guide",
    )
    tool_speed: float = Field(
        default=0.1,
        gt=0,
        le=0.25,
        description="The tool's speed in m/s: a move's peak on a robot, and its mean in a simulator",
    )
    joint_speed: float = Field(default=0.75, gt=0, le=1.5, description="The speed that no joint may exceed, in rad/s")
    tolerance: float = Field(
        default=0.005, gt=0, le=0.02, description="How far the tool may end from its target, in metres"
    )
    lag_limit: float = Field(
        default=0.025,
        gt=0,
        le=0.1,
        description="How far the tool may stray from where a free arm would have it, in metres",
    )
    force_limit: PositiveFloat = Field(
        default=30.0, description="Newtons at the tool, by the joints' efforts, at which the arm is blocked"
    )
    state_timeout: PositiveFloat = Field(
        default=0.2, description="Seconds of silence after which joint states are stale"
    )
    clock_skew: PositiveFloat = Field(
        default=1.0, description="The most, in seconds, that the robot's clock may differ from this computer's"
    )
    camera_latency: NonNegativeFloat = Field(
        default=0.13, description="The oldest that a freshly stamped picture can be, in seconds"
    )
    camera_field_of_view: float = Field(
        default=43.0, gt=5, lt=150, description="Degrees over the picture's height, for a policy with no fitted view"
    )
    kinect_latency: NonNegativeFloat = Field(
        default=0.4, description="The oldest that a freshly stamped cloud can be, in seconds"
    )
    camera_timeout: PositiveFloat = Field(
        default=0.5, description="Seconds without a new picture until the camera is frozen"
    )

    @model_validator(mode="after")
    def _holds_a_driven_joint(self) -> Robot:
        if self.held_joint not in self.joints:
            raise ValueError(f"held_joint is '{self.held_joint}', which is not one of {', '.join(self.joints)}")
        return self


LabName = Literal["auto", "plain", "similar", "distinct"]


def stand_in_lab(name: str) -> str:
    """A lab's ``name`` from a file, if Gazebo can show that lab. Any other is the user's own label, and gives ""."""
    return name if name in get_args(LabName) and name != "auto" else ""


class CellSettings(Settings):
    """Which lab a simulated cell stands in, and what plans a cell's moves."""

    lab: LabName = Field(
        default="auto",
        description="The lab that Gazebo shows; auto is the one that the policy was transferred to, or else plain",
    )
    planner: Literal["auto", "moveit", "ik"] = Field(
        default="auto", description="What plans the arm's paths; auto is MoveIt wherever it is installed"
    )
