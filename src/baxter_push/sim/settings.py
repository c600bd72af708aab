"""Settings of the built-in simulator."""

from __future__ import annotations

from pydantic import Field

from baxter_push.settings import Margin, Settings, Share
from baxter_push.task.generation import SceneSettings
from baxter_push.task.geometry import Geometry
from baxter_push.task.reward import Reward
from baxter_push.task.rules import Rules


class Physics(Settings):
    tool_friction: float = Field(default=0.4, ge=0, le=2, description="Between the fork and a cube")
    table_friction: float = Field(default=0.5, ge=0.005, le=2, description="A cube coasts speed^2 / (2 g friction)")
    push_speed: float = Field(default=0.05, gt=0, le=0.5, description="m/s")
    move_noise: float = Field(
        default=0.0, ge=0, le=0.01, description="One sigma in metres, per axis; the errors add up"
    )


class Disturbances(Settings):
    """The share of episodes in which each thing jumps once. The scene stays solvable."""

    object: Share = 0.0
    obstacle: Share = 0.0
    target: Share = 0.0


class Randomisation(Settings):
    """How pictures vary. With everything at 0 they show the plain table from the task's camera."""

    variety: Share = Field(default=0.0, description="Of texture, light, colours, arm, clutter, blur and noise")
    camera_shift: Margin = Field(default=0.0, description="The most that the camera, and its aim, move along an axis")
    camera_roll: float = Field(default=0.0, ge=0, le=45, description="The most, in degrees")
    camera_zoom: float = Field(
        default=0.0, ge=0, le=0.5, description="The most that the field of view changes, as a share"
    )
    parallax: Margin = Field(
        default=0.0, description="The most that the camera moves before its picture is warped back"
    )


FULL_RANDOMISATION = Randomisation(variety=1.0, camera_shift=0.04, camera_roll=3.0, camera_zoom=0.05, parallax=0.12)


class WorldSettings(Settings):
    """Everything that a simulated episode depends on."""

    task: Geometry = Geometry()
    rules: Rules = Rules()
    reward: Reward = Reward()
    scenes: SceneSettings = SceneSettings()
    physics: Physics = Physics()
    disturbances: Disturbances = Disturbances()
    look: Randomisation = Randomisation()
