"""The set-up's choice of packages, with apt replaced by a script that only takes notes."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def packages_asked_for(tmp_path, noetic):
    scripts = {
        "dpkg": "",
        "dpkg-query": "",
        "sudo": 'exec "$@"',
        "apt-get": f'echo "$@" >>{tmp_path}/asked; [[ $* != *recommends* ]]',  # The last call fails, to end there.
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    if noetic:
        (tmp_path / "setup.bash").write_text("export ROS_ROOT=/opt/ros/noetic/share/ros ROS_DISTRO=noetic$UNSET")
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", "HOME": str(tmp_path), "BAXTER_PUSH_NOETIC": str(tmp_path)}
    subprocess.run([ROOT / "scripts/setup"], env=environment, capture_output=True)
    installs = [line.split() for line in (tmp_path / "asked").read_text().splitlines() if line.startswith("install")]
    assert installs and all("--no-remove" in words for words in installs)
    return set(installs[-1])


def test_noetic_is_found_though_it_is_not_sourced_and_brings_moveit_gazebo_ros_and_usb_cam(tmp_path):
    asked = packages_asked_for(tmp_path, noetic=True)
    assert {"ros-noetic-moveit-commander", "ros-noetic-gazebo-ros", "ros-noetic-usb-cam"} <= asked
    assert not {"catkin", "python3-rospy"} & asked
