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
from baxter_push.ros.node import shut_down_as_failed
from baxter_push.sim.labs import Lab
from baxter_push.sim.settings import WorldSettings

STEP_SERVICE = "step_world"
START_SECONDS = 60  # The longest wait for Gazebo to answer.
_PLUGIN = "libbaxter_push_lock_step.so"
_ERROR_LENGTH = 1000  # Characters of Gazebo's log that a message quotes.
_DISPLAY_GRACE_SECONDS = 2  # For Xvfb to end by itself.
_CLOCK_HERTZ = 10
_LAST_ANSWER_SECONDS = 0.5  # After Gazebo has gone, for a push under way to be answered.


class Server(NamedTuple):
    """A running gzserver, and the file that takes its output."""

    process: subprocess.Popen
    log: Path

    def errors(self) -> str:
        """The last errors in its log, on one line."""
        words = []
        for line in self.log.read_text(errors="replace").splitlines():
            if "[Err]" in line or "rror" in line:
                words += line.split()
        return " ".join(words)[-_ERROR_LENGTH:]


def gazebo_prefix() -> Path:
    """The folder that Gazebo is installed under.

    Raises:
        CellError: If there is no Gazebo, or our plugin for it was not built.
    """
    preferred = os.environ.get("BAXTER_PUSH_GAZEBO", "/usr")
    found = shutil.which("gzserver", path=f"{preferred}/bin:{os.environ['PATH']}")
    if not found or not processes.built(_PLUGIN):
        raise CellError("cell:=gazebo needs Gazebo 11: use scripts/run, or install libgazebo11-dev and build again")
    return Path(found).parents[1]


def gazebo_ros_plugin() -> Path | None:
    """The plugin that gives gazebo_ros's services, or None where gazebo_ros is not installed."""
    if not processes.importable("gazebo_msgs"):
        return None
    return processes.built("libgazebo_ros_api_plugin.so")


def start_gazebo(arm: Arm, lab: Lab, settings: WorldSettings, gui: bool) -> Server:
    """Start a paused Gazebo. If it ends, this node shuts down too.

    With gazebo_ros, its services are under /gazebo and Baxter is spawned through them.

    Args:
        arm: The driven arm.
        lab: Gives the camera, light, colours and clutter.
        settings: Gives the geometry and the frictions.
        gui: Whether to open Gazebo's window too.

    Raises:
        CellError: If Gazebo or a display is missing, or Baxter could not be spawned.
    """
    if gui and not os.environ.get("DISPLAY"):
        raise CellError("gui:=true needs a display, and DISPLAY is not set")
    prefix = gazebo_prefix()
    gazebo_ros = gazebo_ros_plugin()
    scratch = Path(tempfile.mkdtemp(prefix="baxter_push_"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)

    node = "twin_gazebo" if rospy.get_param("~twin", False) else "gazebo"
    plugin = {"file": _PLUGIN, "node": node, "service": rospy.resolve_name(STEP_SERVICE)}
    world = world_file(settings, lab, plugin)
    robot = robot_model(arm, settings)
    world_path = scratch / "push.world"
    command = [str(prefix / "bin/gzserver"), "--verbose", "--pause", str(world_path)]
    if gazebo_ros:
        if not rospy.has_param("/use_sim_time"):
            rospy.set_param("/use_sim_time", False)  # Or gazebo_ros ties later nodes to a clock that is paused.
        rospy.set_param(f"/{node}/pub_clock_frequency", _CLOCK_HERTZ)
        command += ["-s", gazebo_ros.name, f"__name:={node}"]
    else:
        world.findall("world")[0].append(robot)
    world.write(world_path)

    environment = _environment(prefix, scratch)
    log_path = scratch / "output.log"
    with log_path.open("w") as log:
        server = Server(processes.start(command, env=environment, stdout=log, stderr=log), log_path)
    threading.Thread(target=_leave_with, args=(server,), daemon=True).start()
    if gazebo_ros:
        _spawn(node, robot)
    if gui:
        processes.start([str(prefix / "bin/gzclient")], env=environment)
    return server


def _virtual_display() -> str:
    """Start an X server with no screen, and return its name."""
    if not shutil.which("Xvfb"):
        raise CellError("Gazebo cannot render without a display: install xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"]
    server = processes.start(
        command, grace=_DISPLAY_GRACE_SECONDS, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    number = server.stdout.readline().strip() if server.stdout else ""
    if not number:
        raise CellError("Xvfb did not start")
    return f":{number}"


def _environment(prefix: Path, scratch: Path) -> dict[str, str]:
    """Gazebo's own setup.sh, and gazebo_ros's wrapper, would turn the online model database back on."""
    environment = {**os.environ, **processes.loopback_only()}
    environment.pop("ROS_NAMESPACE", None)
    master = os.environ.get("ROS_MASTER_URI", "http://localhost")
    if not master.startswith(("http://127.", "http://localhost")):
        environment["ROS_IP"] = "127.0.0.1"
        environment["ROS_HOSTNAME"] = "127.0.0.1"
    ogre_folders = [path for path in (prefix / "lib/OGRE", *prefix.glob("lib/*/OGRE-1.9*")) if path.exists()]
    plugins = [path for path in (processes.built(_PLUGIN), gazebo_ros_plugin()) if path]
    return {
        **environment,
        "DISPLAY": os.environ.get("DISPLAY") or _virtual_display(),
        "GAZEBO_IP": "127.0.0.1",
        "GAZEBO_LOG_PATH": str(scratch),
        "GAZEBO_MASTER_URI": f"http://127.0.0.1:{processes.free_port()}",
        "GAZEBO_MODEL_DATABASE_URI": "",
        # The paths built into conda's Gazebo are padded, which crashes its window and hides plugins.
        "GAZEBO_MODEL_PATH": os.environ.get("GAZEBO_MODEL_PATH") or str(prefix / "share/gazebo-11/models"),
        "GAZEBO_PLUGIN_PATH": ":".join(str(path.parent) for path in plugins),
        "GAZEBO_RESOURCE_PATH": str(prefix / "share/gazebo-11"),
        "IGN_IP": "127.0.0.1",
        "IGN_PARTITION": scratch.name,
        "OGRE_RESOURCE_PATH": str(ogre_folders[0]) if ogre_folders else "",
    }


def _spawn(node: str, robot: ElementTree.Element) -> None:
    from gazebo_msgs.srv import SpawnModel
    from geometry_msgs.msg import Pose, Quaternion

    document = ElementTree.Element("sdf", version="1.7")
    document.append(robot)
    text = ElementTree.tostring(document, encoding="unicode")
    origin = Pose(orientation=Quaternion(w=1))
    service = f"/{node}/spawn_sdf_model"
    try:
        rospy.wait_for_service(service, START_SECONDS)
        answer = rospy.ServiceProxy(service, SpawnModel)(ROBOT, text, "", origin, "world")
    except (rospy.ROSException, rospy.ServiceException) as error:
        raise CellError(f"gazebo_ros did not spawn Baxter: {error}") from None
    if not answer.success:
        raise CellError(f"gazebo_ros did not spawn Baxter: {answer.status_message}")


def _leave_with(server: Server) -> None:
    code = server.process.wait()
    if not rospy.is_shutdown() and threading.main_thread().is_alive():
        rospy.logfatal(f"gzserver ended with status {code}. {server.errors()}")
        rospy.sleep(_LAST_ANSWER_SECONDS)
        shut_down_as_failed("Gazebo has gone")
