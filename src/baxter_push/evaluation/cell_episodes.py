"""One episode in a cell. The policy ends it, from the camera alone; in a simulated cell a referee also watches."""

from __future__ import annotations

from typing import Callable, NamedTuple

import numpy as np

from baxter_push.cell.interface import Cell, GroundTruth
from baxter_push.policy.policy import Decision, Policy
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.task.rules import Outcome, Rules, distance_to_goal

_LOOKS = 3  # Pictures that show nothing usable before the episode ends. The arm waits meanwhile.


class Episode(NamedTuple):
    outcome: str
    message: str
    actions: list[int]
    reached_after: int | None  # By the referee: the actions after which the cube was first on the target.


NOT_LAID_OUT = Episode("not_laid_out", "the cube is already on the target: lay a scene out, then call again", [], None)


def run_episode(
    cell: Cell,
    policy: Policy,
    rules: Rules,
    referee: Callable[[], GroundTruth] | None = None,
    watch: Callable[[np.ndarray, Decision], None] = lambda *_: None,
) -> Episode:
    """``watch`` sees each picture and decision before the move, and may raise MotionError to end the episode."""
    actions: list[int] = []
    reached, on_target, blind = None, referee is None, 0
    try:
        while True:
            if referee:
                truth = referee()
                if truth.collided:
                    return Episode(Outcome.COLLISION.label, "an obstacle was hit", actions, reached)
                on_target = bool(distance_to_goal(truth.scenes)[0] < rules.success_radius)
                reached = len(actions) if reached is None and on_target else reached
            picture = cell.picture()
            decision = policy.decide(picture)
            watch(picture, decision)
            blind = 0 if decision.visible else blind + 1
            if blind == _LOOKS:
                message = "the policy cannot make out the tool, the cube and the target; check the camera and the table"
                return Episode("blind", message, actions, reached)
            if blind:
                cell.refresh()
            elif not actions and (decision.arrived or reached == 0):
                return NOT_LAID_OUT._replace(reached_after=reached)
            elif on_target and (decision.arrived or (referee and not policy.info.judges)):
                return Episode(Outcome.SUCCESS.label, "the cube is on the target", actions, reached)
            elif decision.arrived:
                return Episode("missed", "the policy stopped with the cube off the target", actions, reached)
            elif len(actions) == rules.max_actions:
                return Episode(Outcome.TIMEOUT.label, f"not there after {len(actions)} actions", actions, reached)
            else:
                cell.push(decision.action)
                actions.append(decision.action)
    except MotionError as error:
        label = Outcome.BOUNDS.label if error.fault == Fault.BOUNDS else error.outcome
        return Episode(label, str(error), actions, reached)
