"""Seeded races between each way to stop and each request. BAXTER_PUSH_RACES sets how many each cell runs."""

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
from baxter_push.srv import Home, MeasureTable, RunPolicy, SetScene
from launching import call, fake_baxter, launch, mend
from std_srvs.srv import Trigger
from waiting import until

from baxter_push.motion.faults import Fault, MotionError

RACES = int(os.environ.get("BAXTER_PUSH_RACES", "48"))
SEED = int(os.environ.get("BAXTER_PUSH_RACE_SEED", "0"))


class Racetrack:
    """Each request gives its outcome. None but a push on the robot can be over before the stop comes."""

    def __init__(self, started, name, fake):
        self.cell, self.fake, self.space = started.cell(name), fake, f"/baxter_push/{name}"
        self.stops = ["/baxter_push/stop", f"{self.space}/stop"]
        self.requests = [self.home, self.run_policy, self.push, self.measure_table if fake else self.set_scene]
        self.pushes = actionlib.ActionClient(f"{self.space}/push", PushAction)
        assert self.pushes.wait_for_server(rospy.Duration(10))
        rospy.wait_for_service("/baxter_push/run_policy", 60)
        self.sides = itertools.cycle([0, 4])

    def home(self):
        return Fault(rospy.ServiceProxy(f"{self.space}/home", Home)([0.1, 0.45]).move.fault).name.lower()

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
        return self.fake.last_change if self.fake else self.cell.truth().scenes.tobytes()


@pytest.fixture(scope="module", params=["builtin", "baxter"])
def track(request):
    name = request.param
    with contextlib.ExitStack() as stack:
        fake = stack.enter_context(fake_baxter()) if name == "baxter" else None
        track = Racetrack(stack.enter_context(launch("run_policy", cell=name, planner="ik")), name, fake)
        if fake:
            mend(fake)
        track.cell.home()
        yield track


@pytest.mark.timeout(3 * RACES + 300)
def test_no_stop_is_lost_in_a_race(track):
    """A third of the stops leave within a millisecond of the request, some of them first; the rest within 0.3 s."""
    rng, outcomes = np.random.default_rng(SEED), collections.Counter()
    pairs = list(itertools.product(track.requests, track.stops))
    with ThreadPoolExecutor() as pool:
        for race in range(RACES):
            request, stop = pairs[race * len(pairs) // RACES] if track.fake else pairs[race % len(pairs)]
            if request in (track.push, track.run_policy):  # So that there is something to stop.
                track.cell.home() if track.fake else track.cell.set_scene()
            delay = rng.uniform(-0.0005, 0.001) if race % 3 == 0 else 0.3 * 10 ** rng.uniform(-2.5, 0)
            pending = pool.submit(lambda: time.sleep(max(0, -delay)) or request())  # noqa: B023
            time.sleep(max(0, delay))
            assert rospy.ServiceProxy(stop, Trigger)().success
            state, where = track.state(), (race, request.__name__, stop, delay)
            outcome = pending.result(10)
            outcomes[request.__name__, outcome] += 1
            assert outcome in (
                ("stopped", "preempted") if track.fake else ("stopped", "preempted", "none", "success")
            ), where
            assert track.push() == "stopped", where
            time.sleep(0.05)
            assert track.state() == state, where
    print(dict(outcomes))
    assert outcomes["run_policy", "stopped"] > 0


def test_only_a_later_request_that_is_accepted_lifts_a_stop(track):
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


def test_a_stop_ends_work_that_was_asked_for_before_it_and_starts_after(track):
    asked_at = time.monotonic()
    assert call(f"{track.space}/stop", Trigger).success
    with pytest.raises(MotionError, match="stopped"), track.cell.reserved(asked_at):
        pass
    with track.cell.reserved():
        assert call(f"{track.space}/stop", Trigger).success
        with pytest.raises(MotionError, match="stopped"):
            track.cell.home()
