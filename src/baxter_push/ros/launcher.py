"""``roslaunch`` as ``scripts/run`` starts it: it exits with the status of the node that ended the launch.

ROS's own always exits with 0, and announces even a clean end as a death.
"""

from __future__ import annotations

import sys

import roslaunch

from baxter_push.ros import internals

_CLEAN_END = "process has finished cleanly"
_SIGNALLED = 128  # A shell adds this to the number of the signal that ended a process.


def main(arguments: list[str]) -> int:
    """Run a launch to its end, and return the exit status.

    Args:
        arguments: Those of ``roslaunch``.
    """
    statuses = internals.record_failed_nodes()
    internals.silence_launch_errors(containing=_CLEAN_END)
    roslaunch.main(["roslaunch", *arguments])
    status = statuses[0] if statuses else 0
    return status if status >= 0 else _SIGNALLED - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
