"""Settings of the built-in simulator."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from baxter_push.settings import Margin, Settings, Share
from baxter_push.task.pushing import TaskSettings


class Physics(Settings):
    """How cubes slide. Gazebo takes the two frictions."""

    tool_friction: float = Field(default=0.4, ge=0, le=2, description="Between the fork and a cube")
    table_friction: float = Field(default=0.5, ge=0.005, le=2, description="A cube coasts speed^2 / (2 g friction)")
    push_speed: float = Field(default=0.05, gt=0, le=0.5, description="The fork's, in m/s, for that coasting")
    move_noise: float = Field(
        default=0.0, ge=0, le=0.01, description="One sigma in metres, per axis; the errors add up"
    )


class Disturbances(Settings):
    """Things that jump once in mid-episode, in the built-in simulator. The scene stays solvable."""

    object: Share = Field(default=0.0, description="The share of episodes in which the cube jumps")
    obstacle: Share = Field(default=0.0, description="The share in which an obstacle jumps into the way")
    target: Share = Field(default=0.0, description="The share in which the target jumps")


class Randomisation(Settings):
    """How the built-in simulator's pictures vary. At 0 they show the plain table from the task's camera."""

    variety: Share = Field(default=0.0, description="Of texture, light, colours, arm, clutter, blur and noise")
    camera_shift: Margin = Field(default=0.0, description="The most that the camera, and its aim, move along an axis")
    camera_roll: float = Field(default=0.0, ge=0, le=45, description="The most, in degrees")
    camera_zoom: float = Field(
        default=0.0, ge=0, le=0.5, description="The most that the field of view changes, as a share"
    )
    parallax: Margin = Field(
        default=0.0, description="The most that the camera moves before its picture is warped back"
    )
    marks: Share = Field(default=0.0, description="The share of tables with grid lines, tape, stains and shadows")
    strangers: Share = Field(
        default=0.0, description="The share of obstacles that are drawn as everyday things, of any colour and height"
    )


FULL_RANDOMISATION = Randomisation(variety=1.0, camera_shift=0.04, camera_roll=3.0, camera_zoom=0.05, parallax=0.12)
# What a map encoder must go on being shown whenever it learns, or it would forget.
MAP_PRACTICE = {"marks": 0.75, "strangers": 0.55}


class RoomSettings(Settings):
    """What a real room brings, in either simulator. It holds when a policy is scored or run, not while it learns."""

    condition: Literal["none", "strangers", "hand", "hidden", "marked", "bad_picture"] = Field(
        default="none",
        description="The blocking obstacle is an everyday thing; a hand reaches in; a sheet hides the obstacles; "
        "the table has lines, tape and shadows; or the camera is faulty",
    )


class WorldSettings(TaskSettings):
    """Everything that a simulated episode depends on."""

    physics: Physics = Physics()
    disturbances: Disturbances = Disturbances()
    look: Randomisation = Randomisation()
    room: RoomSettings = RoomSettings()
