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

# The displacement in one sub-step. The tool has no mobility: nothing deflects it.
MOTION = np.dtype([(name, "f8") for name in ("x", "y", "yaw", "mobility", "turn_mobility")])
# The normal points from `behind` to `ahead`; each arm runs from that body's centre to the contact.
CONTACT = np.dtype(
    [("ahead", "i8"), ("behind", "i8")]
    + [(name, "f8") for name in ("nx", "ny", "gap", "ahead_x", "ahead_y", "behind_x", "behind_y", "push", "drag")]
)
SQUARE_MEAN_RADIUS = 0.3826  # Over the side, under even pressure.
_SWEEPS = 10
_SETTLED = 2e-6


@kernel
def find_contacts(
    cornered: Record, ahead: int, faced: Record, behind: int, reach: float, contacts: np.ndarray, count: int
) -> int:
    """Append each corner of ``cornered`` that is within ``reach`` of ``faced``; return the new count."""
    cos, sin = math.cos(cornered.yaw), math.sin(cornered.yaw)
    face_cos, face_sin = math.cos(faced.yaw), math.sin(faced.yaw)
    through_x = _meets_along_x(cornered, faced)
    for side_x, side_y in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        arm_x = cos * side_x * cornered.half_x - sin * side_y * cornered.half_y
        arm_y = sin * side_x * cornered.half_x + cos * side_y * cornered.half_y
        dx, dy = cornered.x + arm_x - faced.x, cornered.y + arm_y - faced.y
        x, y = face_cos * dx + face_sin * dy, face_cos * dy - face_sin * dx
        gap, nx, ny = _nearest_face(abs(x) - faced.half_x, abs(y) - faced.half_y, through_x)
        if gap < reach and count < len(contacts):
            nx, ny = math.copysign(nx, x), math.copysign(ny, y)
            contact = contacts[count]
            contact.ahead, contact.behind, contact.gap, contact.push, contact.drag = ahead, behind, gap, 0.0, 0.0
            contact.nx, contact.ny = face_cos * nx - face_sin * ny, face_sin * nx + face_cos * ny
            contact.ahead_x, contact.ahead_y, contact.behind_x, contact.behind_y = arm_x, arm_y, dx, dy
            count += 1
    return count


@inline_kernel
def _meets_along_x(cornered: Record, faced: Record) -> bool:
    """Whether the boxes are farther apart along ``faced``'s x axis than along its y axis."""
    cos, sin, dx, dy = math.cos(faced.yaw), math.sin(faced.yaw), cornered.x - faced.x, cornered.y - faced.y
    c, s = abs(math.cos(cornered.yaw - faced.yaw)), abs(math.sin(cornered.yaw - faced.yaw))
    along_x = abs(cos * dx + sin * dy) - faced.half_x - c * cornered.half_x - s * cornered.half_y
    return along_x > abs(cos * dy - sin * dx) - faced.half_y - s * cornered.half_x - c * cornered.half_y


@inline_kernel
def _nearest_face(over_x: float, over_y: float, through_x: bool) -> tuple[float, float, float]:
    """A corner that is inside goes back the way it came, even if it is nearer another face."""
    if over_x > 0 and over_y > 0:
        gap = math.sqrt(over_x**2 + over_y**2)
        return gap, over_x / gap, over_y / gap
    inside = max(over_x, over_y) <= 0
    return (over_x, 1.0, 0.0) if (through_x if inside else over_x > over_y) else (over_y, 0.0, 1.0)


@kernel
def resolve(contacts: np.ndarray, motions: np.ndarray, friction: float) -> None:
    """Add to ``motions`` what the contacts make of them."""
    for _ in range(_SWEEPS):
        change = 0.0
        for contact in contacts:
            a, b = motions[contact.ahead], motions[contact.behind]
            push = _project(contact, a, b, contact.nx, contact.ny, contact.gap, contact.push, 0.0, 1.0)
            limit = friction * push
            drag = _project(contact, a, b, -contact.ny, contact.nx, 0.0, contact.drag, -limit, limit)
            change += abs(push - contact.push) + abs(drag - contact.drag)
            contact.push, contact.drag = push, drag
        if change < _SETTLED:
            return


@inline_kernel
def _project(
    contact: Record, a: Record, b: Record, x: float, y: float, gap: float, force: float, low: float, high: float
) -> float:
    """Apply the force along (x, y), within [low, high], that comes nearest to closing ``gap`` exactly."""
    lever_a, lever_b = contact.ahead_x * y - contact.ahead_y * x, contact.behind_x * y - contact.behind_y * x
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
