"""Quasi-static contact between boxes on a table.

A pushed box moves along the gradient of an ellipsoidal limit surface: a push f at r from its centre gives the
displacement (f, r x f / c^2), where c is the footprint's mean radius. Projected Gauss-Seidel finds the pushes that
keep every gap open, with Coulomb friction at each contact.
"""

from __future__ import annotations

import math

import numpy as np

from baxter_push.compiled import inline_kernel, kernel
from baxter_push.task.scene import Record
from baxter_push.task.shapes import into_frame, out_of_frame

# The displacement in one sub-step. The tool has no mobility: nothing deflects it.
MOTION = np.dtype([(name, "f8") for name in ("x", "y", "yaw", "mobility", "turn_mobility")])
CONTACT = np.dtype(
    [
        ("ahead", "i8"),  # The two bodies, as indices into the motions.
        ("behind", "i8"),
        ("nx", "f8"),  # The normal, which points from `behind` to `ahead`.
        ("ny", "f8"),
        ("gap", "f8"),
        ("ahead_x", "f8"),  # From each body's centre to the contact.
        ("ahead_y", "f8"),
        ("behind_x", "f8"),
        ("behind_y", "f8"),
        ("push", "f8"),  # The force found so far along the normal, and across it.
        ("drag", "f8"),
    ]
)
SQUARE_MEAN_RADIUS = 0.3826  # Over the side, under even pressure.
_SWEEPS = 10  # Of Gauss-Seidel, at most.
_SETTLED = 2e-6  # Metres. A sweep that changes the forces by less in all is the last.
_MOST_PUSH = 1.0  # Metres: in effect, no limit. Kernels cannot use infinity.


@kernel
def find_contacts(
    cornered: Record, ahead: int, faced: Record, behind: int, reach: float, contacts: np.ndarray, count: int
) -> int:
    """Append a contact for each corner of one box that is near a face of another.

    Args:
        cornered: The BODY whose corners are tested.
        ahead: Its index among the motions.
        faced: The other BODY.
        behind: Its index among the motions.
        reach: How near a corner must be, in metres.
        contacts: An array of CONTACT. Once it is full, no more are added.
        count: How many it holds so far.

    Returns:
        How many it holds now.
    """
    cos = math.cos(cornered.yaw)
    sin = math.sin(cornered.yaw)
    face_cos = math.cos(faced.yaw)
    face_sin = math.sin(faced.yaw)
    through_x = _meets_along_x(cornered, faced)
    for side_x, side_y in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        arm_x, arm_y = out_of_frame(side_x * cornered.half_x, side_y * cornered.half_y, cos, sin)
        dx = cornered.x + arm_x - faced.x
        dy = cornered.y + arm_y - faced.y
        x, y = into_frame(dx, dy, face_cos, face_sin)
        gap, nx, ny = _nearest_face(abs(x) - faced.half_x, abs(y) - faced.half_y, through_x)
        if gap < reach and count < len(contacts):
            contact = contacts[count]
            contact.ahead = ahead
            contact.behind = behind
            contact.nx, contact.ny = out_of_frame(math.copysign(nx, x), math.copysign(ny, y), face_cos, face_sin)
            contact.gap = gap
            contact.ahead_x = arm_x
            contact.ahead_y = arm_y
            contact.behind_x = dx
            contact.behind_y = dy
            contact.push = 0.0
            contact.drag = 0.0
            count += 1
    return count


@inline_kernel
def _meets_along_x(cornered: Record, faced: Record) -> bool:
    """Whether the boxes are farther apart along ``faced``'s x axis than along its y axis."""
    x, y = into_frame(cornered.x - faced.x, cornered.y - faced.y, math.cos(faced.yaw), math.sin(faced.yaw))
    abs_cos = abs(math.cos(cornered.yaw - faced.yaw))
    abs_sin = abs(math.sin(cornered.yaw - faced.yaw))
    along_x = abs(x) - faced.half_x - abs_cos * cornered.half_x - abs_sin * cornered.half_y
    along_y = abs(y) - faced.half_y - abs_sin * cornered.half_x - abs_cos * cornered.half_y
    return along_x > along_y


@inline_kernel
def _nearest_face(over_x: float, over_y: float, through_x: bool) -> tuple[float, float, float]:
    """The gap and the normal. A corner that is inside goes back the way it came, even if another face is nearer."""
    if over_x > 0 and over_y > 0:
        gap = math.sqrt(over_x**2 + over_y**2)
        return gap, over_x / gap, over_y / gap
    inside = max(over_x, over_y) <= 0
    leaves_along_x = through_x if inside else over_x > over_y
    if leaves_along_x:
        return over_x, 1.0, 0.0
    return over_y, 0.0, 1.0


@kernel
def resolve(contacts: np.ndarray, motions: np.ndarray, friction: float) -> None:
    """Add to the motions what the contacts make of them.

    Args:
        contacts: An array of CONTACT.
        motions: An array of MOTION, changed in place.
        friction: Coulomb's coefficient, at every contact.
    """
    for _ in range(_SWEEPS):
        change = 0.0
        for contact in contacts:
            ahead = motions[contact.ahead]
            behind = motions[contact.behind]
            push = _project(contact, ahead, behind, contact.nx, contact.ny, contact.gap, contact.push, 0.0, _MOST_PUSH)
            limit = friction * push
            drag = _project(contact, ahead, behind, -contact.ny, contact.nx, 0.0, contact.drag, -limit, limit)
            change += abs(push - contact.push) + abs(drag - contact.drag)
            contact.push = push
            contact.drag = drag
        if change < _SETTLED:
            return


@inline_kernel
def _project(
    contact: Record, a: Record, b: Record, x: float, y: float, gap: float, force: float, low: float, high: float
) -> float:
    """Apply the force along (x, y), within [low, high], that comes nearest to closing ``gap`` exactly."""
    lever_a = contact.ahead_x * y - contact.ahead_y * x
    lever_b = contact.behind_x * y - contact.behind_y * x
    opening = gap + (a.x - b.x) * x + (a.y - b.y) * y + a.yaw * lever_a - b.yaw * lever_b
    mobility = a.mobility + b.mobility + a.turn_mobility * lever_a**2 + b.turn_mobility * lever_b**2
    wanted = min(max(force - opening / mobility, low), high)
    _apply(a, x, y, lever_a, wanted - force)
    _apply(b, x, y, lever_b, force - wanted)
    return wanted


@inline_kernel
def _apply(motion: Record, x: float, y: float, lever: float, force: float) -> None:
    motion.x += force * x * motion.mobility
    motion.y += force * y * motion.mobility
    motion.yaw += force * lever * motion.turn_mobility
