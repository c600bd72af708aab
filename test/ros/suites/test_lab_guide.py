"""The lab guide's own commands, read from the guide and typed at a rehearsal, by an operator who slips."""

import contextlib
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rosbag
import rospy
from launching import CONFIG, call, launch, record_table, rethinks_own_urdf
from std_msgs.msg import String
from std_srvs.srv import Trigger
from waiting import until

from baxter_push.policy.policy import Policy
from baxter_push.sim_to_real.pairs import read_pairs

GUIDE = Path(__file__).resolve().parents[3] / "docs/lab-guide.md"
# The guide's full sizes take a quarter of an hour. BAXTER_PUSH_WHOLE_GUIDE=1 runs them.
WHOLE = bool(os.environ.get("BAXTER_PUSH_WHOLE_GUIDE"))
BRIEF = {} if WHOLE else {"episodes": 3}


def guide_commands():
    section = GUIDE.read_text().partition("## First run")[2].partition("\n## ")[0]
    lines = re.findall(r"^scripts/run (.*)$", section, re.MULTILINE)
    return [shlex.split(re.sub(r"(?<=[=/])baxter\b", "rehearsal", line), comments=True) for line in lines]


class Operator:
    def __init__(self, folder):
        self.folder, self.commands, self.prompts = folder, guide_commands(), []
        self.robot = {}
        if urdf := rethinks_own_urdf():
            (folder / "baxter.urdf").write_text(urdf)
            self.robot = {"urdf": "baxter.urdf"}
        rospy.Subscriber("/baxter_push/prompt", String, lambda message: self.prompts.append(message.data))

    def run(self, *command):
        answer = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        print(answer.stdout, answer.stderr)
        return answer.stdout

    def types(self, word, *more):
        command = self.commands.pop(0)
        assert word in " ".join(command)
        return self.run(*command, *more)

    @contextlib.contextmanager
    def launches(self, name, **more):
        _, _, file, *arguments = self.commands.pop(0)
        assert file == f"{name}.launch"
        arguments = dict(argument.split(":=") for argument in arguments)
        with launch(name, self.folder, **{**arguments, **self.robot, **more}) as started:
            self.started = started
            yield started

    def answers(self, word, hands=None, service="continue"):
        def asked():
            assert self.started.process.poll() is None
            return self.prompts and self.prompts[-1].endswith("/continue")

        until(asked, 200)
        assert word in self.prompts[-1]
        self.prompts.clear()
        if hands:
            self.run("rosservice", "call", f"/fake_baxter/{hands}")
        assert "True" in self.run("rosservice", "call", f"/baxter_push/{service}")


@pytest.mark.timeout(3000)
def test_the_first_day(tmp_path):
    operator, records = Operator(tmp_path), Path(os.environ["ROS_HOME"], "baxter_push")
    with operator.launches("cell") as started:
        cell = started.cell("rehearsal")
        assert re.findall(r"FAIL +(\w+)", operator.types("doctor")) == ["table", "calibration"]
        assert "True" in operator.types("enable")
        assert "measure_table" in operator.run("rosservice", "call", "/baxter_push/rehearsal/home", "[]")
        assert "success: True" in operator.types("measure_table")
        assert "success: True" in operator.types("home")
        assert cell.refresh() == pytest.approx([0, 0.03], abs=0.002)

    with operator.launches("calibrate") as started:
        operator.answers("will go home")
        operator.answers("in the fork", "load_fork")
        assert "Saved" in started.finish()
    assert {str(path.relative_to(records)) for path in records.rglob("*.yaml")} == {
        "rehearsal-0/kinect.yaml",
        "rehearsal-0/table.yaml",
    }

    with operator.launches("collect_transfer", **BRIEF) as started:
        operator.answers("will go home")
        operator.answers("Lay out", "lay_out")
        operator.answers("Found", service="discard")
        operator.answers("stand clear")
        for _ in range(BRIEF.get("episodes", 8)):
            operator.answers("Lay out", "lay_out")
            operator.answers("Found")
            operator.answers("ended with")
        assert "Done" in started.finish()
    assert read_pairs(tmp_path / "pairs", CONFIG.task).size == (640, 480)

    assert "policy: real" in operator.types("transfer", *([] if WHOLE else ["--set", "transfer.adaptation.updates=96"]))
    with operator.launches("run_policy", record="true"):
        rospy.wait_for_service("/baxter_push/run_policy", 120)
        assert not list(tmp_path.glob("*.bag"))
        assert 'outcome: "success"' in operator.types("run_policy")
        assert operator.run("baxter-push", "doctor", "--robot").count("ok  ") == 9
    assert not operator.commands
    (path,) = tmp_path.glob("baxter_push_*.bag")
    with rosbag.Bag(str(path)) as bag:
        assert [message.outcome for _, message, _ in bag.read_messages("/baxter_push/outcome")] == ["success"]
        assert bag.get_message_count("/robot/limb/left/joint_command") > 1000
    assert path.stat().st_size < 40e6


def test_with_no_kinect_the_camera_is_aligned(tmp_path):
    operator = Operator(tmp_path)
    record_table()
    arguments = {"cell": "rehearsal", "set": "transfer.adaptation.updates=16", **operator.robot}
    with ThreadPoolExecutor() as pool, launch("align_camera", tmp_path, **arguments) as operator.started:
        pending = pool.submit(call, "/baxter_push/align_camera", Trigger)
        operator.answers("in the fork", "load_fork")
        assert pending.result(240).success, pending.result().message
    found = Policy.load(tmp_path / "aligned.safetensors").info.notes["transfer"]["camera_position"]
    assert found == pytest.approx(CONFIG.task.camera.position, abs=0.15)
