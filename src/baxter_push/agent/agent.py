"""Our agent: a policy, and what it remembers within an episode."""

from __future__ import annotations

import collections
import math
from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np

from baxter_push.agent import picture_checks
from baxter_push.agent.base import BaseAgent
from baxter_push.agent.belief import SURE, Belief
from baxter_push.agent.empty_table import EmptyTable
from baxter_push.agent.fork_watch import ForkWatch
from baxter_push.agent.guard import Guard, on_surface
from baxter_push.agent.layout import Layout, layout_of
from baxter_push.agent.moves import Goal, Move, ToolPose
from baxter_push.agent.obstacle_watch import ObstacleWatch
from baxter_push.agent.table_watch import MOVING, TableWatch
from baxter_push.errors import InputError
from baxter_push.policy.decision import BasePolicy, Decision
from baxter_push.policy.loading import load_policy
from baxter_push.policy.sight import TARGET, TOOL, Sight
from baxter_push.task.geometry import LEFT, RIGHT, Geometry
from baxter_push.task.palette_settings import PaletteSettings
from baxter_push.task.rules import Outcome, distance_to_goal

# Why it waits or gives up.
BLIND = "blind"
CAMERA_WRONG = "camera_wrong"
OBSTRUCTED = "obstructed"
UNREACHABLE = "unreachable"

PATIENCE = 100  # Pictures in a row that it waits through before it gives up,
PATIENCE_WITH_PEOPLE = 300  # and while something is over the table.
_SECOND_LOOK = 1  # The same when it sees no way on.
_STILL = 0.003  # Metres. An arm that has moved less has not made its push.
_MOST_TURN = math.radians(10)  # Of the fork from heading 0, which is all that a policy has seen.
_FIELDS_OF_VIEW = (5, 150)  # Degrees. Less is probably meant as radians.
_CANNOT_SEE = (
    "the policy cannot make out the tool, the cube and the target; check the camera, the table and the palette"
)
_FROZEN = "the arm has moved and the picture has not changed; is the camera frozen?"
_BOXED_IN = "every push would touch something, go where it has not seen, or leave the work-surface"
_SHOVING = "there is no way round a distractor, so it will be pushed aside"
_ARRIVED = "the cube is on the target"


class Agent(BaseAgent):
    """Pushes the cube to the target, and says when it is there.

    It goes round whatever stands on the table, remembers what is hidden, and waits while anything is over the table.
    It gives up, and says why, if the camera is wrong, there is no way through, or it has moved an obstacle.
    A policy that does not map the table gets the checks of the camera, of movement and of the surface's edges only.

    Example::

        agent = Agent.load()
        agent.reset()
        move = agent.act(picture, tool=(x, y, 0.0))

    Args:
        policy: What reads each picture.
        empty_table: Another agent's attribute of that name, which ``show_empty_table`` sets.
    """

    def __init__(self, policy: BasePolicy, empty_table: EmptyTable | None = None) -> None:
        self.policy = policy
        self.empty_table = empty_table
        self.reset()

    @classmethod
    def load(
        cls,
        path: Path | str | None = None,
        *,
        field_of_view: float | None = None,
        palette: PaletteSettings | Mapping[str, Any] | None = None,
    ) -> Agent:
        """Make an agent from a policy file.

        Args:
            path: A policy of ours, any ONNX file with the documented signature, or "paper" for the paper recipe's.
                The shipped policy if not given.
            field_of_view: Degrees over the height of your camera's pictures, if that is more than the task's 36.
                Only their middle is then used. A transferred policy knows its own camera.
            palette: Your own colours, such as ``{"object": "yellow", "target": "#c020c0"}``, or a configuration's
                ``palette``. By default, those that the policy was made with.

        Raises:
            InputError: If the file or the palette cannot be used.
        """
        policy = load_policy(path)
        if palette is not None:
            policy = policy.for_palette(PaletteSettings.parse(palette, "palette"))
        if field_of_view is None:
            return cls(policy)
        least, most = _FIELDS_OF_VIEW
        if not least < field_of_view < most:
            raise InputError(f"expected a field of view between {least} and {most} degrees, got {field_of_view}")
        return cls(policy.for_camera(field_of_view))

    @property
    def tells_arrival(self) -> bool:
        return self.policy.tells_arrival

    def show_empty_table(self, picture: np.ndarray) -> None:
        """Have it learn which of the table's marks look like obstacles. It keeps that for every later episode.

        Args:
            picture: As for ``act``. Nothing may stand on the table: whatever does will be taken for a mark.

        Raises:
            InputError: If the picture shows the cube, or the policy does not map the table.
        """
        self.empty_table = EmptyTable(self.policy.decide(np.asarray(picture)), self._layout)

    @property
    def _layout(self) -> Layout:
        return layout_of(self.policy.geometry or Geometry())

    def reset(self, goals: Sequence[Goal] | None = None) -> None:
        """Begin a new episode.

        Args:
            goals: None is the paper's task. This agent knows no other, and refuses any goals.
        """
        if goals is not None:
            raise InputError("this agent takes no goals: it only pushes the cube to the target")
        layout = self._layout
        self._fork = ForkWatch()
        self._table = TableWatch(layout)
        self._obstacles = ObstacleWatch(layout)
        self._belief = Belief(layout, self._fork.registration)
        self._guard = Guard(layout)
        self._waits: collections.Counter[str] = collections.Counter()  # Since the last push, for each outcome.
        self._visits: list[str] = []  # Why it has waited for the table since it last read a picture.
        self._has_pushed = False
        self._pushed_from: np.ndarray | None = None

    def act(self, picture: np.ndarray, tool: ToolPose | None = None) -> Move:
        """Choose the next move: push, wait, done or give_up.

        Args:
            picture: RGB uint8, shape (height, width, 3), taken after the last move ended.
            tool: The measured (x, y, heading), in metres and radians in the table frame. Without it, a wrong camera
                goes unnoticed.

        Raises:
            InputError: If either is not of that form, or the fork is turned.
        """
        if tool is not None:
            _check_tool(tool)
        picture = np.asarray(picture)
        return self.respond(picture, self.policy.decide(picture), tool)

    def respond(self, picture: np.ndarray, decision: Decision, tool: Sequence[float] | None) -> Move:
        """The second half of ``act``, for callers who decide on many pictures at once.

        Args:
            picture: As for ``act``.
            decision: The policy's, on that picture.
            tool: As for ``act``.
        """
        measured = None if tool is None else np.array(tool[:2], float)
        move = self._objection(picture, decision, measured)
        if move is None and decision.sight is not None:
            move = self._from_belief(decision, decision.sight, measured)
        if move is None:
            move = self._from_picture(decision, measured)
        if move.kind == "push":
            self._table.accept()
            self._waits.clear()
            self._has_pushed = True
            self._pushed_from = measured
        return move

    def has_room_sideways(self) -> bool:
        """Whether, as far as it has seen, a push to either side would touch no obstacle."""
        if self._belief.scene is None:
            return True
        return bool(self._guard.clear_pushes(self._belief)[[LEFT, RIGHT]].all())

    def _wait(self, decision: Decision, reason: str, outcome: str, patience: int = PATIENCE) -> Move:
        """Ask for another picture or, after ``patience`` of them for this ``outcome``, give up with it."""
        self._waits[outcome] += 1
        if self._waits[outcome] > patience:
            return Move("give_up", reason=reason, outcome=outcome, q=decision.q)
        return Move("wait", reason=reason, outcome=outcome, q=decision.q)

    def _objection(self, picture: np.ndarray, decision: Decision, measured: np.ndarray | None) -> Move | None:
        """A wait or a stop, if the picture is not to be acted on."""
        expected = None if measured is None else self._belief.as_pictured(measured)
        seen = _in_picture(decision, TOOL, expected)
        if decision.picture is not None and self.policy.geometry is not None:
            too_flat = picture_checks.why_too_flat(decision.picture)
            if too_flat:
                return self._wait(decision, f"{too_flat}, so {_CANNOT_SEE}", BLIND)
            visitor = self._visitor(decision, expected if seen is None else seen)
            if visitor:
                self._visits.append(visitor)
                return self._wait(decision, visitor, OBSTRUCTED, PATIENCE_WITH_PEOPLE)
        if measured is None:
            return None
        complaint = "" if seen is None else self._fork.complaint(seen, measured, _in_picture(decision, TARGET))
        is_starting = not self._has_pushed and decision.keypoints is not None
        if not complaint and is_starting and picture_checks.has_red_and_blue_swapped(self.policy, picture, decision):
            complaint = picture_checks.SWAPPED
        if complaint:
            return Move("give_up", reason=complaint, outcome=CAMERA_WRONG, q=decision.q)
        has_moved = self._pushed_from is not None and math.dist(measured, self._pushed_from) > _STILL
        if has_moved and self._table.is_frozen():
            return self._wait(decision, _FROZEN, CAMERA_WRONG)
        return None

    def _visitor(self, decision: Decision, fork: np.ndarray | None) -> str:
        """What is over the table, in words. The arm is told from it by where the fork is."""
        assert decision.picture is not None
        overhead = None if fork is None or decision.sight is None else decision.sight.overhead
        return self._table.complaint(decision.picture, fork, overhead)

    def _from_belief(self, decision: Decision, sight: Sight, measured: np.ndarray | None) -> Move:
        assert decision.picture is not None
        if self.empty_table:
            sight = self.empty_table.without_marks(sight, decision.picture)
        belief = self._belief
        if not belief.update(sight, measured, afresh=bool(self._visits)):
            return self._wait(decision, _CANNOT_SEE, BLIND)
        assert belief.scene is not None
        # One change, straight after a push, may be its own doing.
        was_someone_there = self._visits not in ([], [MOVING])
        self._visits = []
        if self._obstacles.has_moved_one(belief, decision.picture, was_someone_there):
            return Move("give_up", reason="it has moved an obstacle", outcome=Outcome.COLLISION.label, q=decision.q)
        radius = self.policy.arrival_radius
        if belief.sees_cube and distance_to_goal(belief.scene)[0] < radius:
            return Move("done", reason=_ARRIVED, q=decision.q)
        if not belief.table.may_shove and self._guard.must_shove(belief, radius):
            belief.table.may_shove = True
            self._visits.append(_SHOVING)  # The next picture is then read afresh.
            return Move("wait", reason=_SHOVING, q=decision.q)
        unreachable = self._guard.why_unreachable(belief, radius)
        if unreachable:
            return self._wait(decision, f"the target cannot be reached: {unreachable}", UNREACHABLE, _SECOND_LOOK)
        values = decision.q
        if self.policy.reads_descriptions:
            wary = self._guard.has_room(belief, belief.suspects, radius)
            values = self.policy.values_of(belief.description(wary))
        may_be_mirrored = measured is not None and not self._fork.has_gone_sideways
        action = self._guard.choose(belief, values, radius, may_be_mirrored)
        if action is None:
            return self._wait(decision, _BOXED_IN, UNREACHABLE)
        return Move("push", action, q=values)

    def _from_picture(self, decision: Decision, measured: np.ndarray | None) -> Move:
        if not decision.visible:
            return self._wait(decision, _CANNOT_SEE, BLIND)
        if decision.arrived:
            return Move("done", reason=_ARRIVED, q=decision.q)
        geometry = self.policy.geometry
        if measured is None or geometry is None:
            return Move("push", decision.action, q=decision.q)
        allowed = on_surface(measured, geometry)
        if not allowed.any():
            return Move("give_up", reason="the fork is off the work-surface", outcome=UNREACHABLE, q=decision.q)
        return Move("push", int(np.where(allowed, decision.q, -np.inf).argmax()), q=decision.q)


class GreedyAgent(Agent):
    """Always takes its policy's best push, as in the paper, and leaves the end of the episode to a referee."""

    @property
    def tells_arrival(self) -> bool:
        return False

    def respond(self, picture: np.ndarray, decision: Decision, tool: Sequence[float] | None) -> Move:
        return Move("push", decision.action, q=decision.q)


def _in_picture(decision: Decision, keypoint: int, expected: np.ndarray | None = None) -> np.ndarray | None:
    """Where a keypoint is seen, if it is."""
    if decision.sight is not None:
        found = decision.sight.find(keypoint, expected)
        return found.position if found.probability > SURE else None
    if decision.visible and decision.keypoints is not None:
        return decision.keypoints[keypoint]
    return None


def _check_tool(tool: ToolPose) -> None:
    try:
        x, y, heading = map(float, tool)
    except (TypeError, ValueError):
        raise InputError(f"expected the tool as (x, y, heading), got {tool!r:.60}") from None
    if not math.isfinite(x + y + heading):
        raise InputError(f"expected the tool's pose to be finite, got {(x, y, heading)}")
    if abs(math.remainder(heading, math.tau)) > _MOST_TURN:
        raise InputError(f"the tool's heading is {heading:.2f} rad; this agent needs the fork open towards +y, at 0")
