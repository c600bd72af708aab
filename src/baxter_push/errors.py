"""The errors that users are meant to read."""

from contextlib import contextmanager
from typing import Callable, Iterator


class BaxterPushError(Exception):
    """A failure whose message names its cause. Commands print it without a traceback."""


class InputError(BaxterPushError, ValueError):
    """A file, setting or argument cannot be used."""


class CellError(BaxterPushError):
    """A cell, or a sensor in it, did not do what was asked."""


_EXTRAS = {
    "open3d": "perception",
    "pinocchio": "robot",
    "ray": "cluster",
    "gym_pusht": "bench",
    "stable_baselines3": "bench",
}


@contextmanager
def explained(raised: Callable[[str], BaseException]) -> Iterator[None]:
    """Turn every failure that is not a bug of ours into ``raised(one clear line)``."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (BaxterPushError, OSError) as error:
        raise raised(str(error)) from None
    except ModuleNotFoundError as error:
        if error.name in _EXTRAS:
            raise raised(
                f"this needs {error.name}: install baxter_push with its [{_EXTRAS[error.name]}] extra"
            ) from None
        if error.name in ("rospy", "roslaunch", "rosgraph", "actionlib", "baxter_push.msg", "baxter_push.srv"):
            raise raised("this needs ROS and a built workspace: run it through scripts/run") from None
        raise
