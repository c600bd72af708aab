"""Writing SDF elements."""

from __future__ import annotations

import warnings
from typing import Any, Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from scipy.spatial.transform import Rotation

_RESTING_DEPTH = 0.0002  # With none, a resting cube loses and regains its contacts, and creeps.


def add(parent: Element, tag: str, content: Any = None, **attributes: str) -> Element:
    """A child element. A dict becomes children, and a sequence becomes words."""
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
    if rotation is None:
        return [*position, 0, 0, 0]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # At gimbal lock any of the equal answers will do.
        return [*position, *Rotation.from_matrix(rotation).as_euler("xyz")]


def matte(colour: Sequence[float]) -> dict[str, Any]:
    return {"ambient": [*colour[:3], 1], "diffuse": [*colour[:3], 1], "specular": [0.05, 0.05, 0.05, 1]}


def surface(friction: float) -> dict[str, Any]:
    """Where two surfaces meet, the lower friction counts."""
    return {
        "friction": {"ode": {"mu": friction, "mu2": friction}},
        "contact": {"ode": {"max_vel": 0.05, "min_depth": _RESTING_DEPTH}},
    }


def inertial(mass: float, centre: Sequence[float] | np.ndarray, inertia: np.ndarray) -> dict[str, Any]:
    moments = {f"i{'xyz'[i]}{'xyz'[j]}": inertia[i, j] for i in range(3) for j in range(i, 3)}
    return {"pose": pose(centre), "mass": mass, "inertia": moments}
