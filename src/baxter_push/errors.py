"""The errors that users are meant to read."""

from contextlib import contextmanager
from typing import Callable, Iterator


class BaxterPushError(Exception):
    """A failure whose message names its cause. Commands print it without a traceback."""


class InputError(BaxterPushError, ValueError):
    """A file, setting or argument cannot be used."""


class CellError(BaxterPushError):
    """A cell, or a sensor in it, did not do what was asked."""


# The extra that installs each optional module.
_EXTRAS = {
    "open3d": "perception",
    "pinocchio": "robot",
    "ray": "cluster",
    "gym_pusht": "bench",
    "stable_baselines3": "bench",
}
_ROS_MODULES = ("rospy", "roslaunch", "rosgraph", "actionlib", "baxter_push.msg", "baxter_push.srv")


@contextmanager
def explained(raised: Callable[[str], BaseException]) -> Iterator[None]:
    """Turn every failure that is not a bug of ours into one clear line.

    Args:
        raised: Makes the exception to raise in its place, from that line.
    """
    try:
        yield
    except BrokenPipeError:  # Whoever read the output has gone, so there is nobody to tell.
        raise
    except (BaxterPushError, OSError) as error:
        raise raised(str(error)) from None
    except ModuleNotFoundError as error:
        if error.name in _EXTRAS:
            extra = _EXTRAS[error.name]
            raise raised(f"this needs {error.name}: install baxter_push with its [{extra}] extra") from None
        if error.name in _ROS_MODULES:
            raise raised("this needs ROS and a built workspace: run it through scripts/run") from None
        raise
