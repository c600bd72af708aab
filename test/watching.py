"""Watching the commands that reach a fake robot."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

from baxter_push.srv import RunPolicy
from launching import call
from waiting import until

RUN = "/baxter_push/run_policy"


def silent(fake):
    """Whether no more commands come."""
    time.sleep(0.1)
    count = len(fake.commands)
    time.sleep(0.4)
    return len(fake.commands) == count


def held(fake):
    """Whether no command comes but a repeat of the last."""
    time.sleep(0.1)
    since = time.monotonic()
    time.sleep(0.4)
    return fake.last_change < since


def wait_for_motion(fake):
    since = time.monotonic()
    until(lambda: fake.last_change > since)


@contextlib.contextmanager
def episode_under_way(fake):
    with ThreadPoolExecutor() as pool:
        since = time.monotonic()
        answer = pool.submit(call, RUN, RunPolicy)
        until(lambda: fake.last_change > since + 0.1 or answer.done())
        yield answer
