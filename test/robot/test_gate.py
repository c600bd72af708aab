import contextlib

import pytest

from baxter_push.robot import stops
from baxter_push.robot.faults import Fault, MotionError
from baxter_push.robot.stops import Gate


@pytest.fixture
def gate(monkeypatch):
    monkeypatch.setattr(stops, "OVERTAKING_SECONDS", 0.0)
    return Gate()


def fault(check, *arguments):
    try:
        check(*arguments)
    except MotionError as error:
        return error.fault
    return Fault.NONE


def test_in_any_order_of_events_a_request_runs_only_if_no_stop_was_answered_after_it(gate, rng):
    for _ in range(300):
        gate = Gate()
        requests = []
        lifted = True
        stopping = None
        for event in rng.integers(4, size=12):
            if event == 0:
                requests.append([gate.request("someone"), True])
            elif event == 1 and stopping is None:
                stopping = contextlib.ExitStack()
                stopping.enter_context(gate.stopping())
            elif event == 1:
                stopping.close()
                stopping = None
                lifted = False
                requests = [[request, False] for request, _ in requests]
            elif requests:
                request, live = requests[rng.integers(len(requests))]
                if event == 2:
                    assert (fault(gate.accept, request) == Fault.NONE) == (live and not stopping)
                    lifted |= live and not stopping
                else:
                    assert (fault(gate.check, request, False) == Fault.NONE) == (live and lifted and not stopping)


def test_a_reservation_keeps_others_out_until_a_stop_which_its_holder_cannot_lift(gate):
    gate.reserve("policy", 0.0)
    assert fault(gate.accept, gate.request("other")) == fault(gate.reserve, "other", 0.0) == Fault.BUSY
    with gate.stopping():
        pass
    assert fault(gate.accept, gate.request("other")) == Fault.NONE
    assert fault(gate.accept, gate.request("policy")) == Fault.STOPPED
    gate.release("policy")
    assert fault(gate.reserve, "policy", 10.0) == Fault.STOPPED
    assert fault(gate.reserve, "policy", 0.0) == Fault.NONE


def test_an_old_connection_closing_does_not_end_a_newer_reservation(gate):
    old = gate.reserve("policy", 1.0)
    gate.reserve("policy", 0.0)
    gate.release("policy", old)
    assert fault(gate.accept, gate.request("other")) == Fault.BUSY
