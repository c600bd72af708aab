"""The fork in the pictures against the fork that the arm measures, on made-up readings."""

import numpy as np
import pytest

from baxter_push.agent.fork_watch import ForkWatch
from baxter_push.task.geometry import FORWARD, LEFT
from baxter_push.task.scene import turned

TARGET = np.array([0.02, 0.4])
NOISE = 0.001


def track(task, rng, pushes=20):
    return np.array([0.0, 0.03]) + task.moves[rng.integers(1, 4, pushes)].cumsum(axis=0)


def first_complaint(seen, measured, targets=TARGET):
    watch = ForkWatch()
    for number, reading in enumerate(zip(seen, measured, np.broadcast_to(targets, seen.shape))):
        if watch.complaint(*reading):
            return number
    return None


def test_a_turned_and_zoomed_camera_is_registered_by_the_forks_track(task, rng):
    errors = []
    for _ in range(50):
        turn = rng.uniform(-0.15, 0.15)
        matrix = rng.uniform(0.95, 1.05) * turned(np.eye(2), turn)
        shift = rng.uniform(-0.04, 0.04, 2)
        watch = ForkWatch()
        for measured in track(task, rng):
            assert not watch.complaint(measured @ matrix + shift + rng.normal(0, NOISE, 2), measured, TARGET)
        prong = measured + np.array([0.035, 0.015])
        errors.append(np.linalg.norm(watch.registration.to_table(prong @ matrix + shift) - prong))
        assert watch.registration.turn == pytest.approx(turn, abs=0.03)
        assert watch.registration.to_table(watch.registration.to_picture(prong)) == pytest.approx(prong)
    assert np.mean(errors) < 0.001 and max(errors) < 0.002


def test_a_fork_that_is_misread_twice_is_no_fault_but_one_that_stays_off_is(task, rng):
    measured = track(task, rng)
    seen = measured.copy()
    seen[8:10] += (0.025, 0)
    assert first_complaint(seen, measured) is None
    seen[10:] += (0.025, 0)
    assert first_complaint(seen, measured) == 10


@pytest.mark.parametrize("knock", [(0.012, 0), (0, -0.012), (0.05, 0.05)])
def test_a_knocked_camera_is_noticed_at_once(task, rng, knock):
    measured = track(task, rng)
    shifts = np.where(np.arange(len(measured))[:, None] >= 8, knock, 0)
    assert first_complaint(measured + shifts, measured, TARGET + shifts) == 8


def test_a_mirror_is_noticed_by_the_first_push_to_one_side(task):
    measured = task.moves[[FORWARD, FORWARD, FORWARD, LEFT, FORWARD]].cumsum(axis=0)
    assert first_complaint(measured * (-1, 1), measured) == 3
