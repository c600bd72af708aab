"""Seeded races between every pair of requests and each way to stop. BAXTER_PUSH_RACES sets how many a cell runs."""

import collections
import contextlib
import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor

import actionlib
import numpy as np
import pytest
import rospy
from baxter_push.msg import PushAction, PushGoal
from baxter_push.srv import GetScene, Home, Look, MeasureTable, RunPolicy, SetScene
from launching import call, fake_baxter, launch, mend
from std_msgs.msg import String
from std_srvs.srv import Trigger
from waiting import until

from baxter_push.robot.faults import Fault, MotionError

RACES = int(os.environ.get("BAXTER_PUSH_RACES", "98"))  # Every ordered pair, with each stop.
SEED = int(os.environ.get("BAXTER_PUSH_RACE_SEED", "0"))


class Racetrack:
    """Each request gives its outcome. On the robot, no move can be over before the stop comes."""

    def __init__(self, started, name, fake):
        self.cell, self.fake, self.space = started.cell(name), fake, f"/baxter_push/{name}"
        self.stops = ["/baxter_push/stop", f"{self.space}/stop"]
        self.requests = [self.home, self.run_policy, self.push, self.refused_home, self.look]
        self.requests += [self.measure_table, self.enable] if fake else [self.set_scene, self.get_scene]
        self.pushes = actionlib.ActionClient(f"{self.space}/push", PushAction)
        assert self.pushes.wait_for_server(rospy.Duration(10))
        rospy.wait_for_service("/baxter_push/run_policy", 60)
        self.sides = itertools.cycle([0, 4])

    def home(self):
        return Fault(rospy.ServiceProxy(f"{self.space}/home", Home)([0.1, 0.45]).move.fault).name.lower()

    def refused_home(self):
        return Fault(rospy.ServiceProxy(f"{self.space}/home", Home)([1.0, 0.0]).move.fault).name.lower()

    def look(self):
        return rospy.ServiceProxy(f"{self.space}/look", Look)(False) and "answered"

    def enable(self):
        return rospy.ServiceProxy(f"{self.space}/enable", Trigger)() and "answered"

    def get_scene(self):
        return rospy.ServiceProxy(f"{self.space}/get_scene", GetScene)() and "answered"

    def run_policy(self):
        return rospy.ServiceProxy("/baxter_push/run_policy", RunPolicy)().outcome

    def push(self):
        goal = self.pushes.send_goal(PushGoal(next(self.sides)))
        return Fault(until(goal.get_result, 10).move.fault).name.lower()

    def measure_table(self):
        return Fault(rospy.ServiceProxy(f"{self.space}/measure_table", MeasureTable)().move.fault).name.lower()

    def set_scene(self):
        return Fault(rospy.ServiceProxy(f"{self.space}/set_scene", SetScene)("").fault).name.lower()

    def state(self):
        """It changes whenever the arm is told to move."""
        return self.fake.last_change if self.fake else self.cell.ground_truth().scenes.tobytes()


@pytest.fixture(scope="class", params=["builtin", "baxter"])
def track(request):
    name = request.param
    with contextlib.ExitStack() as stack:
        fake = stack.enter_context(fake_baxter()) if name == "baxter" else None
        track = Racetrack(stack.enter_context(launch("run_policy", cell=name, planner="ik")), name, fake)
        if fake:
            mend(fake)
        track.cell.home()
        yield track


def stop_delay(rng):
    """A third of the stops leave within a millisecond of the request, some of them first; the rest within 0.3 s."""
    return rng.uniform(-0.0005, 0.001) if rng.random() < 1 / 3 else 0.3 * 10 ** rng.uniform(-2.5, 0)


def after(seconds, request):
    time.sleep(max(0, seconds))
    return request()


class TestCellAndPolicy:
    @pytest.mark.timeout(3 * RACES + 300)
    def test_no_stop_is_lost_in_a_race(self, track):
        rng, outcomes = np.random.default_rng(SEED), collections.Counter()
        races = itertools.cycle(itertools.product(track.requests, track.requests, track.stops))
        allowed = {"stopped", "preempted", "busy", "bounds", "answered", *([] if track.fake else ["none", "success"])}
        with ThreadPoolExecutor() as pool:
            for first, second, stop in itertools.islice(races, RACES):
                if track.push in (first, second) or (track.run_policy in (first, second) and not track.fake):
                    track.cell.home() if track.fake else track.cell.set_scene()  # So that there is something to stop.
                delay = stop_delay(rng)
                pending = [pool.submit(after, -delay, first), pool.submit(after, rng.random() * delay, second)]
                assert after(delay, rospy.ServiceProxy(stop, Trigger)).success
                state, where = track.state(), (first.__name__, second.__name__, stop, delay)
                for request, answer in zip(where, pending):
                    outcomes[request, answer.result(10)] += 1
                    assert answer.result() in allowed, where
                assert track.push() == "stopped", where
                time.sleep(0.05)
                assert track.state() == state, where
        print(dict(outcomes))
        assert outcomes["run_policy", "stopped"] and outcomes["home", "stopped"] and outcomes["push", "stopped"]

    def test_only_a_later_request_that_is_accepted_lifts_a_stop(self, track):
        cell = track.cell
        cell.home()
        assert call(f"{track.space}/stop", Trigger).success
        assert call(f"{track.space}/home", Home, [1.0, 0.0]).move.fault == Fault.BOUNDS
        assert call(f"{track.space}/home", Home, [0.0]).move.fault == Fault.BAD_GOAL
        assert track.fake or not call(f"{track.space}/set_scene", SetScene, "{").success
        time.sleep(3.2)
        with pytest.raises(MotionError, match="stopped"):
            cell.push(0)
        cell.home()
        assert cell.push(0) == pytest.approx([-0.01, 0.03], abs=0.002)

    def test_a_stop_ends_work_that_was_asked_for_before_it_and_starts_after(self, track):
        asked_at = time.monotonic()
        assert call(f"{track.space}/stop", Trigger).success
        with pytest.raises(MotionError, match="stopped"), track.cell.reserved(asked_at):
            pass
        with track.cell.reserved():
            assert call(f"{track.space}/stop", Trigger).success
            with pytest.raises(MotionError, match="stopped"):
                track.cell.home()


def test_no_stop_is_lost_in_a_race_with_the_operators_services(tmp_path):
    rng, prompts = np.random.default_rng(SEED), []
    rospy.Subscriber("/baxter_push/prompt", String, lambda message: prompts.append(message.data))
    stops = ["/baxter_push/stop", "/baxter_push/baxter/stop"]
    with fake_baxter() as fake, launch(
        "align_camera", tmp_path, cell="baxter"
    ) as started, ThreadPoolExecutor() as pool:
        cell = started.cell("baxter")
        mend(fake)
        rospy.wait_for_service("/baxter_push/align_camera", 60)
        for service, stop, _ in itertools.product(("align_camera", "continue"), stops, range(3)):
            cell.home() if service == "continue" else cell.home((0.0, 0.06))
            fake.lay_out(loaded=True)
            prompts.clear()
            delay, align = stop_delay(rng), rospy.ServiceProxy("/baxter_push/align_camera", Trigger)
            pending = pool.submit(after, -delay, align)
            if service == "continue":
                until(lambda: prompts and "in the fork" in prompts[-1])
                pool.submit(after, -delay, rospy.ServiceProxy("/baxter_push/continue", Trigger))
            assert after(delay, rospy.ServiceProxy(stop, Trigger)).success
            stopped_at = fake.last_change
            assert "stopped" in pending.result(10).message
            time.sleep(0.2)
            assert fake.last_change == stopped_at
