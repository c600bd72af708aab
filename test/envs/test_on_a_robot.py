"""Other people's agents, and the environment's world, on fake robots with a simulated clock."""

import numpy as np
import pytest

import baxter_push as bp
from baxter_push.agent.outside import OutsideAgent
from baxter_push.cell.calibrating import calibrate
from baxter_push.cell.measured import MeasuredCell
from baxter_push.envs.cell_world import CellWorld
from baxter_push.envs.operators import RehearsalOperator
from baxter_push.evaluation.trials import run_trial
from baxter_push.research.rehearsing import ready_cell
from baxter_push.task.geometry import FORWARD
from baxter_push.task.rules import Outcome
from baxter_push.task.scene import object_of, obstacles_of, xy


@pytest.fixture(scope="module")
def cell(config):
    return ready_cell(config, 0)


@pytest.fixture
def operator(cell, config):
    return RehearsalOperator(cell.robot.lay_out, cell.robot.table.ground_truth, config.rules)


@pytest.fixture
def policy(shipped, config):
    return shipped.for_camera(config.robot.camera_field_of_view)


class NeverDone:
    def __init__(self, policy):
        self.policy = policy

    def reset(self):
        pass

    def act(self, picture, tool):
        return self.policy.decide(picture).action


def test_an_agent_that_cannot_stop_moves_nothing_unless_the_operator_agrees(cell, operator, policy, config):
    agent = OutsideAgent(NeverDone(policy))
    cell.home((0.05, 0.03))
    cell.robot.lay_out()
    operator.approves = lambda _: False
    assert run_trial(cell, agent, config.world, operator).outcome == "no_operator"
    assert cell.refresh() == pytest.approx([0.05, 0.03], abs=0.002)

    del operator.approves
    episode = run_trial(cell, agent, config.world, operator)
    assert episode.success and not episode.said_done


def test_the_operators_verdict_outranks_the_agents(cell, operator, config):
    class Boastful:
        def reset(self):
            self.moves = iter([bp.Move("push", FORWARD), bp.Move("done")])

        def act(self, picture, tool):
            return next(self.moves)

    cell.home()
    cell.robot.lay_out()
    episode = run_trial(cell, OutsideAgent(Boastful()), config.world, operator)
    assert (episode.outcome, episode.false_claim) == ("missed", True)


def test_the_kinect_is_the_referee_and_a_push_that_would_hit_is_never_made(cell, operator, policy, config, rng):
    calibration = calibrate(cell, operator, config.world, config.perception, cell.arm.table_origin)
    measured = MeasuredCell(cell, operator, calibration, config.world, config.perception, config.collection.clearance)
    operator.objects = lambda: False
    world = CellWorld(measured, np.copy, config.world, rng, started=False)

    def episode(choose):
        world.reset(np.ones(1, bool))
        outcome = Outcome.RUNNING
        while outcome == Outcome.RUNNING:
            (outcome,) = world.step(np.array([choose(world.pictures[0])])).outcomes
            assert xy(object_of(world.scenes)) == pytest.approx(xy(object_of(cell.robot.table.scenes)), abs=0.008)
        return outcome

    def at_the_nearest_obstacle(_):
        scene = cell.robot.table.scenes[0]
        way = xy(obstacles_of(scene))[0] - xy(scene["tool"])
        return int(np.argmax(config.task.moves @ way))

    assert episode(lambda picture: policy.decide(picture).action) == Outcome.SUCCESS
    assert episode(at_the_nearest_obstacle) == Outcome.COLLISION
    assert not cell.robot.table.collided
