"""The fake's URDF, spelt as the real robot's is."""

from __future__ import annotations

from xml.etree import ElementTree

from baxter_push.robot.model import BAXTER_PACKAGE, baxter_folder, baxter_urdf


def rethink_urdf() -> str:
    """Fixed joints such as ``left_hand`` share their names with their links, and meshes are given by ``package://``."""
    text = baxter_urdf().replace(f"file://{baxter_folder()}/", f"package://{BAXTER_PACKAGE}/")
    robot = ElementTree.fromstring(text)
    for joint in robot.findall("joint"):
        name = joint.get("name", "").rpartition("_joint")[0]
        if joint.find(f"child[@link='{name}_link']") is not None:
            text = text.replace(f'"{name}_joint"', f'"{name}"')
            text = text.replace(f'"{name}_link"', f'"{name}"')
    return text
