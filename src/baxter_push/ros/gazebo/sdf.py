"""Writing SDF elements."""

from __future__ import annotations

from typing import Any, Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import pinocchio as pin

_RESTING_DEPTH = 0.0002  # Metres. With none, a resting cube loses and regains its contacts, and creeps.
_PARTING_SPEED = 0.05  # The most, in m/s, at which overlapping things are pushed apart.
_SPECULAR = 0.05  # The share of light that a matte surface still mirrors.


def add(parent: Element, tag: str, content: Any = None, **attributes: str) -> Element:
    """Append a child element, and return it.

    Args:
        parent: The element to append to.
        tag: The child's.
        content: A dict becomes the child's own children, and a sequence becomes words.
        attributes: The child's.
    """
    element = SubElement(parent, tag, attributes)
    if isinstance(content, dict):
        for key, value in content.items():
            add(element, key, value)
    elif isinstance(content, bool):
        element.text = str(content).lower()
    elif content is not None:
        element.text = " ".join(map(str, np.ravel(content)))
    return element


def pose(position: Sequence[float] | np.ndarray, rotation: np.ndarray | None = None) -> list[float]:
    """The content of a ``<pose>``: x, y, z, roll, pitch and yaw.

    Args:
        position: In metres.
        rotation: A matrix, shape (3, 3), if it is turned.
    """
    if rotation is None:
        return [*position, 0, 0, 0]
    return [*position, *pin.rpy.matrixToRpy(np.array(rotation, float))]


def matte(colour: Sequence[float]) -> dict[str, Any]:
    """The content of a ``<material>``.

    Args:
        colour: Red, green and blue, each from 0 to 1.
    """
    opaque = [*colour[:3], 1]
    return {"ambient": opaque, "diffuse": opaque, "specular": [_SPECULAR, _SPECULAR, _SPECULAR, 1]}


def textured(name: str) -> dict[str, Any]:
    """The content of a ``<material>``.

    Args:
        name: Of one that comes with Gazebo, such as ``Gazebo/Wood``.
    """
    return {"script": {"uri": "file://media/materials/scripts/gazebo.material", "name": name}}


def surface(friction: float) -> dict[str, Any]:
    """The content of a ``<surface>``.

    Args:
        friction: Coulomb's coefficient. Where two surfaces meet, the lower one counts.
    """
    return {
        "friction": {"ode": {"mu": friction, "mu2": friction}},
        "contact": {"ode": {"max_vel": _PARTING_SPEED, "min_depth": _RESTING_DEPTH}},
    }


def inertial(mass: float, centre: Sequence[float] | np.ndarray, inertia: np.ndarray) -> dict[str, Any]:
    """The content of an ``<inertial>``.

    Args:
        mass: In kilograms.
        centre: Of mass, in the link's frame.
        inertia: About that centre, in kg m^2, shape (3, 3).
    """
    moments = {
        "ixx": inertia[0, 0],
        "ixy": inertia[0, 1],
        "ixz": inertia[0, 2],
        "iyy": inertia[1, 1],
        "iyz": inertia[1, 2],
        "izz": inertia[2, 2],
    }
    return {"pose": pose(centre), "mass": mass, "inertia": moments}
