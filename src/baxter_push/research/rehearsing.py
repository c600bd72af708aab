"""Measuring the driver on fake robots: whole lab days, arms that are held, and the fake against its recording."""

from __future__ import annotations

import collections
import functools
from pathlib import Path
from typing import Any, Callable, NamedTuple

import numpy as np
from tqdm import tqdm

from baxter_push.agent.base import BaseAgent
from baxter_push.cell.interface import Cell
from baxter_push.config import Config
from baxter_push.envs.operators import RehearsalOperator
from baxter_push.envs.players import MoveWatcher
from baxter_push.errors import InputError
from baxter_push.evaluation.trials import run_trial
from baxter_push.files import read_text
from baxter_push.rehearsal.joints import Joints, encoder_readings
from baxter_push.rehearsal.offline import OfflineCell
from baxter_push.rehearsal.robot import FakeRobot
from baxter_push.rehearsal.traits import draw_traits
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.table_top import Plane
from baxter_push.task.geometry import ACTION_COUNT

_SWITCHED_OFF_SECONDS = 10.0  # Before the first day's enable, for which the arm sinks.
_REST_SECONDS = 0.5
_LEFT_ARM_COLUMNS = [17, 18, 19, 20, 21, 23, 24]
_RECORDING_COLUMNS = 56
_RECORDING_MB = 50
_TRIAL_STREAM = 4004  # Apart from the random streams that make the robot.
_SWINGING_TRAVEL = 0.15  # Metres: about the most that the tool goes while the lag is being measured.
_PUSHES_MEASURED = 4 * ACTION_COUNT  # On each robot.


class Verdict(NamedTuple):
    """An episode, judged by what the fake knows and the agent does not."""

    outcome: str
    message: str
    actions: int
    touched_table: bool


def summary(verdicts: list[Verdict]) -> dict[str, Any]:
    """Counts of the ``verdicts``."""
    return {
        "episodes": len(verdicts),
        "outcomes": dict(collections.Counter(verdict.outcome for verdict in verdicts)),
        "touched_table": sum(verdict.touched_table for verdict in verdicts),
    }


def _switched_on(cell: OfflineCell) -> OfflineCell:
    cell.wait(_SWITCHED_OFF_SECONDS)
    cell.robot.set_enabled(True)
    return cell


def ready_cell(config: Config, seed: int, urdf: str | None = None) -> OfflineCell:
    """The robot of that ``seed`` after the lab guide's first steps: enabled, with its table measured."""
    cell = _switched_on(OfflineCell(config.world, config.robot, seed, urdf))
    cell.measure_table()
    cell.robot.touches = 0
    return cell


def play(cell: Cell, robot: FakeRobot, agent: BaseAgent, config: Config, watch: MoveWatcher | None = None) -> Verdict:
    """Run a trial of ``agent`` in ``cell``, judged from the fake ``robot`` itself. ``watch`` is shown each move."""
    touches = robot.touches
    judge = RehearsalOperator(robot.lay_out, robot.table.ground_truth, config.rules)
    episode = run_trial(cell, agent, config.world, judge, watch)
    episode.check(judge.on_target(), judge.collided())  # Also if it ended before its first push.
    return Verdict(episode.outcome, episode.message, len(episode.actions), robot.touches > touches)


def new_launch(config: Config, seed: int, table: Plane) -> OfflineCell:
    """The robot of that ``seed``, untucked and enabled, whose driver knows the ``table`` but not yet the arm's lag."""
    return _switched_on(OfflineCell(config.world, config.robot, seed, table=table))


def homes_from_untucked(config: Config, seed: int, measured: OfflineCell) -> bool:
    """Whether a new launch on that robot homes without touching anything, given the table that ``measured`` found."""
    cell = new_launch(config, seed, measured.arm.table)
    try:
        cell.home()
    except MotionError:
        return False
    return not cell.robot.touches and not cell.robot.table.collided


def push_errors(cell: OfflineCell, config: Config, count: int, rng: np.random.Generator) -> np.ndarray:
    """For each of ``count`` random pushes: the tool's true error when it is reported done, and how far it then goes."""
    cell.home()
    wanted = np.append(config.robot.home, 0.0)
    found = []
    for action in rng.permutation(np.arange(count) % ACTION_COUNT):
        cell.push(action)
        wanted[:2] += config.task.moves[action]
        tool = cell.arm.tool(cell.robot.angles)
        cell.wait(_REST_SECONDS)
        found.append((np.linalg.norm(tool - wanted), np.linalg.norm(cell.arm.tool(cell.robot.angles) - tool)))
    return np.array(found)


def behind_when_blocked(cell: OfflineCell, move: Callable[[], Any], after: float) -> float | None:
    """Hold the arm of ``cell`` still once its tool has travelled ``after`` metres in ``move``.

    Returns:
        The farthest that the tool is from a free one before the driver gives up. It is infinite if the driver never
        notices, and None if the move ends before the arm is held.
    """
    robot = cell.robot
    last = robot.arm.tool(robot.angles)
    travelled = 0.0
    behind = [0.0]

    def hold() -> None:
        nonlocal last, travelled
        tool = robot.arm.tool(robot.angles)
        travelled += float(np.linalg.norm(tool - last))
        last = tool
        robot.troubles.blocked = travelled >= after

    def note(_: float) -> None:  # The driver calls this before each command, until it gives up.
        behind.append(float(np.linalg.norm(robot.arm.tool(robot.joints.angles) - robot.arm.tool(robot.angles))))

    cell.link.on_tick = hold
    cell.watch = note
    try:
        move()
        return np.inf if robot.troubles.blocked else None
    except MotionError as error:
        if error.fault != Fault.BLOCKED or not robot.troubles.blocked:
            raise
        return max(behind)
    finally:
        cell.link.on_tick = lambda: None
        cell.watch = lambda _: None
        robot.troubles.blocked = False
        cell.wait(_REST_SECONDS)


def _held_trials(cell: OfflineCell, config: Config, rng: np.random.Generator) -> list[float | None]:
    """In a push and on the way home, with and without the joints' efforts."""
    found = []
    far_end = (float(np.mean(config.task.surface_x)), config.task.surface_y[1])
    for efforts in (True, False):
        cell.robot.troubles.efforts = efforts
        cell.home()
        push = functools.partial(cell.push, int(rng.integers(ACTION_COUNT)))
        found.append(behind_when_blocked(cell, push, rng.uniform(0, config.task.step / 2)))
        cell.home()
        found.append(
            behind_when_blocked(cell, lambda: cell.home(far_end), rng.uniform(0, np.ptp(config.task.surface_y)))
        )
    return found


def rehearse(config: Config, agent: BaseAgent, seeds: range, episodes: int) -> dict[str, Any]:
    """A lab day on each fake robot of ``seeds``, on a simulated clock, with that many ``episodes`` of ``agent``."""
    verdicts: list[Verdict] = []
    behind: list[float | None] = []
    lags = []
    homed = []
    errors = []
    table_errors = []
    corners = np.array([(x, y) for x in config.task.surface_x for y in config.task.surface_y])
    for seed in tqdm(seeds, "robots", disable=None):
        rng = np.random.default_rng([seed, _TRIAL_STREAM])
        cell = ready_cell(config, seed)
        lags.append(cell.robot.traits.lag)
        table_errors += [abs(cell.arm.table.at(corner) - cell.robot.traits.table.at(corner)) for corner in corners]
        homed.append(homes_from_untucked(config, seed, cell))
        for _ in range(episodes):
            cell.robot.lay_out()
            verdicts.append(play(cell, cell.robot, agent, config))
        errors.append(push_errors(cell, config, _PUSHES_MEASURED, rng))
        behind += _held_trials(cell, config, rng)
        unmeasured = new_launch(config, seed, cell.arm.table)
        unmeasured.robot.troubles.efforts = False
        behind.append(behind_when_blocked(unmeasured, unmeasured.home, rng.uniform(0, _SWINGING_TRAVEL)))
    held = [each for each in behind if each is not None]
    worst_error, worst_drift = np.vstack(errors).max(axis=0)
    return {
        "robots": len(seeds),
        "lags_s": [round(min(lags), 2), round(max(lags), 2)],
        "homed_from_untucked": sum(homed),
        "worst_table_error_mm": 1000 * float(max(table_errors)),
        **summary(verdicts),
        "pushes_measured": sum(map(len, errors)),
        "worst_push_error_mm": 1000 * float(worst_error),
        "worst_motion_after_done_mm": 1000 * float(worst_drift),
        "times_held": len(held),
        "worst_behind_when_blocked_mm": 1000 * max(held),
    }


def read_recording(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    """The left arm's commanded and measured angles, at 100 Hz, from ``baxter-ref.path`` and ``baxter-sensed.path``."""
    tables = []
    for path in (folder / "baxter-ref.path", folder / "baxter-sensed.path"):
        try:
            rows = np.loadtxt(read_text(path, _RECORDING_MB).splitlines(), ndmin=2)
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None
        if rows.shape[1] != _RECORDING_COLUMNS:
            raise InputError(f"{path}: expected {_RECORDING_COLUMNS} numbers a row, got {rows.shape[1]}")
        tables.append(rows[:, _LEFT_ARM_COLUMNS])
    commanded, measured = tables
    if len(commanded) != len(measured):
        raise InputError(f"{folder} holds {len(commanded)} commanded rows but {len(measured)} measured ones")
    return commanded, measured


def replay_errors(commanded: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """Each joint's root mean square difference between the ``measured`` arm and fake 0, when both are ``commanded``."""
    rng = np.random.default_rng(0)
    joints = Joints(draw_traits(0), measured[0])
    joints.speed_ratio = 1.0  # The recorded arm reaches its joints' top speeds.
    readings = []
    for command in commanded:
        joints.command(command)
        joints.tick(joints.angles)
        readings.append(encoder_readings(joints.angles, rng))
    return np.sqrt(np.mean((readings - measured) ** 2, axis=0))
