"""The command that checks an installation or a robot."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from baxter_push.cli import options
from baxter_push.errors import BaxterPushError, explained


@click.command()
@click.option("--robot", is_flag=True, help="Check the robot at ROS_MASTER_URI and its sensors, not the simulators.")
@click.option("--camera-topic", help="[default: the cell's]")
@click.option("--kinect-topic", default="/kinect2/sd/points", show_default=True)
@click.option("--calibration", type=options.FILE, help="[default: where calibrate.launch keeps it]")
@options.configured
def doctor(robot: bool, camera_topic: str | None, kinect_topic: str, calibration: Path | None, **given: Any) -> None:
    """Check the installation or a robot, and say how to mend what fails. Nothing real moves."""
    config = options.settings(**given)
    from baxter_push.ros import doctor as all_checks

    if robot:
        checks = all_checks.robot(config, camera_topic, kinect_topic, calibration)
    else:
        checks = all_checks.installation(config)
    failed = False
    for name, check in checks:
        try:
            with explained(BaxterPushError):
                click.echo(f"ok    {name}: {check()}")
        except BaxterPushError as error:
            failed = True
            click.echo(f"FAIL  {name}: {error}")
    if failed:
        sys.exit(1)
