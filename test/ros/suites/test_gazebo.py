"""Real Gazebo."""

import csv
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import rosbag
import rospy
from baxter_push.srv import RunPolicy
from clusters import two_nodes
from launching import CONFIG, all_gone, call, launch, needs_gazebo_ros
from std_msgs.msg import Float32MultiArray
from waiting import until

from baxter_push import Agent
from baxter_push.evaluation.scores import Score
from baxter_push.evaluation.simulated import compare_with_builtin, play_simulated
from baxter_push.policy.policy import SHIPPED
from baxter_push.research.experiments.jobs import Job, Runner
from baxter_push.research.experiments.stand_in import score_in_lab
from baxter_push.ros.private_cell import private_cell
from baxter_push.task import camera
from baxter_push.task.generation import draw_scenes
from baxter_push.task.scene import object_of, obstacles_of, xy
from baxter_push.task.scene_files import parse_scenes


def scenes(count, **ranges):
    return draw_scenes(count, CONFIG.task, CONFIG.scenes.overlaid(ranges), np.random.default_rng(5))


class TestOneLaunch:
    @pytest.fixture(scope="class")
    def started(self):
        with launch("cell", cell="gazebo", planner="ik") as running:
            yield running

    @pytest.fixture(scope="class")
    def cell(self, started):
        return started.cell("gazebo")

    def test_whole_episodes_match_the_built_in_simulator(self, cell):
        laid_out = scenes(8)
        episodes = list(play_simulated(cell, Agent.load(), laid_out, CONFIG.world))
        score = Score.from_episodes(episodes, "agent")
        more = compare_with_builtin(laid_out, episodes, CONFIG.world)
        assert score.outcomes["success"] >= 7  # The policy is not perfect; the two simulators must agree on that too.
        assert more["stops_on_target"] == more["same_outcome_as_builtin"] == 1
        assert more["median_cube_gap_to_builtin_mm"] < 3 and more["worst_final_tool_error_mm"] < 1

    def test_after_each_of_100_resets_the_first_picture_shows_the_new_place(self, cell):
        stamps, projection = [], camera.projection_of(CONFIG.task.camera)
        for scene in scenes(100)[:, None]:
            cell.set_scene(scene)
            picture = cell.picture().astype(int)
            stamps.append(cell.last_picture.header.stamp)
            blue = np.argwhere(picture[..., 2] > picture[..., 0] + 50)[:, ::-1].mean(axis=0)
            assert blue == pytest.approx(
                camera.transform(projection, np.append(xy(object_of(scene)), 0.02)[None])[0], abs=1
            )
        assert all(earlier < later for earlier, later in zip(stamps, stamps[1:]))

    @pytest.mark.parametrize(
        ("obstacle", "hit"),
        [({"size": [0.16, 0.02]}, True), ({"diameter": 0.04}, False), ({"diameter": 0.11}, True)],
        ids=str,
    )
    def test_obstacles_have_their_own_shapes(self, cell, obstacle, hit):
        line = {
            "tool": [0, 0.1],
            "object": [0, 0.1, 0],
            "target": [0, 0.4],
            "obstacles": [{"pose": [0.08, 0.2, 0], **obstacle}],
        }
        cell.set_scene(parse_scenes([("test", line)], CONFIG.task))
        for _ in range(11):
            cell.push(2)
        truth = cell.ground_truth()
        assert truth.collided == hit
        assert object_of(truth.scenes)["y"][0] == pytest.approx(0.21, abs=0.002)

    def test_untouched_cubes_do_not_creep(self, cell):
        start = scenes(1, obstacles=(4, 4))
        cell.set_scene(start)
        for action in [0, 4] * 20:
            cell.push(action)
        assert xy(obstacles_of(cell.ground_truth().scenes[0])) == pytest.approx(xy(obstacles_of(start[0])), abs=5e-5)

    def test_it_listens_and_talks_on_loopback_only(self, started, cell):
        connections = [c for child in started.family() for c in child.net_connections("inet")]
        addresses = {address.ip for c in connections for address in (c.laddr, c.raddr) if address}
        assert "127.0.0.1" in addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
        assert started.member("gzserver").environ()["GAZEBO_MODEL_DATABASE_URI"] == ""

    @needs_gazebo_ros
    def test_gazebo_ros_services_work(self, cell):
        from gazebo_msgs.srv import GetModelState, GetWorldProperties

        cell.set_scene(scenes(1))
        assert "baxter" in call("/gazebo/get_world_properties", GetWorldProperties).model_names
        position = call("/gazebo/get_model_state", GetModelState, "object", "world").pose.position
        assert (position.x, position.y) == pytest.approx(xy(object_of(scenes(1)))[0], abs=1e-3)

    def test_the_command_line_runs_its_own_gazebo_beside_this_one(self, cell):
        before, ours = cell.ground_truth().scenes, psutil.Process().children(recursive=True)
        command = ["baxter-push", "eval", "--cell", "gazebo", "--episodes", "2", "--json"]
        result = json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout)
        assert (result["episodes"], result["success_rate"]) == (2, 1)
        assert cell.ground_truth().scenes == before
        assert set(psutil.Process().children(recursive=True)) <= set(ours)


@pytest.mark.parametrize(
    ("changes", "least_waits"),
    [
        ("room.condition=strangers palette.object=yellow palette.obstacles=[black,white]", 0),
        ("room.condition=hand", 10),
        ("room.condition=hidden", 38),
        ("room.condition=marked", 0),
    ],
)
def test_the_agent_finishes_in_a_real_room(tmp_path, changes, least_waits):
    settings = [f"--set={change}" for change in changes.split()]
    command = ["baxter-push", "eval", "--cell", "gazebo", "--scenes", "obstacles-2", "--episodes", "3"]
    subprocess.run([*command, "--out", tmp_path, *settings], check=True, capture_output=True)
    with (tmp_path / "episodes.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["outcome"] for row in rows] == ["success"] * 3
    assert min(int(row["waits"]) for row in rows) >= least_waits


def test_killing_gazebo_answers_the_caller_and_leaves_a_bag_and_no_process(tmp_path):
    with launch(
        "run_policy", tmp_path, cell="gazebo", planner="ik", record="true"
    ) as started, ThreadPoolExecutor() as pool:
        assert call("/baxter_push/run_policy", RunPolicy).success
        family, decisions = started.family(), []
        listener = rospy.Subscriber("/baxter_push/decision/q", Float32MultiArray, decisions.append)
        until(listener.get_num_connections)
        pending = pool.submit(call, "/baxter_push/run_policy", RunPolicy)
        until(lambda: decisions)
        started.member("gzserver").kill()
        assert pending.result(5).outcome == "link_lost"
        assert all_gone(family)
    (path,) = tmp_path.glob("baxter_push_*.bag")
    with rosbag.Bag(str(path)) as bag:
        outcomes = [message for _, message, _ in bag.read_messages("/baxter_push/outcome")]
        assert outcomes[0].success and bag.get_compression_info().compression == "bz2"
        decisions = bag.get_message_count("/baxter_push/decision/q")
        assert bag.get_message_count("/baxter_push/gazebo/camera/image_raw") == decisions > outcomes[0].actions


def test_two_nodes_of_a_ray_cluster_each_run_their_own_gazebo(tmp_path):
    arguments, files = {"episodes": 2, "open_cell": private_cell}, {"policy.safetensors": SHIPPED.read_bytes()}
    config = CONFIG.overlaid({"cell": {"lab": "plain", "planner": "ik"}})
    jobs = [Job(str(seed), score_in_lab, config.overlaid({"seed": seed}), arguments, files) for seed in range(2)]
    before = set(psutil.process_iter())
    with two_nodes() as cluster:
        results = Runner(tmp_path, cluster=cluster.address).run(jobs)
    assert [done.data["outcomes"]["success"] for done in results] == [2, 2]
    new = [each for each in psutil.process_iter(["name"]) if each not in before]
    assert all_gone([each for each in new if each.info["name"] in ("Xvfb", "gzserver")])
