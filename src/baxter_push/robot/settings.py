"""Settings of the robot and of the simulated labs."""

from __future__ import annotations

from typing import Literal, Optional, Tuple

from pydantic import Field, NonNegativeFloat, PositiveFloat

from baxter_push.settings import Length, Metres, Point, Settings

_Joints = Tuple[float, float, float, float, float, float, float]


class Stand(Settings):
    """A sensor and what holds it, taken as a column from the table up past the sensor."""

    sensor: Point = Field(description="Where the sensor is, in the table frame")
    size: Tuple[Length, Length] = Field(default=(0.1, 0.1), description="The column's extent along x and y")


class Robot(Settings):
    table_origin: Point = Field(
        default=(0.63, 0.0, -0.15), description="The table frame in the robot's base; axes parallel"
    )
    joints: Tuple[str, str, str, str, str, str, str] = Field(
        default=("left_s0", "left_s1", "left_e0", "left_e1", "left_w0", "left_w1", "left_w2"),
        description="From the shoulder",
    )
    held_joint: str = Field(default="left_e0", description="Kept at its value in the posture, which leaves six")
    posture: _Joints = (-0.4341, -0.6024, -0.5, 1.746, 0.7409, 0.6253, -0.587)
    hand_links: Tuple[str, ...] = Field(
        default=("left_hand", "left_hand_link"), description="The first that the model has"
    )
    home: Tuple[Metres, Metres] = (0.0, 0.03)
    lift: Length = Field(default=0.07, description="How high the tool travels home")
    table_uncertainty: float = Field(
        default=0.02, ge=0.005, le=0.05, description="How far above or below table_origin the table top may be"
    )
    stands: Optional[Tuple[Stand, ...]] = Field(
        default=None, max_length=16, description="If not set: on a robot, the lab guide's camera and Kinect"
    )
    tool_speed: float = Field(
        default=0.1, gt=0, le=0.25, description="m/s: a move's peak on a robot, and its mean in a simulator"
    )
    joint_speed: float = Field(default=0.75, gt=0, le=1.5, description="rad/s; no trajectory may exceed it")
    tolerance: float = Field(
        default=0.005, gt=0, le=0.02, description="How far, in metres, the tool may end from its target"
    )
    lag_limit: float = Field(
        default=0.025, gt=0, le=0.1, description="How far it may stray from where a free arm would be"
    )
    force_limit: PositiveFloat = Field(
        default=30.0, description="Newtons at the tool, by the joints' efforts, at which the arm is blocked"
    )
    state_timeout: PositiveFloat = Field(
        default=0.2, description="Seconds of silence after which joint states are stale"
    )
    clock_skew: PositiveFloat = Field(
        default=1.0, description="The most, in seconds, that the robot's clock may differ"
    )
    camera_latency: NonNegativeFloat = Field(
        default=0.13, description="The oldest that a freshly stamped picture can be"
    )
    camera_field_of_view: float = Field(
        default=43.0, gt=5, lt=150, description="Degrees over the picture's height, for a policy with no fitted view"
    )
    kinect_latency: NonNegativeFloat = Field(default=0.4, description="The oldest that a freshly stamped cloud can be")
    camera_timeout: PositiveFloat = Field(
        default=0.5, description="Seconds without a new picture until the camera is frozen"
    )


LabName = Literal["auto", "plain", "similar", "distinct"]


class CellSettings(Settings):
    lab: LabName = Field(
        default="auto", description="auto is the lab that the policy was transferred to, or else plain"
    )
    planner: Literal["auto", "moveit", "ik"] = Field(
        default="auto", description="auto is MoveIt wherever it is installed"
    )
