"""``roslaunch`` as ``scripts/run`` starts it: it exits with the status of the node that ended the launch.

ROS's own always exits with 0, and announces even a clean end as a death. Its ``main`` has no hook for either.
"""

from __future__ import annotations

import sys

import roslaunch
from roslaunch import pmon

_CLEAN_END = "process has finished cleanly"
_SIGNALLED = 128  # A shell adds this to the number of the signal that ended a process.


def main(arguments: list[str]) -> int:
    """Run a launch to its end, and return the exit status.

    Args:
        arguments: Those of ``roslaunch``.
    """
    statuses: list[int] = []
    print_error = pmon.printerrlog

    class Monitor(pmon.ProcessMonitor):
        def _post_run(self) -> None:
            """This stops the other processes, so those that have a status by now ended by themselves."""
            statuses.extend(process.exit_code for process in self.procs if process.required and process.exit_code)
            super()._post_run()

    def print_unless_clean(message: str) -> None:
        if _CLEAN_END not in message:
            print_error(message)

    pmon.ProcessMonitor = Monitor
    pmon.printerrlog = print_unless_clean
    roslaunch.main(["roslaunch", *arguments])
    status = statuses[0] if statuses else 0
    return status if status >= 0 else _SIGNALLED - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
