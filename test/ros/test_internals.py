"""What ROS does not promise is used in one file. These tests read the source, so they need no ROS."""

import ast
from pathlib import Path

import pytest

ROS_FOLDER = Path(__file__).parents[2] / "src/baxter_push/ros"
LIBRARIES = {"rospy", "actionlib"}
NAMED_TUPLE_METHODS = {"_asdict", "_fields", "_make", "_replace"}
# These look public, but are in no documentation.
UNDOCUMENTED = {"impl", "last_status_msg", "goal_sub", "callerid_pub", "ActionResultType", "status_list_timeout"}


def is_private(attribute):
    if ast.dump(attribute.value) in (ast.dump(ast.Name(name, ast.Load())) for name in ("self", "cls")):
        return False
    name = attribute.attr
    return name.startswith("_") and not name.startswith("__") and name not in NAMED_TUPLE_METHODS


def is_of_library(node):
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in LIBRARIES


def is_submodule(module):
    package, _, rest = module.partition(".")
    return package in LIBRARIES and bool(rest)


def is_internal(node):
    if isinstance(node, ast.Attribute):
        return is_private(node) or node.attr in UNDOCUMENTED or (is_of_library(node) and node.attr == "core")
    if isinstance(node, ast.ImportFrom):
        return is_submodule(node.module or "")
    if isinstance(node, ast.Import):
        return any(is_submodule(alias.name) for alias in node.names)
    if isinstance(node, ast.ClassDef):
        return any(is_of_library(base) for base in node.bases)
    return False


def lines_with_internals(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if is_internal(node)]


def test_only_one_file_uses_the_internals_of_ros():
    found = {
        str(path.relative_to(ROS_FOLDER)): lines_with_internals(path.read_text()) for path in ROS_FOLDER.rglob("*.py")
    }
    assert found.pop("internals.py")
    assert not {name: lines for name, lines in found.items() if lines}


@pytest.mark.parametrize(
    "source",
    [
        "message._connection_header",
        "self._client.last_status_msg",
        "rospy.core.is_initialized()",
        "from rospy.impl.tcpros import get_tcpros_handler",
        "import actionlib.action_server",
        "class Ours(rospy.Service): pass",
    ],
)
def test_each_kind_of_use_is_noticed(source):
    assert lines_with_internals(source)
