"""One episode in a cell: what comes before the episode loop, in a simulator and on a robot."""

from __future__ import annotations

import math
from typing import Callable

from baxter_push.agent.agent import CAMERA_WRONG, OBSTRUCTED, Agent
from baxter_push.agent.base import BaseAgent
from baxter_push.agent.moves import Move
from baxter_push.cell.interface import Cell, SimulatedCell
from baxter_push.envs.arenas import CellArena
from baxter_push.envs.episode import Episode
from baxter_push.envs.loop import run_episodes
from baxter_push.envs.players import AgentPlayer, MoveWatcher
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.sim.settings import WorldSettings
from baxter_push.task.geometry import LEFT, RIGHT
from baxter_push.task.rules import Rules

NO_OPERATOR = "no_operator"
_CANNOT_STOP = "This policy cannot tell when the cube has arrived, and will push on until it is stopped"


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
        world: Gives the rules and the target's size.
        operator_agrees: Is asked, with the reason, before an agent that cannot tell arrival may move anything.
        watch: Is shown each picture and move.

    Raises:
        MotionError: If it fails before the agent's first move.
    """
    agent.reset()
    cell.refresh()
    first_look = _first_look(cell, agent)
    if first_look.kind == "done" or _shows_cube_on_target(cell, agent, world):
        return not_laid_out()
    if first_look.outcome == OBSTRUCTED:
        return Episode(OBSTRUCTED, first_look.reason)
    if not agent.tells_arrival and not operator_agrees(_CANNOT_STOP):
        return Episode(NO_OPERATOR, "this policy cannot tell arrival, so it moves the arm only with an operator there")
    cell.home()
    agent.reset()
    if isinstance(agent, Agent):
        _check_camera(cell, agent)
    (episode,) = run_episodes(CellArena(cell), AgentPlayer(agent, watch), world.rules)
    if episode.said_done and not episode.actions:
        return not_laid_out()
    return episode


def _first_look(cell: Cell, agent: BaseAgent) -> Move:
    """The fork may be anywhere, and in the air, so our agent is not asked to check it."""
    if not isinstance(agent, Agent):
        x, y = cell.tool.tolist()
        return agent.act(cell.picture(), (x, y, 0.0))
    agent.act(cell.picture())  # It takes two pictures to see that nothing moves.
    cell.refresh()
    return _once_clear(cell, lambda: agent.act(cell.picture()))


def _shows_cube_on_target(cell: Cell, agent: BaseAgent, world: WorldSettings) -> bool:
    """Whether it is anywhere on the square. An agent that has never seen the square uncovered places it poorly."""
    if not isinstance(agent, Agent):
        return False
    decision = agent.policy.decide(cell.picture())
    if decision.keypoints is None or not decision.visible:
        return False
    _, cube, target = decision.keypoints
    return math.dist(cube, target) < world.task.target / 2


def _once_clear(cell: Cell, look: Callable[[], Move]) -> Move:
    """The agent's answer to the first picture with nothing over the table, or its last if it gives up."""
    move = look()
    while move.kind == "wait" and move.outcome == OBSTRUCTED:
        cell.refresh()
        move = look()
    return move


def _check_camera(cell: Cell, agent: Agent) -> None:
    """Show the agent the fork going left and right: going straight on would not show that the picture is mirrored."""
    if agent.policy.decide(cell.picture()).keypoints is None:
        return

    def look() -> Move:
        x, y = cell.tool.tolist()
        return agent.act(cell.picture(), (x, y, 0.0))

    for action in (LEFT, RIGHT, None):
        move = _once_clear(cell, look)
        if move.kind == "give_up" and move.outcome == CAMERA_WRONG:
            raise MotionError(Fault.CAMERA_WRONG, move.reason)
        if action is None or move.kind != "push" or not agent.has_room_sideways():
            return
        cell.push(action)
