"""Starting the launch files as users do, from inside a rostest."""

import contextlib
import functools
import os
import tempfile
import time
from pathlib import Path

import psutil
import pytest
import rospkg
import rospy
from waiting import until

from baxter_push.config import Config
from baxter_push.files import write_atomically
from baxter_push.rehearsal.robot import Troubles
from baxter_push.research.rehearsing import ready_cell
from baxter_push.robot.table_top import TableRecord
from baxter_push.ros import processes
from baxter_push.ros.baxter.fake import FakeBaxter
from baxter_push.ros.baxter.identity import TABLE_FILE, Fake, records_folder
from baxter_push.ros.cell_client import CellClient
from baxter_push.ros.gazebo.server import gazebo_ros_plugin
from baxter_push.ros.planners import moveit_installed

CONFIG = Config()
needs_moveit = pytest.mark.skipif(not moveit_installed(), reason="MoveIt is not installed")
needs_sdk = pytest.mark.skipif(not processes.importable("baxter_interface"), reason="Baxter's SDK is not installed")
needs_gazebo_ros = pytest.mark.skipif(not gazebo_ros_plugin(), reason="gazebo_ros is not installed")


def call(name, kind, *arguments):
    rospy.wait_for_service(name, 120)
    return rospy.ServiceProxy(name, kind)(*arguments)


def rethinks_own_urdf():
    """From baxter_common, if that is sourced."""
    packages = rospkg.RosPack()
    if "baxter_description" in packages.list():
        return Path(packages.get_path("baxter_description"), "urdf/baxter.urdf").read_text()


@contextlib.contextmanager
def fake_baxter(**options):
    """The recorded robot, in this process, with its table on record as after an earlier launch."""
    record_table()
    with contextlib.closing(FakeBaxter(CONFIG, urdf=rethinks_own_urdf(), **options)) as fake:
        yield fake


def record_table():
    record = TableRecord.of(measured_table(), CONFIG.robot, CONFIG.task)
    write_atomically(records_folder(Fake("", 0, "")) / TABLE_FILE, record.to_yaml())


@functools.lru_cache
def measured_table():
    return ready_cell(CONFIG, 0).arm.table


def mend(fake):
    """What an operator does after any trouble."""
    fake.robot.troubles = Troubles()
    if not fake.robot.enabled:
        fake.robot.reset()
        fake.robot.set_enabled(True)
    time.sleep(0.5)


class Launch:
    def __init__(self, process, log):
        self.process, self._log = process, log

    @property
    def output(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode(errors="replace")

    def finish(self, seconds=240):
        self.process.wait(seconds)
        return self.output

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def member(self, word):
        return next(child for child in self.family() if word in " ".join(child.cmdline()[:2]))

    def cell(self, name):
        return CellClient(f"/baxter_push/{name}", CONFIG.task, lambda: self.process.poll() is None)


@contextlib.contextmanager
def launch(file, cwd=None, **arguments):
    """``run_policy`` and so on. The launch's output is shown if the test fails."""
    if rospy.has_param("/baxter_push"):
        rospy.delete_param("/baxter_push")
    if arguments.get("cell") == "baxter":
        arguments["video_device"] = "none"
    command = [
        "roslaunch",
        "--skip-log-check",
        "baxter_push",
        f"{file}.launch",
        *(f"{k}:={v}" for k, v in arguments.items()),
    ]
    environment = {**os.environ, "PWD": str(cwd or os.getcwd())}
    with tempfile.TemporaryFile("a+") as log:
        started = Launch(processes.start(command, 20, cwd=cwd, env=environment, stdout=log, stderr=log), log)
        try:
            yield started
        finally:
            processes.stop(started.process, 20)
            print(started.output.partition("ROS_MASTER_URI")[2] or started.output)


def all_gone(family, seconds=20):
    def running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return until(lambda: not any(map(running, family)), seconds)
