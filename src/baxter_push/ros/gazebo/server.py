"""Starting gzserver: headless if need be, on loopback only, with the model database off."""

from __future__ import annotations

import atexit
import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import rospy

from baxter_push.errors import CellError
from baxter_push.robot.kinematics import Arm
from baxter_push.ros import processes
from baxter_push.ros.gazebo.robot import ROBOT, robot_model
from baxter_push.ros.gazebo.world import world_file
from baxter_push.sim.labs import Lab
from baxter_push.sim.settings import WorldSettings

STEP_SERVICE = "step_world"
_PLUGIN = "libbaxter_push_lock_step.so"
_START_SECONDS = 60


class Server(NamedTuple):
    process: subprocess.Popen
    log: Path

    def errors(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines()
        return " ".join(" ".join(line.split()) for line in lines if "[Err]" in line or "rror" in line)[-1000:]


def gazebo_prefix() -> Path:
    found = shutil.which("gzserver", path=f"{os.environ.get('BAXTER_PUSH_GAZEBO', '/usr')}/bin:{os.environ['PATH']}")
    if not found or not processes.built(_PLUGIN):
        raise CellError("cell:=gazebo needs Gazebo 11: use scripts/run, or install libgazebo11-dev and build again")
    return Path(found).parents[1]


def gazebo_ros_plugin() -> Path | None:
    return processes.built("libgazebo_ros_api_plugin.so") if processes.importable("gazebo_msgs") else None


def virtual_display() -> str:
    if not shutil.which("Xvfb"):
        raise CellError("Gazebo cannot render without a display: install xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"]
    server = processes.start(command, grace=2, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    number = server.stdout.readline().strip() if server.stdout else ""
    if not number:
        raise CellError("Xvfb did not start")
    return f":{number}"


def gazebo_environment(prefix: Path, scratch: Path) -> dict[str, str]:
    """Gazebo's own setup.sh, and gazebo_ros's wrapper, would turn the online model database back on."""
    ogre = next((path for path in (prefix / "lib/OGRE", *prefix.glob("lib/*/OGRE-1.9*")) if path.exists()), "")
    remote = not os.environ.get("ROS_MASTER_URI", "http://localhost").startswith(("http://127.", "http://localhost"))
    return {
        **os.environ,
        **processes.loopback_only(),
        **({"ROS_IP": "127.0.0.1", "ROS_HOSTNAME": "127.0.0.1"} if remote else {}),
        "DISPLAY": os.environ.get("DISPLAY") or virtual_display(),
        "GAZEBO_IP": "127.0.0.1",
        "GAZEBO_LOG_PATH": str(scratch),
        "GAZEBO_MASTER_URI": f"http://127.0.0.1:{processes.free_port()}",
        "GAZEBO_MODEL_DATABASE_URI": "",
        # The paths built into conda's Gazebo are padded, which crashes its window and hides plugins.
        "GAZEBO_MODEL_PATH": os.environ.get("GAZEBO_MODEL_PATH") or str(prefix / "share/gazebo-11/models"),
        "GAZEBO_PLUGIN_PATH": ":".join(
            str(path.parent) for path in (processes.built(_PLUGIN), gazebo_ros_plugin()) if path
        ),
        "GAZEBO_RESOURCE_PATH": str(prefix / "share/gazebo-11"),
        "IGN_IP": "127.0.0.1",
        "IGN_PARTITION": scratch.name,
        "OGRE_RESOURCE_PATH": str(ogre),
    }


def start_gazebo(arm: Arm, lab: Lab, settings: WorldSettings, gui: bool) -> Server:
    """With gazebo_ros, its services are under /gazebo and Baxter is spawned through them."""
    if gui and not os.environ.get("DISPLAY"):
        raise CellError("gui:=true needs a display, and DISPLAY is not set")
    prefix, api, scratch = gazebo_prefix(), gazebo_ros_plugin(), Path(tempfile.mkdtemp(prefix="baxter_push_"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    node = "twin_gazebo" if rospy.get_param("~twin", False) else "gazebo"
    plugin = {"file": _PLUGIN, "node": node, "service": rospy.resolve_name(STEP_SERVICE)}
    world, robot = world_file(settings, lab, plugin), robot_model(arm, settings)
    if api:
        if not rospy.has_param("/use_sim_time"):
            rospy.set_param("/use_sim_time", False)  # Or gazebo_ros ties later nodes to a clock that is paused.
        rospy.set_param(f"/{node}/pub_clock_frequency", 10)
    else:
        world.findall("world")[0].append(robot)
    world.write(scratch / "push.world")
    environment = gazebo_environment(prefix, scratch)
    environment.pop("ROS_NAMESPACE", None)
    command = [str(prefix / "bin/gzserver"), "--verbose", "--pause", str(scratch / "push.world")]
    log = (scratch / "output.log").open("w")
    server = processes.start(
        [*command, *(["-s", api.name, f"__name:={node}"] if api else [])], env=environment, stdout=log, stderr=log
    )
    threading.Thread(target=_leave_with, args=(Server(server, Path(log.name)),), daemon=True).start()
    if api:
        _spawn(node, robot)
    if gui:
        processes.start([str(prefix / "bin/gzclient")], env=environment)
    return Server(server, Path(log.name))


def _spawn(node: str, robot: ElementTree.Element) -> None:
    from gazebo_msgs.srv import SpawnModel
    from geometry_msgs.msg import Pose, Quaternion

    document, service = ElementTree.Element("sdf", version="1.7"), f"/{node}/spawn_sdf_model"
    document.append(robot)
    try:
        rospy.wait_for_service(service, _START_SECONDS)
        text, origin = ElementTree.tostring(document, encoding="unicode"), Pose(orientation=Quaternion(w=1))
        answer = rospy.ServiceProxy(service, SpawnModel)(ROBOT, text, "", origin, "world")
    except (rospy.ROSException, rospy.ServiceException) as error:
        raise CellError(f"gazebo_ros did not spawn Baxter: {error}") from None
    if not answer.success:
        raise CellError(f"gazebo_ros did not spawn Baxter: {answer.status_message}")


def _leave_with(server: Server) -> None:
    code = server.process.wait()
    if not rospy.is_shutdown() and threading.main_thread().is_alive():
        rospy.logfatal(f"gzserver ended with status {code}. {server.errors()}")
        rospy.sleep(0.5)  # So that a push under way is answered.
        rospy.signal_shutdown("Gazebo has gone")
