"""One episode in a cell: what comes before the episode loop, in a simulator and on a robot."""

from __future__ import annotations

from typing import Callable

import numpy as np

from baxter_push.agent.agent import Agent
from baxter_push.agent.base import BaseAgent
from baxter_push.agent.moves import Move
from baxter_push.cell.interface import Cell, SimulatedCell
from baxter_push.envs.arenas import CellArena
from baxter_push.envs.episode import Episode
from baxter_push.envs.loop import run_episodes
from baxter_push.envs.players import AgentPlayer, MoveWatcher
from baxter_push.policy.decision import BasePolicy
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.geometry import LEFT, RIGHT
from baxter_push.task.rules import Rules

NO_OPERATOR = "no_operator"
_CANNOT_STOP = "This policy cannot tell when the cube has arrived, and will push on until it is stopped"
_LAYOUT_SLACK = 0.04  # Metres past the cube's spawn range within which it still counts as laid out.


def not_laid_out() -> Episode:
    """The episode that is refused because there is nothing to do."""
    return Episode("not_laid_out", "the cube is already on the target: lay a scene out, then call again")


def run_in_simulator(
    cell: SimulatedCell, agent: BaseAgent, rules: Rules, watch: MoveWatcher | None = None, referee: bool = False
) -> Episode:
    """Play the scene that is on a simulated cell's table, and judge it by what really happened.

    Args:
        cell: With its scene set.
        agent: It is reset first.
        rules: The success radius, and the most actions.
        watch: Is shown each picture and move.
        referee: Whether a referee ends the episode even if the agent can tell arrival.
    """
    agent.reset()
    (episode,) = run_episodes(CellArena(cell, cell), AgentPlayer(agent, watch, referee), rules)
    return episode


def run_on_robot(
    cell: Cell,
    agent: BaseAgent,
    world: WorldSettings,
    operator_agrees: Callable[[str], bool],
    watch: MoveWatcher | None = None,
) -> Episode:
    """Home a real arm, check the camera against it, and play. The outcome is what the agent claims.

    Args:
        cell: A real or rehearsed one.
        agent: For that cell's camera. It is reset first.
        world: Gives the rules, and where a scene is laid out.
        operator_agrees: Is asked, with the reason, before an agent that cannot tell arrival may move anything.
        watch: Is shown each picture and move.

    Raises:
        MotionError: If it fails before the agent's first move.
    """
    agent.reset()
    cell.refresh()
    if _first_look(cell, agent).kind == "done":
        return not_laid_out()
    if not agent.tells_arrival and not operator_agrees(_CANNOT_STOP):
        return Episode(NO_OPERATOR, "this policy cannot tell arrival, so it moves the arm only with an operator there")
    cell.home()
    agent.reset()
    if isinstance(agent, Agent):
        _check_camera(cell, agent, world)
    (episode,) = run_episodes(CellArena(cell), AgentPlayer(agent, watch), world.rules)
    if episode.said_done and not episode.actions:
        return not_laid_out()
    return episode


def _first_look(cell: Cell, agent: BaseAgent) -> Move:
    """The fork may be anywhere, and in the air, so our agent is not asked to check it."""
    x, y = cell.tool.tolist()
    return agent.act(cell.picture(), None if isinstance(agent, Agent) else (x, y, 0.0))


def _check_camera(cell: Cell, agent: Agent, world: WorldSettings) -> None:
    """Show the agent the fork going left and right: going straight on would not show that the picture is mirrored."""
    picture = cell.picture()
    if agent.policy.decide(picture).keypoints is None:
        return
    _check_colours(agent.policy, picture, world)
    if not _sees_fork(cell, agent, picture):
        return
    for action in (LEFT, RIGHT):
        cell.push(action)
        _sees_fork(cell, agent, cell.picture())


def _sees_fork(cell: Cell, agent: Agent, picture: np.ndarray) -> bool:
    x, y = cell.tool.tolist()
    move = agent.act(picture, (x, y, 0.0))
    if move.kind == "give_up":
        raise MotionError(Fault.CAMERA_WRONG, move.reason)
    return move.kind != "wait"


def _check_colours(policy: BasePolicy, picture: np.ndarray, world: WorldSettings) -> None:
    """Refuse a picture that shows a cube laid out before the fork only once its red and blue are swapped."""

    def laid_out(seen: np.ndarray) -> bool:
        decision = policy.decide(seen)
        assert decision.keypoints is not None
        _, cube, _ = decision.keypoints
        return decision.visible and cube[1] < world.scenes.object_y[1] + _LAYOUT_SLACK

    swapped = np.ascontiguousarray(picture[..., ::-1])
    if not laid_out(picture) and laid_out(swapped):
        raise MotionError(
            Fault.CAMERA_WRONG,
            "the cube before the fork has the obstacles' colour; does the camera's driver swap red and blue?",
        )
